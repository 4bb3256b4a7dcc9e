"""The calls of JavaScript and TypeScript."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.signatures import HAS_TYPE_ARGUMENTS, Argument, Call
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile


def call_at(file: ParsedFile, callee: Node) -> Call | None:
    held = callee.parent if callee.parent is not None and callee.parent.type == "non_null_expression" else callee
    call = held.parent
    if call is not None and call.type == "await_expression":
        # The grammar reads `await f<T>(x)` as a call of `await f`.
        outer = call_at(file, call)
        return outer and outer._replace(callee=callee, awaited=outer.node, unusual=HAS_TYPE_ARGUMENTS)
    if call is None or not is_callee(held):
        return None
    brackets = field(call, "arguments")
    if brackets is not None and brackets.type != "arguments":
        return None  # a tagged template
    return Call(
        node=call,
        callee=callee,
        brackets=brackets or call,
        arguments=tuple(map(_argument, items(brackets))),
        constructs=call.type == "new_expression",
        awaited=_await_around(call),
        unusual=_why_unusual(file, call),
    )


def is_callee(node: Node) -> bool:
    call = node.parent
    if call is None or call.type not in ("call_expression", "new_expression"):
        return False
    return node in (field(call, "function"), field(call, "constructor"))


def _argument(node: Node) -> Argument:
    if node.type == "spread_element":
        return Argument(node, items(node)[0], spread=True)
    return Argument(node, node)


def _await_around(call: Node) -> Node | None:
    outer = next((parent for _, parent in climb(call) if parent.type != "parenthesized_expression"), None)
    return outer if outer is not None and outer.type == "await_expression" else None


def _why_unusual(file: ParsedFile, call: Node) -> str:
    brackets = field(call, "arguments") or call
    if b"?." in file.text[call.start_byte : brackets.start_byte]:
        return "it is an optional call, which a template could not skip"
    is_set_aside = file.text.endswith(b")>", 0, brackets.start_byte)  # the grammar cannot read `<typeof import("x")>`
    return HAS_TYPE_ARGUMENTS if field(call, "type_arguments") or (is_set_aside and brackets != call) else ""
