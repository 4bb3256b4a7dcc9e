"""The code of doctests, in docstrings and in text files."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.memo import memoized
from discover.syntax.injections import Injection
from discover.syntax.parsed_file import Form, ParsedFile

_PROMPT = re.compile(rb"""(?m)(?:^|(?<="{3})|(?<='{3}))([ \t]*)(>>>|\.\.\.)(?: |(?=\r?$))([^\n]*\n?)""")


def examples(text: bytes, start: int, end: int) -> Injection:
    injection = Injection(text)
    last_end = -1
    for match in _PROMPT.finditer(text, start, end):
        if match[2] == b">>>" or match.start() == last_end:
            prompt = b"\n" + match[1] + b">>> "
            injection.copy(*match.span(3), escape=lambda new, prompt=prompt: new.replace(b"\n", prompt))  # type: ignore[misc]
            last_end = match.end()
    return injection


@memoized
def doctest_in(file: ParsedFile, string: Node) -> ParsedFile | None:
    start, end = string.children[0].end_byte, string.children[-1].start_byte
    if file.form is Form.DOCTEST or file.text.find(b">>>", start, end) < 0:
        return None
    return file.embedded(string, examples(file.text, start, end), Form.DOCTEST)
