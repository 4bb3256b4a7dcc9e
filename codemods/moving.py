"""What a move of a definition needs from a language. No other refactoring loads that code."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from tree_sitter import Node

from codemods.fix import Edit, Fix, Importable
from discover.model.bindings import Binding, Import
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project


class Passage(NamedTuple):
    """The statements that go from one file to another. A stub has a passage of its own."""

    source: ParsedFile
    destination: ParsedFile
    statements: tuple[Node, ...]
    spans: tuple[tuple[int, int], ...]  # with their comments

    def holds(self, path: str, offset: int) -> bool:
        return path == self.source.path and any(start <= offset < end for start, end in self.spans)

    def has(self, node: Node) -> bool:
        return any(contains(statement, node) for statement in self.statements)

    @property
    def text(self) -> str:
        return "\n".join(self.source.text[start:end].decode(errors="replace") for start, end in self.spans)


class Need(NamedTuple):
    """A name that a file has to import after the move."""

    what: Importable
    local: str
    bindings: Sequence[Binding] = ()  # of that name in the old module
    is_copy: bool = False  # they are imports, which are repeated in the place of `what`
    is_forward: bool = False  # it is for other modules
    is_for_types: bool = False  # only type checkers are to follow it


class Mover(Protocol):
    """`codemods/NAME/moving/mover.py` has these names."""

    GAP: str  # between two definitions

    # The destination

    def new_files(self, resolver: Resolver, typed: str, source: ParsedFile, kept_name: str) -> list[str]:
        """The module that the user means, then the files that it needs; nothing unless it is yet to be made."""

    def is_stub(self, path: str) -> bool: ...

    def stub_of(self, path: str) -> str:
        """Where the module's stub is, or would be."""

    def last_place(self, passage: Passage) -> Node | None:
        """The destination's statement that has to follow the definition."""

    def packages_above(self, project: Project, module: Symbol) -> list[Symbol]:
        """The modules that are loaded ahead of this one, the nearest first."""

    def may_be_entry(self, file: ParsedFile) -> bool:
        """Whether something outside the repository may load the module before any other."""

    def is_published(self, file: ParsedFile) -> bool:
        """Whether a package's settings name the module as one that its users import."""

    # The definition

    def lifted(self, file: ParsedFile, statements: Sequence[Node]) -> list[tuple[int, int]]:
        """The bytes of each statement, with its comments. Unfixable if one is more than a definition."""

    def only_chooses(self, statement: Node) -> bool:
        """Whether it is a choice whose branches hold nothing but definitions."""

    def always_runs_one(self, statement: Node, definitions: Sequence[Node]) -> bool:
        """Whether it is one of them, or a choice that has one on each of its ways."""

    def adapted(self, resolver: Resolver, passage: Passage) -> list[Edit]:
        """Edits that let the code mean the same in its new file. Unfixable if it is bound to the old one."""

    def preamble(self, source: ParsedFile) -> str:
        """What a new file has to begin with, to run code as this one does."""

    def implied(self, passage: Passage) -> list[str]:
        """The names that it may read without spelling them."""

    # Imports and exports

    def can_copy(self, bindings: Sequence[Binding]) -> bool:
        """Whether they are imports that another file can simply repeat."""

    def can_repeat_choice(self, bindings: Sequence[Binding], destination: ParsedFile) -> bool:
        """Whether they are an import and its fallbacks, which another file can repeat along with the test."""

    def is_for_types(self, binding: Binding) -> bool:
        """Whether it gives its name to type checkers alone."""

    def is_unevaluated(self, reader: Occurrence) -> bool:
        """Whether it stands in an annotation that nothing looks at as the program runs."""

    def runs(self, resolver: Resolver, file: ParsedFile, load: Import) -> bool | None:
        """Whether the import loads its module as the file loads. None if a compiler may drop it, or may not."""

    def may_be_unset(self, bindings: Sequence[Binding]) -> bool:
        """Whether the module may load without giving the name a value, so that importing it would fail."""

    def is_own_logger(self, binding: Binding) -> bool:
        """Whether it is the logger that each module makes for itself."""

    def binds_late(self, file: ParsedFile) -> bool:
        """Whether the file's imports see what is assigned afterwards."""

    def star_entry(self, file: ParsedFile, star: Import) -> Node | None:
        """The entry of a star that is there to pass names on."""

    def import_edits(
        self, resolver: Resolver, file: ParsedFile, needs: Sequence[Need], source: ParsedFile
    ) -> list[Edit]:
        """`source` is the old module's file as it was, and shows the style."""

    def bare_import_edits(self, resolver: Resolver, file: ParsedFile, passage: Passage) -> list[Edit]:
        """Repeat the old module's imports that are there for what they do."""

    def export_edits(
        self, resolver: Resolver, file: ParsedFile, names: Sequence[str], source: ParsedFile
    ) -> list[Edit]:
        """List these names of the file's own among its exports."""

    def unexported(self, export: Binding) -> Fix:
        """Take back one of those."""

    def tidied(self, file: ParsedFile, earlier: ParsedFile) -> Fix:
        """Remove the blank lines that imports have left behind."""


def mover_for(resolver: Resolver) -> Mover:
    return cast("Mover", import_module(f"codemods.{resolver.name}.moving.mover"))


class NeedsFiles(Exception):
    """A move can be planned only once its destination is there, so the pass has to begin again with empty files."""

    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(*paths)
        self.paths = paths  # the module comes first
