"""The uses of a method or a field go to another. Its overrides have to go the same way, or a call would miss them."""

from __future__ import annotations

from codemods import skips
from codemods.refactorings import mocks
from codemods.refactorings.deprecation import marking
from codemods.refactorings.member_clashes import look_alike_with_new, new_members
from codemods.refactorings.planning import (
    Batch,
    Refactoring,
    Task,
    batch_of,
    skipping,
    with_fixes,
    with_templates,
)
from codemods.refactorings.removal import removal
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome, review
from codemods.skips import SkipReason
from discover.model.expressions import Instance, Super
from discover.model.findings import Finding
from discover.model.occurrences import Cause
from discover.resolve.overrides import is_literal, overrides, supertypes
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol

_BYPASSED = review("it stands in for the old method, which the calls no longer reach", "let it stand in for NEW")


def resolve(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    new = rule.new
    if new is None:
        return Refactoring(rule, plan)

    if _is_elsewhere(resolver, rule, new):
        arrivals = rule.arrivals | overrides(resolver, new)
        return Refactoring(rule._replace(new_name=new.name, arrivals=arrivals), plan)

    def has_new(home: Symbol) -> bool:
        return bool(resolver.bindings(home.renamed(new.name))) or new.parent in _supertypes(resolver, rule, home)

    # A call may reach an override of NEW.
    arrivals = rule.arrivals | overrides(resolver, new) | {home.renamed(new.name) for home in rule.homes}
    siblings = dict.fromkeys(filter(has_new, rule.homes), new.name)
    is_plain = not any(variant.parsed for variant in rule.variants)
    renamed = {home: new.name for home in siblings if is_plain and _is_data_key(resolver, rule, home, new.name)}
    rule = rule._replace(new_name=new.name, arrivals=arrivals, siblings=siblings, renamed=renamed)
    return Refactoring(rule, plan)


def _is_elsewhere(resolver: Resolver, rule: ResolvedRule, new: Symbol) -> bool:
    """NEW belongs to a module or to an unrelated class, so a namesake in OLD's class is another thing."""
    if len(new.path) == 1:
        return True
    is_above = any(new.parent in _supertypes(resolver, rule, home) for home in rule.homes)
    is_below = any(root.parent in resolver.ancestors(new.parent) for root in rule.target.roots)
    return (new.is_editable or rule.target.root.is_editable) and not (is_above or is_below)


def _supertypes(resolver: Resolver, rule: ResolvedRule, home: Symbol) -> list[Symbol]:
    """Where only a checker could tell that the home is OLD's, the resolver does not know it to be of OLD's class."""
    known = [home, *rule.target.roots] if home in rule.target.proved else [home]
    return [cls for member in known for cls in supertypes(resolver, member)]


def _is_data_key(resolver: Resolver, rule: ResolvedRule, home: Symbol, name: str) -> bool:
    """`<Dialog isOpen />` writes the field, so it moves with the reads. A literal's method is an override."""
    if home in rule.target.roots or not is_literal(resolver, home.parent) or resolver.bindings(home.renamed(name)):
        return False
    return not any(shape.signature for shape in resolver.shapes(rule.target.root))


def plan(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    lacking = _lacking_new(resolver, rule)
    uses = skipping(
        task.findings,
        _override_without_new(task, lacking),
        _vouched_stand_in(task),
        skips.staying_definition(rule),
        look_alike_with_new(resolver, rule),
        skips.setting_up_definition(rule),
        skips.inside_old(resolver, rule),
        skips.inside_new(resolver, rule, new_members(resolver, rule)),
        skips.by_policy(resolver, task.policy, task.findings),
        _bypassing(resolver, rule, lacking),
        mocks.expecting_old_arguments(resolver, rule),
    )
    uses, imports = with_fixes(task, with_templates(task, uses))
    return removal(task, uses) or marking(task, uses) or batch_of(task, uses, imports)


def _lacking_new(resolver: Resolver, rule: ResolvedRule) -> list[Symbol]:
    """The overrides of OLD in classes that do not override NEW, whose behaviour a switched call would miss."""
    new = rule.new
    # `len` calls each `__len__`.
    is_protocol = new is not None and rule.target.name == f"__{new.name}__" and not new.is_editable
    if new is None or rule.keeps_head or is_protocol:
        return []
    others = [
        home
        for home in sorted(rule.homes)
        if home not in rule.target.roots and home.is_editable and resolver.bindings(home)
    ]
    below_new = [home for home in others if len(new.path) < 2 or new.parent in _supertypes(resolver, rule, home)]
    return [home for home in below_new if home not in rule.renamed and not resolver.bindings(home.renamed(new.name))]


def _override_without_new(task: Task, lacking: list[Symbol]) -> SkipReason:
    def reason(use: Finding) -> Outcome | None:
        if not use.role.may_implement or task.rule.defined_by(use) not in lacking:
            return None
        name, occurrence = task.rule.new_name, use.occurrence
        return task.policy.skip_reason(occurrence.file.source, occurrence.span[0]) or review(
            f"it overrides the old method, and callers of {name} would not reach it",
            f"override {name} in this class too, and run again",
        )

    return reason


def _vouched_stand_in(task: Task) -> SkipReason:
    """Where NEW is no member, a key that is taken for OLD on the user's word is one more definition, and stays."""

    def reason(use: Finding) -> Outcome | None:
        is_stand_in = use.doubt is not None and use.doubt.cause is Cause.OWNER and use.role.may_implement
        is_vouched_for = task.policy.unsure == "rewrite" or use.is_confirmed
        if not (is_stand_in and is_vouched_for) or task.rule.siblings:
            return None
        file, start = use.occurrence.file, use.occurrence.span[0]
        return (task.policy.skip_reason(file.source, start) or _BYPASSED) if is_test(file.path) else skips.DEFINITION

    return reason


def _bypassing(resolver: Resolver, rule: ResolvedRule, lacking: list[Symbol]) -> SkipReason:
    def is_related(cls: Symbol, override: Symbol) -> bool:
        return cls in _supertypes(resolver, rule, override) or override.parent in resolver.ancestors(cls)

    def reason(use: Finding) -> Outcome | None:
        base = use.occurrence.base
        receivers = resolver.values(base) if base and lacking else []
        classes = [receiver.cls for receiver in receivers if isinstance(receiver, Instance | Super)]
        classes += [own for own in receivers if isinstance(own, Symbol) and resolver.kind(own) is Kind.CLASS]
        for override in lacking:
            if any(is_related(cls, override) for cls in classes):
                return review(f"it may reach the override in {override.parent.name}", "migrate that override first")
        return None

    return reason
