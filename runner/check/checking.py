"""The way of a check. What only a file with a hit needs is imported when there is one."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from codemods.rules import Rule
from discover.resolve.prefilter import may_use
from runner.changes import Change
from runner.check.diagnostics import Diagnostic
from runner.check.printing import print_diagnostics
from runner.check.selection import Selection
from runner.exits import after_writing
from runner.reports.terminal import counted, say

if TYPE_CHECKING:
    from runner.check.baseline import Counts

_FIXED = "The fix was written. `migrate undo` takes it back."


class CheckOptions(NamedTuple):
    strict: bool
    fix: bool
    output: str
    baseline: str | None
    update_baseline: bool


class _Judged(NamedTuple):
    diagnostics: list[Diagnostic]
    fixable: list[Rule]
    notes: list[str]

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.level == "error"]

    @property
    def rules_to_apply(self) -> list[Rule]:
        broken = {diagnostic.rule.old for diagnostic in self.errors}
        return [rule for rule in self.fixable if rule.old in broken]

    @property
    def excused_files(self) -> set[str]:
        """Those that pass only thanks to the baseline."""
        baselined = {diagnostic.site.path for diagnostic in self.diagnostics if diagnostic.level == "baselined"}
        return baselined.difference(diagnostic.site.path for diagnostic in self.errors)


def carry_out(selection: Selection, options: CheckOptions) -> int:
    allowed: Counts = {}
    if options.baseline is not None and not options.update_baseline:
        from runner.check.baseline import read_baseline

        allowed = read_baseline(options.baseline)
    judged = _Judged([], [], [])
    changes: tuple[Change, ...] = ()
    # Reading every file to spare the engine's one grep would not pay.
    rules = selection.job.rules
    apis = [rule.old for rule in rules]
    if not (selection.is_whole or selection.job.is_deprecated or any(rule.text for rule in rules)):
        apis = may_use(selection.snapshot, selection.files, apis)
    if apis and options.fix:
        judged, changes = _fix(selection, options, allowed)
    elif apis:
        job = selection.job._replace(rules=tuple(rule for rule in rules if rule.old in apis))
        judged = _judge(selection._replace(job=job), options, allowed)
    written = _FIXED if changes else ""
    if options.baseline is not None and options.update_baseline:
        judged = judged._replace(diagnostics=_record(selection, options.baseline, judged.diagnostics))
        written = f"{options.baseline} was written."
    with after_writing(written) if written else nullcontext():
        print_diagnostics(options.output, selection.job.rules, judged.diagnostics, changes, judged.notes)
    return 1 if changes or judged.errors else 0


def _judge(selection: Selection, options: CheckOptions, allowed: Counts) -> _Judged:
    from runner.check.baseline import excused
    from runner.check.finding import find_uses
    from runner.reports.progress import showing_progress

    job = selection.job
    with showing_progress():
        uses = find_uses(selection.snapshot, job.rules, job.policy, selection.files)
    diagnostics = [
        Diagnostic(site, job.rules[site.rule], "warning" if site.action == "review" and not options.strict else "error")
        for site in uses.sites
    ]
    return _Judged(excused(diagnostics, allowed), uses.fixable, uses.notes)


def _fix(selection: Selection, options: CheckOptions, allowed: Counts) -> tuple[_Judged, tuple[Change, ...]]:
    from runner.check.fixing import fix, in_turn

    judged = _judge(selection, options, allowed)
    if not judged.rules_to_apply:  # so a clean check needs no lock, and works under a run's verify command
        return judged, ()
    with in_turn(selection) as (current, writer):
        judged = _judge(current, options, allowed)
        rules = judged.rules_to_apply
        changes = fix(current, rules, current.files - judged.excused_files, writer) if rules else ()
        if changes:
            job = current.job.reread()
            files = current.files.union(change.paths[-1] for change in changes)
            with after_writing(_FIXED):
                judged = _judge(Selection(job, job.snapshot, files, current.is_whole), options, allowed)
    return judged, changes


def _record(selection: Selection, file: str, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    from runner.check.baseline import excused, update_baseline

    unjudged = selection.job.repository.listing.files - selection.files
    counts = update_baseline(file, diagnostics, unjudged, selection.is_whole)
    say(f"Wrote {file}: {counted(sum(counts.values()), 'use')} in {counted(len({key[0] for key in counts}), 'file')}.")
    return excused(diagnostics, counts)
