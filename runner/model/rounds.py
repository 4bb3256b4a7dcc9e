"""The model's turn in a run. Its answers are made in rounds, since one may change the code that another was given."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.analysis import Analysis
from codemods.gate.context import Excerpt
from codemods.gate.reasons import listed
from codemods.gate.rewrites import Rewrite, of_unit
from codemods.gate.units import Unit, open_uses, unit_node, units_of
from runner.loop import Migration
from runner.model.asking import Asker, Outcome
from runner.model.briefing import Briefing
from runner.model.drafts import overlap
from runner.model.exchange import Failure, FailureKind
from runner.model.records import record_of, with_every_place
from runner.model.reviewing import Reviewer, review_question
from runner.plan.making import UnitLog
from runner.plan.submitting import Passed, accept, explain

MAX_UNITS_A_PASS = 200


class Rounds:
    def __init__(self, asker: Asker, reviewer: Reviewer | None, log: UnitLog | None) -> None:
        self._asker, self._reviewer, self._log = asker, reviewer, log
        self._briefing: Briefing | None = None
        self._finished: set[object] = set()
        self._postponed: set[object] = set()

    def __call__(self, migration: Migration, analysis: Analysis) -> bool:
        briefing = self._briefing = self._briefing or Briefing(migration)
        start, room = migration.resolvers, MAX_UNITS_A_PASS
        while units := self._open_units(briefing, analysis):
            if not room:
                for unit in units:
                    self._leave(migration, unit, f"the model gets at most {MAX_UNITS_A_PASS} units in a pass")
                break
            batch = self._apart(briefing, units)[:room]
            room -= len(batch)
            outcomes = self._in_turn(briefing, self._asker.outcomes(briefing, analysis, batch))
            self._make(briefing, self._reviewed(briefing, outcomes))
            if migration.resolvers is not analysis.resolvers:
                analysis = migration.analyse()
        return migration.resolvers is not start

    def _open_units(self, briefing: Briefing, analysis: Analysis) -> list[Unit]:
        uses = open_uses(analysis)
        briefing.tagged.update(use.site.path for _, use in uses)
        embedded = [use for language, use in uses if unit_node(language, use.found) is None]
        explain(briefing.migration, embedded, "it is in embedded or wrongly encoded code, which cannot be a unit")
        return [unit for unit in units_of(uses) if _key(briefing, unit) not in self._finished]

    def _apart(self, briefing: Briefing, units: Sequence[Unit]) -> list[Unit]:
        """Units that have got in each other's way once are asked about one at a time."""
        chosen: list[Unit] = []
        claimed: list[Rewrite | Excerpt] = []
        for unit in units:
            places = _places(briefing, unit) if briefing.position(unit) in self._postponed else []
            if not _meet(places, claimed):
                chosen.append(unit)
                claimed += places
        return chosen

    def _in_turn(self, briefing: Briefing, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Without those that wait for the next round, because they share code with an earlier change."""
        taken: list[Outcome] = []
        written: list[Rewrite] = []
        seen: list[Rewrite | Excerpt] = []
        for outcome in outcomes:
            draft = outcome.draft
            places: list[Rewrite | Excerpt] = [
                *draft.rewrites,
                *(one for part in draft.parts for one in part.context.related),
            ]
            if outcome.verdict and (_meet(places, written) or _meet(draft.rewrites, seen)):
                self._postponed.add(briefing.position(draft.unit))
                for part in (part for part in draft.parts if _meet(part.rewrites[1:], written)):
                    briefing.outdate(part.unit)
                continue
            taken.append(outcome)
            if outcome.verdict:
                written += draft.rewrites
                seen += places
        return taken

    def _reviewed(self, briefing: Briefing, outcomes: list[Outcome]) -> list[Outcome]:
        if self._reviewer is None:
            return outcomes
        passed = [(one.draft, one.verdict) for one in outcomes if one.verdict]
        resolvers = briefing.migration.resolvers
        questions = [review_question(resolvers, draft.parts[0].context, verdict.fix) for draft, verdict in passed]
        reviewed = [one for one in outcomes if not one.verdict]
        for (draft, verdict), opinion in zip(passed, self._reviewer.opinions(questions), strict=True):
            if isinstance(opinion, Failure):  # the answer stays stored, so the next run pays only for the review
                reviewed.append(Outcome(draft, evidence=f"the model's answer got no review: {opinion.reason}"))
                if opinion.kind is FailureKind.BUDGET:
                    briefing.migration.stop = "budget"
            elif opinion.passes:
                reviewed.append(Outcome(draft, verdict))
            else:
                evidence = f"the review model blocked the answer: {opinion.reason or 'it gave no reason'}"
                self._asker.withdraw(briefing, draft, evidence)
                reviewed.append(Outcome(draft, evidence=evidence))
        return reviewed

    def _make(self, briefing: Briefing, outcomes: Sequence[Outcome]) -> None:
        migration = briefing.migration
        for one in (one for one in outcomes if one.verdict is None):
            self._finished.add(_key(briefing, one.draft.unit))
            self._leave(migration, one.draft.unit, one.evidence)
        passed = [(one.draft, with_every_place(migration, one.draft, one.verdict)) for one in outcomes if one.verdict]
        if not passed:
            return
        records = [(_key(briefing, draft.unit), record_of(migration, draft)) for draft, _ in passed]
        verdicts = accept(migration, [Passed(verdict, "model", "the model") for _, verdict in passed])
        is_overlay_new = any(not verdict.reasons for verdict in verdicts)
        for (draft, _), verdict, (key, record) in zip(passed, verdicts, records, strict=True):
            if verdict.reasons and is_overlay_new:
                continue  # it clashes with another, and is judged again in the next round
            self._finished.add(key)
            if verdict.reasons:
                self._leave(migration, draft.unit, f"the model's answer was rejected: {listed(verdict.reasons)}")
                continue
            briefing.added_steps += len(draft.rewrites) - 1
            migration.notes += record.notes
            if self._log:
                self._log.add(record.units)

    def _leave(self, migration: Migration, unit: Unit, evidence: str) -> None:
        explain(migration, unit.uses, evidence)
        if self._log:
            self._log.leave(migration, unit, evidence)


def _key(briefing: Briefing, unit: Unit) -> object:
    """A rule may go on tagging a use however it is written, so one rewrite of a unit is all that it gets."""
    return briefing.position(unit), frozenset(use.site.rule for use in unit.uses)


def _places(briefing: Briefing, unit: Unit) -> list[Rewrite | Excerpt]:
    return [of_unit(unit, ""), *briefing.context(unit).related]


def _meet(some: Sequence[Rewrite | Excerpt], others: Sequence[Rewrite | Excerpt]) -> bool:
    return any(overlap(one, other) for one in some for other in others)
