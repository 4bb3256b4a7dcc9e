"""What a check bans, and which files it judges."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from codemods.rule_chains import in_order
from codemods.rules import parse_rule
from codemods.sites import Policy
from discover.errors import Refusal
from discover.workspace.environment import Types
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from runner.check import revisions
from runner.config import load_config
from runner.job import Job, Narrowing, open_job
from runner.packs import with_packs
from runner.reports.terminal import say
from runner.scope import scope_of


class Selection(NamedTuple):
    job: Job  # its scope does not depend on the named files, so that a file gets one verdict in any batch
    snapshot: Snapshot
    files: frozenset[str]  # the ones to judge
    is_whole: bool  # nothing was picked out of the configured scope


def open_check(
    files: Sequence[str],
    bans: Sequence[str],
    packs: Sequence[str],
    paths: Sequence[str],
    exclude: Sequence[str],
    config_file: str | None,
    jobs: int | None,
    staged: bool,
    since: str | None,
    types: Types,
    narrowing: Narrowing,
    deprecated: bool = False,
) -> Selection:
    job = _job(bans, packs, paths, exclude, config_file, jobs, types, narrowing, deprecated)
    repository = job.repository
    if (staged or since is not None) and not repository.location.in_git:
        raise Refusal(f"{repository.root} is not in a git repository. Leave out --staged and --since, or run git init.")
    in_default_scope = job.policy.in_scope
    is_directory_default = not paths and not job.config.paths
    in_scope = scope_of([""], job.exclude) if is_directory_default else in_default_scope
    job = job._replace(policy=Policy(in_scope, take_all=True, partial=True))

    listing = repository.listing
    chosen = (listing.files - listing.links).union(listing.closed)
    if files:
        chosen = _named(repository, chosen, files)
    if since is not None:
        chosen &= revisions.changed_since(repository, since, staged)
    snapshot = job.snapshot
    if staged:
        index = revisions.read_index(repository)
        snapshot = snapshot.replacing(index.sources)
        chosen &= index.files if files or since is not None else index.staged
    is_wanted: Callable[[str], bool] = in_scope if files else in_default_scope
    is_whole = not (files or paths or staged or since is not None) and (job.paths == ("",) or not is_directory_default)
    chosen = frozenset(filter(is_wanted, chosen))
    if deprecated:
        from runner.deprecations import with_deprecated

        job = with_deprecated(job, narrowing, snapshot, chosen)
    return Selection(job, snapshot, chosen, is_whole)


def _job(
    bans: Sequence[str],
    packs: Sequence[str],
    paths: Sequence[str],
    exclude: Sequence[str],
    config_file: str | None,
    jobs: int | None,
    types: Types,
    narrowing: Narrowing,
    deprecated: bool,
) -> Job:
    first = bans[0] if bans else None
    try:
        job = open_job(
            first,
            None,
            packs=packs,
            deprecated=deprecated and first is None,
            paths=paths,
            exclude=exclude,
            config_file=config_file,
            jobs=jobs,
            types=types,
            narrowing=narrowing,
            searches=False,
        )
    except Refusal:
        directory = os.path.realpath(os.getcwd())
        config = load_config(locate(directory).root, directory, config_file)
        if bans or packs or deprecated or config.rules or config.packs:
            raise
        raise Refusal(
            "There is nothing to ban, so this check could never fail."
            " Pass --ban OLD, --pack NAME or --deprecated, or add [[rules]] to migrate.toml or [tool.migrate]."
        ) from None
    if not (bans or packs or deprecated):
        return job
    known = {rule.old for rule in job.config.rules if rule.template is None and not rule.language}
    typed = [rule for rule in (parse_rule(ban, None) for ban in dict.fromkeys(bans)) if rule.old not in known]
    rules = with_packs([*job.config.rules, *typed], [*job.config.packs, *packs])
    return job._replace(rules=tuple(in_order(narrowing.applied(rules))))


def _named(repository: Repository, listed: frozenset[str], files: Sequence[str]) -> frozenset[str]:
    root = os.path.join(repository.root, "")
    named: set[str] = set()
    for file in files:
        absolute = os.path.realpath(file)
        if os.path.islink(file) and not (os.path.exists(absolute) and absolute.startswith(root)):
            continue
        if not os.path.join(absolute, "").startswith(root):
            raise Refusal(f"{file} is outside {repository.root}. Run migrate from inside the repository that holds it.")
        path = absolute[len(root) :].replace(os.sep, "/")
        if path in listed:
            named.add(path)
        elif os.path.isdir(absolute):
            named.update(other for other in listed if not path or other.startswith(f"{path}/"))
        elif os.path.exists(absolute):
            say(f"note: {file} was not checked, because git ignores it or it is in another repository")
        else:
            raise Refusal(f"{file} does not exist. Name files or folders to check; to ban an API, write --ban {file}.")
    return frozenset(named)
