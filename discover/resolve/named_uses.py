"""The uses of a named argument, in the groups that have to change together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover.graphs import reachable, unique
from discover.model.bags import End, Fate, Given, Key
from discover.model.bindings import Binding
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Occurrence, Role
from discover.regexes import regex
from discover.resolve import docs, handed_keys, intermediaries, lost_arguments, suspects, unknown_bags
from discover.resolve.arguments import Region, Search, is_filled_by_position
from discover.resolve.bags import Ways
from discover.resolve.elements import in_elements, in_stories
from discover.resolve.overrides import is_structural
from discover.resolve.points import Member, Point, Slot, Within
from discover.resolve.strays import strays
from discover.resolve.typed_keys import by_type, doubted, in_declarations, in_named_types, in_passed_types, of_member
from discover.symbols import Kind
from discover.syntax.nodes import enclosing, field
from discover.workspace.source import Position, word_offsets

_OVERLOAD = regex(rb"(?:@[\w.]+\s+)*@(?:\w+\.)?overload\s+(?:@[\w.]+\s+)*\Z")


class NamedUses(NamedTuple):
    groups: list[list[Finding]]
    changes_definition: bool
    staying: list[Occurrence]  # the definition's own, where that is left as it is
    docs: list[Occurrence]
    clashing: set[Position]  # the keys whose bag has the new name too
    unread: list[End]  # where a definition that knows neither name leaves its argument


def named_uses(search: Search) -> NamedUses:
    """With no new name, only the calls are uses."""
    ways, renamed = search.ways, search.renamed
    opened = [slot for slot in search.taking if renamed and slot not in search.taking_new]
    region = Region(search, opened)
    parts = list(region.parts())
    groups = [region.findings(part, are_calls_certain=renamed is None) for part in parts]
    own_doors = [] if search.places or renamed is None else [door for door in region.doors if door.function.is_editable]
    unread = [end for end in ways.inside(own_doors) if isinstance(end, End)]
    for end in [end for end in unread if end.fate is Fate.LOST][:1]:
        groups = [
            doubted(group, f"what the callee does with it cannot be followed, at {end.where}") for group in groups
        ]

    typed = list(by_type(search, region)) if renamed else []
    definitions = _definitions(search, region.downstream)
    if opened or typed:
        groups = [[*(use for group in groups for use in group), *typed, *region.intruders()]]
    if opened:
        groups[0] = _with_doubts_inside(groups[0], region, definitions)
    loose = list(unknown_bags.for_unknown_bag(search))
    further = [
        *handed_keys.beside_the_callee(search),
        *handed_keys.in_events(search),
        *handed_keys.in_urls(search),
        *handed_keys.for_escaped_wrapper(search),
        *in_elements(search),
        *in_stories(search),
        *suspects.in_passed_bags(search),
        *suspects.on_leaked_bags(search, (use for group in groups for use in group)),
        *suspects.written_elsewhere(search),
        *suspects.through_unknown_calls(search),
        *loose,
        *unknown_bags.feeding(search, loose),
        *suspects.in_namespaces(search),
        *suspects.among_recorded_names(search),
        *suspects.in_scripts(search),
        *suspects.in_evaluated_code(search),
        *suspects.through_bundle(search),
        *in_passed_types(search),
    ]
    further += (
        [*intermediaries.in_fakes(search), *intermediaries.around_definitions(search, definitions)] if renamed else []
    )
    guesses = [call for call in ways.guesses if isinstance(call, Given) and call in region.upstream]
    further += intermediaries.in_rival_callees(search, guesses) if opened else ()
    further += intermediaries.in_implementations(search, definitions) if opened else ()
    further += intermediaries.in_stubs_of_proxies(search) if opened else ()
    further += intermediaries.in_wrappers(search) if opened else ()
    further += intermediaries.in_callbacks(search) if opened else ()
    further += lost_arguments.beside_lost_argument(search, definitions) if opened and region.ends_inside() else ()
    further += lost_arguments.beside_locals(search, definitions) if opened else ()
    found_again = _found_again(search, list(region.downstream) or ways.inside(own_doors))
    found_again += _at_other_positions(search) if renamed and not search.taking else []
    is_own = ways.callee.target.root.is_editable
    found_again += _in_inner_objects(search) if renamed and not search.places and not region.doors and is_own else []
    if renamed and not search.places and ways.language.HAS_KEYWORDS:
        found_again += lost_arguments.in_made_class(search)
    further += in_declarations(search, definitions) if opened else ()
    further += in_named_types(search, definitions, opened) if opened and not region.members else ()
    if renamed and any(end.fate is Fate.LOST for end in unread):
        found_again += _anywhere_behind(search, ways.inside(own_doors))
    if renamed and unread and not ways.language.HAS_KEYWORDS and (any(groups) or further):
        found_again += lost_arguments.in_stored_options(search)
    if opened or found_again:
        groups = [[*(use for group in groups for use in group), *further, *found_again]]
    else:
        groups += ([use] for use in further)

    groups += ([use] for use in suspects.through_build(search))  # the source does not wait for these

    inside = (point for point in ways.inside(search.taking) if isinstance(point, Key))
    staying = [search.occurrence(key) for key in inside if key not in region.points]
    if renamed and (overloaded := [key for key in staying if _is_of_overload_without(key, renamed.name)]):
        groups = [
            [
                *(use for group in groups for use in group),
                *(Finding(key, Match.USE, "the definition") for key in overloaded),
            ]
        ]
        staying = [key for key in staying if key not in overloaded]
    if opened or found_again:
        groups[0] += strays(search, {use.occurrence.position for group in groups for use in group})
    groups = _once_each(groups, {key.position for key in staying})
    clashing = set(_clashing(search, renamed, region, parts)) if renamed else set()
    return NamedUses(groups, bool(opened), staying, list(docs.entries(search, region.downstream)), clashing, unread)


def _is_of_overload_without(key: Occurrence, new: str) -> bool:
    """Another overload has the new name, and a call has to fit one of them as a whole."""
    function = enclosing(key.node, ("function_definition",)) if key.role is Role.PARAMETER else None
    decorators = (
        key.file.text[function.parent.start_byte : function.start_byte] if function and function.parent else b""
    )
    if function is None or not _OVERLOAD.match(decorators):  # one that is `@deprecated(...)` is there for the old name
        return False
    return not word_offsets(key.file.bytes_of(field(function, "parameters") or function), new.encode())


def _once_each(groups: list[list[Finding]], excepted: set[Position]) -> list[list[Finding]]:
    """The first finding for a token counts. One whose callee was only guessed gives way to one that a type proves."""
    best: dict[Position, Finding] = {}
    for use in (use for group in groups for use in group if use.occurrence.position not in excepted):
        known = best.setdefault(use.occurrence.position, use)
        if known.doubt and known.doubt.cause is Cause.RECEIVER and use.match is Match.USE:
            best[use.occurrence.position] = use
    return [[use for use in group if best.get(use.occurrence.position) is use] for group in groups]


def _found_again(search: Search, inside: list[Point]) -> list[Finding]:
    """A declared type keeps track of the argument wherever it goes."""
    is_lost = any(isinstance(point, End) and point.fate is not Fate.SHOWN for point in inside)
    if not is_lost or any(isinstance(point, Member) for point in inside):
        return []
    own = {binding.file.path for binding in _definitions(search, inside)}
    imported = {module for path in own for module in lost_arguments.imported_by(search, path)}
    lost_in = {end.where.rpartition(":")[0] for end in inside if isinstance(end, End) and end.fate is Fate.LOST}
    return lost_arguments.after_lost_argument(search, own | imported | lost_in)


def _anywhere_behind(search: Search, inside: list[Point]) -> list[Finding]:
    """The callee is not seen to take the key at all. So any code that it loads may read it, or declare its type."""
    resolver = search.resolver
    own = [path for binding in _definitions(search, inside) for path in lost_arguments.homes_of(search, binding)]
    paths = set(reachable(own, lambda path: lost_arguments.imported_by(search, path)))
    declared = (key.binds for key in search.occurrences if key.binds and key.binds.is_nested and key.file.path in paths)
    members = unique(member for member in declared if is_structural(resolver, member.parent))
    typed = (use for member in members for use in of_member(search, member))
    reason = "it is the key of a type that the callee's argument may have"
    return [
        *doubted(typed, reason, Cause.SPELLING),
        *lost_arguments.after_lost_argument(search, paths, also_literals=True),
    ]


def _at_other_positions(search: Search) -> list[Finding]:
    """`text.trim()` makes the first parameter seem to have the new key, while the options are lost from sight."""
    ways = search.ways
    slots = {point for point in search.outside if ways.is_entrance(point) and not search.is_door(point)}
    reads = _found_again(search, ways.inside(slots))
    keys = (key for key in search.occurrences if reads and not slots.isdisjoint(ways.ahead(ways.start_at(key))))
    return [*reads, *doubted((Finding(key, Match.USE, "") for key in keys), "the callee may read it out of sight")]


def _in_inner_objects(search: Search) -> list[Finding]:
    """`connect({ sasl: { user } })` gives the callee that key too, if not in its argument itself."""
    ways, reason = search.ways, "it is the key of an object inside the callee's argument"
    ahead = ((key, ways.ahead(ways.start_at(key))) for key in search.occurrences)
    inner = [
        (key, way) for key, way in ahead if any(isinstance(to, Within) and ways.is_entrance(to.outer) for to in way)
    ]
    points = [point for _, way in inner for point in way]
    keys = [*(key for key, _ in inner), *(search.occurrence(point) for point in points if isinstance(point, Key))]
    slots = [point.outer for point in points if isinstance(point, Within) and ways.is_entrance(point.outer)]
    is_lost = any(isinstance(point, End) and point.fate is Fate.LOST for point in points)
    found = [suspects.unsure(suspects.key_part(search, key), Cause.RECEIVER, reason) for key in keys]
    return found + (_anywhere_behind(search, slots) if is_lost else [])


def _definitions(search: Search, points: Iterable[Point]) -> list[Binding]:
    functions = unique(point.function for point in points if isinstance(point, Slot))
    return [binding for function in functions if function.is_editable for binding in search.resolver.bindings(function)]


def _with_doubts_inside(uses: list[Finding], region: Region, definitions: list[Binding]) -> list[Finding]:
    reasons = [f"the callee's argument {end.fate.value}, at {end.where}" for end in region.ends_inside()]
    if region.ways.language.HAS_KEYWORDS:
        functions = [binding for binding in definitions if binding.kind is Kind.FUNCTION]
        reasons += filter(None, map(intermediaries.why_name_is_public, functions))
        reasons += filter(
            None, (intermediaries.why_class_knows_name(region.search, function) for function in functions)
        )
    if not reasons:
        return uses
    inner = {region.search.occurrence(key).position for key in region.downstream if isinstance(key, Key)}
    own = [use for use in uses if use.occurrence.position in inner] or uses
    return [*doubted(own[:1], reasons[0], Cause.LEAK), *(use for use in uses if use is not own[0])] if own else []


def _clashing(search: Search, renamed: Ways, region: Region, parts: list[list[Point]]) -> Iterator[Position]:
    resolver = search.resolver
    keys = (key for file in resolver.files_holding([renamed.name]) for key in resolver.occurrences(file, renamed.name))
    starts = [start for key in keys for start in renamed.start_at(key)]
    has_new = set(renamed.ahead(starts))
    for whole in parts:
        own = [search.occurrence(point) for point in whole if isinstance(point, Key)]
        has_old = set(search.ways.ahead(start for key in own for start in search.ways.start_at(key)))
        part = [point for point in whole if point in has_old or isinstance(point, Key)]
        wrappers = (point for point in part if isinstance(point, Slot) and point in region.upstream)
        is_taken = any(isinstance(after, Key) for slot in wrappers for after in renamed.next(slot))
        is_taken = is_taken or any(is_filled_by_position(renamed, point) for point in part)
        if is_taken or not has_new.isdisjoint(point for point in part if point not in region.downstream):
            yield from (search.occurrence(key).position for key in part if isinstance(key, Key))
