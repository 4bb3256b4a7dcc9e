"""`migrate apply`."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated, TextIO

from discover.limits import DEFAULT_PASSES
from runner.cli import options
from runner.cli.declare import Argument, Exit, Option
from runner.cli.groups import SafetyOptions, TypeOptions
from runner.cli.options import Format
from runner.reports.terminal import printable

PlanFile = Annotated[str, Argument(metavar="FILE", show_default=False, help="A plan, as `migrate plan` writes it.")]
CheckOnly = Annotated[bool, Option("--check", help="Only gate the plan and its units, and print the verdict.")]


def apply(
    file: PlanFile,
    safety: SafetyOptions,
    typing: TypeOptions,
    check: CheckOnly = False,
    path: options.Paths = None,
    formatter: options.Formatters = None,
    dry_run: options.DryRun = False,
    stat: options.Stat = False,
    output: options.OutputFormat = Format.text,
    allow_restructure: options.AllowRestructure = False,
) -> None:
    """Gate a plan, and run it."""
    from runner.pipeline import RunOptions, carry_out
    from runner.plan.document import Blocked
    from runner.plan.reader import read_plan
    from runner.plan.running import PlanAnswers, gated_job
    from runner.planning import Revision, planner

    as_json = output is Format.json
    try:
        plan = read_plan(file)
        job = gated_job(plan, file, path or (), DEFAULT_PASSES, typing.chosen)
    except Blocked as blocked:
        _print_verdict("BLOCK", blocked.reasons, (), as_json, sys.stdout if check or as_json else sys.stderr)
        raise Exit(2) from None
    job = job.formatted_by(formatter or (), typing.python)
    answers = PlanAnswers(plan, allow_restructure)
    if check:
        result = planner(job, DEFAULT_PASSES, [answers])(Revision())
        rejected = [f"{place}: {reason}" for place, reason in answers.rejected.items()]
        warnings = [note for note in result.notes if note not in rejected]
        _print_verdict("PASS", rejected, warnings, as_json, sys.stdout)
        raise Exit(1 if rejected else 0)
    _print_verdict("PASS", (), (), False, sys.stderr)
    raise Exit(carry_out(job, RunOptions(safety.for_job(job), dry_run, output.value, stat), [answers]))


def _print_verdict(verdict: str, reasons: Sequence[str], notes: Sequence[str], as_json: bool, stream: TextIO) -> None:
    if as_json:
        print(json.dumps({"version": 1, "verdict": verdict, "reasons": reasons, "notes": notes}), file=stream)
        return
    print(f"VERDICT: {verdict}", file=stream)
    for line in (*reasons, *notes):
        # On one line, so that a plan's text cannot pass for a verdict.
        print(f"  {printable(line)}".replace("\n", "\\n"), file=stream)
