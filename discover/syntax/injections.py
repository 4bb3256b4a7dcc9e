"""Code inside other text: a doctest, a quoted annotation, a notebook's cells, a component's markup."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

Escape: TypeAlias = Callable[[bytes], bytes]  # from new code to the way in which the host has to spell it


class Segment(NamedTuple):
    """A stretch of an injection, and the bytes of the host that it came from."""

    start: int
    end: int
    host_start: int
    host_end: int
    escape: Escape | None = None


class Injection:
    """Collects embedded code, remembering where each piece came from."""

    def __init__(self, host: bytes) -> None:
        self.host = host
        self.text = bytearray()
        self.segments: list[Segment] = []
        self.unread: list[tuple[int, int]] = []  # the stretches of the text that hold words of another language

    def copy(self, start: int, end: int, escape: Escape | None = None) -> None:
        self.stand_in(self.host[start:end], start, end, escape)

    def stand_in(self, text: bytes, start: int, end: int, escape: Escape | None = None) -> None:
        if text:
            self.segments.append(Segment(len(self.text), len(self.text) + len(text), start, end, escape))
            self.text += text

    def glue(self, text: bytes) -> None:
        """Add syntax that holds the pieces together and has no place in the host."""
        self.text += text

    def _segment_at(self, offset: int) -> Segment | None:
        index = bisect_right(self.segments, offset, key=lambda segment: segment.start) - 1
        return self.segments[index] if index >= 0 else None

    def host_span(self, start: int, end: int) -> tuple[int, int]:
        if not self.segments:
            return start, end
        first = self._segment_at(start) or self.segments[0]
        host_start = first.host_end if start >= first.end else first.host_start + max(start - first.start, 0)
        if end <= start:
            return host_start, host_start
        last = self._segment_at(end - 1) or first
        host_end = last.host_end if end >= last.end else last.host_start + end - last.start
        return host_start, host_end

    def offset_of(self, host_offset: int) -> int | None:
        """Where a byte of the host is in the injection; None if it is not part of it."""
        index = bisect_right(self.segments, host_offset, key=lambda segment: segment.host_start) - 1
        if index < 0 or host_offset >= self.segments[index].host_end:
            return None
        segment = self.segments[index]
        return segment.start + host_offset - segment.host_start

    def is_unread(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.unread)

    def escaped(self, text: bytes, at: int) -> bytes:
        segment = self._segment_at(at)
        return segment.escape(text) if segment and segment.escape else text


def may_have_examples(text: bytes) -> bool:
    """Doctests, or Sphinx's test blocks."""
    return b">>>" in text or b".. test" in text
