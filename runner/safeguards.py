"""What a run does besides writing."""

from __future__ import annotations

from typing import NamedTuple


class VerifyCommand(NamedTuple):
    command: str
    directory: str  # from the repository's root
    timeout: float | None


class VerifyResult(NamedTuple):
    failure: str  # such as "exited 1"; empty if it passed
    output: str = ""  # the end of what a failed command printed


class Safeguards(NamedTuple):
    verify: VerifyCommand | None = None
    commit: bool = False
