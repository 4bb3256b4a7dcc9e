"""`--deprecate`: OLD stays for a library's consumers, and is marked.

The refactoring itself only keeps OLD, as it would for a use that it cannot see. Once nothing else moves, this marks
whatever is left: the alias of a rename or a move, or the old definition in a switch.
"""

from __future__ import annotations

from codemods.calls.natures import is_abstract
from codemods.fix import Fix, Retired, Unfixable
from codemods.language import editor_for
from codemods.postconditions.claims import Claim
from codemods.refactorings.planning import Batch, Task, Uses, reported
from codemods.sites import NEEDED, Outcome, review
from codemods.skips import DEFINITION, SkipReason
from discover.model.findings import Finding
from discover.model.occurrences import Role
from discover.symbols import Kind
from discover.syntax.nodes import field

_BY_HAND = "keep both names by hand, or run without --deprecate"


def marking(task: Task, uses: Uses) -> Batch | None:
    """None unless that was asked for, and there is something to mark."""
    resolver, rule = task.resolver, task.rule
    if not task.policy.deprecate or rule.new is None or rule.keeps_head or any(use.fix for use in uses):
        return None
    # What a module imports for itself after a move is not offered to anyone.
    homes = (home for home in sorted(rule.homes) if not (home.is_private and resolver.kind(home) is Kind.IMPORT))
    bindings = [binding for home in homes if home.is_editable for binding in resolver.bindings(home)]
    places = ((binding.file.source, binding.file.span_of(binding.node)[0]) for binding in bindings)
    if held := next(filter(None, (task.policy.skip_reason(*place) for place in places)), None):
        return _unmarked(task, uses, held)
    staying = [use.finding.occurrence for use in uses if use.skip is not DEFINITION]
    try:
        fix = editor_for(resolver).mark_deprecated(resolver, Retired(rule.target.root, rule.new, bindings, staying))
    except Unfixable as reason:
        return _unmarked(task, uses, review(f"the old name works, but is not marked: {reason}", "mark it by hand"))
    if not fix.paths:
        return None
    # What reads OLD is meant to reach the marked form from now on.
    claim = Claim(resolver.name, old=rule.target.symbols, repointed=rule.homes, is_blind=True)
    return reported(task, uses, [use.skip or NEEDED for use in uses], fix)._replace(claim=claim)


def without_forwarding_form(task: Task) -> SkipReason:
    """Consumers pass a field by its name, and implement an abstract method under its name. No alias serves those."""
    resolver = task.resolver

    def reason(use: Finding) -> Outcome | None:
        member = use.binds if task.policy.deprecate and use.binds in task.rule.renamed else None
        for binding in resolver.bindings(member) if member else ():
            is_field = binding.declaration.type == "assignment" and field(binding.declaration, "type") is not None
            if is_abstract(binding):
                return review("--deprecate cannot serve the subclasses that implement it", _BY_HAND)
            if member and is_field and any(shape.takes_fields for shape in resolver.shapes(member.parent)):
                return review("--deprecate cannot keep its keyword in the constructor", _BY_HAND)
        return None

    return reason


def warning_of_overrides(task: Task) -> Task:
    """The class is going to call NEW on itself, past whatever a consumer's subclass does in OLD."""
    calls = (use.occurrence for use in task.findings if use.role is Role.CALL and task.policy.deprecate)
    call = next((call for call in calls if call.file.spelling(call.receiver) in ("self", "cls", "this")), None)
    if call is None:
        return task
    warning = f"{call.where} will no longer reach a consumer's override of {task.rule.target.name}"
    return task._replace(rule=task.rule._replace(warning="; ".join(filter(None, (task.rule.warning, warning)))))


def _unmarked(task: Task, uses: Uses, why: Outcome) -> Batch:
    return reported(task, uses, [why if use.skip is DEFINITION else use.skip or NEEDED for use in uses], Fix())
