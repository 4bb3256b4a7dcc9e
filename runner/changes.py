"""What a run amounts to: the files that change, and what became of every occurrence."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from codemods.rules import Rule
from codemods.sites import Site

Stop: TypeAlias = Literal["converged", "no-progress", "max-passes", "budget", "verify-failed"]


class Change(NamedTuple):
    path: str
    before: bytes
    after: bytes
    depends_on: tuple[str, ...] = ()  # the changed files that it takes NEW from; never a cycle


class Choice(NamedTuple):
    """How one rule was understood in one language."""

    language: str
    mode: str  # rename, switch or ban
    old: str
    new: str
    template: str = ""  # the one inferred from a wrapper
    warning: str = ""


class ChangeSet(NamedTuple):
    rules: tuple[Rule, ...]
    choices: tuple[Choice, ...]
    changes: tuple[Change, ...]
    sites: tuple[Site, ...]
    passes: int
    stop: Stop
    notes: tuple[str, ...] = ()

    @property
    def remaining(self) -> list[Site]:
        return [site for site in self.sites if site.status == "remaining"]

    @property
    def exit_code(self) -> int:
        return int(bool(self.remaining) or self.stop != "converged")
