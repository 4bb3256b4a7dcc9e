"""A change in one language, as the checks read it: the uses that it moves, and their slices before and after."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from codemods.calls.compatibility import definitions, signatures
from codemods.gate.marks import CALLER, is_async
from codemods.gate.reading import reading_for
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from codemods.gate.slices import Slice, slice_of
from codemods.gate.units import Use
from codemods.postconditions.comparison import Comparison
from codemods.resolved import ResolvedRule
from discover.graphs import unique
from discover.model.expressions import Attr
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile


class Change:
    def __init__(self, code: Comparison, uses: Sequence[Use], required: Sequence[Use], allow_restructure: bool) -> None:
        """`uses` are all that may move."""
        self.code, self.allow_restructure = code, allow_restructure
        self.reading = reading_for(code.before.name)
        self.files = [(old, new) for old, new in code.edited if old]
        self.uses = [use for use in uses if use.language == code.before.name]
        self.required = [use for use in required if use.language == code.before.name]
        self.moved = [use for use in self.uses if self._has_moved(use)]
        self.moves = list({id(use.move): use.move for use in self.moved or self.uses if use.move}.values())
        self.note = " ".join(unique(variant.rule.note for move in self.moves for variant in move.variants))
        self.calls = [use for use in self.moved if not (use.found.role.passes_on or use.found.role.declares)]

    def _has_moved(self, use: Use) -> bool:
        new = next((new for old, new in self.files if old.path == use.found.file.path), None)
        if new is None or use.move is None:
            return False
        pairs = self.code.untouched(new, use.found.word)
        now = next((pair.new for pair in pairs if pair.old and pair.old.position == use.found.position), None)
        if now is None:
            return True
        if use.move.keeps_head:
            return _call_text(self.code.before, use.found) != _call_text(self.code.after, now)
        # The word may stay and its meaning change: `old.parse(x)` becomes `new.parse(x)`.
        was_sure = self.code.before.reaches(use.found.reads, use.move.target.symbols) is not None
        return (was_sure or self.is_new(now, use.move)) and not self.is_old(now, use.move)

    def is_old(self, found: Occurrence, move: ResolvedRule) -> bool:
        resolver, target = self.code.after, move.target
        reads = resolver.reaches(found.reads, target.symbols) or self._may_be(found, move, target.name)
        return bool(reads) and not resolver.reaches(found.reads, target.successors)

    def is_new(self, found: Occurrence, move: ResolvedRule) -> bool:
        if move.new is None:
            return False
        is_namesake = found.word == move.new.name and move.new.is_outside
        if is_namesake and found.variable and self.code.after.chain(found.variable)[-1].is_global:
            return found.word in self.code.after.language.BUILTINS  # `URL` is the `URL` of node:url
        if is_namesake and _dotted(move.new) in map(_dotted, self.code.after.symbols(found.reads)):
            return True  # `fs.promises.access` is the `access` of fs/promises
        return bool(self.code.after.reaches(found.reads, move.arrivals)) or self._may_be(found, move, move.new.name)

    def _may_be(self, found: Occurrence, move: ResolvedRule, name: str) -> bool:
        """A method of that name, on a receiver of unknown type."""
        is_member = move.target.is_member and isinstance(found.reads, Attr)
        return is_member and found.word == name and not self.code.after.symbols(found.reads)

    @cached_property
    def written(self) -> list[Occurrence]:
        """The names in the lines that the change has written or altered."""
        found: list[Occurrence] = []
        for _, new in self.files:
            copies = self.code.history.copies(new.path, len(new.source.text))
            found += self._words(self.code.after, new, [(copy.start, copy.end) for copy in copies])
        return found

    @cached_property
    def removed(self) -> list[Occurrence]:
        found: list[Occurrence] = []
        for old, new in self.files:
            copies = self.code.history.copies(new.path, len(new.source.text))
            found += self._words(self.code.before, old, [(copy.old_start, copy.old_end) for copy in copies])
        return found

    def _words(self, resolver: Resolver, file: ParsedFile, copies: list[tuple[int, int]]) -> Iterator[Occurrence]:
        for line in re.finditer(rb"[^\r\n]+", file.text):
            start, end = file.file_span(*line.span())
            if not any(low < max(start, 1) and min(end, len(file.source.text) - 1) < high for low, high in copies):
                for word in re.finditer(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*", line[0]):
                    yield from resolver.language.occurrence(file, *(line.start() + at for at in word.span())).parts

    @cached_property
    def news(self) -> list[tuple[ResolvedRule, Occurrence]]:
        """Each read of NEW in those lines, or in the place of a use whose import has moved."""
        origins = {use.found.position for use in self.calls}
        pairs = (
            pair for use in self.calls for _, new in self.files for pair in self.code.untouched(new, use.found.word)
        )
        same = [pair.new for pair in pairs if pair.old and pair.old.position in origins]
        reads = {one.position: one for one in (*self.written, *same) if one.reads and not one.role.passes_on}
        return [(move, one) for one in reads.values() for move in self.moves if self.is_new(one, move)]

    def reason(self, check: str, message: str, found: Occurrence) -> Reason:
        """At a name in the new code."""
        path, _, line = self.code.where(found).rpartition(":")
        return Reason(check, message, path, int(line))

    # The API's companions

    def names(self, word: str) -> bool:
        """Whether the rule's note has the word."""
        return has_word(self.note, word)

    def sentences_with(self, word: str) -> list[str]:
        return [sentence for sentence in re.split(r"[.;] ", self.note) if has_word(sentence, word)]

    def packages(self, resolver: Resolver, symbols: Iterable[Symbol]) -> set[str]:
        steps = (step for symbol in symbols for step in resolver.chain(symbol) if not step.is_global)
        return {self.reading.package_of(resolver.project, step) for step in steps}

    @cached_property
    def old_packages(self) -> set[str]:
        return self.packages(self.code.before, (move.target.root for move in self.moves))

    @cached_property
    def new_packages(self) -> set[str]:
        return self.packages(self.code.after, (one.new for move in self.moves for one in move.variants if one.new))

    def comes_from(self, resolver: Resolver, found: Occurrence, packages: set[str]) -> bool:
        symbols = [symbol for symbol in resolver.symbols(found.reads) if not symbol.is_local]
        foreign = self.packages(resolver, symbols) - ({found.file.path} if not self.names(found.word) else set())
        return not found.role.passes_on and not found.role.is_prose and bool(foreign & packages)

    def _is_named_api(self, resolver: Resolver, found: Occurrence) -> bool:
        is_outside = any(step.is_outside for one in resolver.symbols(found.reads) for step in resolver.chain(one))
        return self.names(found.word) and (is_outside or self.comes_from(resolver, found, self.old_packages))

    # The slices

    @cached_property
    def before(self) -> Slice:
        resolver = self.code.before
        found = slice_of(resolver, (use.found for use in self.calls))
        for use in self.moved:
            found.mark(use.found)
        for name in (name for name in self.removed if self.calls and not name.role.passes_on):
            is_type = name.role in (Role.ANNOTATION, Role.CLASS_TEST)
            if self._is_named_api(resolver, name) or (is_type and self.comes_from(resolver, name, self.old_packages)):
                found.add(name)
        for caller in self.earlier_callers:
            found.add(caller, CALLER)
        return found

    @cached_property
    def after(self) -> Slice:
        resolver = self.code.after
        found = slice_of(resolver, (one for _, one in self.news))
        names = {move.new.name for move in self.moves if move.new}
        is_headless = not self.news
        for name in (name for name in self.written if self.moved and not name.role.passes_on):
            is_fresh = not self.code.history.trace(name.position).is_copy
            if name.binds and name.word in names:
                found.mark(name)
            elif (is_fresh and self.comes_from(resolver, name, self.new_packages)) or self._is_named_api(
                resolver, name
            ):
                found.add(name)
            elif is_headless and not name.role.is_prose:  # with no NEW, what is written in OLD's place stands for it
                found.mark(name)
        for name in filter(self._succeeds_a_holder, self.written):
            found.add_holder(name)
        for file, function in [*self.made_async, *self.made_plain]:
            for caller in found.callers(file, function):
                found.add(caller, CALLER)
                for further in found.add_waiting(caller):
                    found.add(further, CALLER)
        for caller in [caller for _, one in self.news if self.begins_to_wait for caller in found.add_waiting(one)]:
            found.add(caller, CALLER)
        return found

    def _succeeds_a_holder(self, name: Occurrence) -> bool:
        """It is assigned where OLD's result was kept, under that name or, if it is an attribute, a new one."""
        target = self.before.with_receiver(name.node)
        if not (self.before.holders and self.before.grammar.is_target(target)):
            return False
        is_new = not any(has_word(old.spelling(old.root), name.word) for old, _ in self.files)
        return name.word in self.before.holders or (is_new and target != name.node)

    @cached_property
    def sides(self) -> list[Sides]:
        return [Sides(self.code, self.before, self.after, old, new) for old, new in self.files]

    # Waiting

    def is_awaitable(self, move: ResolvedRule) -> bool:
        if move.new is None:
            return False
        said = rf"(?i)\b{re.escape(move.new.name)}(\([^)]*\))? (is|returns) (an? )?(promise|coroutine|async)"
        return re.search(said, self.note) is not None or self.gives_later(self.code.after, move.new)

    def gives_later(self, resolver: Resolver, function: Symbol) -> bool:
        overloads = signatures(resolver, function)
        if overloads and all(signature.is_async for signature in overloads):
            return True
        declared = [
            one.file.spelling(one.declaration.child_by_field_name("return_type"))
            for one in definitions(resolver, function)
        ]
        return bool(declared) and all(re.match(r"(: *)?(Promise<|Awaitable\[|Coroutine\[)", one) for one in declared)

    @cached_property
    def begins_to_wait(self) -> bool:
        was_async = any(self.gives_later(self.code.before, move.target.root) for move in self.moves)
        return not was_async and any(map(self.is_awaitable, self.moves))

    @cached_property
    def _turned(self) -> list[tuple[ParsedFile, Node, ParsedFile, Node]]:
        """The named functions that have become async, or have ceased to be: each before and after."""
        pairs = []
        for old, new in self.files:
            if any(word.word == "async" for word in (*self.written, *self.removed)):
                earlier = dict(self._functions(old))
                later = ((earlier.get(path), function) for path, function in self._functions(new))
                pairs += [(old, was, new, now) for was, now in later if was and is_async(was) != is_async(now)]
        return pairs

    def _functions(self, file: ParsedFile) -> Iterator[tuple[tuple[str, int], Node]]:
        seen: list[str] = []
        for node in descendants(file.root):
            if node.type in self.reading.SCOPES and (name := self.reading.name_of(node)):
                seen.append(file.spelling(name))
                yield (seen[-1], seen.count(seen[-1])), node

    @cached_property
    def made_async(self) -> list[tuple[ParsedFile, Node]]:
        return [(file, function) for _, _, file, function in self._turned if is_async(function)]

    @cached_property
    def made_plain(self) -> list[tuple[ParsedFile, Node]]:
        return [(file, function) for _, _, file, function in self._turned if not is_async(function)]

    @cached_property
    def earlier_callers(self) -> list[Occurrence]:
        """The calls, as they were, whose results come at another time now."""
        found = Slice(self.code.before)
        direct = [caller for file, function, _, _ in self._turned for caller in found.callers(file, function)]
        starts = [*direct, *(use.found for use in self.calls if self.begins_to_wait)]
        return unique([*direct, *(caller for start in starts for caller in found.add_waiting(start))])


def has_word(text: str, word: str) -> bool:
    return bool(word.strip()) and re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text) is not None


def _dotted(symbol: Symbol) -> str:
    return ".".join((symbol.module.removeprefix("node:").replace("/", "."), *symbol.path))


def _call_text(resolver: Resolver, found: Occurrence) -> bytes:
    """With the member that follows the name, as in `Buffer.from(x)`."""
    call = resolver.call_of(found)
    return b"".join(found.file.bytes_of(call.node if call else found.node.parent or found.node).split())
