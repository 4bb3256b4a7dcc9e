"""What goes to a worker, and what comes back. They share no disk, so both hold all that the other side needs."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import codemods
import discover
import runner

Status: TypeAlias = Literal["clean", "migrated", "remaining", "failed"]
Report: TypeAlias = dict[str, Any]  # as `--format json` prints it
RULE_FILE = "rules.toml"


class Failed(Exception):
    """One repository cannot go on. The message is its reason."""


class Allowance(NamedTuple):
    """What is left of the model's budget."""

    usd: float
    tokens: int | None


class Commit(NamedTuple):
    branch: str
    message: str
    topic: str  # what is being retired. A commit that was not pushed gives way to a later one with the same topic
    push: bool


@dataclass(frozen=True)
class Task:
    """What is to happen in every repository."""

    words: tuple[str, ...] = field(repr=False)  # the ordinary command line. --base-url may hold a password
    files: Mapping[str, bytes] = field(repr=False)  # the caller's rule file, and the codemods that it names
    workdir: str | None  # None: the cache of whichever machine does the work
    seconds: float
    version: str
    commit: Commit | None = None
    wants_patch: bool = False
    formatters: tuple[str, ...] = ()
    allowance: Allowance | None = None  # None without a model

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.words, dict(self.files), self.version)).encode()).hexdigest()


class Outcome(NamedTuple):
    status: Status
    reason: str = ""
    report: Report | None = None
    migrated: int = 0  # uses, with those of earlier runs on the branch
    commit: str = ""
    is_pushed: bool = False
    is_skipped: bool = False  # an earlier run has done it
    clone: str = ""
    patch: bytes = b""
    allowance: Allowance | None = None  # None if it is not known what was spent

    @property
    def left(self) -> list[Report]:
        return sites_of(self.report, "remaining")


def sites_of(report: Report | None, status: str) -> list[Report]:
    return [site for site in report["sites"] if site["status"] == status] if report else []


def workdir_of(task: Task) -> Path:
    from platformdirs import user_cache_path

    return Path(task.workdir) if task.workdir else user_cache_path("cst-migrate") / "fleet"


@cache
def tool_version() -> str:
    """With a digest of the code, since two installs from a clone may differ under one number."""
    folders = (Path(package.__path__[0]) for package in (codemods, discover, runner))
    files = sorted(file for folder in folders for pattern in ("*.py", "*.toml") for file in folder.rglob(pattern))
    return f"{version('cst-migrate')}+{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:8]}"
