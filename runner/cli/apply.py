"""`migrate apply`."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, TextIO

from discover.limits import DEFAULT_PASSES
from runner.cli import options
from runner.cli.declare import Argument, Exit, Option
from runner.cli.groups import SafetyOptions, TypeOptions
from runner.cli.options import Format
from runner.reports.terminal import counted, printable

# For a plan's units the verdict has always been on the plan alone, and scripts read that line.
_ONLY_THE_PLAN = "the plan is valid, but these edits in it are REJECTED, so the exit code is 1:"

PlanFile = Annotated[str, Argument(metavar="FILE", show_default=False, help="A plan, as `migrate plan` writes it.")]
PatchFile = Annotated[
    str | None,
    Option("--patch", metavar="FILE", help="Your edits, as a unified diff against the planned files; - reads stdin."),
]
CheckOnly = Annotated[bool, Option("--check", help="Only gate the plan and the edits, and print the verdict.")]


def apply(
    file: PlanFile,
    safety: SafetyOptions,
    typing: TypeOptions,
    patch: PatchFile = None,
    check: CheckOnly = False,
    path: options.Paths = None,
    formatter: options.Formatters = None,
    dry_run: options.DryRun = False,
    stat: options.Stat = False,
    output: options.OutputFormat = Format.text,
    allow_restructure: options.AllowRestructure = False,
) -> None:
    """Gate a plan, with its units or a patch, and run it."""
    from runner.pipeline import RunOptions, carry_out
    from runner.plan.document import Blocked
    from runner.plan.filled_in import FilledIn
    from runner.plan.gate import CHANGED
    from runner.plan.making import apart_from
    from runner.plan.patches import patched_texts
    from runner.plan.patching import Patching, waiting_for
    from runner.plan.reader import read_plan
    from runner.plan.running import gated_job
    from runner.planning import Revision, StageMaker, planner
    from runner.reports.as_json import gate_fields

    as_json = output is Format.json
    try:
        plan = read_plan(file)
        job = apart_from(gated_job(plan, file, path or (), DEFAULT_PASSES, typing.chosen), patch)
        texts = {} if patch is None else patched_texts(job, patch)
    except Blocked as blocked:
        is_edited = patch is not None and any(CHANGED in reason for reason in blocked.reasons)
        hints = ["if the files still hold the patch's edits, take them out with `git apply -R`"] * is_edited
        _print_verdict("BLOCK", blocked.reasons, hints, {}, as_json, sys.stdout if check or as_json else sys.stderr)
        raise Exit(2) from None
    job = waiting_for(job, texts).formatted_by(formatter or (), typing.python)
    stages: list[StageMaker] = [lambda _: Patching(texts, allow_restructure)] if texts else []
    stages.append(lambda _: FilledIn(plan, allow_restructure))
    if check:
        result = planner(job, DEFAULT_PASSES, stages)(Revision())
        places = ((":".join(filter(None, (one.path, str(one.line or "")))), one) for one in result.rejections)
        reasons = [f"{place}: {one.message}" if place else one.message for place, one in places]
        notes = [note for note in result.notes if note not in reasons]
        notes += [f"{counted(len(result.remaining), 'use')} would remain"] if result.remaining else []
        verdict = "REJECT" if texts and result.rejections else "PASS"
        if verdict == "PASS" and reasons and not as_json:
            reasons.insert(0, _ONLY_THE_PLAN)
        _print_verdict(verdict, reasons, notes, gate_fields(result), as_json, sys.stdout)
        raise Exit(result.exit_code)
    if not texts:
        _print_verdict("PASS", (), (), {}, False, sys.stderr)
    raise Exit(carry_out(job, RunOptions(safety.for_job(job), dry_run, output.value, stat), stages))


def _print_verdict(
    verdict: str,
    reasons: Sequence[str],
    notes: Sequence[str],
    data: Mapping[str, object],
    as_json: bool,
    stream: TextIO,
) -> None:
    if as_json:
        print(json.dumps({"version": 1, "verdict": verdict, "reasons": reasons, "notes": notes, **data}), file=stream)
        return
    print(f"VERDICT: {verdict}", file=stream)
    for line in (*reasons, *notes):
        # On one line, so that a plan's text cannot pass for a verdict.
        print(f"  {printable(line)}".replace("\n", "\\n"), file=stream)
