"""The outside of a function or a class: its signature, or its bases."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.declarations import TYPES
from discover.javascript.expressions import expression
from discover.javascript.typings import declared_type, type_of
from discover.memo import memoized
from discover.model.bindings import Binding, Shape
from discover.model.expressions import Either, Expr, Typed
from discover.model.signatures import Parameter, Signature
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

HERITAGE = ("class_heritage", "extends_type_clause")

_BASE_LISTS = (*HERITAGE, "extends_clause", "implements_clause", "intersection_type")
_PROMISE_TYPE = re.compile(r":?\s*Promise(?:Like)?<")
_PROMISE_BODY = re.compile(r"\{?\s*(?:return\s+)?(?:new Promise|Promise\.)")


def shape(binding: Binding) -> Shape:
    return _shape(binding.file, binding.declaration)


@memoized
def _shape(file: ParsedFile, node: Node) -> Shape:
    if node.type in grammar.FUNCTIONS or node.type in grammar.SIGNATURES:
        return Shape(signature(file, node))
    if node.type == "type_alias_declaration":
        heritage = items(node)[-1:]
    else:
        heritage = [part for part in items(node) if part.type in HERITAGE]
    bases = tuple(base for part in heritage for base in _bases(file, part))
    return Shape(bases=bases, constructor="constructor", is_structural=node.type in TYPES)


def _bases(file: ParsedFile, node: Node) -> Iterator[Expr]:
    if node.type in _BASE_LISTS:
        for part in items(node):
            yield from _bases(file, part)
    elif node.type == "call_expression":  # `extends Mixin(Base)` keeps the class that it is given
        yield from (expression(file, argument) for argument in grammar.arguments(node))
    elif node.type in ("type_arguments", "object_type"):
        return
    elif "type" in node.type:
        yield type_of(file, node)
    else:
        yield Typed(expression(file, node))


def signature(file: ParsedFile, function: Node) -> Signature:
    parameters, rest = [], None
    for node in grammar.parameters(function):
        name = field(node, "pattern") or field(node, "left") or node
        if name.type == "rest_pattern":
            rest = file.spelling(items(name)[0])
        elif name.type != "this":
            parameters.append(Parameter(file.spelling(name), _default(file, node), type=declared_type(file, node)))
    if rest is None and re.search(r"\barguments\b", file.spelling(field(function, "body"))):
        rest = "arguments"
    return Signature(
        parameters=tuple(parameters),
        rest=rest,
        returns=_returns(file, function),
        is_async=_gives_promise(file, function),
        strict=grammar.is_typed(file),
    )


def _default(file: ParsedFile, parameter: Node) -> str | None:
    if value := field(parameter, "value") or field(parameter, "right"):
        return file.spelling(value)
    return "undefined" if parameter.type == "optional_parameter" else None


def _gives_promise(file: ParsedFile, function: Node) -> bool:
    if grammar.has_token(function, "async"):
        return not grammar.has_token(function, "*")
    declared, body = file.spelling(field(function, "return_type")), file.spelling(field(function, "body"))
    return bool(_PROMISE_TYPE.match(declared) or _PROMISE_BODY.match(body))


def _returns(file: ParsedFile, function: Node) -> Expr:
    body, declared = field(function, "body"), field(function, "return_type")
    if body is None or declared is not None:
        return type_of(file, declared)
    if body.type != "statement_block":
        return expression(file, body)
    statements = (part for part in descendants(body, stop=grammar.FUNCTIONS) if part.type == "return_statement")
    return Either(tuple(expression(file, value) for statement in statements for value in items(statement)))
