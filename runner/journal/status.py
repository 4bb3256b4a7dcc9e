"""`migrate status`: the last run, with what the journal and the disk say about each step."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from discover.workspace.location import Location
from runner.journal import displaced, store
from runner.journal.journal import Journal
from runner.journal.lock import Busy, locked
from runner.journal.record import Operation, Record, contents_after, contents_before, read_record
from runner.journal.versions import same_content
from runner.reports.summary import indented, listed
from runner.reports.terminal import counted, printable

VERSION = 1
# A move has two paths, and takes the first of these states that either is in.
_STATES = ("edited", "trial", "pending", "restored", "written")


def show_status(location: Location, as_json: bool) -> int:
    runs = store.stored_runs(location)
    last = store.open_run(location) or (runs[-1] if runs else None)
    fields = _run_fields(location, last) if last else None
    undoable = [run.number for run in runs if run.state == "finished" or run.is_open]
    if as_json:
        print(json.dumps({"version": VERSION, "run": fields, "undoable": undoable}))
    elif fields:
        print(printable("\n".join([*_lines(fields), _next_step(location, fields, undoable)])))
    else:
        print(printable(f"No run has changed a file in {location.root}."))
    return 1 if last and last.is_open else 0


def _is_running(location: Location) -> bool:
    try:
        with locked(location):
            return False
    except Busy:
        return True


def _run_fields(location: Location, run: store.StoredRun) -> dict[str, Any]:
    record = read_record(run.folder)
    goal, journal = record.goal, Journal.reopen(location, run, record)
    states = _states(journal, record)
    kept = displaced.folder_for(location, run.number)
    return {
        "number": run.number,
        "state": "running" if run.is_open and _is_running(location) else run.state,
        "command": record.command,
        "started": record.started,
        "stop": goal.stop,
        "remaining": goal.remaining,
        "commit": record.commit,
        "notes": goal.notes,
        "steps": [_step_fields(record, operation, states) for operation in goal.operations],
        "sideEffects": sorted(journal.side_effects),
        "displaced": kept if os.path.isdir(kept) else None,
        "verify": record.verify.command if record.verify else None,
        "tries": [
            {"tried": tried, "passed": not outcome.failure, **outcome._asdict()}
            for tried, outcome in record.verifications
        ],
    }


def _states(journal: Journal, record: Record) -> dict[str, str]:
    edited = set(journal.edited_files())
    ledger, after = journal.ledger, contents_after(record.goal.operations)
    before = contents_before(record.goal.operations)

    def state_of(path: str) -> str:
        current = ledger.current[path]
        if path in edited:
            return "edited"
        if same_content(current, after[path]):
            return "written"
        if same_content(current, before[path]) or same_content(current, ledger.before[path]):
            return "pending" if journal.run.state == "unfinished" else "restored"
        return "written" if same_content(current, record.outcome[path]) else "trial"

    return {path: state_of(path) for path in after}


def _step_fields(record: Record, operation: Operation, states: Mapping[str, str]) -> dict[str, Any]:
    destination = operation.new_path or operation.path
    fields = {
        "path": operation.path,
        "state": min(states[operation.path], states[destination], key=_STATES.index),
        "dependsOn": operation.depends_on,
        "uses": operation.uses,
        "owners": operation.owners,
        "before": operation.before.sha256 if operation.before else None,
        "after": operation.after.sha256 if operation.after else None,
        "checkpoint": record.checkpoints.get(destination),
    }
    return fields | {"newPath": operation.new_path} if operation.new_path else fields


def _lines(run: dict[str, Any]) -> Iterator[str]:
    yield f"Run {run['number']}, {run['state']}: {run['command']}"
    yield f"Started {run['started']}; {run['remaining']} remaining; stop: {run['stop']}"
    width = max((len(step["path"]) for step in run["steps"]), default=0)
    yield from (_step_line(step, width) for step in run["steps"])
    if run["tries"]:
        yield f"Verified with `{run['verify']}`:"
    last_failed = next((attempt for attempt in reversed(run["tries"]) if not attempt["passed"]), None)
    for attempt in run["tries"]:
        line = f"  {attempt['tried']}: {attempt['failure'] or 'passed'}"
        output = indented(attempt["output"])
        yield line + output if attempt is last_failed else line
    yield from (f"note: {note}" for note in run["notes"])
    if run["sideEffects"]:
        yield f"A hook or the verify command changed {listed(run['sideEffects'])}."
    if run["displaced"]:
        yield f"What a restore overwrote is kept in {run['displaced']}."
    if run["commit"]:
        yield f"Committed as {run['commit'][:10]}."


def _step_line(step: dict[str, Any], width: int) -> str:
    before, after = ((step[side] or "no file")[:8] for side in ("before", "after"))
    line = f"  {step['state']:8}  {step['path']:{width}}  {before:8} -> {after:8}  {counted(step['uses'], 'use')}"
    if step["owners"]:
        line += f" by {', '.join(step['owners'])}"
    return f"{line}; moved to {step['newPath']}" if "newPath" in step else line


def _next_step(location: Location, run: dict[str, Any], undoable: list[int]) -> str:
    if run["state"] == "running":
        return "It is still going."
    undo = f"`migrate undo` takes back run {undoable[-1]}." if undoable else "There is nothing to undo."
    return store.unfinished_hint(location) or undo
