"""One diff that `git apply` takes, equal to what a real run writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from runner.changes import Change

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


def hunk_lines(old: list[bytes], new: list[bytes], group: list[Block]) -> tuple[Block, list[tuple[bytes, bytes]]]:
    """The range that a hunk covers with its context, and its lines, each with its sign."""
    lead, trail = min(_CONTEXT, group[0].old_start), min(_CONTEXT, len(old) - group[-1].old_end)
    covered = Block(
        group[0].old_start - lead, group[-1].old_end + trail, group[0].new_start - lead, group[-1].new_end + trail
    )
    lines, at = [], covered.old_start
    for block in group:
        lines += [(b" ", line) for line in old[at : block.old_start]]
        lines += [(b"-", line) for line in old[block.old_start : block.old_end]]
        lines += [(b"+", line) for line in new[block.new_start : block.new_end]]
        at = block.old_end
    return covered, lines + [(b" ", line) for line in old[at : covered.old_end]]


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    if not re.search(rb'[\x00-\x1f"\\\x7f]', raw):
        return raw
    return b'"' + re.sub(rb'[\x00-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], raw) + b'"'


def _file_diff(change: Change) -> Iterator[bytes]:
    old_name, new_name = _quoted(f"a/{change.path}"), _quoted(f"b/{change.path}")
    tab = b"\t" if b" " in old_name else b""
    yield b"diff --git %s %s\n" % (old_name, new_name)
    if b"\0" in change.before:
        yield from _binary(change)
        return
    yield b"--- %s%s\n+++ %s%s\n" % (old_name, tab, new_name, tab)
    old, new = lines_of(change.before), lines_of(change.after)
    for group in hunks(changed_blocks(old, new)):
        covered, lines = hunk_lines(old, new, group)
        sides = ((covered.old_start, covered.old_end), (covered.new_start, covered.new_end))
        yield b"@@ -%d,%d +%d,%d @@\n" % tuple(n for start, end in sides for n in (start + (end > start), end - start))
        for sign, line in lines:
            yield sign + line if line.endswith(b"\n") else sign + line + b"\n\\ No newline at end of file\n"


def _binary(change: Change) -> Iterator[bytes]:
    """git takes UTF-16 only as a binary patch, which names both sides by their object ids."""
    import base64
    import hashlib
    import zlib

    ids = [
        hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest().encode()
        for data in (change.before, change.after)
    ]
    yield b"index %s..%s\nGIT binary patch\n" % (ids[0], ids[1])
    for data in (change.after, change.before):
        packed = zlib.compress(data)
        yield b"literal %d\n" % len(data)
        for start in range(0, len(packed), 52):
            chunk = packed[start : start + 52]
            size = 64 + len(chunk) if len(chunk) <= 26 else 70 + len(chunk)
            yield bytes([size]) + base64.b85encode(chunk, pad=True) + b"\n"
        yield b"\n"


def unified_diff(changes: Iterable[Change]) -> bytes:
    return b"".join(part for change in changes for part in _file_diff(change))
