"""Asking TypeScript about a key in what a test expects. Matchers take anything, so the actual value has to tell."""

from __future__ import annotations

import json
from zlib import crc32

from tree_sitter import Node

from discover.javascript import assertions, grammar, members
from discover.javascript.declarations import declared_by
from discover.model.bindings import Binding
from discover.syntax.nodes import contains, field
from discover.syntax.parsed_file import ParsedFile
from discover.types.documents import Insertion, Inside, Probe, asking

_MATCHERS = ("expect.objectContaining", "expect.arrayContaining")


def about_expected(key: Binding) -> Probe | None:
    file, literal = key.file, key.declaration.parent
    if literal is None or literal.type != "object" or key.node.type in grammar.STRINGS:
        return None
    expected, path = _outermost(file, literal)
    access = f"{path}!.".encode()
    name = file.bytes_of(key.node)
    if actual := assertions.compared_with(file, expected):
        return _beside(actual, b"((" + file.bytes_of(actual) + b")" + access, name, b", ")
    call = grammar.call_taking(expected)
    expectation = assertions.expectation(file, field(call, "function") or expected)
    callback = _only_use(file, expectation.mock) if expectation else None
    if expectation is None or callback is None:
        return None
    # A function in the spy's place is given the types of the arguments that the spy gets.
    earlier = "".join(f"_{number}, " for number in range(grammar.arguments(call).index(expected) - expectation.skipped))
    return _beside(callback, f"((({earlier}_p) => _p".encode() + access, name, b") || ")


def _beside(value: Node, head: bytes, name: bytes, tail: bytes) -> Probe:
    """Several questions about one value nest, and each leaves its type as it is."""
    opening = Insertion(value.start_byte, head + name + tail)
    closing = Insertion(value.end_byte, b")", crc32(opening.text))  # one for each opening
    return asking("definition", Inside(opening, len(head)), opening, closing)


def _outermost(file: ParsedFile, literal: Node) -> tuple[Node, str]:
    """The whole expected value, and how the literal is reached from it."""
    value, path = literal, ""
    while (parent := value.parent) is not None:
        if parent.type == "pair" and parent.parent is not None:
            value, path = parent.parent, f"![{json.dumps(members.name_of(file, parent))}]{path}"
        elif parent.type == "array":
            value, path = parent, f"![0]{path}"
        elif (call := grammar.call_taking(value)) and grammar.callee(file, call) in _MATCHERS:
            value = call
        else:
            break
    return value, path


def _only_use(file: ParsedFile, spy: Node) -> Node | None:
    """Where the spy is handed to the code under test, if that is one place."""
    name = file.spelling(spy)
    tokens = [file.at(at, at + 1) for at in file.offsets(name)] if spy.type == "identifier" else []
    scopes = [own.scope for token in tokens if (own := declared_by(file, token)) and contains(own.scope, spy)]
    scope = max(scopes, key=lambda scope: scope.start_byte, default=None)
    reads = [token for token in tokens if contains(scope, token) and "identifier" in token.type]
    handed = [read for read in reads if _is_handed_on(file, read)]
    return handed[0] if len(handed) == 1 and handed[0].type == "identifier" else None


def _is_handed_on(file: ParsedFile, read: Node) -> bool:
    is_on_spy = read.parent is not None and read.parent.type == "member_expression"
    is_variable = read.type != "property_identifier"
    return is_variable and not (is_on_spy or declared_by(file, read) or assertions.is_subject(file, read))
