"""What OLD and NEW are, in one language."""

from __future__ import annotations

from typing import NamedTuple

from discover.candidates import candidates, origins, qualified
from discover.errors import Refusal
from discover.families import family
from discover.names import ApiName
from discover.resolver import Resolver
from discover.values import DEFAULT, GLOBALS, OUTSIDE, PRIVATE, PUBLIC, Symbol


class Target(NamedTuple):
    """The old API."""

    name: str
    roots: tuple[Symbol, ...]
    symbols: frozenset[Symbol]  # the roots with their exports and overrides
    is_member: bool
    is_default: bool  # a default export, which has no name to search for
    successors: frozenset[Symbol] = frozenset()  # NEW, where it is so far only another name for OLD


def is_member(resolver: Resolver, symbol: Symbol) -> bool:
    if symbol.in_repository:
        return len(symbol.path) > 1
    owner = symbol.parent
    return bool(owner.path) and (owner.name[:1].isupper() or owner.name == (owner.parent.name or owner.module))


def target_of(resolver: Resolver, roots: tuple[Symbol, ...], known: frozenset[Symbol] = frozenset()) -> Target:
    symbols = {*roots, *known}
    member = is_member(resolver, roots[0])
    for root in roots:
        if member:
            symbols |= family(resolver, root)
        elif root.scope == PRIVATE and root in resolver.chain(exported := root._replace(scope=PUBLIC)):
            symbols.add(exported)
    return Target(roots[0].name, roots, frozenset(symbols), member, roots[0].path == (resolver.default,))


def old_symbols(resolver: Resolver, api: ApiName, new: ApiName | None, take_all: bool) -> list[Symbol]:
    if api.is_bare:
        found = _bare(resolver, api.name, new.name if new else "")
        if new is not None and new.name == api.name:  # it moves to another module, where NEW has its name too
            moved = {step for place in _new_places(resolver, new) for step in resolver.chain(place)}
            found = [symbol for symbol in found if symbol not in moved]
    else:
        found = [origin for place in qualified(resolver, api) for origin in _defining(resolver, place)]
    distinct: list[Symbol] = []
    for symbol in found:
        if not any(symbol in target_of(resolver, (other,)).symbols for other in distinct):
            distinct.append(symbol)
    if len(distinct) > 1 and not take_all:
        options = "".join(f"\n  {resolver.describe(symbol)}" for symbol in distinct)
        raise Refusal(
            f"{api} fits {len(distinct)} different things. Name one, or pass --all to take them all:{options}"
        )
    return distinct


def _or_private(resolver: Resolver, place: Symbol) -> Symbol:
    """`module:name` also means a name that the module defines without exporting it under that name."""
    own = place._replace(scope=PRIVATE)
    return own if place.scope == PUBLIC and not resolver.bindings(place) and resolver.bindings(own) else place


def _new_places(resolver: Resolver, api: ApiName) -> list[Symbol]:
    return [_or_private(resolver, place) for place in qualified(resolver, api)]


def _defining(resolver: Resolver, place: Symbol) -> list[Symbol]:
    place = _or_private(resolver, place)
    if place.path == (resolver.default,):
        return [place]
    found = origins(resolver, place)
    if not place.in_repository or any(origin.in_repository for origin in found):
        return [origin for origin in found if origin.in_repository == place.in_repository] or found
    # Naming the repository's own module means its own name for the thing, even if that comes from outside.
    inside = [step for step in resolver.chain(place) if step.in_repository and resolver.bindings(step)]
    return inside[-1:] or found[:1]


def _bare(resolver: Resolver, name: str, new_name: str) -> list[Symbol]:
    found = candidates(resolver, name)
    if found.things:
        return found.things
    # Once a function has been renamed, a second run must not go on to a method that is spelled the same.
    if new_name and new_name != name and candidates(resolver, new_name).things:
        return [method for method in found.methods if resolver.bindings(method.renamed(new_name))]
    return found.aliases or [method for method in found.methods if method.in_repository] or found.methods


def exists(resolver: Resolver, symbol: Symbol) -> bool:
    return any(resolver.bindings(step) or step.scope == OUTSIDE for step in resolver.chain(symbol))


def new_symbol(resolver: Resolver, api: ApiName, old_api: ApiName, old: Symbol, on_receiver: bool) -> Symbol:
    """NEW's place, which is empty in a rename. `on_receiver`: a bare NEW is a member where OLD is one."""
    if api.module == old_api.module and not api.is_bare and not old_api.is_bare and api.path[:-1] == old_api.path[:-1]:
        return _beside(resolver, old, api.name, old_api)
    if api.module == old_api.module and api.path[: len(old_api.path)] == old_api.path:
        return old.child(*api.path[len(old_api.path) :])
    if not api.is_bare:
        places = _new_places(resolver, api)
        if len(places) != 1:
            options = "".join(f"\n  {resolver.describe(place)}" for place in places)
            raise Refusal(
                f"{api} fits {len(places)} things in {resolver.language.TITLE}. Write it as module:name.{options}"
            )
        return _beside(resolver, old, api.name) if _is_beside(places[0], old) else places[0]
    if is_member(resolver, old) and on_receiver:
        return _beside(resolver, old, api.name)
    defined = [symbol for symbol in candidates(resolver, api.name).things if _is_available(resolver, symbol, old)]
    nearest = [symbol for symbol in defined if symbol.module == old.module] or defined
    if len(nearest) > 1:
        options = "".join(f"\n  {resolver.describe(symbol)}" for symbol in nearest)
        raise Refusal(f"{api} fits {len(nearest)} different things. Name one:{options}")
    if nearest:
        return nearest[0]
    return Symbol(old.module, (api.name,), old.scope) if is_member(resolver, old) else old.renamed(api.name)


def _is_beside(new: Symbol, old: Symbol) -> bool:
    return (new.module, new.path[:-1], new.in_repository) == (old.module, old.path[:-1], old.in_repository)


def _beside(resolver: Resolver, old: Symbol, name: str, typed: ApiName | None = None) -> Symbol:
    options = [old.renamed(name), *(cls.child(name) for cls in resolver.ancestors(old.parent)[1:] if cls.in_repository)]
    if old.scope == PRIVATE:
        options.append(old.renamed(name)._replace(scope=PUBLIC))
    if typed is not None:  # OLD may have been named through a package that exports NEW from elsewhere
        options += qualified(resolver, typed._replace(path=(*typed.path[:-1], name)))[:1] if old.in_repository else []
    return next((option for option in options if exists(resolver, option)), options[0])


def _is_available(resolver: Resolver, symbol: Symbol, old: Symbol) -> bool:
    """Whether it is defined in the repository, where others could import it."""
    bindings = resolver.bindings(symbol)
    if not symbol.in_repository or not bindings:
        return False
    if all(binding.kind == "import" for binding in bindings) and old in resolver.chain(symbol):
        return False  # `import old as new` becomes redundant in a rename
    if symbol.module == old.module:
        return True
    exported = (symbol._replace(scope=PUBLIC), Symbol(symbol.module, (DEFAULT,)), GLOBALS.child(symbol.name))
    return bindings[0].code.role != "notebook" and any(symbol in resolver.chain(place) for place in exported)
