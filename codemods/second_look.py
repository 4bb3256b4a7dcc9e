"""What a finding is once the rule is known, and not only its OLD."""

from __future__ import annotations

from codemods.resolved import ResolvedRule
from codemods.sites import Policy
from discover.model.expressions import Called
from discover.model.findings import Finding, Match
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver


def judged(resolver: Resolver, finding: Finding, rule: ResolvedRule, policy: Policy) -> Finding:
    return _called_value(resolver, _unless_arrived(resolver, _for_prose(finding, rule, policy), rule), rule)


def _called_value(resolver: Resolver, finding: Finding, rule: ResolvedRule) -> Finding:
    """`table.values()` is hardly the property `values`. Only a guess hangs on this."""
    if finding.doubt is None or finding.role is not Role.CALL or not rule.target.is_member:
        return finding
    from codemods.calls import natures

    becomes_call = all(own.pattern and not own.pattern.call and own.parsed and own.parsed.call for own in rule.variants)
    is_value = becomes_call or natures.is_property(resolver, rule.target.root)
    return finding._replace(doubt=finding.doubt._replace(is_remote=True)) if is_value else finding


def _unless_arrived(resolver: Resolver, finding: Finding, rule: ResolvedRule) -> Finding:
    """What a template writes may spell the name again: `Sub.old(...)`, or `constants().old`."""
    if finding.doubt is None or finding.symbol is not None:
        return finding
    named = {variant.new for variant in rule.variants if variant.new} - rule.target.symbols
    reads, base = finding.occurrence.reads, finding.occurrence.base
    is_of_result = any((own.rule.new_text or "").endswith(f").{rule.target.name}") for own in rule.variants)
    heads = resolver.symbols(base.callee if is_of_result and isinstance(base, Called) else reads)
    return finding if named.isdisjoint(heads) else Finding(finding.occurrence, Match.UNRELATED, "it is NEW already")


def _for_prose(finding: Finding, rule: ResolvedRule, policy: Policy) -> Finding:
    """`{@link old}` follows a rename. Where OLD stays it is still right, and nothing ever waits for it."""
    occurrence = finding.occurrence
    if not (finding.role.is_prose and finding.reads):
        return finding
    follows = rule.mode == "rename" and not policy.skip_reason(occurrence.file.source, occurrence.span[0])
    return finding if follows and not finding.doubt else Finding(occurrence, Match.MENTION, "in a comment")
