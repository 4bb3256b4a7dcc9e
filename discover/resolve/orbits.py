"""All that ever has a declared type, where that can be seen. Nothing else can pass for it, or be taken for it."""

from __future__ import annotations

from typing import NamedTuple

from discover.graphs import reachable
from discover.model.bags import Declared, End, Fate, Given, Held, Key, Typing
from discover.model.occurrences import Occurrence
from discover.resolve import flows
from discover.resolve.bags import Ways
from discover.resolve.inlets import Source, inlets_of
from discover.resolve.points import Holder, Member, Point, Slot
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


class Orbit(NamedTuple):
    ways: Ways
    points: frozenset[Point]

    def meets(self, key: Occurrence) -> bool:
        ways = self.ways
        members = (Member(member) for member in (key.binds, *ways.resolver.symbols(key.reads)) if member)
        onward = reachable(ways.start_at(key), ways.next)
        own = (Key(key.file, key.start), *members, *(point for point in onward if not isinstance(point, End)))
        return not self.points.isdisjoint(own)


def orbit_of(ways: Ways, declared: Symbol) -> Orbit | None:
    """None if such an object may come from anywhere, or go anywhere."""
    sources = _having(ways, declared)
    if sources is None:
        return None
    found = inlets_of(ways, sources)
    if found.unknown or found.escapes or any(_has_unseen_calls(ways.resolver, one) for one in found.functions):
        return None
    points = [*ways.inside([*sources, *found.holders, *found.expressions]), *map(Member, found.members)]
    fates = {point.fate for point in points if isinstance(point, End)}
    is_open = fates - {Fate.SHOWN} or any(point in ways.guesses for point in points)
    return None if is_open else Orbit(ways, frozenset(points))


def _having(ways: Ways, declared: Symbol) -> list[Source] | None:
    """The parameters, variables and results that are declared with the type, or with one that is made of it."""
    resolver = ways.resolver
    sources: list[Source] = []
    types = [declared]
    for own in types:
        for read in (read for read in flows.reads_of(resolver, own) if not read.role.is_prose or read.whole):
            typings = _typings(ways, read)
            if typings is None:
                return None
            for typing in typings:
                match typing:
                    case Declared(Symbol() as derived):
                        types += [] if derived in types else [derived]
                    case Held(Symbol() as holder, is_result):
                        sources.append(Holder(holder, is_result))
                    case Given(place=place, component=Symbol() as function):
                        sources.append(Slot(function, place))
                    case _:
                        return None
    return sources


def _typings(ways: Ways, read: Occurrence) -> list[Typing] | None:
    if read.role.passes_on:
        return None if _renames(read) else []
    return ways.language.typed_by(read.file, read.whole or read.node)


def _renames(read: Occurrence) -> bool:
    return read.assigned_to is not None and read.assigned_to.name != read.word


def _has_unseen_calls(resolver: Resolver, function: Symbol) -> bool:
    """As a default export, through a variable, or on a receiver whose type is not known."""
    is_default = resolver.reaches(function.whole_module.child(resolver.default or ""), {function}) is not None
    reads = flows.reads_by_any_name(resolver, function)
    aliases = ((read.role, read.assigned_to) for read in reads if _renames(read) and read.assigned_to)
    if is_default or any(not role.passes_on or resolver.is_default(alias) for role, alias in aliases):
        return True
    names = {function.name, *(read.word for read in reads)}
    return any(read.reads and not resolver.symbols(read.reads) for name in names for read in resolver.everywhere(name))
