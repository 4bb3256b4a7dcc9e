"""`--deprecated`: the job's rules come from what the repository and its libraries mark."""

from __future__ import annotations

from collections.abc import Collection

from codemods.deprecations.rules import discovered
from codemods.rules import Rule
from discover.resolve.resolver import Resolvers
from discover.workspace.snapshot import Snapshot
from runner.job import Job, Narrowing
from runner.reports.progress import showing_progress
from runner.reports.terminal import say


def with_deprecated(
    job: Job,
    narrowing: Narrowing,
    snapshot: Snapshot | None = None,
    files: Collection[str] | None = None,
    note: str = "",
    allow_reorder: bool = False,
) -> Job:
    """A rule that the job has for an API takes the place of the discovered one."""
    resolvers = Resolvers(snapshot or job.snapshot)
    listing = job.repository.listing
    paths = list(filter(job.policy.in_scope, listing.files - listing.links)) if files is None else files
    with showing_progress():
        found = discovered(resolvers, paths, narrowing.language)
    if environment := job.repository.environment:
        for note in found.notes:
            environment.say(note)
    else:
        say("note: with --types off no library is read, so only the repository's own marks count")
    own = (rule.narrowed(*narrowing) for rule in found.rules if not any(_covers(other, rule) for other in job.rules))
    told = (rule._replace(note=f"{rule.note} {note}".strip(), allow_reorder=allow_reorder) for rule in own)
    return job._replace(rules=(*job.rules, *told), resolvers=resolvers, is_deprecated=True)


def _covers(other: Rule, rule: Rule) -> bool:
    return other.old == rule.old and other.language in ("", rule.language)
