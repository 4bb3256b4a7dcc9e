"""The members that have to keep one name: a method, what it overrides, and what overrides those."""

from __future__ import annotations

from collections.abc import Iterable

from discover.graphs import reachable
from discover.memo import memoized
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


@memoized
def overrides(resolver: Resolver, member: Symbol) -> frozenset[Symbol]:
    """The member itself is among them."""
    owners = {member.parent, *_declaring(resolver, member.name)}
    groups = [set(resolver.ancestors(owner)) for owner in sorted(owners)]
    groups += [{owner, *_conforming(resolver, owner, owners)} for owner in sorted(owners)]
    related = _connected(member.parent, groups, owners)
    # `class View(Mixin, Base)` makes Mixin's method an override of Base's, though neither knows of the other.
    groups += [set(resolver.ancestors(cls)) for cls in _subclasses(resolver, owners - related)]
    return frozenset(owner.child(member.name) for owner in _connected(member.parent, groups, owners))


def _declaring(resolver: Resolver, name: str) -> set[Symbol]:
    members = (occurrence.binds for occurrence in resolver.everywhere(name))
    return {member.parent for member in members if member and len(member.path) > 1}


def _connected(start: Symbol, groups: list[set[Symbol]], owners: set[Symbol]) -> set[Symbol]:
    """The owners that share a group with the start, or with one of those."""
    return set(reachable([start], lambda owner: (cls for group in groups if owner in group for cls in group & owners)))


def _subclasses(resolver: Resolver, classes: Iterable[Symbol]) -> list[Symbol]:
    names = sorted({cls.name for cls in classes})
    resolver.snapshot.holding(names)  # one search for them all
    occurrences = (occurrence for name in names for occurrence in resolver.everywhere(name))
    return list(filter(None, map(resolver.language.subclass_at, occurrences)))


def _conforming(resolver: Resolver, protocol: Symbol, owners: set[Symbol]) -> list[Symbol]:
    """The classes that satisfy a protocol without naming it."""
    required = {name for shape in resolver.shapes(protocol) for name in shape.members}

    def has(owner: Symbol, name: str) -> bool:
        return any(resolver.bindings(cls.child(name)) for cls in resolver.ancestors(owner))

    return [owner for owner in owners if required and all(has(owner, name) for name in required)]
