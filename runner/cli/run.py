"""`migrate run`, which is also plain `migrate OLD NEW`."""

from contextlib import ExitStack

from codemods.sites import Policy
from discover.errors import Refusal
from discover.limits import DEFAULT_PASSES
from runner.cli import options
from runner.cli.declare import Exit
from runner.cli.options import Format, Unsure
from runner.job import open_job


def run(
    old: options.Old = None,
    new: options.New = None,
    path: options.Paths = None,
    exclude: options.Exclude = None,
    config: options.ConfigFile = None,
    take_all: options.TakeAll = False,
    remove_old: options.RemoveOld = False,
    mentions: options.Mentions = False,
    unsure: options.UnsureMode = Unsure.review,
    imports: options.Imports = None,
    allow_codemods: options.AllowCodemods = False,
    dry_run: options.DryRun = False,
    interactive: options.Interactive = False,
    stat: options.Stat = False,
    output: options.OutputFormat = Format.text,
    verify: options.Verify = None,
    verify_timeout: options.VerifyTimeout = None,
    commit: options.Commit = False,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    note: options.Note = "",
    refactor_all: options.RefactorAll = False,
    allow_restructure: options.AllowRestructure = False,
    max_usd: options.MaxUsd = 4.0,
    max_tokens: options.MaxTokens = None,
    concurrency: options.Concurrency = 4,
    model_timeout: options.ModelTimeout = 180.0,
    max_passes: options.MaxPasses = DEFAULT_PASSES,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Migrate OLD to NEW, or with neither, by the rules in migrate.toml."""
    if old is not None and new is None:
        raise Refusal(f"NEW is missing. Run `migrate {old} NEW`, or `migrate scan {old}` to list its uses.")
    job = open_job(
        old,
        new,
        paths=path or (),
        exclude=exclude or (),
        imports=imports or (),
        note=note,
        config_file=config,
        jobs=jobs,
        policy=Policy(
            unsure=unsure.value, mentions=mentions, remove_old=remove_old, refactor_all=refactor_all, take_all=take_all
        ),
    )
    # The engine is imported only now, while git is already searching.
    from runner.pipeline import Request, StageMaker, carry_out

    request = Request(
        dry_run, output.value, stat, interactive, max_passes, verify or job.config.verify, verify_timeout, commit
    )
    stages: list[StageMaker] = []
    with ExitStack() as resources:
        if any(rule.codemod for rule in job.rules):
            from runner.user_codemods import codemod_stage

            stages.append(codemod_stage(job, allow_codemods))
        if model is not None:
            from runner.model.stage import model_stage

            limits = {
                "max_usd": max_usd,
                "max_tokens": max_tokens,
                "concurrency": concurrency,
                "timeout": model_timeout,
            }
            stages.append(
                resources.enter_context(
                    model_stage(job, model, base_url, limits, not no_cache, allow_restructure, dry_run)
                )
            )
        raise Exit(carry_out(job, request, stages))
