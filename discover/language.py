"""What the shared resolver needs from a language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from discover.code import Code
from discover.values import Expr, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

    from discover.repository import Repository
    from discover.snapshot import Snapshot
    from discover.source import Source


class Occurrence(NamedTuple):
    """One appearance of a name, and the part that it plays."""

    code: Code
    node: Node
    start: int
    end: int
    kind: str
    reads: Expr | None = None
    binds: Symbol | None = None  # the place whose name this token spells
    feeds: Symbol | None = None  # the place that receives what is read, as in an import or `x = old`
    entry: Node | None = None  # the list item or statement to repeat or remove along with this token
    whole: Node | None = None  # the expression that a direct reference could replace
    receiver: Node | None = None  # the object that the name is looked up on
    key: Expr | None = None  # a computed key. `reads` is then the object
    spell: str = "{}"  # how another name is written here
    path_start: int | None = None  # where the full path begins, in a string that is one
    doubt: str = ""  # why this can be no more than a possible use
    also: Occurrence | None = None  # the token's other part, where one word is both a key and a variable

    @property
    def span(self) -> tuple[int, int]:
        return self.code.file_span(self.start, self.end)


class Binding(NamedTuple):
    code: Code
    node: Node  # the name
    kind: str  # function, class, type, variable, import, parameter, attribute or other
    declaration: Node
    value: Expr | None = None  # None where the declaration itself is the value
    is_annotated: bool = False  # the value is a declared type, which holds whatever else is assigned


class Shape(NamedTuple):
    """What the resolver needs of a class or function to type a receiver."""

    bases: tuple[Expr, ...] = ()
    returns: Expr | None = None
    parameters: tuple[Expr, ...] = ()
    members: frozenset[str] = frozenset()  # of a type that anything with these members satisfies
    takes_fields: bool = False  # it has no constructor of its own, so a call's keywords name its fields
    implicit: bool = False  # implementers do not have to name it


class Language(Protocol):
    TITLE: str
    BUILTINS: frozenset[str]
    RESERVED: frozenset[str]
    KEYWORDS_NAME_MEMBERS: bool
    HIDDEN_FROM_STARS: tuple[str, ...]  # how the names begin that a star import skips unless they are listed
    DEFAULT_EXPORT: str | None  # the export that importers name for themselves
    HAS_PRIVATE: bool  # module-level names and exports are two namespaces

    def module_of(self, code: Code) -> Symbol: ...

    def is_identifier(self, name: str) -> bool: ...

    def code_of(self, source: Source, repository: Repository) -> Code: ...

    def occurrence(self, code: Code, start: int, end: int) -> Occurrence:
        """The part that the name at these bytes plays."""

    def lookup(self, code: Code, node: Node, name: str) -> Symbol:
        """The place that the name would mean at this node."""

    def subclass_at(self, occurrence: Occurrence) -> Symbol | None:
        """The class whose list of bases holds the occurrence."""

    def may_import(self, code: Code, name: str) -> bool:
        """A quick test, without parsing, of whether the code could take this name from another module."""

    def unnamed(self, code: Code) -> Iterator[Occurrence]:
        """Reads that a search for a name cannot find: computed keys and default imports."""

    def bindings(self, snapshot: Snapshot, symbol: Symbol) -> list[Binding]: ...

    def inherited(self, snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
        """Where a name that has no binding comes from: star imports, submodules, globals."""

    def shape(self, binding: Binding) -> Shape: ...

    def load(self, repository: Repository, specifier: str, importer: str) -> Expr:
        """The module that a string in the importer's code names."""

    def modules_named(self, repository: Repository, typed: str) -> list[Symbol]:
        """The modules that a user may mean."""

    def describe(self, repository: Repository, symbol: Symbol) -> str:
        """The form in which a user can name the symbol."""

    def importers(self, snapshot: Snapshot, modules: Iterable[Symbol], users: Iterable[Code] = ()) -> list[Code]:
        """The code that may hold one of the modules as a value, and those `users` that may look into themselves."""

    def module_uses(self, snapshot: Snapshot, typed: str) -> Iterator[Occurrence]:
        """Each place that loads the module, or one below it."""
