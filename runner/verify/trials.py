"""Trying parts of a run on the work tree. What to try is the policy's business."""

from __future__ import annotations

from collections.abc import Mapping

from codemods.sites import Outcome
from runner.changes import ChangeSet
from runner.journal.journal import Journal
from runner.planning import Replan, Revision
from runner.reports.summary import counted
from runner.safeguards import VerifyCommand
from runner.verify.command import VerifyResult, run_verify

MAX_TRIES = 40


class OutOfTries(Exception):
    pass


def _contents(result: ChangeSet) -> frozenset[tuple[str, bytes]]:
    return frozenset((change.path, change.after) for change in result.changes)


class Trials:
    def __init__(self, journal: Journal, check: VerifyCommand, replan: Replan) -> None:
        self.check = check
        self._journal = journal
        self._replan = replan
        self._tries = 0
        self._verdicts = {frozenset[tuple[str, bytes]](): VerifyResult("")}  # the untouched tree passed before the run

    def plan(self, held: Mapping[str, Outcome], failures: Mapping[str, str]) -> ChangeSet:
        self._journal.put({})  # planning searches the disk, so it has to find the untouched files there
        return self._replan(Revision(held_files=held, failures=failures))

    def has_passed(self, result: ChangeSet) -> bool:
        return self._verdicts.get(_contents(result)) == VerifyResult("")

    def verdict(self, result: ChangeSet, again: bool = False) -> VerifyResult:
        """The same bytes are judged only once, unless `again` is set."""
        contents = _contents(result)
        if again or contents not in self._verdicts:
            if self._tries == MAX_TRIES:
                raise OutOfTries
            self._tries += 1
            self._journal.put(self._journal.record_trial(result))
            tried = counted(len(result.changes), "changed file") + (", once more" if again else "")
            self._verdicts[contents] = run_verify(self.check, self._journal.location.root, tried)
            self._journal.record_verdict(tried, self._verdicts[contents])
        return self._verdicts[contents]
