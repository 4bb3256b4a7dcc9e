"""The journals of a work tree: one folder each, named NUMBER.STATE.

The state is in the name because a rename is atomic, works on a full disk, and is cheap to look for.
"""

from __future__ import annotations

import os
import re
from typing import Literal, NamedTuple, TypeAlias, cast

from discover.workspace.location import Location
from runner.files import sync_folder

# draft: nothing was written yet. restored: the run gave up and put everything back.
State: TypeAlias = Literal["draft", "unfinished", "finished", "restored", "undoing", "undone"]

KEPT_RUNS = 10
_NAME = re.compile(r"(\d+)\.(draft|unfinished|finished|restored|undoing|undone)")


class StoredRun(NamedTuple):
    store: str
    number: int
    state: State

    @property
    def folder(self) -> str:
        return os.path.join(self.store, f"{self.number:06}.{self.state}")

    @property
    def is_open(self) -> bool:
        return self.state in ("unfinished", "undoing")


def _store(location: Location) -> str:
    return os.path.join(location.state_dir, "runs")


def _listed(store: str) -> list[StoredRun]:
    try:
        names = os.listdir(store)
    except FileNotFoundError:
        return []
    matches = filter(None, map(_NAME.fullmatch, names))
    return sorted(StoredRun(store, int(match[1]), cast(State, match[2])) for match in matches)


def entries(location: Location) -> list[StoredRun]:
    """Oldest first."""
    return [entry for entry in _listed(_store(location)) if entry.state != "draft"]


def open_entry(location: Location) -> StoredRun | None:
    return next((entry for entry in reversed(entries(location)) if entry.is_open), None)


def unfinished_hint(location: Location) -> str:
    """What to tell the user if the work tree may be half migrated, or else ''. Costs one directory listing."""
    entry = open_entry(location)
    if entry is None:
        return ""
    if entry.state == "undoing":
        return "An undo is unfinished. Run `migrate undo` to finish it."
    return "The last run is unfinished. Run `migrate resume` to finish it, or `migrate undo` to take it back."


def new_entry(location: Location) -> StoredRun:
    store = _store(location)
    os.makedirs(store, mode=0o700, exist_ok=True)  # it holds copies of files that may be private
    entry = StoredRun(store, max((entry.number for entry in _listed(store)), default=0) + 1, "draft")
    os.mkdir(entry.folder)
    return entry


def moved_to(entry: StoredRun, state: State) -> StoredRun:
    moved = entry._replace(state=state)
    if moved != entry:
        os.replace(entry.folder, moved.folder)
        sync_folder(entry.store)
    return moved


def prune(location: Location) -> None:
    """Keep the runs that can still be undone, up to a limit, and the latest of any kind for `migrate status`."""
    listed = _listed(_store(location))
    runs = [entry for entry in listed if entry.state != "draft"]
    finished = [entry for entry in runs if entry.state == "finished"]
    for entry in listed:
        if not (entry.is_open or entry in finished[-KEPT_RUNS:] or entry in runs[-1:]):
            import shutil

            # As a draft, a journal that is half deleted is never read.
            shutil.rmtree(moved_to(entry, "draft").folder, ignore_errors=True)
