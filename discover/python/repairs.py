"""Valid Python that tree-sitter rejects or misreads. The parser is given other bytes for it, at the same offsets."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node, Tree

from discover.python import grammar
from discover.python.lines import indent_at, line_from, logical_lines
from discover.regexes import regex
from discover.syntax.parsed_file import Parse, ParsedFile, StandIn
from discover.syntax.parser import parse_with, parsed, to_be_read_again, with_line_feeds, with_stand_ins

_TYPE_CALL = regex(rb"type(?=[ \t]*[(\[])")
_STARRED_PATH = regex(rb"\*(?=[\w(\[\"'])")
_GENERIC = regex(rb"(?m)^[ \t]*(?:async[ \t]+def|def|class|type)[ \t]+[\w\x80-\xff]+[ \t]*\[")
_IN_TYPE_PARAMETERS = regex(rb"(?P<opening>[(\[{])|(?P<closing>[)\]}])|(?P<default>=)|#[^\n]*")
_LAZY_IMPORT = regex(rb"(?m)^[ \t]*(lazy[ \t]+(import|from))\b")


def parse(file: ParsedFile) -> Parse:
    return repaired(parse_with(file, grammar.parser()).tree, with_line_feeds(file.text))


def repaired(tree: Tree, text: bytes) -> Parse:
    """The tree is that of the text as it is."""
    if rejected := tree.root_node.has_error and [*_continuations(text), *_type_defaults(text), *_lazy_imports(text)]:
        text = with_stand_ins(text, rejected)
        tree = parsed(grammar.parser(), text)
    if misread := [*_type_calls(tree.root_node, text), *_starred_paths(tree.root_node, text)]:
        earlier = to_be_read_again(tree, ((start, start + len(stand_in)) for start, stand_in in misread))
        tree = parsed(grammar.parser(), with_stand_ins(text, misread), earlier)
    return Parse(tree, is_repaired=bool(rejected or misread))


def _continuations(text: bytes) -> Iterator[StandIn]:
    """Inside brackets a line may be indented less than its block, which the grammar takes for the block's end."""
    for line in logical_lines(text):
        depth = len(indent_at(text, line.start).expandtabs())
        if any(len(indent_at(text, end).expandtabs()) < depth for _, end in line.breaks if text[end] not in b"\r\n"):
            yield from (StandIn(start, b" " * (end - start)) for start, end in line.breaks)


def _type_defaults(text: bytes) -> Iterator[StandIn]:
    """`class Box[T = int]` is read as `class Box[T : int]`, where `int` has the same scope."""
    for head in _GENERIC.finditer(text):
        depth = 1
        for token in _IN_TYPE_PARAMETERS.finditer(text, head.end(), line_from(text, head.start()).end):
            depth += {"opening": 1, "closing": -1}.get(token.lastgroup or "", 0)
            if depth == 0:
                break
            if depth == 1 and token["default"]:
                yield StandIn(token.start(), b":")


def _lazy_imports(text: bytes) -> Iterator[StandIn]:
    """`lazy from a import b` is read as a plain import that begins where `lazy` does."""
    return (StandIn(head.start(1), head[2].ljust(len(head[1]))) for head in _LAZY_IMPORT.finditer(text))


def _type_calls(root: Node, text: bytes) -> Iterator[StandIn]:
    """The grammar takes `type(mock).name = value` for a `type` statement."""
    for word in _TYPE_CALL.finditer(text):
        node = root.descendant_for_byte_range(*word.span())
        if node is not None and node.type == "type" and not node.is_named:
            yield StandIn(word.start(), b"name")


def _starred_paths(root: Node, text: bytes) -> Iterator[StandIn]:
    """The grammar takes `[*auth.old()]` for `[(*auth).old()]`. A sign binds as the star should."""
    for star in _STARRED_PATH.finditer(text):
        node = root.descendant_for_byte_range(*star.span())
        splat = node.parent if node is not None and node.type == "*" else None
        if splat is not None and splat.type == "list_splat" and _is_operand(splat):
            yield StandIn(star.start(), b"~")


def _is_operand(splat: Node) -> bool:
    outer = grammar.parent_of(splat)
    return outer.type in ("attribute", "call", "subscript") and outer.start_byte == splat.start_byte
