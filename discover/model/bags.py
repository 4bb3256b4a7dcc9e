"""A bag is whatever holds arguments by name: a call's keywords, a dictionary, an options object, a tag's attributes.

A language tells one step of a bag's way, as far as one key is concerned, and `discover.resolve.bags` follows them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Protocol, TypeAlias

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.model.occurrences import Occurrence
from discover.syntax.parsed_file import ParsedFile

KEYWORDS = "**"  # the place of a call's own keywords
Place: TypeAlias = int | str  # among a call's arguments: a position, one keyword, or KEYWORDS


@dataclass(frozen=True, slots=True)
class Key:
    """The name is written into the bag here, or read from it."""

    file: ParsedFile
    start: int


@dataclass(frozen=True, slots=True)
class Given:
    file: ParsedFile
    callee: Node
    place: Place
    or_into: Expr | None = None  # in `x.update(...)`: x, unless that has such a method of its own
    component: Expr | None = None  # in markup, whose tag is no node: what the callee is
    is_own: bool = False  # `defaultProps` or `propTypes`, which are part of the callee's definition


@dataclass(frozen=True, slots=True)
class Held:
    holder: Expr  # a variable or a field
    is_result: bool = False  # or a function that returns it


@dataclass(frozen=True, slots=True)
class Declared:
    type: Expr


@dataclass(frozen=True, slots=True)
class Filled:
    """The bag takes further keys from this expression. None: from anywhere."""

    file: ParsedFile
    source: Node | None


@dataclass(frozen=True, slots=True)
class Wrapped:
    """The bag is the value of this key in another, and goes where that one goes."""

    file: ParsedFile
    outer: Node
    key: str


class Fate(Enum):
    SPILLED = "also gives its values away"  # and not their names, so it matters only to a bag inside
    SHOWN = "is also used as data"  # and goes no further
    FOREIGN = "also goes to code that cannot be read"
    LOST = "also goes where it cannot be followed"


@dataclass(frozen=True, slots=True)
class End:
    fate: Fate
    where: str


Step: TypeAlias = Key | Given | Held | Declared | Filled | Wrapped | End
Typing: TypeAlias = Given | Held | Declared  # what has a declared type: a parameter, a holder, or a derived type


def ending(fate: Fate, file: ParsedFile, node: Node) -> list[Step]:
    return [End(fate, file.source.where(file.span_of(node)[0]))]


class Bag(NamedTuple):
    node: Node
    is_literal: bool  # the key stands in it. Otherwise it is looked up in it
    is_inline: bool = False  # a keyword or an attribute, which only its callee gets


class Expectation(NamedTuple):
    """An assertion on the arguments that a mock was called with."""

    mock: Node
    skipped: int = 0  # so many of its own arguments come before those


class Bags(Protocol):
    """`discover.NAME.bags` has these names."""

    HAS_KEYWORDS: bool  # otherwise named arguments are the keys of an object, at any position

    def expression(self, file: ParsedFile, node: Node | None) -> Expr: ...

    def bag_of(self, occurrence: Occurrence) -> Bag | None:
        """The bag whose key the occurrence is."""

    def onward(self, file: ParsedFile, bag: Node, name: str) -> list[Step]:
        """What happens next to the value of this expression."""

    def receiving(self, binding: Binding, place: Place, name: str) -> list[Step] | None:
        """What a function does with a bag that it gets. None if the binding does not tell."""

    def given(self, file: ParsedFile, callee: Node) -> list[tuple[Place, Node]] | None:
        """The arguments of its call that may be bags. None if it is not called here."""

    def made_of(self, file: ParsedFile, bag: Node) -> list[Node] | None:
        """The expressions that it takes keys from. None for a name, and for what cannot be told."""

    def parameter(self, binding: Binding) -> tuple[Expr, Place] | None:
        """The function whose argument the binding takes, and which one."""

    def props_owner(self, file: ParsedFile, bag: Node) -> Expr | None:
        """The class whose first argument the expression is, as `this.props` is a component's."""

    def defaults(self, binding: Binding) -> list[tuple[Node, tuple[str, ...]]]:
        """What a variable takes if it is given nothing, each with the keys under which it lies there."""

    def results(self, binding: Binding) -> list[Node] | None:
        """What a function returns. None if the binding does not tell."""

    def typed_by(self, file: ParsedFile, written: Node) -> list[Typing] | None:
        """What is declared with the type that is named here. None if that cannot be followed."""

    def expectation(self, file: ParsedFile, callee: Node) -> Expectation | None: ...

    def is_subject(self, file: ParsedFile, value: Node) -> bool:
        """Whether an assertion only looks at it."""

    def mock_made_for(self, binding: Binding) -> Node | None:
        """The string that names what is mocked, if the binding gives its variable that mock."""

    # A bag inside another

    def taken(self, key: Key, name: str) -> list[Step]:
        """What happens next to the value that is read by this key."""

    def assigned(self, key: Key) -> Node | None:
        """The value that is written by this key."""

    def values_in(self, file: ParsedFile, outer: Node, key: str) -> list[Node]:
        """What a literal has under the key."""

    def taken_from(self, file: ParsedFile, access: Node) -> tuple[Node, str] | None:
        """The object and the key that the expression reads."""

    def keys_to(self, binding: Binding) -> tuple[str, ...] | None:
        """The keys of a pattern that lead to the variable, outermost first. None if one is not a constant."""

    def documented(self, binding: Binding, place: Place, name: str) -> Iterator[int]:
        """Where the docs of a function or a class have an entry for the name."""

    def documented_types(self, binding: Binding, place: Place) -> list[Expr]:
        """The types that a function's docs give this parameter, for a checker to read."""

    def documented_in_type(self, file: ParsedFile, type_name: str, name: str) -> Iterator[int]:
        """Where a type that only comments define has an entry for the name."""
