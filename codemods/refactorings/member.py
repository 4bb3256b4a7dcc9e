"""A method or a field is renamed or switched. Its overrides have to go the same way, or a call would miss them."""

from __future__ import annotations

from functools import partial

from codemods import skips
from codemods.calls.natures import is_function
from codemods.fix import Fix, Unfixable
from codemods.imports.plan import ImportPlan
from codemods.refactorings import mocks, rename
from codemods.refactorings.deprecation import marking, warning_of_overrides, without_forwarding_form
from codemods.refactorings.member_clashes import refuse_clashes
from codemods.refactorings.planning import (
    Batch,
    Refactoring,
    Task,
    Uses,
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
from discover.model.occurrences import Cause, Occurrence, Role
from discover.resolve.callees import subclasses
from discover.resolve.libraries import calls_by_name, has_no_members
from discover.resolve.overrides import is_literal, is_structural, overrides, supertypes
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, field

_BYPASSED = review("it stands in for the old method, which the calls no longer reach", "let it stand in for NEW")


def resolve_rename(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    """A class that has NEW already keeps its OLD."""
    assert rule.new is not None
    name = rule.new.name
    refuse_clashes(resolver, rule, name)
    siblings = {home: name for home in rule.homes if home.is_library or resolver.bindings(home.renamed(name))}
    if rule.new.is_library:  # a call may reach the repository's override of it
        rule = rule._replace(arrivals=rule.arrivals | overrides(resolver, rule.new))
    rule = rename.taking_names(rule, {home: name for home in rule.homes if home not in siblings})
    return Refactoring(
        rule._replace(siblings=siblings, warning=rule.warning or _unseen_callers(resolver, rule)), plan_rename
    )


def resolve_switch(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    new = rule.new
    if new is None:
        return Refactoring(rule, plan_switch)

    if _is_elsewhere(resolver, rule, new):
        arrivals = rule.arrivals | overrides(resolver, new)
        return Refactoring(rule._replace(new_name=new.name, arrivals=arrivals), plan_switch)

    def has_new(home: Symbol) -> bool:
        return bool(resolver.bindings(home.renamed(new.name))) or new.parent in _supertypes(resolver, rule, home)

    # A call may reach an override of NEW.
    arrivals = rule.arrivals | overrides(resolver, new) | {home.renamed(new.name) for home in rule.homes}
    siblings = dict.fromkeys(filter(has_new, rule.homes), new.name)
    is_plain = not any(variant.parsed for variant in rule.variants)
    renamed = {home: new.name for home in siblings if is_plain and _is_data_key(resolver, rule, home, new.name)}
    rule = rule._replace(new_name=new.name, arrivals=arrivals, siblings=siblings, renamed=renamed)
    return Refactoring(rule, plan_switch)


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


def plan_rename(task: Task) -> Batch:
    task = warning_of_overrides(task)
    resolver, rule = task.resolver, task.rule
    uses = skipping(
        task.findings,
        skips.staying_definition(rule),
        _look_alike_with_new(resolver, rule),
        skips.inside_old(resolver, rule),
        skips.inside_new(resolver, rule, _new_members(rule)),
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


def plan_switch(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    lacking = _lacking_new(resolver, rule)
    uses = skipping(
        task.findings,
        _override_without_new(task, lacking),
        _vouched_stand_in(task),
        skips.staying_definition(rule),
        _look_alike_with_new(resolver, rule),
        skips.setting_up_definition(rule),
        skips.inside_old(resolver, rule),
        skips.inside_new(resolver, rule, _new_members(rule)),
        skips.by_policy(resolver, task.policy, task.findings),
        _bypassing(resolver, rule, lacking),
        mocks.expecting_old_arguments(resolver, rule),
    )
    uses, imports = with_fixes(task, with_templates(task, uses))
    return removal(task, uses) or marking(task, uses) or batch_of(task, uses, imports)


def _look_alike_with_new(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """Its class has NEW already, which a second definition of that name would replace."""

    def reason(use: Finding) -> Outcome | None:
        found = use.occurrence
        if use.doubt is None or use.doubt.cause is not Cause.OWNER or rule.new_name is None:
            return None
        is_part = use.role is Role.DEFINITION or found.file.text.endswith(b"@", 0, found.start)
        members = resolver.symbols(found.binds or found.reads) if is_part else []
        return skips.DEFINITION if any(resolver.bindings(own.renamed(rule.new_name)) for own in members) else None

    return reason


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


def _new_members(rule: ResolvedRule) -> list[Symbol]:
    """NEW, and its namesake in each class that has OLD."""
    news = [variant.new for variant in rule.variants if variant.new and variant.new not in rule.homes]
    return [*news, *(home.renamed(new.name) for new in news for home in sorted(rule.homes))]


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
