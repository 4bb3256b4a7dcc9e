"""`migrate plan`."""

import sys
from contextlib import ExitStack
from typing import Annotated

from codemods.sites import Policy
from discover.errors import Refusal
from discover.limits import DEFAULT_PASSES
from runner.cli import options
from runner.cli.declare import Exit, Option
from runner.cli.options import Unsure
from runner.job import open_job

OutputFile = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Where to save the plan. Default: standard output.")
]


def plan(
    old: options.Old = None,
    new: options.New = None,
    output: OutputFile = None,
    path: options.Paths = None,
    exclude: options.Exclude = None,
    config: options.ConfigFile = None,
    take_all: options.TakeAll = False,
    remove_old: options.RemoveOld = False,
    mentions: options.Mentions = False,
    unsure: options.UnsureMode = Unsure.review,
    imports: options.Imports = None,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    note: options.Note = "",
    refactor_all: options.RefactorAll = False,
    allow_restructure: options.AllowRestructure = False,
    max_usd: options.MaxUsd = 4.0,
    max_tokens: options.MaxTokens = None,
    concurrency: options.Concurrency = 4,
    model_timeout: options.ModelTimeout = 180.0,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Save what a run would do as JSON, to review, fill in and give to `migrate apply`."""
    if old is not None and new is None:
        raise Refusal(f"NEW is missing. Run `migrate plan {old} NEW -o plan.json`.")
    policy = Policy(
        unsure=unsure.value, mentions=mentions, remove_old=remove_old, refactor_all=refactor_all, take_all=take_all
    )
    job = open_job(
        old,
        new,
        paths=path or (),
        exclude=exclude or (),
        imports=imports or (),
        note=note,
        config_file=config,
        jobs=jobs,
        policy=policy,
    )
    if scripted := next((rule for rule in job.rules if rule.codemod), None):
        raise Refusal(
            f"The rule for {scripted.old_text} names a codemod, and a plan never runs code."
            " Preview it with `migrate run --allow-codemods --dry-run`."
        )
    from runner.pipeline import Revision, StageMaker, planner
    from runner.plan.answering import Answering
    from runner.plan.document import as_json
    from runner.plan.making import UnitLog, apart_from, plan_of, unanswered
    from runner.reports import summary, terminal

    output = None if output == "-" else output
    job, log = apart_from(job, output), UnitLog()
    with ExitStack() as resources:
        stage: StageMaker = lambda _: Answering(unanswered, log)  # noqa: E731
        if model is not None:
            from runner.model.stage import model_stage

            limits = {
                "max_usd": max_usd,
                "max_tokens": max_tokens,
                "concurrency": concurrency,
                "timeout": model_timeout,
            }
            asking = model_stage(job, model, base_url, limits, not no_cache, allow_restructure, witness=log)
            stage = resources.enter_context(asking)
        result = planner(job, DEFAULT_PASSES, [stage])(Revision())
    made = plan_of(job, result, log)
    if output is None:
        sys.stdout.buffer.write(as_json(made))
        sys.stdout.flush()
    else:
        with open(output, "wb") as file:
            file.write(as_json(made))
    summary.print_summary(result, sys.stderr, written=False)
    empty = sum(unit.after is None for step in made.steps for unit in step.units)
    to_fill = f", with {summary.counted(empty, 'unit')} to fill in" if empty else ""
    command = f"migrate apply {output or 'FILE'}{' --allow-restructure' * allow_restructure}"
    terminal.say(f"The plan has {summary.counted(len(made.steps), 'step')}{to_fill}. Run it with `{command}`.")
    raise Exit(result.exit_code)
