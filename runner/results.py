"""From the overlay and the last analysis to what is reported."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from codemods.edits.splicing import History
from codemods.sites import Outcome, Site
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Position
from runner.changes import Change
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
    settled = {position for position, site in sites if site.status != "unrelated"}
    rewritten = {site.path for site in migrated if site.owner not in ("rename", "template")}
    hidden = {
        _on_disk(site): site for site in once_unsure if _on_disk(site) not in settled and site.path not in rewritten
    }
    final = [*(site for position, site in sites if position not in hidden), *hidden.values()]
    return sorted(final, key=lambda site: (site.path, site.origin, site.line, site.column))


def _on_disk(site: Site) -> Position:
    return Position(site.path, site.origin)


def changes_between(start: Snapshot, end: Snapshot, history: History, dependencies: Dependencies) -> tuple[Change, ...]:
    contents = {
        path: (before.raw, after.raw)
        for path, after in sorted(end.overlay.items())
        if after and (before := start.source(path)) and before.raw != after.raw
    }
    return tuple(Change(path, *contents[path], dependencies.of(path, contents)) for path in contents)
