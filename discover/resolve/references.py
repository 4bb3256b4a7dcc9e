"""Every occurrence of the old API in one language, under any of its names."""

from __future__ import annotations

import re
from collections.abc import Iterable

from discover import progress
from discover.errors import blaming
from discover.graphs import grouped, unique
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Occurrence
from discover.resolve import computed_keys, escapes, fields, foreign_bases, import_graph, own_names
from discover.resolve.matching import leading_to, matched, non_match
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position


def find(resolver: Resolver, target: Target) -> list[Finding]:
    """In the order of the files."""
    search = _Search(resolver, target)
    search.by_name()
    search.by_derived_name()
    search.by_alias()
    holders = search.by_holder()
    findings = [search.findings[position] for position in sorted(search.findings)]
    if target.is_member:
        return foreign_bases.with_doubts(resolver, target, findings)
    return escapes.with_doubts(resolver, findings, holders, search.offering_modules())


class _Search:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self.resolver = resolver
        self.target = target
        self.findings: dict[Position, Finding] = {}
        self._aliases: set[Symbol] = set()  # where OLD has gained another name
        self._searched_aliases: set[Symbol] = set()

    def by_name(self) -> None:
        resolver, name = self.resolver, self.target.name
        if self.target.is_default:
            return
        for file in progress.counted("Resolving", resolver.files_holding([name])):
            with blaming(file.path):
                for occurrence in resolver.occurrences(file, name):
                    self._keep(matched(resolver, self.target, occurrence) or non_match(resolver, occurrence))

    def by_alias(self) -> None:
        """After `from auth import old as login`, the same for `login`, and so on."""
        resolver = self.resolver
        while aliases := sorted(self._aliases - self._searched_aliases):
            self._searched_aliases.update(aliases)
            exported = {alias.name for alias in aliases if self._is_exported(alias)}
            resolver.files_holding(exported, code_only=True)  # one search for them all
            for name, symbols in grouped((alias.name, alias) for alias in aliases).items():
                files = [binding.file.outermost for symbol in symbols for binding in resolver.bindings(symbol)]
                if name in exported:
                    files += import_graph.taking(resolver, name)
                for file in unique(files):
                    self._keep_uses(resolver.occurrences(file, name))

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

    def by_holder(self) -> list[ParsedFile]:
        """Default imports and computed keys, which are found through whoever holds the module or the class."""
        done: dict[ParsedFile, None] = {}
        while True:
            modules = self.offering_modules()
            holders = [file for file in self._holders(modules) if file not in done]
            if not holders:
                return list(done)
            done.update(dict.fromkeys(holders))
            for file in holders:
                unnamed = self.resolver.unnamed(file)
                self._keep_uses(occurrence for occurrence in unnamed if occurrence.key is None)
                with blaming(file.path):
                    if fields.is_field(self.resolver, self.target):
                        unnamed = [*unnamed, *self.resolver.language.wholesale(file)]
                    for lookup in (occurrence for occurrence in unnamed if occurrence.key is not None):
                        self._keep(computed_keys.matched(self.resolver, self.target, lookup, modules))
            self.by_alias()

    def offering_modules(self) -> set[Symbol]:
        """OLD's own modules, and those that pass it on rather than only use it."""
        findings = self.findings.values()
        read_at_home = {finding.reads for finding in findings if finding.is_at_home}
        read_from_afar = {finding.reads for finding in findings if not finding.is_at_home}
        unread = {finding.assigned_to for finding in findings} - read_at_home
        modules = {symbol.whole_module for symbol in read_from_afar | unread if symbol and symbol.is_export}
        modules.update(root.whole_module if root.is_readable else root.parent for root in self.target.roots)
        return modules - {GLOBALS}

    def _holders(self, modules: set[Symbol]) -> list[ParsedFile]:
        users = unique(finding.occurrence.file.outermost for finding in self.findings.values() if finding.symbol)
        if self.target.is_member:
            return unique([*users, *computed_keys.files_for_member(self.resolver, self.target)])
        # A file that has OLD in scope may look it up in its own namespace.
        looking = (file for file in users if re.search(self.resolver.registration.own_namespace, file.text))
        return unique([*looking, *import_graph.holding(self.resolver, modules)])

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
        alias = finding.assigned_to
        if alias and alias.name not in (self.target.name, self.resolver.default):
            self._aliases.add(alias)
