"""Which things in the repository a name that the user typed can mean."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from discover.generated import why_generated
from discover.language import Occurrence
from discover.names import ApiName
from discover.resolver import Resolver
from discover.values import GLOBAL, GLOBALS, PRIVATE, PUBLIC, Attr, Instance, Symbol, attribute_path

_THING, _ALIAS, _METHOD = range(3)  # the fields of `Candidates`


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
    if link.path == (resolver.default,):
        return not link.in_repository or any(step.name == name for step in resolver.chain(link))
    return link.name == name and (len(link.path) == 1 or not link.in_repository)


@lru_cache(maxsize=8)  # with --all, each of the old definitions asks for the same NEW
def candidates(resolver: Resolver, name: str) -> Candidates:
    ranks: dict[Symbol, int] = {}
    known: dict[Symbol, list[Symbol]] = {}
    for found in resolver.everywhere(name):
        for place in (*resolver.symbols(found.reads), *filter(None, [found.binds])):
            if place not in known:
                known[place] = origins(resolver, place, known) if place.name == name else []
            for origin in known[place]:
                if ranks.get(origin) != _THING and (rank := _rank(resolver, origin, found)) is not None:
                    ranks[origin] = min(rank, ranks.get(origin, rank))
    return Candidates(*(sorted(symbol for symbol in ranks if ranks[symbol] == rank) for rank in range(3)))


def _rank(resolver: Resolver, origin: Symbol, found: Occurrence) -> int | None:
    if found.kind in ("string", "keyword"):
        return None
    bindings = resolver.bindings(origin)
    if not origin.in_repository:
        on_instance = isinstance(found.reads, Attr) and any(
            isinstance(value, Instance) for value in resolver.values(found.reads.base)
        )
        if on_instance or origin.parent.name[:1].isupper() or (origin.scope == GLOBAL and len(origin.path) > 1):
            return _METHOD
        if origin.scope == GLOBAL and found.code.role == "doctest":
            return None
        return _ALIAS if why_generated(found.code.source) else _THING
    if len(origin.path) > 1:
        return _METHOD if any(binding.kind == "function" for binding in bindings) else None
    if origin.is_local or (not bindings and resolver.links(origin)):
        return None
    if not bindings:  # an import of something that is gone
        return _THING if found.kind in ("import", "export", "call") else None
    if all(why_generated(binding.code.source) or binding.kind == "other" for binding in bindings):
        return _ALIAS
    if any(binding.kind != "import" for binding in bindings):
        return _THING
    links = resolver.links(origin)
    named = [link for link in links if link.path and (len(link.path) == 1 or not link.in_repository)]
    if not named or (origin.scope == PRIVATE and any(link.parent.path for link in links)):
        # It names a module, or is a piece of some object: a constant of its own only if it is exported.
        is_piece = origin.scope == PRIVATE and all(link.path for link in links)
        return _THING if is_piece and origin in resolver.chain(origin._replace(scope=PUBLIC)) else None
    is_own = any(link.module == origin.module for link in links)
    return _THING if is_own or found.code.path != bindings[0].code.path else _ALIAS


def qualified(resolver: Resolver, api: ApiName) -> list[Symbol]:
    """The places that a name with a module, a class or both can mean, the likeliest first."""
    repository, language = resolver.snapshot.repository, resolver.language
    if api.module is not None:
        return _below(resolver, language.modules_named(repository, api.module), api.path)
    for split in range(len(api.path) - 1, 0, -1):
        modules = language.modules_named(repository, ".".join(api.path[:split]))
        places = _below(resolver, [module for module in modules if module.in_repository], api.path[split:])
        is_there = any(resolver.bindings(place) or resolver.links(place) for place in places)
        if places and (is_there or not _heads(resolver, api)):
            return places
    outside = _below(resolver, language.modules_named(repository, api.path[0]), api.path[1:])
    if api.path[0] in language.BUILTINS:
        outside = [GLOBALS.child(*api.path)]
    options = list(dict.fromkeys([*_below(resolver, _heads(resolver, api), api.path[1:]), *outside]))
    seen = [found.reads or found.binds for found in resolver.everywhere(api.name)]
    used = [place for place in options if any(resolver.reaches(expr, {place}) for expr in seen)]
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
