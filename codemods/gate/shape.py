"""Whether a rewrite still is, to the code around it, what its unit was."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from discover.model.occurrences import Role
from discover.symbols import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


def problems(unit: Unit, before: Passage, after: Passage, statements: list[Node]) -> Iterator[str]:
    old = before.reading.heading(before.file, unit.node)
    if old is None:
        yield from _bindings(before, after)
    elif len(statements) > 1 or (new := after.reading.heading(after.file, statements[0])) is None:
        yield "it changes something outside its unit: give the one function, and nothing before or after it"
    else:
        name = before.file.spelling(old.name)
        if name != after.file.spelling(new.name):
            yield f"the function's name has to stay `{name}`"
        elif _outside(unit, before, unit.node, old.end) != _outside(unit, after, statements[0], new.end):
            yield f"the parameters, decorators and modifiers of {name} have to stay as they are"
        if old.is_generator != new.is_generator or old.is_async > new.is_async:
            yield f"{name} would be another kind of function to its callers"
        elif new.is_async > old.is_async and (new.is_generator or not new.is_called_by_name):
            yield f"{name} cannot become async, because what calls it cannot be made to wait"
        elif new.is_async > old.is_async and not re.search(rb"await|async", after.file.text[new.end : after.end]):
            yield f"{name} becomes async, and awaits nothing"
    yield from (_faults(after) - _faults(before))


def _outside(unit: Unit, passage: Passage, statement: Node, end: int) -> list[str]:
    """The tokens up to the last parameter. A decorator, a default or a type that uses the API is left out."""
    uses = [one for move in unit.moves for one in (*passage.olds(move), *passage.news(move)) if one.start < end]
    wholes = [one.whole.parent if one.role is Role.CALL and one.whole else one.whole for one in uses]
    return [
        passage.file.spelling(token)
        for token in passage.tokens(statement)
        if token.start_byte < end
        and not any(whole and whole.start_byte <= token.start_byte < whole.end_byte for whole in wholes)
    ]


def _bindings(before: Passage, after: Passage) -> Iterator[str]:
    """A statement shares its scope with the rest of the file."""

    def shared(passage: Passage) -> set[tuple[str, ...]]:
        return {
            found.binds.path
            for found in passage.names
            if found.binds and not found.binds.is_local and found.role not in (Role.KEY, Role.IMPORT, Role.MODULE)
        }

    def exported(passage: Passage) -> set[Symbol]:
        places = (passage.file.module.child(*path) for path in shared(before))
        return {place for place in places if passage.resolver.bindings(place)}

    lost = (shared(before) - shared(after)) | {place.path for place in exported(before) - exported(after)}
    yield from (f"it no longer defines or exports `{'.'.join(path)}`" for path in sorted(lost))
    for name in sorted({path[-1] for path in shared(after) - shared(before)}):
        if any(one.binds or one.variable for one in before.resolver.occurrences(before.file, name)):
            yield f"it changes something outside its unit: the file already uses the name `{name}`"
    if _count_functions(after) > _count_functions(before):
        yield "it changes something outside its unit: it defines another function"


def _count_functions(passage: Passage) -> int:
    headings = (passage.reading.heading(passage.file, node) for node in passage.nodes)
    return len({one.end for one in headings if one and one.is_called_by_name})


def _faults(passage: Passage) -> Counter[str]:
    return Counter(fault for node in passage.nodes for fault in passage.reading.faults(passage.file, node))
