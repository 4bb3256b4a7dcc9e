"""The code cells of a Jupyter notebook as one module, mapped back to the JSON strings that hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from discover.errors import BeyondLimit
from discover.syntax.injections import Injection

_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[\[\]{}:]')
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.", re.IGNORECASE)
# These magics run the rest of their line, or of their cell, as Python.
_RUNS_PYTHON = rb"%%?(?:time|timeit|prun|capture|debug)\b(?:[ \t]+-\w+(?:[ \t]+\d+)?)*[ \t]*"


def cells(text: bytes) -> Injection:
    try:
        notebook = json.loads(text)
        kinds = [cell["cell_type"] for cell in notebook["cells"]]
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BeyondLimit("it is not a notebook in format 4") from None
    if not str(kernel).lower().startswith("python"):
        raise BeyondLimit(f"its kernel's language, {kernel}, is not supported")
    injection = Injection(text)
    for index, strings, is_list in _sources(text):
        if kinds[index] == "code" and strings:
            start = len(injection.text)
            gap = text[strings[0][1] + 1 : strings[1][0] - 1] if len(strings) > 1 else b", "
            for span in strings:
                _unescape(injection, *span, partial(_escape, b'"' + gap + b'"' if is_list else b""))
            injection.text[start:] = _without_magics(bytes(injection.text[start:]))
            injection.glue(b"\n\n")
    return injection


def _sources(text: bytes) -> Iterator[tuple[int, list[tuple[int, int]], bool]]:
    """For each cell: its index, the insides of the strings of its source, and whether they form a list."""
    keys: list[bytes] = []  # the key under which each open bracket stands
    key = last = b""
    index = -1
    strings: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        first = token[0][:1]
        in_cell = len(keys) == 3 and keys[1] == b'"cells"'
        in_source = len(keys) == 4 and keys[1] == b'"cells"' and keys[3] == b'"source"'
        if first == b":":
            key = last
            continue
        if first == b'"':
            last = token[0]
            if in_source:
                strings.append((token.start() + 1, token.end() - 1))
            elif in_cell and key == b'"source"':
                yield index, [(token.start() + 1, token.end() - 1)], False
        elif first in b"[{":
            keys.append(key)
            index += len(keys) == 3 and keys[1] == b'"cells"'
        else:
            if in_source:
                yield index, strings, True
                strings = []
            keys.pop()
        key = b""


def _unescape(injection: Injection, start: int, end: int, escape: Callable[[bytes], bytes]) -> None:
    for match in _ESCAPE.finditer(injection.host, start, end):
        injection.copy(start, match.start(), escape)
        injection.stand_in(json.loads(b'"' + match[0] + b'"').encode(errors="replace"), *match.span(), escape)
        start = match.end()
    injection.copy(start, end, escape)


def _escape(between_lines: bytes, file: bytes) -> bytes:
    lines = (json.dumps(line, ensure_ascii=False)[1:-1].encode() for line in file.decode().split("\n"))
    return (b"\\n" + between_lines).join(lines)


def _without_magics(cell: bytes) -> bytes:
    """Replace IPython's own syntax with Python of the same length."""
    if cell.lstrip().startswith(b"%%") and not re.match(_RUNS_PYTHON, cell.lstrip()):
        return re.sub(rb"[^\n]", b" ", cell)
    cell = re.sub(rb"(?m)^([ \t]*)(?!%%)(" + _RUNS_PYTHON + rb")(?=\S)", lambda m: m[1] + b"0;".ljust(len(m[2])), cell)
    shell = rb"(?m)^([ \t]*(?:[\w, ]+= *)?)((?:!(?!=)|%[%a-zA-Z]|\?)[^\n]*|[\w.]+\?\??[ \t]*$)"
    return re.sub(shell, lambda m: m[1] + b"0".ljust(len(m[2])), cell)
