"""The code of doctests, in docstrings and in text files."""

from __future__ import annotations

from functools import partial

from tree_sitter import Node

from discover.memo import memoized
from discover.python import grammar
from discover.regexes import regex
from discover.syntax.injections import Escape, Injection
from discover.syntax.parsed_file import Form, ParsedFile

# A prompt may also stand right after the quotes that open a docstring.
_PROMPT = rb"""(?m)(?:^|(?<="{3})|(?<='{3}))(?P<indent>[ \t]*)(?P<prompt>>>>|\.\.\.)(?: |(?=\r?$))"""
_RAW_LINE = regex(_PROMPT + rb"(?P<code>[^\n]*\n?)")
# In a string that is not raw, a backslash takes the line end away, so the code goes on with no prompt.
_COOKED_LINE = regex(_PROMPT + rb"(?P<code>(?:\\\r?\n(?![ \t]*\.\.\. )|\\[^\r\n]|[^\n])*\n?)")
_ESCAPED = regex(rb"""\\([\\"'])""")


def examples(text: bytes, start: int, end: int, is_raw: bool = True) -> Injection:
    injection = Injection(text)
    last_end = -1
    for line in (_RAW_LINE if is_raw else _COOKED_LINE).finditer(text, start, end):
        # Dots that follow no code are part of the expected output.
        if line["prompt"] == b">>>" or line.start() == last_end:
            copy = injection.copy if is_raw else partial(_copy_unescaped, injection)
            copy(*line.span("code"), partial(_with_prompts, line["indent"]))
            last_end = line.end()
    return injection


def _copy_unescaped(injection: Injection, start: int, end: int, escape: Escape) -> None:
    for escaped in _ESCAPED.finditer(injection.host, start, end):
        injection.copy(start, escaped.start(), escape)
        injection.stand_in(escaped[1], *escaped.span(), escape)
        start = escaped.end()
    injection.copy(start, end, escape)


def _with_prompts(indent: bytes, code: bytes) -> bytes:
    return code.replace(b"\n", b"\n" + indent + b">>> ")


@memoized
def doctest_in(file: ParsedFile, string: Node) -> ParsedFile | None:
    start, end = grammar.inside_quotes(string)
    if file.form is Form.DOCTEST or file.text.find(b">>>", start, end) < 0:
        return None
    is_raw = "r" in file.spelling(string.children[0]).lower()
    return file.embedded(string, examples(file.text, start, end, is_raw), Form.DOCTEST)
