"""Whether a member's new name is taken."""

from __future__ import annotations

from codemods import skips
from codemods.refactorings import rename
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome
from codemods.skips import SkipReason
from discover.model.bindings import Binding
from discover.model.expressions import Instance
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Occurrence, Role
from discover.resolve.overrides import in_subclasses
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, field, items


def refuse_clashes(resolver: Resolver, rule: ResolvedRule, name: str) -> None:
    """A subclass, an assignment on an instance, or a mixin that the class relies on may have taken the name."""
    owners = {home.parent for home in rule.homes if home.is_editable} if rule.target.root.is_editable else set()
    for occurrence in resolver.everywhere(name) if owners else ():
        if _is_mixed_in(resolver, occurrence, owners):
            raise rename.name_is_taken(rule, occurrence)
        assigned = resolver.symbols(occurrence.reads) if occurrence.role is Role.ASSIGNMENT else []
        member = occurrence.binds or next(iter(assigned), None)
        if not member or len(member.path) < 2 or _copies_the_rest(resolver, member.parent, rule.target.name):
            continue
        if not owners.isdisjoint(resolver.ancestors(member.parent)):
            raise rename.name_is_taken(rule, occurrence)


def _copies_the_rest(resolver: Resolver, literal: Symbol, old: str) -> bool:
    """After `const { old, ...rest } = props`, `{ ...rest, fresh }` overrides nothing."""
    spreads = [base for shape in resolver.shapes(literal) if shape.is_literal for base in shape.bases]
    bindings = (resolver.bindings(base) if isinstance(base, Symbol) else [] for base in spreads)
    return bool(spreads) and all(any(_takes_out(rest, old) for rest in own) for own in bindings)


def _takes_out(rest: Binding, key: str) -> bool:
    pattern = rest.node.parent
    entries = items(pattern.parent) if pattern and pattern.type == "rest_pattern" else []
    return any(rest.file.spelling(field(entry, "key") or field(entry, "left") or entry) == key for entry in entries)


def _is_mixed_in(resolver: Resolver, occurrence: Occurrence, classes: set[Symbol]) -> bool:
    """A class that calls `this.new()` has it from somewhere, such as `Object.assign(this, mixin)`."""
    if occurrence.base is None or resolver.symbols(occurrence.reads):
        return False
    receivers = (value.cls for value in resolver.values(occurrence.base) if isinstance(value, Instance))
    bodies = (binding for cls in classes.intersection(receivers) for binding in resolver.bindings(cls))
    return any(body.file is occurrence.file and contains(body.declaration, occurrence.node) for body in bodies)


def look_alike_with_new(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """Its class has NEW already, which a second definition of that name would replace."""

    def reason(use: Finding) -> Outcome | None:
        found = use.occurrence
        if use.doubt is None or use.doubt.cause is not Cause.OWNER or rule.new_name is None:
            return None
        is_part = use.role is Role.DEFINITION or found.file.text.endswith(b"@", 0, found.start)
        members = resolver.symbols(found.binds or found.reads) if is_part else []
        return skips.DEFINITION if any(resolver.bindings(own.renamed(rule.new_name)) for own in members) else None

    return reason


def new_members(resolver: Resolver, rule: ResolvedRule) -> list[Symbol]:
    """NEW, its overrides, and its namesake in each class that has OLD."""
    news = [variant.new for variant in rule.variants if variant.new and variant.new not in rule.homes]
    return [
        *news,
        *(own for new in news for own in in_subclasses(resolver, new)),
        *(home.renamed(new.name) for new in news for home in sorted(rule.homes)),
    ]
