"""Python, as the `Syntax` protocol wants it."""

from __future__ import annotations

import re
import warnings

from tree_sitter import Node

from codemods.fix import Piece
from codemods.language import Grammar
from discover.model.bindings import Binding
from discover.model.signatures import Call
from discover.python import grammar, scopes
from discover.python.calls import call_at
from discover.python.expressions import called_name
from discover.python.language import parse_file
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

_EFFECTS = frozenset({"call", "await", "yield", "named_expression", "list_splat", "for_in_clause"})
_CONSTANTS = frozenset(
    {
        "integer",
        "float",
        "true",
        "false",
        "none",
        "ellipsis",
        "string_start",
        "string_content",
        "string_end",
        "escape_sequence",
    }
)
_OPERATORS = {"|": 7, "^": 8, "&": 9, "<<": 10, ">>": 10, "+": 11, "-": 11, "**": 14, "or": 3, "and": 4}
_STRENGTHS = {"yield": 0, "named_expression": 0, "lambda": 1, "conditional_expression": 2, "not_operator": 5}
_STRENGTHS |= {"comparison_operator": 6, "unary_operator": 13, "await": 15}
_PRIMARY = 17

GRAMMAR = Grammar(
    blocks=("module", "block"),
    functions=("function_definition", "lambda"),
    deferring=("lambda", "generator_expression"),
    lists=("argument_list", "list", "tuple", "set", "dictionary"),
    enclosures=("keyword_argument", "pair", "parenthesized_expression"),
    operations=(*_STRENGTHS, "binary_operator", "boolean_operator"),
    effects=_EFFECTS,
    constants=_CONSTANTS | {"tuple", "list", "dictionary"},
    variables=("identifier",),
    awaiting="await",
)


def parse_expression(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    file = parse_file(Source("template.py", f"({text}\n)".encode()), project)
    statements = items(file.root)
    if not is_valid(re.sub(r"(_migrate_rest_\w+)", r"*\1", text)) or file.root.has_error or len(statements) != 1:
        return None
    top = items(statements[0])[0]
    return file, items(top)[0] if top.type == "parenthesized_expression" else top


def is_valid(expression: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(f"async def _():\n ({expression}\n)", "template", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def returned_call(binding: Binding) -> Call | None:
    file, function = binding.file, binding.declaration
    harmless = ("staticmethod", "classmethod", "overload", "override")
    if function.type != "function_definition" or any(
        "deprecat" not in name.lower() and name not in harmless for name in grammar.decorators(file, function)
    ):
        return None
    body = [one for one in items(field(function, "body")) if not _only_warns(file, one)]
    if len(body) != 1 or body[0].type != "return_statement" or not items(body[0]):
        return None
    value = items(body[0])[0]
    if (value.type == "await") != (function.children[0].type == "async"):
        return None
    value = items(value)[0] if value.type == "await" else value
    callee = field(value, "function") if value.type == "call" else None
    return call_at(file, callee) if callee else None


def _only_warns(file: ParsedFile, statement: Node) -> bool:
    if statement.type in grammar.IMPORTS:
        return True
    value = items(statement)[0] if statement.type == "expression_statement" else statement
    if value.type != "call":
        return value.type in grammar.STRINGS
    name, text = called_name(file, value), file.spelling(value).lower()
    return (
        name.endswith("warnings.warn")
        or name == "warn"
        or "deprecat" in name.lower()
        or ("deprecat" in text and bool(re.search(r"warn|log|print", name)))
    )


def is_conditional(node: Node) -> bool:
    for child, parent in climb(node):
        skips = parent.type == "boolean_operator" and child == field(parent, "right")
        branches = parent.type == "conditional_expression" and child != items(parent)[1]
        if skips or branches or parent.type == "lambda" or parent.type in grammar.COMPREHENSIONS:
            return True
    return False


def _strength(node: Node) -> int:
    if operator := field(node, "operator") if node.type in ("binary_operator", "boolean_operator") else None:
        return _OPERATORS.get(operator.type, 12)
    return _STRENGTHS.get(node.type, _PRIMARY)


def needs_parentheses(inner: Node, place: Node) -> bool:
    outer, strength = place.parent, _strength(inner)
    kind = outer.type if outer is not None else ""
    if outer is None or kind in ("parenthesized_expression", "expression_statement"):
        return False
    if kind in ("attribute", "call", "subscript") and place == outer.named_child(0):
        return strength < _PRIMARY or (inner.type == "integer" and kind == "attribute")
    if kind in ("binary_operator", "boolean_operator"):
        on_loose_side = (place == field(outer, "left")) != (_strength(outer) == 14)
        return strength < _strength(outer) + (not on_loose_side)
    required = {"await": _PRIMARY, "unary_operator": 13, "not_operator": 5, "comparison_operator": 7, "list_splat": 7}
    required |= {
        "dictionary_splat": 7,
        "conditional_expression": 3,
        "for_in_clause": 3,
        "if_clause": 3,
        "interpolation": 2,
    }
    return strength < required.get(kind, 1)


def fitted(pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
    if not is_valid(text):
        return None
    string = enclosing(place, ("string",))
    quote = file.spelling(string.children[-1]) if string else ""
    if len(quote) != 1:
        return pieces
    # Before Python 3.12, an f-string's own quote cannot stand inside it.
    texts = (piece.decode() if isinstance(piece, bytes) else piece for piece in pieces)
    other = "'" if quote == '"' else '"'
    return [piece.replace(quote, other) if isinstance(piece, str) else piece for piece in texts]


def can_await(file: ParsedFile, node: Node) -> bool:
    scope = next(
        one
        for one in scopes.scopes_around(file, node)
        if one.type not in grammar.COMPREHENSIONS - {"generator_expression"}
    )
    return scope.children[0].type == "async" or (scope == file.root and file.form is Form.NOTEBOOK)
