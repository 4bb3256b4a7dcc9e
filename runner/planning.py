"""Planning a run, as often as a review or a verification asks for it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple, TypeAlias

from codemods.sites import Outcome, kept
from discover.model.api_names import ApiName
from runner.changes import ChangeSet
from runner.job import Job
from runner.loop import Migration, Stage, Tidy
from runner.reports import summary

RuledOut: TypeAlias = frozenset[tuple[ApiName, str]]  # receivers, each with the API that it does not have


class Revision(NamedTuple):
    """What a reviewer or a failed verification changes about a run. Sites are named by (path, origin)."""

    held_files: Mapping[str, Outcome] = {}
    declined: frozenset[tuple[str, int]] = frozenset()
    confirmed: frozenset[tuple[str, int]] = frozenset()  # unsure sites to rewrite
    failures: Mapping[str, str] = {}  # for each blamed file, what the verify command printed
    ruled_out: RuledOut = frozenset()


# Plans the run again from the untouched files, with this revision on top of the earlier ones.
Replan: TypeAlias = Callable[[Revision], ChangeSet]
StageMaker: TypeAlias = Callable[[Revision], Stage]

DECLINED = kept("declined in review")


def planner(job: Job, max_passes: int, stages: Sequence[StageMaker] = (), base: Revision | None = None) -> Replan:
    snapshot, start = job.snapshot, base or Revision()

    def replan(extra: Revision) -> ChangeSet:
        revision = Revision(
            {**job.policy.held_files, **start.held_files, **extra.held_files},
            start.declined | extra.declined,
            start.confirmed | extra.confirmed,
            {**start.failures, **extra.failures},
            start.ruled_out | extra.ruled_out,
        )
        rules = [
            rule.narrowed("", (), sorted(text for api, text in revision.ruled_out if api == rule.old))
            for rule in job.rules
        ]
        policy = job.policy._replace(
            held_files=revision.held_files,
            held_site=lambda path, origin: DECLINED if (path, origin) in revision.declined else None,
            confirmed=lambda path, origin: (path, origin) in revision.confirmed,
        )

        with _progress():
            migration = Migration(snapshot, rules, policy, summary.announce)
            return migration.converge(max_passes, [make(revision) for make in stages], _tidy(job))

    return replan


def _tidy(job: Job) -> Tidy | None:
    if not job.formatters:
        return None
    from runner.formatters import formatting

    return partial(formatting, job.repository.root, job.formatters)


def _progress() -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from runner.reports.progress import showing_progress

    return showing_progress()
