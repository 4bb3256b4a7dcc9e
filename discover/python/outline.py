"""Parsing a Python file without the bodies of the functions that have nothing to do with the run.

Parsing is half of a rename's time, and most functions never mention the name. What such a function
binds is local to it, so leaving it out changes no answer about the rest of the file. Whoever looks
into a body that was left out gets `NeedsWholeFile`, and the run starts over on whole files.
"""

from __future__ import annotations

import re
from bisect import bisect_left

from tree_sitter import Parser, Range, Tree

from discover.code import Code
from discover.python import grammar
from discover.python.dynamic import FAMILIES

_FUNCTION = re.compile(rb"\n( *+)(?:async )?def \w+\(.*:\n((?:\1 .*+\n| *+(?:#.*)?\n)*(?:\1 .*+))")
_REACH_OUT = ("global ", "nonlocal ", *(marker for family in FAMILIES for marker in family.MARKERS))


def parse(code: Code) -> Tree:
    if code.focus and not code.gaps and b"\r" not in code.text and b"\t" not in code.text:
        code.gaps = _gaps(code.text, (*code.focus, *map(str.encode, _REACH_OUT)))
    tree = _outline(code, grammar.parser()) if code.gaps else None
    if tree is None or tree.root_node.has_error:
        code.gaps = []
        return grammar.parse(code)
    return tree


def _gaps(text: bytes, words: tuple[bytes, ...]) -> list[int]:
    """The start and the end of each body that can be left out."""
    marks = sorted(match.start() for word in words if word in text for match in re.finditer(re.escape(word), text))
    gaps: list[int] = []
    for function in _FUNCTION.finditer(text):
        start, end = function.span()
        if bisect_left(marks, start) != bisect_left(marks, end):
            continue
        body = function[2].rstrip()
        last_line = body[body.rfind(b"\n") + 1 :]
        # A string or a continued line may go on at a lower indent, and then this is not the whole body.
        is_whole = not (body.count(b'"""') % 2 or body.count(b"'''") % 2 or body.endswith(b"\\"))
        if (
            is_whole
            and last_line != body
            and len(last_line) > _indent(body) > len(function[1])
            and not last_line.lstrip().startswith(b"#")
        ):
            gaps += (function.start(2), function.start(2) + len(body))
    return gaps


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" "))


def _outline(code: Code, parser: Parser) -> Tree:
    """Skip each gap up to its last line, which becomes one long name: the function still ends where it does."""
    text = bytearray(code.text)
    ranges = []
    at = row = 0
    for start, end in zip(code.gaps[::2], code.gaps[1::2], strict=True):
        last = text.rfind(b"\n", start, end) + 1
        text[last:end] = (b" " * _indent(code.text[start : start + 80])).ljust(end - last, b"_")
        rows = text.count(b"\n", at, start)
        ranges.append(Range((row, 0), (row + rows, 0), at, start))
        at, row = last, row + rows + text.count(b"\n", start, last)
    parser.included_ranges = [*ranges, Range((row, 0), (row + text.count(b"\n", at) + 1, 0), at, len(text))]
    try:
        previous, code.previous_tree = code.previous_tree, None
        return parser.parse(bytes(text), previous) if previous else parser.parse(bytes(text))
    finally:
        del parser.included_ranges
