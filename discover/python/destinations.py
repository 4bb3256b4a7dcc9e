"""Where the value of a Python expression goes next."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.destinations import ANYWHERE, USED_UP, Destination, held_by
from discover.model.expressions import Passed
from discover.python.annotations import annotation
from discover.python.expressions import expression
from discover.python.occurrences import occurrence
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_PASSING_ON = ("parenthesized_expression", "await", "boolean_operator", "conditional_expression")
_USING_UP = frozenset(
    {"expression_statement", "attribute", "subscript", "comparison_operator", "not_operator", "interpolation"}
    | {"if_statement", "while_statement", "assert_statement", "raise_statement", "with_item"}
)
# These look at an object, and expect nothing of it.
_INSPECTORS = ("print", "repr", "str", "len", "isinstance", "type", "vars", "id", "hasattr", "getattr")


def destinations(file: ParsedFile, value: Node) -> list[Destination]:
    """For an annotation, those of the values that are declared with it."""
    parent = value.parent
    if parent is None:
        return [ANYWHERE]
    if value.type == "class_definition":
        return []
    match parent.type:
        case kind if kind in _PASSING_ON:
            return destinations(file, parent)
        case kind if kind in _USING_UP:
            return [USED_UP]
        case "argument_list":
            return _argument(file, parent, items(parent).index(value), "")
        case "keyword_argument" if parent.parent is not None:
            return _argument(file, parent.parent, -1, file.spelling(field(parent, "name")))
        case "list" | "tuple" | "set":
            return [outer.inside(None) for outer in destinations(file, parent)]
        case "return_statement":
            return _returned(file, enclosing(value, ("function_definition",)))
        case "assignment" | "default_parameter" | "typed_default_parameter" | "named_expression":
            return _stored(file, parent)
        case "type" if parent.parent is not None:
            return _stored(file, parent.parent)
    return [ANYWHERE]


def _argument(file: ParsedFile, brackets: Node, position: int, keyword: str) -> list[Destination]:
    callee = field(brackets.parent, "function")
    if file.spelling(callee) in _INSPECTORS:
        return [USED_UP]
    if callee is not None and callee.type == "attribute" and file.spelling(field(callee, "attribute")) == "append":
        return [Destination(expression(file, field(callee, "object"))).inside(None), ANYWHERE]
    if callee is None or any(earlier.type == "list_splat" for earlier in items(brackets)[: max(position, 0)]):
        return [ANYWHERE]
    return [Destination(Passed(expression(file, callee), position, keyword))]


def _returned(file: ParsedFile, function: Node | None) -> list[Destination]:
    if declared := field(function, "return_type"):
        return [Destination(annotation(file, declared))]
    return _stored(file, function) if function else [ANYWHERE]


def _stored(file: ParsedFile, declaration: Node) -> list[Destination]:
    if declaration.parent is not None and declaration.parent.type == "decorated_definition":
        return [ANYWHERE]  # a fixture's value goes to whichever test names it
    name = field(declaration, "left") or field(declaration, "name") or declaration.named_child(0)
    if name is None or name.type not in ("identifier", "attribute"):
        return [ANYWHERE]
    last = field(name, "attribute") or name
    if declared := occurrence(file, *last.byte_range).binds:
        return [held_by(declared)]
    # After `home.pet = cat`, the cat meets the code that was written for what the class itself puts there.
    return [held_by(expression(file, name)), Destination(expression(file, name))]
