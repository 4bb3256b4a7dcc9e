"""`check --fix`: the rules' own rewrites, in the named files only."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock

from codemods.rule_chains import with_followers
from codemods.rules import Rule
from discover.errors import Refusal
from runner.changes import Change
from runner.check.selection import Selection
from runner.loop import Migration
from runner.safeguards import Safeguards
from runner.writing.writer import Writer, open_writer


@contextmanager
def in_turn(selection: Selection) -> Iterator[tuple[Selection, Writer]]:
    """Batches that run at once take turns, and each reads the files as the one before left them."""
    location = selection.job.repository.location
    os.makedirs(location.state_dir, exist_ok=True)
    with FileLock(os.path.join(location.state_dir, "fix.lock")), open_writer(selection.job, Safeguards()) as writer:
        job = selection.job.reread()
        yield selection._replace(job=job, snapshot=job.snapshot), writer


def fix(selection: Selection, rules: Sequence[Rule], files: Collection[str], writer: Writer) -> tuple[Change, ...]:
    """Uses in other files are out of scope, so the aliases and re-exports that they need stay."""
    policy = selection.job.policy._replace(in_scope=files.__contains__)
    try:
        result = Migration(selection.snapshot, with_followers(rules, selection.job.rules), policy).converge()
    except Refusal:  # by a follower, which the check after the fix reports
        result = Migration(selection.snapshot, rules, policy).converge()
    return writer.write(result, replan=lambda _: result).changes
