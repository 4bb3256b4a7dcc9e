"""The three parsers of the JavaScript family, and the groups of nodes that several modules ask about."""

from __future__ import annotations

import re

from tree_sitter import Node, Parser

from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import parser_for

FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_expression", "generator_function"}
    | {"arrow_function", "method_definition"}
)
SIGNATURES = frozenset(
    {"function_signature", "method_signature", "abstract_method_signature", "call_signature", "construct_signature"}
    | {"function_type", "constructor_type"}
)
CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
NAMESPACES = frozenset({"internal_module", "module"})
STRINGS = frozenset({"string", "template_string"})
WRAPPERS = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression", "await_expression"}
)


def parser_of(dialect: str) -> Parser:
    if dialect == "js":
        return parser_for("tree_sitter_javascript")
    return parser_for("tree_sitter_typescript", "language_tsx" if dialect == "tsx" else "language_typescript")


def dialect_of(file: ParsedFile) -> str:
    path = file.path.lower()
    if path.endswith((".vue", ".svelte")):
        declared = re.search(rb"""<script[^>]*\blang=["']?([jt]sx)""", file.source.text)
        return "tsx" if declared else "ts"
    if path.endswith((".ts", ".mts", ".cts")):
        return "ts"
    return "tsx" if path.endswith((".tsx", ".flow")) or b"@flow" in file.text[:2000] else "js"


def is_typed(file: ParsedFile) -> bool:
    return file.path.endswith((".ts", ".mts", ".cts", ".tsx")) or b'lang="ts' in file.source.text[:5000]


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in WRAPPERS and items(node):
        node = items(node)[0]
    return node


def wrapped(node: Node) -> Node:
    """The node with the parentheses and casts around it."""
    while node.parent is not None and node.parent.type in WRAPPERS and items(node.parent)[0] == node:
        node = node.parent
    return node


def arguments(call: Node | None) -> list[Node]:
    given = field(call, "arguments")
    return items(given) if given is not None and given.type == "arguments" else []


def call_taking(argument: Node | None) -> Node | None:
    """The call that has this node among its arguments."""
    brackets = argument.parent if argument is not None else None
    return brackets.parent if brackets is not None and brackets.type == "arguments" else None


def parameters(function: Node | None) -> list[Node]:
    single = field(function, "parameter")  # x => x
    return [single] if single else items(field(function, "parameters"))


def callee(file: ParsedFile, call: Node | None) -> str:
    function = field(call, "function") if call is not None and call.type == "call_expression" else None
    if function is not None and function.type == "await_expression":  # how the grammar reads `await f<T>()`
        function = items(function)[0]
    return file.spelling(function) if function is not None and function.end_byte - function.start_byte < 80 else ""


def literal(file: ParsedFile, node: Node | None) -> str | None:
    """The text of a string that has no substitutions."""
    if node is None or node.type not in STRINGS or any(part.type == "template_substitution" for part in items(node)):
        return None
    return file.spelling(node)[1:-1]


def key_name(file: ParsedFile, key: Node | None) -> str:
    text = literal(file, key)
    return file.spelling(key) if text is None else text


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def holder_past_assignments(value: Node) -> Node | None:
    """The declarator, in `var a = b = value`."""
    holder = wrapped(value).parent
    while holder is not None and holder.type == "assignment_expression":
        holder = holder.parent
    return holder
