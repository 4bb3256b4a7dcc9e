"""Walking and grouping, in an order that is the same in every run."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Member = TypeVar("Member")


def unique(items: Iterable[Key]) -> list[Key]:
    return list(dict.fromkeys(items))


def reachable(starts: Iterable[Key], successors: Callable[[Key], Iterable[Key]]) -> Iterator[Key]:
    """The starts and all that they lead to, nearest first and once each."""
    queue = unique(starts)
    seen = set(queue)
    for item in queue:
        yield item
        for successor in successors(item):
            if successor not in seen:
                seen.add(successor)
                queue.append(successor)


def grouped(pairs: Iterable[tuple[Key | None, Member]]) -> dict[Key, list[Member]]:
    """The members by their key. One whose key is None is left out."""
    groups: dict[Key, list[Member]] = {}
    for key, member in pairs:
        if key is not None:
            groups.setdefault(key, []).append(member)
    return groups
