"""Whether a call's result can do what the code asks of it, going by the `return`s, since there may be no types."""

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
from discover.memo import memoized
from discover.model.expressions import Called, Instance
from discover.model.occurrences import Occurrence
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
_OF_EVERY_OBJECT = ("toString", "valueOf", "hasOwnProperty", "constructor")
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

    def lacks(self, member: str) -> bool:
        """Known of an object that is written out in the `return`, and of a class's instance."""
        returned, result = self.returned or [], Called(self.function)
        if returned and all(value.type == "object" for _, value in returned):
            keys = [key_of(file, entry) for file, value in returned for entry in items(value)]
            return all(keys) and member not in (*keys, *_OF_EVERY_OBJECT)
        is_instance = all(isinstance(value, Instance) for value in self.resolver.values(result))
        return is_instance and natures.has_member(self.resolver, result, member) is False


def why_unfit(resolver: Resolver, use: Occurrence) -> str | None:
    """Of the call that the use is, and of the variable that takes its result."""
    call, functions = resolver.call_of(use), resolver.symbols(use.reads)
    if call is None or call.constructs or len(functions) != 1:
        return None
    result = _result_of(resolver, functions[0])
    if (result.returned is None and not result.is_context_manager) or (result.is_async and not call.awaited):
        return None
    if reason := _unmet(use.file, call.node, result):
        return f"{use.word} {reason}"
    for read, value in holding(resolver, use.file, call):
        if reason := _unmet(read.file, value, result):
            return f"{use.word} {reason} as `{read.word}`"
    return None


@memoized
def _result_of(resolver: Resolver, function: Symbol) -> Result:
    return Result(resolver, function)


def _unmet(file: ParsedFile, value: Node, result: Result) -> str | None:
    grammar = result.grammar
    holder = grammar.holder_of(value)
    if holder is None:
        return None
    if holder.type == grammar.awaiting:
        return _unmet(file, holder, result)
    pattern = field(holder, "left") or field(holder, "name") if holder.type in _HANDING_ON else None
    keys = [key_of(file, entry) for entry in items(pattern)] if pattern and pattern.type == "object_pattern" else []
    names = list(filter(None, (grammar.member_of(file, value), *keys)))
    count = len(items(pattern)) if pattern and pattern.type in _UNPACKINGS and not _has_splat(pattern) else None
    index = items(holder)[-1] if holder.type.startswith("subscript") and contains(items(holder)[0], value) else None
    is_keyed = index is not None and index.type in grammar.strings and not grammar.is_loose
    is_opened = bool(names or count or index)
    is_entered = "with_item" in (holder.type, holder.parent and holder.parent.type)
    is_dropped = holder.type in _HANDING_ON or file.spelling(field(holder, "operator")) == "void"
    if result.returned == [] and (is_opened or not is_dropped):
        return "returns nothing, and the result is used"
    if result.is_context_manager and is_opened:
        return "is a context manager, and its result is used without `with`"
    if result.sorts <= PLAIN_DATA and (is_entered or is_keyed):
        return "returns plain data, and the result is entered or read by a key"
    if count and result.lengths and count not in result.lengths:
        return f"returns {min(result.lengths)} values, and {count} are unpacked"
    return next((f"returns no `{name}`, and that is read" for name in names if result.lacks(name)), None)


def _is_placeholder(statement: Node) -> bool:
    return (items(statement)[0] if statement.type == "expression_statement" else statement).type in _PLACEHOLDERS


def _has_splat(node: Node) -> bool:
    return any("splat" in item.type for item in items(node))
