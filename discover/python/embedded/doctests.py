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
# Sphinx runs these blocks too. The lines of options that they start with are no code.
_BLOCK = regex(
    rb"""(?mx) ^(?P<outer>[ \t]*) \.\.[ ]test(?:code|setup|cleanup):: .*\n (?:[ \t]+:.*\n)* (?:[ \t]*\r?\n)*
    (?P<code> (?P<indent>(?P=outer)[ \t]+) \S.*\n? (?: (?:[ \t]*\r?\n)* (?P=indent) .*\n? )* )"""
)
_ESCAPED = regex(rb"""\\([\\"'])""")


def examples(text: bytes, start: int, end: int, is_raw: bool = True) -> Injection:
    injection = Injection(text)
    for block in _BLOCK.finditer(text, start, end) if is_raw else ():
        _copy_prompted(injection, start, block.start(), is_raw)
        _copy_block(injection, *block.span("code"), block["indent"])
        start = block.end()
    _copy_prompted(injection, start, end, is_raw)
    return injection


def _copy_block(injection: Injection, start: int, end: int, indent: bytes) -> None:
    for line in injection.host[start:end].splitlines(keepends=True):
        first = start + len(indent) if line.startswith(indent) else start
        start += len(line)
        injection.copy(first, start, partial(_with_margin, indent))


def _copy_prompted(injection: Injection, start: int, end: int, is_raw: bool) -> None:
    last_end = -1
    for line in (_RAW_LINE if is_raw else _COOKED_LINE).finditer(injection.host, start, end):
        # Dots that follow no code are part of the expected output.
        if line["prompt"] == b">>>" or line.start() == last_end:
            copy = injection.copy if is_raw else partial(_copy_unescaped, injection)
            copy(*line.span("code"), partial(_with_margin, line["indent"] + b">>> "))
            last_end = line.end()


def _copy_unescaped(injection: Injection, start: int, end: int, escape: Escape) -> None:
    for escaped in _ESCAPED.finditer(injection.host, start, end):
        injection.copy(start, escaped.start(), escape)
        injection.stand_in(escaped[1], *escaped.span(), escape)
        start = escaped.end()
    injection.copy(start, end, escape)


def _with_margin(margin: bytes, code: bytes) -> bytes:
    return code.replace(b"\n", b"\n" + margin)


@memoized
def doctest_in(file: ParsedFile, string: Node) -> ParsedFile | None:
    start, end = grammar.inside_quotes(string)
    if file.form is Form.DOCTEST or file.text.find(b">>>", start, end) < 0:
        return None
    is_raw = "r" in file.spelling(string.children[0]).lower()
    return file.embedded(string, examples(file.text, start, end, is_raw), Form.DOCTEST)
