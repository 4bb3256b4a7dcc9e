"""From what a run would do to the plan that says so."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from graphlib import TopologicalSorter

from codemods.analysis import Analysis
from codemods.gate.context import context_of
from codemods.gate.units import Unit
from codemods.sites import NEEDED, Policy, Site
from codemods.skips import DEFINITION
from runner.changes import ChangeSet
from runner.job import Job
from runner.loop import Migration
from runner.plan.document import Plan, PlannedUnit, Step
from runner.plan.submitting import line_on_disk, open_units

_OWNERS = ("rename", "template", "codemod", "model", "person")  # from the easiest work to the hardest
MAX_REASONS = 3


class UnitLog:
    """Each unit of a run, with what became of it."""

    def __init__(self) -> None:
        self.by_file: dict[str, dict[tuple[int, str], PlannedUnit]] = {}

    def add(self, units: Iterable[tuple[str, PlannedUnit]]) -> None:
        for path, planned in units:
            self.by_file.setdefault(path, {})[planned.line, planned.before] = planned

    def leave(self, migration: Migration, unit: Unit, evidence: str = "") -> None:
        """Keep a unit that is still to be filled in."""
        if not unit.moves:  # a caller of what did not become async after all
            return
        note = "; ".join(filter(None, dict.fromkeys([*(use.site.reason for use in unit.uses), evidence])))
        context = context_of(migration.resolvers[unit.language], unit, migration.policy)
        self.add([(unit.file.path, PlannedUnit(line_on_disk(migration, unit), unit.text, note=note, context=context))])

    def leave_all(self, migration: Migration, analysis: Analysis) -> bool:
        """The stage of a plan that is made without a model."""
        for unit in open_units(migration, analysis):
            self.leave(migration, unit)
        return False


def apart_from(job: Job, plan_file: str | None) -> Job:
    """A plan names the old API, and may be saved in the work tree. It is never one of the files to migrate."""
    own = plan_file and os.path.relpath(os.path.realpath(plan_file), job.repository.root).replace(os.sep, "/")
    return job._replace(policy=job.policy._replace(in_scope=lambda path: path != own and job.policy.in_scope(path)))


def files_with_steps(result: ChangeSet, policy: Policy) -> set[str]:
    """Those that change, those that wait for a rewrite, and those that can be tidied once it is made."""
    waiting = {site.path for site in result.remaining if site.action == "refactor"}
    reasons = (NEEDED.reason, DEFINITION.reason) if policy.remove_old else (NEEDED.reason,)
    later = {site.path for site in result.sites if waiting and site.reason in reasons and policy.in_scope(site.path)}
    # A file that is new, or only moves along, comes with the steps that call for it.
    with_sites = {site.path for site in result.sites if site.status == "migrated"}
    present = (change for change in result.changes if change.before is not None)
    changed = {change.path for change in present if change.before != change.after or change.path in with_sites}
    return changed | waiting | later


def plan_of(job: Job, result: ChangeSet, log: UnitLog) -> Plan:
    contexts = (unit.context for units in log.by_file.values() for unit in units.values() if unit.context)
    related = {excerpt.path for context in contexts for excerpt in context.related}
    sites: dict[str, list[Site]] = {path: [] for path in files_with_steps(result, job.policy) | related}
    for site in result.sites:
        if site.path in sites and (site.status == "migrated" or site.action == "refactor"):
            sites[site.path].append(site)
    depends_on = {change.path: change.depends_on for change in result.changes}
    needs = {path: tuple(other for other in depends_on.get(path, ()) if other in sites) for path in sites}
    steps = [
        _step(job, path, sites[path], needs[path], log.by_file.get(path, {}).values()) for path in _as_ready(needs)
    ]
    steps = [_in_slice(step) if step.path in related and step.action != "refactor" else step for step in steps]
    used = {result.rules[site.rule].old for site in result.sites}
    rules = tuple(rule for rule in job.rules if not rule.pack or rule.old in used) or job.rules[:1]
    return Plan(rules, tuple(steps), job.paths, job.exclude, job.policy)


def _in_slice(step: Step) -> Step:
    return step._replace(action="refactor", note="it may have to change with a unit in another file", owner="person")


def _as_ready(needs: dict[str, tuple[str, ...]]) -> list[str]:
    graph, order = TopologicalSorter(needs), list[str]()
    graph.prepare()
    while graph.is_active():
        order += (ready := sorted(graph.get_ready()))
        graph.done(*ready)
    return order


def _step(job: Job, path: str, sites: list[Site], needs: tuple[str, ...], units: Iterable[PlannedUnit]) -> Step:
    source = job.repository.source(path)
    assert source is not None
    refactors = [site for site in sites if site.action == "refactor"]
    reasons = list(dict.fromkeys(site.reason for site in refactors or sites))[:MAX_REASONS]
    return Step(
        path,
        path,
        "refactor" if refactors else "rename",
        hashlib.sha256(source.raw).hexdigest(),
        "; ".join(reasons) or "the old name can go from here once no unit needs it",
        needs,
        tuple(sorted(units, key=lambda unit: unit.line)),
        max((site.owner or "person" for site in sites), key=_OWNERS.index, default="rename"),
    )
