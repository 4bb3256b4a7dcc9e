"""How sure it is that `receiver.name` is the old API."""

from __future__ import annotations

from discover.model.expressions import Attr, Instance, Passed, Super, Vague, Value
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol

_UNKNOWN = "its receiver's type is not known"


def doubt_about(resolver: Resolver, target: Target, occurrence: Occurrence, reads: Symbol | None) -> Doubt | None:
    """`reads` is set if one of the things that the receiver may be does have OLD."""
    if not isinstance(occurrence.reads, Attr):
        return None
    name = occurrence.reads.name
    receivers = resolver.values(occurrence.reads.base)
    others = [receiver for receiver in receivers if not resolver.reaches(Attr(receiver, name), target.symbols)]
    if not others:
        return None
    if not target.is_member:
        cause, reason = Cause.MODULE, _about_module(others, reads)
    elif reads is not None:
        cause, reason = Cause.RECEIVER, _about_mixed(occurrence, others)
    else:
        cause, reason = Cause.RECEIVER, _about_unproved(resolver, target, occurrence, others)
    span = occurrence.file.span_of(occurrence.receiver) if occurrence.receiver else None
    return Doubt(cause, reason, span) if reason else None


def _about_module(others: list[Value], reads: Symbol | None) -> str | None:
    if Vague.MODULE in others:
        return "its module is chosen at run time"
    modules = [other for other in others if isinstance(other, Symbol) and not (other.path and other.is_readable)]
    if reads is not None and any(module.module != reads.module for module in modules):
        return "its object is the old module in some runs and another in others"
    return None


def _about_mixed(occurrence: Occurrence, others: list[Value]) -> str | None:
    if occurrence.role.may_implement and others == [Vague.UNKNOWN]:
        return None  # whatever else the literal is, it implements the member
    if all(isinstance(other, Symbol) and not other.path for other in others):
        return None  # `require` gives the module beside its whole export
    return "its receiver may also be of another type"


def _about_unproved(resolver: Resolver, target: Target, occurrence: Occurrence, others: list[Value]) -> str | None:
    if occurrence.role.may_implement:
        has_interface = any(_is_structural(resolver, symbol.parent) for symbol in target.symbols)
        is_passed = isinstance(occurrence.base, Passed) and Vague.UNKNOWN in others
        return "the object is passed where the interface may be expected" if has_interface and is_passed else None
    if occurrence.doubt:
        return None  # a string beside an object of unknown type is two guesses too many
    return next(filter(None, (_about_receiver(resolver, target, other) for other in others)), None)


def _about_receiver(resolver: Resolver, target: Target, receiver: Value) -> str | None:
    if isinstance(receiver, Instance | Super):
        return _about_instance(resolver, target, receiver)
    if isinstance(receiver, Vague) and receiver is not Vague.OPAQUE:
        return _UNKNOWN
    if isinstance(receiver, Symbol) and not receiver.is_readable and len(receiver.path) > 1:
        return _UNKNOWN
    return None


def _about_instance(resolver: Resolver, target: Target, receiver: Instance | Super) -> str | None:
    lineage = resolver.lineage(receiver)
    declaring = next((cls for cls in lineage if resolver.bindings(cls.child(target.name))), None)
    if declaring is not None:
        is_method = resolver.kind(declaring.child(target.name)) is Kind.FUNCTION
        if is_method and _is_structural(resolver, declaring):
            return f"its receiver is a {declaring.name}, which the class can be without saying so"
        return None
    unreadable = [cls for cls in lineage if not cls.is_readable and cls.name not in resolver.language.BUILTINS]
    if unreadable and not target.root.is_editable:
        return f"its receiver is a {unreadable[0].name}, whose bases cannot be read"
    is_base = any(receiver.cls in resolver.ancestors(symbol.parent) for symbol in target.symbols)
    if receiver.cls.is_readable and (is_base or not unreadable):
        return f"{receiver.cls.name} does not define it, so the receiver must be of a subclass"
    return None


def _is_structural(resolver: Resolver, cls: Symbol) -> bool:
    return any(shape.is_structural for shape in resolver.shapes(cls))


def names_field(resolver: Resolver, keyword: Occurrence) -> bool:
    """Whether the keyword is a field of the class that is called, as in `User(name="ada")` of a dataclass."""
    members = resolver.symbols(keyword.reads)
    is_field = any(resolver.kind(member) is Kind.VARIABLE for member in members)
    is_field = is_field and all(isinstance(callee, Symbol) for callee in resolver.values(keyword.base or Vague.UNKNOWN))
    return is_field and all(shape.takes_fields for member in members for shape in resolver.shapes(member.parent))
