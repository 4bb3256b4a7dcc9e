"""Lines of a diff, made safe for a terminal and coloured."""

from __future__ import annotations

from runner.reports.excerpts import Words
from runner.reports.terminal import printable

_COLOURS = {"-": "31", "+": "32"}


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def painted(sign: str, words: Words, has_colour: bool) -> str:
    if not has_colour:
        return sign + "".join(one_line(text) for text, _ in words)
    body = "".join(f"\x1b[7m{one_line(text)}\x1b[27m" if is_marked else one_line(text) for text, is_marked in words)
    return f"\x1b[{_COLOURS[sign]}m{sign}{body}\x1b[0m" if sign in _COLOURS else sign + body
