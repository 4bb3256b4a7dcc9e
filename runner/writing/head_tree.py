"""Whether the run holds for the files in HEAD too. It was planned on the work tree, which may differ."""

from __future__ import annotations

from collections import Counter

from codemods.searching import words_of
from discover.errors import Refusal
from discover.languages import language_of
from discover.workspace import git
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source
from runner.changes import ChangeSet
from runner.job import Job
from runner.loop import Migration
from runner.reports.summary import listed
from runner.writing.committing import CommittedFiles


def require_commit_to_stand_alone(job: Job, committed: CommittedFiles) -> None:
    """Uncommitted work may have removed the last use of OLD from a file, or may be all that defines NEW."""
    in_head = _versions_in_head(job, committed)
    if not in_head:
        return
    on_disk = job.snapshot
    now = _scan(job, on_disk)
    try:
        then = _scan(job, on_disk.replacing(in_head.values()))
    except Refusal:
        raise _refusal(sorted(in_head)) from None
    if not _modes(now) <= _modes(then):
        raise _refusal(sorted(in_head))
    old_goes = job.policy.remove_old or any(choice.mode != "switch" for choice in now.choices)
    if old_goes and (hidden := _uses_by_path(then) - _uses_by_path(now)):
        raise _refusal(sorted(hidden))


def _versions_in_head(job: Job, committed: CommittedFiles) -> dict[str, Source]:
    """Of the uncommitted code that holds one of the rules' names, there or on disk. A new file counts as empty."""
    words = words_of(job.rules)
    holding = set(job.repository.holding(words))
    versions: dict[str, Source] = {}
    for path in sorted(committed.modified | (committed.dirty & holding)):
        if not language_of(job.repository.source(path) or Source(path, b"")):
            continue
        source = Source(path, git.run(job.repository.root, ["cat-file", "blob", f"HEAD:{path}"], ok=(0, 128)))
        if path in holding or any(word.encode() in source.text for word in words):
            versions[path] = source
    return versions


def _scan(job: Job, snapshot: Snapshot) -> ChangeSet:
    return Migration(snapshot, job.rules, job.policy._replace(partial=True)).scan()


def _modes(scan: ChangeSet) -> set[tuple[str, str, str]]:
    return {(choice.mode, choice.old, choice.new) for choice in scan.choices}


def _uses_by_path(scan: ChangeSet) -> Counter[str]:
    return Counter(site.path for site in scan.sites if site.status in ("remaining", "kept"))


def _refusal(paths: list[str]) -> Refusal:
    return Refusal(
        f"The commit would work only together with the uncommitted work in {listed(paths)}."
        " Commit or stash it first, or leave out --commit."
    )
