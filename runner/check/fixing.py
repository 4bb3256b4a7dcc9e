"""`check --fix`: the rules' own rewrites, in the named files only."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from codemods.rules import Rule
from discover.errors import Refusal
from discover.workspace.repository import Repository
from runner.changes import Change
from runner.check.selection import Selection
from runner.files import replace_atomically
from runner.journal.lock import locked
from runner.loop import Migration


@contextmanager
def in_turn(selection: Selection) -> Iterator[Selection]:
    """Batches that run at once take turns, and each reads the files as the one before left them."""
    location = selection.job.repository.location
    os.makedirs(location.state_dir, exist_ok=True)
    with FileLock(os.path.join(location.state_dir, "fix.lock")), locked(location):
        repository = Repository(location)
        job = selection.job._replace(repository=repository)
        yield selection._replace(job=job, snapshot=job.snapshot)


def fix(selection: Selection, rules: Sequence[Rule], files: Collection[str]) -> tuple[Change, ...]:
    """Uses in other files are out of scope, so the aliases and re-exports that they need stay."""
    policy = selection.job.policy._replace(in_scope=files.__contains__)
    changes = Migration(selection.snapshot, rules, policy).converge().changes
    _write_all(selection.job.repository, changes)
    return changes


def _write_all(repository: Repository, changes: Sequence[Change]) -> None:
    for change in changes:
        if Path(repository.absolute(change.path)).read_bytes() != change.before:
            raise Refusal(f"{change.path} changed while it was being checked, so nothing was fixed. Run again.")
    written: list[Change] = []
    try:
        for change in changes:
            replace_atomically(repository.absolute(change.path), change.after)
            written.append(change)
    except BaseException:
        for change in written:
            replace_atomically(repository.absolute(change.path), change.before)
        raise
