"""Every occurrence of the old API in one language, under any of its names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from discover import progress, receivers
from discover.code import Code, is_broken
from discover.errors import blaming
from discover.generated import is_minified
from discover.language import Occurrence
from discover.registry import LANGUAGES
from discover.resolver import Resolver
from discover.target import Target
from discover.values import GLOBALS, PUBLIC, Attr, Expr, Symbol


class Verdict(Enum):
    USE = "use"
    UNSURE = "unsure"
    MENTION = "mention"
    UNRELATED = "unrelated"


class Finding(NamedTuple):
    occurrence: Occurrence
    verdict: Verdict
    reason: str
    reads: Symbol | None = None  # the place that it reads, which leads to OLD
    binds: Symbol | None = None  # the place that it names, which leads to OLD
    feeds: Symbol | None = None  # the place that it hands OLD to

    @property
    def is_at_home(self) -> bool:
        """Whether it uses a place of its own module, which an export list does not."""
        found = self.occurrence
        return self.reads is not None and self.reads.module == found.code.path and found.kind != "listing"


def find(resolver: Resolver, target: Target) -> list[Finding]:
    search = _Search(resolver, target)
    search.by_name()
    search.unnamed()
    return sorted(search.found.values(), key=lambda finding: (finding.occurrence.code.path, finding.occurrence.span))


def bystander(resolver: Resolver, found: Occurrence) -> Finding:
    """An occurrence of the name that is not the old API."""
    if found.kind in ("comment", "text", "string"):
        return Finding(found, Verdict.MENTION, "in a comment" if found.kind == "comment" else "in a string or text")
    place = found.binds or next(iter(resolver.symbols(found.reads)), None)
    if found.kind in ("keyword", "key", "module", "other") or place is None:
        words = {"keyword": "a keyword argument", "key": "an object's key", "module": "the name of a module"}
        return Finding(found, Verdict.UNRELATED, words.get(found.kind, "a member or a label of something else"))
    if len(place.path) > 1:
        return Finding(found, Verdict.UNRELATED, f"a member of {place.parent.name}")
    if place.is_local or place.parent == GLOBALS:
        return Finding(found, Verdict.UNRELATED, "a local or a parameter" if place.is_local else "a global")
    return Finding(found, Verdict.UNRELATED, f"bound to {resolver.describe([*resolver.chain(place)][-1])}")


class _Search:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self.resolver = resolver
        self.target = target
        self.found: dict[tuple[str, int], Finding] = {}
        self.followed: set[Symbol] = set()
        self.pending: list[Symbol] = []  # places where the symbol has gained another name
        self.codes: dict[Code, None] = {}
        self.reasons: dict[tuple[Symbol, str], str] = {}

    def by_name(self) -> None:
        name = self.target.name
        if not self.target.is_default:
            for code in progress.counted("Resolving", self.resolver.snapshot.codes_holding(self.resolver.name, [name])):
                self._take(self.resolver.occurrences(code, name), spelled_as_old=True)
        self._follow_aliases()

    def _follow_aliases(self) -> None:
        resolver = self.resolver
        while self.pending:
            places, self.pending = self.pending, []
            exported = {place.name for place in places if self._is_exported(place)}
            resolver.snapshot.holding(exported, LANGUAGES[resolver.name].suffixes)
            for name in sorted({place.name for place in places}):
                homes = (resolver.bindings(place) for place in places if place.name == name)
                codes = [binding.code.outermost for bindings in homes for binding in bindings]
                if name in exported:
                    others = resolver.snapshot.codes_holding(resolver.name, [name], LANGUAGES[resolver.name].suffixes)
                    codes += [code for code in others if resolver.language.may_import(code, name)]
                for code in dict.fromkeys(codes):
                    self._take(resolver.occurrences(code, name))

    def _is_exported(self, place: Symbol) -> bool:
        return not place.is_local and self._reaching(place._replace(scope=PUBLIC)) is not None

    def _reaching(self, expr: Expr | None) -> Symbol | None:
        place = self.resolver.reaches(expr, self.target.symbols)
        return None if self.target.successors and self.resolver.reaches(place, self.target.successors) else place

    def _take(self, occurrences: Iterable[Occurrence], spelled_as_old: bool = False) -> None:
        for found in occurrences:
            with blaming(found.code.path):
                finding = self._judge(found, spelled_as_old)
                if finding is None and found.also:
                    finding = self._judge(found.also, spelled_as_old)
                if finding is None and spelled_as_old:
                    finding = bystander(self.resolver, found)
            if finding is not None:
                self._keep(finding)

    def _keep(self, finding: Finding) -> None:
        found, alias = finding.occurrence, finding.feeds
        self.found.setdefault((found.code.path, found.span[0]), finding)
        if finding.reads or finding.binds:
            self.codes[found.code.outermost] = None
        if alias and alias.name not in (self.target.name, self.resolver.default) and alias not in self.followed:
            self.followed.add(alias)
            self.pending.append(alias)

    def _judge(self, found: Occurrence, spelled_as_old: bool) -> Finding | None:
        resolver = self.resolver
        if found.kind == "keyword" and not (self.target.is_member and receivers.names_field(resolver, found)):
            found = found._replace(reads=None)
        reads, binds = self._reaching(found.reads), self._reaching(found.binds)
        doubt = receivers.doubt(resolver, self.target, found, reads) if isinstance(found.reads, Attr) else ""
        doubt = _illegible(found) or doubt if spelled_as_old else doubt if reads else ""
        if not (reads or binds or doubt):
            return None
        feeds = self._reaching(found.feeds) if reads else None
        if doubt or found.doubt:
            return Finding(found, Verdict.UNSURE, doubt or found.doubt, reads, binds, feeds)
        return Finding(found, Verdict.USE, self._why(found, reads or binds), reads, binds, feeds)

    def _why(self, found: Occurrence, place: Symbol | None) -> str:
        assert place is not None
        if found.kind == "definition" and place in self.target.symbols:
            return (
                "the definition"
                if place in self.target.roots or not self.target.is_member
                else "an override or a base of it"
            )
        key = (place, found.code.path)
        if key not in self.reasons:
            source = next((step for step in self.resolver.chain(place) if step.module != found.code.path), None)
            if self.target.is_member or source is None or source.parent == GLOBALS:
                self.reasons[key] = f"bound to {self.resolver.describe(place)}"
            else:
                self.reasons[key] = f"imported from {self.resolver.describe(source).rpartition(':')[0]}"
        return self.reasons[key]

    def unnamed(self) -> None:
        """Default imports and computed keys, which are found through whoever holds the module or the class."""
        done: set[Code] = set()
        while True:
            watched = self._watched()
            holders = [code for code in dict.fromkeys(self._holders(watched)) if code not in done]
            if not holders:
                break
            done.update(holders)
            for code in holders:
                with blaming(code.path):
                    for found in self.resolver.unnamed(code):
                        self._take_unnamed(found, watched)
            self._follow_aliases()
        if not self.target.is_member:
            self._doubt_escapes(done, watched)

    def _holders(self, watched: set[Symbol]) -> list[Code]:
        if not self.target.is_member:
            return self.resolver.language.importers(self.resolver.snapshot, watched, self.codes)
        classes = {symbol.parent.name for symbol in self.target.symbols}
        suffixes = LANGUAGES[self.resolver.name].suffixes
        return [*self.codes, *self.resolver.snapshot.codes_holding(self.resolver.name, classes, suffixes)]

    def _watched(self) -> set[Symbol]:
        """OLD's own modules, and those that pass it on rather than only use it."""
        watched = {Symbol(root.module) if root.in_repository else root.parent for root in self.target.roots}
        findings = self.found.values()
        read_from_afar = {finding.reads for finding in findings if not finding.is_at_home}
        unused = {finding.feeds for finding in findings} - {one.reads for one in findings if one.is_at_home}
        passed_on = (place for place in read_from_afar | unused if place and place.scope == PUBLIC)
        return watched.union(Symbol(place.module) for place in passed_on) - {GLOBALS}

    def _take_unnamed(self, found: Occurrence, watched: set[Symbol]) -> None:
        if found.key is None or found.reads is None:
            self._take([found])
            return
        named = found._replace(reads=Attr(found.reads, self.target.name))
        place = self._reaching(named.reads) if self._may_hold_it(found) else None
        pieces = self.resolver.fold(found.key) if place else []
        pattern = "".join(".*" if piece is None else re.escape(piece) for piece in pieces)
        if place is None or not re.fullmatch(pattern, self.target.name):
            return
        if None not in pieces:
            self._keep(Finding(named, Verdict.USE, "its key folds to the old name", place))
        elif place.parent in watched or place.module == found.code.path or not self._is_imported(place):
            self._keep(Finding(named, Verdict.UNSURE, "its key is known only at run time", place))

    def _is_imported(self, place: Symbol) -> bool:
        return any(binding.kind == "import" for binding in self.resolver.bindings(place))

    def _may_hold_it(self, found: Occurrence) -> bool:
        assert found.reads is not None
        return self.target.is_member or any(isinstance(value, Symbol) for value in self.resolver.values(found.reads))

    def _doubt_escapes(self, holders: set[Code], watched: set[Symbol]) -> None:
        """Once the module is handed around as a value, an unknown object may be that module."""
        unknown = [key for key, finding in self.found.items() if receivers.is_on_unknown(self.resolver, finding)]
        where = next(self._escapes(holders, watched), None) if unknown else None
        if where is not None:
            line = where.code.source.position(where.span[0])[0]
            reason = f"its object is of unknown type, and the module is passed as a value at {where.code.path}:{line}"
            for key in unknown:
                self.found[key] = Finding(self.found[key].occurrence, Verdict.UNSURE, reason)

    def _escapes(self, holders: set[Code], watched: set[Symbol]) -> Iterator[Occurrence]:
        for code in sorted(holders, key=lambda code: code.path):
            yield from receivers.passing_modules(self.resolver, code, watched)


def outsider(resolver: Resolver, found: Occurrence) -> Finding:
    """An occurrence in a language in which OLD means nothing, as far as that can be told."""
    reason = _illegible(found)
    return Finding(found, Verdict.UNSURE, reason) if reason else bystander(resolver, found)


def _illegible(found: Occurrence) -> str:
    if found.kind in ("comment", "text"):
        return ""
    if is_broken(found.code, found.node) or any(start <= found.start < end for start, end in found.code.blanks):
        return "the code around it does not parse"
    return "the file is minified" if is_minified(found.code.source) else ""


def is_data(found: Occurrence) -> bool:
    """Whether a string is the name and nothing else: a key, which code that stays unchanged may look for."""
    before, after = found.code.text[found.start - 1 : found.start], found.code.text[found.end : found.end + 1]
    return found.kind != "comment" and before == after and before in (b'"', b"'") and found.node.end_byte == found.end
