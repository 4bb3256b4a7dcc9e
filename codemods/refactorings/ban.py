"""Ban: a rule with no NEW. Nothing is edited, and each use remains."""

from __future__ import annotations

from codemods import skips
from codemods.fix import Fix
from codemods.imports.liveness import Liveness
from codemods.refactorings.planning import Batch, Task, liveness_of, reported, skipping, with_templates
from codemods.sites import NEEDED, Action, Outcome
from discover.model.findings import Finding
from discover.model.occurrences import Role


def plan(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    uses = skipping(
        task.findings,
        skips.staying_definition(rule),
        skips.inside_old(resolver, rule),
        skips.setting_up_definition(rule),
        skips.by_policy(resolver, task.policy, task.findings),
    )
    if task.policy.refactor_all or any(variant.rule.template for variant in rule.variants):
        uses = with_templates(task, uses)
    liveness = liveness_of(task, uses)
    return reported(task, uses, [use.skip or _outcome(liveness, use.finding) for use in uses], Fix())


def _outcome(liveness: Liveness, use: Finding) -> Outcome:
    rule = liveness.rule
    if (use.assigned_to or use.binds) in liveness.needs_old and use.role is not Role.CALL:
        return NEEDED
    action: Action = "refactor" if rule.variants[0].rule.codemod else None
    return Outcome("remaining", action, use.reason, rule.warning or "it is banned; remove the use")
