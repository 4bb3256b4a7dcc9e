"""The code cells of a Jupyter notebook as one module, mapped back to the JSON strings that hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from discover.errors import BeyondLimit
from discover.python import grammar, repairs
from discover.python.embedded import magics
from discover.python.repairs import repaired
from discover.regexes import regex
from discover.syntax.injections import Escape, Injection
from discover.syntax.parsed_file import Parse, ParsedFile, StandIn
from discover.syntax.parser import parsed, with_stand_ins

_TOKEN = regex(rb'"(?:[^"\\]++|\\.)*+"|[\[\]{}:]')
_ESCAPE = regex(rb"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.", re.IGNORECASE)


class Notebook(NamedTuple):
    injection: Injection
    masks: list[magics.Mask]

    def parse(self, file: ParsedFile) -> Parse:
        if file.anchor:  # a string in a cell, which has no magics
            return repairs.parse(file)
        text = with_stand_ins(file.text, [StandIn(mask.start, mask.text) for mask in self.masks])
        hidden = tuple((mask.start, mask.start + len(mask.text)) for mask in self.masks if mask.is_hidden)
        return Parse(repaired(parsed(grammar.parser(), text), text).tree, is_repaired=True, hidden=hidden)


class _Source(NamedTuple):
    """A cell's `source`: one string, or a list with a string a line."""

    strings: list[tuple[int, int]]  # their insides
    is_list: bool


def read(text: bytes) -> Notebook:
    kinds = _cell_kinds(text)
    injection = Injection(text)
    masks: list[magics.Mask] = []
    for index, source in _sources(text):
        if kinds[index] != "code" or not source.strings:
            continue
        start = len(injection.text)
        escape = partial(_escaped, _between_lines(text, source))
        for span in source.strings:
            _copy_unescaped(injection, *span, escape)
        masks += (mask._replace(start=start + mask.start) for mask in magics.masks(bytes(injection.text[start:])))
        injection.glue(b"\n\n")
    return Notebook(injection, masks)


def _cell_kinds(text: bytes) -> list[str]:
    try:
        notebook = json.loads(text)
        kinds = [cell["cell_type"] for cell in notebook["cells"]]
        kernel = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BeyondLimit("it is not a notebook in format 4") from None
    if not str(kernel).lower().startswith("python"):
        raise BeyondLimit(f"its kernel's language, {kernel}, is not supported")
    return kinds


def _sources(text: bytes) -> Iterator[tuple[int, _Source]]:
    """Each with its cell's index. The `json` module does not tell where a value stands."""
    brackets: list[bytes] = []  # the key under which each open one stands
    key = last_string = b""
    index = -1
    lines: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        inside = token.start() + 1, token.end() - 1
        match token[0][:1], [*brackets[1:], key]:
            case b'"', [b'"cells"', _, b'"source"']:
                yield index, _Source([inside], is_list=False)
            case b'"', [b'"cells"', _, b'"source"', _]:
                lines.append(inside)
            case b"]", [b'"cells"', _, b'"source"', _]:
                yield index, _Source(lines, is_list=True)
                lines = []
            case b"{", [b'"cells"', _]:
                index += 1
        if token[0] in b"[{":
            brackets.append(key)
        elif token[0] in b"]}":
            brackets.pop()
        key, last_string = last_string if token[0] == b":" else b"", token[0]


def _between_lines(text: bytes, source: _Source) -> bytes:
    """What ends one string of the list and begins the next."""
    if len(source.strings) > 1:
        return text[source.strings[0][1] : source.strings[1][0]]
    return b'", "' if source.is_list else b""


def _copy_unescaped(injection: Injection, start: int, end: int, escape: Escape) -> None:
    for match in _ESCAPE.finditer(injection.host, start, end):
        injection.copy(start, match.start(), escape)
        injection.stand_in(json.loads(b'"' + match[0] + b'"').encode(errors="replace"), *match.span(), escape)
        start = match.end()
    injection.copy(start, end, escape)


def _escaped(between_lines: bytes, code: bytes) -> bytes:
    lines = (json.dumps(line, ensure_ascii=False)[1:-1].encode() for line in code.decode().split("\n"))
    return (b"\\n" + between_lines).join(lines)
