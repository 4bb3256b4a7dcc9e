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


def stored_runs(location: Location) -> list[StoredRun]:
    """Oldest first."""
    return [run for run in _listed(_store(location)) if run.state != "draft"]


def open_run(location: Location) -> StoredRun | None:
    return next((run for run in reversed(stored_runs(location)) if run.is_open), None)


def unfinished_hint(location: Location) -> str:
    """What to tell the user if the work tree may be half migrated, or else ''. Costs one directory listing."""
    run = open_run(location)
    if run is None:
        return ""
    if run.state == "undoing":
        return "An undo is unfinished. Run `migrate undo` to finish it."
    return "The last run is unfinished. Run `migrate resume` to finish it, or `migrate undo` to take it back."


def new_run(location: Location) -> StoredRun:
    store = _store(location)
    os.makedirs(store, mode=0o700, exist_ok=True)  # it holds copies of files that may be private
    run = StoredRun(store, max((run.number for run in _listed(store)), default=0) + 1, "draft")
    os.mkdir(run.folder)
    return run


def moved_to(run: StoredRun, state: State) -> StoredRun:
    moved = run._replace(state=state)
    if moved != run:
        os.replace(run.folder, moved.folder)
        sync_folder(run.store)
    return moved


def prune(location: Location) -> None:
    """Keep the runs that can still be undone, up to a limit, and the latest of any kind for `migrate status`."""
    listed = _listed(_store(location))
    started = [run for run in listed if run.state != "draft"]
    finished = [run for run in started if run.state == "finished"]
    for run in listed:
        if not (run.is_open or run in finished[-KEPT_RUNS:] or run in started[-1:]):
            import shutil

            # As a draft, a journal that is half deleted is never read.
            shutil.rmtree(moved_to(run, "draft").folder, ignore_errors=True)
