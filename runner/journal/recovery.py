"""Finishing or taking back a run from its journal alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from discover.errors import Refusal
from discover.workspace.location import Location
from runner.journal import store
from runner.journal.ending import cause_of, conclude
from runner.journal.journal import Journal
from runner.journal.lock import locked
from runner.journal.record import Plan, Record, read_record
from runner.reports.summary import counted
from runner.reports.terminal import printable, say
from runner.safeguards import VerifyCommand
from runner.verify.command import VerifyResult, indented, run_verify


def undo_run(location: Location, keep_edited: bool) -> None:
    with locked(location):
        finished = [entry for entry in store.entries(location) if entry.state == "finished"]
        entry = store.open_entry(location) or (finished[-1] if finished else None)
        if entry is None:
            raise Refusal(f"There is no run to undo in {location.root}. `migrate status` shows the last one.")
        _undo(location, entry, keep_edited)


def resume_run(location: Location, keep_edited: bool) -> int:
    with locked(location):
        entry = store.open_entry(location)
        if entry is None:
            raise Refusal(f"No run is unfinished in {location.root}. `migrate status` shows the last one.")
        if entry.state == "undoing":
            _undo(location, entry, keep_edited)
            return 0
        record = read_record(entry.folder)
        journal = Journal.reopen(location, entry, record)
        edited = _edited_files(journal, "resume", keep_edited)
        with _still_open_on_failure(location):
            journal.put(record.plan.contents, leave=edited)
            if record.check and not record.is_verified and (verdict := _verdict(journal, record.check)).failure:
                return _give_up(journal, record, verdict, edited)
            notes = conclude(journal, record.plan, record.commit_message, leave=edited)
    _tell(f"Finished `{record.command}`: {_outcome(record.plan, edited)}.", [*record.plan.notes, *notes], edited)
    return record.plan.exit_code


def _undo(location: Location, entry: store.StoredRun, keep_edited: bool) -> None:
    record = read_record(entry.folder)
    journal = Journal.reopen(location, entry, record)
    edited = _edited_files(journal, "undo", keep_edited)
    restored = {step.path for step in record.steps if step.path not in edited and journal.has_written(step.path)}
    with _still_open_on_failure(location):
        journal.mark("undoing")
        try:
            journal.put({}, leave=edited)
        except (OSError, Refusal):
            if all(map(journal.has_written, restored)):  # it never got started, so it need not block other runs
                journal.mark(entry.state)
            raise
        journal.close("undone")
    notes = [f"commit {record.commit[:10]} stays, so git shows the old bytes as changes"] if record.commit else []
    _tell(f"Took back `{record.command}`: restored {counted(len(restored), 'file')}.", notes, edited)


def _edited_files(journal: Journal, command: str, keep_edited: bool) -> list[str]:
    edited = journal.edited_files()
    if edited and not keep_edited:
        raise Refusal(
            f"{', '.join(sorted(edited))} changed after the run, and {command} would overwrite that. Nothing was"
            f" written. Take the edit back, or run `migrate {command} --keep-edited` to do only the other files."
        )
    journal.sweep(leave=edited)
    return edited


@contextmanager
def _still_open_on_failure(location: Location) -> Iterator[None]:
    try:
        yield
    except (OSError, Refusal) as error:
        raise Refusal(f"{cause_of(error)}\n{store.unfinished_hint(location)}".rstrip()) from None
    except KeyboardInterrupt:
        say(store.unfinished_hint(location))
        raise


def _verdict(journal: Journal, check: VerifyCommand) -> VerifyResult:
    for tried in ("every change, on resuming", "every change, once more"):
        verdict = run_verify(check, journal.location.root, tried)
        journal.record_verdict(tried, verdict)
        if not verdict.failure:
            break
    return verdict


def _give_up(journal: Journal, record: Record, verdict: VerifyResult, edited: list[str]) -> int:
    """A journal holds bytes and no rules, and looking for the guilty file means planning again."""
    journal.put({}, leave=edited)
    journal.close("restored")
    _tell(
        f"Verification {verdict.failure}, so the run was taken back.{indented(verdict.output)}\n"
        f"Run `{record.command}` again to keep the part that passes.",
        [],
        edited,
    )
    return 1


def _outcome(plan: Plan, edited: list[str]) -> str:
    changed = f"changed {counted(len(plan.contents.keys() - edited), 'file')}"
    return f"{changed}, {plan.remaining} remaining" + (" (`migrate scan` lists them)" if plan.remaining else "")


def _tell(outcome: str, notes: list[str], edited: list[str]) -> None:
    notes = [*notes, *(f"{path} was edited, and is left as it is" for path in edited)]
    print(printable("\n".join([outcome, *(f"note: {note}" for note in notes)])))
