"""Where an analysis pass asks a type checker. Its code is loaded only for a member, which alone has such questions."""

from __future__ import annotations

from collections.abc import Callable

from codemods.resolved import ResolvedRule
from codemods.rules import Rule
from codemods.sites import Policy
from discover.model.findings import Finding, Target
from discover.resolve.references import find
from discover.resolve.resolver import Resolver


def targets(resolver: Resolver, own: list[Target], rule: Rule, policy: Policy) -> list[Target]:
    if not any(_may_ask(resolver, target) for target in own):
        return own
    from discover.types.deciding import with_stand_ins

    matters = _mattering(rule, policy)
    return [with_stand_ins(resolver, target, matters) if _may_ask(resolver, target) else target for target in own]


def findings(resolver: Resolver, rule: ResolvedRule, policy: Policy, found: list[Finding]) -> list[Finding]:
    if not _may_ask(resolver, rule.target):
        return found
    from discover.types.deciding import with_receivers

    return with_receivers(resolver, rule.target, found, rule.new, _mattering(rule.variants[0].rule, policy))


def uses(resolver: Resolver, target: Target) -> list[Finding]:
    """Of a method whose argument is renamed, or of the field that the argument is."""
    if not _may_ask(resolver, target):
        return find(resolver, target)
    from discover.types.deciding import with_receivers

    return with_receivers(resolver, target, find(resolver, target), None, lambda path: True)


def _may_ask(resolver: Resolver, target: Target) -> bool:
    """A bare name that is only ever called on something unknown means the method of any class."""
    is_anyones = target.root.is_global and target.root.is_anonymous
    return target.is_member and not is_anyones and resolver.snapshot.repository.environment is not None


def _mattering(rule: Rule, policy: Policy) -> Callable[[str], bool]:
    """An unsure site outside the scope may need an alias, but not where nothing is rewritten."""
    return policy.in_scope if rule.new_text is None else lambda path: True
