"""Parsing with tree-sitter, and telling which parts of a tree can be trusted."""

from __future__ import annotations

import mmap
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise

from tree_sitter import Language, Node, Parser, Tree

from discover.memo import memoized
from discover.regexes import regex
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import Form, Parse, ParsedFile, StandIn

_LONE_CR = regex(rb"\r(?!\n)")
_WORD = regex(rb"[\w$]*")
_TREE_BYTES_PER_BYTE = 120  # dense code, such as a long list of numbers
_TREE_BYTES_AT_LEAST = 8_000_000


def parser_for(wheel: str, entry: str = "language") -> Parser:
    """A new one each time, since threads cannot share it."""
    return Parser(_grammar(wheel, entry))


@cache
def _grammar(wheel: str, entry: str) -> Language:
    return Language(getattr(import_module(wheel), entry)())


def with_line_feeds(text: bytes) -> bytes:
    """The grammars do not take a carriage return by itself for a line end."""
    return _LONE_CR.sub(b"\n", text) if b"\r" in text else text


def parse_with(file: ParsedFile, parser: Parser) -> Parse:
    text = with_line_feeds(file.text)
    earlier, file.earlier = file.earlier, None
    if earlier is None or earlier.tree.language != parser.language:  # a file may have gained `@flow`
        return Parse(parsed(parser, text))
    if not earlier.stand_ins:
        return Parse(parsed(parser, text, earlier.tree))
    tree = parsed(parser, with_stand_ins(text, earlier.stand_ins), earlier.tree)
    return Parse(parsed(parser, text)) if tree.root_node.has_error else repaired_parse(tree, earlier.stand_ins)


def parsed(parser: Parser, text: bytes, earlier: Tree | None = None) -> Tree:
    # tree-sitter does not look at what an allocation returns. Here a lack of memory is still an error with a name.
    mmap.mmap(-1, _TREE_BYTES_AT_LEAST + len(text) * _TREE_BYTES_PER_BYTE, flags=mmap.MAP_PRIVATE).close()
    return parser.parse(text, earlier) if earlier else parser.parse(text)


def to_be_read_again(tree: Tree, spans: Iterable[tuple[int, int]]) -> Tree | None:
    """For a text that differs only in these spans. The parser keeps the rest of the tree."""
    if tree.root_node.has_error:
        return None
    edited, root = tree.copy(), tree.root_node
    for node in (root.named_descendant_for_byte_range(*span) or root for span in spans):
        edited.edit(node.start_byte, node.end_byte, node.end_byte, node.start_point, node.end_point, node.end_point)
    return edited


def repaired_parse(tree: Tree, stand_ins: Sequence[StandIn]) -> Parse:
    hidden = tuple((start, start + len(text)) for start, text in stand_ins if text.isspace())
    return Parse(tree, is_repaired=True, hidden=hidden, stand_ins=tuple(stand_ins))


def with_stand_ins(text: bytes, stand_ins: Sequence[StandIn]) -> bytes:
    changed = bytearray(text)
    for start, stand_in in stand_ins:
        changed[start : start + len(stand_in)] = stand_in
    return bytes(changed)


@memoized
def syntax_errors(file: ParsedFile) -> list[Node]:
    errors = []
    pending = [file.root] if file.root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or not broken:
            errors.append(node)
        pending.extend(broken)
    return errors


def is_broken(file: ParsedFile, node: Node) -> bool:
    """Whether a syntax error is so close that the tree around the node cannot be trusted."""
    row = node.start_point.row
    for error in syntax_errors(file):
        if error == file.root:
            # Recovery gave up on the file, but the statements before the first stray token are whole.
            stray = next((child for child in error.children if not child.is_named or child.has_error), error)
            if row >= stray.start_point.row:
                return True
        elif contains(error, node) or row in (error.start_point.row, error.end_point.row):
            return True
    return False


def reuse_tree(old: ParsedFile, new: ParsedFile, copies: Sequence[tuple[int, int, int]]) -> None:
    """Let the parser keep what an edit did not touch. A copy is (old start, new start, length)."""
    is_in_order = all(left[0] + left[2] <= right[0] for left, right in pairwise(copies))
    is_plain = old.injection is None and old.form is Form.MODULE and old.path == new.path and b"\r" not in old.text
    if not (is_in_order and is_plain and old.is_parsed) or old.root.has_error:
        return
    tree = old.parse.tree.copy()
    ends = [(0, 0), *((old_start + length, start + length) for old_start, start, length in copies)]
    starts = [*((old_start, start) for old_start, start, _ in copies), (len(old.text), len(new.text))]
    # A repair holds where only names have changed around it.
    stand_ins = tuple(
        StandIn(at - old_start + start, text)
        for old_start, start, length in copies
        for at, text in old.parse.stand_ins
        if old_start <= at <= old_start + length - len(text)
    )
    only_renames = all(_WORD.fullmatch(new.text, left[1], right[1]) for left, right in zip(ends, starts, strict=True))
    if old.parse.is_repaired and not (only_renames and 0 < len(stand_ins) == len(old.parse.stand_ins)):
        return
    # From the end, so that the points of each edit are still those of the old text.
    for (old_from, new_from), (old_to, new_to) in reversed(list(zip(ends, starts, strict=True))):
        text = new.text[new_from:new_to]
        if text or old_to > old_from:
            row, column = old.source.point(old_from)
            end = (
                (row + text.count(b"\n"), len(text.rpartition(b"\n")[2]))
                if b"\n" in text
                else (row, column + len(text))
            )
            tree.edit(old_from, old_to, old_from + len(text), (row, column), old.source.point(old_to), end)
    new.earlier = Parse(tree, stand_ins=stand_ins)
