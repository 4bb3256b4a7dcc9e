"""The old API, and what an occurrence is to it."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from discover.model.occurrences import Doubt, Occurrence, Role
from discover.symbols import Symbol
from discover.workspace.source import Source


class Target(NamedTuple):
    """The old API, in one language."""

    name: str
    roots: tuple[Symbol, ...]  # the definitions that the user named
    symbols: frozenset[Symbol]  # the roots with their exports and overrides
    is_member: bool
    is_default: bool  # a default export, which has no name to search for
    successors: frozenset[Symbol] = frozenset()  # NEW, where it is so far only another name for OLD
    heir: Symbol | None = None  # NEW, which is the same definition once that is renamed
    proved: frozenset[Symbol] = frozenset()  # the symbols that only a type checker shows to be OLD's
    ruled_out: frozenset[Symbol] = frozenset()  # and the look-alikes that it shows not to be

    @property
    def root(self) -> Symbol:
        return self.roots[0]

    def moved(self, files: Mapping[str, str]) -> Target:
        """The same API, once these files have gone to other paths."""

        def follow(symbol: Symbol) -> Symbol:
            return symbol._replace(module=files.get(symbol.module, symbol.module))

        return self._replace(roots=tuple(map(follow, self.roots)), symbols=frozenset(map(follow, self.symbols)))

    def is_outermost(self, symbol: Symbol) -> bool:
        """Whether other files would get at OLD by this symbol: an export, or the global of a script."""
        return not symbol.is_private or symbol.as_export() not in self.symbols


class Match(Enum):
    USE = "use"
    UNSURE = "unsure"
    MENTION = "mention"
    UNRELATED = "unrelated"


class Finding(NamedTuple):
    """Of the occurrence's symbols, it has only those that lead to OLD."""

    occurrence: Occurrence
    match: Match
    reason: str
    reads: Symbol | None = None
    binds: Symbol | None = None
    assigned_to: Symbol | None = None
    doubt: Doubt | None = None
    is_confirmed: bool = False  # the user has answered the doubt: it is a use
    is_by_checker: bool = False  # only a type checker knows its receiver
    with_key: Finding | None = None  # the key that the same word is, where that may be a use too

    @property
    def role(self) -> Role:
        return self.occurrence.role

    @property
    def may_be_use(self) -> bool:
        return self.match in (Match.USE, Match.UNSURE)

    @property
    def symbol(self) -> Symbol | None:
        """None for an unsure site of which nothing is known but its spelling."""
        return self.reads or self.binds

    @property
    def is_at_home(self) -> bool:
        """Whether it uses a symbol of its own module, which an export list does not."""
        is_own = self.reads is not None and self.reads.module == self.occurrence.file.path
        return is_own and self.role not in (Role.LISTING, Role.TABLE)

    def doubted(self, doubt: Doubt) -> Finding:
        return self._replace(match=Match.UNSURE, reason=doubt.reason, doubt=doubt, is_confirmed=False)


class StalePath(NamedTuple):
    """A path in a string or in settings, whose file has been moved."""

    source: Source
    start: int
    end: int
    meant: str
    mended: str | None  # None if the file as a whole stands for what has been moved
    is_sure: bool
