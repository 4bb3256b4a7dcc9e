"""Whether NEW's result can do what the code asks of OLD's, going by the `return`s, since there may be no types."""

from __future__ import annotations

from functools import cached_property

from tree_sitter import Node

from codemods.calls import natures
from codemods.calls.compatibility import definitions, signatures
from codemods.calls.natures import Yield
from codemods.calls.option_keys import key_of
from codemods.calls.sorts import ANY, PLAIN_DATA, Sorts, sorts_of
from codemods.calls.variables import holding
from codemods.language import editor_for
from discover.model.expressions import Called, Instance
from discover.model.signatures import Call
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_PLAIN_DECORATORS = ("@staticmethod", "@classmethod")
_PLACEHOLDERS = ("pass_statement", "raise_statement", "throw_statement", "string", "ellipsis")
_HANDING_ON = (
    *("expression_statement", "return_statement", "lambda", "arrow_function"),
    *("assignment", "assignment_expression", "variable_declarator"),
)
_TUPLES = ("expression_list", "tuple")
_UNPACKINGS = ("pattern_list", "tuple_pattern", "list_pattern")


class Result:
    """What a function is seen to return."""

    def __init__(self, resolver: Resolver, function: Symbol) -> None:
        self.resolver, self.function = resolver, function
        self.grammar = editor_for(resolver).GRAMMAR

    @cached_property
    def returned(self) -> list[tuple[ParsedFile, Node]] | None:
        """None where the body does not tell: a decorator may change the result, and a placeholder is overridden."""
        resolver, function = self.resolver, self.function
        if not natures.is_function(resolver, function) or natures.yields(resolver, function) is not Yield.AT_ONCE:
            return None
        binding = definitions(resolver, function)[-1]
        file, body = binding.file, field(binding.declaration, "body")
        if body is None or any(file.spelling(own) not in _PLAIN_DECORATORS for own in decorators_of(binding)):
            return None
        if body.type not in self.grammar.blocks:
            return [(file, body)]
        if all(map(_is_placeholder, items(body))):
            return None
        returns = (node for node in descendants(body, stop=self.grammar.functions) if node.type == "return_statement")
        return [(file, self.grammar.unwrapped(value)) for node in returns for value in items(node)]

    @cached_property
    def sorts(self) -> Sorts:
        return frozenset().union(*(sorts_of(self.resolver, *value) for value in self.returned or ())) or ANY

    @cached_property
    def lengths(self) -> set[int]:
        """Empty unless it only returns tuples that are written out."""
        values = [value for _, value in self.returned or ()]
        is_written_out = all(value.type in _TUPLES and not _has_splat(value) for value in values)
        return {len(items(value)) for value in values} if is_written_out else set()

    @cached_property
    def is_context_manager(self) -> bool:
        return any(map(natures.makes_context_manager, definitions(self.resolver, self.function)))

    @cached_property
    def is_async(self) -> bool:
        return any(signature.is_async for signature in signatures(self.resolver, self.function))

    def has(self, member: str) -> bool | None:
        """Known of an object that is written out in the `return`, and of a class's instance."""
        returned, result = self.returned or [], Called(self.function)
        keys = (key_of(file, entry) for file, value in returned for entry in items(value))
        is_written_out = bool(returned) and all(value.type == "object" for _, value in returned) and all(keys)
        is_instance = all(isinstance(value, Instance) for value in self.resolver.values(result))
        return natures.has_member(self.resolver, result, member) if is_written_out or is_instance else None


def why_unfit(file: ParsedFile, call: Call, old: Result, new: Result) -> str | None:
    if call.constructs or (new.is_async and not call.awaited):
        return None
    if new.returned is None and not new.is_context_manager:
        return None
    if reason := _unmet(file, call.node, old, new):
        return f"{new.function.name} {reason}"
    for read, value in holding(new.resolver, file, call):
        if reason := _unmet(read.file, value, old, new):
            return f"{new.function.name} {reason} at {read.where}"
    return None


def _unmet(file: ParsedFile, value: Node, old: Result, new: Result) -> str | None:
    grammar = new.grammar
    holder = grammar.holder_of(value)
    if holder is None:
        return None
    if holder.type == grammar.awaiting:
        return _unmet(file, holder, old, new)
    pattern = field(holder, "left") or field(holder, "name") if holder.type in _HANDING_ON else None
    names = _names_read(file, value, pattern, new)
    count = len(items(pattern)) if pattern and pattern.type in _UNPACKINGS and not _has_splat(pattern) else None
    is_indexed = holder.type.startswith("subscript") and contains(items(holder)[0], value)
    is_opened = bool(names or count or is_indexed)
    is_entered = holder.type == "with_item" or (holder.parent is not None and holder.parent.type == "with_item")
    is_dropped = holder.type in _HANDING_ON or file.spelling(field(holder, "operator")) == "void"
    if new.returned == [] and (is_opened or is_entered or (old.returned and not is_dropped)):
        return "returns nothing, and the result is used"
    if new.is_context_manager and not old.is_context_manager and is_opened:
        return "is a context manager, and its result is used without `with`"
    if new.sorts <= PLAIN_DATA and (is_entered or (is_opened and new.sorts.isdisjoint(old.sorts))):
        return "returns another sort of value than is needed"
    if count and new.lengths and count not in new.lengths:
        return f"returns {min(new.lengths)} values, and {count} are unpacked"
    lost = (name for name in names if new.has(name) is False and old.has(name) is not False)
    return next((f"returns no `{name}`, which is read" for name in lost), None)


def _names_read(file: ParsedFile, value: Node, pattern: Node | None, new: Result) -> list[str]:
    """`old().name` and `const { name } = old()`"""
    keys = [key_of(file, entry) for entry in items(pattern)] if pattern and pattern.type == "object_pattern" else []
    return list(filter(None, (new.grammar.member_of(file, value), *keys)))


def _is_placeholder(statement: Node) -> bool:
    return (items(statement)[0] if statement.type == "expression_statement" else statement).type in _PLACEHOLDERS


def _has_splat(node: Node) -> bool:
    return any("splat" in item.type for item in items(node))
