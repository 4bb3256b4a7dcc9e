"""Writing a change set to the work tree: under a lock, through the journal, verified, and committed if asked."""

from __future__ import annotations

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
from runner.journal.store import unfinished_hint
from runner.planning import Replan
from runner.safeguards import Safeguards
from runner.verify.command import VerifyResult, indented, run_verify

_BASELINE = "the untouched tree"


@contextmanager
def exclusive(job: Job, safeguards: Safeguards) -> Iterator[None]:
    """Hold the work tree for one run, after refusing all that can be refused before planning."""
    location = job.repository.location
    with locked(location):
        if hint := unfinished_hint(location):
            raise Refusal(hint)
        if safeguards.commit:
            committing.require_able_to_commit(location)
        if (check := safeguards.verify) and (verdict := run_verify(check, location.root, _BASELINE)).failure:
            raise Refusal(
                f"`{check.command}` {verdict.failure} before anything was changed, so it cannot judge the migration."
                f" Make it pass, or give --verify another command.{indented(verdict.output)}"
            )
        yield


def write(job: Job, safeguards: Safeguards, result: ChangeSet, replan: Replan) -> ChangeSet:
    """Returns what is on disk in the end, which after a failed verification is less than `result`."""
    if not result.changes:
        return result
    location, check = job.repository.location, safeguards.verify
    message = committing.message_for(result.rules) if safeguards.commit else None
    dirty = committing.uncommitted(location) if message else set()
    committing.require_committed(result.changes, dirty)
    journal = Journal.begin(location, shlex.join(["migrate", *sys.argv[1:]]), check, message)
    with all_or_nothing(journal):
        plan = journal.record_plan(result, verified=False)
        if check:
            from runner.verify.policy import verified
            from runner.verify.trials import Trials

            journal.record_verdict(_BASELINE, VerifyResult(""))
            result = verified(result, Trials(journal, check, replan))
            committing.require_committed(result.changes, dirty)  # planning again may have drawn in another file
            plan = journal.record_plan(result, verified=True)
        notes = conclude(journal, plan, message)
    return result._replace(notes=(*result.notes, *notes))
