"""The value that a name receives from a declaration, a destructuring pattern or a call."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.expressions import expression, type_of
from discover.javascript.jsdoc import documented_parameter
from discover.model.expressions import NOTHING, Attr, Either, Expr, Item, Many, Text, Vague
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_ARRAY_CALLBACKS = ("map", "forEach", "filter", "find", "some", "every", "flatMap", "findIndex")


def matched(file: ParsedFile, pattern: Node) -> Expr:
    """The value that a name or a pattern receives."""
    parent = pattern.parent
    if parent is None:
        return Vague.UNKNOWN
    kind = parent.type
    if kind == "object_pattern":
        name = field(pattern, "left") or pattern
        return (
            matched(file, parent)
            if pattern.type == "rest_pattern"
            else Attr(matched(file, parent), file.spelling(name))
        )
    if kind == "pair_pattern" and parent.parent:
        return Attr(matched(file, parent.parent), grammar.key_name(file, field(parent, "key")))
    if kind in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
        return matched(file, parent)
    if kind == "array_pattern":
        whole = matched(file, parent)
        listed = whole.element.options if isinstance(whole, Many) and isinstance(whole.element, Either) else ()
        position = items(parent).index(pattern)
        return listed[position] if position < len(listed) else Item(whole)
    if kind == "variable_declarator":
        promised, value = type_of(file, field(parent, "type")), field(parent, "value")
        given = NOTHING if value is None else expression(file, value)
        return given if promised is Vague.UNKNOWN or isinstance(given, Text) else promised
    if kind == "assignment_expression":
        return expression(file, field(parent, "right"))
    if kind == "for_in_statement":
        is_of = file.spelling(field(parent, "operator")) == "of"
        return Item(expression(file, field(parent, "right"))) if is_of else Vague.UNKNOWN
    return _parameter(file, pattern, parent)


def _parameter(file: ParsedFile, pattern: Node, parent: Node) -> Expr:
    promised = type_of(file, field(parent, "type")) if parent.type.endswith("_parameter") else Vague.UNKNOWN
    function = parent if parent.type == "arrow_function" else enclosing(pattern, grammar.FUNCTIONS)
    if promised is not Vague.UNKNOWN or function is None or parent.type == "catch_clause":
        return promised
    call = function.parent.parent if function.parent and function.parent.type == "arguments" else None
    first = field(function, "parameter") or next(iter(items(field(function, "parameters"))), None)
    if call is not None and first in (pattern, parent):
        called = field(call, "function")
        method = file.spelling(field(called, "property"))
        if method == "then" and function == grammar.arguments(call)[0]:
            return expression(file, field(called, "object"))
        if method in _ARRAY_CALLBACKS:
            return Item(expression(file, field(called, "object")))
    return documented_parameter(file, function, file.spelling(pattern))
