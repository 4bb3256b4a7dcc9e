"""JavaScript and TypeScript, as the `Syntax` protocol wants them."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.fix import Piece
from codemods.language import Grammar
from discover.javascript import grammar, scopes
from discover.javascript.calls import call_at
from discover.javascript.language import parse_file
from discover.model.bindings import Binding
from discover.model.signatures import Call
from discover.symbols import Kind
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

_EFFECTS = frozenset(
    {"call_expression", "new_expression", "await_expression", "yield_expression", "update_expression"}
    | {"assignment_expression", "augmented_assignment_expression"}
)
_CONSTANTS = frozenset(
    {"number", "true", "false", "null", "undefined", "string", "string_fragment", "template_string", "escape_sequence"}
    | {"property_identifier", "object", "array", "regex_pattern", "regex_flags", "comment"}
)
_LEVELS = ("?? ||", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof", "<< >> >>>", "+ -", "* / %", "**")
_OPERATORS = {operator: 4 + level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_STRENGTHS = {"sequence_expression": 1, "ternary_expression": 3, "as_expression": 10, "satisfies_expression": 10}
_STRENGTHS |= dict.fromkeys(
    ("assignment_expression", "augmented_assignment_expression", "arrow_function", "yield_expression"), 2
)
_STRENGTHS |= {"unary_expression": 15, "await_expression": 15, "type_assertion": 15, "update_expression": 16}
_PRIMARY = 18

GRAMMAR = Grammar(
    blocks=("program", "statement_block", "class_body", "interface_body", "object_type", "object", "switch_case"),
    functions=grammar.FUNCTIONS,
    deferring=grammar.FUNCTIONS,
    lists=("arguments", "array", "object"),
    enclosures=("pair", "parenthesized_expression", "template_substitution"),
    operations=(*_STRENGTHS, "binary_expression"),
    effects=_EFFECTS | {"delete"},
    constants=_CONSTANTS,
    variables=(
        "identifier",
        "shorthand_property_identifier",
        "type_identifier",
        "shorthand_property_identifier_pattern",
    ),
    awaiting="await_expression",
    omitted="undefined",
    is_loose=True,
)


def parse_expression(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    for name in ("template.ts", "template.tsx"):
        file = parse_file(Source(name, f"({text}\n)".encode()), project)
        statements = items(file.root)
        if (
            not file.root.has_error
            and len(statements) == 1
            and items(statements[0])[0].type == "parenthesized_expression"
        ):
            top = items(items(statements[0])[0])[0]
            # `f(key=value)` parses, as an assignment, but it is meant for Python.
            is_keyword = any(
                one.type == "assignment_expression" and one.parent and one.parent.type == "arguments"
                for one in descendants(top)
            )
            return None if is_keyword else (file, top)
    return None


def returned_call(binding: Binding) -> Call | None:
    file, body = binding.file, field(binding.declaration, "body")
    if binding.kind is not Kind.FUNCTION or body is None:
        return None
    value: Node | None = body
    if body.type == "statement_block":
        statements = [one for one in items(body) if not _only_warns(file, one)]
        value = (
            next(iter(items(statements[0])), None)
            if len(statements) == 1 and statements[0].type == "return_statement"
            else None
        )
    value = grammar.unwrapped(value)
    callee = field(value, "function") or field(value, "constructor")
    return call_at(file, callee) if callee else None


def _only_warns(file: ParsedFile, statement: Node) -> bool:
    call = items(statement)[0] if statement.type == "expression_statement" else None
    name, text = grammar.callee(file, call), file.spelling(call).lower()
    return (
        name in ("console.warn", "process.emitWarning")
        or "deprecat" in name.lower()
        or ("deprecat" in text and bool(re.search(r"warn|log|console", name)))
    )


def is_conditional(node: Node) -> bool:
    for child, parent in climb(node):
        operator = field(parent, "operator")
        skips = operator is not None and operator.type in ("&&", "||", "??") and child == field(parent, "right")
        if (
            skips
            or parent.type in grammar.FUNCTIONS
            or (parent.type == "ternary_expression" and child != field(parent, "condition"))
        ):
            return True
    return False


def _operator(node: Node) -> str:
    operator = field(node, "operator") if node.type == "binary_expression" else None
    return operator.type if operator else ""


def _strength(node: Node) -> int:
    if node.type == "new_expression" and field(node, "arguments") is None:
        return 17
    return _OPERATORS.get(_operator(node)) or _STRENGTHS.get(node.type, _PRIMARY)


def needs_parentheses(inner: Node, place: Node) -> bool:
    outer, strength = place.parent, _strength(inner)
    if outer is None or outer.type == "parenthesized_expression":
        return False
    kind, is_first = outer.type, place == outer.named_child(0)
    if kind == "expression_statement" or (kind == "arrow_function" and place == field(outer, "body")):
        first = next(
            one
            for one in descendants(inner)
            if not one.named_child_count or one.named_children[0].start_byte > one.start_byte
        )
        return first.type in ("object", "function_expression", "class") or strength < 2
    if (
        kind
        in ("member_expression", "subscript_expression", "call_expression", "non_null_expression", "new_expression")
        and is_first
    ):
        return (
            strength < _PRIMARY
            or inner.type in ("number", "object", "function_expression")
            or (kind == "new_expression" and inner.type == "call_expression")
        )
    if kind == "binary_expression":
        operators = {_operator(inner), _operator(outer)}
        if "??" in operators and operators & {"||", "&&"}:
            return True
        if _operator(outer) == "**":
            return strength < (16 if is_first else 14)
        return strength < _strength(outer) + (not is_first)
    if kind == "ternary_expression" and is_first:
        return strength < 4
    return strength < (_STRENGTHS[kind] if _STRENGTHS.get(kind, 0) >= 10 else 2)


def fitted(pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
    return [_separator(file, place, text[:1]), *pieces]


def _separator(file: ParsedFile, place: Node, opening: str) -> str:
    statement = enclosing(place, ("expression_statement",))
    if opening not in "([`+-/" or statement is None or statement.start_byte != place.start_byte:
        return ""
    earlier = [one for one in items(statement.parent) if one.end_byte <= statement.start_byte]
    is_listed = statement.parent is not None and statement.parent.type in ("program", "statement_block", "switch_case")
    return ";" if is_listed and earlier and not file.spelling(earlier[-1]).endswith(";") else ""


def can_await(file: ParsedFile, node: Node) -> bool:
    scope = enclosing(node, grammar.FUNCTIONS | {"class_body", "formal_parameters"})
    if scope is None:
        return file.form is Form.MODULE and scopes.has_module_syntax(file) and not file.path.endswith((".cjs", ".cts"))
    return grammar.has_token(scope, "async")
