"""`migrate resume`: finishing a run from its journal alone."""

from __future__ import annotations

from discover.errors import Refusal
from discover.workspace.location import Location
from runner.journal import store
from runner.journal.journal import Journal
from runner.journal.lock import locked
from runner.journal.record import Goal, Record, read_record
from runner.reports.summary import indented
from runner.reports.terminal import counted
from runner.safeguards import VerifyCommand, VerifyResult
from runner.verify.command import verify
from runner.writing.ending import conclude, take_back
from runner.writing.recovery import left_alone_notes, refuse_edited, staying_open_on_failure, tell
from runner.writing.side_effects import displaced_notes
from runner.writing.undo import undo


def resume_run(location: Location, keep_edited: bool) -> int:
    with locked(location):
        run = store.open_run(location)
        if run is None:
            raise Refusal(f"No run is unfinished in {location.root}. `migrate status` shows the last one.")
        record = read_record(run.folder)
        journal = Journal.reopen(location, run, record)
        journal.adopt_after_kill()
        edited = journal.edited_files()
        if run.state == "undoing":
            undo(journal, record, edited, keep_edited)
            return 0
        if not keep_edited:
            refuse_edited(journal, edited, "resume")
        journal.leave_alone(edited)
        with staying_open_on_failure(journal):
            journal.sweep()
            return _resume(journal, record, edited)


def _resume(journal: Journal, record: Record, edited: list[str]) -> int:
    goal = record.goal
    if record.verify and not goal.is_verified and not record.commit:
        outcome = _verify(journal, goal, record.verify)
        if outcome.failure:
            _give_up(journal, record, outcome, edited)
            return 1
    else:
        journal.put(record.outcome if record.commit else goal.contents)
    message, code, notes = goal.commit_message, goal.exit_code, list(goal.notes)
    if message and (mixed := [path for path in edited if path in goal.paths]):
        message, code = None, 1
        notes.append(f"nothing was committed, because {mixed[0]} holds an edit that is not the run's")
    notes += conclude(journal, goal.paths, message)
    tell(f"Finished `{record.command}`: {_summary(goal, edited)}.", [*notes, *left_alone_notes(edited)])
    return code


def _verify(journal: Journal, goal: Goal, command: VerifyCommand) -> VerifyResult:
    for tried in ("every change, on resuming", "every change, once more"):
        journal.put(goal.contents)
        outcome, _ = verify(journal, command, tried)
        if not outcome.failure:
            break
    return outcome


def _give_up(journal: Journal, record: Record, outcome: VerifyResult, edited: list[str]) -> None:
    """A journal holds bytes and no rules, and looking for the guilty file means planning again."""
    take_back(journal)
    tell(
        f"Verification {outcome.failure}, so the run was taken back.{indented(outcome.output)}\n"
        f"Run `{record.command}` again to keep the part that passes.",
        [*displaced_notes(journal), *left_alone_notes(edited)],
    )


def _summary(goal: Goal, edited: list[str]) -> str:
    done = [operation for operation in goal.operations if operation.path not in edited]
    summary = f"changed {counted(len(done), 'file')}, {goal.remaining} remaining"
    return f"{summary} (`migrate scan` lists them)" if goal.remaining else summary
