"""The stage that takes answers for units, from a plan or from a model, through the gate and into the overlay."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from codemods.analysis import Analysis
from codemods.fix import combined
from codemods.gate.callers import callers
from codemods.gate.units import Unit, Use, open_uses, unit_node, units_of
from codemods.gate.verdict import Verdict
from discover.symbols import Symbol
from runner.loop import Migration

MAX_ADDED_STEPS = 100
MAX_CHAIN = 5


class Settled(NamedTuple):
    """What came of one unit: a rewrite that passed the gate, or else the evidence, if there is any."""

    verdict: Verdict | None = None
    evidence: str = ""
    owner: str = ""
    imports: tuple[str, ...] = ()
    note: str = ""


Answerer: TypeAlias = Callable[[Migration, Sequence[Unit]], list[Settled]]
# Told of each unit whose fate is known, before the overlay changes.
Witness: TypeAlias = Callable[[Migration, Unit, Settled], None]


class Answering:
    def __init__(self, answer: Answerer, witness: Witness | None = None) -> None:
        self._answer, self._witness = answer, witness
        self._added = 0
        self._written: set[tuple[str, str]] = set()

    def __call__(self, migration: Migration, analysis: Analysis) -> bool:
        uses = open_uses(analysis)
        for language, use in uses:
            if unit_node(language, use.found) is None:
                _explain(migration, [use], "it is in embedded or wrongly encoded code, which cannot be a unit")
        # A rule may go on tagging a use however it is written; one rewrite is all that it gets.
        fresh = [unit for unit in units_of(uses) if (unit.file.path, unit.text) not in self._written]
        settled = self._with_callers(migration, [(unit.language, use) for unit in fresh for use in unit.uses])
        accepted = [(unit, one) for unit, one in settled if one.verdict]
        applied = migration.attempt(combined(one.verdict.fix for _, one in accepted if one.verdict))
        while applied and applied.rejected:
            clash = {path: f"together with the file's other rewrites, {why}" for path, why in applied.rejected.items()}
            settled = _all_or_none(
                [
                    (unit, Settled(evidence=clash[unit.file.path]) if unit.file.path in clash else one)
                    for unit, one in settled
                ]
            )
            accepted = [(unit, one) for unit, one in settled if one.verdict]
            applied = migration.attempt(combined(one.verdict.fix for _, one in accepted if one.verdict))
        if applied is None:
            return True  # a file has been given up on, so the survey is out of date
        for unit, one in settled:
            self._record(migration, unit, one)
        if accepted:
            sites = [
                use.site._replace(status="migrated", advice="", owner=one.owner, reason=_credit(use, one))
                for unit, one in accepted
                for use in unit.uses
            ]
            migration.accept(applied, sites)
        return bool(accepted)

    def _record(self, migration: Migration, unit: Unit, one: Settled) -> None:
        if self._witness:
            self._witness(migration, unit, one)
        if one.verdict:
            self._written.add((unit.file.path, one.verdict.text))
            self._added += not unit.moves
            migration.notes += [f"warning: {place_of(migration, unit)}: {text}" for text in one.verdict.warnings]
            if one.owner == "model" and one.note:
                migration.notes.append(f"{place_of(migration, unit)}: the model says: {one.note}")
        elif one.evidence:
            _explain(migration, unit.uses, one.evidence)

    def _with_callers(self, migration: Migration, uses: list[tuple[str, Use]]) -> list[tuple[Unit, Settled]]:
        """Answer the units, then the callers of what became async, and so on."""
        results: dict[tuple[tuple[str, int], tuple[Symbol, ...]], Settled] = {}
        followed: set[Symbol] = set()
        depth = 0
        while True:
            units = units_of(uses)
            waiting = [unit for unit in units if (unit.place, unit.awaits) not in results]
            if not waiting:
                return _all_or_none([(unit, results[unit.place, unit.awaits]) for unit in units])
            depth += 1
            for unit, one in zip(waiting, self._answer(migration, waiting), strict=True):
                function = one.verdict.made_async if one.verdict else None
                if function and function not in followed:
                    calls = self._callers(migration, unit, function, uses, depth)
                    if isinstance(calls, str):
                        one = Settled(evidence=f"the rewrite makes {function.name} async, but {calls}")
                    else:
                        followed.add(function)
                        uses = [*uses, *((unit.language, call) for call in calls)]
                results[unit.place, unit.awaits] = one

    def _callers(
        self, migration: Migration, unit: Unit, function: Symbol, uses: list[tuple[str, Use]], depth: int
    ) -> list[Use] | str:
        calls = callers(migration.resolvers[unit.language], function, migration.policy, unit.uses[0].site.rule)
        if isinstance(calls, str) or not calls:
            return calls
        if depth > MAX_CHAIN:
            return f"its callers are more than {MAX_CHAIN} calls away from the API"
        grown = units_of([*uses, *((unit.language, call) for call in calls)])
        if self._added + sum(not one.moves for one in grown) > MAX_ADDED_STEPS:
            return f"its callers would add more than {MAX_ADDED_STEPS} steps to the plan"
        return calls


def _all_or_none(settled: list[tuple[Unit, Settled]]) -> list[tuple[Unit, Settled]]:
    """A function becomes async together with all its callers, or not at all."""
    settled = list(settled)
    while True:
        made = {one.verdict.made_async for _, one in settled if one.verdict}
        stuck = {function: (unit, one) for unit, one in settled if not one.verdict for function in unit.awaits}
        dropped = {}
        for index, (unit, one) in enumerate(settled):
            if one.verdict and (function := one.verdict.made_async) and function in stuck:
                caller, why = stuck[function]
                dropped[index] = (
                    f"the rewrite makes {function.name} async, but its caller at {caller.file.path}:"
                    f"{caller.uses[0].site.line} does not await it ({why.evidence or 'no unit rewrites that caller'})"
                )
            elif one.verdict and (lost := [function for function in unit.awaits if function not in made]):
                dropped[index] = f"the rewrite awaits {lost[0].name}, which could not be made async"
        if not dropped:
            return settled
        for index, evidence in dropped.items():
            settled[index] = (settled[index][0], Settled(evidence=evidence))


def _credit(use: Use, one: Settled) -> str:
    return f"{use.site.reason}; rewritten by {'the model' if one.owner == 'model' else 'the plan'}"


def _explain(migration: Migration, uses: Sequence[Use], evidence: str) -> None:
    for use in uses:
        migration.evidence[migration.on_disk(use.site.path, use.site.start)] = evidence


def line_on_disk(migration: Migration, unit: Unit) -> int:
    path, start = unit.place
    return (migration.start.source(path) or unit.file.source).position(migration.on_disk(path, start).offset)[0]


def place_of(migration: Migration, unit: Unit) -> str:
    return f"{unit.file.path}:{line_on_disk(migration, unit)}"
