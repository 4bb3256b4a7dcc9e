"""Every occurrence of a named argument: the keys that get to the callee, and those with which it takes them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from discover.graphs import grouped, reachable, unique
from discover.model.bags import KEYWORDS, End, Fate, Given, Key, Place
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.resolve import builds
from discover.resolve.bags import Ways
from discover.resolve.callees import Callee
from discover.resolve.fields import signatures_of
from discover.resolve.inlets import Inlets, inlets
from discover.resolve.overrides import overriding
from discover.resolve.points import Member, Point, Slot, is_within_function
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

_MOST_POSITIONS = 8
_SEVERAL = Doubt(Cause.CONVENTION, "several of the call's objects have the key, and the callee cannot be read")
_OTHER_SOURCE = Doubt(Cause.CONVENTION, "it is shared with code that the callee hands its argument to")


def entrances(ways: Ways, functions: Iterable[Symbol]) -> list[Slot]:
    places: Iterable[Place] = [KEYWORDS] if ways.language.HAS_KEYWORDS else range(_MOST_POSITIONS)
    return [Slot(function, place) for function in functions if function.is_editable for place in places]


def takes(ways: Ways, entrance: Slot) -> bool:
    """Whether the definition has the name here."""
    below = {Slot(override, entrance.place) for override in overriding(ways.resolver, entrance.function)}
    points = ways.inside([entrance], lambda point: point in below or is_filled_by_position(ways, point))
    return any(isinstance(point, Key | Member) for point in points)


def is_filled_by_position(ways: Ways, given: Point) -> bool:
    """Whether it is a call that fills the parameter without naming it, so that no keyword can."""
    if not isinstance(given, Given) or given.place != KEYWORDS:
        return False
    call = ways.resolver.language.call_at(given.file, given.callee)
    count = sum(not (argument.keyword or argument.spread) for argument in call.arguments) if call else 0
    functions = [point.function for point in ways.next(given) if isinstance(point, Slot)]
    signatures = [signature for function in functions for signature in signatures_of(ways.resolver, function)]
    return any(parameter.name == ways.name for one in signatures for parameter in one.positional[:count])


class Search:
    """The occurrences of the name, and the ways of their bags."""

    def __init__(self, resolver: Resolver, callee: Callee, name: str, new: str | None) -> None:
        self.resolver, self.name = resolver, name
        self.ways = Ways(resolver, callee, name)
        files = resolver.files_holding([name])
        self.copies = builds.copies(resolver, callee.target, files)
        own_files = (file for file in files if file not in self.copies)
        self.occurrences = [occurrence for file in own_files for occurrence in resolver.occurrences(file, name)]
        self.renamed = Ways(resolver, callee, new) if new else None
        own = entrances(self.ways, callee.entrances)
        self.taking = [slot for slot in own if takes(self.ways, slot)]
        self.taking_new = [slot for slot in own if self.renamed and takes(self.renamed, slot)]
        self.places = {slot.place for slot in (*self.taking, *self.taking_new)}

    def occurrence(self, key: Key) -> Occurrence:
        whole = self.resolver.language.occurrence(key.file, key.start, key.start + len(self.name.encode()))
        return whole.also if whole.also and whole.also.spell.startswith("{}:") else whole

    def is_door(self, point: Point) -> bool:
        """An object at a position where the definition does not look for the key is no options object."""
        is_in_place = isinstance(point, Slot) and (not self.places or point.place in self.places)
        return is_in_place and self.ways.is_entrance(point)

    @cached_property
    def _keyed(self) -> dict[Point, None]:
        starts = (start for occurrence in self.occurrences for start in self.ways.start_at(occurrence))
        return dict.fromkeys(self.ways.ahead(starts))

    @cached_property
    def inlets(self) -> Inlets:
        doors = [
            point
            for point in (*self.taking, *self.taking_new, *self._keyed)
            if isinstance(point, Slot) and self.is_door(point)
        ]
        return inlets(self.ways, {door.place for door in doors})

    @cached_property
    def forwarding_names(self) -> set[str]:
        """The callee's, and those of the functions that hand their argument to it."""
        return {self.ways.callee.target.name, *(function.name for function in self.inlets.functions)}

    def lacks_key(self, point: Point) -> bool:
        """Whether it is only merged with a bag that has the key. It may then go anywhere else."""
        return not (self.inlets.unknown or self.inlets.members or point in self._keyed)

    @cached_property
    def outside(self) -> list[Point]:
        """All that the keys reach, without entering the callee."""
        return self.ways.ahead([*self._keyed, *self.inlets.holders])


class Region:
    """The points at which the key changes its name, and what stands in the way.

    `opened` has the entrances behind which the name changes too. Behind the others, both names are good.
    """

    def __init__(self, search: Search, opened: Collection[Slot]) -> None:
        self.search, self.ways = search, search.ways
        ways = self.ways
        self.downstream = dict.fromkeys(ways.inside(opened))
        points = unique([*(point for point in search.outside if not ways.is_entrance(point)), *self.downstream])
        self._before = grouped((after, point) for point in points for after in ways.next(point))
        self.doors = [point for point in search.outside if isinstance(point, Slot) and search.is_door(point)]
        doors: list[Point] = [*self.doors]
        self.upstream = dict.fromkeys(reachable(doors, lambda point: self._before.get(point, ())))
        self._certain = set(reachable(doors, self._certainly_before))
        members = [point for point in self.downstream if isinstance(point, Member)]
        self.members = [member.symbol for member in members]
        starts: list[Point] = [one for one in (*self.upstream, *self.downstream) if not isinstance(one, End | Member)]
        self.points = dict.fromkeys(reachable([*starts, *self._own_tables()], self._beside))

    def _own_tables(self) -> list[Point]:
        """The `propTypes` of a component that the callee hands its props to."""
        givers = (before for point in self.downstream for before in self._before.get(point, ()))
        return [
            giver for giver in givers if isinstance(giver, Given) and giver.is_own and giver not in self.ways.guesses
        ]

    def _certainly_before(self, point: Point) -> list[Point]:
        return [before for before in self._before.get(point, ()) if before not in self.ways.guesses]

    def _after(self, point: Point) -> list[Point]:
        return [] if self.ways.is_entrance(point) and point not in self.downstream else self.ways.next(point)

    def _beside(self, point: Point) -> list[Point]:
        """A copy of the object, and the defaults that it is merged with."""
        is_near = is_within_function(point) or (isinstance(point, Given) and point.is_own)
        neighbours = [*self._after(point), *self._before.get(point, ())] if is_near else []
        return list(filter(is_within_function, neighbours))

    def parts(self) -> Iterator[list[Point]]:
        """The sets of points that have to agree on the name."""
        seen: set[Point] = set()

        def neighbours(point: Point) -> list[Point]:
            near = [*self._after(point), *self._before.get(point, ())]
            return [other for other in near if other in self.points and not self.ways.is_entrance(other)]

        for point in self.points:
            if point not in seen and not self.ways.is_entrance(point):
                part = list(reachable([point], neighbours))
                seen.update(part)
                yield part

    def findings(self, part: list[Point], are_calls_certain: bool) -> list[Finding]:
        """`are_calls_certain`: nothing is going to be edited, so it does not matter where else an object goes."""
        keys = [point for point in part if isinstance(point, Key)]
        doubt = None if are_calls_certain or not keys else next(self._leaks(self._carrying(part, keys)), None)
        is_certain = any(point in self._certain or point in self.downstream for point in part)
        guesses = [self.ways.guesses[point] for point in part if point in self.ways.guesses and not is_certain]
        return [self._finding(key, doubt, guesses) for key in keys]

    def _carrying(self, part: list[Point], keys: list[Key]) -> list[Point]:
        """In `send(ttl=1, **rest)` it does not matter to the keyword where else `rest` goes."""
        bags = (self.ways.language.bag_of(self.search.occurrence(key)) for key in keys)
        if not all(bag and bag.is_inline for bag in bags):
            return part
        ahead = set(self.ways.ahead(keys))
        return [point for point in part if point in ahead]

    def _finding(self, key: Key, leak: Doubt | None, guesses: list[tuple[Occurrence, Doubt]]) -> Finding:
        """`guesses`: the calls that its part hangs on, if none is certain."""
        occurrence, ways = self.search.occurrence(key), self.ways
        reason = "the definition" if key in self.downstream else f"given to {ways.callee.target.name}"
        use = Finding(occurrence, Match.USE, reason)
        own = [ways.guesses[point] for point in ways.ahead([key]) if point in ways.guesses and point in self.upstream]
        if not (guesses := own or guesses):
            doubt = leak or self._rival(key)
            return use.doubted(doubt) if doubt else use
        # The user's word on a receiver can decide only a key that hangs on nothing else.
        name, doubt = guesses[0]
        is_decisive = len(guesses) == 1 and name.file is key.file and key not in self._certain and not leak
        occurrence = occurrence._replace(receiver=name.receiver if is_decisive else None)
        return use._replace(occurrence=occurrence).doubted(doubt)

    def _leaks(self, part: list[Point]) -> Iterator[Doubt]:
        for point in part:
            if point in self.downstream or point in self.ways.guesses or self.search.lacks_key(point):
                continue
            for after in (after for after in self._after(point) if after not in self.points):
                yield from filter(None, map(self._harm, self.ways.ahead([after])))

    def _harm(self, point: Point) -> Doubt | None:
        match point:
            case End(fate, where):
                return Doubt(Cause.LEAK, f"its object {fate.value}, at {where}")
            case Key() if point not in self.points:
                reader = self.search.occurrence(point)
                if reader.role is Role.PARAMETER:
                    reason = f"it may also be for the function at {reader.where}, which needs a rule of its own"
                    return Doubt(Cause.LEAK, reason, is_shared=True)
                return Doubt(Cause.LEAK, f"it is also read by other code, at {reader.where}")
            case Member(symbol) if not symbol.is_anonymous and symbol not in self.members:
                return Doubt(Cause.LEAK, f"its object is also a {symbol.parent.name}, which has this key")
        return None

    @cached_property
    def _places(self) -> dict[object, list[Place]]:
        calls = (point for point in self.upstream if isinstance(point, Given) and self._has_key_before(point))
        direct = (call for call in calls if any(map(self.search.is_door, self.ways.next(call))))
        return grouped(((call.file, call.callee), call.place) for call in direct)

    def _has_key_before(self, call: Point) -> bool:
        earlier = reachable([call], lambda point: self._before.get(point, ()))
        return any(isinstance(point, Key) for point in earlier)

    def _rival(self, key: Key) -> Doubt | None:
        if self.search.places or self.ways.language.HAS_KEYWORDS:
            return None
        calls = (point for point in self.ways.ahead([key]) if isinstance(point, Given))
        return _SEVERAL if any(len(self._places.get((call.file, call.callee), ())) > 1 for call in calls) else None

    def ends_inside(self) -> list[End]:
        """Where the callee's own argument gets out of sight. A declared type keeps track of what is merely stored."""
        ends = (point for point in self.downstream if isinstance(point, End))
        return [end for end in ends if not (self.members and end.fate is Fate.LOST)]

    def intruders(self) -> Iterator[Finding]:
        """The keys that others give to a function which the callee hands its argument to."""
        # Where a declared type has the key, a function that is not seen to look for it hardly does.
        keys: list[Point] = [point for point in self.points if isinstance(point, Key)]
        reading = set(reachable(keys, lambda point: self._before.get(point, ())))
        read = dict.fromkeys(self._given_by_others(point for point in self.points if point in reading))
        for key in read if self.members else self._given_by_others(self.points):
            doubt = _OTHER_SOURCE._replace(is_remote=key not in read)
            yield Finding(self.search.occurrence(key), Match.USE, "").doubted(doubt)

    def _given_by_others(self, points: Iterable[Point]) -> Iterator[Key]:
        others = (before for point in points for before in self._before.get(point, ()) if before not in self.points)
        for point in reachable(others, lambda point: [] if point in self.points else self._before.get(point, ())):
            near = reachable([point], self._beside) if point not in self.points else ()
            yield from (key for key in near if isinstance(key, Key) and key not in self.points)
