"""`migrate status`: the last run, with what the journal and the disk say about each step."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from discover.workspace.location import Location
from runner.journal import store, tree
from runner.journal.lock import Busy, locked
from runner.journal.record import Record, Step, read_record
from runner.reports.summary import counted
from runner.reports.terminal import printable
from runner.verify.command import indented

VERSION = 1


def show_status(location: Location, as_json: bool) -> int:
    entries = store.entries(location)
    entry = store.open_entry(location) or (entries[-1] if entries else None)
    run = entry and _run_fields(location, entry)
    undoable = [other.number for other in entries if other.state == "finished" or other.is_open]
    if as_json:
        print(json.dumps({"version": VERSION, "run": run, "undoable": undoable}))
    elif run:
        print(printable("\n".join([*_lines(run), _next_step(location, run, undoable)])))
    else:
        print(printable(f"No run has changed a file in {location.root}."))
    return int(entry is not None and entry.is_open)


def _is_running(location: Location) -> bool:
    try:
        with locked(location):
            return False
    except Busy:
        return True


def _run_fields(location: Location, entry: store.StoredRun) -> dict[str, Any]:
    record = read_record(entry.folder)
    on_disk = tree.digests_on_disk(location, list(record.plan.contents))
    return {
        "number": entry.number,
        "state": "running" if entry.is_open and _is_running(location) else entry.state,
        "command": record.command,
        "started": record.started,
        "stop": record.plan.stop,
        "remaining": record.plan.remaining,
        "commit": record.commit,
        "notes": record.plan.notes,
        "steps": [_step_fields(record, step, on_disk[step.path], entry) for step in record.plan.steps],
        "verify": record.check.command if record.check else None,
        "tries": [
            {"tried": tried, "passed": not verdict.failure, **verdict._asdict()} for tried, verdict in record.verdicts
        ],
    }


def _step_fields(record: Record, step: Step, found: str | None, entry: store.StoredRun) -> dict[str, Any]:
    if found == step.after:
        state = "written"
    elif found == step.before:
        state = "pending" if entry.state == "unfinished" else "restored"
    else:
        state = "trial" if any(one.path == step.path and one.after == found for one in record.steps) else "edited"
    return {
        "path": step.path,
        "state": state,
        "dependsOn": step.depends_on,
        "uses": step.uses,
        "owners": step.owners,
        "before": step.before,
        "after": step.after,
        "checkpoint": record.checkpoints.get(step.path),
    }


def _lines(run: dict[str, Any]) -> Iterator[str]:
    yield f"Run {run['number']}, {run['state']}: {run['command']}"
    yield f"Started {run['started']}; {run['remaining']} remaining; stop: {run['stop']}"
    width = max((len(step["path"]) for step in run["steps"]), default=0)
    for step in run["steps"]:
        uses = counted(step["uses"], "use") + (f" by {', '.join(step['owners'])}" if step["owners"] else "")
        yield f"  {step['state']:8}  {step['path']:{width}}  {step['before'][:8]} -> {step['after'][:8]}  {uses}"
    if run["tries"]:
        yield f"Verified with `{run['verify']}`:"
    failed = [one for one in run["tries"] if not one["passed"]]
    for one in run["tries"]:
        output = indented(one["output"]) if failed and one is failed[-1] else ""
        yield f"  {one['tried']}: {one['failure'] or 'passed'}{output}"
    yield from (f"note: {note}" for note in run["notes"])
    if run["commit"]:
        yield f"Committed as {run['commit'][:10]}."


def _next_step(location: Location, run: dict[str, Any], undoable: list[int]) -> str:
    if run["state"] == "running":
        return "It is still going."
    undo = f"`migrate undo` takes back run {undoable[-1]}." if undoable else "There is nothing to undo."
    return store.unfinished_hint(location) or undo
