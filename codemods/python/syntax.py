"""Python, as the `Syntax` protocol wants it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from codemods.calls import Argument, Call, Parameter, Signature
from discover.code import Code, climb, descendants, enclosing, field, items
from discover.language import Binding
from discover.python import grammar, scopes
from discover.python.expressions import called_name
from discover.repository import Repository
from discover.source import Source

CONSTRUCTOR = "__init__"
AWAITS_ANYTHING = False
OMITTED = None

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


def expression_code(text: str, repository: Repository) -> tuple[Code, Node] | None:
    code = Code(Source("template.py", f"({text}\n)".encode()), repository, grammar.parse)
    statements = items(code.root)
    if not is_valid(re.sub(r"(_migrate_rest_\w+)", r"*\1", text)) or code.root.has_error or len(statements) != 1:
        return None
    top = items(statements[0])[0]
    return code, items(top)[0] if top.type == "parenthesized_expression" else top


def is_valid(expression: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(f"async def _():\n ({expression}\n)", "template", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def call_at(code: Code, callee: Node) -> Call | None:
    call = callee.parent
    if call is None or call.type != "call" or callee != field(call, "function"):
        return None
    brackets = field(call, "arguments")
    listed = items(brackets) if brackets is not None and brackets.type == "argument_list" else [brackets or call]
    arguments = tuple(
        Argument(node, field(node, "value") or node, code.spelling(field(node, "name")))
        if node.type == "keyword_argument"
        else Argument(node, items(node)[0], spread=True)
        if node.type.endswith("_splat")
        else Argument(node, node)
        for node in listed
    )
    outer = next((parent for _, parent in climb(call) if parent.type != "parenthesized_expression"), None)
    return Call(
        call, callee, brackets, arguments, awaited=outer if outer is not None and outer.type == "await" else None
    )


def signature(binding: Binding) -> Signature | None:
    code, function = binding.code, binding.declaration
    if function.type != "function_definition":
        return None
    parameters: list[Parameter] = []
    rest = rest_keywords = None
    by_position = True
    for node in items(field(function, "parameters")):
        name = field(node, "name") or (items(node)[0] if node.type == "typed_parameter" else node)
        if node.type == "positional_separator":
            parameters = [parameter._replace(by_keyword=False) for parameter in parameters]
        elif name.type == "dictionary_splat_pattern":
            rest_keywords = code.spelling(items(name)[0])
        elif name.type in ("list_splat_pattern", "keyword_separator"):
            rest, by_position = code.spelling(items(name)[0]) if items(name) else None, False
        else:
            parameters.append(
                Parameter(code.spelling(name), code.spelling(field(node, "value")) or None, by_position, True)
            )
    decorators = grammar.decorators(code, function)
    is_bound = (
        next(scopes.scopes_around(code, function)).type == "class_definition" and "staticmethod" not in decorators
    )
    is_async = function.children[0].type == "async" and not any(node.type == "yield" for node in _own_nodes(function))
    promises = re.match(
        r"[\"']?(?:\w+\.)*(?:Awaitable|Coroutine|Future|Task)\b", code.spelling(field(function, "return_type"))
    )
    return Signature(
        tuple(parameters[is_bound:]),
        rest,
        rest_keywords,
        is_async or bool(promises),
        is_bound and "classmethod" not in decorators,
    )


def _own_nodes(function: Node) -> Iterator[Node]:
    return descendants(field(function, "body") or function, stop=grammar.FUNCTIONS)


def returned_call(binding: Binding) -> Call | None:
    code, function = binding.code, binding.declaration
    harmless = ("staticmethod", "classmethod", "overload", "override")
    if function.type != "function_definition" or any(
        "deprecat" not in name.lower() and name not in harmless for name in grammar.decorators(code, function)
    ):
        return None
    body = [one for one in items(field(function, "body")) if not _only_warns(code, one)]
    if len(body) != 1 or body[0].type != "return_statement" or not items(body[0]):
        return None
    value = items(body[0])[0]
    if (value.type == "await") != (function.children[0].type == "async"):
        return None
    value = items(value)[0] if value.type == "await" else value
    callee = field(value, "function") if value.type == "call" else None
    return call_at(code, callee) if callee else None


def _only_warns(code: Code, statement: Node) -> bool:
    if statement.type in grammar.IMPORTS:
        return True
    value = items(statement)[0] if statement.type == "expression_statement" else statement
    if value.type != "call":
        return value.type in grammar.STRINGS
    name, text = called_name(code, value), code.spelling(value).lower()
    return (
        name.endswith("warnings.warn")
        or name == "warn"
        or "deprecat" in name.lower()
        or ("deprecat" in text and bool(re.search(r"warn|log|print", name)))
    )


def has_effects(code: Code, node: Node) -> bool:
    return node.type != "lambda" and any(one.type in _EFFECTS for one in descendants(node, stop=("lambda",)))


def is_constant(code: Code, node: Node) -> bool:
    if node.type == "lambda":
        return True
    return all(
        one.type in _CONSTANTS
        for one in descendants(node)
        if one.named_child_count == 0 and one.type not in ("tuple", "list", "dictionary")
    )


def is_conditional(node: Node, top: Node) -> bool:
    for child, parent in climb(node):
        skips = parent.type == "boolean_operator" and child == field(parent, "right")
        branches = parent.type == "conditional_expression" and child != items(parent)[1]
        if skips or branches or parent.type == "lambda" or parent.type in grammar.COMPREHENSIONS:
            return True
    return False


def is_deferred(node: Node) -> bool:
    return enclosing(node, ("lambda", "generator_expression")) is not None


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


def requoted(text: str, code: Code, place: Node) -> str:
    string = enclosing(place, ("string",))
    quote = code.spelling(string.children[-1]) if string else ""
    return text.replace(quote, "'" if quote == '"' else '"') if len(quote) == 1 else text


def separator(code: Code, place: Node, opening: str) -> str:
    return ""


def comments_in(node: Node) -> list[Node]:
    return [one for one in descendants(node) if one.type == "comment"]


def is_list(node: Node) -> bool:
    return node.type in ("argument_list", "list", "tuple", "set", "dictionary")


def is_await(node: Node) -> bool:
    return node.type == "await"


def is_primary(node: Node) -> bool:
    return _strength(node) == _PRIMARY


def is_operand(place: Node) -> bool:
    outer = place.parent
    return (
        outer is not None
        and not is_list(outer)
        and outer.type not in ("keyword_argument", "pair", "parenthesized_expression")
    )


def can_await(code: Code, node: Node) -> bool:
    scope = next(
        one
        for one in scopes.scopes_around(code, node)
        if one.type not in grammar.COMPREHENSIONS - {"generator_expression"}
    )
    return scope.children[0].type == "async" or (scope == code.root and code.role == "notebook")


def names_in(code: Code, node: Node) -> Iterator[Node]:
    for one in descendants(node):
        parent = one.parent if one.type == "identifier" else None
        if (
            parent is not None
            and one != field(parent, "attribute")
            and not (parent.type == "keyword_argument" and one == field(parent, "name"))
        ):
            yield one
