"""`migrate scan`."""

import sys
from typing import Annotated

from codemods.sites import Policy
from runner import scan_cache
from runner.changes import ChangeSet
from runner.cli import options
from runner.cli.declare import Exit, Option
from runner.cli.options import ListFormat, Unsure
from runner.hints import hints_after
from runner.job import Job, open_job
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
    why_stale: Annotated[bool, Option("--why-stale", help="Say what has changed since the stored scan.")] = False,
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
    result = _fresh(job) if no_cache else _cached(job, why_stale)
    for choice in result.choices:
        if choice.mode != "ban":
            summary.announce(choice)
    if output is ListFormat.json:
        from runner.reports.as_json import as_json

        print(as_json(result))
    else:
        summary.print_sites(result, sys.stdout)
    sys.stdout.flush()
    print(f"{summary.counts(result, sys.stderr)}.", file=sys.stderr)
    for hint in (*(f"note: {note}" for note in result.notes), *hints_after(job.repository, result)):
        terminal.say(hint)
    raise Exit(result.exit_code)


def _fresh(job: Job) -> ChangeSet:
    from runner.loop import Migration
    from runner.outlines import on_outlines

    return on_outlines(job.snapshot, job.rules, lambda files: Migration(files, job.rules, job.policy).scan())


def _cached(job: Job, why_stale: bool) -> ChangeSet:
    result, changes = scan_cache.recall(job)
    if why_stale:
        terminal.say("\n".join(f"stale: {change}" for change in changes) or "The stored scan still holds.")
    if result is None:
        result = _fresh(job)
        scan_cache.remember(job, result)
    return result
