"""A journal's copies of files: their bytes end to end in one file, found by their hashes."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias

from runner import files
from runner.journal.record import damaged
from runner.journal.versions import digest

_FILE = "blobs"

Places: TypeAlias = Mapping[str, Sequence[int]]  # by hash: the offset and the length


def append_blobs(folder: str, known: Places, contents: Iterable[bytes]) -> Places:
    """Returns the places of those that were not known."""
    added: dict[str, Sequence[int]] = {}
    with files.naming(folder), open(os.path.join(folder, _FILE), "ab") as blobs:
        for data in contents:
            name = digest(data)
            if name not in known and name not in added:
                added[name] = (blobs.tell(), len(data))
                blobs.write(data)
        blobs.flush()
        os.fsync(blobs.fileno())
    return added


def load_blobs(folder: str, known: Places, names: Collection[str]) -> dict[str, bytes]:
    contents = {}
    try:
        with open(os.path.join(folder, _FILE), "rb") as blobs:
            for name in names:
                offset, length = known[name]
                blobs.seek(offset)
                contents[name] = blobs.read(length)
    except (FileNotFoundError, KeyError):
        raise damaged(folder, "a file's saved bytes are missing") from None
    if any(digest(data) != name for name, data in contents.items()):
        raise damaged(folder, "a file's saved bytes do not match their hash")
    return contents
