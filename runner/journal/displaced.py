"""Keeping what a restore overwrites. An edit that a person makes while a command runs looks like the command's."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

from discover.workspace.location import Location
from runner import files
from runner.journal.store import KEPT_RUNS


def folder_for(location: Location, run_number: int) -> str:
    return os.path.join(location.state_dir, "displaced", f"{run_number:06}")


def keep(folder: str, path: str, data: bytes) -> None:
    """As a plain file under its own path. Further versions of `a.py` are `a.py.2`, `a.py.3` and so on."""
    with files.naming(folder):
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        for number in count(1):
            copy = Path(folder, path if number == 1 else f"{path}.{number}")
            if copy.is_file() and copy.read_bytes() == data:
                return
            if not copy.exists():
                break
        copy.parent.mkdir(parents=True, exist_ok=True)
        files.stage(str(copy), data, like=str(copy), mode=0o600)


def prune(location: Location) -> None:
    import shutil

    for folder in sorted(Path(location.state_dir, "displaced").glob("*"))[:-KEPT_RUNS]:
        shutil.rmtree(folder, ignore_errors=True)
