"""Looking at and replacing the files of the work tree, never through a link and never over an unknown edit."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from discover.errors import Refusal
from discover.workspace.location import Location
from runner import files
from runner.journal.record import digest

# Flushes that overlap share one commit of the file system's own log.
_PARALLEL_FROM = 32
_THREADS = 8


class Write(NamedTuple):
    path: str
    expected: str  # SHA-256 of what has to be there
    data: bytes


def absolute(location: Location, path: str) -> str:
    return os.path.join(location.root, *path.split("/"))


def digest_on_disk(location: Location, path: str, resolve: Callable[[str], str] = os.path.realpath) -> str | None:
    """None unless the path leads to a plain file of the work tree, without passing a link."""
    file = absolute(location, path)
    folder = os.path.dirname(file)
    if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
        return None
    try:
        if os.path.normcase(resolve(folder)) != os.path.normcase(folder) or not stat.S_ISREG(os.lstat(file).st_mode):
            return None
        with open(file, "rb") as opened:
            return digest(opened.read())
    except (FileNotFoundError, NotADirectoryError):
        return None


def digests_on_disk(location: Location, paths: Sequence[str]) -> dict[str, str | None]:
    resolve = cache(os.path.realpath)
    return {path: digest_on_disk(location, path, resolve) for path in paths}


def replace_all(location: Location, writes: Sequence[Write], checkpoint: Callable[[Write], None]) -> None:
    """Every new version is on disk before the first rename, so a full disk stops this with no file replaced."""
    staging = os.path.join(location.state_dir, "staging")
    os.makedirs(staging, mode=0o700, exist_ok=True)
    temporaries = [os.path.join(staging, str(number)) for number in range(len(writes))]
    found = digests_on_disk(location, [write.path for write in writes])
    for write in writes:
        _require_unchanged(write, found[write.path])
        _require_writable(location, write.path)
    try:
        _stage_all(location, writes, temporaries)
        for write, temporary in zip(writes, temporaries, strict=True):
            with files.naming(write.path):
                _require_unchanged(write, digest_on_disk(location, write.path))
                files.move_into_place(temporary, absolute(location, write.path), write.data)
            checkpoint(write)
    finally:
        for name in os.listdir(staging):
            os.unlink(os.path.join(staging, name))
    for folder in sorted({os.path.dirname(absolute(location, write.path)) for write in writes}):
        files.sync_folder(folder)


def _stage_all(location: Location, writes: Sequence[Write], temporaries: Sequence[str]) -> None:
    def stage(write: Write, temporary: str) -> None:
        with files.naming(write.path):
            files.stage(temporary, write.data, like=absolute(location, write.path))

    if len(writes) < _PARALLEL_FROM:
        list(map(stage, writes, temporaries))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(stage, writes, temporaries))


def _require_unchanged(write: Write, found: str | None) -> None:
    if found is None:
        raise Refusal(f"{write.path} is gone, or is reached through a symbolic link. Make it a plain file again.")
    if found != write.expected:
        raise Refusal(f"{write.path} was changed by something else during the run. Let that end, and try again.")


def _require_writable(location: Location, path: str) -> None:
    # A rename would go through, but whoever made the file read-only meant it to stay.
    if not os.access(absolute(location, path), os.W_OK):
        raise Refusal(f"{path} is read-only. Make it writable, or leave it out with --exclude.")


def sweep(location: Location, paths: Sequence[str]) -> None:
    """Remove what a killed process left beside these files. It stages there only across file systems."""
    for path in paths:
        files.discard(files.temporary_beside(absolute(location, path)))
