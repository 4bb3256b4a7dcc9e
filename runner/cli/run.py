"""`migrate run`, which is also plain `migrate OLD NEW`."""

import sys

from typer import Exit

from codemods.sites import Policy
from discover.errors import Refusal
from runner.cli import options
from runner.cli.options import Format, Unsure
from runner.files import replace_atomically
from runner.job import open_job
from runner.loop import DEFAULT_PASSES, Migration
from runner.near_names import no_use_hints
from runner.reports import summary, terminal
from runner.reports.diff import unified_diff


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
    dry_run: options.DryRun = False,
    output: options.OutputFormat = Format.text,
    max_passes: options.MaxPasses = DEFAULT_PASSES,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Migrate OLD to NEW, or with neither, by the rules in migrate.toml."""
    if old is not None and new is None:
        raise Refusal(f"NEW is missing. Run `migrate {old} NEW`, or `migrate scan {old}` to list its uses.")
    policy = Policy(unsure=unsure.value, mentions=mentions, remove_old=remove_old, take_all=take_all)
    job = open_job(
        old,
        new,
        paths=path or (),
        exclude=exclude or (),
        imports=imports or (),
        config_file=config,
        jobs=jobs,
        policy=policy,
    )
    result = Migration(job.snapshot, job.rules, job.policy, summary.announce).converge(max_passes)
    if not dry_run:
        for change in result.changes:
            replace_atomically(job.repository.absolute(change.path), change.after)
    if output is Format.json:
        from runner.reports.as_json import as_json

        print(as_json(result))
    elif dry_run:
        terminal.show_diff(unified_diff(result.changes))
    sys.stdout.flush()
    summary.print_summary(
        result, sys.stdout if output is Format.text and not dry_run else sys.stderr, written=not dry_run
    )
    for hint in no_use_hints(job.repository, result):
        terminal.say(hint)
    raise Exit(result.exit_code)
