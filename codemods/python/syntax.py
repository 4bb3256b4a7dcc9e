"""Python's expressions, as a template needs to know them."""

from __future__ import annotations

import re
import warnings

from tree_sitter import Node

from codemods.fix import Piece
from codemods.language import Grammar
from codemods.python.precedence import OPERATIONS
from discover.model.bindings import Binding
from discover.model.signatures import Call
from discover.python import grammar, scopes
from discover.python.calls import call_at
from discover.python.language import parse_file
from discover.python.names import called_name
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

_STRING_PARTS = ("string_start", "string_content", "string_end", "escape_sequence")
_BRACKETED = (
    *("argument_list", "parameters", "parenthesized_expression", "list", "tuple", "set", "dictionary"),
    *grammar.COMPREHENSIONS,
)
_HARMLESS_DECORATORS = ("staticmethod", "classmethod", "overload", "override")

GRAMMAR = Grammar(
    blocks=("module", "block"),
    functions=("function_definition", "lambda"),
    deferring=("lambda", "generator_expression"),
    lists=("argument_list", "list", "tuple", "set", "dictionary"),
    enclosures=("keyword_argument", "pair", "parenthesized_expression"),
    operations=OPERATIONS,
    effects=("call", "await", "yield", "named_expression", "list_splat", "for_in_clause"),
    constants=("integer", "float", "true", "false", "none", "ellipsis", "tuple", "list", "dictionary", *_STRING_PARTS),
    variables=("identifier",),
    awaiting="await",
)


def parse_expression(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    file = parse_file(Source("template.py", f"({text}\n)".encode()), project)
    statements = items(file.root)
    if not _compiles("(" + re.sub(r"(_migrate_rest_\w+)", r"*\1", text) + "\n)"):
        return None
    if file.root.has_error or len(statements) != 1:
        return None
    top = items(statements[0])[0]
    if top.type == "parenthesized_expression":  # a tuple or a generator keeps them
        top = items(top)[0]
    return file, top


def _compiles(expression: str) -> bool:
    """tree-sitter accepts `f(key=1, 2)`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(f"async def _():\n _ = {expression}, 0", "template", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def fitted(pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
    if not _compiles(f"({text}\n)"):
        return None
    if string := enclosing(place, ("string",)):
        return _inside_string(pieces, text, file.spelling(string.children[-1]))
    # An argument that went on over several lines may have lost the brackets that allowed it.
    if "\n" in text and not enclosing(place, _BRACKETED) and not _compiles(text):
        return ["(", *pieces, ")"]
    return pieces


def _inside_string(pieces: list[Piece], text: str, quote: str) -> list[Piece] | None:
    if text.startswith("{") or text.endswith("}"):  # `f"{{key: value}}"` would be plain text
        pieces = ["(", *pieces, ")"]
    if len(quote) > 1:
        return pieces
    # Before Python 3.12, an f-string's own quote cannot stand inside it.
    other = "'" if quote == '"' else '"'
    if any(isinstance(piece, str) and quote in piece and other in piece for piece in pieces):
        return None
    return [piece.replace(quote, other) if isinstance(piece, str) else piece for piece in pieces]


def is_conditional(node: Node) -> bool:
    return any(_may_skip(parent, child) for child, parent in climb(node))


def _may_skip(parent: Node, child: Node) -> bool:
    match parent.type:
        case "boolean_operator":
            return child == field(parent, "right")
        case "comparison_operator":  # `a < b < c` may stop after b
            return child in items(parent)[2:]
        case "conditional_expression":
            return child != items(parent)[1]
    return parent.type == "lambda" or parent.type in grammar.COMPREHENSIONS


def can_await(file: ParsedFile, node: Node) -> bool:
    # A list comprehension can await for the function around it. A generator would become an async one.
    transparent = grammar.COMPREHENSIONS - {"generator_expression"}
    scope = next(scope for scope in scopes.scopes_around(file, node) if scope.type not in transparent)
    if scope == file.root:
        return file.form is Form.NOTEBOOK
    return _is_async(scope)


def _is_async(function: Node) -> bool:
    return function.children[0].type == "async"


def returned_call(binding: Binding) -> Call | None:
    file, function = binding.file, binding.declaration
    if function.type != "function_definition" or not all(map(_is_harmless, grammar.decorators(file, function))):
        return None
    body = [statement for statement in items(field(function, "body")) if not _only_warns(file, statement)]
    if len(body) != 1 or body[0].type != "return_statement" or not items(body[0]):
        return None
    value = items(body[0])[0]
    if _is_async(function):
        if value.type != "await":  # it turns a plain result into a coroutine
            return None
        value = items(value)[0]
    callee = field(value, "function")
    return call_at(file, callee) if callee else None


def _is_harmless(decorator: str) -> bool:
    return decorator in _HARMLESS_DECORATORS or "deprecat" in decorator.lower()


def _only_warns(file: ParsedFile, statement: Node) -> bool:
    """Or is a docstring, or an import."""
    if statement.type != "expression_statement":
        return statement.type in grammar.IMPORTS
    value = items(statement)[0]
    if value.type != "call":
        return value.type in grammar.STRINGS
    name = called_name(file, value)
    if name == "warn" or name.endswith("warnings.warn") or "deprecat" in name.lower():
        return True
    return "deprecat" in file.spelling(value).lower() and re.search(r"warn|log|print", name) is not None
