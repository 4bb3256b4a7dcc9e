"""A method or a field is renamed. Its overrides have to go the same way, or a call would miss them."""

from __future__ import annotations

from functools import partial

from codemods import skips
from codemods.calls.natures import is_function
from codemods.fix import Fix, Unfixable
from codemods.imports.plan import ImportPlan
from codemods.refactorings import rename
from codemods.refactorings.deprecation import warning_of_overrides, without_forwarding_form
from codemods.refactorings.member_clashes import look_alike_with_new, new_members, refuse_clashes
from codemods.refactorings.planning import (
    Batch,
    Refactoring,
    Task,
    Uses,
    skipping,
)
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome, review
from codemods.skips import SkipReason
from discover.model.expressions import Instance, Super
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.resolve.callees import subclasses
from discover.resolve.libraries import calls_by_name, has_no_members
from discover.resolve.overrides import is_structural, overrides, supertypes
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, field


def resolve(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    """A class that has NEW already keeps its OLD."""
    assert rule.new is not None
    name = rule.new.name
    refuse_clashes(resolver, rule, name)
    siblings = {home: name for home in rule.homes if home.is_library or resolver.bindings(home.renamed(name))}
    if rule.new.is_library:  # a call may reach the repository's override of it
        rule = rule._replace(arrivals=rule.arrivals | overrides(resolver, rule.new))
    rule = rename.taking_names(rule, {home: name for home in rule.homes if home not in siblings})
    return Refactoring(rule._replace(siblings=siblings, warning=rule.warning or _unseen_callers(resolver, rule)), plan)


def plan(task: Task) -> Batch:
    task = warning_of_overrides(task)
    resolver, rule = task.resolver, task.rule
    uses = skipping(
        task.findings,
        skips.staying_definition(rule),
        look_alike_with_new(resolver, rule),
        skips.inside_old(resolver, rule),
        skips.inside_new(resolver, rule, new_members(resolver, rule)),
        _called_by_library(resolver, rule),
        _calling_inherited_new(resolver, rule),
        _field_of_that_name(resolver, rule),
        skips.by_policy(resolver, task.policy, task.findings),
        _on_class_without_new(resolver, rule),
        without_forwarding_form(task),
    )
    uses = rename.waiting_for_definitions(task, uses)
    aliases = partial(_aliases, will_warn=task.policy.deprecate)
    return rename.with_aliases(task, rename.with_fitting_calls(task, uses), aliases)


def _called_by_library(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """`Thread.start` goes on calling `run`, whatever a subclass calls it. A library that has NEW has moved on too."""

    def reason(use: Finding) -> Outcome | None:
        member = use.symbol if use.role is Role.ASSIGNMENT else use.binds
        if member is None or member not in rule.renamed or not rule.target.root.is_editable:
            return None
        mixed_in = subclasses(resolver, member.parent) if use.role is Role.ASSIGNMENT else []
        above = (*supertypes(resolver, member), *(cls for own in mixed_in for cls in resolver.ancestors(own)))
        bases = [cls for cls in above if cls.is_library]
        has_new = any(resolver.bindings(cls.child(rule.renamed[member])) for cls in bases)
        base = next((cls for cls in bases if calls_by_name(resolver, cls, rule.target.name)), None)
        if base is None or has_new:
            return None
        return review(f"{resolver.describe(base)} is installed, and knows it by this name", "keep its name")

    return reason


def _field_of_that_name(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """`schema: str` hides a library's method `schema`, and its name is data."""
    root = rule.target.root
    is_method = not root.is_editable and (is_function(resolver, root) or bool(rule.variants[0].rule.pack))
    outcome = review("it is a field that hides the method, and no override", "give the field another name")

    def reason(use: Finding) -> Outcome | None:
        bindings = resolver.bindings(use.binds) if is_method and use.binds else []
        is_field = any(own.declaration.type == "assignment" and field(own.declaration, "type") for own in bindings)
        return outcome if is_field else None

    return reason


def _calling_inherited_new(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """`def warn(self): self.warning()` would override what it calls, and so call itself for ever."""

    def reason(use: Finding) -> Outcome | None:
        if use.binds is None or use.binds not in rule.renamed or rule.target.root.is_editable:
            return None
        name = rule.renamed[use.binds]
        own_classes = resolver.ancestors(use.binds.parent)
        for binding in resolver.bindings(use.binds):
            for read in resolver.occurrences(binding.file, name):
                receivers = resolver.values(read.base) if read.base and contains(binding.declaration, read.node) else []
                if any(isinstance(receiver, Instance) and receiver.cls in own_classes for receiver in receivers):
                    return review(f"it calls {name}, so under that name it would call itself", "change it by hand")
        if caller := next(
            (read for read in resolver.everywhere(name) if _is_on(resolver, read, use.binds.parent)), None
        ):
            return review(f"under that name it would take over the call at {caller.where}", "change it by hand")
        return None

    return reason


def _is_on(resolver: Resolver, read: Occurrence, cls: Symbol) -> bool:
    receivers = resolver.values(read.base) if read.base else []
    return any(isinstance(receiver, Instance) and cls in resolver.ancestors(receiver.cls) for receiver in receivers)


def _on_class_without_new(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """The receiver is of an installed base of OLD's class, and only that class may have NEW."""

    def reason(use: Finding) -> Outcome | None:
        owner = use.reads.parent if use.reads and use.reads.is_library else None
        if owner is None or rule.target.root.parent in resolver.ancestors(owner):
            return None
        if any(resolver.bindings(cls.child(rule.new_name or "")) for cls in resolver.ancestors(owner)):
            return None
        return review(f"its receiver is a {owner.name}, which has no {rule.new_name}", "change it by hand")

    return reason


def _aliases(imports: ImportPlan, uses: Uses, will_warn: bool) -> Fix:
    """A call that stays may reach any override, so if one needs an alias they all get one."""
    rule = imports.rule
    if rule.homes.isdisjoint(imports.liveness.needs_old):
        return Fix()
    if any(use.skip and _goes_through_super(imports.resolver, use.finding) for use in uses):
        raise Unfixable("through `super`, an alias would call the override that called it")
    return rename.forwarding_aliases(imports, uses, set(rule.homes), will_warn)


def _goes_through_super(resolver: Resolver, use: Finding) -> bool:
    """Inside an override that is being renamed."""
    receivers = resolver.values(use.occurrence.base) if use.occurrence.base else []
    classes = (receiver.cls for receiver in receivers if isinstance(receiver, Super))
    return any(resolver.bindings(cls.child(use.occurrence.word)) for cls in classes)


def _unseen_callers(resolver: Resolver, rule: ResolvedRule) -> str:
    owners = [root.parent for root in rule.target.roots if root.is_editable]
    owners = [owner for owner in owners if not is_structural(resolver, owner)]  # a type has no code to call it
    base = next((cls for owner in owners for cls in resolver.ancestors(owner) if cls.is_outside), None)
    if base is None or has_no_members(base):
        return ""
    return (
        f"the base {resolver.describe(base)} cannot be read. If it calls {rule.target.name}, it will miss your method"
    )
