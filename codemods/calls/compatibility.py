"""Whether a use fits NEW's signature, so that a new name is enough for it."""

from __future__ import annotations

import re

from codemods.language import editor_for
from codemods.resolved import Variant
from discover.model.bindings import Binding
from discover.model.expressions import Attr
from discover.model.findings import Target
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Argument, Call, Parameter, Signature, misfit
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import enclosing, field


def definitions(resolver: Resolver, symbol: Symbol) -> list[Binding]:
    """The functions and classes at the end of the symbol's chain of aliases, where they can be read."""
    bindings = (binding for step in resolver.chain(symbol) for binding in resolver.bindings(step))
    return [binding for binding in bindings if binding.kind in (Kind.FUNCTION, Kind.CLASS)]


def signatures(resolver: Resolver, symbol: Symbol) -> list[Signature]:
    """Every overload. None at all if the definition cannot be read."""
    overloads = []
    for binding in definitions(resolver, symbol):
        shape = resolver.language.shape(binding)
        if made := binding.kind is Kind.CLASS and _made_constructor(resolver, symbol):
            overloads.append(made)
        elif shape.constructor:
            constructors = resolver.symbols(Attr(symbol, shape.constructor))
            shapes = (shape for constructor in constructors for shape in resolver.shapes(constructor))
            own = (shape.signature for shape in shapes if shape.signature)
            overloads += [signature._replace(takes_receiver=False, is_class=True) for signature in own]
        elif shape.signature and binding.value is None:
            overloads.append(shape.signature)
    return overloads


def _made_constructor(resolver: Resolver, cls: Symbol) -> Signature | None:
    ancestors = resolver.ancestors(resolver.chain(cls)[-1])
    lineage = [resolver.bindings(ancestor) for ancestor in ancestors if ancestor.is_editable]
    if not lineage or any([binding.kind for binding in bindings] != [Kind.CLASS] for bindings in lineage):
        return None
    return editor_for(resolver).made_constructor([bindings[0] for bindings in lineage])


def as_called(resolver: Resolver, signature: Signature, use: Occurrence) -> Signature:
    """`Client.login(client, user)` passes the receiver as an argument."""
    if not signature.takes_receiver or use.base is None:
        return signature
    # A module's function may be a bound method, as `random.randint` is.
    owners = resolver.values(use.base)
    if not all(isinstance(own, Symbol) and own.path and resolver.kind(own) is not Kind.FUNCTION for own in owners):
        return signature
    return signature._replace(parameters=(Parameter("self"), *signature.parameters))


def why_not_enough(
    resolver: Resolver, use: Occurrence, olds: list[Signature], news: list[Signature], name: str
) -> str | None:
    """Why the use fits none of NEW's overloads."""
    only_names_it = (
        use.role.passes_on or use.role.declares or use.role in (Role.ANNOTATION, Role.PATCH, Role.ASSIGNMENT)
    )
    if not news or only_names_it or use.assigned_to:
        return None
    old = as_called(resolver, olds[-1], use) if olds else None
    reasons = [_why_not(resolver, use, old, as_called(resolver, new, use), name) for new in news]
    return reasons[-1] if all(reasons) else None


def why_wider(
    resolver: Resolver, use: Occurrence, olds: list[Signature], news: list[Signature], name: str
) -> str | None:
    """Where OLD's code hands its arguments to NEW, only those that OLD ignores can make a difference."""
    if not (olds and news and editor_for(resolver).GRAMMAR.is_loose and _takes_more(olds[-1], news[-1])):
        return None
    call = resolver.call_of(use)
    if call is not None and call.brackets is not None:
        has_surplus = call.has_spread or len(call.arguments) > len(olds[-1].parameters)
        return f"{name} would take an argument that is now ignored" if has_surplus else None
    reason = None if use.assigned_to else _as_callback(resolver, use, olds[-1], news[-1], name)
    return reason and f"it is used as a value, and {reason}"


def _why_not(resolver: Resolver, use: Occurrence, old: Signature | None, new: Signature, name: str) -> str | None:
    call, is_loose = resolver.call_of(use), editor_for(resolver).GRAMMAR.is_loose
    if call is not None and call.brackets is not None:
        surplus = _surplus(call, old, new, name) if is_loose and old else None
        return _timing(call, old, new, name, is_loose) or _arguments(call, old, new, name) or surplus
    reason = (_as_value(old, new, name) if old else None) or _as_callback(resolver, use, old, new, name)
    return reason and f"it is used as a value, and {reason}"


def call_taking(resolver: Resolver, use: Occurrence) -> Call | None:
    """The call to which the use is an argument."""
    listed = enclosing(use.node, editor_for(resolver).GRAMMAR.lists) if use.role is Role.ARGUMENT else None
    callee = listed and (field(listed.parent, "function") or field(listed.parent, "constructor"))
    return resolver.language.call_at(use.file, callee) if callee else None


def _as_callback(resolver: Resolver, use: Occurrence, old: Signature | None, new: Signature, name: str) -> str | None:
    """What can be told of the arguments that it is going to be given."""
    if editor_for(resolver).GRAMMAR.is_loose:
        # `[1, 2].map(twice)` passes the index too, which only a function without a second parameter ignores.
        is_wider = old is not None and use.role.is_value and _takes_more(old, new)
        return f"{name} would take arguments that are now ignored" if is_wider else None
    if use.role is Role.DECORATOR:
        return misfit([Argument(use.node, use.node)], new, name)
    taker = call_taking(resolver, use)
    if taker is None:
        return None
    if use.file.spelling(taker.callee).endswith("partial") and taker.arguments[0].value == use.whole:
        return misfit([*taker.arguments[1:], Argument(use.node, use.node, spread=True)], new, name)
    # `Thread(target=old, kwargs={"retries": 2})` and `submit(old, retries=2)`
    text = use.file.spelling(taker.brackets)
    named = [key for key in lost_keywords(old, new) if re.search(rf"""\b{key}\s*=|["']{key}["']""", text)]
    return f"{name} has no keyword `{named[0]}`" if named else None


def _takes_more(old: Signature, new: Signature) -> bool:
    return old.rest is None and (new.rest is not None or len(new.parameters) > len(old.parameters))


def _surplus(call: Call, old: Signature, new: Signature, name: str) -> str | None:
    if _takes_more(old, new) and call.has_spread:
        return f"a spread hides its arguments, and {name} would take some that are now ignored"
    # Where NEW requires them, the call has been made ready for it.
    if _takes_more(old, new) and len(call.arguments) > max(len(old.parameters), len(new.required)):
        return f"{name} would take an argument that is now ignored"
    return None


def _timing(call: Call, old: Signature | None, new: Signature, name: str, is_loose: bool) -> str | None:
    was_async, was_class = bool(old and old.is_async), bool(old and old.is_class)
    if new.is_async and not was_async and not call.awaited:
        return f"{name} is async, and this call does not await it"
    if was_async and not new.is_async and not (call.awaited and is_loose):
        return f"{name} is not async, and this call expects it to be"
    if is_loose and new.is_class and not call.constructs:
        return f"{name} is a class, so it needs `new`"
    if is_loose and was_class and call.constructs and not new.is_class:
        return f"{name} is not a class"
    return None


def _arguments(call: Call, old: Signature | None, new: Signature, name: str) -> str | None:
    reason = misfit(call.arguments, new, name)
    if old is None:
        return reason
    if call.has_spread and (narrower := _as_value(old, new, name) or _lost_keyword(old, new, name)):
        return f"a spread hides its arguments, and {narrower}"
    was_as_loose = not new.strict and misfit(call.arguments, old, name) and not _as_value(old, new, name)
    if reason and not was_as_loose:
        return reason
    return _reordered(old, new, name, len([argument for argument in call.arguments if not argument.keyword]))


def _reordered(old: Signature, new: Signature, name: str, count: int) -> str | None:
    order = [parameter.name for parameter in new.positional]
    for position, parameter in enumerate(old.positional[:count]):
        if parameter.name in order and order.index(parameter.name) != position:
            return f"{name} takes `{parameter.name}` at another position"
    return None


def _as_value(old: Signature, new: Signature, name: str) -> str | None:
    """Why NEW cannot take every call that OLD takes."""
    if old.is_async != new.is_async:
        return f"{name} is async" if new.is_async else f"{name} is not async"
    if len(new.required) > len(old.required) and old.rest is None:
        return f"{name} requires more arguments"
    if len(new.parameters) < len(old.parameters) and new.rest is None:
        return f"{name} takes fewer arguments"
    if len(new.positional) < len(old.positional) and new.rest is None:
        return f"{name} takes fewer arguments by position"
    by_keyword = {parameter.name for parameter in old.required if not parameter.by_position}
    if extra := [taker.name for taker in new.required if not taker.by_position and taker.name not in by_keyword]:
        return f"{name} requires the keyword `{extra[0]}`"
    return _reordered(old, new, name, len(old.parameters))


def _lost_keyword(old: Signature, new: Signature, name: str) -> str | None:
    lost = lost_keywords(old, new)
    return f"{name} has no keyword `{min(lost)}`" if lost else None


def lost_keywords(old: Signature | None, new: Signature) -> list[str]:
    if old is None or new.rest_keywords is not None:
        return []
    kept = {parameter.name for parameter in new.parameters if parameter.by_keyword}
    return [parameter.name for parameter in old.parameters if parameter.by_keyword and parameter.name not in kept]


def other_default(resolver: Resolver, variant: Variant, target: Target) -> str:
    """A warning, since the new default may be the very point of the change."""
    olds, news = signatures(resolver, target.root), signatures(resolver, variant.new) if variant.new else []
    if not olds or not news or variant.new is None or variant.rule.pack:
        return ""
    by_name = {parameter.name: parameter for parameter in news[-1].parameters}
    by_position = dict(zip(olds[-1].positional, news[-1].positional, strict=False))
    unset = (None, editor_for(resolver).GRAMMAR.omitted)
    for old in (parameter for parameter in olds[-1].parameters if parameter.default not in unset):
        new = by_name.get(old.name) or by_position.get(old)
        if new and new.default is not None and new.default.replace("'", '"') != str(old.default).replace("'", '"'):
            return (
                f"the default of `{new.name}` is {new.default} in {variant.new.name} and was {old.default},"
                " so calls that leave it out will change"
            )
    return ""
