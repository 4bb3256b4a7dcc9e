"""From the overlay and the last analysis to what is reported."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from codemods.edits.splicing import History
from codemods.sites import Outcome, Site, excerpt_at
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Position
from runner.changes import Change, ChangeSet
from runner.dependencies import Dependencies


def final_sites(
    migrated: Sequence[Site],
    left: Sequence[tuple[Position, Site]],
    once_unsure: Sequence[Site],
    evidence: Mapping[Position, str],
    unfinished: Outcome,
) -> list[Site]:
    """`left` has what the last analysis found, each with its position on disk, where the other sites are already."""
    done = {_on_disk(site) for site in migrated}
    sites = [(_on_disk(site), site) for site in migrated]
    for position, site in left:
        if site.status == "migrated":
            site = site._replace(status="remaining", owner="", reason=unfinished.reason, advice=unfinished.advice)
        if site.status == "remaining" and position in evidence:
            site = site._replace(reason=f"{site.reason}; {evidence[position]}")
        if site.status in ("remaining", "kept") or position not in done:
            sites.append((position, site))
    # An edit can hide why a site was unsure, without making it any surer. A rewrite by a stage may have removed it.
    settled = {position for position, site in sites if site.status not in ("unrelated", "mention")}
    rewritten = {site.path for site in migrated if site.owner not in ("rename", "template")}
    hidden = {
        _on_disk(site): site for site in once_unsure if _on_disk(site) not in settled and site.path not in rewritten
    }
    final = [*(site for position, site in sites if position not in hidden), *hidden.values()]
    return sorted(final, key=lambda site: (site.path, site.origin, site.line, site.column))


def with_count_of_unchecked(result: ChangeSet, are_checked: bool) -> ChangeSet:
    """The gate cannot see a wrong value. `are_checked`: by the project's own command, or by a second model."""
    edits = sum(site.status == "migrated" and site.owner == "model" for site in result.sites)
    if not edits:
        return result
    note = f"edits by the model that nothing but the gate has checked: {0 if are_checked else edits} of {edits}"
    advice = "" if are_checked else ". Read them, or add --verify or --review-model"
    return result._replace(notes=(*result.notes, note + advice))


def as_on_disk(repository: Repository, site: Site) -> Site:
    """While nothing is written, a position has to be one that the reader can open."""
    source = repository.source(site.path)
    if source is None or site.status == "migrated":
        return site
    line, column = source.position(site.origin)
    return site._replace(line=line, column=column, excerpt=site.excerpt and excerpt_at(source, site.origin))


def _on_disk(site: Site) -> Position:
    return Position(site.path, site.origin)


def without_unfilled(snapshot: Snapshot, made: Sequence[Sequence[str]]) -> Snapshot:
    """A move that was not made leaves no file. `made`: for each new module, its files, which began empty."""
    filled = [paths for paths in made if (module := snapshot.source(paths[0])) and module.raw]
    others = (path for paths in made if paths not in filled for path in paths)
    folders = {folder for paths in filled for folder in PurePosixPath(paths[0]).parents}
    unfilled = [path for path in others if "/__init__." not in path or PurePosixPath(path).parent not in folders]
    return snapshot.replacing((), unfilled) if unfilled else snapshot


def changes_between(start: Snapshot, end: Snapshot, history: History, dependencies: Dependencies) -> tuple[Change, ...]:
    arrived = {history.old_path(path): source for path, source in end.overlay.items() if source}
    changes = []
    for path in sorted({*arrived, *(path for path, source in end.overlay.items() if source is None)}):
        old, new = start.source(path), arrived.get(path)
        new_path = new.path if old and new and new.path != path else None
        change = Change(
            path if old or not new else new.path, old.raw if old else None, new.raw if new else None, new_path=new_path
        )
        if new and new.path != path and path in start.repository.listing.links:
            target = os.fsencode(os.readlink(start.repository.absolute(path)))
            change = Change(path, target, target, new_path=new.path)
        if change.before != change.after or change.new_path:
            changes.append(change)
    paths = {change.path for change in changes}
    return tuple(change._replace(depends_on=dependencies.of(change.path, paths)) for change in changes)
