"""What the shared rewriting needs from a language."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from codemods.edits import Edit, Piece
from discover.code import Code
from discover.language import Binding, Occurrence
from discover.names import ApiName
from discover.resolver import Resolver
from discover.values import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from codemods.importer import Fix


class Importable(NamedTuple):
    module: Symbol
    name: str | None  # None for the module itself
    members: tuple[str, ...] = ()  # what follows the imported name


class Want(NamedTuple):
    """An import to add."""

    what: Importable
    local: str
    like: Node | None = None  # the import that it stands in for, which gives it its place and its style

    def position(self) -> tuple[bool, int]:
        return self.like is None, self.like.start_byte if self.like else 0


class Editor(Protocol):
    """Imports and definitions."""

    KEEPS_QUALIFIED: bool  # `old.f()` becomes `new.g()` rather than `g()`, also for an outside package

    def importable(self, resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
        """What to import to get at the symbol; None if its module does not export it."""

    def full_path(self, resolver: Resolver, what: Importable, like: str) -> str:
        """The string that names it, in the style of another such string."""

    def entry_text(self, found: Occurrence, source: Piece, source_name: str, local: str) -> list[Piece | str] | None:
        """An import or export list's entry with other names, or None if the statement has to change too."""

    def import_edits(
        self, resolver: Resolver, code: Code, wants: Sequence[Want], drops: Collection[Node]
    ) -> list[Edit]: ...

    def respecify(self, resolver: Resolver, found: Occurrence, module: Symbol) -> Edit | None:
        """Point the use's object at another module, where that object is just a module's name in a string."""

    def statement_of(self, node: Node) -> Node:
        """The statement, or the member of a class or literal, that the node is part of."""

    def import_entry(self, binding: Binding) -> Node | None:
        """The binding's entry in its import statement, if it is an import."""

    def repeat(self, code: Code, entry: Node) -> Edit:
        """Put an unedited copy of a list item or a statement after it."""

    def unused_imports(self, resolver: Resolver, code: Code, paths: Collection[str]) -> list[tuple[Code, Node]]:
        """The entries that brought in these dotted names, where nothing reads them any more."""

    def parse_import(self, resolver: Resolver, statement: str) -> list[Want]:
        """What an import statement brings in; nothing if it is not one in this language."""

    def module_local(self, resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
        """The name under which a module would be imported."""

    def serves(self, binding: Binding, node: Node) -> bool:
        """Whether the binding has its value by the time that the node, in the same file, is evaluated."""

    def import_problem(self, resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
        """Why importing the module here would break something; empty if it would not."""

    def star_would_clash(self, resolver: Resolver, place: Symbol, twin: Symbol) -> bool:
        """Whether the twin would lose its meaning if the star that brings the place brought the twin's name."""

    def forward(self, binding: Binding, place: Symbol, new: str) -> Edit | None:
        """Keep the place's old name as an alias of the renamed definition."""

    def export_as(self, bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
        """Export under `name` a definition that declares itself exported, and has to be called `local`."""

    def second_name(self, binding: Binding, name: str, alias: str) -> Edit: ...

    def remove_definitions(self, code: Code, bindings: Sequence[Binding]) -> list[Edit]: ...

    def move_module(self, resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
        """The fix for one file's uses of a whole module."""

    def syntax_error(self, code: Code) -> str:
        """What a real parser says is wrong, where tree-sitter is too forgiving."""


def editor_for(language: str) -> Editor:
    return cast("Editor", import_module(f"codemods.{language}.editor"))
