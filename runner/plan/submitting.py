"""Taking a change by a model, an agent or a person through the gate and into the overlay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.analysis import Analysis
from codemods.edits.apply import apply_fix
from codemods.fix import Fix, combined
from codemods.gate.judging import Verdict, judge
from codemods.gate.reasons import Reason, listed
from codemods.gate.rewrites import Rewrite
from codemods.gate.units import Unit, Use, open_uses, unit_node, units_of
from codemods.postconditions.checks import still_parses
from codemods.postconditions.claims import Violation
from codemods.postconditions.comparison import Comparison
from codemods.postconditions.linking import names_are_defined
from runner.loop import Attempt, Migration


class Passed(NamedTuple):
    verdict: Verdict
    owner: str  # model or person
    author: str  # as the report says it: "the model", "the plan", "the patch"


def submit(
    migration: Migration,
    analysis: Analysis,
    change: Fix | Sequence[Rewrite],
    owner: str,
    author: str,
    required: Sequence[Use] = (),
    allow_restructure: bool = False,
) -> Verdict:
    """Judge the change, and make it if it passes. The analysis is then out of date."""
    verdict = judge(analysis, migration.policy, change, required, allow_restructure)
    if verdict.reasons:
        explain(migration, required, f"{author} was rejected: {listed(verdict.reasons)}")
        reject(migration, verdict.reasons)
        return verdict
    return accept(migration, [Passed(verdict, owner, author)])[0]


def accept(migration: Migration, passed: Sequence[Passed]) -> list[Verdict]:
    """Make changes that have passed against one analysis. Any that clashes with an earlier one gets a reason."""
    verdicts = [one.verdict for one in passed]
    attempt = _attempt(migration, combined(verdict.fix for verdict in verdicts))
    if attempt.violations:
        fix = Fix()
        for index, verdict in enumerate(verdicts):
            tried = _attempt(migration, fix + verdict.fix)
            clashes = tried.rejected.items()
            if reasons := tuple(Reason("edits", f"together with the other changes, {why}", at) for at, why in clashes):
                verdicts[index] = verdict._replace(reasons=reasons)
            else:
                attempt, fix = tried, fix + verdict.fix
    made = [one for one, verdict in zip(passed, verdicts, strict=True) if not verdict.reasons]
    if made:
        warnings = [on_disk(migration, warning) for one in made for warning in one.verdict.warnings]
        migration.reasons += warnings
        migration.notes += [f"warning: {one.path}:{one.line}: {one.message}" for one in warnings]
        sites = {
            use.site.position: use.site._replace(
                status="migrated", advice="", owner=one.owner, reason=f"{use.site.reason}; rewritten by {one.author}"
            )
            for one in made
            for use in one.verdict.moved
        }
        migration.accept(attempt, list(sites.values()))
    return verdicts


def _attempt(migration: Migration, fix: Fix) -> Attempt:
    """Each change has met the gate, so what is left to check is whether they get in each other's way."""
    applied = apply_fix(migration.resolvers, fix)
    failed = [Violation(reason, path) for path, reason in applied.failed.items()]
    codes = (Comparison(applied, language) for language in applied.languages)
    checks = (still_parses, names_are_defined)
    return Attempt(applied, failed or [one for code in codes for check in checks for one in check(code, ())])


def reject(migration: Migration, reasons: Sequence[Reason]) -> None:
    """Give the reasons to the report as data. The run then exits 1, whatever else it gets done."""
    migration.reasons += (on_disk(migration, reason) for reason in reasons)


def explain(migration: Migration, uses: Sequence[Use], evidence: str) -> None:
    """Add to what the report says of these uses, if they remain."""
    for use in uses:
        migration.evidence[migration.on_disk(use.site.path, use.site.start)] = evidence


def on_disk(migration: Migration, reason: Reason) -> Reason:
    """With the line that the user's file has, whatever the rules have moved."""
    now, then = migration.resolvers.snapshot.source(reason.path), migration.start.source(reason.path)
    if not (reason.line and now and then):
        return reason
    return reason._replace(line=then.position(migration.on_disk(reason.path, now.line_start(reason.line)).offset)[0])


def open_units(migration: Migration, analysis: Analysis) -> list[Unit]:
    uses = open_uses(analysis)
    embedded = [use for language, use in uses if unit_node(language, use.found) is None]
    explain(migration, embedded, "it is in embedded or wrongly encoded code, which cannot be a unit")
    return units_of(uses)


def line_on_disk(migration: Migration, unit: Unit) -> int:
    path, start = unit.place
    return (migration.start.source(path) or unit.file.source).position(migration.on_disk(path, start).offset)[0]


def place_of(migration: Migration, unit: Unit) -> str:
    return f"{unit.file.path}:{line_on_disk(migration, unit)}"
