"""The keys of the types that a callee's argument has, or may have. Each is renamed as a member is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from tree_sitter import Node

from discover.graphs import reachable, unique
from discover.model.bags import End
from discover.model.bindings import Binding
from discover.model.expressions import Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Role
from discover.resolve import builds, docs, flows, suspects
from discover.resolve.arguments import Region, Search
from discover.resolve.orbits import orbit_of
from discover.resolve.points import Member, Slot
from discover.resolve.targets import target_of
from discover.symbols import Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_MOST_TYPES = 8  # further away, a key of that name is another


def doubted(uses: Iterable[Finding], reason: str, cause: Cause = Cause.CONVENTION) -> list[Finding]:
    return [use if use.doubt else use.doubted(Doubt(cause, reason)) for use in uses]


def in_declarations(search: Search, definitions: list[Binding]) -> list[Finding]:
    """With the keys of the code that goes by those declarations."""
    keys = list(suspects.in_declarations(search, definitions))
    members = unique(filter(None, (key.occurrence.binds for key in keys)))
    uses = (use for member in members for use in of_member(search, member) if use.symbol)
    given = _given_to_declared(search, {key.occurrence.file for key in keys})
    return [*keys, *doubted((*uses, *given), "its type may be the one that is declared for the callee", Cause.STRING)]


def _given_to_declared(search: Search, declarations: set[ParsedFile]) -> Iterator[Finding]:
    """`const Nav: FunctionComponent<NavProps>` shows no parameter that the key could be followed to."""
    ways, resolver = search.ways, search.resolver
    name = builds.own_name(ways.callee.target)
    for key in search.occurrences if declarations else ():
        called = (ways.language.expression(call.file, call.callee) for call in ways.calls_with(key))
        steps = (step for expr in called for symbol in resolver.symbols(expr) for step in resolver.chain(symbol))
        if any(own.file in declarations for step in steps if step.path == (name,) for own in resolver.bindings(step)):
            yield Finding(suspects.key_part(search, key), Match.USE, "")


def in_named_types(search: Search, definitions: list[Binding], opened: list[Slot]) -> list[Finding]:
    """The parameter's type may be made of others, or come from a variable's: `const show: Handler<Props> = ...`."""
    resolver = search.resolver

    def named(written: tuple[ParsedFile, Node]) -> Iterator[tuple[ParsedFile, Node]]:
        file, node = written
        names = (resolver.occurrence_at(file, name) for name in descendants(node) if name.type == "type_identifier")
        ends = (resolver.chain(symbol)[-1] for name in names for symbol in resolver.symbols(name.reads))
        return ((own.file, own.declaration) for end in ends if end.is_editable for own in resolver.bindings(end))

    declarators = ((own.file, enclosing(own.node, ("variable_declarator",))) for own in definitions)
    places = {slot.place for slot in opened}
    lists = ((own.file, items(field(own.declaration, "parameters"))) for own in definitions)
    parameters = ((file, node) for file, nodes in lists for place, node in enumerate(nodes) if place in places)
    annotations = [(file, written) for file, node in (*declarators, *parameters) if (written := field(node, "type"))]
    types = list(islice(reachable(annotations, named), _MOST_TYPES))
    keys = (key for file, node in types for key in search.occurrences if key.file is file and contains(node, key.node))
    members = unique(key.binds for key in keys if key.binds and key.binds.is_nested)
    uses = (use for member in members for use in of_member(search, member) if use.symbol)
    return doubted(uses, "it is the key of a type that the callee's argument may have", Cause.SPELLING)


def by_type(search: Search, region: Region) -> Iterator[Finding]:
    """A key of the parameter's type is renamed as any member is. So is one of a wrapper's type that has no name."""
    onward = (after for point in region.upstream if not search.is_door(point) for after in search.ways.next(point))
    unnamed = [point.symbol for point in onward if isinstance(point, Member) and point.symbol.is_anonymous]
    is_lost = any(isinstance(point, End) for point in region.downstream)
    for member in unique([*region.members, *unnamed, *docs.members(search, region.downstream)]):
        # Where nothing else has the type, the ways of the bags show every object that does.
        is_only_here = not is_lost and not search.ways.language.HAS_KEYWORDS and not _is_shared(search, member.parent)
        uses = [use for use in of_member(search, member) if use.symbol or not is_only_here]
        is_named_type = not search.ways.language.HAS_KEYWORDS and not member.is_anonymous
        orbit = orbit_of(search.ways, member.parent) if is_named_type and not all(use.symbol for use in uses) else None
        yield from (use for use in uses if use.symbol or orbit is None or orbit.meets(use.occurrence))


def _is_shared(search: Search, declared: Symbol) -> bool:
    reads = [] if declared.is_anonymous else flows.reads_of(search.resolver, declared)
    return sum(not read.role.passes_on and not read.role.is_prose for read in reads) > 1


def of_member(search: Search, member: Symbol) -> Iterator[Finding]:
    """Without the variables that only hold its value."""
    target = target_of(search.resolver, (member,), is_member=True)
    for use in search.ways.callee.finder(search.resolver, target):
        occurrence = use.occurrence
        is_declared = occurrence.role is Role.DEFINITION and occurrence.binds and len(occurrence.binds.path) == 1
        is_read = occurrence.variable and occurrence.variable not in target.symbols  # a string may read the member
        is_variable = is_read or is_declared or occurrence.role in (Role.ALIAS, Role.BINDING)
        if use.with_key:
            yield use.with_key
        elif use.may_be_use and not is_variable and (occurrence.word == search.name or occurrence.key is not None):
            yield use


def in_passed_types(search: Search) -> Iterator[Finding]:
    for member in unique(search.inlets.members):
        uses = [use for use in of_member(search, member) if use.symbol]
        names = search.resolver.chain(member) if len(member.path) == 1 else []
        exports = (own for own in search.occurrences if own.binds in names)
        uses += (Finding(own._replace(key=Vague.UNKNOWN), Match.USE, "") for own in exports)  # it has other readers
        yield from doubted(uses, f"an object with this member is passed to {search.ways.callee.target.name}")
