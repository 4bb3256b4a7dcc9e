"""The edits that lead from one text to another, so that what is known about a position survives them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from codemods.fix import Edit
from discover.regexes import regex

_TOKEN = regex(rb"[\w$\x80-\xff]+|\s+|.", re.DOTALL)


def edits_between(path: str, before: bytes, after: bytes) -> list[Edit]:
    """By lines, and then by tokens within the lines that differ."""
    edits = []
    for start, old, new in _differing(before.splitlines(keepends=True), after.splitlines(keepends=True)):
        for offset, removed, added in _differing(_TOKEN.findall(old), _TOKEN.findall(new)):
            edits.append(Edit(path, start + offset, start + offset + len(removed), (added,)))
    return edits


def _differing(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
    starts = [0, *accumulate(map(len, old))]
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield starts[old_from], b"".join(old[old_from:old_to]), b"".join(new[new_from:new_to])
