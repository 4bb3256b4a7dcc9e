"""The expressions of JavaScript and TypeScript, as a template needs to know them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods.fix import Piece
from codemods.javascript.precedence import OPERATIONS, opens_statement
from codemods.language import Grammar
from codemods.templates import Sort
from discover.javascript import grammar
from discover.javascript.calls import call_at
from discover.javascript.files import parse_file
from discover.javascript.module_systems import has_module_syntax
from discover.model.bindings import Binding
from discover.model.signatures import Call
from discover.regexes import regex
from discover.symbols import Kind
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_STRING_PARTS = ("string", "string_fragment", "template_string", "escape_sequence", "regex_pattern", "regex_flags")
_MATH = ("Math.floor", "Math.ceil", "Math.round", "Math.min", "Math.max", "Math.abs", "Math.pow")
_LIKE_DECLARATION = regex(r"\{|(?:function|class)\b")
_SHORT_CIRCUITS = ("&&", "||", "??", "&&=", "||=", "??=")

GRAMMAR = Grammar(
    blocks=("program", "statement_block", "class_body", "interface_body", "object_type", "object", "switch_case"),
    functions=grammar.FUNCTIONS,
    deferring=grammar.FUNCTIONS,
    lists=("arguments", "array", "object"),
    enclosures=("pair", "parenthesized_expression", "template_substitution"),
    operations=OPERATIONS,
    effects=(
        *("call_expression", "new_expression", "await_expression", "yield_expression"),
        *("update_expression", "delete", "spread_element", *_ASSIGNMENTS),
    ),
    constants=(
        *("number", "true", "false", "null", "undefined", "object", "array"),
        *("property_identifier", "comment", *_STRING_PARTS),
    ),
    variables=(
        *("identifier", "type_identifier"),
        *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
    ),
    awaiting="await_expression",
    attribute="member_expression",
    mapping="object",
    strings=grammar.STRINGS,
    transparent=("parenthesized_expression", "non_null_expression"),
    spreads=("spread_element",),
    spread_items="...",
    spread_entries="...",
    assignments=(*_ASSIGNMENTS, "assignment_pattern"),
    targets=("update_expression", "delete", "array_pattern", "pair_pattern", "rest_pattern"),
    mutables=("array", "object"),
    loops=("for_statement", "for_in_statement", "while_statement", "do_statement"),
    literal_sorts={
        **dict.fromkeys(grammar.STRINGS, (Sort.STRING,)),
        **dict.fromkeys(("object", "regex"), (Sort.OBJECT,)),
        **dict.fromkeys((*grammar.FUNCTIONS, "class"), (Sort.FUNCTION,)),
        **dict.fromkeys(("true", "false", "null", "undefined"), (Sort.OTHER,)),
        "number": (Sort.NUMBER,),
        "array": (Sort.LIST,),
    },
    type_sorts={
        **dict.fromkeys(("string", "String", "JSON.stringify", "encodeURIComponent"), (Sort.STRING,)),
        **dict.fromkeys(("number", "Number", "parseInt", "parseFloat", *_MATH), (Sort.NUMBER,)),
        **dict.fromkeys(("Array", "ReadonlyArray", "Array.from", "Object.keys", "Object.values"), (Sort.LIST,)),
        **dict.fromkeys(("boolean", "null", "undefined"), (Sort.OTHER,)),
        "Record": (Sort.OBJECT,),
        "Function": (Sort.FUNCTION,),
        "Proxy": (Sort.OBJECT, Sort.LIST, Sort.FUNCTION),
    },
    omitted="undefined",
    is_loose=True,
)


def parse_expression(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    for name in ("template.ts", "template.tsx"):
        file = parse_file(Source(name, f"({text}\n)".encode()), project)
        statements = items(file.root)
        if file.root.has_error or len(statements) != 1:
            continue
        parentheses = items(statements[0])[0]
        is_one = parentheses.type == "parenthesized_expression" and len(items(parentheses)) == 1  # not `(a: b)`
        if is_one and not any(map(_is_keyword, descendants(parentheses))):
            return file, items(parentheses)[0]
    return None


def _is_keyword(node: Node) -> bool:
    """`f(key=value)` parses, as an assignment, but it is meant for Python."""
    return node.type == "assignment_expression" and node.parent is not None and node.parent.type == "arguments"


def fitted(pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
    if _LIKE_DECLARATION.match(text) and opens_statement(place):
        pieces, text = ["(", *pieces, ")"], f"({text})"
    # Without a semicolon between them, `(a)` or `[a]` would carry on the line above.
    if text.startswith(tuple("([`+-/")) and _follows_open_statement(file, place):
        return [";", *pieces]
    return pieces


def _follows_open_statement(file: ParsedFile, place: Node) -> bool:
    statement = enclosing(place, ("expression_statement",))
    if statement is None or statement.start_byte != place.start_byte:
        return False
    block = statement.parent
    if block is None or block.type not in ("program", "statement_block", "switch_case", "switch_default"):
        return False
    earlier = [other for other in items(block) if other.end_byte <= statement.start_byte]
    return bool(earlier) and not file.spelling(earlier[-1]).endswith(";")


def is_conditional(node: Node) -> bool:
    return any(_may_skip(parent, child) for child, parent in climb(node))


def _may_skip(parent: Node, child: Node) -> bool:
    operator = field(parent, "operator")
    if operator is not None and operator.type in _SHORT_CIRCUITS:
        return child == field(parent, "right")
    if parent.type == "ternary_expression":
        return child != field(parent, "condition")
    if child in (field(parent, "arguments"), field(parent, "index")):
        return _is_optional_chain(parent)
    return parent.type in grammar.FUNCTIONS


def _is_optional_chain(node: Node) -> bool:
    """`logger?.child().info(message)` skips its argument."""
    link: Node | None = node
    while link is not None:
        if grammar.has_token(link, "optional_chain") or grammar.has_token(link, "?."):
            return True
        link = field(link, "function") or field(link, "object")
    return False


def can_await(file: ParsedFile, node: Node) -> bool:
    scope = enclosing(node, grammar.FUNCTIONS | {"class_body", "formal_parameters"})
    if scope is not None:
        return grammar.has_token(scope, "async")
    return file.form is Form.MODULE and has_module_syntax(file) and not file.path.endswith((".cjs", ".cts"))


def made_constructor(lineage: Sequence[Binding]) -> None:
    """A class without a constructor takes any arguments."""


def returned_call(binding: Binding) -> Call | None:
    if binding.kind is not Kind.FUNCTION or grammar.has_token(binding.declaration, "*"):
        return None
    value = grammar.unwrapped(_returned(binding.file, field(binding.declaration, "body")))
    callee = field(value, "function") or field(value, "constructor")
    return call_at(binding.file, callee) if callee else None


def _returned(file: ParsedFile, body: Node | None) -> Node | None:
    if body is None or body.type != "statement_block":
        return body  # `(user) => authorize(user)`
    statements = [statement for statement in items(body) if not _only_warns(file, statement)]
    if len(statements) != 1 or statements[0].type != "return_statement":
        return None
    return next(iter(items(statements[0])), None)


def _only_warns(file: ParsedFile, statement: Node) -> bool:
    if statement.type != "expression_statement":
        return False
    name = grammar.callee(file, items(statement)[0])
    if name in ("console.warn", "process.emitWarning") or "deprecat" in name.lower():
        return True
    return "deprecat" in file.spelling(statement).lower() and re.search(r"warn|log|console", name) is not None
