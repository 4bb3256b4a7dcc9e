"""What else has to follow, once the user has taken an unsure site for a use."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.sites import Policy
from discover.graphs import grouped
from discover.model.bindings import Binding
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Doubt, Role
from discover.resolve import stand_ins
from discover.resolve.overrides import is_structural, overrides
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol


def with_look_alikes(resolver: Resolver, target: Target, policy: Policy) -> Target:
    """A type whose member is taken for OLD brings along all that supplies or reads that member."""
    if not target.is_member or not target.root.is_editable:
        return target

    def is_taken(own: Binding) -> bool:
        return policy.takes(own.file.source, own.file.span_of(own.node)[0])

    doubted = (member for member in stand_ins.doubts(resolver, target) if is_structural(resolver, member.parent))
    taken = (member for member in doubted if any(map(is_taken, resolver.bindings(member))))
    return target._replace(symbols=target.symbols.union(*(overrides(resolver, member) for member in taken)))


def with_unresolved_paths(resolver: Resolver, target: Target, policy: Policy) -> Target:
    """If each import of it by an alias that leads to no file is taken for a use, that is one more path to OLD."""
    if target.is_member or target.is_default:
        return target
    entries = (use.occurrence for use in find(resolver, target) if use.doubt and use.role.is_entry)
    reads = ((read, entry) for entry in entries for read in resolver.symbols(entry.reads) if read.is_missing)
    by_path = grouped((read, entry) for read, entry in reads if read.path == (target.name,) and _is_alias(read))
    taken = (path for path, own in by_path.items() if all(policy.takes(one.file.source, one.span[0]) for one in own))
    return target._replace(symbols=target.symbols.union(taken))


def _is_alias(missing: Symbol) -> bool:
    """A path that leads nowhere may be that of a build, whose importer cannot be sent to a source."""
    return not missing.module.startswith(".")


def with_fakes(resolver: Resolver, target: Target, findings: Sequence[Finding], policy: Policy) -> list[Finding]:
    """A member of a test's class that nothing is seen to read is there for a read that cannot be resolved."""
    blind = (use for use in findings if use.match is Match.UNSURE and use.doubt and use.doubt.cause is Cause.RECEIVER)
    taken = next((use for use in blind if use.is_confirmed or policy.unsure == "rewrite"), None)
    if taken is None or not target.root.is_editable:
        return list(findings)
    members = {other: _of_test_class(resolver, other) for other in findings if other.match is Match.UNRELATED}
    read = {member for other, member in members.items() if other.occurrence.reads and other.role is not Role.ASSIGNMENT}
    doubt = Doubt(Cause.OWNER, f"nothing is seen to read it, so it may be there for {taken.occurrence.where}")
    return [finding if members.get(finding) in (None, *read) else finding.doubted(doubt) for finding in findings]


def _of_test_class(resolver: Resolver, other: Finding) -> Symbol | None:
    occurrence = other.occurrence
    members = (own for own in resolver.symbols(occurrence.binds or occurrence.reads) if len(own.path) > 1)
    return next((own for own in members if is_test(own.module) and resolver.kind(own.parent) is Kind.CLASS), None)
