"""Making the folders that a file needs, and removing those that are left empty."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Mapping
from itertools import accumulate

from runner.files import sync_folder

BYTECODE = "__pycache__"


def folders_above(path: str) -> list[str]:
    """`a/b/c.py` gives `a` and `a/b`."""
    return list(accumulate(path.split("/")[:-1], lambda folder, name: f"{folder}/{name}"))


def make_folders(root: str, path: str, modes: Mapping[str, int | None]) -> None:
    for folder in folders_above(path):
        target = os.path.join(root, folder)
        if not os.path.isdir(target):
            os.mkdir(target)
            if (mode := modes.get(folder)) and stat.S_ISDIR(mode):
                os.chmod(target, stat.S_IMODE(mode))
            sync_folder(os.path.dirname(target))


def remove_if_empty(folder: str) -> None:
    """Bytecode does not count: Python would import a folder with only that as a package with nothing in it."""
    with contextlib.suppress(OSError):
        if os.path.samefile(folder, os.curdir):  # as git does, so that the user's shell keeps its place
            return
        if os.listdir(folder) == [BYTECODE]:
            _remove_cached(os.path.join(folder, BYTECODE), prefix="")
            os.rmdir(os.path.join(folder, BYTECODE))
        os.rmdir(folder)


def remove_bytecode(source: str) -> None:
    """Or a later file of the same name, size and second would be taken for this one."""
    folder, name = os.path.split(source)
    if name.endswith(".py"):
        with contextlib.suppress(OSError):
            _remove_cached(os.path.join(folder, BYTECODE), prefix=name.removesuffix("py"))


def _remove_cached(cache: str, prefix: str) -> None:
    for name in () if os.path.islink(cache) else os.listdir(cache):
        if name.startswith(prefix) and name.endswith(".pyc"):
            os.unlink(os.path.join(cache, name))
