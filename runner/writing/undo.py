"""`migrate undo`: taking a run back from its journal alone."""

from __future__ import annotations

from discover.errors import Refusal
from discover.workspace.location import Location
from runner.journal import store
from runner.journal.journal import Journal
from runner.journal.lock import locked
from runner.journal.record import Record, read_record
from runner.reports.summary import listed
from runner.reports.terminal import counted
from runner.writing.recovery import left_alone_notes, refuse_edited, staying_open_on_failure, tell
from runner.writing.rescan import LaterUses, later_uses
from runner.writing.side_effects import displaced_notes


def undo_last_run(location: Location, keep_edited: bool) -> None:
    with locked(location):
        unfinished = store.open_run(location)
        finished = [run for run in reversed(store.stored_runs(location)) if run.state == "finished"]
        for run in [unfinished] if unfinished else finished:
            record = read_record(run.folder)
            journal = Journal.reopen(location, run, record)
            journal.adopt_after_kill()
            edited = journal.edited_files()
            if run.is_open or _restorable(journal, edited):
                undo(journal, record, edited, keep_edited)
                return
            _pass_over(journal, record, edited, keep_edited)
        raise Refusal(f"There is no run to undo in {location.root}. `migrate status` shows the last one.")


def _restorable(journal: Journal, edited: list[str]) -> set[str]:
    return set(journal.ledger.changed).difference(edited)


def _pass_over(journal: Journal, record: Record, edited: list[str], keep_edited: bool) -> None:
    """The run's changes may be on another branch or in a stash, so its journal stays. That is said once."""
    if not keep_edited:
        refuse_edited(journal, edited, "undo")
    if not record.was_passed_over:
        journal.record_passed_over()
        raise Refusal(
            f"No file is as `{record.command}` left it, so nothing was restored. If its changes are on another branch"
            " or in a stash, bring them back and undo there. Or repeat this to take back the run before it."
        )


def undo(journal: Journal, record: Record, edited: list[str], keep_edited: bool) -> None:
    run, restorable = journal.run, _restorable(journal, edited)
    if not keep_edited:
        refuse_edited(journal, edited, "undo")
    # Of an unfinished run, the files that are still to be restored have to be, whatever else there is.
    users = later_uses(journal.location, record, restorable) if run.state == "finished" else LaterUses([], [])
    if users.certain and not keep_edited:
        raise Refusal(
            f"Undo would break {listed(users.certain)}, where the new name has been used since the run. Nothing was"
            " written. Take those uses out, or run `migrate undo --keep-edited` and mend them afterwards."
        )
    journal.leave_alone(edited)
    with staying_open_on_failure(journal):
        journal.sweep()
        journal.mark("undoing")
        try:
            journal.restore()
        except (OSError, Refusal):
            if not journal.has_written:  # it never got started, so it need not block other runs
                journal.mark(run.state)
            raise
        journal.close("undone")
    notes = [f"commit {record.commit[:10]} stays, so git shows the old bytes as changes"] if record.commit else []
    notes += [*displaced_notes(journal), *left_alone_notes(edited)]
    notes += [f"{path} uses the new name, which is gone now" for path in users.certain]
    notes += [f"{path} may use the new name, which is gone now" for path in users.possible]
    moves = sum(
        operation.path in restorable for operation in record.goal.operations if operation.new_path in restorable
    )
    tell(f"Took back `{record.command}`: restored {counted(len(restorable) - moves, 'file')}.", notes)
