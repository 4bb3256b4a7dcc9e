"""Code that asks for a version has been thought through already, and goes on serving the old one."""

from __future__ import annotations

from codemods import versions
from codemods.refactorings.planning import Task
from codemods.rules import Rule
from codemods.sites import Outcome, Policy, kept
from discover.resolve.resolver import Resolvers

_UNTAKEN = kept("it is in a branch for another version than the installed one")


def sparing(resolvers: Resolvers, rule: Rule, policy: Policy) -> Policy:
    if not rule.library:
        return policy
    from codemods.python.branches import is_untaken

    def held_site(path: str, at: int) -> Outcome | None:
        resolver = resolvers[versions.PYTHON]
        file = resolver.file(path) if path.endswith(".py") else None
        is_spared = file is not None and is_untaken(resolver, file, file.at(at, at + 1))
        return policy.held_site(path, at) or (_UNTAKEN if is_spared else None)

    return policy._replace(held_site=held_site)


def following_imports(task: Task) -> Task:
    """A name goes the way of its import. One that gets OLD only in such a branch holds something else now."""
    held = task.policy.held_site
    taken = {use.assigned_to for use in task.findings if held(*use.occurrence.position) is not _UNTAKEN} - {None}
    untaken = {use.assigned_to for use in task.findings if use.assigned_to and use.assigned_to not in taken}
    findings = [use for use in task.findings if not (untaken and task.resolver.reaches(use.symbol, untaken))]
    following = {use.occurrence.position for use in findings if use.reads in taken}

    def held_site(path: str, at: int) -> Outcome | None:
        outcome = held(path, at)
        return None if outcome is _UNTAKEN and (path, at) in following else outcome

    return task._replace(findings=findings, policy=task.policy._replace(held_site=held_site))
