"""The methods that have to keep one name: a method, what it overrides, and what overrides those."""

from __future__ import annotations

from discover.resolver import Resolver
from discover.values import Symbol


def declaring(resolver: Resolver, name: str) -> list[Symbol]:
    """The classes and other owners that declare a member of this name."""
    places = (found.binds for found in resolver.everywhere(name))
    return sorted({place.parent for place in places if place and len(place.path) > 1})


def family(resolver: Resolver, member: Symbol) -> frozenset[Symbol]:
    owners = declaring(resolver, member.name)
    related = {member.parent}
    lineages = [set(resolver.ancestors(owner)) for owner in owners]
    lineages += [{owner, *_conforming(resolver, owner, owners)} for owner in owners]
    _grow(related, lineages, {*owners, member.parent})
    if others := [owner for owner in owners if owner not in related]:
        # A class that derives from both makes a mixin's method an override.
        resolver.snapshot.holding({owner.name for owner in others})
        derived = (
            resolver.language.subclass_at(found) for owner in others for found in resolver.everywhere(owner.name)
        )
        lineages += [set(resolver.ancestors(cls)) for cls in derived if cls]
        _grow(related, lineages, {*owners, member.parent})
    return frozenset(owner.child(member.name) for owner in related)


def _grow(related: set[Symbol], lineages: list[set[Symbol]], owners: set[Symbol]) -> None:
    while joined := {cls for lineage in lineages if lineage & related for cls in lineage & owners} - related:
        related |= joined


def _conforming(resolver: Resolver, protocol: Symbol, owners: list[Symbol]) -> list[Symbol]:
    """The classes that satisfy a protocol without naming it."""
    required = frozenset[str]().union(*(shape.members for shape in resolver.shapes(protocol)))
    return [
        owner
        for owner in owners
        if required
        and all(any(resolver.bindings(cls.child(name)) for cls in resolver.ancestors(owner)) for name in required)
    ]
