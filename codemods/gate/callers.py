"""The calls that have to change when a function becomes async."""

from __future__ import annotations

from codemods.gate.checks.waiting import is_awaited
from codemods.gate.units import Use, unit_node
from codemods.sites import Policy, needs_refactor, site_at
from discover.model.findings import Match
from discover.model.occurrences import Role
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Symbol


def callers(resolver: Resolver, function: Symbol, policy: Policy, rule: int) -> list[Use] | str:
    """The calls that do not wait for it yet, or why some of its uses cannot be made to."""
    uses, definitions = [], 0
    for finding in find(resolver, target_of(resolver, (function,))):
        found = finding.occurrence
        if finding.match not in (Match.USE, Match.UNSURE):
            continue
        source, start = found.file.source, found.span[0]
        where = f"{source.path}:{source.position(start)[0]}"
        definitions += found.role is Role.DEFINITION and len(function.path) > 1
        if definitions > 1:
            return f"{where} has another method of that name, which would not be"
        if found.role.passes_on or found.role is Role.DEFINITION or finding.assigned_to:
            continue
        call = resolver.call_of(found)
        if call and is_awaited(resolver, found.file, call.node):
            continue
        if finding.match is Match.UNSURE:
            return f"{where} may call it: {finding.reason}"
        if call is None or unit_node(resolver.name, found) is None:
            return f"{where} uses it in a way that cannot be made to wait"
        if held := policy.skip_reason(source, start):
            return f"its call at {where} has to stay: {held.reason}"
        reason = needs_refactor(f"{function.name} has become async, so this call has to await it")
        uses.append(Use(found, site_at(source, start, "call", reason, rule), awaits=function))
    return uses
