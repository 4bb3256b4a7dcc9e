"""What an expression can stand for. A language translates its nodes into these, and the resolver evaluates them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple, TypeAlias, TypeVar

from discover.symbols import Symbol

Class = TypeVar("Class", bound=type)


def _distinct(cls: Class) -> Class:
    """A named tuple equals any tuple with the same items, but `Called(x)` is not `Item(x)`."""

    def equals(own: tuple[Any, ...], other: object) -> bool:
        return type(own) is type(other) and tuple.__eq__(own, other)

    for name, method in (("__eq__", equals), ("__ne__", object.__ne__)):
        setattr(cls, name, method)
    return cls


class Vague(Enum):
    UNKNOWN = "could be anything"
    OPAQUE = "a literal or a built-in value"
    MODULE = "a module whose name is known only at run time"
    PENDING = "what a question that is still being answered will give"


class Manner(Enum):
    """How a module is loaded, which may decide both the file and the value."""

    REQUIRE = "by a function that returns it, such as `require` or `import_module`"
    DYNAMIC = "by `import()`"
    STATEMENT = "by an import or export statement"
    DEFAULT = "by such a statement, for its default export"


@_distinct
class Attr(NamedTuple):
    base: Expr
    name: str


@_distinct
class Called(NamedTuple):
    callee: Expr


@_distinct
class Typed(NamedTuple):
    """An instance of the type that the expression names."""

    type: Expr
    arguments: tuple[Expr, ...] = ()  # of a generic type


@_distinct
class Item(NamedTuple):
    """An element of a container."""

    container: Expr


@_distinct
class Passed(NamedTuple):
    """Whatever the callee declares for its argument at this position, or for this keyword."""

    callee: Expr
    position: int
    keyword: str = ""


@_distinct
class Loaded(NamedTuple):
    """The module that a string names, as seen from a file."""

    specifier: Expr
    importer: str
    manner: Manner = Manner.REQUIRE


@_distinct
class Either(NamedTuple):
    options: tuple[Expr, ...]


@_distinct
class Instance(NamedTuple):
    cls: Symbol
    arguments: tuple[Expr, ...] = ()


@_distinct
class KeyOf(NamedTuple):
    """A string that names a member of the owner."""

    owner: Expr


@_distinct
class Super(NamedTuple):
    cls: Symbol


@_distinct
class Many(NamedTuple):
    """A list or another container."""

    element: Expr


@_distinct
class Text(NamedTuple):
    text: str


@_distinct
class Joined(NamedTuple):
    """A string that is made of parts."""

    parts: tuple[Expr, ...]


Value: TypeAlias = Symbol | Instance | Super | KeyOf | Many | Text | Joined | Vague
Expr: TypeAlias = Value | Attr | Called | Typed | Item | Passed | Loaded | Either

NOTHING = Either(())  # None, null and undefined, which have no members to mistake


def attribute_path(base: Expr, names: Iterable[str]) -> Expr:
    for name in names:
        base = Attr(base, name)
    return base


def is_path(expr: Expr | None) -> bool:
    """Whether the expression only names something, so that assigning it makes an alias."""
    if isinstance(expr, Either):
        return any(map(is_path, expr.options))
    return not expr.is_anonymous if isinstance(expr, Symbol) else isinstance(expr, Attr | Loaded)


def constant(string: Joined) -> str | None:
    """The text of one of `Resolver.strings`, unless a part of it is unknown."""
    texts = [part.text for part in string.parts if isinstance(part, Text)]
    return "".join(texts) if len(texts) == len(string.parts) else None


def may_spell(key: Joined, name: str) -> bool:
    """`f"get_{kind}"` may be `get_user`, and cannot be `set_user`."""
    pattern = "".join(re.escape(part.text) if isinstance(part, Text) else ".*" for part in key.parts)
    return re.fullmatch(pattern, name) is not None


def is_telling(key: Joined) -> bool:
    """Whether a part of it is known, so that it cannot be just any name."""
    return any(isinstance(part, Text) and part.text.strip("_") for part in key.parts)
