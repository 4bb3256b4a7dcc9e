"""What sort of value an expression has, going by literals and declared types."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from tree_sitter import Node

from codemods import surroundings
from codemods.calls.captures import Captures, NoMatch, brief
from codemods.calls.variables import declared, initial_value, is_reassigned, read_by
from codemods.language import editor_for
from codemods.templates import Condition, Maybe, Sort, Trait
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Instance
from discover.model.occurrences import Cause, Doubt
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

Sorts: TypeAlias = frozenset[Sort]  # each that the value may have
Told: TypeAlias = dict[tuple[ParsedFile, tuple[int, int]], str]  # the types that a checker gives expressions

ANY: Sorts = frozenset(Sort)
PLAIN_DATA: Sorts = frozenset({Sort.STRING, Sort.NUMBER, Sort.LIST, Sort.OTHER})
_DEEPEST = 8  # `a = b` and `b = a` would go on for ever
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "~")
_INNERMOST_BRACKETS = regex(r"\[[^][]+\]|<[^<>]*>|\([^()]+\)|\{[^{}]+\}")


def check(
    resolver: Resolver, file: ParsedFile, conditions: Sequence[Condition], captures: Captures, told: Told
) -> NoMatch | Doubt | None:
    """None if every condition holds."""
    by_name = {placeholder.lstrip("$"): arguments for placeholder, arguments in captures.taken.items()}
    doubt = None
    for condition in conditions:
        for argument in by_name.get(condition.name, ()):
            passes = None if argument.spread else _passes(resolver, file, argument.value, condition, told)
            text = brief(file, argument.value)
            if passes is condition.is_negated:
                return NoMatch(f"`{text}` does not meet {condition.name}={condition.wanted}")
            if doubt is None and passes is None:
                reason = f"it is not known whether `{text}` meets {condition.name}={condition.wanted}"
                doubt = Doubt(Cause.ARGUMENT, reason, file.span_of(argument.value))
    texts = {name: file.spelling(own[0].value) for name, own in by_name.items() if own}
    others = [condition for condition in conditions if condition.name not in by_name]
    if failed := surroundings.unmet(lambda _: resolver, file.source, others, texts):
        return NoMatch(f"it does not meet {failed.name}={failed.wanted}")
    return doubt


def _passes(resolver: Resolver, file: ParsedFile, value: Node, condition: Condition, told: Told) -> bool | None:
    """None if it cannot be told."""
    test = condition.test
    if isinstance(test, re.Pattern):
        return test.search(file.spelling(value)) is not None
    if isinstance(test, Trait):
        return editor_for(resolver).has_trait(resolver, file, value, test)
    sorts = sorts_of(resolver, file, value)
    if checked := told.get((file, file.span_of(value))):
        sorts = sorts & _of_type(resolver, checked) or sorts
    is_open = (test.sort if isinstance(test, Maybe) else test) in sorts and len(sorts) > 1
    if isinstance(test, Maybe):
        return None if is_open and checked is None else is_open  # a checker has its turn first
    return None if is_open else test in sorts


def sorts_of(resolver: Resolver, file: ParsedFile, node: Node, depth: int = 0) -> Sorts:
    grammar = editor_for(resolver).GRAMMAR
    node = grammar.unwrapped(node)
    if depth > _DEEPEST:
        return ANY
    if node.type in grammar.literal_sorts:
        return frozenset(grammar.literal_sorts[node.type])
    if callee := field(node, "function") or field(node, "constructor"):
        return _of_call(resolver, file, node, callee)
    if reads := read_by(resolver, file, node):
        sorts = _union(sorts_held(resolver, symbol, depth + 1) for symbol in resolver.symbols(reads))
        return _of_instances(resolver, reads) if sorts == ANY else sorts
    operands = [sorts_of(resolver, file, part, depth + 1) for part in items(node)]
    if node.type in ("conditional_expression", "ternary_expression"):
        return operands[1 if field(node, "consequence") else 0] | operands[2]
    if node.type == "as_expression" and len(operands) > 1:
        return _of_type(resolver, file.spelling(items(node)[1]))
    return _of_operation(file.spelling(field(node, "operator")), operands, grammar.is_loose)


def _of_operation(operator: str, operands: list[Sorts], converts: bool) -> Sorts:
    if operator in ("or", "||", "??"):
        return (operands[0] - {Sort.OTHER}) | operands[1]
    if operator not in _ARITHMETIC:
        return ANY
    if all(sorts == {Sort.NUMBER} for sorts in operands) or (converts and operator != "+"):
        return frozenset({Sort.NUMBER})
    if converts and {Sort.STRING} in operands and len(operands) > 1:  # `count + "px"`
        return frozenset({Sort.STRING})
    # `"%d px" % count` and `[first] + others`
    return operands[0] if not converts and operands[0] in ({Sort.STRING}, {Sort.LIST}) else ANY


def sorts_held(resolver: Resolver, symbol: Symbol, depth: int = 0) -> Sorts:
    symbol = declared(resolver, symbol)
    bindings = resolver.bindings(symbol)
    if not symbol.path:
        return frozenset({Sort.OBJECT, Sort.FUNCTION} if resolver.default else {Sort.OBJECT})  # a module
    if annotated := [binding for binding in bindings if _type_of(binding)]:
        return _union(_of_declared_type(resolver, binding, depth) for binding in annotated)
    if bindings and all(binding.kind in (Kind.FUNCTION, Kind.CLASS) and not binding.value for binding in bindings):
        return frozenset({Sort.FUNCTION})
    value = initial_value(bindings[0]) if bindings else None
    if value is None or is_reassigned(resolver, symbol):
        return ANY
    return sorts_of(resolver, bindings[0].file, value, depth + 1)


def _type_of(binding: Binding) -> Node | None:
    if binding.kind is Kind.FUNCTION:
        return field(binding.declaration, "return_type") if binding.value else None  # of a property
    # The type of `*names: str` or of `{ name }: User` is not the name's own.
    is_whole = binding.node.parent == binding.declaration or binding.kind is Kind.ATTRIBUTE
    return field(binding.declaration, "type") if is_whole else None


def _of_declared_type(resolver: Resolver, binding: Binding, depth: int) -> Sorts:
    declaration, file = binding.declaration, binding.file
    sorts = _of_type(resolver, file.spelling(_type_of(binding)))
    default = field(declaration, "value")
    may_be_absent = default is not None and sorts_of(resolver, file, default, depth + 1) == {Sort.OTHER}
    if may_be_absent or any(child.type == "?" for child in declaration.children):  # `to: str = None`, `to?: string`
        return sorts | {Sort.OTHER}
    return sorts


def _of_type(resolver: Resolver, text: str) -> Sorts:
    names = editor_for(resolver).GRAMMAR.type_sorts
    text = text.removeprefix(":").strip()
    text = re.sub(r"^(?:\w+\.)?Optional\[(.*)\]$", r"\1 | None", text, flags=re.DOTALL)
    text = text.replace("=>", "→")
    while _INNERMOST_BRACKETS.search(text):
        text = _INNERMOST_BRACKETS.sub("", text)  # `list[int | str]` is `list`
    if "→" in text:
        return ANY if "|" in text else frozenset({Sort.FUNCTION})
    options = ["Array" if name.strip().endswith("[]") else name.strip().rpartition(".")[2] for name in text.split("|")]
    return _union(frozenset(names.get(option, ANY)) for option in options)


def _of_call(resolver: Resolver, file: ParsedFile, call: Node, callee: Node) -> Sorts:
    reads = read_by(resolver, file, callee)
    sorts = _union(_of_result(resolver, declared(resolver, symbol)) for symbol in resolver.symbols(reads))
    if field(call, "constructor"):  # `new String("a")` is no string
        return sorts if sorts <= {Sort.LIST, Sort.FUNCTION, Sort.OBJECT} else frozenset({Sort.OBJECT})
    return sorts


def _of_result(resolver: Resolver, callee: Symbol) -> Sorts:
    if callee.is_global:
        return frozenset(editor_for(resolver).GRAMMAR.type_sorts.get(".".join(callee.path), ANY))
    if resolver.kind(callee) is Kind.CLASS:
        return _of_instance(resolver, callee)
    functions = [binding for binding in resolver.bindings(callee) if binding.kind is Kind.FUNCTION]
    if any(binding.value or binding.declaration.children[0].type == "async" for binding in functions):
        return ANY
    types = (binding.file.spelling(field(binding.declaration, "return_type")) for binding in functions)
    return _union(_of_type(resolver, text) for text in types)


def _of_instances(resolver: Resolver, expr: Expr) -> Sorts:
    values = resolver.values(expr)
    return _union(_of_instance(resolver, value.cls) if isinstance(value, Instance) else ANY for value in values)


def _of_instance(resolver: Resolver, cls: Symbol) -> Sorts:
    """A base that cannot be read may be `str`."""
    lineage = resolver.ancestors(cls)
    if any(not base.is_readable or resolver.kind(base) is not Kind.CLASS for base in lineage):
        return ANY
    is_structural = any(shape.is_structural for shape in resolver.shapes(cls))
    if is_structural or any(resolver.bindings(base.child("__call__")) for base in lineage):
        return frozenset({Sort.OBJECT, Sort.FUNCTION})
    return frozenset({Sort.OBJECT})


def _union(options: Iterable[Sorts]) -> Sorts:
    return frozenset().union(*options) or ANY
