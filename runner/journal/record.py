"""What a journal says. On disk it is a log of events, one JSON object a line; docs/safety.md gives the format."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from discover.errors import Refusal
from runner.safeguards import VerifyCommand
from runner.verify.command import VerifyResult

VERSION = 1
LOG = "events.jsonl"
BLOBS = "blobs"

Event: TypeAlias = dict[str, Any]


class Step(NamedTuple):
    path: str
    before: str  # SHA-256 of the bytes
    after: str
    depends_on: Sequence[str]
    uses: int
    owners: Sequence[str]


class Plan(NamedTuple):
    """Where the run is heading. Its steps are in the order in which they are written."""

    steps: Sequence[Step]
    remaining: int
    stop: str
    notes: Sequence[str]

    @property
    def exit_code(self) -> int:
        return int(bool(self.remaining) or self.stop != "converged")

    @property
    def contents(self) -> dict[str, str]:
        return {step.path: step.after for step in self.steps}


class Record(NamedTuple):
    command: str
    started: str
    check: VerifyCommand | None
    commit_message: str | None
    plan: Plan
    is_verified: bool  # nothing is left to do for the plan but to write and commit it
    was_finished: bool
    steps: Sequence[Step]  # of every plan and trial: all that the run may have written
    blobs: Mapping[str, Sequence[int]]  # offset and length
    checkpoints: Mapping[str, str]  # what was last written to each path
    verdicts: Sequence[tuple[str, VerifyResult]]  # with what was tried
    commit: str | None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def damaged(folder: str, fault: str) -> Refusal:
    return Refusal(
        f"The journal in {folder} is damaged ({fault}). Check the work tree with `git diff`, then delete that folder."
    )


def append_event(folder: str, event: Event, durable: bool) -> None:
    with open(os.path.join(folder, LOG), "a+b") as log:
        log.seek(max(log.tell() - 1, 0))
        if log.read(1) not in (b"", b"\n"):  # a crash or a full disk cut the last line short
            log.seek(0)
            log.truncate(log.read().rfind(b"\n") + 1)
        log.write(json.dumps(event).encode() + b"\n")
        if durable:
            log.flush()
            os.fsync(log.fileno())


def read_record(folder: str) -> Record:
    try:
        with open(os.path.join(folder, LOG), "rb") as log:
            first, *rest = log.read().split(b"\n")[:-1]
        header = json.loads(first)
        if header["version"] != VERSION:
            raise Refusal(
                f"The journal in {folder} is in format {header['version']}, and this migrate reads format {VERSION}."
                " Upgrade migrate."
            )
        return _record(header, [json.loads(line) for line in rest])
    except (FileNotFoundError, ValueError, LookupError, TypeError) as error:
        raise damaged(folder, f"{LOG}: {error}") from None


def _record(header: Event, events: list[Event]) -> Record:
    def of(*kinds: str) -> list[Event]:
        return [event for event in events if event["event"] in kinds]

    plan = of("plan")[-1]
    return Record(
        command=header["command"],
        started=header["started"],
        check=VerifyCommand(**header["verify"]) if header["verify"] else None,
        commit_message=header["commit"],
        plan=Plan([Step(**step) for step in plan["steps"]], plan["remaining"], plan["stop"], plan["notes"]),
        is_verified=plan["verified"],
        was_finished=bool(of("finished")),
        steps=[Step(**step) for event in of("plan", "trial") for step in event["steps"]],
        blobs={name: place for event in of("plan", "trial") for name, place in event["blobs"].items()},
        checkpoints={event["path"]: event["sha256"] for event in of("wrote")},
        verdicts=[(event["tried"], VerifyResult(event["failure"], event["output"])) for event in of("verdict")],
        commit=next((event["commit"] for event in of("committed")), None),
    )
