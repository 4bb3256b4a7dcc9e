"""The way of a check. What only a file with a hit needs is imported when there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from codemods.rules import Rule
from discover.resolve.prefilter import may_use
from discover.workspace.source import Source
from runner.changes import Change
from runner.check.printing import print_violations
from runner.check.selection import Selection
from runner.check.violations import Violation
from runner.reports.summary import counted
from runner.reports.terminal import say

if TYPE_CHECKING:
    from runner.check.baseline import Counts


class CheckOptions(NamedTuple):
    strict: bool
    fix: bool
    output: str
    baseline: str | None
    update_baseline: bool


class _Judged(NamedTuple):
    violations: list[Violation]
    fixable: list[Rule]
    notes: list[str]


def carry_out(selection: Selection, options: CheckOptions) -> int:
    allowed: Counts = {}
    if options.baseline is not None and not options.update_baseline:
        from runner.check.baseline import read_baseline

        allowed = read_baseline(options.baseline)
    judged = _Judged([], [], [])
    changes: tuple[Change, ...] = ()
    # Reading every file to spare the engine's one grep would not pay.
    if selection.is_whole or may_use(selection.snapshot, selection.files, [rule.old for rule in selection.job.rules]):
        if options.fix:
            judged, changes = _fix(selection, options, allowed)
        else:
            judged = _judge(selection, options, allowed)
    violations = judged.violations
    if options.baseline is not None and options.update_baseline:
        violations = _record(selection, options.baseline, violations)
    print_violations(options.output, selection.job.rules, violations, changes, judged.notes)
    return int(bool(changes) or any(violation.level == "error" for violation in violations))


def _judge(selection: Selection, options: CheckOptions, allowed: Counts) -> _Judged:
    from runner.check.baseline import excused
    from runner.check.finding import find_uses
    from runner.reports.progress import showing_progress

    job = selection.job
    with showing_progress():
        found = find_uses(selection.snapshot, job.rules, job.policy, selection.files)
    violations = [
        Violation(site, job.rules[site.rule], "warning" if site.action == "review" and not options.strict else "error")
        for site in found.sites
    ]
    return _Judged(excused(violations, allowed), found.fixable, found.notes)


def _fix(selection: Selection, options: CheckOptions, allowed: Counts) -> tuple[_Judged, tuple[Change, ...]]:
    from runner.check.fixing import fix, in_turn

    with in_turn(selection) as current:
        judged = _judge(current, options, allowed)
        failing = [violation for violation in judged.violations if violation.level == "error"]
        broken = {violation.rule.old for violation in failing}
        rules = [rule for rule in judged.fixable if rule.old in broken]
        baselined = {violation.site.path for violation in judged.violations if violation.level == "baselined"}
        untouched = baselined.difference(violation.site.path for violation in failing)
        changes = fix(current, rules, current.files - untouched) if rules else ()
        if changes:
            fixed = current.snapshot.replacing(Source(change.path, change.after) for change in changes)
            judged = _judge(current._replace(snapshot=fixed), options, allowed)
    return judged, changes


def _record(selection: Selection, file: str, violations: list[Violation]) -> list[Violation]:
    from runner.check.baseline import excused, update_baseline

    unjudged = selection.job.repository.listing.files - selection.files
    counts = update_baseline(file, violations, unjudged, selection.is_whole)
    say(f"Wrote {file}: {counted(sum(counts.values()), 'use')} in {counted(len({key[0] for key in counts}), 'file')}.")
    return excused(violations, counts)
