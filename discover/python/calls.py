"""Python's calls and signatures."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.model.expressions import Either, Expr, Vague
from discover.model.signatures import Argument, Call, Parameter, Signature
from discover.python import grammar, scopes
from discover.python.expressions import annotation, expression
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile


def call_at(file: ParsedFile, callee: Node) -> Call | None:
    call = callee.parent
    if call is None or call.type != "call" or callee != field(call, "function"):
        return None
    brackets = field(call, "arguments")
    listed = items(brackets) if brackets is not None and brackets.type == "argument_list" else [brackets or call]
    arguments = tuple(
        Argument(node, field(node, "value") or node, file.spelling(field(node, "name")))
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


def signature(file: ParsedFile, function: Node) -> Signature:
    parameters: list[Parameter] = []
    rest = rest_keywords = None
    by_position = True
    for node in items(field(function, "parameters")):
        name = field(node, "name") or (items(node)[0] if node.type == "typed_parameter" else node)
        if node.type == "positional_separator":
            parameters = [parameter._replace(by_keyword=False) for parameter in parameters]
        elif name.type == "dictionary_splat_pattern":
            rest_keywords = file.spelling(items(name)[0])
        elif name.type in ("list_splat_pattern", "keyword_separator"):
            rest, by_position = file.spelling(items(name)[0]) if items(name) else None, False
        else:
            parameters.append(
                Parameter(
                    file.spelling(name),
                    file.spelling(field(node, "value")) or None,
                    by_position,
                    True,
                    annotation(file, field(node, "type")),
                )
            )
    decorators = grammar.decorators(file, function)
    is_bound = (
        next(scopes.scopes_around(file, function)).type == "class_definition" and "staticmethod" not in decorators
    )
    is_async = function.children[0].type == "async" and not any(node.type == "yield" for node in _own_nodes(function))
    promises = re.match(
        r"[\"']?(?:\w+\.)*(?:Awaitable|Coroutine|Future|Task)\b", file.spelling(field(function, "return_type"))
    )
    return Signature(
        tuple(parameters[is_bound:]),
        rest,
        rest_keywords,
        returns(file, function),
        is_async or bool(promises),
        is_bound and "classmethod" not in decorators,
    )


def _own_nodes(function: Node) -> Iterator[Node]:
    return descendants(field(function, "body") or function, stop=grammar.FUNCTIONS)


def returns(file: ParsedFile, function: Node) -> Expr:
    if declared := field(function, "return_type"):
        return annotation(file, declared)
    body = descendants(field(function, "body") or function, stop=grammar.FUNCTIONS | {"class_definition"})
    returned = [items(node)[0] for node in body if node.type == "return_statement" and items(node)]
    return Either(tuple(expression(file, node) for node in returned)) if returned else Vague.UNKNOWN
