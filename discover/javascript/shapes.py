"""The outside of a function or a class: its signature, or its bases."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.declarations import TYPES
from discover.javascript.expressions import expression
from discover.javascript.members import key_of, name_of
from discover.javascript.owners import COMPONENT_BASE, TAGS, is_static
from discover.javascript.patterns import received
from discover.javascript.typings import has_own_members, type_of
from discover.memo import memoized
from discover.model.bindings import Binding, Shape
from discover.model.expressions import Either, Expr, Many, Typed, Vague
from discover.model.signatures import Parameter, Signature
from discover.regexes import regex
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

HERITAGE = ("class_heritage", "extends_type_clause")

_BASE_LISTS = (
    *HERITAGE,
    "extends_clause",
    "intersection_type",
    "union_type",
    "parenthesized_type",
)
_INHERITS = ("inherits", "setPrototypeOf")
_PROMISE_TYPE = regex(r":?\s*Promise(?:Like)?<")
_PROMISE_BODY = regex(r"\{?\s*(?:return\s+)?(?:new Promise|Promise\.)")


def shape(binding: Binding) -> Shape:
    return _shape(binding.file, binding.declaration)


@memoized
def _shape(file: ParsedFile, node: Node) -> Shape:
    if node.type in grammar.FUNCTIONS or node.type in grammar.SIGNATURES:
        return Shape(signature(file, node), bases=tuple(_prototypes(file, node)))
    if node.type == "object" or node.type in TAGS:
        return Shape(bases=tuple(_spread_into(file, node)), is_literal=True)
    if node.type == "type_alias_declaration":
        heritage = items(node)[-1:]
    else:
        heritage = [part for part in items(node) if part.type in HERITAGE]
    return Shape(
        signature=_as_component(file, heritage),
        bases=tuple(base for part in heritage for base in _bases(file, part)),
        constructor="constructor",
        is_structural=node.type in TYPES or node.type == "object_type",
        names=_names(file, field(node, "body") or field(node, "value") or node),
    )


def _as_component(file: ParsedFile, heritage: list[Node]) -> Signature | None:
    """`class Dialog extends React.Component<Props>` takes its props, whether or not React's types are installed."""
    clauses = (clause for part in heritage for clause in items(part) if part.type == "class_heritage")
    base = next((clause for clause in clauses if COMPONENT_BASE.fullmatch(file.spelling(field(clause, "value")))), None)
    types = field(base, "type_arguments")
    return Signature((Parameter("props", "undefined", type=type_of(file, types)),), "rest") if types else None


def _prototypes(file: ParsedFile, function: Node) -> Iterator[Expr]:
    """The bases of a constructor function: `Sub.prototype = Object.create(Base.prototype)`, `inherits(Sub, Base)`."""
    name = field(function, "name") or field(function.parent, "name")
    if name is None or name.type != "identifier" or not file.spells(b"prototype"):
        return
    for at in file.offsets(file.spelling(name)):
        subject = file.at(at, at + 1)
        if file.spelling(field(subject.parent, "property")) == "prototype" and subject.parent:
            subject = subject.parent
        call = grammar.call_taking(subject)
        if grammar.callee(file, call).endswith(_INHERITS) and grammar.arguments(call)[0] == subject:
            yield from (expression(file, base) for base in grammar.arguments(call)[1:2])
        elif subject.type == "member_expression" and subject == field(subject.parent, "left"):
            yield expression(file, field(subject.parent, "right"))


def _spread_into(file: ParsedFile, literal: Node) -> Iterator[Expr]:
    """The last one wins, so it comes first."""
    for entry in reversed(items(literal)):
        for spread in items(entry) if entry.type == "jsx_expression" else [entry]:
            if spread.type == "spread_element":
                yield expression(file, items(spread)[0])


def _names(file: ParsedFile, body: Node) -> frozenset[str]:
    """The required members of its instances. Where all are optional, those."""
    entries = [entry for entry in items(body) if key_of(entry) and not is_static(entry)]
    required = [entry for entry in entries if not grammar.has_token(entry, "?")]
    return frozenset(name_of(file, entry) for entry in required or entries) - {"constructor"}


def _bases(file: ParsedFile, node: Node) -> Iterator[Expr]:
    if node.type == "implements_clause":  # an `Iterable<Row>` brings no member
        yield from (base for part in items(node) for base in _bases(file, part) if not isinstance(base, Many))
    elif node.type in _BASE_LISTS:
        for part in items(node):
            yield from _bases(file, part)
    elif node.type == "call_expression":  # `extends Mixin(Base)` keeps the class that it is given
        given = [expression(file, argument) for argument in grammar.arguments(node)]
        yield from given or [Vague.UNKNOWN]
    elif node.type == "type_arguments" or has_own_members(node):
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
            parameters.append(Parameter(file.spelling(name), _default(file, node), type=received(file, name)))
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
