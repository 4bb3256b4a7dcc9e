"""What an expression can stand for, in terms that every language shares.

A language translates its nodes into these, and the resolver evaluates them. They are named tuples
because defining a dataclass costs four times as much at start-up.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple, TypeAlias

PUBLIC = ""  # what other modules can import
PRIVATE = "private"  # module level, in a language where that is not exported by itself
OUTSIDE = "outside"  # a package that is not in the repository
GLOBAL = "global"  # used with no binding
DEFAULT = "default"  # the export that importers name for themselves


class Symbol(NamedTuple):
    """A named place: a module, a name in it, a member of that, or a local."""

    module: str
    path: tuple[str, ...] = ()
    scope: str = PUBLIC

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else ""

    @property
    def parent(self) -> Symbol:
        return Symbol(self.module, self.path[:-1], self.scope)

    @property
    def is_local(self) -> bool:
        return self.scope.startswith("@")

    @property
    def in_repository(self) -> bool:
        return self.scope not in (OUTSIDE, GLOBAL)

    def child(self, *names: str) -> Symbol:
        return Symbol(self.module, (*self.path, *names), self.scope)

    def renamed(self, name: str) -> Symbol:
        return self.parent.child(name)


GLOBALS = Symbol("", (), GLOBAL)


class Vague(Enum):
    UNKNOWN = "could be anything"
    OPAQUE = "a literal or a built-in value"
    MODULE = "a module whose name is known only at run time"


class Attr(NamedTuple):
    base: Expr
    name: str


class Called(NamedTuple):
    callee: Expr
    tag: str = "called"  # tuples compare by content, so the one-field forms carry their own tag


class Typed(NamedTuple):
    """An instance of the type that the expression names."""

    type: Expr
    tag: str = "typed"


class Super(NamedTuple):
    cls: Symbol
    tag: str = "super"


class Many(NamedTuple):
    """A list or another container."""

    element: Expr
    tag: str = "many"


class Item(NamedTuple):
    container: Expr
    tag: str = "item"


class Passed(NamedTuple):
    """Whatever the callee declares for its argument at this position."""

    callee: Expr
    position: int


class Loaded(NamedTuple):
    """The module that a string names, as seen from a file."""

    specifier: Expr
    importer: str
    tag: str = "loaded"


class Either(NamedTuple):
    options: tuple[Expr, ...]
    tag: str = "either"


class Text(NamedTuple):
    text: str
    tag: str = "text"


class Joined(NamedTuple):
    parts: tuple[Expr, ...]
    tag: str = "joined"


class Instance(NamedTuple):
    cls: Symbol
    tag: str = "instance"


Value: TypeAlias = Symbol | Instance | Super | Many | Text | Joined | Vague
Expr: TypeAlias = Value | Attr | Called | Typed | Item | Passed | Loaded | Either


def attribute_path(base: Expr, names: list[str] | tuple[str, ...]) -> Expr:
    for name in names:
        base = Attr(base, name)
    return base


def is_path(expr: Expr | None) -> bool:
    """Whether the expression only names something, so that assigning it makes an alias."""
    if isinstance(expr, Either):
        return any(map(is_path, expr.options))
    return isinstance(expr, Symbol | Attr | Loaded)
