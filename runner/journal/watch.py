"""Noticing which files change while a run waits: for a reviewer, a model, a hook or the verify command."""

from __future__ import annotations

import os
from typing import NamedTuple

from discover.workspace.location import Location
from discover.workspace.repository import Repository
from runner.journal.folders import BYTECODE


class Stamp(NamedTuple):
    size: int
    inode: int
    modified: int
    changed: int


class Watch:
    """It sees the files that git tracks, and the untracked ones that it does not ignore."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self.stamps = _stamps(location)

    def changes(self) -> list[str]:
        """The files that were written, created or deleted since the last look."""
        earlier, self.stamps = self.stamps, _stamps(self._location)
        return sorted({path for path, _ in earlier.items() ^ self.stamps.items()})


def _stamps(location: Location) -> dict[str, Stamp]:
    stamps = {}
    for path in Repository(location).listing.files:
        try:
            status = os.lstat(os.path.join(location.root, path))
        except OSError:
            continue
        if f"{BYTECODE}/" not in path:
            stamps[path] = Stamp(status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return stamps
