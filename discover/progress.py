"""How far the work has come. The engine only counts; whoever wants to show it looks here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Progress:
    label = "Searching"
    done = 0
    total = 0


current = Progress()


def counted(label: str, things: Sequence[T]) -> Iterator[T]:
    current.label, current.total = label, len(things)
    for current.done, thing in enumerate(things):
        yield thing
