"""Edits as byte ranges, and applying a file's edits in one go."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from discover.code import Code
from discover.values import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


class Span(NamedTuple):
    """Bytes of the file that move. Edits inside them move along, unless it is a `verbatim` copy."""

    start: int
    end: int
    verbatim: bool = False
    is_operand: bool = False  # it lands beside an operator


class Reference(NamedTuple):
    """A new name that has to lead to one of the symbols once the file is edited."""

    text: bytes
    symbols: frozenset[Symbol]


Piece: TypeAlias = bytes | Span | Reference


class Edit(NamedTuple):
    path: str
    start: int
    end: int
    pieces: tuple[Piece, ...]
    is_operation: bool = False  # it needs parentheses if another edit moves it beside an operator


class Overlap(Exception):
    """Two edits claim the same bytes."""


def splice(code: Code, start: int, end: int, *pieces: Piece | str) -> Edit:
    """An edit in the coordinates of a piece of code, with its line ends and escapes as the file needs them."""
    newline = line_end(code, start)

    def written(piece: Piece | str) -> Piece:
        if isinstance(piece, Span):
            return piece
        if isinstance(piece, Reference):
            return Reference(code.escaped(piece.text, start), piece.symbols)
        text = piece.encode() if isinstance(piece, str) else piece
        return code.escaped(text, start).replace(b"\r\n", b"\n").replace(b"\n", newline)

    return Edit(code.path, *code.file_span(start, end), tuple(written(piece) for piece in pieces if piece))


def replace(code: Code, node: Node, *pieces: Piece | str) -> Edit:
    return splice(code, node.start_byte, node.end_byte, *pieces)


def insert(code: Code, at: int, *pieces: Piece | str) -> Edit:
    return splice(code, at, at, *pieces)


def span_of(code: Code, node: Node, verbatim: bool = False) -> Span:
    return Span(*code.file_span(node.start_byte, node.end_byte), verbatim)


def line_end(code: Code, at: int) -> bytes:
    """The line end in use nearest to this offset."""
    text = code.source.text
    if not code.source.has_carriage_returns:
        return b"\n"
    start = code.file_span(at, at)[0]
    found = text.find(b"\n", start)
    found = text.rfind(b"\n") if found < 0 else found
    return b"\r" if found < 0 else b"\r\n" if text[found - 1 : found] == b"\r" else b"\n"


class Copy(NamedTuple):
    new_start: int
    old_start: int
    length: int


class Rendered(NamedTuple):
    text: bytes
    copies: list[Copy]  # the stretches that came through unchanged, in their new order
    references: list[tuple[int, Reference]]

    def origin(self, offset: int) -> tuple[int, bool]:
        """Where the byte was before, and whether it is that same byte rather than new text near it."""
        index = bisect_right(self.copies, offset, key=lambda copy: copy.new_start) - 1
        if index < 0:
            return 0, False
        copy = self.copies[index]
        return copy.old_start + min(offset - copy.new_start, copy.length), offset < copy.new_start + copy.length


def render(text: bytes, edits: Iterable[Edit]) -> Rendered:
    ordered = sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end > edit.start, -edit.end))
    starts = [edit.start for edit in ordered]
    operations = {(edit.start, edit.end) for edit in ordered if edit.is_operation}
    output = bytearray()
    result = Rendered(b"", [], [])

    def copy(start: int, end: int) -> None:
        if end > start:
            result.copies.append(Copy(len(output), start, end - start))
            output.extend(text[start:end])

    def emit(start: int, end: int, inside: int) -> None:
        at, outer = start, None
        for index in range(max(bisect_left(starts, start), inside + 1), bisect_right(starts, end)):
            edit = ordered[index]
            if edit.start < at:
                if edit.end > at or (outer and outer[:3] == edit[:3] and not _moves(outer)):
                    raise Overlap
                continue  # it lies inside the last edit, which has moved it or dropped it
            if edit.end > end or (inside >= 0 and edit.start == end):
                continue
            copy(at, edit.start)
            for piece in edit.pieces:
                if isinstance(piece, Span) and not piece.verbatim:
                    bracketed = piece.is_operand and piece[:2] in operations
                    output.extend(b"(" * bracketed)
                    emit(piece.start, piece.end, index)
                    output.extend(b")" * bracketed)
                elif isinstance(piece, Span):
                    output.extend(text[piece.start : piece.end])
                elif isinstance(piece, Reference):
                    result.references.append((len(output), piece))
                    output.extend(piece.text)
                else:
                    output.extend(piece)
            at, outer = edit.end, edit
        copy(at, end)

    emit(0, len(text), -1)
    return result._replace(text=bytes(output))


def _moves(edit: Edit) -> bool:
    return any(isinstance(piece, Span) for piece in edit.pieces)
