"""A rename whose new name already means something beside the definition."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.importer import fresh_name
from codemods.moves import Move
from discover.code import Code
from discover.errors import Refusal
from discover.language import Occurrence
from discover.resolver import Resolver
from discover.values import PRIVATE, PUBLIC, Symbol


def stand_in_names(resolver: Resolver, move: Move) -> dict[Symbol, str]:
    """Other local names for definitions that can still be exported as NEW. Any other clash is refused."""
    new, olds = move.new, move.target.symbols
    if new is None or not move.renames_definitions:
        return {}
    names = {}
    for symbol in sorted(olds):
        clash = next(_clashes(resolver, move, symbol, new.name), None)
        if clash is None:
            continue
        if symbol.scope != PRIVATE or move.target.is_member or symbol._replace(scope=PUBLIC) not in olds:
            line = clash.code.source.position(clash.span[0])[0]
            raise Refusal(
                f"{new.name} already means something else at {clash.code.path}:{line}, so {move.target.name} cannot"
                f" take that name. Choose another, or, to switch to that {new.name}, name it as module:{new.name}."
            )
        names[symbol] = fresh_name(clash.code, new.name)
    return names


def _clashes(resolver: Resolver, move: Move, symbol: Symbol, name: str) -> Iterator[Occurrence]:
    if not move.target.is_member:
        for code in dict.fromkeys(binding.code for binding in resolver.bindings(symbol)):
            yield from _at_module_level(resolver, move, code, symbol, name)
    elif symbol.in_repository and move.target.roots[0].in_repository:
        for found in resolver.everywhere(name):
            place = found.binds or next(
                iter(resolver.symbols(found.reads if found.kind == "assignment" else None)), None
            )
            if place and len(place.path) > 1 and symbol.parent in resolver.ancestors(place.parent):
                yield found


def _at_module_level(resolver: Resolver, move: Move, code: Code, symbol: Symbol, name: str) -> Iterator[Occurrence]:
    language = resolver.language
    for found in resolver.occurrences(code, name):
        place = found.binds or (found.reads if isinstance(found.reads, Symbol) else None)
        if place is None or place.is_local or len(place.path) != 1 or resolver.reaches(place, move.target.symbols):
            continue
        if found.binds:
            is_clash = place.scope == symbol.scope
        elif language.HAS_PRIVATE:  # a free name may be any of the host's globals
            is_clash = symbol.scope == PRIVATE and found.kind != "annotation"
        else:  # a free name that is no builtin is code written ahead of the rename
            is_clash = name in language.BUILTINS
        if is_clash:
            yield found
