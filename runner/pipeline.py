"""The way of a run, from a job to the diff or the written files. A dry run and a real one share all but the end."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from discover.limits import DEFAULT_PASSES
from runner.changes import ChangeSet
from runner.exits import after_writing
from runner.hints import hints_after, no_use_hints
from runner.job import Job
from runner.planning import Replan, Revision, StageMaker, planner
from runner.reports import summary, terminal
from runner.results import as_on_disk, with_count_of_unchecked
from runner.safeguards import PATCH_VARIABLE, Safeguards


class RunOptions(NamedTuple):
    safeguards: Safeguards
    dry_run: bool = False
    output: str = "text"
    stat: bool = False
    interactive: bool = False
    max_passes: int = DEFAULT_PASSES
    has_review_model: bool = False


def carry_out(job: Job, options: RunOptions, stages: Sequence[StageMaker] = ()) -> int:
    if options.output != "text":
        job = job.listing_all()
    if options.interactive:
        from runner.review.session import require_terminal

        require_terminal()
    if options.dry_run:
        job, result, _ = _decide(job, options, stages)
        if patch_file := os.environ.get(PATCH_VARIABLE):
            from runner.reports.patch import patch_of

            with open(patch_file, "wb") as file:
                file.write(patch_of(job.repository.location, result.changes))
        report(job, options, result)
        return result.exit_code

    from runner.writing.ending import COMPLETE
    from runner.writing.rescan import with_uses_in
    from runner.writing.writer import open_writer

    with open_writer(job, options.safeguards) as writer:
        verify_first = writer.verify_untouched_tree if options.safeguards.verify else None
        job, result, replan = _decide(job, options, stages, verify_first)
        result = writer.write(result, replan)
    with after_writing(COMPLETE) if result.changes else nullcontext():
        if writer.side_effects:
            result = with_uses_in(writer.side_effects, job, result)
        report(job, options, result)
    return result.exit_code


def _decide(
    job: Job, options: RunOptions, stages: Sequence[StageMaker], verify_first: Callable[[ChangeSet], None] | None = None
) -> tuple[Job, ChangeSet, Replan]:
    """What to write, and how to plan it again. Files that are written while the run waits for others are read anew."""
    if not (stages or verify_first or options.interactive):
        replan = planner(job, options.max_passes)
        return job, replan(Revision()), replan

    from runner.journal.watch import Watch

    watch = Watch(job.repository.location)
    replan = planner(job, options.max_passes, stages)
    result = replan(Revision())
    if verify_first and (result.changes or (options.interactive and result.remaining)):
        verify_first(result)
    if watch.changes():
        job = job.reread()
        replan = planner(job, options.max_passes, stages)
        result = replan(Revision())
    if not options.interactive:
        return job, result, replan

    from runner.review.session import review

    answers = review(job, replan, result)
    if unseen := set(watch.changes()):
        job, answers = job.reread(), answers.except_in(unseen)
        replan = planner(job, options.max_passes, stages)
    return job, answers.applied(job, replan), planner(job, options.max_passes, stages, answers.without_edits)


def report(job: Job, options: RunOptions, result: ChangeSet) -> None:
    is_verified = bool(options.safeguards.verify) and not options.dry_run
    result = with_count_of_unchecked(result, is_verified or options.has_review_model)
    if options.dry_run and options.output != "html":
        result = result._replace(sites=tuple(as_on_disk(job.repository, site) for site in result.sites))
    if options.output == "json":
        from runner.reports.as_json import as_json

        print(as_json(result))
    elif options.output == "html":
        from runner.reports.page import as_html

        sys.stdout.buffer.write(as_html(job, result, written=not options.dry_run))
    elif options.dry_run or options.stat:
        from runner.reports.changes_view import show_changes

        show_changes(job.repository.location, result, options.stat)
    sys.stdout.flush()
    is_result = options.output == "text" and not options.dry_run
    summary.print_summary(result, sys.stdout if is_result else sys.stderr, written=not options.dry_run)
    sys.stdout.flush()
    hints = hints_after if options.dry_run else no_use_hints
    for hint in hints(job.repository, result):
        terminal.say(hint)
