"""A file as a checker is shown it: with text put in that makes a question possible."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from discover.types.lsp import Json
from discover.workspace.source import Source


class Insertion(NamedTuple):
    offset: int
    text: bytes
    rank: int = 0  # at one offset, the lowest comes first


class Inside(NamedTuple):
    """A byte of an insertion."""

    insertion: Insertion
    offset: int


class Probe(NamedTuple):
    """One question about a file."""

    insertions: tuple[Insertion, ...]
    requests: tuple[tuple[str, int | Inside], ...]  # each a method, and the byte that it is about


def asking(method: str, byte: int | Inside, *insertions: Insertion) -> Probe:
    return Probe(insertions, ((method, byte),))


class Document:
    def __init__(self, source: Source, insertions: Iterable[Insertion] = ()) -> None:
        self._starts: dict[Insertion, int] = {}
        text, at = bytearray(), 0
        for insertion in sorted(set(insertions), key=lambda insertion: (insertion.offset, insertion.rank, insertion)):
            text += source.text[at : insertion.offset]
            self._starts[insertion] = len(text)
            text += insertion.text
            at = insertion.offset
        self._shown = Source(source.path, b"")
        self._shown.text = bytes(text) + source.text[at:]

    @property
    def text(self) -> str:
        return self._shown.text.decode(errors="replace")

    def position(self, byte: int | Inside) -> Json:
        """The protocol counts columns in UTF-16 units."""
        if isinstance(byte, Inside):
            offset = self._starts[byte.insertion] + byte.offset
        else:
            offset = byte + sum(len(insertion.text) for insertion in self._starts if insertion.offset <= byte)
        row, column = self._shown.point(offset)
        before = self._shown.text[offset - column : offset].decode(errors="replace")
        return {"line": row, "character": len(before.encode("utf-16-le")) // 2}

    def offset(self, position: Json) -> int:
        """In the file itself. Whatever is inside an insertion is where that was put."""
        row = min(position["line"], self._shown.point(len(self._shown.text))[0])
        units = self._shown.line(row + 1).decode(errors="surrogateescape").encode("utf-16-le", errors="surrogatepass")
        before = units[: 2 * position["character"]].decode("utf-16-le", errors="surrogatepass")
        offset = self._shown.line_start(row + 1) + len(before.encode(errors="surrogateescape"))
        inserted = (min(len(insertion.text), offset - start) for insertion, start in self._starts.items())
        return offset - sum(length for length in inserted if length > 0)
