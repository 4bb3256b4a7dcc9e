"""Logical lines, from the text alone: a line end inside brackets or a string ends nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.regexes import regex

_TOKEN = regex(
    rb"""(?P<quote>\"{3}|'{3})(?:\\.|.)*?(?P=quote)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\\r?\n"""
    rb"|(?P<opening>[(\[{])|(?P<closing>[)\]}])|(?P<line_end>(?:#[^\n]*)?(?:\n|\Z))",
    re.DOTALL,
)
_INDENT = regex(rb"[ \t]*")


class Line(NamedTuple):
    start: int
    end: int
    breaks: list[tuple[int, int]]  # the line ends inside its brackets, each with the comment before it


def line_from(text: bytes, start: int) -> Line:
    depth, breaks = 0, []
    for token in _TOKEN.finditer(text, start):
        match token.lastgroup:
            case "opening":
                depth += 1
            case "closing":
                depth -= 1
            case "line_end" if depth > 0:
                breaks.append(token.span())
            case "line_end":
                return Line(start, token.end(), breaks)
    return Line(start, len(text), [])  # a bracket is never closed


def logical_lines(text: bytes) -> Iterator[Line]:
    start = 0
    while start < len(text):
        line = line_from(text, start)
        yield line
        start = line.end


def indent_at(text: bytes, line_start: int) -> bytes:
    indent = _INDENT.match(text, line_start)
    assert indent is not None
    return indent[0]
