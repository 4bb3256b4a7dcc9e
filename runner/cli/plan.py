"""`migrate plan`."""

import sys
from contextlib import nullcontext
from typing import Annotated

from discover.errors import Refusal
from discover.limits import DEFAULT_PASSES
from runner.cli.declare import Exit, Option
from runner.cli.groups import JobOptions, ModelOptions, RewriteOptions
from runner.exits import after_writing

OutputFile = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Where to save the plan. Default: standard output.")
]


def plan(target: JobOptions, rewrite: RewriteOptions, model: ModelOptions, output: OutputFile = None) -> None:
    """Save what a run would do as JSON, to review, fill in and give to `migrate apply`."""
    if target.old is not None and target.new is None:
        raise Refusal(f"NEW is missing. Run `migrate plan {target.old} NEW -o plan.json`.")
    job = target.open(rewrite)
    if not job.rules:
        print("No use of a deprecated API was found, so there is nothing to plan.", file=sys.stderr)
        raise Exit
    if scripted := next((rule for rule in job.rules if rule.codemod), None):
        raise Refusal(
            f"The rule for {scripted.old_text} names a codemod, and a plan never runs code."
            " Preview it with `migrate run --allow-codemods --dry-run`."
        )
    from runner.plan.document import as_json
    from runner.plan.making import UnitLog, apart_from, plan_of
    from runner.planning import Revision, planner
    from runner.reports import summary, terminal
    from runner.results import with_count_of_unchecked

    output = None if output == "-" else output
    job, log = apart_from(job, output), UnitLog()
    with model.stages(job, log=log) as model_stages:
        stages = model_stages or [lambda _: log.leave_all]
        result = planner(job, DEFAULT_PASSES, stages)(Revision())
    made = plan_of(job, result, log)
    if output is None:
        sys.stdout.buffer.write(as_json(made))
        sys.stdout.flush()
    else:
        with open(output, "wb") as file:
            file.write(as_json(made))
    with after_writing(f"The plan is in {output}.") if output else nullcontext():
        summary.print_summary(with_count_of_unchecked(result, bool(model.review_model)), sys.stderr, written=False)
    empty = sum(unit.after is None for step in made.steps for unit in step.units)
    to_fill = f", with {terminal.counted(empty, 'unit')} to fill in" if empty else ""
    command = f"migrate apply {output or 'FILE'}"
    if model.allow_restructure:
        command += " --allow-restructure"
    terminal.say(f"The plan has {terminal.counted(len(made.steps), 'step')}{to_fill}. Run it with `{command}`.")
    raise Exit(result.exit_code)
