"""IPython's own syntax in a notebook's cells, and what the parser is given in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.python.lines import line_from
from discover.regexes import regex

# These run the rest of their line, or of their cell, as Python.
_RUNS_PYTHON = regex(
    rb"%%?(?:time|timeit|prun|lprun|mprun|memit|capture|debug|snakeviz)\b(?:[ \t]+--?[\w-]+(?:[ \t]+\d+)?)*[ \t]*"
)
# These take no Python: a shell command, a package's name, or text in another language.
_TAKES_TEXT = regex(
    rb"!|%(?:pip|conda|uv|cd|ls|cat|mkdir|pwd|env|matplotlib|load_ext|reload_ext|autoreload|config|sql|run)\b"
    rb"|%%(?:bash|sh|script|html|HTML|markdown|latex|svg|js|javascript|sql|perl|ruby|R)\b"
)
# Unless they fill in a variable, as `!echo {old()}` and `!echo $old` do, or start Python themselves.
_REACHES_PYTHON = regex(rb"\{\w|\$\w|\bpython[\d.]*[ \t]+-[c \t]|\bpython[\d.]*[ \t]*(?:<<|\n)")
_MAGIC_LINE = regex(rb"[ \t]*(?P<target>[\w.,()\[\]\"' ]+= *)?(?P<magic>(?:!(?!=)|%+[a-zA-Z])(?:\\\r?\n|[^\n])*)\n?")
_HELP_LINE = regex(rb"[ \t]*(?:(?P<before>\?\??)[\w.]+|[\w.]+(?P<after>\?\??))[ \t]*(?:\r?\n|\Z)")


class Mask(NamedTuple):
    start: int
    text: bytes  # Python of the same length
    is_hidden: bool = False  # what it covers may use any name


def masks(cell: bytes) -> Iterator[Mask]:
    start = len(cell) - len(cell.lstrip())
    if cell.startswith(b"%%", start) and not _RUNS_PYTHON.match(cell, start):
        yield _foreign(start, cell[start:], lead=b"")
        return
    start = 0
    while start < len(cell):
        if line := _MAGIC_LINE.match(cell, start):
            yield _magic(line)
        elif line := _HELP_LINE.match(cell, start):
            yield _help(line)
        start = line.end() if line else line_from(cell, start).end


def _magic(line: re.Match[bytes]) -> Mask:
    start, magic = line.start("magic"), line["magic"]
    head = _RUNS_PYTHON.match(magic)
    if head is None:
        return _foreign(start, magic, lead=b"0")
    has_code = bool(magic[head.end() :].strip())
    # `t = %timeit -o f()` is read as `t = 0; f()`.
    return Mask(start, (b"0;" if has_code else b"0").ljust(head.end()))


def _help(line: re.Match[bytes]) -> Mask:
    """`old?` and `?old` read the name."""
    if line["before"]:
        return Mask(line.start("before"), b"~" * len(line["before"]))
    return Mask(line.start("after"), b" " * len(line["after"]))


def _foreign(start: int, text: bytes, lead: bytes) -> Mask:
    """Plain text is read as a comment. Anything else is hidden, so that a name in it is unsure."""
    is_text = _TAKES_TEXT.match(text) is not None and not _REACHES_PYTHON.search(text)
    filler = re.sub(rb"[^\n]", b"#" if is_text else b" ", text[len(lead) :])
    return Mask(start, lead + filler, is_hidden=not is_text)
