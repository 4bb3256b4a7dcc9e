"""The code of doctests, in docstrings and in text files."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, View, per_code
from discover.python import grammar

_PROMPT = re.compile(rb"""(?m)(?:^|(?<="{3})|(?<='{3}))([ \t]*)(>>>|\.\.\.)(?: |(?=\r?$))([^\n]*\n?)""")


def examples(text: bytes, start: int, end: int) -> View:
    view = View(text)
    last_end = -1
    for match in _PROMPT.finditer(text, start, end):
        if match[2] == b">>>" or match.start() == last_end:
            prompt = b"\n" + match[1] + b">>> "
            view.copy(*match.span(3), escape=lambda new, prompt=prompt: new.replace(b"\n", prompt))  # type: ignore[misc]
            last_end = match.end()
    return view


@per_code
def doctest_in(code: Code, string: Node) -> Code | None:
    start, end = string.children[0].end_byte, string.children[-1].start_byte
    if code.role == "doctest" or code.text.find(b">>>", start, end) < 0:
        return None
    return Code(code.source, code.repository, grammar.parse, examples(code.text, start, end), (code, string), "doctest")
