"""Trying parts of a run on the work tree. What to try is the policy's business."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from codemods.sites import Outcome
from runner.changes import Change, ChangeSet
from runner.journal.journal import Journal
from runner.journal.versions import Contents
from runner.planning import Replan, Revision
from runner.reports.terminal import counted
from runner.safeguards import VerifyCommand, VerifyResult
from runner.verify.command import verify

MAX_TRIES = 40
_PASSED = VerifyResult("")

_Tree: TypeAlias = frozenset[Change]


class OutOfTries(Exception):
    pass


def _tree_of(result: ChangeSet) -> _Tree:
    return frozenset(change._replace(depends_on=()) for change in result.changes)


class Trials:
    def __init__(self, journal: Journal, command: VerifyCommand, replan: Replan) -> None:
        self.command = command.command
        self._verify = command
        self._journal = journal
        self._replan = replan
        self._tries = 0
        self._outcomes: dict[_Tree, VerifyResult] = {frozenset(): _PASSED}  # the untouched tree passed before the run
        self._side_effects: dict[_Tree, Contents] = {}

    def plan(self, held: Mapping[str, Outcome], failures: Mapping[str, str]) -> ChangeSet:
        self._journal.put({})  # planning searches the disk, so it has to find the untouched files there
        return self._replan(Revision(held_files=held, failures=failures))

    def has_passed(self, result: ChangeSet) -> bool:
        return self._outcomes.get(_tree_of(result)) == _PASSED

    def side_effects_of(self, result: ChangeSet) -> Contents:
        """What the command changed when it last tried this. `ruff check --fix && pytest` may pass only with that."""
        return self._side_effects.get(_tree_of(result), {})

    def outcome(self, result: ChangeSet, again: bool = False) -> VerifyResult:
        """The same bytes are judged only once, unless `again` is set."""
        tree = _tree_of(result)
        if again or tree not in self._outcomes:
            if self._tries == MAX_TRIES:
                raise OutOfTries
            self._tries += 1
            self._journal.put(self._journal.record_trial(result))
            tried = counted(len(result.changes), "changed file") + (", once more" if again else "")
            self._outcomes[tree], self._side_effects[tree] = verify(self._journal, self._verify, tried)
        return self._outcomes[tree]
