"""As which types a literal, or the instances of a class, are used. Both languages let anything pass that fits."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from discover.graphs import reachable, unique
from discover.memo import memoized
from discover.model.destinations import ANYWHERE, Destination, held_by
from discover.model.expressions import Attr, Called, Expr, Instance, Item, Super, Vague, Value
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

_MOST_STEPS = 300


@memoized
def expected_types(resolver: Resolver, member: Symbol) -> list[Value]:
    """What is declared at the places where an object with this member arrives. UNKNOWN where it is lost from sight."""
    owner = member.parent
    starts = [*_from_declaration(resolver, owner)]
    if not (owner.is_anonymous and resolver.kind(owner) is Kind.OBJECT):
        starts += _from_reads(resolver, owner, is_static(resolver, member))

    def following(step: Destination) -> Iterator[Destination]:
        return _next_steps(resolver, step) if step.is_holder and member.name not in step.omits else iter(())

    steps = list(islice(reachable(starts, following), _MOST_STEPS))
    if len(steps) == _MOST_STEPS:
        steps.append(ANYWHERE)
    ends = (step for step in steps if not step.is_holder and member.name not in step.omits)
    return unique(value for end in ends for value in _meant_for(resolver, owner, resolver.values(expected_at(end))))


def _meant_for(resolver: Resolver, owner: Symbol, union: list[Value]) -> list[Value]:
    """A `datetime` that is given for `Arrow | datetime` does not pass for the repository's class, nor that for it."""
    lineage = resolver.ancestors(owner) if len(union) > 1 else []
    if not any(isinstance(value, Instance) and value.cls in lineage for value in union):
        return union
    others = [value for value in union if isinstance(value, Instance) and value.cls not in lineage]
    strangers = [other for other in others if other.cls.is_editable != owner.is_editable]
    return [value for value in union if value not in strangers]


def expected_at(destination: Destination) -> Expr:
    expected = destination.target
    for key in destination.keys:
        expected = Item(expected) if key is None else Attr(expected, key)
    return expected


def is_static(resolver: Resolver, member: Symbol) -> bool:
    bindings = resolver.bindings(member)
    return bool(bindings) and all(binding.is_static for binding in bindings)


def _from_declaration(resolver: Resolver, owner: Symbol) -> Iterator[Destination]:
    for binding in resolver.bindings(owner):
        if binding.value is None:
            yield from resolver.language.destinations(binding.file, binding.declaration)


def _next_steps(resolver: Resolver, step: Destination) -> Iterator[Destination]:
    holders = resolver.evaluate(step.target)
    for holder in holders:
        for following in _from_holder(resolver, holder) if isinstance(holder, Symbol) else [ANYWHERE]:
            omits = frozenset() if step.keys else following.omits
            yield following._replace(keys=following.keys + step.keys, omits=omits)


def _from_holder(resolver: Resolver, holder: Symbol) -> list[Destination]:
    declared = [binding.value for binding in resolver.bindings(holder) if binding.is_annotated and binding.value]
    if len(holder.path) > 1 or resolver.is_default(holder) or not holder.is_readable:
        # A field is read through receivers of every type, and a default export under any name.
        return [*map(Destination, declared or _overridden(resolver, holder)), ANYWHERE]
    return [*map(Destination, declared), *_from_reads(resolver, holder, False)]


def _overridden(resolver: Resolver, holder: Symbol) -> list[Expr]:
    """What a base has in this field, or returns from this method. The base's code gets the override's in its place."""
    members = resolver.symbols(Attr(Super(holder.parent), holder.name)) if len(holder.path) > 1 else []
    inherited = (member for member in members if member != holder and member.is_editable)
    return [Called(member) if resolver.kind(member) is Kind.FUNCTION else member for member in inherited]


@memoized
def _from_reads(resolver: Resolver, symbol: Symbol, as_itself: bool) -> list[Destination]:
    """A function or a class stands for what it makes, unless it is wanted `as_itself`."""
    if symbol.is_anonymous or resolver.is_default(symbol):
        return [] if len(symbol.path) == 1 and symbol.is_anonymous else [ANYWHERE]
    kinds = {resolver.kind(step) for step in resolver.chain(symbol)}
    makes = not as_itself and not kinds.isdisjoint({Kind.CLASS, Kind.FUNCTION})
    return unique(step for read in reads_of(resolver, symbol) for step in _from_read(resolver, read, makes))


@memoized
def reads_of(resolver: Resolver, symbol: Symbol) -> list[Occurrence]:
    """Under its own name."""
    parts = (part for file in _readers(resolver, symbol) for part in _parts(resolver, file, symbol.name))
    return [part for part in parts if resolver.reaches(part.reads, {symbol})]


def reads_by_any_name(resolver: Resolver, symbol: Symbol) -> list[Occurrence]:
    def other_names(own: Symbol) -> Iterator[Symbol]:
        aliases = (read.assigned_to for read in reads_of(resolver, own) if read.role.passes_on)
        return (alias for alias in aliases if alias and alias.name != own.name and not resolver.is_default(alias))

    return [read for own in reachable([symbol], other_names) for read in reads_of(resolver, own)]


def _readers(resolver: Resolver, symbol: Symbol) -> list[ParsedFile]:
    head = symbol.with_path(symbol.path[:1])
    is_hidden = head.is_local or (head.is_private and not resolver.reaches(head.as_export(), {head}))
    if is_hidden:
        # Of a module's several files, such as one for each platform, it goes by the path of the first.
        return unique(filter(None, [resolver.file(symbol.module), *(own.file for own in resolver.bindings(head))]))
    return resolver.files_holding([symbol.name], code_only=True)


def _parts(resolver: Resolver, file: ParsedFile, name: str) -> Iterator[Occurrence]:
    return (part for occurrence in resolver.occurrences(file, name) for part in occurrence.parts)


def _from_read(resolver: Resolver, read: Occurrence, makes: bool) -> list[Destination]:
    if read.role in (Role.CLASS_TEST, Role.LISTING, Role.ASSIGNMENT) or read.role.is_prose:
        return []
    if read.assigned_to is not None:
        return [held_by(read.assigned_to)]
    if read.role is Role.BASE and (subclass := resolver.language.subclass_at(read)):
        return [held_by(subclass)]
    if read.whole is None:
        return [ANYWHERE]
    if not makes or read.role is Role.ANNOTATION:
        return resolver.language.destinations(read.file, read.whole)
    if call := resolver.call_of(read):
        return resolver.language.destinations(read.file, call.node)
    if read.file.text.startswith(b".", read.end):
        return []
    # Whoever gets the class may make an instance, as a base does after `store_class = FakeStore`.
    steps = (step for step in resolver.language.destinations(read.file, read.whole) if step.is_holder and not step.keys)
    rivals = (
        rival for step in steps for held in resolver.symbols(step.target) for rival in _overridden(resolver, held)
    )
    return [*(Destination(Called(rival)) for rival in rivals), ANYWHERE]


@memoized
def used_as(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The classes and types among `expected_types`."""
    return [value.cls for value in expected_types(resolver, member) if isinstance(value, Instance)]


def is_lost(resolver: Resolver, member: Symbol) -> bool:
    return Vague.UNKNOWN in expected_types(resolver, member)
