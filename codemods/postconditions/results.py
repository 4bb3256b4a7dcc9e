"""Whether NEW's result has what the code asks of it, where OLD's had. It goes by the `return`s, and needs no types."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls import natures
from codemods.calls.compatibility import definitions, signatures
from codemods.calls.natures import Yield
from codemods.calls.option_keys import key_of
from codemods.calls.sorts import ANY, PLAIN_DATA, Sorts, sorts_of
from codemods.calls.variables import holding, is_reassigned, read_by
from codemods.language import Grammar, editor_for
from discover.memo import memoized
from discover.model.expressions import Called, Instance
from discover.model.occurrences import Occurrence
from discover.resolve.overrides import overrides
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_PLAIN_DECORATORS = ("@staticmethod", "@classmethod")
_PLACEHOLDERS = ("pass_statement", "raise_statement", "throw_statement", "string", "ellipsis")
_NOTHING = ("none", "undefined")
_TUPLES = ("expression_list", "tuple")
_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")
_UNPACKINGS = ("pattern_list", "tuple_pattern", "list_pattern")
_DROPPING = ("expression_statement", "return_statement", "lambda", "arrow_function", "sequence_expression")
_CHOICES = ("conditional_expression", "ternary_expression")


class Ask(Enum):
    VALUE = "returns nothing, and the result is used"
    MEMBER = "returns no `{}`, and that is read"
    ITEMS = "does not return {} values, and so many are unpacked"
    KEY = "returns no key `{}`, and that is read"
    CONTEXT = "returns no context manager, and the result is entered"


_LITERALS = {Ask.MEMBER: "object", Ask.KEY: "dictionary"}


class Need(NamedTuple):
    ask: Ask
    detail: str = ""


def why_unfit(before: Resolver, old: Occurrence, after: Resolver, new: Occurrence) -> str | None:
    """Of the call that the use has become, and of the variable that takes its result."""
    was, now, call = _result_of(before, old), _result_of(after, new), after.call_of(new)
    if was is None or now is None or call is None or call.constructs or (now.is_async and not call.awaited):
        return None
    if (now.returned is None and not now.is_context_manager) or was.only_forwards:
        return None
    stored = (
        read
        for read, value in holding(after, new.file, call)
        if read.variable and value == read.whole and not is_reassigned(after, read.variable)
    )
    for file, value in ((new.file, call.awaited or call.node), *((read.file, read.node) for read in stored)):
        for need in _needs(now.grammar, file, value):
            if now.meets(need) is False and was.meets(need) is not False and not _is_filled_in(file, need):
                return f"{new.word} {need.ask.value.format(need.detail)}"
    return None


# What the code asks


def _needs(grammar: Grammar, file: ParsedFile, value: Node) -> Iterator[Need]:
    holder = grammar.holder_of(value)
    if holder is None:
        return
    target = field(holder, "left") or field(holder, "name") if holder.type in _ASSIGNMENTS else None
    if not (target and target.type in grammar.variables) and not _is_dropped(grammar, file, value):
        yield Need(Ask.VALUE)
    keys = [key_of(file, entry) for entry in items(target)] if target and target.type == "object_pattern" else []
    yield from (Need(Ask.MEMBER, name) for name in (grammar.member_of(file, value), *keys) if name)
    if target and target.type in _UNPACKINGS and not _has_splat(target):
        yield Need(Ask.ITEMS, str(len(items(target))))
    index = items(holder)[-1] if holder.type == "subscript" and contains(items(holder)[0], value) else None
    if index and index.type in grammar.strings and not grammar.is_target(holder):
        yield Need(Ask.KEY, file.spelling(index).strip("\"'"))
    if "with_item" in (holder.type, holder.parent and holder.parent.type):
        yield Need(Ask.CONTEXT)


def _is_filled_in(file: ParsedFile, need: Need) -> bool:
    """`row["id"] = 1`, ahead of the read."""
    written = rb"""%b(?:["']\])? *=(?!=)""" % re.escape(need.detail.encode())
    return need.ask in _LITERALS and re.search(rb"""[."']""" + written, file.text) is not None


def _is_dropped(grammar: Grammar, file: ParsedFile, value: Node) -> bool:
    """Or returned as it is. `ready && start()` and the branches of a choice give their value on."""
    for child, parent in climb(value):
        operator = file.spelling(field(parent, "operator"))
        is_branch = parent.type in _CHOICES and child != (field(parent, "condition") or items(parent)[1])
        is_last = operator in ("&&", "||", "??", "and", "or") and child == field(parent, "right")
        if not (is_branch or is_last or parent.type in grammar.transparent):
            return parent.type in _DROPPING or operator == "void"
    return False


# What a function gives


class Result:
    def __init__(self, resolver: Resolver, function: Symbol) -> None:
        self.resolver, self.function = resolver, function
        self.grammar = editor_for(resolver).GRAMMAR

    def meets(self, need: Need) -> bool | None:
        """None if its code does not tell."""
        if self.is_context_manager:
            return need.ask in (Ask.VALUE, Ask.CONTEXT) or need.detail.startswith("__")
        if self.returned is None:
            return None
        values = [value for _, value in self.returned]
        if all(value.type in _NOTHING for value in values):
            return False
        match need.ask:
            case Ask.MEMBER | Ask.KEY if all(value.type == _LITERALS[need.ask] for value in values):
                keys = [key_of(file, entry) for file, value in self.returned for entry in items(value)]
                return need.detail in keys or (False if all(keys) else None)
            case Ask.MEMBER if all(isinstance(one, Instance) for one in self.resolver.values(Called(self.function))):
                return natures.has_member(self.resolver, Called(self.function), need.detail)
            case Ask.ITEMS if all(value.type in _TUPLES and not _has_splat(value) for value in values):
                return any(str(len(items(value))) == need.detail for value in values)
            case Ask.KEY | Ask.CONTEXT if self._sorts <= PLAIN_DATA:
                return False
        return need.ask is Ask.VALUE or None

    @cached_property
    def returned(self) -> list[tuple[ParsedFile, Node]] | None:
        """None where the body does not tell: a decorator or an override may give something else."""
        resolver, function = self.resolver, self.function
        if not natures.is_function(resolver, function) or natures.yields(resolver, function) is not Yield.AT_ONCE:
            return None
        binding = definitions(resolver, function)[-1]
        file, body = binding.file, field(binding.declaration, "body")
        if body is None or any(file.spelling(own) not in _PLAIN_DECORATORS for own in decorators_of(binding)):
            return None
        if resolver.is_member(function) and overrides(resolver, function) - {function}:
            return None
        if body.type not in self.grammar.blocks:
            return [(file, self.grammar.unwrapped(body))]
        returns = (node for node in descendants(body, stop=self.grammar.functions) if node.type == "return_statement")
        values = [(file, self.grammar.unwrapped(value)) for node in returns for value in items(node)]
        return values if values or not all(map(_is_placeholder, items(body)[-1:])) else None

    @cached_property
    def only_forwards(self) -> bool:
        """It returns what a function does that returns nothing, or never returns."""
        resolver = self.resolver
        calls = ((file, _unawaited(self.grammar, value)) for file, value in self.returned or ())
        callees = [
            resolver.symbols(read_by(resolver, file, callee)) if (callee := field(call, "function")) else []
            for file, call in calls
        ]
        results = (_result_for(resolver, own[0]) if own else None for own in callees)
        return bool(callees) and all(result and result.meets(Need(Ask.VALUE)) is False for result in results)

    @cached_property
    def is_context_manager(self) -> bool:
        return any(map(natures.makes_context_manager, definitions(self.resolver, self.function)))

    @cached_property
    def is_async(self) -> bool:
        return any(signature.is_async for signature in signatures(self.resolver, self.function))

    @cached_property
    def _sorts(self) -> Sorts:
        return frozenset().union(*(sorts_of(self.resolver, *value) for value in self.returned or ())) or ANY


def _result_of(resolver: Resolver, use: Occurrence) -> Result | None:
    functions = resolver.symbols(use.reads)
    return _result_for(resolver, functions[0]) if len(functions) == 1 else None


@memoized
def _result_for(resolver: Resolver, function: Symbol) -> Result:
    return Result(resolver, function)


def _unawaited(grammar: Grammar, value: Node) -> Node:
    return items(value)[0] if value.type == grammar.awaiting else value


def _is_placeholder(statement: Node) -> bool:
    return (items(statement)[0] if statement.type == "expression_statement" else statement).type in _PLACEHOLDERS


def _has_splat(node: Node) -> bool:
    return any("splat" in item.type for item in items(node))
