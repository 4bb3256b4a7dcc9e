"""Whether each name in a rewrite means something, means what it did, and is harmless."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from discover.model.occurrences import Occurrence, Role
from discover.symbols import Symbol
from discover.syntax.nodes import contains


def undefined(passage: Passage) -> set[str]:
    resolver = passage.resolver
    known = resolver.language.BUILTINS

    def is_missing(place: Symbol) -> bool:
        # A member may be set anywhere, but a module's own names can all be seen.
        return all(
            len(step.path) == 1
            and not step.is_outside
            and not resolver.bindings(step)
            and not (step.is_global and step.name in known)
            for step in resolver.chain(place)
        )

    places = (
        (found, resolver.symbols(found.reads or found.binds)) for found in passage.names if found.role is not Role.KEY
    )
    return {passage.word(found) for found, symbols in places if symbols and all(map(is_missing, symbols))}


def problems(unit: Unit, before: Passage, after: Passage) -> Iterator[str]:
    yield from (f"`{name}` is not defined" for name in sorted(undefined(after) - undefined(before)))
    yield from (f"`{name}` is read before it has a value" for name in sorted(_early(after) - _early(before)))
    hidden = (_free(before) - _free(after)) & (after.bound - before.bound)
    yield from (f"it hides the outer `{name}` behind a local of that name" for name in sorted(hidden))
    for name in _dangerous(unit, after) - _dangerous(unit, before):
        yield f"it adds `{name}`, which runs code, starts a process or reaches the network"


def _free(passage: Passage) -> set[str]:
    read = (found.reads for found in passage.names if found.variable)
    return {place.name for place in read if isinstance(place, Symbol) and not place.is_local}


def _early(passage: Passage) -> set[str]:
    """The locals that are read before, or in, the first thing that binds them."""
    names = set()
    for found in passage.names:
        if found.variable and isinstance(found.reads, Symbol) and found.reads.is_local:
            bindings = passage.resolver.bindings(found.reads)
            parts = [passage.reading.part(one.file, one.declaration) for one in bindings]
            is_assigned = bindings and all(part and part.kind == "assignment" for part in parts)
            if is_assigned and all(one.declaration.end_byte > found.start for one in bindings):
                names.add(passage.word(found))
    return names


def _dangerous(unit: Unit, passage: Passage) -> Counter[str]:
    # The API itself may well be a network call, and imports are judged by where they lead.
    api = [one for move in unit.moves for one in (*passage.olds(move), *passage.news(move))]
    exempt = [*(one.whole or one.node for one in api), *passage.imports]
    new_modules = {move.new.module for move in unit.moves if move.new and move.new.is_outside}
    return Counter(
        name
        for found in passage.names
        if not any(contains(node, found.node) for node in exempt)
        and (
            found.role is Role.CALL
            or not new_modules & {name.partition(".")[0] for name in _full_names(passage, found)}
        )
        for name in _full_names(passage, found)
        if passage.reading.DANGEROUS.match(name)
    )


def _full_names(passage: Passage, found: Occurrence) -> list[str]:
    resolver = passage.resolver
    if found.reads is None:
        return [passage.word(found)] if found.role in (Role.UNKNOWN, Role.LABEL) else []
    places = [step for place in resolver.symbols(found.reads) for step in resolver.chain(place)]
    outside = [".".join(filter(None, (place.module, *place.path))) for place in places if not place.is_readable]
    return outside[-1:] if places else [passage.file.spelling(found.whole or found.node)]
