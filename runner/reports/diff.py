"""Which lines of a file differ, grouped into hunks."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO
from itertools import compress, count
from operator import ne
from typing import NamedTuple

_CONTEXT = 3
_STRIDE = 128  # lines compared at a time


class Block(NamedTuple):
    """Lines old_start..old_end become new_start..new_end."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def lines_of(data: bytes) -> list[bytes]:
    """Lines as git counts them: only a line feed ends one."""
    return BytesIO(data).readlines()


def changed_blocks(old: list[bytes], new: list[bytes]) -> list[Block]:
    """Walk both sides together, and at each difference find the nearest point where they agree again.

    A migration changes few lines and moves none, so this is linear where difflib is quadratic.
    """
    blocks: list[Block] = []
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            same = _equal_run(old[i : i + _STRIDE], new[j : j + _STRIDE])
            i, j = i + same, j + same
            continue
        skip_old, skip_new = _resync(old, new, i, j)
        blocks.append(Block(i, i + skip_old, j, j + skip_new))
        i, j = i + skip_old, j + skip_new
    return blocks


def _equal_run(old: list[bytes], new: list[bytes]) -> int:
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _resync(old: list[bytes], new: list[bytes], i: int, j: int) -> tuple[int, int]:
    seen_old: dict[bytes, int] = {}
    seen_new: dict[bytes, int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        left, right = old[i + step : i + step + 1], new[j + step : j + step + 1]
        if left == right:
            return step, step
        # A blank line agrees with too much to be trusted at a distance.
        if left and left[0].strip():
            seen_old.setdefault(left[0], step)
        if right and right[0].strip():
            seen_new.setdefault(right[0], step)
        if left and left[0] in seen_new:
            return _trimmed(old, new, i, j, step, seen_new[left[0]])
        if right and right[0] in seen_old:
            return _trimmed(old, new, i, j, seen_old[right[0]], step)
    return _trimmed(old, new, i, j, len(old) - i, len(new) - j)


def _trimmed(old: list[bytes], new: list[bytes], i: int, j: int, skip_old: int, skip_new: int) -> tuple[int, int]:
    while skip_old and skip_new and old[i + skip_old - 1] == new[j + skip_new - 1]:
        skip_old, skip_new = skip_old - 1, skip_new - 1
    return skip_old, skip_new


def hunks(blocks: list[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    for block in blocks:
        if group and block.old_start - group[-1].old_end > 2 * _CONTEXT:
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def with_context(group: list[Block], old_length: int) -> Block:
    """The lines that a hunk covers."""
    first, last = group[0], group[-1]
    lead, trail = min(_CONTEXT, first.old_start), min(_CONTEXT, old_length - last.old_end)
    return Block(first.old_start - lead, last.old_end + trail, first.new_start - lead, last.new_end + trail)


def hunk_lines(old: list[bytes], new: list[bytes], group: list[Block]) -> tuple[Block, list[tuple[bytes, bytes]]]:
    """The range that a hunk covers, and its lines, each with its sign."""
    covered = with_context(group, len(old))
    lines, at = [], covered.old_start
    for block in group:
        lines += [(b" ", line) for line in old[at : block.old_start]]
        lines += [(b"-", line) for line in old[block.old_start : block.old_end]]
        lines += [(b"+", line) for line in new[block.new_start : block.new_end]]
        at = block.old_end
    return covered, lines + [(b" ", line) for line in old[at : covered.old_end]]
