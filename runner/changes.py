"""What a run amounts to: the files that change, and what became of every occurrence."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple, TypeAlias

from codemods.gate.reasons import Reason
from codemods.rules import Rule
from codemods.sites import Site

Stop: TypeAlias = Literal["converged", "no-progress", "max-passes", "budget", "verify-failed"]
FileKind: TypeAlias = Literal["plain", "executable", "link"]


class Change(NamedTuple):
    """What happens to one file. The bytes of a symbolic link are its target.

    No two changes of a run have the same path, so a move that leaves a stub behind is an edit and a new file.
    """

    path: str  # where the file is before the run, and how its sites name it
    before: bytes | None  # None: the file is created
    after: bytes | None  # None: the file is deleted
    depends_on: tuple[str, ...] = ()  # the changed files that it takes NEW from; never a cycle
    new_path: str | None = None  # where the file moves to
    kind: FileKind = "plain"  # of a file that is created. Any other keeps its mode

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.new_path) if self.new_path else (self.path,)

    @property
    def file_operation(self) -> str:
        """What happens to the file besides an edit, in words; empty if nothing does."""
        if self.new_path:
            return f"moved to {self.new_path}"
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else ""


def in_dependency_order(changes: Sequence[Change]) -> list[Change]:
    """A file comes after those that it takes NEW from. Files that become ready together go by path."""
    by_path = {change.path: change for change in changes}
    assert len(by_path) == len(changes), "two changes have the same path"
    graph = TopologicalSorter({path: by_path.keys() & change.depends_on for path, change in by_path.items()})
    graph.prepare()
    order: list[str] = []
    while graph.is_active():
        ready = sorted(graph.get_ready())
        order += ready
        graph.done(*ready)
    return [by_path[path] for path in order]


class Choice(NamedTuple):
    """How one rule was understood in one language."""

    language: str
    mode: str  # rename, switch, move or ban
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
    reasons: tuple[Reason, ...] = ()  # the gate's, against a plan's units or a patch

    @property
    def rejections(self) -> list[Reason]:
        return [reason for reason in self.reasons if not reason.is_warning]

    @property
    def applied_rules(self) -> Sequence[Rule]:
        """Those that moved a site; or all, where the change is of another kind, such as a removal."""
        numbers = sorted({site.rule for site in self.sites if site.status == "migrated"})
        return [self.rules[number] for number in numbers] or self.rules

    @property
    def remaining(self) -> list[Site]:
        return [site for site in self.sites if site.status == "remaining"]

    @property
    def exit_code(self) -> int:
        return 1 if self.remaining or self.rejections or self.stop != "converged" else 0
