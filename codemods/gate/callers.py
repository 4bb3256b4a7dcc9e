"""The calls that have to change when a function becomes async."""

from __future__ import annotations

from codemods.calls import syntax_for
from codemods.gate.reading import reading_for
from codemods.gate.units import PASSES_IT_ON, Use, unit_node
from codemods.sites import Policy, needs_refactor, site_at
from discover import search
from discover.resolver import Resolver
from discover.target import target_of
from discover.values import Symbol


def callers(resolver: Resolver, function: Symbol, policy: Policy, rule: int) -> list[Use] | str:
    """The calls that do not wait for it yet, or why some of its uses cannot be made to."""
    uses, definitions = [], 0
    for finding in search.find(resolver, target_of(resolver, (function,))):
        found = finding.occurrence
        if finding.verdict not in (search.Verdict.USE, search.Verdict.UNSURE):
            continue
        source, start = found.code.source, found.span[0]
        where = f"{source.path}:{source.position(start)[0]}"
        definitions += found.kind == "definition" and len(function.path) > 1
        if definitions > 1:
            return f"{where} has another method of that name, which would not be"
        if found.kind in (*PASSES_IT_ON, "definition") or finding.feeds:
            continue
        call = syntax_for(resolver.name).call_at(found.code, found.whole) if found.whole else None
        if call and reading_for(resolver.name).is_waited_for(found.code, call):
            continue
        if finding.verdict is search.Verdict.UNSURE:
            return f"{where} may call it: {finding.reason}"
        if call is None or unit_node(resolver.name, found) is None:
            return f"{where} uses it in a way that cannot be made to wait"
        if held := policy.hold(source, start):
            return f"its call at {where} has to stay: {held.reason}"
        reason = needs_refactor(f"{function.name} has become async, so this call has to await it")
        uses.append(Use(found, site_at(source, start, "call", reason, rule), awaits=function))
    return uses
