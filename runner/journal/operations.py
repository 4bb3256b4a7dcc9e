"""Turning a change set into the operations that a journal records."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator

from runner.changes import Change, ChangeSet, FileKind, in_dependency_order
from runner.journal.record import Operation
from runner.journal.versions import File, Version

_PERMISSIONS: dict[FileKind, int] = {"plain": 0o666, "executable": 0o777}
_LAST_NAME = re.compile(r"[\w$]+(?=\W*$)")


def operations_of(result: ChangeSet, mode_of: Callable[[str], int | None]) -> list[Operation]:
    """`mode_of` gives the mode of a file that is there."""
    owners: dict[str, list[str]] = {}
    for site in result.sites:
        if site.status == "migrated":
            owners.setdefault(site.path, []).append(site.owner)
    operations = []
    for change in in_dependency_order(result.changes):
        mode = _mode_of_new(change) if change.before is None else mode_of(change.path)
        by = owners.get(change.path, [])
        before, after = _version(change.before, mode), _version(change.after, mode)
        operations.append(
            Operation(change.path, before, after, change.depends_on, len(by), sorted(set(by) - {""}), change.new_path)
        )
    return operations


def bytes_of(result: ChangeSet) -> Iterator[bytes]:
    return (data for change in result.changes for data in (change.before, change.after) if data is not None)


def _version(data: bytes | None, mode: int | None) -> Version | None:
    return None if data is None else File(data, mode).version


def _mode_of_new(change: Change) -> int:
    if change.kind == "link":
        return stat.S_IFLNK | 0o777
    umask = os.umask(0)
    os.umask(umask)
    return stat.S_IFREG | (_PERMISSIONS[change.kind] & ~umask)


def introduced_by(result: ChangeSet) -> list[str]:
    """The APIs that the run brings into being. A rename of `auth:legacyAuth` to `authorize` gives `auth:authorize`."""
    apis = []
    for choice in result.choices:
        if choice.mode == "rename":
            apis += [_renamed(old, choice.new) for old in choice.old.split(", ")]
        elif choice.mode == "move":
            apis.append(choice.new)
    return apis


def _renamed(old: str, name: str) -> str:
    if old.endswith("=)"):
        return f"{old.rpartition('(')[0]}({name}=)"
    return _LAST_NAME.sub(lambda _: name, old)
