"""Parsing with tree-sitter, with a second try at valid code that its grammars reject."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser, Tree

from discover.code import Code

_LONE_CR = re.compile(rb"\r(?!\n)")


@cache
def parser_for(wheel: str, entry: str = "language") -> Parser:
    return Parser(Language(getattr(import_module(wheel), entry)()))


def parse(code: Code, parser: Parser, blanks: Sequence[bytes] = (), misread: bool = False) -> Tree:
    """Parse the code. If that fails, blank what the groups of the patterns match and try again: offsets stay.

    `misread`: the code holds something that the grammar gets wrong without reporting an error.
    """
    text = _LONE_CR.sub(b"\n", code.text) if b"\r" in code.text else code.text
    previous, code.previous_tree = code.previous_tree, None
    tree = parser.parse(text, previous) if previous else parser.parse(text)
    if not (tree.root_node.has_error or misread):
        return tree
    repaired = bytearray(text)
    code.blanks = []
    for pattern in blanks:
        for match in re.finditer(pattern, bytes(repaired)):
            for group in range(1, len(match.groups()) + 1):
                start, end = match.span(group)
                if start >= 0 and not _is_text(tree, start):
                    repaired[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])
                    code.blanks.append((start, end))
    if repaired == text:
        return tree
    code.memo["repaired"] = True
    return parser.parse(bytes(repaired))


def _is_text(tree: Tree, offset: int) -> bool:
    """Whether the offset is inside one long token, such as a string or a comment."""
    node = tree.root_node.descendant_for_byte_range(offset, offset + 1)
    return node is not None and not node.is_error and node.child_count == 0 and node.start_byte < offset - 1
