"""The two ends of a run: it is concluded, or it is rolled back."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator

from discover.errors import Refusal
from runner.journal.committing import commit_files
from runner.journal.journal import Journal
from runner.journal.record import Plan
from runner.reports.terminal import say

UNFINISHED = "The run is unfinished: `migrate resume` finishes it, and `migrate undo` takes it back."


def conclude(journal: Journal, plan: Plan, commit_message: str | None, leave: Collection[str] = ()) -> list[str]:
    """Write the plan, commit it if that was asked for, and close the journal. Returns notes for the user."""
    journal.put(plan.contents, leave)
    notes = []
    if commit_message and plan.steps:
        if edited := [path for path in journal.edited_files() if path in plan.contents]:
            notes.append(f"nothing was committed, because {edited[0]} holds an edit that is not the run's")
        elif commit := commit_files(journal.location, list(plan.contents), commit_message):
            journal.record_commit(commit)
            notes.append(f"committed as {commit[:10]}")
    journal.close("finished" if plan.steps else "restored")
    return notes


def cause_of(error: OSError | Refusal) -> str:
    if isinstance(error, Refusal):
        return str(error)
    return f"{error.filename or 'A file'} cannot be written: {error.strerror or error}. Correct that, and try again."


@contextlib.contextmanager
def all_or_nothing(journal: Journal) -> Iterator[None]:
    """If the block fails, put the old bytes back, and say whether that worked."""
    try:
        yield
    except (OSError, Refusal) as error:
        raise Refusal(f"{cause_of(error)}\n{_roll_back(journal)}") from None
    except BaseException:
        say(_roll_back(journal))
        raise


def _roll_back(journal: Journal) -> str:
    if journal.entry.state == "finished":
        return "The run was complete. `migrate undo` takes it back."
    try:
        edited = journal.edited_files()
        # An edit on top of the run's own cannot be taken apart from it, so that choice is the user's.
        if any(map(journal.has_written, edited)):
            return f"{UNFINISHED} Either needs --keep-edited."
        journal.put({}, leave=edited)
        journal.close("draft" if journal.entry.state == "draft" else "restored")
    except (OSError, Refusal):
        if journal.entry.state != "draft":
            return UNFINISHED
    return "Every file is as it was before the run."
