"""The calls and signatures of JavaScript and TypeScript."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.expressions import expression, type_of
from discover.model.expressions import Either, Expr
from discover.model.signatures import Argument, Call, Parameter, Signature
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile


def call_at(file: ParsedFile, callee: Node) -> Call | None:
    held = callee.parent if callee.parent is not None and callee.parent.type == "non_null_expression" else callee
    call = held.parent
    # The grammar reads `await f<T>(x)` as a call of `await f`.
    if call is not None and call.type == "await_expression" and call.parent and call == field(call.parent, "function"):
        found = call_at(file, call)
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
    if b"?." in file.text[call.start_byte : (brackets or call).start_byte]:
        unusual = "it is an optional call, which a template could not skip"
    awaited = outer if outer is not None and outer.type == "await_expression" else None
    return Call(call, callee, brackets or call, arguments, call.type == "new_expression", awaited, unusual)


def signature(file: ParsedFile, function: Node) -> Signature:
    parameters, rest = [], None
    for node in items(field(function, "parameters")) or list(filter(None, [field(function, "parameter")])):
        name = field(node, "pattern") or field(node, "left") or node
        default = file.spelling(field(node, "value") or field(node, "right")) or None
        if name.type == "rest_pattern":
            rest = file.spelling(items(name)[0])
        elif name.type != "this":
            parameters.append(
                Parameter(
                    file.spelling(name),
                    default or ("undefined" if node.type == "optional_parameter" else None),
                    type=type_of(file, field(node, "type")),
                )
            )
    body = file.spelling(field(function, "body"))
    rest = rest or ("arguments" if re.search(r"\barguments\b", body) else None)
    promises = re.match(r":?\s*Promise(?:Like)?<", file.spelling(field(function, "return_type"))) or re.match(
        r"\{?\s*(?:return\s+)?(?:new Promise|Promise\.)", body
    )
    is_async = (grammar.has_token(function, "async") and not grammar.has_token(function, "*")) or bool(promises)
    return Signature(tuple(parameters), rest, None, _returns(file, function), is_async, strict=grammar.is_typed(file))


def _returns(file: ParsedFile, function: Node) -> Expr:
    body = field(function, "body")
    if body is None or field(function, "return_type"):
        return type_of(file, field(function, "return_type"))
    if body.type != "statement_block":
        return expression(file, body)
    returned = [items(part) for part in descendants(body, stop=grammar.FUNCTIONS) if part.type == "return_statement"]
    return Either(tuple(expression(file, value[0]) for value in returned if value))
