"""The uses of banned APIs in some files, as the engine sees them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from codemods.rules import Rule
from codemods.sites import Policy, Site
from discover.errors import Refusal
from discover.model.api_names import ApiName
from discover.workspace.snapshot import Snapshot
from runner.loop import Migration


class Found(NamedTuple):
    sites: list[Site]
    fixable: list[Rule]  # the rules whose NEW resolves
    notes: list[str]


def find_uses(snapshot: Snapshot, rules: Sequence[Rule], policy: Policy, files: Collection[str]) -> Found:
    """A plain ban decides what is a use, whatever state NEW is in. NEW can only excuse one, as in its own body."""
    bans = [rule.as_ban for rule in rules]
    sites = _once_each([site for site in Migration(snapshot, bans, policy).scan().remaining if site.path in files])
    concerned = {rules[site.rule].old for site in sites}
    fixable: list[Rule] = []
    notes: list[str] = []
    for old in dict.fromkeys(rule.old for rule in rules if rule.old in concerned):
        group = [rule for rule in rules if rule.old == old]
        if not all(rule.new_text for rule in group):
            fixable += [rule for rule in group if rule.new_text]
            continue
        try:
            scan = Migration(snapshot, group, policy).scan()
        except Refusal as refusal:
            notes.append(f"{old} is checked as a plain ban, and cannot be fixed: {refusal}")
            continue
        fixable += group
        sites = _confirmed(sites, rules, old, scan.remaining)
        if any(choice.mode == "rename" for choice in scan.choices) and _defined_elsewhere(scan.sites, files):
            notes.append(f"{group[0].new_text} does not exist yet. `migrate run` renames the definition and its uses.")
    for path in snapshot.repository.unreadable:
        if path in files and (source := snapshot.source(path)) and source.problem:
            others = [site for site in sites if site.path != path]
            sites = [*others, Site(path, 0, 1, 1, "text", "review", "remaining", source.problem)]
    return Found(sorted(sites, key=lambda site: (site.path, site.start)), fixable, notes)


def _defined_elsewhere(sites: Sequence[Site], files: Collection[str]) -> bool:
    return any(site.kind == "definition" and site.status == "remaining" and site.path not in files for site in sites)


def _once_each(sites: Sequence[Site]) -> list[Site]:
    """`import old as alias` is two occurrences, and one use."""
    lines = {(site.path, site.line) for site in sites if site.kind != "alias"}
    return [site for site in sites if site.kind != "alias" or (site.path, site.line) not in lines]


def _confirmed(sites: Sequence[Site], rules: Sequence[Rule], old: ApiName, moving: Sequence[Site]) -> list[Site]:
    actions = {(site.path, site.start): site.action for site in moving}
    confirmed = []
    for site in sites:
        key = (site.path, site.start)
        if rules[site.rule].old != old:
            confirmed.append(site)
        elif key in actions:
            # A use that is certain stays so, even where a run could not move it by itself.
            action = site.action if "review" in (site.action, actions[key]) else actions[key]
            confirmed.append(site._replace(action=action, advice=site.advice if action == "review" else ""))
    return confirmed
