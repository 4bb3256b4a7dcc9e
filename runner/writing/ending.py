"""The two ends of a run: it is concluded, or it is rolled back."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from discover.errors import Refusal
from runner.exits import FailedAfterWriting
from runner.journal.journal import Journal
from runner.reports.terminal import say
from runner.writing.committing import commit_files
from runner.writing.side_effects import displaced_notes, kept_notes

COMPLETE = "The run was complete. `migrate undo` takes it back."
_UNFINISHED = "The run is unfinished: `migrate resume` finishes it, and `migrate undo` takes it back."
_RESTORED = "Every file is as it was before the run."


def conclude(journal: Journal, paths: list[str], commit_message: str | None) -> list[str]:
    """Commit the run's paths if that was asked for, and close the journal. Returns notes for the user."""
    if not paths:
        take_back(journal)
        return displaced_notes(journal)
    notes = commit_files(journal, paths, commit_message) if commit_message else []
    journal.close("finished")
    return [*kept_notes(journal), *displaced_notes(journal), *notes]


def take_back(journal: Journal) -> None:
    journal.restore()
    journal.close("draft" if journal.run.state == "draft" else "restored")


def explained(error: Exception) -> Exception:
    if isinstance(error, OSError):
        cause = error.strerror or error
        return Refusal(f"{error.filename or 'A file'} cannot be written: {cause}. Correct that, and try again.")
    return error


@contextlib.contextmanager
def all_or_nothing(journal: Journal) -> Iterator[None]:
    """If the block fails, put the old bytes back, and say whether that worked."""
    try:
        yield
    except BaseException as error:
        outcome = _roll_back(journal)
        state = "\n".join([outcome, *(f"note: {note}" for note in displaced_notes(journal))])
        if isinstance(error, Exception) and outcome != _RESTORED:
            raise FailedAfterWriting(explained(error), state) from error
        if isinstance(error, OSError | Refusal):
            raise Refusal(f"{explained(error)}\n{state}") from None
        say(state)
        raise


def _roll_back(journal: Journal) -> str:
    if journal.run.state == "finished":
        return COMPLETE
    try:
        if journal.commit:  # as when Ctrl-C ends a post-commit hook
            journal.close("finished")
            return COMPLETE
        edited = journal.edited_files()
        # An edit on top of the run's own cannot be taken apart from it, so that choice is the user's.
        if journal.ledger.planned.intersection(edited, journal.ledger.changed):
            return f"{_UNFINISHED} Either needs --keep-edited."
        journal.leave_alone(edited)
        take_back(journal)
    except (OSError, Refusal):
        if journal.run.state != "draft":
            return _UNFINISHED
        if journal.ledger.changed:
            return "The rules changed nothing, but what the verify command changed could not be taken back."
    return _RESTORED
