"""What a refactoring asks for: edits of byte ranges, changes to imports, and files that come, go or move."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolvers
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Source


class Span(NamedTuple):
    """Bytes of the file that move. Edits inside them move along, unless it is a `verbatim` copy."""

    start: int
    end: int
    verbatim: bool = False
    is_operand: bool = False  # it lands beside an operator
    path: str = ""  # of the file that they come from, if that is another


Piece: TypeAlias = str | bytes | Span


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    pieces: tuple[bytes | Span, ...]
    is_operation: bool = False  # it needs parentheses if another edit moves it beside an operator


class Importable(NamedTuple):
    module: Symbol
    name: str | None  # None for the module itself
    members: tuple[str, ...] = ()  # what follows the imported name
    spelled: str = ""  # the module as the user wrote it

    @property
    def imported(self) -> Symbol:
        return self.module.child(self.name) if self.name else self.module


class ImportRequest(NamedTuple):
    what: Importable
    local: str
    like: Node | None = None  # the import that it stands in for, which gives it its place and its style

    def position(self) -> tuple[bool, int]:
        return self.like is None, self.like.start_byte if self.like else 0


class Demands(NamedTuple):
    """What the uses ask of an alias, besides that it has the value."""

    is_written: bool = False  # some use assigns it, or patches it
    is_rebound: bool = False  # and does so under the new name
    is_replaced: bool = False  # or under the old one
    is_patched: bool = False  # a test's library replaces it
    through_class: bool = False  # `Counter.hits`, and not `counter.hits`
    through_super: bool = False  # a use that stays has to skip the overrides
    by_spelling: bool = False  # a use that stays is a keyword, a key or a part of a name, which looks nothing up
    will_warn: bool = False  # `--deprecate` is going to put a warning in it


class Retired(NamedTuple):
    """What is left of OLD when all that can move has moved."""

    symbol: Symbol
    new: Symbol
    bindings: Sequence[Binding]
    staying: Sequence[Occurrence]  # its re-exports, and the uses that could not move


class Relocation(NamedTuple):
    """The files that a move of a whole module takes along."""

    old: str  # a file or a folder
    new: str
    files: Mapping[str, str]  # where each one goes
    created: tuple[str, ...] = ()  # the empty files that its new folders need
    as_package: str = ""  # the path for a single file, if other modules are to go below it

    @property
    def is_folder(self) -> bool:
        return self.old not in self.files

    @property
    def changes_parent(self) -> bool:
        return posixpath.dirname(self.old) != posixpath.dirname(self.new)

    @property
    def arrivals(self) -> list[str]:
        return [*self.files.values(), *self.created]

    def moved(self, path: str) -> str:
        """Where any file or folder is afterwards."""
        if f"{path}/".startswith(f"{self.old}/"):
            return self.new + path.removeprefix(self.old)
        return self.files.get(path, path)


class PlaceBound(NamedTuple):
    """Code that would mean something else after a move, and that no edit can mend."""

    source: Source
    start: int
    reason: str


class Fix(NamedTuple):
    """Changes that stand or fall together. Paths are as they were before it."""

    edits: tuple[Edit, ...] = ()
    requests: tuple[tuple[ParsedFile, ImportRequest], ...] = ()
    drops: tuple[tuple[ParsedFile, Node], ...] = ()  # entries of imports and export lists
    released: tuple[tuple[str, str], ...] = ()  # (path, dotted name) that lost a reader, so may lose its import
    introduced: tuple[tuple[str, str], ...] = ()  # (path, name) that an edit binds
    created: tuple[str, ...] = ()  # these start empty, and edits fill them
    deleted: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    later: tuple[Callable[[Resolvers], Fix], ...] = ()  # more edits of the same files, each made on the result so far

    def __add__(self, other: Fix) -> Fix:  # type: ignore[override]
        return combined([self, other])

    @property
    def paths(self) -> set[str]:
        """The files that it changes."""
        edited = {edit.path for edit in self.edits} | {file.path for file, _ in (*self.requests, *self.drops)}
        return edited.union(self.created, self.deleted, dict(self.renamed))


def combined(fixes: Iterable[Fix]) -> Fix:
    return Fix(*(tuple(chain.from_iterable(parts)) for parts in zip(*fixes, strict=True)))


def editing(*edits: Edit) -> Fix:
    return Fix(edits)


class Unfixable(Exception):
    """The message says why a use cannot be given NEW."""


class HeldUp(Unfixable):
    """It could, but for another use that stays."""
