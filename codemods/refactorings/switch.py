"""Switch: NEW exists, so the uses go to it, by a new name or by a template. OLD's definition stays."""

from __future__ import annotations

from codemods import skips
from codemods.refactorings.planning import Batch, Task, batch_of, skipping, with_fixes, with_templates
from codemods.refactorings.removal import removal


def plan(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    uses = skipping(
        task.findings,
        skips.staying_definition(rule),
        skips.inside_old(resolver, rule),
        skips.inside_new(resolver, rule, [variant.new for variant in rule.variants if variant.new]),
        skips.setting_up_definition(rule),
        skips.by_policy(resolver, task.policy, task.findings),
    )
    uses, imports = with_fixes(task, with_templates(task, uses))
    return removal(task, uses) or batch_of(task, uses, imports)
