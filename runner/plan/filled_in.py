"""The stage that takes a plan's filled-in units through the gate. Those that share a slice stand or fall together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from codemods.analysis import Analysis
from codemods.gate.context import reach_of
from codemods.gate.judging import Verdict, judge
from codemods.gate.reasons import Reason, listed
from codemods.gate.rewrites import Rewrite, of_unit
from codemods.gate.units import Unit, with_plain_line_ends
from discover.graphs import reachable
from runner.loop import Migration
from runner.plan.document import Plan, PlannedUnit
from runner.plan.submitting import Passed, accept, explain, open_units, reject

NOTHING_PASSED = "nothing passed the gate: each unit that is filled in was rejected"
_UNUSED = "the plan's `after` was not used, because its `before` is neither an open unit nor in the slice of one"


class Entry(NamedTuple):
    planned: PlannedUnit
    rewrite: Rewrite
    unit: Unit | None = None  # None for a caller or another reader, which has no use of OLD


class FilledIn:
    def __init__(self, plan: Plan, allow_restructure: bool) -> None:
        self._left = [(step.path, unit) for step in plan.steps for unit in step.units if unit.after is not None]
        self._allow_restructure = allow_restructure
        self._has_passed = False

    def __call__(self, migration: Migration, analysis: Analysis) -> bool:
        self._left = [(path, one) for path, one in self._left if path not in migration.policy.held_files]
        judged = [
            pair
            for group in _groups(analysis, self._entries(migration, open_units(migration, analysis)))
            for pair in self._judged(migration, analysis, group)
        ]
        passed = [(group, verdict) for group, verdict in judged if not verdict.reasons]
        failed = [(group, verdict) for group, verdict in judged if verdict.reasons]
        verdicts = accept(migration, [Passed(verdict, *_credit(group)) for group, verdict in passed]) if passed else []
        outcomes = [(group, verdict) for (group, _), verdict in zip(passed, verdicts, strict=True)]
        if made := [group for group, verdict in outcomes if not verdict.reasons]:
            self._take([entry for group in made for entry in group])
            self._has_passed = True
            return True  # the others get another try, against the new code
        self._give_up(migration, [*failed, *outcomes])
        return False

    def _take(self, group: Sequence[Entry]) -> None:
        taken = {(entry.rewrite.path, entry.planned) for entry in group}
        self._left = [pair for pair in self._left if pair not in taken]

    def _give_up(self, migration: Migration, failed: Sequence[tuple[list[Entry], Verdict]]) -> None:
        for group, verdict in failed:
            uses = [use for entry in group if entry.unit for use in entry.unit.uses]
            explain(migration, uses, f"the plan's `after` was rejected: {listed(verdict.reasons)}")
            first = uses[0].site
            reject(
                migration,
                [one if one.line else one._replace(path=first.path, line=first.line) for one in verdict.reasons],
            )
            self._take(group)
        for path, planned in self._left:
            migration.reasons.append(Reason("edits", _UNUSED, path, planned.line))
            migration.notes.append(f"{path}:{planned.line}: {_UNUSED}")
        if (failed or self._left) and not self._has_passed:
            migration.notes.append(NOTHING_PASSED)
        self._left = []

    def _judged(
        self, migration: Migration, analysis: Analysis, group: list[Entry]
    ) -> list[tuple[list[Entry], Verdict]]:
        """Together; or else the first unit that passes by itself, and the rest in the next pass."""

        def verdict_on(entries: list[Entry]) -> Verdict:
            required = [use for entry in entries if entry.unit for use in entry.unit.uses]
            return judge(
                analysis, migration.policy, [one.rewrite for one in entries], required, self._allow_restructure
            )

        together = verdict_on(group)
        if together.reasons and len(group) > 1:
            for alone in ([entry] for entry in group if entry.unit):
                if not (verdict := verdict_on(alone)).reasons:
                    return [(alone, verdict)]
        return [(group, together)]

    def _entries(self, migration: Migration, units: Sequence[Unit]) -> list[Entry]:
        entries: list[Entry] = []
        for path, planned in self._left:
            found = (_in_unit(migration, unit, planned) for unit in units if unit.file.path == path)
            entry = next(filter(None, found), None) or _elsewhere(migration, path, planned)
            if entry and not any(_overlap(entry.rewrite, *other.rewrite[:3]) for other in entries):
                entries.append(entry)
        return entries


def _credit(group: Sequence[Entry]) -> tuple[str, str]:
    owner = group[0].planned.owner
    return owner, "the model" if owner == "model" else "the plan"


def _overlap(rewrite: Rewrite, path: str, start: int, end: int) -> bool:
    return rewrite.path == path and rewrite.start < end and start < rewrite.end


def _groups(analysis: Analysis, entries: list[Entry]) -> list[list[Entry]]:
    """By their indexes, two are linked if one lies in the other's slice."""
    links: dict[int, set[int]] = {index: set() for index in range(len(entries))}
    for index, entry in enumerate(entries if len(entries) > 1 else ()):
        for place in reach_of(analysis.resolvers[entry.unit.language], entry.unit) if entry.unit else ():
            for other in (other for other in links if _overlap(entries[other].rewrite, *place[:3])):
                links[index].add(other)
                links[other].add(index)
    groups = {tuple(sorted(reachable([index], links.__getitem__))) for index in links if entries[index].unit}
    return [[entries[index] for index in group] for group in sorted(groups)]


def _in_unit(migration: Migration, unit: Unit, planned: PlannedUnit) -> Entry | None:
    assert planned.after is not None
    path, (start, end) = unit.file.path, unit.file.span_of(unit.node)
    source = migration.start.source(path) or unit.file.source
    first, last = migration.on_disk(path, start).offset, migration.on_disk(path, end - 1).offset + 1
    on_disk = source.text[first:last]
    is_there = source.position(first)[0] <= planned.line <= source.position(last)[0]
    spellings = (_trimmed(unit.text), _trimmed(on_disk.decode(errors="replace")))
    if _trimmed(planned.before) in spellings and (is_there or source.text.count(on_disk) == 1):
        return Entry(planned, of_unit(unit, planned.after, planned.imports), unit)
    # Another program may draw the unit smaller, without its decorators or its `export`.
    inner = with_plain_line_ends(planned.before).rstrip()
    if is_there and unit.text.count(inner) == 1:
        return Entry(planned, of_unit(unit, unit.text.replace(inner, planned.after.rstrip()), planned.imports), unit)
    return None


def _elsewhere(migration: Migration, path: str, planned: PlannedUnit) -> Entry | None:
    """Where its `before` stands; if in several places, nearest to its line."""
    now, then = migration.resolvers.snapshot.source(path), migration.start.source(path)
    text = with_plain_line_ends(planned.before).strip().encode(errors="replace")
    if now is None or then is None or not text or planned.after is None:
        return None
    places = [match.span() for match in re.finditer(rb"\r?\n".join(map(re.escape, text.split(b"\n"))), now.text)]
    if not places:
        return None
    start, end = min(places, key=lambda at: abs(then.position(migration.on_disk(path, at[0]).offset)[0] - planned.line))
    return Entry(planned, Rewrite(path, start, end, planned.after, planned.imports))


def _trimmed(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]
