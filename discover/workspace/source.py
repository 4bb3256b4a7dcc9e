"""One file's bytes, as UTF-8 text that can be written back the way it was saved."""

from __future__ import annotations

import codecs
import re
import tokenize
from bisect import bisect_right
from collections.abc import Hashable
from functools import cached_property
from io import BytesIO
from itertools import accumulate
from typing import Any, NamedTuple

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")


class Position(NamedTuple):
    path: str
    offset: int  # bytes into the file's UTF-8 text


class Source:
    def __init__(self, path: str, raw: bytes, problem: str = "") -> None:
        self.path = path
        self.raw = raw
        self.problem = problem  # why the file cannot be edited
        self.memo: dict[Hashable, Any] = {}
        self.bom, self.encoding = _encoding_of(raw)
        self.text = raw[len(self.bom) :]
        if self.encoding != "utf-8":
            try:
                self.text = self.text.decode(self.encoding).encode()
                if self.encode(self.text) != raw:
                    self.problem = f"its bytes do not survive a round trip through {self.encoding}"
            except (UnicodeError, LookupError):
                self.text = self.text.replace(b"\0", b"")
                self.problem = f"it cannot be read as {self.encoding}"

    def encode(self, text: bytes) -> bytes:
        return self.bom + (text if self.encoding == "utf-8" else text.decode().encode(self.encoding))

    @property
    def shebang(self) -> str:
        return self.line(1).decode(errors="replace") if self.text.startswith(b"#!") else ""

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0, *accumulate(map(len, self.text.splitlines(keepends=True)))]
        return starts if self.text.endswith((b"\n", b"\r")) else starts[:-1] or [0]

    @cached_property
    def has_carriage_returns(self) -> bool:
        return b"\r" in self.text

    @cached_property
    def _is_ascii(self) -> bool:
        return self.text.isascii()

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1. Columns count characters."""
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        width = offset - start if self._is_ascii else len(self.text[start:offset].decode(errors="replace"))
        return line, width + 1

    def point(self, offset: int) -> tuple[int, int]:
        """Row and column as the parser counts them: from 0, and in bytes."""
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]

    def where(self, offset: int) -> str:
        """`path:line`, for a message."""
        return f"{self.path}:{self.position(offset)[0]}"

    def line_start(self, number: int) -> int:
        return self._line_starts[number - 1]

    def line(self, number: int) -> bytes:
        starts = self._line_starts
        return self.text[starts[number - 1] : starts[number] if number < len(starts) else None]


def _encoding_of(raw: bytes) -> tuple[bytes, str]:
    for bom, encoding in _BOMS:
        if raw.startswith(bom):
            return bom, encoding
    head = raw[:200]
    if b"\0" in head and len(raw) % 2 == 0:
        for zeros, text, encoding in ((head[1::2], head[::2], "utf-16-le"), (head[::2], head[1::2], "utf-16-be")):
            if zeros.count(0) > len(zeros) * 0.8 and 0 not in text:
                return b"", encoding
    try:
        return b"", codecs.lookup(tokenize.detect_encoding(BytesIO(raw).readline)[0]).name.removesuffix("-sig")
    except SyntaxError:
        return b"", "utf-8"  # other bytes pass through untouched, which is right for every ASCII-based code page


def word_offsets(text: bytes, word: bytes) -> list[int]:
    """Where the word stands by itself, not as part of a longer name."""
    if len(word) == 1 and text.isascii():  # a letter is in most names, and `re` passes those over faster
        letter = re.escape(word)
        return [found.start() for found in re.finditer(rb"%b(?<![\w$]%b)(?![\w$])" % (letter, letter), text)]
    offsets = []
    at = text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        before, after = text[at - 1] if at else 0, text[end] if end < len(text) else 0
        is_joined = before in _WORD_BYTES or after in _WORD_BYTES
        if (
            not is_joined
            and (before < 0x80 or not _joins(text[max(at - 4, 0) : at], -1))
            and (after < 0x80 or not _joins(text[end : end + 4], 0))
        ):
            offsets.append(at)
        at = text.find(word, end)
    return offsets


def _joins(nearby: bytes, index: int) -> bool:
    characters = nearby.decode(errors="ignore")
    # Chinese and Japanese prose puts no space around a name.
    return bool(characters) and characters[index].isalnum() and characters[index] < "\u2e80"
