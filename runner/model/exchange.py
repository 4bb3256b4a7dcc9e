"""The values that pass between the engine and a model."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class Question:
    system: str
    messages: tuple[tuple[str, str], ...]  # ("user" or "assistant", text), starting and ending with the user
    key: str  # the caller's hash of what is asked; questions with one key share a stored answer
    wants_json: bool = True


@dataclass(frozen=True)
class Edit:
    """A change outside the unit."""

    path: str
    before: str
    after: str
    imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    after: str | None  # None: the model declines, and `note` says why
    imports: tuple[str, ...] = ()
    note: str = ""
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Opinion:
    passes: bool
    reason: str = ""


class FailureKind(Enum):
    BAD_REPLY = "bad-reply"  # malformed, truncated or refused: worth asking again
    TRANSPORT = "transport"  # this request failed, after its retries; others may work
    FATAL = "fatal"  # no request can work; the user has been told
    BUDGET = "budget"  # what is left does not pay for this question; the user has been told


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    reason: str
