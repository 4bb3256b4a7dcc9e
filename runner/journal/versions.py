"""What a path of the work tree holds: a version of a file, or None for no file."""

from __future__ import annotations

import hashlib
import stat
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias


class Version(NamedTuple):
    sha256: str
    mode: int | None  # as stat gives it. A journal of format 1 has none, and only plain files

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode or 0)


class File(NamedTuple):
    data: bytes  # of a symbolic link, its target
    mode: int | None

    @property
    def version(self) -> Version:
        return Version(digest(self.data), self.mode)


Contents: TypeAlias = Mapping[str, Version | None]  # by path


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def version_of(file: File | None) -> Version | None:
    return file.version if file else None


def same_content(first: Version | None, second: Version | None) -> bool:
    """Permissions aside: a `chmod` after a run is no edit."""
    if first is None or second is None:
        return first is second
    return (first.sha256, first.is_link) == (second.sha256, second.is_link)
