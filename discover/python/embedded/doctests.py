"""The code of doctests, in docstrings and in text files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from tree_sitter import Node

from discover.memo import memoized
from discover.python import grammar
from discover.regexes import regex
from discover.syntax.injections import Escape, Injection, may_have_examples
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.source import Source

# A prompt may also stand right after the quotes that open a docstring.
_PROMPT = rb"""(?m)(?:^|(?<="{3})|(?<='{3}))(?P<indent>[ \t]*)(?P<prompt>>>>|\.\.\.)(?: |(?=\r?$))"""
_RAW_LINE = regex(_PROMPT + rb"(?P<code>[^\n]*\n?)")
# In a string that is not raw, a backslash takes the line end away, so the code goes on with no prompt.
_COOKED_LINE = regex(_PROMPT + rb"(?P<code>(?:\\\r?\n(?![ \t]*\.\.\. )|\\[^\r\n]|[^\n])*\n?)")
# Sphinx runs these blocks too. The lines of options that they start with are no code.
_BLOCK = regex(
    rb"""(?mx) ^(?P<outer>[ \t]*) \.\.[ ]test(?:code|setup|cleanup):: (?P<groups>.*)\n (?:[ \t]+:.*\n)*
    (?P<code> (?: (?:[ \t]*\r?\n)* (?P=outer)[ \t]+ \S.*\n? )+ )"""
)
_BLOCK_LINE = regex(rb"(?m)^(?P<indent>[ \t]*)\S.*\n?")
_ESCAPED = regex(rb"""\\([\\"'])""")

_Line: TypeAlias = tuple[tuple[int, int], bytes]  # the span of its code, and what starts a further line


@memoized
def has_several_groups(source: Source) -> bool:
    """Sphinx runs each group of blocks in a namespace of its own."""
    groups = {group.strip() for block in _BLOCK.finditer(source.text) for group in block["groups"].split(b",")}
    return len({group or b"default" for group in groups} - {b"*"}) > 1


def examples(text: bytes, start: int, end: int, is_raw: bool = True) -> Injection:
    injection = Injection(text)
    copy = injection.copy if is_raw else partial(_copy_unescaped, injection)
    lines = (*_prompted(text, start, end, is_raw), *_in_blocks(text, start, end))
    for (first, last), margin in sorted(lines):
        copy(first, last, partial(_with_margin, margin))
    return injection


def _prompted(text: bytes, start: int, end: int, is_raw: bool) -> Iterator[_Line]:
    last_end = -1
    for line in (_RAW_LINE if is_raw else _COOKED_LINE).finditer(text, start, end):
        # Dots that follow no code are part of the expected output.
        if line["prompt"] == b">>>" or line.start() == last_end:
            yield line.span("code"), line["indent"] + b">>> "
            last_end = line.end()


def _in_blocks(text: bytes, start: int, end: int) -> Iterator[_Line]:
    for block in _BLOCK.finditer(text, start, end):
        lines = list(_BLOCK_LINE.finditer(text, *block.span("code")))
        if any(text.startswith(b">>>", line.end("indent")) for line in lines):
            continue  # it is read by its prompts
        margin = min((line["indent"] for line in lines), key=lambda indent: len(indent.expandtabs()))
        for line in lines:
            first = line.start() + len(margin) if line["indent"].startswith(margin) else line.end("indent")
            yield (first, line.end()), margin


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
    if file.form is Form.DOCTEST or not may_have_examples(file.text[start:end]):
        return None
    is_raw = "r" in file.spelling(string.children[0]).lower()
    return file.embedded(string, examples(file.text, start, end, is_raw), Form.DOCTEST)
