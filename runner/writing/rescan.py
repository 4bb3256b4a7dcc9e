"""Scanning the files that others wrote: a hook or the verify command during a run, or a person after it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from codemods.rules import Rule, parse_rule
from codemods.sites import Policy, Site
from discover.errors import Refusal
from discover.workspace.location import Location
from discover.workspace.repository import Repository
from runner.changes import ChangeSet
from runner.config import Config
from runner.job import Job
from runner.journal.record import Record
from runner.loop import Migration

_WRITTEN_MEANWHILE = "a hook or the verify command wrote it during the run"


def with_uses_in(paths: Collection[str], job: Job, result: ChangeSet) -> ChangeSet:
    """Exit 0 says that no use is left, and a code generator may have written one after the run's last scan."""
    moved_to = {change.path: change.new_path for change in result.changes if change.new_path}
    staying = Counter(
        moved_to.get(site.path, site.path) for site in result.sites if site.status in ("remaining", "kept")
    )
    uses = [site for site in _uses(job.reread()) if site.path in paths]
    grown = {path for path, number in Counter(site.path for site in uses).items() if number > staying[path]}
    if not grown:
        return result
    sites = [site for site in result.sites if site.path not in grown or site.status == "migrated"]
    sites += [site._replace(reason=_WRITTEN_MEANWHILE, advice="run again") for site in uses if site.path in grown]
    stop = "no-progress" if result.stop == "converged" else result.stop
    return result._replace(sites=tuple(sorted(sites, key=lambda site: site.path)), stop=stop)


class LaterUses(NamedTuple):
    certain: list[str]
    possible: list[str]


def later_uses(location: Location, record: Record, restored: Collection[str]) -> LaterUses:
    """The files that an undo leaves, and that use an API which it takes away."""
    try:
        bans = [parse_rule(api, None) for api in record.goal.introduced]
        sites = _uses_outside(restored, location, bans)
    except Refusal:  # an undo must work on a tree that cannot be analysed
        return LaterUses([], [])
    # After a move, a file that has always taken the name from a barrel reaches NEW too.
    started = datetime.fromisoformat(record.started).timestamp()
    later = {site.path for site in sites if _written_since(os.path.join(location.root, site.path), started)}
    certain = {site.path for site in sites if site.action != "review"}
    certain = {path for path in certain if path in later or not _is_as_committed(Repository(location), path)}
    return LaterUses(sorted(certain), sorted(later - certain))


def _is_as_committed(repository: Repository, path: str) -> bool:
    committed, source = repository.committed(path), repository.source(path)
    return committed is not None and source is not None and committed.raw == source.raw


def _written_since(file: str, moment: float) -> bool:
    return os.path.exists(file) and os.path.getmtime(file) >= moment


def _uses_outside(restored: Collection[str], location: Location, bans: Sequence[Rule]) -> list[Site]:
    if not bans:
        return []
    job = Job(Repository(location), Config(), tuple(bans), ("",), (), Policy(take_all=True))
    if all(path in restored for path in job.repository.holding(ban.old.word for ban in bans)):
        return []

    def spells_the_name(site: Site) -> bool:
        """A use of the old name gets there too, through its alias, and is none the worse for an undo."""
        source = job.repository.source(site.path)
        return source is not None and bans[site.rule].old.word.encode() in source.line(site.line)

    return [site for site in _uses(job) if site.path not in restored and spells_the_name(site)]


def _uses(job: Job) -> list[Site]:
    return Migration(job.snapshot, job.rules, job.policy._replace(partial=True)).scan().remaining
