"""What a journal says. On disk it is a log of events, one JSON object a line; docs/safety.md gives the format."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from discover.errors import Refusal
from runner.journal.versions import Contents, Version
from runner.safeguards import VerifyCommand, VerifyResult

VERSION = 2
_READABLE_VERSIONS = (1, 2)
BY_VERIFY, BY_HOOK = "the verify command", "a git hook"
_LOG = "events.jsonl"

Event: TypeAlias = dict[str, Any]


class Operation(NamedTuple):
    """What the run does to one file: a `Change`, with versions in place of bytes."""

    path: str
    before: Version | None
    after: Version | None
    depends_on: Sequence[str]
    uses: int
    owners: Sequence[str]
    new_path: str | None = None


def contents_before(operations: Sequence[Operation]) -> Contents:
    destinations: Contents = {operation.new_path: None for operation in operations if operation.new_path}
    return {**destinations, **{operation.path: operation.before for operation in operations}}


def contents_after(operations: Sequence[Operation]) -> Contents:
    vacated: Contents = {operation.path: None for operation in operations if operation.new_path}
    return {**vacated, **{operation.new_path or operation.path: operation.after for operation in operations}}


class Goal(NamedTuple):
    """Where the run is heading."""

    operations: Sequence[Operation]  # in the order in which they are written
    remaining: int
    stop: str
    notes: Sequence[str]
    is_verified: bool
    side_effects: Contents  # what the verify command made of the files when it passed them
    introduced: Sequence[str]  # the APIs that exist only once the run is done
    commit_message: str | None

    @property
    def exit_code(self) -> int:
        return 1 if self.remaining or self.stop != "converged" else 0

    @property
    def paths(self) -> list[str]:
        return list(contents_after(self.operations))

    @property
    def contents(self) -> Contents:
        return {**contents_after(self.operations), **self.side_effects}


class Adoption(NamedTuple):
    """What a hook or the verify command changed. It belongs to the run."""

    by: str
    before: Contents
    after: Contents


class Record(NamedTuple):
    command: str
    started: str
    verify: VerifyCommand | None
    goal: Goal
    history: Sequence[Sequence[Operation] | Adoption]  # every plan, trial and adoption: all that may be on disk
    baseline: Contents  # what the verify command made of the untouched tree, which the operations build on
    outcome: Contents  # what the run leaves: the baseline, the goal, and what hooks changed after it
    side_effects: Mapping[str, str]  # the paths in the outcome that a command changed, and which did
    blobs: Mapping[str, Sequence[int]]  # offset and length
    folders: Mapping[str, int | None]  # the mode that each had before the run; None if it was not there
    checkpoints: Mapping[str, str | None]  # what was last written to each path
    verifications: Sequence[tuple[str, VerifyResult]]  # with what was tried
    commit: str | None
    was_finished: bool
    was_passed_over: bool  # an undo has found nothing to restore


def damaged(folder: str, fault: str) -> Refusal:
    return Refusal(
        f"The journal in {folder} is damaged ({fault}). Check the work tree with `git diff`, then delete that folder."
    )


def append_event(folder: str, event: Event, durable: bool) -> None:
    with open(os.path.join(folder, _LOG), "a+b") as log:
        log.seek(max(log.tell() - 1, 0))
        if log.read(1) not in (b"", b"\n"):  # a crash or a full disk cut the last line short
            log.seek(0)
            log.truncate(log.read().rfind(b"\n") + 1)
        log.write(json.dumps(event).encode() + b"\n")
        if durable:
            log.flush()
            os.fsync(log.fileno())


def trial_event(operations: Sequence[Operation]) -> Event:
    return {"event": "trial", "steps": [operation._asdict() for operation in operations]}


def goal_event(goal: Goal) -> Event:
    return trial_event(goal.operations) | {
        "event": "plan",
        "verified": goal.is_verified,
        "remaining": goal.remaining,
        "stop": goal.stop,
        "notes": goal.notes,
        "side_effects": goal.side_effects,
        "introduced": goal.introduced,
        "commit": goal.commit_message,
    }


def read_record(folder: str) -> Record:
    try:
        with open(os.path.join(folder, _LOG), "rb") as log:
            first, *rest = log.read().split(b"\n")[:-1]
        header = json.loads(first)
        if header["version"] not in _READABLE_VERSIONS:
            raise Refusal(
                f"The journal in {folder} is in format {header['version']}, and this migrate reads formats up to"
                f" {VERSION}. Upgrade migrate."
            )
        return _record(header, [json.loads(line) for line in rest])
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(folder, f"{_LOG}: {error}") from None


def _record(header: Event, events: list[Event]) -> Record:
    def of(*kinds: str) -> list[Event]:
        return [event for event in events if event["event"] in kinds]

    plans = [position for position, event in enumerate(events) if event["event"] == "plan"]
    goal = _goal(header | events[plans[-1]])  # format 1 has the commit's message in the header
    baseline = _contents_of(_adoptions(events[: plans[0]]))
    later = _adoptions(events[plans[-1] :])
    return Record(
        command=header["command"],
        started=header["started"],
        verify=VerifyCommand(**header["verify"]) if header["verify"] else None,
        goal=goal,
        history=[
            _adoption(event) if event["event"] == "adopted" else _operations(event)
            for event in of("plan", "trial", "adopted")
        ],
        baseline=baseline,
        outcome={**baseline, **goal.contents, **_contents_of(later)},
        side_effects=dict.fromkeys([*baseline, *goal.side_effects], BY_VERIFY)
        | {path: adoption.by for adoption in later for path in adoption.after},
        blobs={name: place for event in events for name, place in event.get("blobs", {}).items()},
        folders={name: mode for event in events for name, mode in event.get("folders", {}).items()},
        checkpoints={event["path"]: event["sha256"] for event in of("wrote")},
        verifications=[(event["tried"], VerifyResult(event["failure"], event["output"])) for event in of("verdict")],
        commit=next((event["commit"] for event in of("committed")), None),
        was_finished=bool(of("finished")),
        was_passed_over=bool(of("passed-over")),
    )


def _goal(event: Event) -> Goal:
    return Goal(
        _operations(event),
        event["remaining"],
        event["stop"],
        event["notes"],
        event["verified"],
        _contents(event.get("side_effects", {})),
        event.get("introduced", ()),
        event["commit"],
    )


def _operations(event: Event) -> list[Operation]:
    return [
        Operation(**step | {"before": _version(step["before"]), "after": _version(step["after"])})
        for step in event["steps"]
    ]


def _adoption(event: Event) -> Adoption:
    return Adoption(event["by"], _contents(event["before"]), _contents(event["after"]))


def _adoptions(events: list[Event]) -> list[Adoption]:
    return [_adoption(event) for event in events if event["event"] == "adopted"]


def _contents_of(adoptions: list[Adoption]) -> Contents:
    return {path: version for adoption in adoptions for path, version in adoption.after.items()}


def _contents(stored: Mapping[str, Any]) -> Contents:
    return {path: _version(version) for path, version in stored.items()}


def _version(stored: Any) -> Version | None:
    if isinstance(stored, str):  # format 1
        return Version(stored, None)
    return None if stored is None else Version(*stored)
