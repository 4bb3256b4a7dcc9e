"""The places on a bag's way."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from tree_sitter import Node

from discover.model.bags import End, Given, Key, Place
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


@dataclass(frozen=True, slots=True)
class Written:
    """The value of an expression."""

    file: ParsedFile
    node: Node


@dataclass(frozen=True, slots=True)
class Holder:
    symbol: Symbol
    is_result: bool = False


@dataclass(frozen=True, slots=True)
class Slot:
    """Where a function takes it."""

    function: Symbol
    place: Place


@dataclass(frozen=True, slots=True)
class Member:
    """A declared type has the key."""

    symbol: Symbol


@dataclass(frozen=True, slots=True)
class Within:
    """The bag is inside the one at this point."""

    outer: Point
    keys: tuple[str, ...]  # outermost first


Point: TypeAlias = Key | Written | Holder | Given | Slot | Member | Within | End
MOST_NESTING = 2


def is_within_function(point: Point) -> bool:
    return isinstance(point, Key | Written | Holder)
