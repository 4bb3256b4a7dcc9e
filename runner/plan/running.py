"""From a plan to the job that carries it out."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.sites import kept
from discover.errors import Refusal
from discover.workspace.environment import Types
from runner.job import Job, Narrowing, open_job
from runner.loop import Migration
from runner.plan.document import Blocked, Plan
from runner.plan.gate import block_reasons
from runner.plan.making import apart_from, files_with_steps
from runner.scope import scope_of

NO_STEP = kept("the plan has no step for its file")


def gated_job(plan: Plan, plan_file: str, paths: Sequence[str], max_passes: int, types: Types) -> Job:
    """The plan's rules, with every file that has no step held. Raises `Blocked`."""
    imports = [statement for rule in plan.rules for statement in rule.imports]
    old, new = (plan.rules[0].old_text, plan.rules[0].new_text) if plan.rules else (None, None)
    try:
        # The config's paths have had their say if the plan records a scope.
        paths = paths or ([] if plan.paths is None else ["."])
        new = None if plan.rules and plan.rules[0].text else new
        opened = open_job(old, new, deprecated=old is None, paths=paths, imports=imports, types=types)
        planned = scope_of(("",) if plan.paths is None else plan.paths, plan.exclude)
        policy = plan.policy._replace(in_scope=lambda path: opened.policy.in_scope(path) and planned(path))
        job = apart_from(opened._replace(rules=plan.rules, policy=policy), plan_file)
        if plan.discovered:
            job = _with_discovered(job, plan)
        if reasons := block_reasons(job, plan.steps):
            raise Blocked(*reasons)
        unheld = Migration(job.snapshot, job.rules, job.policy).converge(max_passes)
    except Refusal as refusal:
        raise Blocked(str(refusal).rstrip(".")) from None
    held = files_with_steps(unheld, job.policy) - {step.path for step in plan.steps}
    return job._replace(policy=job.policy._replace(held_files=dict.fromkeys(sorted(held), NO_STEP)))


def _with_discovered(job: Job, plan: Plan) -> Job:
    """What a plan says of a library's code proves nothing, so that is read again."""
    from runner.deprecations import with_deprecated

    found = with_deprecated(job, Narrowing())
    made = {(rule.old_text, rule.new_text) for rule in found.rules}
    if gone := [old for old, new in plan.discovered if (old, new) not in made]:
        raise Blocked(f"{gone[0]} is not deprecated or not used as it was when the plan was made. Make the plan again")
    rules = (rule for rule in found.rules if not rule.deprecation or (rule.old_text, rule.new_text) in plan.discovered)
    return found._replace(rules=tuple(rules))
