"""`migrate scan`."""

import sys
from typing import Annotated

from runner import scan_cache
from runner.changes import ChangeSet
from runner.cli import options
from runner.cli.declare import Exit, Option
from runner.cli.groups import FleetOptions, JobOptions, RewriteOptions
from runner.cli.options import Format
from runner.hints import hints_after
from runner.job import Job
from runner.reports import summary, terminal


def scan(
    target: JobOptions,
    fleet: FleetOptions,
    output: Annotated[Format, Option("--format", help="How to print the result.")] = Format.text,
    no_cache: options.NoCache = False,
    why_stale: Annotated[bool, Option("--why-stale", help="Say what has changed since the stored scan.")] = False,
) -> None:
    """List every occurrence of OLD, or what is --deprecated, with what a run would do. Writes nothing."""
    fleet.take_over(scan, locals())
    job = target.open(RewriteOptions(), partial=True)
    if job.is_deprecated:
        from runner.inventory import scan_deprecated

        raise Exit(scan_deprecated(job, output.value))
    job = job.listing_all()
    result = _fresh(job) if no_cache else _cached(job, why_stale)
    for choice in result.choices:
        if choice.mode != "ban":
            summary.announce(choice)
    if output is Format.json:
        from runner.reports.as_json import as_json

        print(as_json(result))
    elif output is Format.html:
        from runner.reports.page import as_html

        sys.stdout.buffer.write(as_html(job, result, written=False))
    else:
        summary.print_sites(result, sys.stdout)
    sys.stdout.flush()
    print(f"{summary.counts(result, sys.stderr)}.", file=sys.stderr)
    summary.print_groups(result.remaining, result.rules)
    for hint in (*(f"note: {note}" for note in result.notes), *hints_after(job.repository, result)):
        terminal.say(hint)
    raise Exit(result.exit_code)


def _fresh(job: Job) -> ChangeSet:
    from runner.loop import Migration

    return Migration(job.snapshot, job.rules, job.policy).scan()


def _cached(job: Job, why_stale: bool) -> ChangeSet:
    result, changes = scan_cache.recall(job)
    if why_stale:
        terminal.say("\n".join(f"stale: {change}" for change in changes) or "The stored scan still holds.")
    if result is None:
        result = _fresh(job)
        scan_cache.remember(job, result)
    return result
