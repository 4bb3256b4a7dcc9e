"""Every occurrence of the old API in one language, under any of its names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover import progress
from discover.errors import blaming
from discover.graphs import unique
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Occurrence
from discover.resolve import (
    computed_keys,
    escapes,
    fields,
    foreign_bases,
    import_graph,
    load_calls,
    models,
    name_sources,
    own_names,
    possible_modules,
)
from discover.resolve.frontier import Frontier
from discover.resolve.holders import Holders, holding
from discover.resolve.matching import leading_to, matched, non_match
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.threads import parsing_ahead
from discover.workspace.source import Position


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
    findings, distant = search.result()
    if target.is_member:
        return Found(foreign_bases.with_doubts(resolver, target, findings), distant)
    return Found(
        possible_modules.with_doubts(resolver, target, findings, holders, search.held_modules(holders)), distant
    )


class _Search:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self.resolver = resolver
        self.target = target
        self.findings: dict[Position, Finding] = {}
        self._frontier = Frontier(resolver, target)
        self._aliases: set[Symbol] = set()  # where OLD has gained another name
        self._searched: set[tuple[str, str]] = set()  # paths, each with a name
        self._namesakes: dict[str, list[tuple[Occurrence, Symbol]]] = {}  # by the module that is not searched yet

    def by_names(self) -> None:
        """Under its own name; after `from auth import old as login`, also under `login`; and so on."""
        while unread := [(file, name) for file, name in self._spelling() if (file.path, name) not in self._searched]:
            with parsing_ahead(file for file, name in unread if file.offsets(name)):
                for file, name in progress.counted("Resolving", unique(unread)):
                    self._read(file, name)

    def _spelling(self) -> Iterator[tuple[ParsedFile, str]]:
        resolver = self.resolver
        names = {alias.name for alias in self._aliases if self._is_exported(alias)}
        resolver.files_holding(names)  # one search for them all
        if not self.target.is_default:
            names.add(self.target.name)
        for name in sorted(names):
            yield from ((file, name) for file in self._frontier.files(name))
        for alias in sorted(self._aliases):
            yield from ((binding.file.outermost, alias.name) for binding in resolver.bindings(alias))

    def _read(self, file: ParsedFile, name: str) -> None:
        self._searched.add((file.path, name))
        with blaming(file.path):
            for occurrence in self.resolver.occurrences(file, name):
                namesake = self._frontier.namesake(occurrence)
                if namesake and (namesake.module, name) not in self._searched and name == self.target.name:
                    self._namesakes.setdefault(namesake.module, []).append((occurrence, namesake))
                else:
                    self._judge(occurrence, name)
        if name == self.target.name:
            for occurrence, _ in self._namesakes.pop(file.module.module, ()):
                self._judge(occurrence, name)

    def _judge(self, occurrence: Occurrence, name: str) -> None:
        with blaming(occurrence.file.path):
            finding = matched(self.resolver, self.target, occurrence)
            is_accounted_for = name == self.target.name  # an alias's name is not
            self._keep(finding or (non_match(self.resolver, occurrence) if is_accounted_for else None))

    def is_astray(self, holders: Holders) -> bool:
        """Whether an object of unknown type, in a file that was left unread, may be a module that has OLD."""
        resolver, read = self.resolver, {path for path, _ in self._searched}
        if self._frontier.takes_loose or all(file.path in read for file in self._frontier.loose):
            return False
        is_decorated = any(registering_decorator(resolver, root) for root in self.target.roots)
        is_passed = escapes.is_passed_around(resolver, holders, self.held_modules(holders))
        return is_decorated or is_passed or bool(load_calls.with_computed_names(resolver))

    def by_any_object(self) -> Holders:
        self._frontier.takes_loose = True
        self.by_names()
        return self.by_holder()

    def result(self) -> Found:
        resolver, name = self.resolver, self.target.name
        for occurrence, symbol in (pair for pairs in self._namesakes.values() for pair in pairs):
            self._keep(Finding(occurrence, Match.UNRELATED, f"bound to {resolver.describe(symbol)}"))
        files = [] if self.target.is_default else name_sources.spelling(resolver, name)
        distant = {file.path for file in files} - {path for path, word in self._searched if word == name}
        return Found([self.findings[position] for position in sorted(self.findings)], distant)

    def by_derived_name(self) -> None:
        resolver = self.resolver
        bindings = (binding for root in self.target.roots for binding in resolver.bindings(root))
        own = [
            occurrence for binding in bindings for occurrence in resolver.language.derived(resolver.snapshot, binding)
        ]
        guessed = [*own_names.in_longer_names(resolver, self.target), *models.in_lookups(resolver, self.target)]
        for occurrence in [*own, *guessed]:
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

    def held_modules(self, holders: Holders) -> set[Symbol]:
        """With the barrels that pass it on by a star, and that a holder takes as a whole."""
        resolver, modules = self.resolver, self.offering_modules()
        loads = (load for file in holders for load in resolver.language.imports_of(file) if load.holds_module)
        others = {load.module for load in loads if load.module and load.module.is_editable} - modules
        barrels = (other for other in others if not modules.isdisjoint(import_graph.behind_stars(resolver, other)))
        return modules.union(filter(self._is_offered_by, barrels))

    def _holders(self, modules: set[Symbol]) -> Holders:
        resolver = self.resolver
        users = unique(finding.occurrence.file.outermost for finding in self.findings.values() if finding.symbol)
        if self.target.is_member:
            return {file: set() for file in (*users, *computed_keys.files_for_member(resolver, self.target))}
        # A file that has OLD in scope may look it up in its own namespace.
        looking: Holders = {
            file: set() for file in users if self._frontier.is_global or resolver.looks_up_own_names(file)
        }
        holders = holding(resolver, modules, self._is_offered_by).items()
        with parsing_ahead(file for file, _ in holders):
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
        self.findings.setdefault(finding.occurrence.position, finding)
        self._frontier.add(finding)
        alias = finding.assigned_to
        if alias and alias.name not in (self.target.name, self.resolver.default):
            self._aliases.add(alias)
