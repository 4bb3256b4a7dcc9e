"""The files as they were before a hook or the verify command ran, since nobody knows which it will change."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from discover.workspace import git
from discover.workspace.location import Location
from runner.journal import tree
from runner.journal.folders import folders_above
from runner.journal.versions import File
from runner.journal.watch import Watch

MAX_FILE_BYTES = 50_000_000
_HASHES = {40: "sha1", 64: "sha256"}  # by the length of an object's id


class _InGit(NamedTuple):
    object_id: str
    mode: int | None


class _InSpool(NamedTuple):
    offset: int
    length: int
    mode: int | None


class Backup:
    """Only what git lacks is copied: untracked files, uncommitted work, and files that git converts."""

    def __init__(self, location: Location) -> None:
        self._location = location
        self._spool = tempfile.TemporaryFile(dir=location.state_dir)  # noqa: SIM115
        self._saved: dict[str, _InGit | _InSpool | None] = {}  # None: it is there, but too large or unreadable
        self._watch = Watch(location)
        self._ignored: set[str] = set()
        self._save(self._watch.stamps)

    def refresh(self) -> None:
        """Call this just before the command."""
        self._save(self._watch.changes())
        listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
        self._ignored = {path.removesuffix("/") for path in git.paths_in(self._git(*listing))}

    def originals(self) -> dict[str, File | None]:
        """What was at each path that has changed since the refresh. Those that cannot be restored are left out."""
        originals: dict[str, File | None] = {}
        for path in self._watch.changes():
            if saved := self._saved.get(path):
                originals[path] = self._load(saved)
            elif path not in self._saved and self._is_new(path):
                originals[path] = None
            else:
                self._saved[path] = None
        return originals

    def close(self) -> None:
        self._spool.close()

    def _is_new(self, path: str) -> bool:
        """A file that only comes into view, because the command changed .gitignore, is not the command's."""
        return self._ignored.isdisjoint([path, *folders_above(path)]) and self._is_small(path)

    def _is_small(self, path: str) -> bool:
        stamp = self._watch.stamps.get(path)
        return stamp is not None and stamp.size <= MAX_FILE_BYTES

    def _save(self, paths: Iterable[str]) -> None:
        entries = (entry.partition("\t") for entry in git.paths_in(self._git("ls-files", "-z", "--stage")))
        object_ids = {path: description.split()[1] for description, _, path in entries}
        resolve = cache(os.path.realpath)
        for path in paths:
            if path not in self._watch.stamps:
                self._saved.pop(path, None)
                continue
            try:
                file = tree.read(self._location, path, resolve) if self._is_small(path) else None
            except PermissionError:
                file = None
            self._saved[path] = self._keep(file, object_ids.get(path)) if file else None

    def _keep(self, file: File, object_id: str | None) -> _InGit | _InSpool:
        if object_id and file.data and _object_id(file.data, _HASHES[len(object_id)]) == object_id:
            return _InGit(object_id, file.mode)
        offset = self._spool.seek(0, os.SEEK_END)
        self._spool.write(file.data)
        return _InSpool(offset, len(file.data), file.mode)

    def _load(self, saved: _InGit | _InSpool) -> File:
        if isinstance(saved, _InGit):
            return File(self._git("cat-file", "blob", saved.object_id), saved.mode)
        self._spool.seek(saved.offset)
        return File(self._spool.read(saved.length), saved.mode)

    def _git(self, *arguments: str) -> bytes:
        return git.run(self._location.root, [*self._location.git_options, *arguments])


def _object_id(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
