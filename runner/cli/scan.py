"""`migrate scan`."""

import sys

from typer import Exit

from codemods.sites import Policy
from runner.cli import options
from runner.cli.options import ListFormat, Unsure
from runner.job import open_job
from runner.loop import Migration
from runner.near_names import no_use_hints
from runner.reports import summary, terminal


def scan(
    old: options.Old = None,
    new: options.New = None,
    path: options.Paths = None,
    exclude: options.Exclude = None,
    config: options.ConfigFile = None,
    take_all: options.TakeAll = False,
    unsure: options.UnsureMode = Unsure.review,
    imports: options.Imports = None,
    output: options.ListingFormat = ListFormat.text,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """List every occurrence of OLD, with what a run would do. Writes nothing."""
    policy = Policy(unsure=unsure.value, take_all=take_all, partial=True)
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
    result = Migration(job.snapshot, job.rules, job.policy, summary.announce if new or not old else None).scan()
    if output is ListFormat.json:
        from runner.reports.as_json import as_json

        print(as_json(result))
    else:
        summary.print_sites(result, sys.stdout)
    sys.stdout.flush()
    print(f"{summary.counts(result, sys.stderr)}.", file=sys.stderr)
    for hint in (*(f"note: {note}" for note in result.notes), *no_use_hints(job.repository, result)):
        terminal.say(hint)
    raise Exit(result.exit_code)
