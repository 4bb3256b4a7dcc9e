"""`migrate run`, which is also plain `migrate OLD NEW`."""

from discover.errors import Refusal
from discover.limits import DEFAULT_PASSES
from runner.cli import options
from runner.cli.declare import Exit
from runner.cli.groups import FleetOptions, JobOptions, ModelOptions, RewriteOptions, SafetyOptions
from runner.cli.options import Format


def run(
    target: JobOptions,
    rewrite: RewriteOptions,
    safety: SafetyOptions,
    model: ModelOptions,
    fleet: FleetOptions,
    branch: options.Branch = None,
    push: options.Push = False,
    allow_codemods: options.AllowCodemods = False,
    formatter: options.Formatters = None,
    dry_run: options.DryRun = False,
    interactive: options.Interactive = False,
    stat: options.Stat = False,
    output: options.OutputFormat = Format.text,
    max_passes: options.MaxPasses = DEFAULT_PASSES,
) -> None:
    """Migrate OLD to NEW, or with neither, by the rules in migrate.toml or of a --pack."""
    if target.old is not None and target.new is None:
        raise Refusal(
            f"NEW is missing. Run `migrate {target.old} NEW`, or `migrate scan {target.old}` to list its uses."
        )
    fleet.take_over(run, locals())
    job = target.open(rewrite).formatted_by(formatter or (), target.python)
    job = job._replace(allow_restructure=model.allow_restructure)
    # The engine is imported only now, while git is already searching.
    from runner.pipeline import RunOptions, carry_out

    run_options = RunOptions(
        safety.for_job(job), dry_run, output.value, stat, interactive, max_passes, bool(model.review_model)
    )
    codemod_stages = []
    if any(rule.codemod for rule in job.rules):
        from runner.user_codemods import codemod_stage

        codemod_stages.append(codemod_stage(job, allow_codemods))
    with model.stages(job, dry_run) as model_stages:
        raise Exit(carry_out(job, run_options, [*codemod_stages, *model_stages]))
