"""What whoever rewrites a unit has to know: a model is sent it, and a plan carries it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.compatibility import signatures
from codemods.fix import Unfixable
from codemods.gate.describing import definition_of, imports_of
from codemods.gate.marks import Code, uses_of
from codemods.gate.reading import reading_for
from codemods.gate.rewrites import offered
from codemods.gate.slices import Slice, slice_of
from codemods.gate.units import Unit, statement_around, with_plain_line_ends
from codemods.imports.importer import reach
from codemods.resolved import ResolvedRule
from codemods.sites import Policy
from discover.model.occurrences import Occurrence, Role
from discover.resolve.doubles import catches
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import contains, enclosing
from discover.syntax.parsed_file import ParsedFile

SMALL_FILE_BYTES = 4000
MAX_CLASS_BYTES = 12_000
MAX_RELATED = 20


class Excerpt(NamedTuple):
    """A function, or a top-level or class-level statement, as the overlay has it."""

    path: str
    start: int  # bytes of the file's text
    end: int
    line: int
    text: str  # from the start of its first line, with plain line ends
    why: str


class Api(NamedTuple):
    old: str
    new: str  # empty if it has no replacement
    note: str
    old_definitions: tuple[str, ...]  # signature and documentation, of each overload
    new_definitions: tuple[str, ...]
    imports: tuple[str, ...]  # the statements that the rule names


class Context(NamedTuple):
    language: str
    version: str  # as the project declares it, if it does
    apis: tuple[Api, ...]
    new_names: tuple[str, ...]  # how the unit's file reaches each NEW. The import is added for a rewrite that uses it
    imports: str  # the file's own
    surroundings: str  # the whole file if it is small, or else the class around the unit
    related: tuple[Excerpt, ...]  # the rest of the unit's slice, which a rewrite may have to change as well
    omitted: int  # how many more of those there are, past the limit or outside the scope


def context_of(resolver: Resolver, unit: Unit, policy: Policy) -> Context:
    others = reach_of(resolver, unit, any(use.move is None or _begins_to_wait(resolver, use.move) for use in unit.uses))
    allowed = [one for one in others if policy.in_scope(one.path) and one.path not in policy.held_files][:MAX_RELATED]
    return Context(
        resolver.registration.title,
        reading_for(resolver.name).declared_version(resolver.project, unit.file.path),
        tuple(api for move in unit.moves for api in _apis(resolver, move)),
        tuple(_new_names(resolver, unit)),
        imports_of(resolver, unit.file),
        _surroundings(resolver, unit),
        tuple(allowed),
        len(others) - len(allowed),
    )


def reach_of(resolver: Resolver, unit: Unit, may_wait: bool = True) -> list[Excerpt]:
    """The unit's slice beyond the unit. `may_wait` takes in the callers that would have to, if it became async."""
    found = slice_of(resolver, (use.found for use in unit.uses))
    for use in unit.uses if may_wait else ():
        found.add_waiting(use.found)
    for use in unit.uses:
        for other in uses_of(resolver, use.move.target.root) if use.move else ():
            double, call = (other, use.found) if other.role is Role.PATCH else (use.found, other)
            if double.role is Role.PATCH and call.role is Role.CALL and catches(resolver, double, call):
                found.marks.setdefault(Code(other.file, other.node), "a mock and its calls move together")
    for other in _named_in_note(resolver, unit):
        found.marks.setdefault(Code(other.file, other.node), "the rule's note names what it calls")
    return _excerpts(found, unit)


def _named_in_note(resolver: Resolver, unit: Unit) -> Iterator[Occurrence]:
    """The file's uses of a library's function that goes with OLD: "root.unmount() replaces unmountAt(node)"."""
    notes = " ".join(variant.rule.note for move in unit.moves for variant in move.variants)
    apis = {name for move in unit.moves for name in (move.target.name, move.new_name)}
    for word in sorted(set(re.findall(r"(\w+)\(", notes)) - apis):
        for found in resolver.occurrences(unit.file, word):
            steps = (step for symbol in resolver.symbols(found.reads) for step in resolver.chain(symbol))
            if not found.role.passes_on and any(step.is_outside and not step.is_global for step in steps):
                yield found


def _begins_to_wait(resolver: Resolver, move: ResolvedRule) -> bool:
    old, new = signatures(resolver, move.target.root), signatures(resolver, move.new) if move.new else []
    return any(one.is_async for one in new) and not any(one.is_async for one in old)


def _excerpts(found: Slice, unit: Unit) -> list[Excerpt]:
    places: dict[tuple[ParsedFile, Node], str] = {}
    for (file, node), why in found.marks.items():
        around = statement_around(unit.language, file, node)
        if around is not None and not (file is unit.file and contains(unit.node, around)):
            places.setdefault((file, around), why)
    outermost = (
        _excerpt(Unit(unit.language, file, node, ()), why)
        for (file, node), why in places.items()
        if not any(other is file and outer != node and contains(outer, node) for other, outer in places)
    )
    return sorted(outermost, key=lambda one: (one.path != unit.file.path, one.path, one.start))


def _excerpt(place: Unit, why: str) -> Excerpt:
    start, end = place.file.span_of(place.node)
    return Excerpt(place.file.path, start, end, place.file.source.position(start)[0], place.text, why)


def _apis(resolver: Resolver, move: ResolvedRule) -> Iterator[Api]:
    old = tuple(definition_of(resolver, move.target.root))
    for variant in move.variants:
        rule, new = variant.rule, tuple(definition_of(resolver, variant.new)) if variant.new else ()
        yield Api(rule.old_text, rule.new_text or "", rule.note, old, new, tuple(rule.imports))


def _new_names(resolver: Resolver, unit: Unit) -> Iterator[str]:
    for use in {id(use.move): use for use in unit.uses if use.move}.values():
        assert use.move is not None
        if use.move.target.is_member and use.move.new_name:
            yield f".{use.move.new_name}"
            continue
        for what in offered(resolver, use.move):
            with suppress(Unfixable):
                yield ".".join([reach(resolver, use.found, what).text, *what.members])


def _surroundings(resolver: Resolver, unit: Unit) -> str:
    if len(unit.file.text) <= SMALL_FILE_BYTES:
        return with_plain_line_ends(unit.file.spelling(unit.file.root))
    outer = enclosing(unit.node, reading_for(resolver.name).SCOPES)
    is_short = outer is not None and outer.end_byte - outer.start_byte <= MAX_CLASS_BYTES
    return with_plain_line_ends(unit.file.spelling(outer)) if is_short else ""
