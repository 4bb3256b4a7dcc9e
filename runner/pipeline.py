"""The way of a run, from a job to the diff or the written files. A dry run and a real one share all but the end."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple, TypeAlias

from codemods.editor import editor_for
from codemods.sites import Outcome, Site, kept
from discover.limits import DEFAULT_PASSES
from discover.registry import commonest_language
from discover.snapshot import Snapshot
from runner.changes import ChangeSet, Choice
from runner.hints import hints_after, no_use_hints
from runner.job import Job
from runner.loop import Migration, Stage
from runner.outlines import on_outlines
from runner.reports import summary, terminal


class Request(NamedTuple):
    dry_run: bool = False
    output: str = "text"
    stat: bool = False
    interactive: bool = False
    max_passes: int = DEFAULT_PASSES
    verify: str | None = None
    verify_timeout: float | None = None
    commit: bool = False


class Revision(NamedTuple):
    """What a reviewer or a failed verification changes about a run. Sites are named by (path, origin)."""

    held_files: Mapping[str, Outcome] = {}
    declined: frozenset[tuple[str, int]] = frozenset()
    confirmed: frozenset[tuple[str, int]] = frozenset()  # unsure sites to rewrite
    failures: Mapping[str, str] = {}  # for each blamed file, what the verify command printed


# Plans the run again from the untouched files, with this revision on top of the earlier ones.
Replan: TypeAlias = Callable[[Revision], ChangeSet]
StageMaker: TypeAlias = Callable[[Revision], Stage]

DECLINED = kept("declined in review")


def planner(job: Job, max_passes: int, stages: Sequence[StageMaker] = (), base: Revision | None = None) -> Replan:
    snapshot, start = job.snapshot, base or Revision()
    # git is still searching, so this import is free if the guess is right.
    editor_for(commonest_language(job.repository.index))
    announced: set[Choice] = set()

    def announce(choice: Choice) -> None:
        if choice not in announced:
            announced.add(choice)
            summary.announce(choice)

    def replan(extra: Revision) -> ChangeSet:
        revision = Revision(
            {**job.policy.held_files, **start.held_files, **extra.held_files},
            start.declined | extra.declined,
            start.confirmed | extra.confirmed,
            {**start.failures, **extra.failures},
        )
        policy = job.policy._replace(
            held_files=revision.held_files,
            held_site=lambda path, origin: DECLINED if (path, origin) in revision.declined else None,
            confirmed=lambda path, origin: (path, origin) in revision.confirmed,
        )

        def converge(files: Snapshot) -> ChangeSet:
            return Migration(files, job.rules, policy, announce).converge(
                max_passes, [make(revision) for make in stages]
            )

        with _progress():
            return converge(snapshot) if stages else on_outlines(snapshot, job.rules, converge)

    return replan


def _progress() -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from runner.reports.progress import showing_progress

    return showing_progress()


def carry_out(job: Job, request: Request, stages: Sequence[StageMaker] = ()) -> int:
    with nullcontext() if request.dry_run else _exclusive(job, request):
        replan = planner(job, request.max_passes, stages)
        if request.interactive:
            from runner.review.session import review

            result, revision = review(job, replan)
            replan = planner(job, request.max_passes, stages, revision)
        else:
            result = replan(Revision())
        if not request.dry_run:
            from runner.writing import write

            result = write(job, request, result, replan)
    report(job, request, result)
    return result.exit_code


def _exclusive(job: Job, request: Request) -> AbstractContextManager[object]:
    from runner.writing import exclusive

    return exclusive(job, request)


def report(job: Job, request: Request, result: ChangeSet) -> None:
    if request.dry_run and request.output != "html":
        result = result._replace(sites=tuple(_as_on_disk(job, site) for site in result.sites))
    if request.output == "json":
        from runner.reports.as_json import as_json

        print(as_json(result))
    elif request.output == "html":
        from runner.reports.page import as_html

        sys.stdout.buffer.write(as_html(job, result, written=not request.dry_run))
    elif request.dry_run or request.stat:
        from runner.reports.changes_view import show_changes

        show_changes(result, request.stat)
    sys.stdout.flush()
    is_result = request.output == "text" and not request.dry_run
    summary.print_summary(result, sys.stdout if is_result else sys.stderr, written=not request.dry_run)
    sys.stdout.flush()
    for hint in (hints_after if request.dry_run else no_use_hints)(job.repository, result):
        terminal.say(hint)


def _as_on_disk(job: Job, site: Site) -> Site:
    """After a dry run, a position has to be one that the reader can open."""
    source = job.repository.source(site.path)
    if source is None or site.status == "migrated":
        return site
    line, column = source.position(site.origin)
    return site._replace(line=line, column=column)
