"""Replacing a file so that nobody ever sees half of it, even after a power cut."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
import zlib
from collections.abc import Callable, Iterator

_SECOND = 1_000_000_000


def replace_atomically(path: str, data: bytes) -> None:
    """Its mode and, where allowed, its owner stay."""
    _replace_from_beside(path, lambda temporary: stage(temporary, data, like=path))


def _replace_from_beside(path: str, fill: Callable[[str], None]) -> None:
    temporary = temporary_beside(path)
    with naming(path):
        try:
            fill(temporary)
            os.replace(temporary, path)
        finally:
            discard(temporary)


def temporary_beside(path: str) -> str:
    """Always the same name, so that one left by a killed process can be found, and short whatever the file's is."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".migrate-{zlib.crc32(os.fsencode(name)):08x}.tmp")


def stage(temporary: str, data: bytes, like: str, mode: int | None = None) -> None:
    """Put a file on disk that is ready to be renamed. It takes after `like` if that is a file, but for a given mode."""
    status = os.stat(like) if os.path.isfile(like) and not os.path.islink(like) else None
    discard(temporary)
    # Exclusive creation does not follow a link that has taken the name.
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        if status:
            _copy_attributes(like, status, temporary)
        if status and like.endswith(".py"):
            _outdate_bytecode(temporary, status)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.fsync(file.fileno())


def move_into_place(temporary: str, path: str, stage_again: Callable[[str], None]) -> None:
    """A rename cannot cross file systems, so there the file is staged again, beside its place."""
    try:
        os.replace(temporary, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _replace_from_beside(path, stage_again)


def _copy_attributes(source: str, status: os.stat_result, target: str) -> None:
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):  # a user may be allowed only the first
            with contextlib.suppress(OSError):
                os.chown(target, owner, group)
    if hasattr(os, "listxattr"):  # access lists and security labels
        with contextlib.suppress(OSError):
            for name in os.listxattr(source):
                with contextlib.suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))
    os.chmod(target, stat.S_IMODE(status.st_mode))


def _outdate_bytecode(temporary: str, old: os.stat_result) -> None:
    """Python trusts a .pyc while the source has the same size and whole second, so each version gets a later second."""
    earliest = (old.st_mtime_ns // _SECOND + 1) * _SECOND
    new = os.stat(temporary)
    if new.st_mtime_ns < earliest:
        os.utime(temporary, ns=(new.st_atime_ns, earliest))


def sync_folder(folder: str) -> None:
    """Make renames in the folder survive a power cut. Windows and some file systems cannot, and need not."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def discard(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


@contextlib.contextmanager
def naming(path: str) -> Iterator[None]:
    """Within this block an OSError is about this file: a failed write names none, and a temporary means nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from None
