"""The journals of a work tree: one folder each, named NUMBER.STATE.

The state is in the name because a rename is atomic, works on a full disk, and is cheap to look for.
"""

from __future__ import annotations

import os
import re
from typing import Literal, NamedTuple, TypeAlias, cast

from discover.location import Location
from runner.files import sync_folder

# draft: nothing was written yet. restored: the run gave up and put everything back.
State: TypeAlias = Literal["draft", "unfinished", "finished", "restored", "undoing", "undone"]

KEPT_RUNS = 10
_NAME = re.compile(r"(\d+)\.(draft|unfinished|finished|restored|undoing|undone)")


class Entry(NamedTuple):
    shelf: str
    number: int
    state: State

    @property
    def folder(self) -> str:
        return os.path.join(self.shelf, f"{self.number:06}.{self.state}")

    @property
    def is_open(self) -> bool:
        return self.state in ("unfinished", "undoing")


def _shelf(location: Location) -> str:
    return os.path.join(location.state_dir, "runs")


def _listed(shelf: str) -> list[Entry]:
    try:
        names = os.listdir(shelf)
    except FileNotFoundError:
        return []
    matches = filter(None, map(_NAME.fullmatch, names))
    return sorted(Entry(shelf, int(match[1]), cast(State, match[2])) for match in matches)


def entries(location: Location) -> list[Entry]:
    """Oldest first."""
    return [entry for entry in _listed(_shelf(location)) if entry.state != "draft"]


def open_entry(location: Location) -> Entry | None:
    return next((entry for entry in reversed(entries(location)) if entry.is_open), None)


def unfinished_hint(location: Location) -> str:
    """What to tell the user if the work tree may be half migrated, or else ''. Costs one directory listing."""
    entry = open_entry(location)
    if entry is None:
        return ""
    if entry.state == "undoing":
        return "An undo is unfinished. Run `migrate undo` to finish it."
    return "The last run is unfinished. Run `migrate resume` to finish it, or `migrate undo` to take it back."


def new_entry(location: Location) -> Entry:
    shelf = _shelf(location)
    os.makedirs(shelf, mode=0o700, exist_ok=True)  # it holds copies of files that may be private
    entry = Entry(shelf, max((entry.number for entry in _listed(shelf)), default=0) + 1, "draft")
    os.mkdir(entry.folder)
    return entry


def moved_to(entry: Entry, state: State) -> Entry:
    moved = entry._replace(state=state)
    if moved != entry:
        os.replace(entry.folder, moved.folder)
        sync_folder(entry.shelf)
    return moved


def prune(location: Location) -> None:
    """Keep the runs that can still be undone, up to a limit, and the latest of any kind for `migrate status`."""
    listed = _listed(_shelf(location))
    runs = [entry for entry in listed if entry.state != "draft"]
    finished = [entry for entry in runs if entry.state == "finished"]
    for entry in listed:
        if not (entry.is_open or entry in finished[-KEPT_RUNS:] or entry in runs[-1:]):
            import shutil

            # As a draft, a journal that is half deleted is never read.
            shutil.rmtree(moved_to(entry, "draft").folder, ignore_errors=True)
