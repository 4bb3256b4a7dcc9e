"""What a pattern took from the code that it matched, or why it did not match."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from discover.model.signatures import Argument
from discover.syntax.parsed_file import ParsedFile


class OpenedList(NamedTuple):
    """A list of arguments, elements or entries that the pattern looked into."""

    node: Node
    items: tuple[Argument, ...]
    named: tuple[Argument, ...]  # the items that the pattern asked for by their keyword or key


class Captures(NamedTuple):
    taken: Mapping[str, tuple[Argument, ...]] = {}  # by placeholder
    defaults: Mapping[str, str] = {}  # the text for a wrapper's arguments that are left out
    lists: tuple[OpenedList, ...] = ()  # an outer one comes before those in it

    def __add__(self, other: Captures) -> Captures:  # type: ignore[override]
        return Captures({**self.taken, **other.taken}, {**self.defaults, **other.defaults}, self.lists + other.lists)

    def of(self, placeholder: str) -> tuple[Argument, ...]:
        return self.taken.get(placeholder, ())


class NoMatch(NamedTuple):
    reason: str
    is_hidden: bool = False  # the code may well have the pattern's shape
    but_for_call: Captures | None = None  # what the pattern takes, if only the manner of the call is in its way


Result: TypeAlias = Captures | NoMatch

HIDDEN_BY_SPREAD = NoMatch("a spread hides its arguments", is_hidden=True)


def capture(placeholder: str, node: Node) -> Captures:
    return Captures({placeholder: (Argument(node, node),)})


def all_of(results: list[Result]) -> Result:
    """One part that certainly differs settles it, whatever the others hide."""
    failures = [result for result in results if isinstance(result, NoMatch)]
    if failures:
        return next((failure for failure in failures if not failure.is_hidden), failures[0])
    return sum((result for result in results if isinstance(result, Captures)), Captures())


def brief(file: ParsedFile, node: Node) -> str:
    text = " ".join(file.spelling(node).split())
    return text if len(text) <= 40 else text[:37] + "..."
