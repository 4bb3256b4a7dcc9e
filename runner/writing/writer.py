"""Writing a change set to the work tree: under a lock, through the journal, verified, and committed if asked."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from discover.errors import Refusal
from runner.changes import ChangeSet
from runner.job import Job
from runner.journal.journal import Journal
from runner.journal.lock import locked
from runner.journal.store import unfinished_hint
from runner.planning import Replan
from runner.reports.summary import indented
from runner.safeguards import Safeguards
from runner.verify.command import verify
from runner.verify.policy import verified
from runner.verify.trials import Trials
from runner.writing import committing
from runner.writing.ending import all_or_nothing, conclude
from runner.writing.head_tree import require_commit_to_stand_alone


@contextmanager
def open_writer(job: Job, safeguards: Safeguards) -> Iterator[Writer]:
    """Hold the work tree for one run, after refusing all that can be refused before planning."""
    with ExitStack() as held:
        writer = Writer(job, safeguards, held)
        # A run's commit may start a hook that runs migrate, which is in nobody's way as long as it writes nothing.
        if os.environ.get(committing.COMMITTING_VARIABLE) != job.repository.location.state_dir:
            writer.take_turn()
        yield writer


class Writer:
    def __init__(self, job: Job, safeguards: Safeguards, held: ExitStack) -> None:
        self._job = job
        self._location = job.repository.location
        self._safeguards = safeguards
        self._held = held
        self._has_turn = False
        self._journal: Journal | None = None
        self._committed: committing.CommittedFiles | None = None

    @property
    def side_effects(self) -> list[str]:
        """The files that hooks and the verify command have changed."""
        return sorted(self._journal.side_effects) if self._journal else []

    def take_turn(self) -> None:
        if self._has_turn:
            return
        self._held.enter_context(locked(self._location))
        self._has_turn = True
        if hint := unfinished_hint(self._location):
            raise Refusal(hint)
        if self._safeguards.commit:
            committing.require_able_to_commit(self._location)

    def verify_untouched_tree(self, result: ChangeSet) -> None:
        """The command may change files, so `result` may be out of date afterwards."""
        if command := self._safeguards.verify:
            outcome, _ = verify(self._journal_for(result), command, "the untouched tree")
            if outcome.failure:
                raise Refusal(
                    f"`{command.command}` {outcome.failure} before anything was changed, so it cannot judge the"
                    f" migration. Make it pass, or give --verify another command.{indented(outcome.output)}"
                )

    def write(self, result: ChangeSet, replan: Replan) -> ChangeSet:
        """Returns what is on disk in the end, which after a failed verification is less than `result`."""
        if not result.changes and self._journal is None:
            return result
        journal = self._journal_for(result)
        message = committing.message_for(result.applied_rules) if self._safeguards.commit else None
        paths: list[str] = []
        if result.changes:
            goal = journal.record_goal(result, message)
            if self._safeguards.verify:
                trials = Trials(journal, self._safeguards.verify, replan)
                result = verified(result, trials)
                self._require_committed(result)  # planning again may have drawn in another file
                goal = journal.record_goal(result, message, verified_as=trials.side_effects_of(result))
            journal.put(goal.contents)
            paths = goal.paths
        return result._replace(notes=(*result.notes, *conclude(journal, paths, message)))

    def _journal_for(self, result: ChangeSet) -> Journal:
        self.take_turn()
        self._require_committed(result)
        if self._journal is None:
            command = shlex.join(["migrate", *sys.argv[1:]])
            self._journal = Journal.begin(self._location, command, self._safeguards.verify)
            self._held.enter_context(all_or_nothing(self._journal))
        return self._journal

    def _require_committed(self, result: ChangeSet) -> None:
        if not self._safeguards.commit:
            return
        is_first_look = self._committed is None
        self._committed = self._committed or committing.CommittedFiles.of(self._location)
        self._committed.require(result.changes)
        if is_first_look:
            require_commit_to_stand_alone(self._job, self._committed)
