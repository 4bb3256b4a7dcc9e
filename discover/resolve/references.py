"""Every occurrence of the old API in one language, under any of its names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover import progress
from discover.errors import blaming
from discover.graphs import unique
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Occurrence
from discover.resolve import computed_keys, escapes, fields, foreign_bases, import_graph, own_names
from discover.resolve.doubles import may_have_doubles
from discover.resolve.import_graph import Holders
from discover.resolve.matching import leading_to, matched, non_match
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Kind, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position

# Telling a mention from a look-alike takes a parse. For this much text that costs less than starting up.
WORTH_READING = 64_000
_EXPORTS = re.compile(rb"(?m)^(?:export |(?:module\.)?exports\b)")
_MAKES_GLOBALS = re.compile(rb"\b(?:window|global|globalThis|builtins)\s*[.\[,]")


class Found(NamedTuple):
    findings: list[Finding]  # in the order of the files
    distant: set[str]  # the files that spell OLD's name, cannot get at it, and were not parsed


def find(resolver: Resolver, target: Target) -> list[Finding]:
    return search_for(resolver, target).findings


def search_for(resolver: Resolver, target: Target) -> Found:
    search = _Search(resolver, target)
    search.by_names()
    search.by_derived_name()
    holders = search.by_holder()
    if search.is_astray(holders):
        holders = search.by_any_object()
    distant = search.distant()
    findings = [search.findings[position] for position in sorted(search.findings)]
    if target.is_member:
        return Found(foreign_bases.with_doubts(resolver, target, findings), distant)
    return Found(escapes.with_doubts(resolver, findings, holders, search.offering_modules()), distant)


class _Search:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self.resolver = resolver
        self.target = target
        self.findings: dict[Position, Finding] = {}
        self._aliases: set[Symbol] = set()  # where OLD has gained another name
        self._having = {root.whole_module for root in target.symbols}  # the modules that may have one of its names
        self._searched: set[tuple[ParsedFile, str]] = set()
        # Python has too many ways from a string to a module's name.
        self._reads_loose = not resolver.registration.loaders
        self._loose: set[ParsedFile] = set()  # left unread, for as long as no module of OLD goes astray
        # A member may be of any object, and a class is also known by the name that it prints.
        self._is_anywhere = target.is_member or any(
            root.is_global or resolver.kind(root) is Kind.CLASS or _is_in_script(resolver, root)
            for root in target.roots
        )

    def by_names(self) -> None:
        """Under its own name; after `from auth import old as login`, also under `login`; and so on."""
        while unread := [pair for pair in unique(self._worth_reading()) if pair not in self._searched]:
            for file, name in progress.counted("Resolving", unread):
                self._read(file, name)

    def _worth_reading(self) -> Iterator[tuple[ParsedFile, str]]:
        resolver = self.resolver
        names = {alias.name for alias in self._aliases if self._is_exported(alias)}
        resolver.files_holding(names)  # one search for them all
        if not self.target.is_default:
            names.add(self.target.name)
        for name in sorted(names):
            yield from ((file, name) for file in self._within_reach(name))
        for alias in sorted(self._aliases):
            yield from ((binding.file.outermost, alias.name) for binding in resolver.bindings(alias))

    def _within_reach(self, name: str) -> list[ParsedFile]:
        files = self.resolver.files_holding([name])
        if (self._is_anywhere and name == self.target.name) or is_worth_reading(file.text for file in files):
            return files
        words = [word.encode() for word in import_graph.words_for(self.resolver, self._having)]
        is_outside = not all(root.is_editable for root in self.target.roots)

        def may_reach(file: ParsedFile, sources: import_graph.Sources) -> bool:
            if sources.is_open or file.module in self._having or not sources.modules.isdisjoint(self._having):
                return True
            if sources.is_loose and self._may_be_on_module(file, name):
                return True
            if is_outside and not all(source.is_editable for source in sources.modules):
                return True  # a library may have it under several paths
            # A fake of the module may have it as a key.
            return any(word in file.text for word in words) and may_have_doubles(self.resolver, file)

        return [file for file, sources in import_graph.sources(self.resolver, name).items() if may_reach(file, sources)]

    def _may_be_on_module(self, file: ParsedFile, name: str) -> bool:
        self._loose.add(file)
        return self._reads_loose or import_graph.may_be_on(self.resolver, file, name, self._having)

    def is_astray(self, holders: Holders) -> bool:
        """Whether an object of unknown type, in a file that was left unread, may be a module that has OLD."""
        resolver = self.resolver
        if self._reads_loose or self._loose <= {file for file, _ in self._searched}:
            return False
        is_decorated = any(registering_decorator(resolver, root) for root in self.target.roots)
        is_passed = escapes.is_passed_around(resolver, holders, self.offering_modules())
        return is_decorated or is_passed or import_graph.loads_by_computed_name(resolver)

    def by_any_object(self) -> Holders:
        self._reads_loose = True
        self.by_names()
        return self.by_holder()

    def _read(self, file: ParsedFile, name: str) -> None:
        resolver = self.resolver
        self._searched.add((file, name))
        with blaming(file.path):
            for occurrence in resolver.occurrences(file, name):
                finding = matched(resolver, self.target, occurrence)
                if finding is None and name == self.target.name:
                    finding = non_match(resolver, occurrence)
                self._keep(finding)

    def distant(self) -> set[str]:
        name = self.target.name
        files = [] if self.target.is_default else self.resolver.files_holding([name])
        return {file.path for file in files if (file, name) not in self._searched and file.offsets(name)}

    def by_derived_name(self) -> None:
        resolver = self.resolver
        bindings = (binding for root in self.target.roots for binding in resolver.bindings(root))
        own = [
            occurrence for binding in bindings for occurrence in resolver.language.derived(resolver.snapshot, binding)
        ]
        for occurrence in [*own, *own_names.in_longer_names(resolver, self.target)]:
            use = Finding(occurrence, Match.USE, "a private name, as the compiler spells it")
            earlier = self.findings.get(occurrence.position)
            if earlier is None or not earlier.may_be_use:
                self.findings[occurrence.position] = use.doubted(occurrence.doubt) if occurrence.doubt else use

    def by_holder(self) -> Holders:
        """Default imports and computed keys, which are found through whoever holds the module or the class."""
        done: Holders = {}
        while True:
            modules = self.offering_modules()
            holders = self._holders(modules)
            fresh = [file for file in holders if file not in done]
            done |= holders
            if not fresh:
                return done
            for file in fresh:
                if not self.target.is_default:
                    self._read(file, self.target.name)
                unnamed = self.resolver.unnamed(file)
                self._keep_uses(occurrence for occurrence in unnamed if occurrence.key is None)
                with blaming(file.path):
                    if fields.is_field(self.resolver, self.target):
                        unnamed = [*unnamed, *self.resolver.language.wholesale(file)]
                    for lookup in (occurrence for occurrence in unnamed if occurrence.key is not None):
                        self._keep(computed_keys.matched(self.resolver, self.target, lookup, modules))
            self.by_names()

    def offering_modules(self) -> set[Symbol]:
        """OLD's own modules, and those that pass it on rather than only use it."""
        findings = self.findings.values()
        read_at_home = {finding.reads for finding in findings if finding.is_at_home}
        read_from_afar = {finding.reads for finding in findings if not finding.is_at_home}
        unread = {finding.assigned_to for finding in findings} - read_at_home
        modules = {symbol.whole_module for symbol in read_from_afar | unread if symbol and symbol.is_export}
        modules.update(root.whole_module if root.is_readable else root.parent for root in self.target.roots)
        return modules - {GLOBALS}

    def _holders(self, modules: set[Symbol]) -> Holders:
        resolver = self.resolver
        users = unique(finding.occurrence.file.outermost for finding in self.findings.values() if finding.symbol)
        if self.target.is_member:
            return {file: set() for file in (*users, *computed_keys.files_for_member(resolver, self.target))}
        # A file that has OLD in scope may look it up in its own namespace.
        looking: Holders = {file: set() for file in users if self._is_anywhere or resolver.looks_up_own_names(file)}
        holders = import_graph.holding(resolver, modules, self._is_offered_by).items()
        return looking | {file: names for file, names in holders if escapes.may_have(resolver, file, names)}

    def _is_offered_by(self, module: Symbol) -> bool:
        names = {self.target.name, *(alias.name for alias in self._aliases)}
        return any(leading_to(self.resolver, self.target, module.child(name)) for name in sorted(names))

    def _is_exported(self, alias: Symbol) -> bool:
        return not alias.is_local and leading_to(self.resolver, self.target, alias.as_export()) is not None

    def _keep_uses(self, occurrences: Iterable[Occurrence]) -> None:
        for occurrence in occurrences:
            with blaming(occurrence.file.path):
                self._keep(matched(self.resolver, self.target, occurrence))

    def _keep(self, finding: Finding | None) -> None:
        if finding is None:
            return
        file = finding.occurrence.file.outermost
        self.findings.setdefault(finding.occurrence.position, finding)
        if finding.may_be_use:
            self._having.add(file.module)
        if finding.symbol and not self._is_anywhere:
            self._is_anywhere = _may_make_global(finding)
        alias = finding.assigned_to
        if alias and alias.name not in (self.target.name, self.resolver.default):
            self._aliases.add(alias)


def is_worth_reading(texts: Iterable[bytes]) -> bool:
    return sum(map(len, texts)) <= WORTH_READING


def _is_in_script(resolver: Resolver, root: Symbol) -> bool:
    """What a script defines is a global. Only a file that exports nothing can be one."""
    files = (binding.file for binding in resolver.bindings(root))
    return resolver.registration.has_export_table and any(not _EXPORTS.search(file.text) for file in files)


def _may_make_global(use: Finding) -> bool:
    """`window.old = old`"""
    occurrence = use.occurrence
    if any(symbol and symbol.is_global for symbol in (use.binds, use.assigned_to)):
        return True
    text = occurrence.file.text
    return _MAKES_GLOBALS.search(text, text.rfind(b"\n", 0, occurrence.start) + 1, occurrence.start) is not None
