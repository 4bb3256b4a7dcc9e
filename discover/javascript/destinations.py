"""The type that the code around an expression expects it to have."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.expressions import expression
from discover.javascript.typings import declared_type, type_of
from discover.model.expressions import Attr, Expr, Item, Passed, Vague
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


def destination(file: ParsedFile, value: Node) -> Expr:
    parent = value.parent
    if parent is None or parent.parent is None:
        return Vague.UNKNOWN
    match parent.type:
        case "parenthesized_expression" | "ternary_expression":
            return destination(file, parent)
        case "as_expression" | "satisfies_expression":
            return _cast(file, parent)
        case "variable_declarator" | "public_field_definition" | "required_parameter":
            return declared_type(file, parent)
        case "arguments":
            return Passed(_callee(file, parent.parent), items(parent).index(value))
        case "return_statement" | "arrow_function":
            return type_of(file, field(enclosing(value, grammar.FUNCTIONS), "return_type"))
        case "array":
            return Item(destination(file, parent))
        case "pair":
            return Attr(destination(file, parent.parent), grammar.key_name(file, field(parent, "key")))
        case "assignment_expression":
            return expression(file, field(parent, "left"))
    return Vague.UNKNOWN


def _cast(file: ParsedFile, cast: Node) -> Expr:
    """`as const` and `as any` ask for nothing themselves."""
    parts = items(cast)
    promised = type_of(file, parts[-1]) if len(parts) > 1 else Vague.UNKNOWN
    return destination(file, cast) if promised is Vague.UNKNOWN else promised


def _callee(file: ParsedFile, call: Node) -> Expr:
    if call.type == "new_expression":
        return Attr(expression(file, field(call, "constructor")), "constructor")
    return expression(file, field(call, "function"))
