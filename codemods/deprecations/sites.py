"""Where the analysis of a discovered rule differs from that of one which a user wrote."""

from __future__ import annotations

from collections.abc import Callable

from codemods.calls.compatibility import as_called
from codemods.common_names import UNSUSPECTED
from codemods.deprecations.overriding import has_exact_class, passes_by
from codemods.refactorings.planning import Batch, Task
from codemods.sites import Outcome, Policy, Site, kept, needs_refactor
from codemods.skips import DEFINITION, OWN_BODY
from discover.deprecations.marks import mark_of, marking_of
from discover.deprecations.receivers import is_suspect
from discover.model.deprecations import Deprecation
from discover.model.findings import Finding, Target
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import misfit
from discover.resolve.overrides import is_literal
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field
from discover.workspace.source import Position

EXPECTED = kept("a test expects its warning")
_OFFERED = kept("the repository goes on offering it")
_SUPPLIED = needs_refactor("it supplies or overrides the deprecated member")
_OTHER_OVERLOAD = Outcome("unrelated", None, "not one of its deprecated overloads")
_ADVICE = "rewrite it as the message says: by hand, in a plan, or with --model"


def target_for(resolver: Resolver, deprecation: Deprecation) -> Target:
    """What a deprecated member overrides is not deprecated for that, and nor is a library's override of it."""
    root = deprecation.symbol
    target = target_of(resolver, (root,), is_member=deprecation.is_member)
    if not target.is_member:
        return target

    def follows(member: Symbol) -> bool:
        if not member.is_editable:
            return member == root or (not resolver.bindings(member) and member.is_library)
        return is_literal(resolver, member.parent) or root.parent in resolver.ancestors(member.parent)

    symbols = frozenset(filter(follows, target.symbols))
    return target._replace(symbols=symbols, ruled_out=target.symbols - symbols)


def planned(task: Task, plan: Callable[[Task], Batch], deprecation: Deprecation) -> Batch:
    resolver, given = task.resolver, task.policy
    reasons = ((use, _held(resolver, deprecation, use) or _bypassing(task, deprecation, use)) for use in task.findings)
    held = {use.occurrence.position: why for use, why in reasons if why}
    policy = given._replace(held_site=lambda path, at: held.get(Position(path, at)) or given.held_site(path, at))
    findings = [use for use in task.findings if held.get(use.occurrence.position) is not _OTHER_OVERLOAD]
    if task.rule.mode == "ban":  # a string or a longer name that may follow a class's name matters only if that changes
        findings = [use for use in findings if not (use.role is Role.DERIVED and use.doubt)]
    # The repository may be a library, which goes on offering what it has deprecated.
    is_blind = task.is_blind or deprecation.symbol.is_editable
    batch = plan(task._replace(findings=findings, policy=policy, is_blind=is_blind))
    uses = [
        (use, _as_use(use, site, policy) if _supplies(use, site, deprecation) else site) for use, site in batch.uses
    ]
    return batch._replace(sites=[site for _, site in uses], uses=uses)


def _supplies(use: Finding, site: Site, deprecation: Deprecation) -> bool:
    """A key that supplies the member, an override and its call of `super` are uses, though they define it too."""
    if not deprecation.is_member or site.reason not in (DEFINITION.reason, OWN_BODY.reason):
        return False
    if use.binds:
        return use.binds != deprecation.symbol
    receiver = use.occurrence.file.spelling(use.occurrence.receiver)
    return use.occurrence.file.path != deprecation.symbol.module or receiver.startswith("super")


def _as_use(use: Finding, site: Site, policy: Policy) -> Site:
    outcome = policy.skip_reason(use.occurrence.file.source, site.start) or _SUPPLIED
    return site._replace(status=outcome.status, action=outcome.action, reason=outcome.reason)


def _held(resolver: Resolver, deprecation: Deprecation, use: Finding) -> Outcome | None:
    if deprecation.is_partial and not _calls_marked_overload(resolver, deprecation, use.occurrence):
        return _OTHER_OVERLOAD
    is_unknown = use.doubt is not None and use.reads is None and not use.is_confirmed
    if deprecation.is_member and is_unknown and not is_suspect(resolver, deprecation.symbol, use.occurrence):
        return UNSUSPECTED
    if deprecation.symbol.is_editable and use.role in (Role.LISTING, Role.TABLE):
        return _OFFERED
    if deprecation.symbol.is_editable and _serves_names(deprecation, use.occurrence):
        return _OFFERED
    return EXPECTED if marking_of(resolver).expects_warning(resolver, use.occurrence) else None


def _bypassing(task: Task, deprecation: Deprecation, use: Finding) -> Outcome | None:
    resolver, new = task.resolver, task.rule.new
    if new is None or use.reads is None or not deprecation.is_member:
        return None
    if deprecation.exception and not has_exact_class(resolver, use.occurrence):
        return needs_refactor(f"its receiver may be the library's {deprecation.exception}, which overrides it")
    if override := passes_by(resolver, use.occurrence, new):
        return needs_refactor(f"it may reach {override.parent.name}.{new.name}, and would then pass that by")
    return None


def _serves_names(deprecation: Deprecation, use: Occurrence) -> bool:
    """`globals()[RENAMED[name]]`, in the `__getattr__` that gives the old name."""
    function = enclosing(use.node, ("function_definition",)) if use.key is not None else None
    return use.file.path == deprecation.symbol.module and use.file.spelling(field(function, "name")) == "__getattr__"


def _calls_marked_overload(resolver: Resolver, deprecation: Deprecation, use: Occurrence) -> bool:
    """Whether the call fits a marked overload, and no other."""
    call, mark = resolver.call_of(use), mark_of(resolver, deprecation.symbol)
    if call is None or call.has_spread or mark is None:
        return False
    fitting = []
    for binding, message in marking_of(resolver).messages(resolver, mark.symbol):
        signature = resolver.language.shape(binding).signature if binding else None
        if signature and not misfit(call.arguments, as_called(resolver, signature, use), ""):
            fitting.append(message is not None)
    return bool(fitting) and all(fitting)


def explained(site: Site, deprecation: Deprecation) -> Site:
    """A use gets the library's message, and one that remains is tagged for a person or a model."""
    if site.status in ("mention", "unrelated"):
        return site
    site = site._replace(message=site.message or deprecation.message)
    if site.status != "remaining" or site.action == "review":
        return site
    reason = site.reason if site.action else deprecation.obstacle or site.reason
    return site._replace(action="refactor", reason=reason, advice=_ADVICE)
