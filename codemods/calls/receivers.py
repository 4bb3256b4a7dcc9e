"""What a template does with the object that a method is called on."""

from __future__ import annotations

from codemods.resolved import ResolvedRule, Variant
from codemods.sites import Outcome
from discover.memo import memoized
from discover.model.api_names import ApiName
from discover.model.expressions import Instance, Super
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.candidates import candidates, qualified
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol


def keeps_receiver(resolver: Resolver, rule: ResolvedRule, variant: Variant, use: Finding) -> bool:
    """Whether NEW is a member of the use's own receiver."""
    if not rule.target.is_member or variant.new is None or variant.passes_receiver:
        return False
    return bool(rule.within_old(variant.new)) or rule.receiver_has(resolver, use, variant.new)


def why_unfit(rule: ResolvedRule, variant: Variant, use: Occurrence, keeps_it: bool) -> str | None:
    template, parsed = variant.rule.template, variant.parsed
    assert template is not None and parsed is not None
    if not rule.target.is_member or (keeps_it and not parsed.uses_receiver):
        return None
    if template.on_receiver and not keeps_it:
        return "its receiver may be of a class that lacks NEW"
    if use.variable and use.receiver is None and not parsed.uses_receiver and rule.target.root.is_global:
        return None  # after `const { assign } = Object`
    receiver = use.file.spelling(use.receiver)
    if use.receiver is None or receiver.partition("(")[0] == "super":
        return "it has no receiver that could stand for $SELF"
    if b"?." in use.file.text[use.receiver.start_byte : use.start]:
        return "it is part of an optional chain, which a template could not skip"
    return None


def outside_named_class(resolver: Resolver, old: ApiName, use: Occurrence) -> Outcome | Doubt | None:
    """A template for `Invoice.lookup` is not meant for `Refund.lookup`, though both inherit the method."""
    named = _inheriting_class(resolver, old)
    if named is None or use.base is None:
        return None
    receivers = [value.cls if isinstance(value, Instance | Super) else value for value in resolver.values(use.base)]
    classes = [receiver for receiver in receivers if isinstance(receiver, Symbol)]
    others = [cls for cls in classes if named not in resolver.ancestors(cls)]
    if not others:
        return None
    if others == receivers and not any(cls in resolver.ancestors(named) for cls in others):
        return Outcome("unrelated", None, f"its receiver is a {others[0].name}, and the rule is for {named.name}")
    return Doubt(Cause.RECEIVER, f"the rule is for {named.name}, and its receiver may be any {others[0].name}")


@memoized
def _inheriting_class(resolver: Resolver, old: ApiName) -> Symbol | None:
    """The class that the user named, if it only inherits the member."""
    owner = old._replace(path=old.path[:-1])
    if not owner.path:
        return None
    named = candidates(resolver, owner.name).things if owner.is_bare else qualified(resolver, owner)
    classes = [value for symbol in named for value in resolver.values(symbol) if isinstance(value, Symbol)]
    if len(classes) != 1 or not classes[0].is_readable or resolver.kind(classes[0]) is not Kind.CLASS:
        return None
    return None if resolver.bindings(classes[0].child(old.name)) else classes[0]
