"""What is known to be in a slice, and the searches by which it grows."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from codemods.gate.reading import reading_for
from codemods.language import editor_for
from discover.memo import memoized
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

MAX_SEARCHES = 60  # each is a search of the repository
# What gives a collection of the same items.
_REARRANGING = ("filter", "slice", "sort", "reverse", "find", "list", "tuple", "sorted", "reversed")

USE = "it uses the API"
READER = "it reads the result"
BUILDER = "it builds an argument"
HANDLER = "it handles what the call raises"
CALLER = "it calls a function that has to wait for the API"


class Nearness(IntEnum):
    """How much of the result a value is."""

    IS = 0
    HOLDS = 1  # a list of results, or an item of one
    DERIVED = 2


class Code(NamedTuple):
    file: ParsedFile
    node: Node


class Member(NamedTuple):
    """Something that the very result of a use has to have."""

    use: Occurrence
    value: Code
    name: str  # `__iter__` and `__getitem__` stand for those abilities in either language


class Marks:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.reading, self.grammar = reading_for(resolver.name), editor_for(resolver).GRAMMAR
        self.marks: dict[Code, str] = {}  # the statement around each is in the slice, for this reason
        self.results: dict[Code, Nearness] = {}  # the expressions whose values come from the API
        self.inputs: list[Code] = []  # the arguments, and the statements that build them
        self.builders: set[Symbol] = set()
        self.holders: set[str] = set()  # the variables and attributes that take the very result
        self.called_by_api: set[Code] = set()  # named functions, whose parameters may change
        self.callbacks: set[Code] = set()
        self.members: list[Member] = []
        self.stores: list[Code] = []  # the attributes and collections that the result is put into
        self._seen: set[tuple[object, int]] = set()
        self._searches = 0

    def mark(self, found: Occurrence) -> None:
        self.marks.setdefault(Code(found.file, found.node), USE)

    def add_waiting(self, use: Occurrence) -> list[Occurrence]:
        """The callers that have to wait, once the function around the use does."""
        function = enclosing(use.node, self.grammar.functions)
        if function is None or is_async(function) or not self._is_new(Code(use.file, function), -1):
            return []
        callers = self.callers(use.file, function)
        for caller in callers:
            self.marks.setdefault(Code(caller.file, caller.node), CALLER)
        return [*callers, *(further for caller in callers for further in self.add_waiting(caller))]

    def callers(self, file: ParsedFile, function: Node) -> list[Occurrence]:
        return [one for one in self.readers(file, function) if self.resolver.call_of(one)]

    def readers(self, file: ParsedFile, function: Node) -> list[Occurrence]:
        name = self.reading.name_of(function)
        found = name and self.resolver.occurrence_at(file, name)
        # The name of a constructor leads to every class that is related to its own, and to none of its callers.
        symbol = found and found.word not in ("constructor", "__init__", "__new__") and self.symbol_of(found)
        return [one for one in self._occurrences(file, symbol) if one.reads] if symbol else []

    def names_in(self, file: ParsedFile, node: Node) -> Iterator[Occurrence]:
        leaves = (leaf for leaf in descendants(node) if leaf.type in self.reading.NAMES)
        return (part for leaf in leaves for part in self.resolver.occurrence_at(file, leaf).parts)

    def _is_new(self, key: object, level: int) -> bool:
        is_new = (key, level) not in self._seen
        self._seen.add((key, level))
        return is_new

    def symbol_of(self, found: Occurrence) -> Symbol | None:
        return found.binds or next(iter(self.resolver.symbols(found.reads)), None)

    def _occurrences(self, file: ParsedFile, symbol: Symbol, is_near: bool = False) -> list[Occurrence]:
        """Where the symbol is read or bound. `is_near` keeps to the file."""
        if not (is_near or symbol.is_local or self._searches >= MAX_SEARCHES) and symbol.is_editable:
            self._searches += 1
            return uses_of(self.resolver, symbol)
        spelled = (part for one in self.resolver.occurrences(file, symbol.name) for part in one.parts)
        return [one for one in spelled if one.binds == symbol or symbol in self.resolver.symbols(one.reads)]

    def call_around(self, file: ParsedFile, brackets: Node | None) -> Call | None:
        if brackets is None or brackets.parent is None or brackets.type != self.reading.ARGUMENTS:
            return None
        return self.resolver.language.call_at(file, items(brackets.parent)[0])

    def needs(self, file: ParsedFile, value: Node, parent: Node) -> list[str]:
        """The members that the parent takes from the value."""
        target = self.reading.receiver(value, parent)
        if target is not None and target.type == "object_pattern":
            entries = (one for one in items(target) if one.type.startswith(("shorthand", "pair")))
            return [file.spelling(field(one, "key") or one) for one in entries]
        if target is not None:
            is_loop = parent.type.startswith("for_") and not (self.grammar.is_loose and has_token(parent, "in"))
            return ["__iter__"] if is_loop or target.type.endswith(("pattern", "pattern_list")) else []
        if value != items(parent)[0] or self.grammar.is_target(parent):
            return []
        if parent.type == self.grammar.attribute:
            return [file.spelling(items(parent)[-1])]
        return ["__getitem__"] if parent.type == self.reading.SUBSCRIPT and not self.grammar.is_loose else []

    def nearness_of(self, file: ParsedFile, expression: Node) -> Nearness:
        if self.is_choice(expression):
            return Nearness.IS
        call = expression.parent if expression.type == self.reading.ARGUMENTS else expression
        callee = field(call, "function") or expression
        name = items(callee)[-1] if callee.type == self.grammar.attribute else callee
        if name.type in self.reading.NAMES and file.spelling(name) in _REARRANGING:
            return Nearness.HOLDS
        return Nearness.HOLDS if expression.type in self.reading.CONTAINERS else Nearness.DERIVED

    def with_receiver(self, name: Node) -> Node:
        """`this.cache` for `cache` in it, and any other name as it is."""
        parent = name.parent
        return parent if parent and parent.type == self.grammar.attribute and name == items(parent)[-1] else name

    def statement_of(self, node: Node) -> Node:
        return next(filter(self.reading.is_statement, (child for child, _ in climb(node))), node)

    def is_choice(self, expression: Node) -> bool:
        """Whether its value is that of one of its operands."""
        operator = field(expression, "operator")
        return expression.type in self.reading.CARRIERS or (
            operator is not None and operator.type in ("??", "||", "&&")
        )


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def is_async(function: Node) -> bool:
    return has_token(function, "async")


@memoized
def uses_of(resolver: Resolver, symbol: Symbol) -> list[Occurrence]:
    return [finding.occurrence for finding in find(resolver, target_of(resolver, (symbol,))) if finding.may_be_use]
