"""The value that a name receives from a declaration, a destructuring pattern or a call."""

from __future__ import annotations

from tree_sitter import Node

from discover.code import Code, enclosing, field, items
from discover.javascript import grammar
from discover.javascript.expressions import NOTHING, expression, type_of
from discover.javascript.jsdoc import documented_parameter
from discover.values import Attr, Either, Expr, Item, Many, Text, Vague

_ARRAY_CALLBACKS = ("map", "forEach", "filter", "find", "some", "every", "flatMap", "findIndex")


def matched(code: Code, pattern: Node) -> Expr:
    """The value that a name or a pattern receives."""
    parent = pattern.parent
    if parent is None:
        return Vague.UNKNOWN
    kind = parent.type
    if kind == "object_pattern":
        name = field(pattern, "left") or pattern
        return (
            matched(code, parent)
            if pattern.type == "rest_pattern"
            else Attr(matched(code, parent), code.spelling(name))
        )
    if kind == "pair_pattern" and parent.parent:
        return Attr(matched(code, parent.parent), grammar.key_name(code, field(parent, "key")))
    if kind in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
        return matched(code, parent)
    if kind == "array_pattern":
        whole = matched(code, parent)
        listed = whole.element.options if isinstance(whole, Many) and isinstance(whole.element, Either) else ()
        position = items(parent).index(pattern)
        return listed[position] if position < len(listed) else Item(whole)
    if kind == "variable_declarator":
        promised, value = type_of(code, field(parent, "type")), field(parent, "value")
        given = NOTHING if value is None else expression(code, value)
        return given if promised is Vague.UNKNOWN or isinstance(given, Text) else promised
    if kind == "assignment_expression":
        return expression(code, field(parent, "right"))
    if kind == "for_in_statement":
        is_of = code.spelling(field(parent, "operator")) == "of"
        return Item(expression(code, field(parent, "right"))) if is_of else Vague.UNKNOWN
    return _parameter(code, pattern, parent)


def _parameter(code: Code, pattern: Node, parent: Node) -> Expr:
    promised = type_of(code, field(parent, "type")) if parent.type.endswith("_parameter") else Vague.UNKNOWN
    function = parent if parent.type == "arrow_function" else enclosing(pattern, grammar.FUNCTIONS)
    if promised is not Vague.UNKNOWN or function is None or parent.type == "catch_clause":
        return promised
    call = function.parent.parent if function.parent and function.parent.type == "arguments" else None
    first = field(function, "parameter") or next(iter(items(field(function, "parameters"))), None)
    if call is not None and first in (pattern, parent):
        called = field(call, "function")
        method = code.spelling(field(called, "property"))
        if method == "then" and function == grammar.arguments(call)[0]:
            return expression(code, field(called, "object"))
        if method in _ARRAY_CALLBACKS:
            return Item(expression(code, field(called, "object")))
    return documented_parameter(code, function, code.spelling(pattern))
