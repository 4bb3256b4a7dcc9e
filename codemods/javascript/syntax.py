"""JavaScript and TypeScript, as the `Syntax` protocol wants them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.calls import Argument, Call, Parameter, Signature
from discover.code import Code, climb, descendants, enclosing, field, items
from discover.javascript import grammar, scopes
from discover.language import Binding
from discover.repository import Repository
from discover.source import Source

CONSTRUCTOR = "constructor"
AWAITS_ANYTHING = True
OMITTED = "undefined"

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


def expression_code(text: str, repository: Repository) -> tuple[Code, Node] | None:
    for name in ("template.ts", "template.tsx"):
        code = Code(Source(name, f"({text}\n)".encode()), repository, grammar.parse)
        statements = items(code.root)
        if (
            not code.root.has_error
            and len(statements) == 1
            and items(statements[0])[0].type == "parenthesized_expression"
        ):
            top = items(items(statements[0])[0])[0]
            # `f(key=value)` parses, as an assignment, but it is meant for Python.
            is_keyword = any(
                one.type == "assignment_expression" and one.parent and one.parent.type == "arguments"
                for one in descendants(top)
            )
            return None if is_keyword else (code, top)
    return None


def is_valid(expression: str) -> bool:
    return True  # the whole file is parsed again after the edit, by the same parser


def call_at(code: Code, callee: Node) -> Call | None:
    held = callee.parent if callee.parent is not None and callee.parent.type == "non_null_expression" else callee
    call = held.parent
    # The grammar reads `await f<T>(x)` as a call of `await f`.
    if call is not None and call.type == "await_expression" and call.parent and call == field(call.parent, "function"):
        found = call_at(code, call)
        return found and found._replace(callee=callee, awaited=found.node, unusual="it has type arguments")
    if (
        call is None
        or call.type not in ("call_expression", "new_expression")
        or held != (field(call, "function") or field(call, "constructor"))
    ):
        return None
    brackets = field(call, "arguments")
    if brackets is not None and brackets.type != "arguments":
        return None
    arguments = tuple(
        Argument(node, items(node)[0], spread=True) if node.type == "spread_element" else Argument(node, node)
        for node in items(brackets)
    )
    outer = next((parent for _, parent in climb(call) if parent.type != "parenthesized_expression"), None)
    unusual = "it has type arguments" if field(call, "type_arguments") else ""
    if b"?." in code.text[call.start_byte : (brackets or call).start_byte]:
        unusual = "it is an optional call, which a template could not skip"
    awaited = outer if outer is not None and outer.type == "await_expression" else None
    return Call(call, callee, brackets or call, arguments, call.type == "new_expression", awaited, unusual)


def signature(binding: Binding) -> Signature | None:
    code, function = binding.code, binding.declaration
    if function.type not in grammar.FUNCTIONS and function.type not in grammar.SIGNATURES:
        return None
    parameters, rest = [], None
    for node in items(field(function, "parameters")) or list(filter(None, [field(function, "parameter")])):
        name = field(node, "pattern") or field(node, "left") or node
        default = code.spelling(field(node, "value") or field(node, "right")) or None
        if name.type == "rest_pattern":
            rest = code.spelling(items(name)[0])
        elif name.type != "this":
            parameters.append(
                Parameter(code.spelling(name), default or ("undefined" if node.type == "optional_parameter" else None))
            )
    body = code.spelling(field(function, "body"))
    rest = rest or ("arguments" if re.search(r"\barguments\b", body) else None)
    promises = re.match(r":?\s*Promise(?:Like)?<", code.spelling(field(function, "return_type"))) or re.match(
        r"\{?\s*(?:return\s+)?(?:new Promise|Promise\.)", body
    )
    is_async = (grammar.has_token(function, "async") and not grammar.has_token(function, "*")) or bool(promises)
    return Signature(tuple(parameters), rest, None, is_async, strict=grammar.is_typed(code))


def returned_call(binding: Binding) -> Call | None:
    code, body = binding.code, field(binding.declaration, "body")
    if binding.kind != "function" or body is None:
        return None
    value: Node | None = body
    if body.type == "statement_block":
        statements = [one for one in items(body) if not _only_warns(code, one)]
        value = (
            next(iter(items(statements[0])), None)
            if len(statements) == 1 and statements[0].type == "return_statement"
            else None
        )
    value = grammar.unwrapped(value)
    callee = field(value, "function") or field(value, "constructor")
    return call_at(code, callee) if callee else None


def _only_warns(code: Code, statement: Node) -> bool:
    call = items(statement)[0] if statement.type == "expression_statement" else None
    name, text = grammar.callee(code, call), code.spelling(call).lower()
    return (
        name in ("console.warn", "process.emitWarning")
        or "deprecat" in name.lower()
        or ("deprecat" in text and bool(re.search(r"warn|log|console", name)))
    )


def has_effects(code: Code, node: Node) -> bool:
    parts = descendants(node, stop=grammar.FUNCTIONS)
    return any(
        one.type in _EFFECTS or (one.type == "unary_expression" and grammar.has_token(one, "delete")) for one in parts
    )


def is_constant(code: Code, node: Node) -> bool:
    leaves = (one for one in descendants(node, stop=grammar.FUNCTIONS) if one.named_child_count == 0)
    return all(one.type in _CONSTANTS for one in leaves)


def is_conditional(node: Node, top: Node) -> bool:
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


def is_deferred(node: Node) -> bool:
    return enclosing(node, grammar.FUNCTIONS) is not None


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


def requoted(text: str, code: Code, place: Node) -> str:
    return text


def separator(code: Code, place: Node, opening: str) -> str:
    statement = enclosing(place, ("expression_statement",))
    if opening not in "([`+-/" or statement is None or statement.start_byte != place.start_byte:
        return ""
    earlier = [one for one in items(statement.parent) if one.end_byte <= statement.start_byte]
    is_listed = statement.parent is not None and statement.parent.type in ("program", "statement_block", "switch_case")
    return ";" if is_listed and earlier and not code.spelling(earlier[-1]).endswith(";") else ""


def comments_in(node: Node) -> list[Node]:
    return [one for one in descendants(node) if one.type == "comment"]


def is_list(node: Node) -> bool:
    return node.type in ("arguments", "array", "object")


def is_await(node: Node) -> bool:
    return node.type == "await_expression"


def is_primary(node: Node) -> bool:
    return _strength(node) == _PRIMARY


def is_operand(place: Node) -> bool:
    outer = place.parent
    return (
        outer is not None
        and not is_list(outer)
        and outer.type not in ("pair", "parenthesized_expression", "template_substitution")
    )


def can_await(code: Code, node: Node) -> bool:
    scope = enclosing(node, grammar.FUNCTIONS | {"class_body", "formal_parameters"})
    if scope is None:
        return code.role == "module" and scopes.has_module_syntax(code) and not code.path.endswith((".cjs", ".cts"))
    return grammar.has_token(scope, "async")


def names_in(code: Code, node: Node) -> Iterator[Node]:
    return (one for one in descendants(node) if one.type in ("identifier", "shorthand_property_identifier"))
