"""Whether a new name is enough for a use, in a switch."""

from __future__ import annotations

from codemods.calls import Call, Signature, as_called, misfit, syntax_for
from discover.language import Occurrence
from discover.resolver import Resolver

# These name the function without anyone calling it through them.
_HARMLESS = ("import", "export", "listing", "alias", "binding", "definition", "annotation", "patch", "assignment")


def why_not_enough(
    resolver: Resolver, found: Occurrence, olds: list[Signature], news: list[Signature], name: str
) -> str:
    if not news or found.kind in _HARMLESS or found.feeds:
        return ""
    syntax = syntax_for(resolver.name)
    old = as_called(resolver, olds[-1], found) if olds else None
    call = syntax.call_at(found.code, found.whole) if found.whole else None
    reasons = []
    for new in (as_called(resolver, signature, found) for signature in news):
        if call is None or call.brackets is None:
            reason = _as_value(old, new, name) if old else ""
            reasons.append(reason and f"it is used as a value, and {reason}")
        else:
            reasons.append(_timing(call, old, new, name, syntax.AWAITS_ANYTHING) or _arguments(call, old, new, name))
    return reasons[-1] if all(reasons) else ""


def _timing(call: Call, old: Signature | None, new: Signature, name: str, awaits_anything: bool) -> str:
    if new.is_async and not (old and old.is_async) and not call.awaited:
        return f"{name} is async, and this call does not await it"
    if old and old.is_async and not new.is_async and not (call.awaited and awaits_anything):
        return f"{name} is not async, and this call expects it to be"
    if awaits_anything and call.constructs != new.is_class and (new.is_class or (old and old.is_class)):
        return f"{name} is a class, so it needs `new`" if new.is_class else f"{name} is not a class"
    return ""


def _arguments(call: Call, old: Signature | None, new: Signature, name: str) -> str:
    if old and any(argument.spread for argument in call.arguments) and (reason := _as_value(old, new, name, True)):
        return f"a spread hides its arguments, and {reason}"
    reason = misfit(call.arguments, new, name)
    if reason and old and not new.strict and misfit(call.arguments, old, name) and not _as_value(old, new, name):
        reason = ""  # the call is as loose with NEW as it was with OLD
    count = sum(not argument.keyword for argument in call.arguments)
    return reason or (_reordered(old, new, name, count) if old else "")


def _reordered(old: Signature, new: Signature, name: str, count: int) -> str:
    order = [parameter.name for parameter in new.parameters if parameter.by_position]
    for position, parameter in enumerate(old.parameters[:count]):
        if parameter.by_position and parameter.name in order and order.index(parameter.name) != position:
            return f"{name} takes `{parameter.name}` at another position"
    return ""


def _as_value(old: Signature, new: Signature, name: str, with_keywords: bool = False) -> str:
    """Why NEW cannot take every call that OLD takes."""
    if old.is_async != new.is_async:
        return f"{name} is {'' if new.is_async else 'not '}async"
    required, now_required = (sum(one.default is None for one in signature.parameters) for signature in (old, new))
    if now_required > required and old.rest is None:
        return f"{name} requires more arguments"
    if len(new.parameters) < len(old.parameters) and new.rest is None:
        return f"{name} takes fewer arguments"
    lost = {one.name for one in old.parameters if one.by_keyword} - {one.name for one in new.parameters}
    if with_keywords and lost and new.rest_keywords is None:
        return f"{name} has no keyword `{min(lost)}`"
    return _reordered(old, new, name, len(old.parameters))
