"""The way of a check. What only a file with a hit needs is imported when there is one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from codemods.rules import Rule
from discover.source import Source
from runner.changes import Change
from runner.check.printing import print_verdicts
from runner.check.selection import Selection
from runner.check.sieve import may_use
from runner.check.verdicts import Verdict
from runner.reports.summary import counted
from runner.reports.terminal import say

if TYPE_CHECKING:
    from runner.check.baseline import Counts


class Request(NamedTuple):
    strict: bool
    fix: bool
    output: str
    baseline: str | None
    update_baseline: bool


class _Judged(NamedTuple):
    verdicts: list[Verdict]
    fixable: list[Rule]
    notes: list[str]


def carry_out(selection: Selection, request: Request) -> int:
    allowed: Counts = {}
    if request.baseline is not None and not request.update_baseline:
        from runner.check.baseline import read_baseline

        allowed = read_baseline(request.baseline)
    judged = _Judged([], [], [])
    changes: tuple[Change, ...] = ()
    # Reading every file to spare the engine's one grep would not pay.
    if selection.is_whole or may_use(selection.snapshot, selection.files, [rule.old for rule in selection.job.rules]):
        if request.fix:
            judged, changes = _fix(selection, request, allowed)
        else:
            judged = _judge(selection, request, allowed)
    verdicts = judged.verdicts
    if request.baseline is not None and request.update_baseline:
        verdicts = _record(selection, request.baseline, verdicts)
    print_verdicts(request.output, selection.job.rules, verdicts, changes, judged.notes)
    return int(bool(changes) or any(verdict.level == "error" for verdict in verdicts))


def _judge(selection: Selection, request: Request, allowed: Counts) -> _Judged:
    from runner.check.baseline import excused
    from runner.check.finding import find_uses
    from runner.reports.progress import showing_progress

    job = selection.job
    with showing_progress():
        found = find_uses(selection.snapshot, job.rules, job.policy, selection.files)
    verdicts = [
        Verdict(site, job.rules[site.rule], "warning" if site.action == "review" and not request.strict else "error")
        for site in found.sites
    ]
    return _Judged(excused(verdicts, allowed), found.fixable, found.notes)


def _fix(selection: Selection, request: Request, allowed: Counts) -> tuple[_Judged, tuple[Change, ...]]:
    from runner.check.fixing import fix, in_turn

    with in_turn(selection) as current:
        judged = _judge(current, request, allowed)
        failing = [verdict for verdict in judged.verdicts if verdict.level == "error"]
        broken = {verdict.rule.old for verdict in failing}
        rules = [rule for rule in judged.fixable if rule.old in broken]
        baselined = {verdict.site.path for verdict in judged.verdicts if verdict.level == "baselined"}
        untouched = baselined.difference(verdict.site.path for verdict in failing)
        changes = fix(current, rules, current.files - untouched) if rules else ()
        if changes:
            fixed = current.snapshot.replacing(Source(change.path, change.after) for change in changes)
            judged = _judge(current._replace(snapshot=fixed), request, allowed)
    return judged, changes


def _record(selection: Selection, file: str, verdicts: list[Verdict]) -> list[Verdict]:
    from runner.check.baseline import excused, update_baseline

    unjudged = selection.job.repository.listing.files - selection.files
    counts = update_baseline(file, verdicts, unjudged, selection.is_whole)
    say(f"Wrote {file}: {counted(sum(counts.values()), 'use')} in {counted(len({key[0] for key in counts}), 'file')}.")
    return excused(verdicts, counts)
