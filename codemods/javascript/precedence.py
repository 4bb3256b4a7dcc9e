"""Where a JavaScript or TypeScript expression needs parentheses."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto

from tree_sitter import Node

from discover.syntax.nodes import climb, field


class Precedence(IntEnum):
    """From the loosest to the tightest."""

    COMMA = auto()
    ASSIGNMENT = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    EQUALITY = auto()
    RELATION = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    UNARY = auto()
    UPDATE = auto()
    BARE_NEW = auto()  # `new Date`, without arguments
    PRIMARY = auto()


_BY_OPERATOR = {
    **dict.fromkeys(("??", "||"), Precedence.OR),
    "&&": Precedence.AND,
    "|": Precedence.BIT_OR,
    "^": Precedence.BIT_XOR,
    "&": Precedence.BIT_AND,
    **dict.fromkeys(("==", "!=", "===", "!=="), Precedence.EQUALITY),
    **dict.fromkeys(("<", ">", "<=", ">=", "in", "instanceof"), Precedence.RELATION),
    **dict.fromkeys(("<<", ">>", ">>>"), Precedence.SHIFT),
    **dict.fromkeys(("+", "-"), Precedence.SUM),
    **dict.fromkeys(("*", "/", "%"), Precedence.PRODUCT),
    "**": Precedence.POWER,
}
# These take an operand of their own precedence.
_UNARY = {
    **dict.fromkeys(("as_expression", "satisfies_expression"), Precedence.RELATION),
    **dict.fromkeys(("unary_expression", "await_expression", "type_assertion"), Precedence.UNARY),
    "update_expression": Precedence.UPDATE,
}
_BY_TYPE = {
    "sequence_expression": Precedence.COMMA,
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), Precedence.ASSIGNMENT),
    **dict.fromkeys(("arrow_function", "yield_expression"), Precedence.ASSIGNMENT),
    "ternary_expression": Precedence.CONDITIONAL,
    **_UNARY,
}
OPERATIONS = (*_BY_TYPE, "binary_expression")

_POSTFIX = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_LOOSE_TYPES = ("union_type", "intersection_type", "function_type", "conditional_type", "index_type_query")
_TAKING_TYPES = ("union_type", "intersection_type", "array_type", "lookup_type", "index_type_query")
_DECLARATION_LIKE = ("object", "function_expression", "generator_function", "class")


def needs_parentheses(inner: Node, place: Node) -> bool:
    outer = place.parent
    if outer is None or outer.type == "parenthesized_expression":
        return False
    if place.type == "type_identifier":
        return outer.type in _TAKING_TYPES and inner.type in _LOOSE_TYPES and inner.type != outer.type
    if _is_misread(inner, place, outer):
        return True
    if outer.type == "binary_expression" and _precedence(inner) == _precedence(outer):
        # `a - (b - c)` needs them on the right, and `(a ** b) ** c` on the left.
        return place == field(outer, "left" if _operator(outer) == "**" else "right")
    return _precedence(inner) < _loosest_at(place, outer)


def _operator(node: Node) -> str:
    operator = field(node, "operator")
    return operator.type if operator else ""


def _precedence(node: Node) -> Precedence:
    if node.type == "binary_expression":
        return _BY_OPERATOR[_operator(node)]
    if node.type == "new_expression" and field(node, "arguments") is None:
        return Precedence.BARE_NEW
    return _BY_TYPE.get(node.type, Precedence.PRIMARY)


def _loosest_at(place: Node, outer: Node) -> Precedence:
    is_first = place == outer.named_child(0)
    if is_first and outer.type in (*_POSTFIX, "new_expression", "class_heritage", "extends_clause", "decorator"):
        return Precedence.PRIMARY
    if is_first and outer.type == "ternary_expression":
        return Precedence.OR
    if is_first and _operator(outer) == "**":
        return Precedence.UPDATE  # `-a ** b` is an error
    if outer.type == "binary_expression":
        return _precedence(outer)
    return _UNARY.get(outer.type, Precedence.ASSIGNMENT)


def _is_misread(inner: Node, place: Node, outer: Node) -> bool:
    """What the grammar reads in another way, or forbids, though precedence would allow it."""
    beginning = list(_leftmost(inner))
    operators = {_operator(inner), _operator(outer)}
    if beginning[-1].type in _DECLARATION_LIKE and opens_statement(place):
        return True  # `{ a: 1 }.a` would begin a block
    if inner.type in ("as_expression", "satisfies_expression") and _operator(outer) in ("|", "&", "<"):
        return True  # `a as number | 1` is a cast to a union
    if "??" in operators and operators & {"||", "&&"}:
        return True
    if any(_operator(part) == "in" for part in beginning) and _is_in_loop_head(place):
        return True  # `for (let has = key in map; ...)`
    sign = place.prev_sibling
    if sign and sign.type in ("+", "-") and sign.end_byte == place.start_byte:
        return _operator(beginning[-1]).startswith(sign.type) or _precedence(inner) <= _precedence(outer)  # `a--b`
    if outer.type == "new_expression":
        return any(part.type == "call_expression" for part in beginning)  # `new load().Client()` constructs `load`
    if outer.type in _POSTFIX and place == outer.named_child(0):
        # `(user?.name).length` throws where `user?.name.length` gives undefined, and `1.toFixed()` is no number.
        is_optional = any(child.type in ("optional_chain", "?.") for part in beginning for child in part.children)
        return is_optional or inner.type in ("number", "object", "function_expression")
    return False


def _leftmost(node: Node) -> Iterator[Node]:
    """The node, and each one below it that begins where it does."""
    yield node
    while node.named_child_count and node.named_children[0].start_byte == node.start_byte:
        node = node.named_children[0]
        yield node


def opens_statement(place: Node) -> bool:
    """Or an arrow function's body, where a brace begins a block too."""
    for child, parent in climb(place):
        if parent.type == "expression_statement" or (
            parent.type == "arrow_function" and child == field(parent, "body")
        ):
            return True
        if parent.start_byte != place.start_byte:
            break
    return False


def _is_in_loop_head(place: Node) -> bool:
    return any(
        parent.type == "for_statement" and child == field(parent, "initializer") for child, parent in climb(place)
    )
