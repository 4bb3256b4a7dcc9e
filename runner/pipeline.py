"""The way of a run, from a job to the diff or the written files. A dry run and a real one share all but the end."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from codemods.sites import Site
from discover.limits import DEFAULT_PASSES
from runner.changes import ChangeSet
from runner.hints import hints_after, no_use_hints
from runner.job import Job
from runner.planning import Revision, StageMaker, planner
from runner.reports import summary, terminal
from runner.safeguards import Safeguards


class RunOptions(NamedTuple):
    safeguards: Safeguards
    dry_run: bool = False
    output: str = "text"
    stat: bool = False
    interactive: bool = False
    max_passes: int = DEFAULT_PASSES


def carry_out(job: Job, options: RunOptions, stages: Sequence[StageMaker] = ()) -> int:
    with nullcontext() if options.dry_run else _exclusive(job, options):
        replan = planner(job, options.max_passes, stages)
        if options.interactive:
            from runner.review.session import review

            result, revision = review(job, replan)
            replan = planner(job, options.max_passes, stages, revision)
        else:
            result = replan(Revision())
        if not options.dry_run:
            from runner.writing import write

            result = write(job, options.safeguards, result, replan)
    report(job, options, result)
    return result.exit_code


def _exclusive(job: Job, options: RunOptions) -> AbstractContextManager[object]:
    from runner.writing import exclusive

    return exclusive(job, options.safeguards)


def report(job: Job, options: RunOptions, result: ChangeSet) -> None:
    if options.dry_run and options.output != "html":
        result = result._replace(sites=tuple(_as_on_disk(job, site) for site in result.sites))
    if options.output == "json":
        from runner.reports.as_json import as_json

        print(as_json(result))
    elif options.output == "html":
        from runner.reports.page import as_html

        sys.stdout.buffer.write(as_html(job, result, written=not options.dry_run))
    elif options.dry_run or options.stat:
        from runner.reports.changes_view import show_changes

        show_changes(result, options.stat)
    sys.stdout.flush()
    is_result = options.output == "text" and not options.dry_run
    summary.print_summary(result, sys.stdout if is_result else sys.stderr, written=not options.dry_run)
    sys.stdout.flush()
    for hint in (hints_after if options.dry_run else no_use_hints)(job.repository, result):
        terminal.say(hint)


def _as_on_disk(job: Job, site: Site) -> Site:
    """After a dry run, a position has to be one that the reader can open."""
    source = job.repository.source(site.path)
    if source is None or site.status == "migrated":
        return site
    line, column = source.position(site.origin)
    return site._replace(line=line, column=column)
