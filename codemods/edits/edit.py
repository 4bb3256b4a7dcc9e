"""Making one edit of a parsed file, which may be code inside another."""

from __future__ import annotations

from tree_sitter import Node

from codemods.fix import Edit, Piece, Span
from discover.syntax.parsed_file import ParsedFile


def splice(file: ParsedFile, start: int, end: int, *pieces: Piece) -> Edit:
    """An edit in the coordinates of the parsed text, with its line ends and escapes as the file needs them."""
    newline = _line_end(file, start)

    def written(piece: Piece) -> bytes | Span:
        if isinstance(piece, Span):
            return piece
        text = piece.encode() if isinstance(piece, str) else piece
        return file.escaped(text, start).replace(b"\r\n", b"\n").replace(b"\n", newline)

    return Edit(file.path, *file.file_span(start, end), tuple(written(piece) for piece in pieces if piece))


def replace(file: ParsedFile, node: Node, *pieces: Piece) -> Edit:
    return splice(file, node.start_byte, node.end_byte, *pieces)


def insert(file: ParsedFile, at: int, *pieces: Piece) -> Edit:
    return splice(file, at, at, *pieces)


def span_of(file: ParsedFile, node: Node, verbatim: bool = False) -> Span:
    return Span(*file.span_of(node), verbatim)


def _line_end(file: ParsedFile, at: int) -> bytes:
    """The line end in use nearest to this offset."""
    text = file.source.text
    if not file.source.has_carriage_returns:
        return b"\n"
    feed = text.find(b"\n", file.file_span(at, at)[0])
    if feed < 0:
        feed = text.rfind(b"\n")
    if feed < 0:
        return b"\r"
    return b"\r\n" if text[feed - 1 : feed] == b"\r" else b"\n"
