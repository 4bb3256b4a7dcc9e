"""The code of one language before and after a fix, side by side. All of it is read from the two snapshots."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from codemods.edits.apply import Applied
from codemods.postconditions.meanings import Meaning, meaning, type_of
from discover.errors import blaming
from discover.graphs import grouped, unique
from discover.languages import language_of
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import name_sources
from discover.resolve.receivers import as_key
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position

_WORD = regex(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")


class Edited(NamedTuple):
    old: ParsedFile | None  # None if it was created
    new: ParsedFile


class Pair(NamedTuple):
    """A read in the result, and the same token before. `old` is None where an edit wrote it."""

    old: Occurrence | None
    new: Occurrence


class Comparison:
    def __init__(self, applied: Applied, language: str, also: frozenset[str] = frozenset()) -> None:
        """`also`: unedited files that are known to name what has changed."""
        self.applied = applied
        self.history = applied.history
        self.before, self.after = applied.before[language], applied.after[language]
        self.memo: dict[Hashable, Any] = {}
        self._also = also

    @cached_property
    def edited(self) -> list[Edited]:
        files = (self.after.file(path) for path in self.applied.paths)
        own = (file for file in files if file and language_of(file.source) == self.after.name)
        return [Edited(self.before.file(self.history.old_path(file.path)), file) for file in own]

    @cached_property
    def gone(self) -> list[ParsedFile]:
        """The files that are no longer where they were."""
        moved = [old for old, new in self.edited if old and old.path != new.path]
        return [*moved, *filter(None, map(self.before.file, self.applied.deleted))]

    @cached_property
    def reads(self) -> list[Pair]:
        """Each read that the fix wrote, and each that it may have given another meaning, in any file."""
        names: dict[ParsedFile, set[str]] = {}
        rebound: list[Symbol] = []
        written: list[Occurrence] = []
        for old, new in self.edited:
            with blaming(new.path):
                added, removed = self.written(new), self._removed(old, new) if old else []
                bound = [symbol for word in (*added, *removed) for symbol in (word.binds, word.assigned_to) if symbol]
                names[new] = {symbol.name for symbol in bound} | self._repointed(old, new)
            rebound += bound
            written += added
        for name, symbols in grouped((symbol.name, symbol) for symbol in rebound if not symbol.is_local).items():
            for file in self._readers(name, symbols):
                names.setdefault(file, set()).add(name)
        pairs = [pair for word in written for pair in self._brought(word) or map(Pair, repeat(None), word.parts)]
        for file in sorted(names, key=lambda file: file.path):
            pairs += (pair for name in sorted(names[file]) for pair in self.untouched(file, name))
        return [pair for pair in pairs if pair.new.reads is not None]

    def _brought(self, word: Occurrence) -> list[Pair]:
        """A word of code that has moved here from another file has to mean what it did there."""
        traced = self.history.trace(word.position)
        has_moved = traced.is_copy and traced.path != self.history.old_path(word.file.path)
        old = self.before.file(traced.path) if has_moved else None
        earlier = (
            (found for found in self.before.occurrences(old, word.word) if found.position == traced.position)
            if old
            else ()
        )
        return [pair for found in earlier for pair in map(Pair, found.parts, word.parts)]

    @memoized
    def written(self, new: ParsedFile) -> list[Occurrence]:
        """The words that the fix wrote into a file."""
        copies = self.history.copies(new.path, len(new.source.text))
        return _words_in(self.after, new, _gaps([(copy.start, copy.end) for copy in copies], new))

    @memoized
    def _removed(self, old: ParsedFile, new: ParsedFile) -> list[Occurrence]:
        copies = self.history.copies(new.path, len(new.source.text))
        return _words_in(self.before, old, _gaps([(copy.old_start, copy.old_end) for copy in copies], old))

    def only_renames(self, new: ParsedFile) -> bool:
        """Whether the fix has only put words in the place of words, which cannot upset a compiler."""
        rounds = [edited[new.path] for edited in self.history if new.path in edited]
        if len(rounds) != 1:
            return False
        stretches = [stretch for stretch in rounds[0].stretches if not stretch.is_copy]
        words = [rounds[0].text[stretch.start : stretch.end] for stretch in stretches]
        replaces = all(stretch.old_end > stretch.old_start for stretch in stretches)
        is_gapless = all(left.old_end == right.old_start for left, right in pairwise(rounds[0].stretches))
        return replaces and is_gapless and bool(words) and all(map(_WORD.fullmatch, words))

    def words_before(self, file: ParsedFile, start: int, end: int) -> list[Occurrence]:
        return _words_in(self.before, file, [(start, end)])

    def counterparts(
        self, uses: Sequence[Occurrence], goals: frozenset[Symbol], asks_checker: bool = False
    ) -> dict[Position, Occurrence]:
        """For each use, the read that stands in its place in the result and leads to one of the goals."""
        anywhere = {_anywhere(goal) for goal in goals}
        found: dict[Position, Occurrence] = {}
        by_path = grouped((use.file.path, use) for use in uses)
        candidates = [(path, read) for path, own in by_path.items() for read in self._reads_like(path, own)]
        for path, own in grouped(self._as_checked(candidates, goals) if asks_checker else candidates).items():
            spans = sorted(use.span for use in by_path[path])
            # The narrowest edit comes last, so that an inner call is not taken for the one around it.
            reads = ((self.history.trace(read.position), read) for read in own)
            for traced, read in sorted(reads, key=lambda pair: pair[0].start - pair[0].end):
                if traced.path == path and _leads_to(self.after, read, anywhere):
                    first = bisect_right(spans, traced.start, key=lambda span: span[1])
                    last = bisect_left(spans, traced.end, key=lambda span: span[0])
                    found.update((Position(path, start), read) for start, _ in spans[first:last])
        return found

    def _as_checked(
        self, reads: list[tuple[str, Occurrence]], goals: frozenset[Symbol]
    ) -> list[tuple[str, Occurrence]]:
        from discover.types.members import reaching

        names = {goal.name for goal in goals}
        named = [(path, read) for path, read in reads if read.base is not None and read.word in names]
        checked = reaching(self.after, [read for _, read in named], goals)
        return [(path, read) for (path, _), read in zip(named, checked, strict=True)]

    def _reads_like(self, path: str, uses: list[Occurrence]) -> list[Occurrence]:
        file = self.new_file(path)
        if file is None:
            return []
        words = {use.word for use in uses}
        written = [word for host in (file, *self._receiving(path)) for word in self.written(host)]
        reads = [*written, *(read for word in words for read in self.after.occurrences(file, word))]
        if not all(map(str.isidentifier, words)):
            reads += self.after.unnamed(file)  # `require("./new")(...)` has no name
        return [as_key(self.after, part) for read in reads for part in reversed(read.parts)]

    def _receiving(self, path: str) -> list[ParsedFile]:
        """The files that code of this one has moved to."""
        return list(filter(None, map(self.new_file, unique(self._hosts.get(path, ())))))

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        results = (result for edited in self.history for result in edited.values())
        return grouped((stretch.path, result.old_path) for result in results for stretch in result.stretches)

    def new_file(self, old_path: str) -> ParsedFile | None:
        return self.after.file(self._new_paths.get(old_path, old_path))

    @cached_property
    def _new_paths(self) -> dict[str, str]:
        return {self.history.old_path(path): path for path in self.applied.paths}

    def where(self, occurrence: Occurrence) -> str:
        """`path:line` of a word of the result, in the files that the user has."""
        traced = self.history.trace(occurrence.position)
        source = self.before.snapshot.source(traced.path)
        return source.where(traced.start) if source else traced.path

    @memoized
    def imports(self, old: ParsedFile | None, new: ParsedFile) -> tuple[list[Import], list[Import]]:
        """The file's imports before and after, at least those that may differ."""
        language = self.after.language
        if old is None or old.project is not new.project or not self.only_renames(new):
            return language.imports_of(old) if old else [], language.imports_of(new)
        words = sorted({occurrence.word for occurrence in (*self.written(new), *self._removed(old, new))})
        before, after = (
            [load for word in words for load in language.imports_spelling(file, word)] for file in (old, new)
        )
        return before, after

    def _repointed(self, old: ParsedFile | None, new: ParsedFile) -> set[str]:
        """The names that an import now takes from another module, though they stand as they did."""
        before, after = self.imports(old, new)
        earlier = {(load.module, name) for load in before for name in load.names}
        now = [load._replace(module=load.module and self._as_before(load.module)) for load in after]
        names = {name for load in now for name in load.names if (load.module, name) not in earlier}
        held_before, held_now = ({load.module for load in own if load.holds_module} for own in (before, now))
        if held_before - held_now and any(module and module.is_readable for module in held_now - held_before):
            # After `const auth = require("./security")`, any word may be one of its members.
            names.update(word.decode(errors="replace") for word in _WORD.findall(new.text))
        return names

    def _as_before(self, symbol: Symbol) -> Symbol:
        """A module whose file has moved is still the same module, even if another of its files now stands for it."""
        path = self.history.old_path(symbol.module)
        file = self.before.file(path) if symbol.is_editable and not symbol.path else None
        return symbol._replace(module=file.module.module if file else path)

    def _readers(self, name: str, symbols: list[Symbol]) -> list[ParsedFile]:
        known = [file for path in sorted(self._also) if (file := self.after.file(path))]
        if any(symbol.is_global for symbol in symbols):
            return self.after.files_holding([name])
        modules = {symbol.whole_module for symbol in symbols if len(symbol.path) == 1}
        return [*known, *name_sources.reading(self.after, modules, name)]

    def untouched(self, file: ParsedFile, name: str) -> Iterator[Pair]:
        old = self.before.file(self.history.old_path(file.path))
        earlier = {occurrence.position: occurrence for occurrence in self.before.occurrences(old, name)} if old else {}
        for occurrence in self.after.occurrences(file, name):
            traced = self.history.trace(occurrence.position)
            if traced.is_copy and traced.position in earlier:
                yield from map(Pair, earlier[traced.position].parts, occurrence.parts)

    def keeps_meaning(self, pair: Pair) -> bool:
        assert pair.old is not None
        was, now = meaning(self.before, pair.old.reads), meaning(self.after, pair.new.reads)
        return not was.must_be_kept or self._is_same(was, now)

    def keeps_receiver(self, pair: Pair) -> bool:
        assert pair.old is not None
        if pair.old.base is None or pair.new.base is None:
            return True
        return self._is_same(type_of(self.before, pair.old.base), type_of(self.after, pair.new.base))

    def _is_same(self, was: Meaning, now: Meaning) -> bool:
        traces = [self.history.trace(position) for position in now.definitions]
        survivors = [traced for traced in traces if not traced.is_insertion]
        if not all(any(map(traced.covers, was.definitions)) for traced in survivors):
            return False
        if len(survivors) < len(traces):
            return bool(was.definitions)  # an alias that the fix wrote, which is no new home for a builtin
        is_whole = all(any(traced.covers(position) for traced in survivors) for position in was.definitions)
        others = set(map(self._as_before, now.others))
        return is_whole and others == was.others


def _gaps(ranges: list[tuple[int, int]], file: ParsedFile) -> list[tuple[int, int]]:
    """The rest of the file."""
    gaps, at = [], 0
    for start, end in [*sorted(ranges), (len(file.source.text), 0)]:
        if start > at:
            gaps.append((at, start))
        at = max(at, end)
    return gaps


def _words_in(resolver: Resolver, file: ParsedFile, ranges: list[tuple[int, int]]) -> list[Occurrence]:
    """The names that overlap these ranges of the file's bytes."""
    if file.injection is None:
        spans = [word.span() for start, end in ranges for word in _words_around(file.text, start, end)]
    else:
        words = ((word.span(), file.file_span(*word.span())) for word in _WORD.finditer(file.text))
        spans = [span for span, (low, high) in words if any(start < high and low < end for start, end in ranges)]
    return [resolver.language.occurrence(file, *span) for span in unique(spans)]


def _words_around(text: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    for word in _WORD.finditer(text, start):
        if word.start() >= end:
            return
        yield word


def _leads_to(resolver: Resolver, occurrence: Occurrence, goals: set[Symbol]) -> bool:
    symbols = [*resolver.symbols(occurrence.reads), *resolver.symbols(occurrence.binds)]
    if occurrence.role is Role.TEXT:  # a doctest's free name, which its runner may supply, is otherwise a builtin
        symbols.append(GLOBALS.child(occurrence.word))
    return any(_anywhere(step) in goals for symbol in symbols for step in resolver.chain(symbol))


def _anywhere(symbol: Symbol) -> Symbol:
    """An edit moves the region of a local class, which is still the same class."""
    return symbol._replace(region=(0, 0))
