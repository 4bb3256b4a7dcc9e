"""The moves of the policy: bisecting to a file, and what can be done about it."""

from __future__ import annotations

from operator import attrgetter
from typing import NamedTuple

from codemods.sites import Outcome, review
from runner.changes import Change, ChangeSet, in_dependency_order
from runner.reports.summary import indented
from runner.safeguards import VerifyResult
from runner.verify.trials import MAX_TRIES, Trials

_UNTRIED = review(
    f"verification used up its {MAX_TRIES} tries before it came to this file",
    "correct the failures that it found, and run again",
)


class Suspect(NamedTuple):
    """The file whose migration turns a passing trial into a failing one."""

    path: str
    trial: ChangeSet
    outcome: VerifyResult


class Search:
    """Files are let in one after another, in an order in which each can work without those that follow."""

    def __init__(self, whole: ChangeSet, trials: Trials) -> None:
        self._whole, self._trials = whole, trials
        self._defining = {site.path for site in whole.sites if site.kind == "definition" and site.status == "migrated"}
        self._order = [change.path for change in sorted(in_dependency_order(whole.changes), key=self._rank)]
        self._settled = 0  # the command passes with this many files let in, but for the guilty ones
        self._best: ChangeSet | None = None
        self._guilty: dict[str, Suspect] = {}
        self._spared: dict[str, Suspect] = {}  # migrated, while the rest is planned as if they still used OLD
        self._failures: dict[str, str] = {}

    def _rank(self, change: Change) -> int:
        """A new file comes with the first one that needs it, so it is only to blame if there is no other."""
        if change.before is None:
            return 2
        return 0 if change.path in self._defining else 1

    def _trial(self, count: int, guilty: dict[str, Suspect] | None = None) -> ChangeSet:
        held = dict.fromkeys((*self._order[count:], *self._spared), _UNTRIED)
        held |= {path: self._blame(suspect) for path, suspect in (guilty or self._guilty).items()}
        result = self._trials.plan(held, dict(self._failures)) if held or self._failures else self._whole
        for suspect in self._spared.values():
            result = _with_file_from(suspect.trial, suspect.path, result)
        return result

    def _failure_at(self, count: int) -> Suspect | None:
        trial = self._trial(count)
        outcome = self._trials.outcome(trial)
        if outcome.failure:
            return Suspect(self._order[count - 1], trial, outcome)
        self._settled, self._best = count, trial
        return None

    def first_failing_file(self) -> Suspect | None:
        failing = len(self._order)
        suspect = self._failure_at(failing) if self._settled < failing else None
        while suspect and failing - self._settled > 1:
            middle = (self._settled + failing) // 2
            if earlier := self._failure_at(middle):
                suspect, failing = earlier, middle
        return suspect

    def ask_model_again(self, suspect: Suspect, times: int) -> bool:
        path, latest = suspect.path, suspect
        for attempt in range(1, times + 1):
            if not any(site.path == path and site.owner == "model" for site in latest.trial.sites):
                break
            # Numbered, so that the same failure twice is still a new question.
            heading = f"With answer {attempt}, `{self._trials.command}` {latest.outcome.failure}:"
            self._failures[path] = f"{heading}\n{latest.outcome.output}"
            trial = self._trial(self._settled + 1)
            if not any(site.path == path and site.owner == "model" for site in trial.sites):
                break  # the model gave up, and the failure says more than that does
            latest = Suspect(path, trial, self._trials.outcome(trial))
            if not latest.outcome.failure:
                self._settled, self._best = self._settled + 1, trial
                return True
        self._failures.pop(path, None)
        return False

    def keep_old_name(self, suspect: Suspect) -> bool:
        """Migrate the file, and keep the aliases that it needed before. Something unseen may rely on them."""
        if self._best is None or not self._can_move_alone(suspect, self._best):
            return False
        trial = _with_file_from(suspect.trial, suspect.path, self._best)
        if self._trials.outcome(trial).failure:
            return False
        self._spared[suspect.path] = suspect
        self._settled, self._best = self._settled + 1, trial
        return True

    def _can_move_alone(self, suspect: Suspect, base: ChangeSet) -> bool:
        """Whether no file takes the name from this one, and those that it takes NEW from have it already."""
        own = [change for change in suspect.trial.changes if change.path == suspect.path]
        if suspect.path in self._defining or any(change.file_operation for change in own):
            return False
        if any(suspect.path in change.depends_on for change in self._whole.changes):
            return False
        # A model's change may span files, and they stand or fall together.
        by_model = {site.path for site in suspect.trial.sites if site.owner == "model"} - {suspect.path}
        if not by_model <= {site.path for site in base.sites if site.owner == "model"}:
            return False
        # So do a patch's, of which an edited handler has no site to tell by.
        if any(site.owner == "person" for site in suspect.trial.sites if site.status == "migrated"):
            taken = {(change.path, change.after) for change in (*base.changes, *own)}
            if any((change.path, change.after) not in taken for change in suspect.trial.changes):
                return False
        sources = {path for change in own for path in change.depends_on}
        return sources <= {change.path for change in base.changes}

    def leave_out(self, suspect: Suspect) -> None:
        self._guilty[suspect.path] = suspect
        self._settled += 1

    def clear_others(self, suspect: Suspect) -> None:
        """Try the run without this file alone. An earlier one may have failed only for want of a later one."""
        if len(self._guilty) > 1:
            trial = self._trial(len(self._order), {suspect.path: suspect})
            if not self._trials.outcome(trial).failure:
                self._guilty, self._settled, self._best = {suspect.path: suspect}, len(self._order), trial

    def _blame(self, suspect: Suspect) -> Outcome:
        printed = f". It printed:{indented(suspect.outcome.output)}" if suspect.outcome.output else ""
        return review(
            f"`{self._trials.command}` {suspect.outcome.failure} with {suspect.path} migrated",
            f"correct the failure and run again, or change {suspect.path} by hand{printed}",
        )

    def largest_passing(self) -> ChangeSet:
        # Planned once more, so that every site has its final reason.
        result = self._trial(self._settled)
        if not self._trials.has_passed(result):
            result = self._best or self._trial(0)._replace(changes=())
        if not self._guilty and not self._spared and self._settled == len(self._order):
            return result
        return result._replace(stop="verify-failed", notes=(*result.notes, *self._notes(result)))

    def _notes(self, result: ChangeSet) -> list[str]:
        command, listed = self._trials.command, {site.advice for site in result.remaining}
        notes = [
            f"{path} was left out: with it migrated, `{command}` {suspect.outcome.failure}"
            + ("" if self._blame(suspect).advice in listed else indented(suspect.outcome.output))
            for path, suspect in self._guilty.items()
        ]
        notes += [
            f"the old name still resolves, because without it `{command}` {suspect.outcome.failure}."
            f" Look for a use that migrate cannot see{indented(suspect.outcome.output)}"
            for suspect in self._spared.values()
        ]
        if untried := len(self._order) - self._settled:
            notes.append(f"verification stopped after {MAX_TRIES} tries, with {untried} of the files undecided")
        return notes


def _with_file_from(donor: ChangeSet, path: str, base: ChangeSet) -> ChangeSet:
    changes = [change for change in base.changes if change.path != path]
    changes += [change for change in donor.changes if change.path == path]
    sites = [site for site in base.sites if site.path != path] + [site for site in donor.sites if site.path == path]
    by_path = attrgetter("path")
    return base._replace(changes=tuple(sorted(changes, key=by_path)), sites=tuple(sorted(sites, key=by_path)))
