"""Writing a change set to the work tree: under a lock, through the journal, verified, and committed if asked."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from discover.errors import Refusal
from runner.changes import ChangeSet
from runner.job import Job
from runner.journal import committing
from runner.journal.ending import all_or_nothing, conclude
from runner.journal.journal import Journal
from runner.journal.lock import locked
from runner.journal.shelf import unfinished_hint
from runner.pipeline import Replan, Request
from runner.verify.command import Check, Verdict, indented, run_check

_BASELINE = "the untouched tree"


@contextmanager
def exclusive(job: Job, request: Request) -> Iterator[None]:
    """Hold the work tree for one run, after refusing all that can be refused before planning."""
    location = job.repository.location
    with locked(location):
        if hint := unfinished_hint(location):
            raise Refusal(hint)
        if request.commit:
            committing.require_able_to_commit(location)
        if (check := _check(job, request)) and (verdict := run_check(check, location.root, _BASELINE)).failure:
            raise Refusal(
                f"`{check.command}` {verdict.failure} before anything was changed, so it cannot judge the migration."
                f" Make it pass, or give --verify another command.{indented(verdict.output)}"
            )
        yield


def write(job: Job, request: Request, result: ChangeSet, replan: Replan) -> ChangeSet:
    """Returns what is on disk in the end, which after a failed verification is less than `result`."""
    if not result.changes:
        return result
    location, check = job.repository.location, _check(job, request)
    message = committing.message_for(result.rules) if request.commit else None
    dirty = committing.uncommitted(location) if message else set()
    committing.require_committed(result.changes, dirty)
    journal = Journal.begin(location, shlex.join(["migrate", *sys.argv[1:]]), check, message)
    with all_or_nothing(journal):
        plan = journal.record_plan(result, verified=False)
        if check:
            from runner.verify.policy import verified
            from runner.verify.trials import Trials

            journal.record_verdict(_BASELINE, Verdict(""))
            result = verified(result, Trials(journal, check, replan))
            committing.require_committed(result.changes, dirty)  # planning again may have drawn in another file
            plan = journal.record_plan(result, verified=True)
        notes = conclude(journal, plan, message)
    return result._replace(notes=(*result.notes, *notes))


def _check(job: Job, request: Request) -> Check | None:
    if not request.verify:
        return None
    # A command from the config runs where the config is, as its paths do.
    directory = job.config.folder if request.verify == job.config.verify else os.getcwd()
    return Check(
        request.verify, os.path.relpath(os.path.realpath(directory), job.repository.root), request.verify_timeout
    )
