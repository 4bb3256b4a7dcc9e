"""Where a Python expression needs parentheses."""

from __future__ import annotations

from enum import IntEnum, auto

from tree_sitter import Node

from discover.syntax.nodes import field


class Precedence(IntEnum):
    """From the loosest to the tightest."""

    YIELD = auto()
    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    UNARY = auto()
    POWER = auto()
    AWAIT = auto()
    PRIMARY = auto()


_BY_OPERATOR = {
    "or": Precedence.OR,
    "and": Precedence.AND,
    "|": Precedence.BIT_OR,
    "^": Precedence.BIT_XOR,
    "&": Precedence.BIT_AND,
    **dict.fromkeys(("<<", ">>"), Precedence.SHIFT),
    **dict.fromkeys(("+", "-"), Precedence.SUM),
    **dict.fromkeys(("*", "/", "//", "%", "@"), Precedence.PRODUCT),
    "**": Precedence.POWER,
}
_BY_TYPE = {
    "yield": Precedence.YIELD,
    "named_expression": Precedence.YIELD,
    "lambda": Precedence.LAMBDA,
    "conditional_expression": Precedence.CONDITIONAL,
    "not_operator": Precedence.NOT,
    "comparison_operator": Precedence.COMPARISON,
    "union_type": Precedence.BIT_OR,
    "unary_operator": Precedence.UNARY,
    "await": Precedence.AWAIT,
}
# The loosest expression that can stand bare in a node of each type.
_OPERANDS = {
    "parenthesized_expression": Precedence.YIELD,
    "interpolation": Precedence.CONDITIONAL,  # a lambda's colon would start the format
    "conditional_expression": Precedence.OR,
    "for_in_clause": Precedence.OR,
    "if_clause": Precedence.OR,
    "not_operator": Precedence.NOT,
    "comparison_operator": Precedence.BIT_OR,  # `a == b` in `x < ...` would chain
    "list_splat": Precedence.BIT_OR,
    "dictionary_splat": Precedence.BIT_OR,
    "unary_operator": Precedence.UNARY,
    "await": Precedence.PRIMARY,
}
_BINARY = ("binary_operator", "boolean_operator")
OPERATIONS = (*_BY_TYPE, *_BINARY)


def needs_parentheses(inner: Node, place: Node) -> bool:
    outer = place.parent
    if outer is None:
        return False
    if outer.type == "attribute" and inner.type == "integer":
        return True  # `1.real` begins with a float
    if outer.type in _BINARY and _precedence(inner) == _precedence(outer):
        # `a - (b - c)` needs them on the right, and `(a ** b) ** c` on the left.
        return place == field(outer, "left" if _precedence(outer) is Precedence.POWER else "right")
    return _precedence(inner) < _loosest_at(place, outer)


def _precedence(node: Node) -> Precedence:
    operator = field(node, "operator")
    if node.type in _BINARY and operator is not None:
        return _BY_OPERATOR[operator.type]
    return _BY_TYPE.get(node.type, Precedence.PRIMARY)


def _loosest_at(place: Node, outer: Node) -> Precedence:
    if outer.type in ("attribute", "call", "subscript") and place == outer.named_child(0):
        return Precedence.PRIMARY
    if outer.type in _BINARY:
        return _precedence(outer)
    return _OPERANDS.get(outer.type, Precedence.LAMBDA)
