"""The members that have to keep one name: a method, what it overrides, what overrides those, and their stand-ins."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from discover.graphs import grouped, reachable, unique
from discover.memo import memoized
from discover.model.expressions import Attr, Instance
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve import flows
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field

Link = tuple[Symbol, Symbol]  # if the first owner's member is renamed, the second's has to follow
Links = dict[Symbol, list[Symbol]]
Owners = frozenset[Symbol]

_PRIMITIVE = regex(r":\s*(?:boolean|number|string)(?:\s*\|\s*(?:boolean|number|string|null|undefined))*")


def overrides(resolver: Resolver, member: Symbol, heir: Symbol | None = None) -> frozenset[Symbol]:
    """The member itself is among them. `heir` is what it has been renamed to."""
    return _overrides(resolver, member, heir or member)


@memoized
def _overrides(resolver: Resolver, member: Symbol, declared: Symbol) -> frozenset[Symbol]:
    name = member.name
    if re.fullmatch(resolver.registration.private_member, name):
        return frozenset({member})
    owners = _owners(resolver, name, member.is_library)
    owners = owners if member.parent in owners else owners | {member.parent}
    classes = _classes(resolver, owners)
    family = classes & _connected([member.parent], [_by_descent(resolver, name, classes)])
    links = [_between(resolver, name, classes, family), _to_literals(resolver, name, owners)]
    starts = [member.parent, *(() if member.parent in classes else _declarers(resolver, member, owners))]
    apart = {owner for owner in _connected(starts, links) if _collide(resolver, declared, owner.child(name))}
    return frozenset(owner.child(name) for owner in _connected(starts, links, apart))


def overridden(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The members of that name in the repository's classes above its own."""
    bases = resolver.ancestors(member.parent)[1:] if _is_of_class(resolver, member) else []
    return [cls.child(member.name) for cls in bases if cls.is_editable and resolver.bindings(cls.child(member.name))]


def overriding(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """And those in the classes below."""
    return _overriding_each(resolver, member.name).get(member, []) if _is_of_class(resolver, member) else []


@memoized
def _overriding_each(resolver: Resolver, name: str) -> dict[Symbol, list[Symbol]]:
    members = sorted(owner.child(name) for owner in _owners(resolver, name, False))
    return grouped((base, member) for member in members for base in overridden(resolver, member))


def _is_of_class(resolver: Resolver, member: Symbol) -> bool:
    is_member = member.is_editable and len(member.path) > 1 and not member.name.startswith(("__", "#"))
    return is_member and member.name != "constructor" and resolver.kind(member.parent) is Kind.CLASS


def _collide(resolver: Resolver, first: Symbol, second: Symbol) -> bool:
    """Two types meet in `Parsing & Printing`. A flag of one and an object of the other are two keys."""
    are_types = is_structural(resolver, first.parent) and is_structural(resolver, second.parent)
    pairs = ((first, second), (second, first))
    return are_types and any(_is_primitive(resolver, one) and holds_instance(resolver, other) for one, other in pairs)


def _is_primitive(resolver: Resolver, key: Symbol) -> bool:
    """`user: null` is none: it is the other case of a union."""
    types = [own.file.spelling(field(own.declaration, "type")) for own in resolver.bindings(key)]
    return bool(types) and all(map(_PRIMITIVE.fullmatch, types))


def holds_instance(resolver: Resolver, member: Symbol) -> bool:
    """Always, and of one of the repository's classes."""
    classes = [value.cls if isinstance(value, Instance) else None for value in resolver.values(member)]
    return bool(classes) and all(cls and cls.is_editable and not is_structural(resolver, cls) for cls in classes)


# A name such as `children` has hundreds of owners, and each asks for its family. They share the links.


@memoized
def _owners(resolver: Resolver, name: str, with_libraries: bool) -> Owners:
    in_libraries = _in_libraries(resolver, name) if with_libraries else ()
    return frozenset({*declaring(resolver, name), *_assigning(resolver, name), *in_libraries})


@memoized
def _classes(resolver: Resolver, owners: Owners) -> Owners:
    return frozenset(owner for owner in owners if not is_literal(resolver, owner))


@memoized
def _by_descent(resolver: Resolver, name: str, classes: Owners) -> Links:
    links = [link for cls in sorted(classes) for link in _by_inheritance(resolver, cls, name, classes)]
    links += [link for cls in sorted(classes) for link in _among([cls, *_conforming(resolver, cls, classes)])]
    # A subclass's `class Meta` takes the place of its base's, without deriving from it.
    nested = ((cls, classes.intersection(overridden(resolver, cls))) for cls in sorted(classes))
    links += [link for cls, above in nested for link in _among([cls, *sorted(above)])]
    return grouped(links)


@memoized
def _between(resolver: Resolver, name: str, classes: Owners, family: Owners) -> Links:
    """With no class outside the family, it does not matter where instances go."""
    others = classes - family
    links = [(owner, other) for owner, own in _by_descent(resolver, name, classes).items() for other in own]
    # `class View(Mixin, Base)` makes Mixin's method an override of Base's, though neither knows of the other.
    links += [link for cls in subclasses(resolver, others) for link in _by_inheritance(resolver, cls, name, classes)]
    followed = sorted(classes) if others else []
    links += [link for cls in followed for link in _by_flow(resolver, cls.child(name), classes)]
    return grouped(links)


@memoized
def _to_literals(resolver: Resolver, name: str, owners: Owners) -> Links:
    literals = sorted(owners - _classes(resolver, owners))
    return grouped(link for literal in literals for link in _of_literal(resolver, literal.child(name), owners))


@memoized
def declaring(resolver: Resolver, name: str) -> set[Symbol]:
    """The classes, types and literals that have a member of this name."""
    members = (occurrence.binds for occurrence in resolver.everywhere(name))
    return {member.parent for member in members if member and len(member.path) > 1}


def _assigning(resolver: Resolver, name: str) -> set[Symbol]:
    """The classes that have it only by `self.name = ...`."""
    writes = (write for write in resolver.everywhere(name) if write.role is Role.ASSIGNMENT)
    members = (member for write in writes for member in resolver.symbols(write.reads) if member.is_editable)
    return {member.parent for member in members if len(member.path) > 1 and resolver.kind(member) is Kind.ATTRIBUTE}


def _in_libraries(resolver: Resolver, name: str) -> set[Symbol]:
    """The installed classes whose member of this name the repository reads. Libraries are never searched."""
    members = (member for occurrence in resolver.everywhere(name) for member in resolver.symbols(occurrence.reads))
    return {member.parent for member in members if member.is_library and member.is_nested and resolver.bindings(member)}


def is_literal(resolver: Resolver, owner: Symbol) -> bool:
    return any(shape.is_literal for shape in resolver.shapes(owner))


def is_hidden(resolver: Resolver, member: Symbol) -> bool:
    """TypeScript lets no private member pass for another type's."""
    bindings = resolver.bindings(member)
    return bool(bindings) and all(own.file.text.startswith(b"private ", own.declaration.start_byte) for own in bindings)


def is_structural(resolver: Resolver, cls: Symbol) -> bool:
    return any(shape.is_structural for shape in resolver.shapes(cls))


def supertypes(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The classes that the member's owner derives from, or is used as."""
    classes = [member.parent, *flows.used_as(resolver, member)]
    return unique(ancestor for cls in classes for ancestor in resolver.ancestors(cls))


def _connected(starts: list[Symbol], links: list[Links], apart: Collection[Symbol] = ()) -> set[Symbol]:
    def linked(owner: Symbol) -> Iterator[Symbol]:
        return (other for own in links for other in own.get(owner, ()) if other not in apart)

    return set(reachable(starts, linked))


def _among(owners: list[Symbol]) -> Iterator[Link]:
    for other in owners[1:]:
        yield owners[0], other
        yield other, owners[0]


def _by_inheritance(resolver: Resolver, cls: Symbol, name: str, owners: Owners) -> Iterator[Link]:
    """A static member overrides only a static one."""
    # A type that another file adds to, by `declare module "./client"`, is known there by its export.
    merged = (
        value for value in resolver.values(cls) if isinstance(value, Symbol) and resolver.kind(value) is Kind.CLASS
    )
    lineage = unique(ancestor for own in [cls, *merged] for ancestor in resolver.ancestors(own) if ancestor in owners)
    for is_static in (False, True):
        yield from _among([owner for owner in lineage if _has_side(resolver, owner.child(name), is_static)])


def _has_side(resolver: Resolver, member: Symbol, is_static: bool) -> bool:
    bindings = resolver.bindings(member)
    if not bindings:  # it cannot be read, or has been renamed already
        return not (is_static and member.is_readable)
    return any(binding.is_static == is_static for binding in bindings)


def subclasses(resolver: Resolver, classes: Iterable[Symbol]) -> list[Symbol]:
    names = sorted({cls.name for cls in classes if not cls.is_anonymous})
    resolver.snapshot.holding(names)  # one search for them all
    occurrences = (occurrence for name in names for occurrence in resolver.everywhere(name))
    return list(filter(None, map(resolver.language.subclass_at, occurrences)))


def _conforming(resolver: Resolver, protocol: Symbol, owners: Owners) -> list[Symbol]:
    """The classes that satisfy a protocol without naming it."""
    required = {name for shape in resolver.shapes(protocol) for name in shape.members}

    def has(owner: Symbol, name: str) -> bool:
        return any(resolver.bindings(cls.child(name)) for cls in resolver.ancestors(owner))

    return [owner for owner in sorted(owners) if required and all(has(owner, name) for name in required)]


def _by_flow(resolver: Resolver, member: Symbol, owners: Owners) -> Iterator[Link]:
    """`run(Fake())`, where `run` declares a Store, makes Fake's method one of Store's."""
    return _among([member.parent, *_declarers(resolver, member, owners)])


def _of_literal(resolver: Resolver, key: Symbol, owners: Owners) -> Iterator[Link]:
    """A key follows the member that it supplies. It does not bring along a second type that it serves too."""
    return ((declarer, key.parent) for declarer in _declarers(resolver, key, owners))


def _declarers(resolver: Resolver, member: Symbol, owners: Owners) -> list[Symbol]:
    return [owner for owner in supplied(resolver, member) if owner in owners]


@memoized
def supplied(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The other owners whose member of this name it stands for. One that cannot be read may have it."""
    owner, name = member.parent, member.name
    copied = resolver.ancestors(owner)[1:] if is_literal(resolver, owner) else []  # { ...draft, pending }
    classes = [*copied, *flows.used_as(resolver, member)]
    members = unique(declared for cls in classes for declared in resolver.symbols(Attr(Instance(cls), name)))
    # In `Options | Configuration`, a private member of the class is not the other type's key.
    hidden = [declared for declared in members if is_hidden(resolver, declared)]
    if member in hidden:
        return []
    is_union = owner in classes or len(hidden) < len(members)
    return unique(
        declared.parent for declared in members if declared != member and not (is_union and declared in hidden)
    )


def in_subclasses(resolver: Resolver, member: Symbol) -> list[Symbol]:
    """The overrides that a call of it may run."""
    owners = sorted(declaring(resolver, member.name)) if len(member.path) > 1 else []
    return [owner.child(member.name) for owner in owners if member.parent in resolver.ancestors(owner)[1:]]
