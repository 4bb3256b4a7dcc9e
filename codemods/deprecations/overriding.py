"""What overrides a deprecated member. A call of its successor would pass that by."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codemods.calls.compatibility import as_called, signatures
from codemods.calls.variables import assigned_value, read_by
from discover.deprecations.marks import marking_of
from discover.graphs import reachable
from discover.model.expressions import Super
from discover.model.occurrences import Occurrence
from discover.resolve.overrides import declaring, subclasses
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field


def overriders(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The members that take its place in the repository's subclasses: their own, or a mixin's."""
    if len(member.path) < 2:
        return []
    owners = sorted(declaring(resolver, member.name).difference(resolver.ancestors(member.parent)))
    others = (owner.child(member.name) for owner in owners if owner.is_editable)
    return [other for other in others if resolver.bindings(other) and _comes_before(resolver, other.parent, member)]


def _comes_before(resolver: Resolver, owner: Symbol, member: Symbol) -> bool:
    lineages = map(resolver.ancestors, reachable([owner], lambda cls: subclasses(resolver, [cls])))
    return any(owner in own and member.parent in own[own.index(owner) :] for own in lineages)


def library_overriders(resolver: Resolver, member: Symbol) -> Iterator[Symbol]:
    """In its own package. A call on the base class may reach any of them."""
    if not member.is_library or len(member.path) < 2:
        return
    declaration = re.compile(rb"(?m)(?:^|[{;])[ \t]+(?:[a-z]+ )*(%b)(?:[(<]| = )" % re.escape(member.name).encode())
    for path, text in marking_of(resolver).library_files(resolver, member).items():
        spans = [found.span(1) for found in declaration.finditer(text)] if member.name.encode() in text else []
        file = resolver.file(path) if spans else None
        others = (resolver.language.occurrence(file, *span).binds for span in spans if file)
        yield from (own for own in others if own and member.parent in resolver.ancestors(own.parent)[1:])


def passes_by(resolver: Resolver, use: Occurrence, new: Symbol) -> Symbol | None:
    """`super().old()` and `Base.old(self)` call the instance's own `new`, and would then call the base's."""
    receivers = resolver.values(use.base) if use.base and resolver.is_member(new) else []
    is_through_class = bool(receivers) and any(
        as_called(resolver, own, use) != own for own in signatures(resolver, new)
    )
    is_pinned = is_through_class or any(isinstance(own, Super) for own in receivers)
    return next(iter(overriders(resolver, new)), None) if is_pinned else None


def has_exact_class(resolver: Resolver, use: Occurrence) -> bool:
    """Whether the receiver is a class, or what one has just made. A declared type leaves room for subclasses."""
    if use.receiver is None:
        return False
    file, value = assigned_value(resolver, use.file, use.receiver) or (use.file, use.receiver)
    named = read_by(resolver, file, field(value, "function") or field(value, "constructor") or value)
    classes = resolver.values(named) if named else []
    return bool(classes) and all(isinstance(cls, Symbol) and resolver.kind(cls) is Kind.CLASS for cls in classes)
