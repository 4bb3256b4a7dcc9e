"""Why a change is rejected, or what a reader should look at in one that is not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

MAX_SHOWN = 5


class Reason(NamedTuple):
    check: str  # the name of the check, as docs/plans.md lists it
    message: str
    path: str = ""
    line: int = 0  # in the file as it was before the change
    is_warning: bool = False


class Rejected(Exception):
    """No further check would make sense."""

    def __init__(self, *reasons: Reason) -> None:
        super().__init__(*reasons)
        self.reasons = reasons


def listed(reasons: Sequence[Reason]) -> str:
    """On one line, for a report."""
    messages = list(dict.fromkeys(reason.message for reason in reasons))
    more = len(messages) - MAX_SHOWN
    return " ".join("; ".join([*messages[:MAX_SHOWN], *[f"and {more} more"] * (more > 0)]).split())
