"""What the docs of a function say about a named argument: its entries, and the types that they give its bag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from discover.graphs import unique
from discover.model.bags import Place
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.resolve.arguments import Search
from discover.resolve.points import Point, Slot
from discover.symbols import Symbol


def entries(search: Search, points: Iterable[Point]) -> Iterator[Occurrence]:
    language, name = search.ways.language, search.name
    found = []
    for binding, place in _parameters(search, points):
        found += [(binding.file, start) for start in language.documented(binding, place, name)]
        for declared in _types(search, binding, place):
            if file := search.resolver.file(declared.module):
                found += [(file, start) for start in language.documented_in_type(file, declared.name, name)]
    for file, start in unique(found):
        yield Occurrence(file, file.at(start, start + 1), start, start + len(name.encode()), Role.COMMENT)


def members(search: Search, points: Iterable[Point]) -> list[Symbol]:
    """The key, in the types that code declares."""
    types = (declared for parameter in _parameters(search, points) for declared in _types(search, *parameter))
    return [key for declared in types if search.resolver.bindings(key := declared.child(search.name))]


def _parameters(search: Search, points: Iterable[Point]) -> list[tuple[Binding, Place]]:
    slots = (point for point in points if isinstance(point, Slot) and point.function.is_editable)
    return [(binding, slot.place) for slot in slots for binding in search.resolver.bindings(slot.function)]


def _types(search: Search, binding: Binding, place: Place) -> list[Symbol]:
    resolver = search.resolver
    named = (one for expr in search.ways.language.documented_types(binding, place) for one in resolver.symbols(expr))
    return unique(step for symbol in named for step in resolver.chain(symbol) if step.is_editable and step.path)
