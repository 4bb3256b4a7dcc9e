"""Looking at and changing the files of the work tree, never through a link and never over an unknown edit."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from discover.errors import Refusal
from discover.workspace.location import Location
from runner import files
from runner.journal.folders import folders_above, make_folders, remove_bytecode, remove_if_empty
from runner.journal.versions import Contents, File, Version, same_content, version_of

# Flushes that overlap share one commit of the file system's own log.
_PARALLEL_FROM = 32
_THREADS = 8


class Write(NamedTuple):
    path: str
    expected: Version | None  # what has to be there
    file: File | None  # None removes it
    origin: str  # where a moved file is now, and otherwise its path: the owner and the access lists come from there


def absolute(location: Location, path: str) -> str:
    return os.path.join(location.root, *path.split("/"))


def _is_direct(location: Location, path: str, resolve: Callable[[str], str] = os.path.realpath) -> bool:
    """Whether the path stays in the work tree, and passes no link."""
    if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
        return False
    folder = os.path.dirname(absolute(location, path))
    return os.path.normcase(resolve(folder)) == os.path.normcase(folder)


def mode_on_disk(location: Location, path: str) -> int | None:
    try:
        return os.lstat(absolute(location, path)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None


def changed_at(location: Location, path: str) -> float:
    """For a file that is gone, when its folder last changed."""
    nearest = absolute(location, path)
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    return os.lstat(nearest).st_ctime


def read(location: Location, path: str, resolve: Callable[[str], str] = os.path.realpath) -> File | None:
    """None unless the path leads directly to a plain file or a link."""
    mode = mode_on_disk(location, path) if _is_direct(location, path, resolve) else None
    if mode and stat.S_ISLNK(mode):
        return File(os.fsencode(os.readlink(absolute(location, path))), mode)
    if mode and stat.S_ISREG(mode):
        with open(absolute(location, path), "rb") as opened:
            return File(opened.read(), mode)
    return None


def versions_on_disk(location: Location, paths: Iterable[str]) -> Contents:
    resolve = cache(os.path.realpath)
    return {path: version_of(read(location, path, resolve)) for path in paths}


def write_all(
    location: Location, writes: Sequence[Write], folders: Mapping[str, int | None], checkpoint: Callable[[Write], None]
) -> None:
    """Every new version is on disk before the first rename, so a full disk stops this with no file replaced.

    `folders` has the modes of the folders that may have to be made again.
    """
    on_disk = versions_on_disk(location, [write.path for write in writes])
    for write in writes:
        _require_unchanged(write, on_disk[write.path])
        _require_writable(location, write, on_disk[write.path])
    staging = os.path.join(location.state_dir, "staging")
    os.makedirs(staging, mode=0o700, exist_ok=True)
    temporaries = {write.path: os.path.join(staging, str(number)) for number, write in enumerate(writes)}
    try:
        _stage_all(location, writes, temporaries)
        for write in _removals_last(writes):
            with files.naming(write.path):
                _require_unchanged(write, version_of(read(location, write.path)))
                _write(location, write, temporaries[write.path], folders)
            checkpoint(write)
    finally:
        for name in os.listdir(staging):
            os.unlink(os.path.join(staging, name))
    for folder in sorted({os.path.dirname(absolute(location, write.path)) for write in writes}):
        files.sync_folder(folder)


def _removals_last(writes: Sequence[Write]) -> list[Write]:
    """A moved file is always in one of its places. Only what is in the way goes first, as `bin` for `bin/main`."""
    placed = [write for write in writes if write.file is not None]
    new_files = {write.path for write in placed}
    new_folders = {folder for path in new_files for folder in folders_above(path)}
    in_the_way: list[Write] = []
    others: list[Write] = []
    for write in writes:
        if write.file is None:
            blocks = write.path in new_folders or not new_files.isdisjoint(folders_above(write.path))
            (in_the_way if blocks else others).append(write)
    return [*in_the_way, *placed, *others]


def _write(location: Location, write: Write, temporary: str, folders: Mapping[str, int | None]) -> None:
    target = absolute(location, write.path)
    if write.file is None:
        os.unlink(target)
        remove_bytecode(target)
        return
    if write.expected is None:
        _make_room(location, write.path, folders)
    files.move_into_place(temporary, target, lambda beside: _stage(location, write, beside))


def _make_room(location: Location, path: str, folders: Mapping[str, int | None]) -> None:
    if not _is_direct(location, path):
        raise Refusal(
            f"{path} would be written through a symbolic link, or outside the work tree. Choose another path."
        )
    target = absolute(location, path)
    for folder, _, _ in os.walk(target, topdown=False):
        remove_if_empty(folder)
    if os.path.lexists(target):
        raise Refusal(f"{path} is in the way of a new file. Move it away, and try again.")
    make_folders(location.root, path, folders)


def _stage(location: Location, write: Write, temporary: str) -> None:
    if write.file is None:
        return
    # A file keeps the mode that it has now, unless the mode is what changes.
    keeps_mode = write.expected is not None and write.expected.mode == write.file.mode
    with files.naming(write.path):
        if stat.S_ISLNK(write.file.mode or 0):
            files.discard(temporary)
            os.symlink(os.fsdecode(write.file.data), temporary)
        else:
            like = absolute(location, write.origin)
            files.stage(temporary, write.file.data, like, None if keeps_mode else write.file.mode)


def _stage_all(location: Location, writes: Sequence[Write], temporaries: Mapping[str, str]) -> None:
    def stage(write: Write) -> None:
        _stage(location, write, temporaries[write.path])

    if len(writes) < _PARALLEL_FROM:
        list(map(stage, writes))
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(stage, writes))


def _require_unchanged(write: Write, on_disk: Version | None) -> None:
    if same_content(on_disk, write.expected):
        return
    if write.expected is None:
        raise Refusal(f"{write.path} is there already, and would be overwritten. Move it away, and try again.")
    if on_disk is None or on_disk.is_link:
        raise Refusal(f"{write.path} is gone, or is reached through a symbolic link. Make it a plain file again.")
    raise Refusal(f"{write.path} was changed by something else during the run. Let that end, and try again.")


def _require_writable(location: Location, write: Write, on_disk: Version | None) -> None:
    """A rename would go through, but whoever made a file read-only meant it to stay as it is. It may still move."""
    if write.file is None or write.expected is None or on_disk is None or on_disk.is_link:
        return
    if write.expected.mode == write.file.mode and not os.access(absolute(location, write.path), os.W_OK):
        raise Refusal(f"{write.path} is read-only. Make it writable, or leave it out with --exclude.")


def sweep(location: Location, paths: Iterable[str]) -> None:
    """Remove what a killed process left beside these files. It stages there only across file systems."""
    for path in paths:
        files.discard(files.temporary_beside(absolute(location, path)))


def remove_empty_folders(location: Location, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):  # the inner ones first
        if _is_direct(location, f"{folder}/file"):
            remove_if_empty(absolute(location, folder))
