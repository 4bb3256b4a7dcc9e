"""Applying a file's edits in one go, and remembering where each byte of the result came from."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from codemods.fix import Edit, Span
from discover.regexes import regex
from discover.workspace.source import Position

_LINE_END = regex(rb"\r?\n")


class Overlap(Exception):
    """Two edits claim the same bytes."""


class Stretch(NamedTuple):
    """Bytes of the result: a copy of the old range, or what an edit of that range wrote."""

    start: int
    end: int
    old_start: int
    old_end: int
    is_copy: bool
    path: str = ""  # of the file that has the old range, if that is another


class Spliced(NamedTuple):
    old_path: str
    text: bytes
    stretches: list[Stretch]


class Provenance(NamedTuple):
    """Where a byte came from: that very byte, or the range of the edit that wrote it."""

    path: str
    start: int
    end: int
    is_copy: bool

    @property
    def position(self) -> Position:
        return Position(self.path, self.start)

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end

    def covers(self, position: Position) -> bool:
        return self.path == position.path and self.start <= position.offset < self.end


class History(tuple[Mapping[str, Spliced], ...]):
    """Rounds of edits, oldest first, each by the path that a file had after it."""

    def then(self, later: Iterable[Mapping[str, Spliced]]) -> History:
        return History((*self, *later))

    def old_path(self, path: str) -> str:
        for edited in reversed(self):
            path = edited[path].old_path if path in edited else path
        return path

    def copies(self, path: str, size: int) -> list[Stretch]:
        """The stretches of a file that came through every round unchanged."""
        copies = [Stretch(0, size, 0, size, is_copy=True)]
        for edited in reversed(self):
            if path in edited:
                copies = [earlier for copy in copies for earlier in _copied(edited[path], copy)]
                path = edited[path].old_path
        return copies

    def trace(self, position: Position) -> Provenance:
        traced = Provenance(position.path, position.offset, position.offset + 1, is_copy=True)
        for edited in reversed(self):
            if traced.path in edited:
                traced = _step_back(edited[traced.path], traced)
        return traced


def _copied(spliced: Spliced, later: Stretch) -> Iterator[Stretch]:
    """The parts of a later round's copy that this round copied too."""
    for stretch in spliced.stretches:
        low, high = max(stretch.start, later.old_start), min(stretch.end, later.old_end)
        if stretch.is_copy and not stretch.path and low < high:
            forward, back = later.start - later.old_start, stretch.old_start - stretch.start
            yield Stretch(low + forward, high + forward, low + back, high + back, is_copy=True)


def _step_back(spliced: Spliced, traced: Provenance) -> Provenance:
    index = bisect_right(spliced.stretches, traced.start, key=lambda stretch: stretch.start) - 1
    if index < 0:
        return Provenance(spliced.old_path, 0, 0, is_copy=False)
    stretch = spliced.stretches[index]
    path = stretch.path or spliced.old_path
    if not stretch.is_copy:
        return Provenance(path, stretch.old_start, stretch.old_end, is_copy=False)
    shift = stretch.old_start - stretch.start
    return traced._replace(path=path, start=traced.start + shift, end=traced.end + shift)


Files: TypeAlias = Callable[[str], tuple[bytes, Iterable[Edit]]]  # the text and the edits of the file at a path


def spliced(path: str, text: bytes, edits: Iterable[Edit], others: Files | None = None) -> Spliced:
    writer = _Writer(text, edits, others)
    writer.write(0, len(text))
    return Spliced(path, bytes(writer.output), writer.stretches)


class _Writer:
    def __init__(self, text: bytes, edits: Iterable[Edit], others: Files | None = None) -> None:
        self.text, self.others = text, others
        # At one offset insertions come first, and then the widest edit, which holds the others.
        self.edits = sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end > edit.start, -edit.end))
        self.starts = [edit.start for edit in self.edits]
        self.operations = {(edit.start, edit.end) for edit in self.edits if edit.is_operation}
        self.output = bytearray()
        self.stretches: list[Stretch] = []

    def write(self, start: int, end: int, mover: int = -1) -> None:
        """Write a range with the edits inside it. `mover` is the index of the edit that moves it, if one does."""
        at, last = start, None
        for index in range(max(bisect_left(self.starts, start), mover + 1), bisect_right(self.starts, end)):
            edit = self.edits[index]
            if last is not None and edit.start < at:
                _require_inside(edit, last)
                continue
            is_past = edit.end > end or (mover >= 0 and edit.start == end)
            if not is_past:
                self._copy(at, edit.start)
                self._replace(edit, index)
                at, last = edit.end, edit
        self._copy(at, end)

    def _replace(self, edit: Edit, index: int) -> None:
        for piece in edit.pieces:
            if isinstance(piece, bytes):
                self._add(piece, edit.start, edit.end)
            elif piece.path:
                self._bring(piece)
            elif piece.verbatim:
                self._add(self.text[piece.start : piece.end], edit.start, edit.end)
            elif piece.is_operand and (piece.start, piece.end) in self.operations:
                self._add(b"(", edit.start, edit.end)
                self.write(piece.start, piece.end, index)
                self._add(b")", edit.start, edit.end)
            else:
                self.write(piece.start, piece.end, index)

    def _bring(self, span: Span) -> None:
        """Code from another file, with the edits inside it, and with this file's line ends."""
        assert self.others is not None
        text, edits = self.others(span.path)
        inside = [edit for edit in edits if _is_within(edit, span)]
        if self.text and (ending := _LINE_END.search(self.text)):
            ends = (end for end in _LINE_END.finditer(text, span.start, span.end) if end[0] != ending[0])
            inside += (Edit(span.path, *end.span(), (ending[0],)) for end in ends)
        writer = _Writer(text, inside)
        writer.write(span.start, span.end)
        shift = len(self.output)
        self.stretches += (
            stretch._replace(start=stretch.start + shift, end=stretch.end + shift, path=span.path)
            for stretch in writer.stretches
        )
        self.output += writer.output

    def _copy(self, start: int, end: int) -> None:
        self._add(self.text[start:end], start, end, is_copy=True)

    def _add(self, text: bytes, old_start: int, old_end: int, is_copy: bool = False) -> None:
        if text:
            self.stretches.append(Stretch(len(self.output), len(self.output) + len(text), old_start, old_end, is_copy))
            self.output += text


def _is_within(edit: Edit, span: Span) -> bool:
    """Not so the edit that removes the span from its old file, nor an insertion beside it."""
    if edit.start == edit.end:
        return span.start < edit.start < span.end
    return span.start <= edit.start and edit.end <= span.end and (edit.start, edit.end) != (span.start, span.end)


def _require_inside(edit: Edit, outer: Edit) -> None:
    """An edit inside another has been moved or dropped by it. Two that replace the same bytes cannot both be made."""
    is_rival = (edit.start, edit.end) == (outer.start, outer.end)
    moves = any(isinstance(piece, Span) for piece in outer.pieces)
    if edit.end > outer.end or (is_rival and not moves):
        raise Overlap
