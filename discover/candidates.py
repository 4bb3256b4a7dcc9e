"""Which things in the repository a name that the user typed can mean."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from discover.generated import why_generated
from discover.language import Occurrence
from discover.names import ApiName
from discover.resolver import Resolver
from discover.values import DEFAULT, GLOBAL, GLOBALS, PRIVATE, PUBLIC, Attr, Instance, Symbol, attribute_path


class Candidates(NamedTuple):
    things: list[Symbol]  # module-level definitions, imports from outside, and globals
    aliases: list[Symbol]  # names that only stand for something else, or that a tool wrote
    methods: list[Symbol]


def origins(resolver: Resolver, place: Symbol, known: Mapping[Symbol, list[Symbol]] | None = None) -> list[Symbol]:
    """Follow imports and re-exports for as long as they keep the name. `known` holds earlier answers."""
    found: list[Symbol] = []
    seen = {place}
    queue = [place]
    for current in queue:
        if known and known.get(current):
            found += known[current]
            continue
        links = [link for link in resolver.links(current) if _keeps_name(resolver, link, place.name)]
        if not links:
            found.append(current)
        queue += [link for link in links if link not in seen]
        seen.update(links)
    return list(dict.fromkeys(found)) or [min(seen)]


def _keeps_name(resolver: Resolver, link: Symbol, name: str) -> bool:
    if link.name == DEFAULT:
        return not link.in_repository or any(step.name == name for step in resolver.chain(link))
    return link.name == name and (len(link.path) == 1 or not link.in_repository)


def candidates(resolver: Resolver, name: str) -> Candidates:
    ranks: dict[Symbol, int] = {}
    known: dict[Symbol, list[Symbol]] = {}
    for found in resolver.everywhere(name):
        for place in (*resolver.symbols(found.reads), *filter(None, [found.binds])):
            if place not in known:
                known[place] = origins(resolver, place, known) if place.name == name else []
            for origin in known[place]:
                if ranks.get(origin) != 0 and (rank := _rank(resolver, origin, found)) is not None:
                    ranks[origin] = min(rank, ranks.get(origin, rank))
    return Candidates(*(sorted(symbol for symbol in ranks if ranks[symbol] == rank) for rank in range(3)))


def _rank(resolver: Resolver, origin: Symbol, found: Occurrence) -> int | None:
    """The index of the field of `Candidates` that the origin belongs in."""
    if found.kind in ("string", "keyword"):
        return None
    bindings = resolver.bindings(origin)
    if not origin.in_repository:
        on_instance = isinstance(found.reads, Attr) and any(
            isinstance(value, Instance) for value in resolver.values(found.reads.base)
        )
        if on_instance or origin.parent.name[:1].isupper() or (origin.scope == GLOBAL and len(origin.path) > 1):
            return 2
        if origin.scope == GLOBAL and found.code.role == "doctest":
            return None
        return 1 if why_generated(found.code.source) else 0
    if len(origin.path) > 1:
        return 2 if any(binding.kind == "function" for binding in bindings) else None
    if origin.is_local or (not bindings and resolver.links(origin)):
        return None
    if not bindings:  # an import of something that is gone
        return 0 if found.kind in ("import", "export", "call") else None
    if all(why_generated(binding.code.source) or binding.kind == "other" for binding in bindings):
        return 1
    if all(binding.kind == "import" for binding in bindings):
        links = resolver.links(origin)
        if not any(len(link.path) == 1 or (link.path and not link.in_repository) for link in links) or (
            origin.scope == PRIVATE and any(link.parent.path for link in links)
        ):
            # It names a module, or is a piece of some object: a constant of its own only if it is exported.
            is_piece = origin.scope == PRIVATE and all(link.path for link in links)
            return 0 if is_piece and origin in resolver.chain(origin._replace(scope=PUBLIC)) else None
        is_own = any(link.module == origin.module for link in links)
        return 0 if is_own or found.code.path != bindings[0].code.path else 1
    return 0


def qualified(resolver: Resolver, api: ApiName) -> list[Symbol]:
    """The places that a name with a module, a class or both can mean, the likeliest first."""
    repository, language = resolver.snapshot.repository, resolver.language
    if api.module is not None:
        return _below(resolver, language.modules_named(repository, api.module), api.path)
    for split in range(len(api.path) - 1, 0, -1):
        modules = language.modules_named(repository, ".".join(api.path[:split]))
        if places := _below(resolver, [module for module in modules if module.in_repository], api.path[split:]):
            if any(resolver.bindings(place) or resolver.links(place) for place in places) or not _heads(resolver, api):
                return places
    places = _below(resolver, _heads(resolver, api), api.path[1:])
    outside = _below(resolver, language.modules_named(repository, api.path[0]), api.path[1:])
    if api.path[0] in language.BUILTINS:
        outside = [GLOBALS.child(*api.path)]
    options = list(dict.fromkeys([*places, *outside]))
    used = [
        place
        for place in options
        if any(resolver.reaches(one.reads or one.binds, {place}) for one in resolver.everywhere(api.name))
    ]
    return used or [place for place in options if place.in_repository][:1] or options[:1]


def _heads(resolver: Resolver, api: ApiName) -> list[Symbol]:
    return candidates(resolver, api.path[0]).things


def _below(resolver: Resolver, owners: list[Symbol], path: tuple[str, ...]) -> list[Symbol]:
    places = []
    for owner in owners:
        found = resolver.symbols(attribute_path(owner, path))
        # A member that does not exist yet still has a place, in its class.
        holders = [] if found else resolver.values(attribute_path(owner, path[:-1]))
        places += found or [holder.child(path[-1]) for holder in holders if isinstance(holder, Symbol)]
    return list(dict.fromkeys(places))
