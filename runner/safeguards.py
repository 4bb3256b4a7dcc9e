"""What a run does besides writing."""

from __future__ import annotations

from typing import NamedTuple

# `--repos` wants both the report and the patch of one dry run. In its environment: the file for the patch.
PATCH_VARIABLE = "MIGRATE_PATCH_FILE"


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
