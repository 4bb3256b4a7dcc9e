"""Which imports still have to bring OLD, and which have to bring NEW.

A use that stays needs the symbol that it reads, and so every symbol behind that. A use that moves wants NEW from it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from codemods.resolved import ResolvedRule
from discover.graphs import grouped, reachable
from discover.memo import memoized
from discover.model.findings import Finding
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains


class Liveness:
    def __init__(
        self,
        resolver: Resolver,
        rule: ResolvedRule,
        moving: Sequence[Finding],
        staying: Sequence[Finding],
        definitions: Sequence[Finding],
        is_blind: bool,
    ) -> None:
        """`definitions` stay too, and need nothing. `is_blind`: there are uses of which nothing is known."""
        self.resolver, self.rule = resolver, rule
        self.memo: dict[Hashable, Any] = {}
        uses = [*moving, *staying, *definitions]
        self.entries = grouped((use.assigned_to, use.occurrence) for use in uses)  # the imports, by what they bind
        self.readers = grouped((use.reads, use.occurrence) for use in moving)
        self.read = {use.reads for use in uses}
        self.staying_in = {use.occurrence.file.path for use in staying}
        self.skipped = {symbol for use in (*staying, *definitions) for symbol in (use.assigned_to, use.binds)}
        self._binders = grouped((use.binds, use.occurrence) for use in uses if not use.assigned_to)
        # An import that its own module does not read is there for others, who may be outside the repository.
        read_at_home = {use.reads for use in uses if use.is_at_home}
        self._re_exports = [symbol for symbol in self.entries if symbol.is_export and symbol not in read_at_home]
        self.needs_old = self._needs_old(staying, is_blind)
        self._staying, self._is_blind = staying, is_blind
        reading = [use for use in moving if not use.assigned_to]
        self.read_for_new = self._behind(use.reads for use in reading if use.reads and use.role is not Role.LISTING)
        listed = [use.reads for use in reading if use.reads and use.role is Role.LISTING]
        passed_on = [symbol for symbol in self._re_exports if symbol not in self.skipped]
        self.exported_for_new = self._behind([*listed, *passed_on])

    def _needs_old(self, staying: Sequence[Finding], is_blind: bool) -> set[Symbol]:
        needed = [use.symbol for use in staying if use.symbol]
        with_unknown = {use.occurrence.file.path for use in staying if use.symbol is None}
        if is_blind or with_unknown:
            needed += (
                old
                for old in self.rule.target.symbols
                if old.module in with_unknown or self.rule.target.is_outermost(old)
            )
        # A package that is searched by name at run time is a public face, and its parts have to agree.
        own = {home.module for home in self.rule.homes}
        is_searched = any(use.occurrence.key and use.reads and use.reads.module not in own for use in staying)
        if (is_blind or with_unknown or is_searched) and not self.rule.target.is_member:
            needed += self._re_exports
            # No object has a name that its module does not export.
            with_bare = {use.occurrence.file.path for use in staying if not (use.symbol or use.occurrence.receiver)}
            for symbol, entries in self.entries.items():
                if entries[0].file.path in (with_bare if symbol.is_private else with_unknown):
                    needed.append(symbol)
        if self.rule.relocates and self.rule.new_name == self.rule.target.name:
            # It stays one object of one name, so `getattr(package, key)` finds it through a repointed import too.
            certain = {symbol for use in staying if not use.doubt for symbol in self._short_of_barrels(use)}
            return certain | (self._behind(needed) - (self.entries.keys() - self.rule.homes))
        if not self.rule.renamed:
            return self._behind(needed)
        # OLD and NEW are then one object, so `import old as login` can go on to NEW, and `login` still works.
        return set(reachable(filter(self.follows, needed), lambda symbol: filter(self.follows, self.sources(symbol))))

    @property
    def is_served_by_barrels(self) -> bool:
        """Whether each use that stays gets at OLD only through an import that is repointed."""
        ways = (
            self._short_of_barrels(use) if use.symbol and not use.doubt else self.rule.homes for use in self._staying
        )
        return not self._is_blind and all(map(self.rule.homes.isdisjoint, ways))

    def _short_of_barrels(self, use: Finding) -> Iterable[Symbol]:
        """What it goes through, as far as another file's import that is free to be repointed."""

        def stays(symbol: Symbol) -> bool:
            is_free = symbol in self.entries and symbol not in self.skipped and symbol not in self.rule.homes
            return not is_free or symbol.module == use.occurrence.file.module.module

        starts = filter(stays, [use.symbol] if use.symbol else [])
        return reachable(starts, lambda symbol: filter(stays, self.sources(symbol)))

    def _behind(self, symbols: Iterable[Symbol]) -> set[Symbol]:
        return set(reachable(symbols, self.sources))

    def sources(self, symbol: Symbol) -> list[Symbol]:
        """The next steps on its way to OLD's definition."""
        return [] if symbol in self.rule.homes else self._leading_to_old(symbol)

    def _leading_to_old(self, symbol: Symbol) -> list[Symbol]:
        olds = self.rule.target.symbols
        return [source for source in self.resolver.aliased(symbol) if self.resolver.reaches(source, olds)]

    @memoized
    def follows(self, symbol: Symbol) -> bool:
        """Whether the symbol has its name from OLD, and so changes it along with OLD."""
        target = self.rule.target
        if target.is_default:  # `import moment from "moment"`, `import fileUrl from "file-url"`
            first, *others = target.root.module.split("-")
            is_named_so = symbol.name == first + "".join(map(str.capitalize, others))
            return symbol.is_private and target.root.is_outside and is_named_so
        if symbol.name != target.name:
            return False
        kinds = {binding.kind for binding in self.resolver.bindings(symbol)}
        if symbol.is_local and (Kind.IMPORT not in kinds or Kind.PARAMETER in kinds):
            return False  # `old = auth.old` in a function is the author's own choice of name
        if symbol not in self.rule.homes and self._is_own_definition(symbol):
            return False
        names = (symbol.name, self.resolver.default)
        return symbol in self.rule.homes or any(source.name in names for source in self._leading_to_old(symbol))

    def _is_own_definition(self, symbol: Symbol) -> bool:
        """`try: def old(): ...`, with OLD only as a fallback. A function that comes second is a stand-in for OLD."""
        return any(binding.kind in (Kind.FUNCTION, Kind.CLASS) for binding in self.resolver.bindings(symbol)[:1])

    def is_shared(self, symbol: Symbol) -> bool:
        """Whether something besides the imports of OLD gives it a value, as `except ImportError: old = None` does."""
        entries = [occurrence.entry for occurrence in self.entries.get(symbol, ())]
        binders = (binder for binder in self._binders.get(symbol, ()) if binder.role is not Role.REDIRECTION)
        return bool(entries) and any(not any(contains(entry, binder.node) for entry in entries) for binder in binders)
