"""What a run does besides writing."""

from __future__ import annotations

from typing import NamedTuple


class VerifyCommand(NamedTuple):
    command: str
    directory: str  # from the repository's root
    timeout: float | None


class Safeguards(NamedTuple):
    verify: VerifyCommand | None = None
    commit: bool = False
