"""Python's calls and signatures."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.expressions import Either, Expr, Many, Vague
from discover.model.signatures import Argument, Call, Parameter, Signature
from discover.python import grammar, scopes
from discover.python.annotations import annotation
from discover.python.expressions import expression
from discover.regexes import regex
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_AWAITABLE = regex(r"""["']?(?:\w+\.)*(?:Awaitable|Coroutine|Future|Task)\b""")


def call_at(file: ParsedFile, callee: Node) -> Call | None:
    if not grammar.is_field(callee, "call", "function"):
        return None
    call = grammar.parent_of(callee)
    brackets = field(call, "arguments")
    is_list = brackets is not None and brackets.type == "argument_list"
    listed = items(brackets) if is_list else grammar.positional(call)
    outer = next(parent for _, parent in climb(call) if parent.type != "parenthesized_expression")
    awaited = outer if outer.type == "await" else None
    return Call(call, callee, brackets, tuple(_argument(file, node) for node in listed), awaited=awaited)


def _argument(file: ParsedFile, node: Node) -> Argument:
    match node.type:
        case "keyword_argument":
            return Argument(node, items(node)[-1], file.spelling(field(node, "name")))
        case "list_splat" | "dictionary_splat":
            return Argument(node, items(node)[0], spread=True)
    return Argument(node, node)


def signature(file: ParsedFile, function: Node) -> Signature:
    """As its callers see it: a method's has no `self`."""
    written = _as_written(file, function)
    is_bound = takes_receiver(file, function)
    return written._replace(
        parameters=written.parameters[1:] if is_bound else written.parameters,
        returns=returns(file, function),
        is_async=_is_awaitable(file, function),
        takes_receiver=is_bound and "classmethod" not in grammar.decorators(file, function),
    )


def _as_written(file: ParsedFile, function: Node) -> Signature:
    parameters: list[Parameter] = []
    rest = rest_keywords = None
    by_position = True
    for node in items(field(function, "parameters")):
        target = items(node)[0] if node.type == "typed_parameter" else field(node, "name") or node
        name = file.spelling(target).lstrip("* ")
        match target.type:
            case "positional_separator":
                parameters = [parameter._replace(by_keyword=False) for parameter in parameters]
            case "list_splat_pattern" | "keyword_separator":
                rest, by_position = name or None, False
            case "dictionary_splat_pattern":
                rest_keywords = name
            case _:
                default = file.spelling(field(node, "value")) or None
                declared = annotation(file, field(node, "type"))
                parameters.append(Parameter(name, default, by_position, by_keyword=True, type=declared))
    return Signature(tuple(parameters), rest, rest_keywords)


def takes_receiver(file: ParsedFile, function: Node) -> bool:
    """Whether its first parameter is the instance or the class."""
    is_method = scopes.scope_of(file, function).type == "class_definition"
    return is_method and "staticmethod" not in grammar.decorators(file, function)


def _is_awaitable(file: ParsedFile, function: Node) -> bool:
    if grammar.is_async(function):
        return not any(node.type == "yield" for node in _own_nodes(function))
    return _AWAITABLE.match(file.spelling(field(function, "return_type"))) is not None


def _own_nodes(function: Node) -> Iterator[Node]:
    return descendants(field(function, "body") or function, stop=grammar.FUNCTIONS)


def returns(file: ParsedFile, function: Node) -> Expr:
    if declared := field(function, "return_type"):
        return annotation(file, declared)
    if grammar.decorators(file, function) == ["fixture"] and (yielded := _yielded(file, function)):
        return Many(Either(yielded))
    statements = (node for node in _own_nodes(function) if node.type == "return_statement")
    values = tuple(expression(file, value) for statement in statements for value in items(statement))
    return Either(values) if values else Vague.UNKNOWN


def _yielded(file: ParsedFile, function: Node) -> tuple[Expr, ...]:
    steps = (node for node in _own_nodes(function) if node.type == "yield")
    return tuple(Vague.UNKNOWN if node.child_count != 2 else expression(file, node.children[1]) for node in steps)
