"""Names that are keys, and so may be quoted: of a class, a literal, a pattern, or an import or export list."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import members, paths, scopes
from discover.javascript.clauses import specified
from discover.javascript.dynamic import mocks
from discover.javascript.patterns import received
from discover.model.expressions import Attr
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.syntax.nodes import field, items

_CALLED_BY_NAME = ("then", "toJSON", "toString", "valueOf")
_BUILT_IN = ("call", "apply", "bind", "length")
_COLLECTION = frozenset({"size", "has", "add", "get", "set", "delete", "clear", "keys", "values", "entries", "forEach"})


def as_key(here: Occurrence, key: Node) -> Occurrence | None:
    """`key` is the token, or the string that holds it."""
    parent = key.parent
    assert parent is not None
    if parent.type in ("import_specifier", "export_specifier"):
        return _in_specifier(here, key, parent)
    if parent.type == "pair_pattern" and key == field(parent, "key"):
        return _in_pattern(here, parent)
    member = members.declared_member(here.file, key)
    if member is None:
        return None
    declared = _declaring(here, member)
    return _shorthand(here, declared) if key.type == "shorthand_property_identifier" else declared


def _in_specifier(here: Occurrence, key: Node, specifier: Node) -> Occurrence:
    file, alias = here.file, field(specifier, "alias")
    name = file.spelling(alias or key).strip("\"'")
    if specifier.type == "export_specifier":
        role, symbol = Role.EXPORT, file.module.child(name)
    else:
        role, symbol = Role.IMPORT, scopes.lookup(file, specifier, name)
    if key == alias:
        return here._replace(role=Role.ALIAS, binds=symbol, entry=specifier)
    binds = None if alias else symbol
    return here._replace(role=role, reads=specified(file, specifier), binds=binds, assigned_to=symbol, entry=specifier)


def _in_pattern(here: Occurrence, pair: Node) -> Occurrence:
    """`const { old: login } = auth` is an import. `({ old: this.login } = auth)` is only a read."""
    assert pair.parent is not None
    target = field(pair, "value")
    variable = scopes.declared_symbol(here.file, field(target, "left") or target)
    reads = Attr(received(here.file, pair.parent), here.word)
    return here._replace(
        role=Role.IMPORT if variable else Role.REFERENCE, reads=reads, assigned_to=variable, entry=pair
    )


def _declaring(here: Occurrence, member: members.Member) -> Occurrence:
    file, name = here.file, here.word
    entry = member.entry if member.body else member.entry.parent
    role = Role.KEY if member.owner.is_anonymous else Role.DEFINITION
    here = here._replace(role=role, binds=member.owner.child(name), entry=entry)
    if name in _CALLED_BY_NAME and member.owner.path:
        here = here._replace(doubt=Doubt(Cause.CONVENTION, "the language calls a method of this name by itself"))
    if name in _BUILT_IN and member.entry.type.endswith("_signature"):
        here = here._replace(doubt=Doubt(Cause.CONVENTION, "a function or an array may fit the type by this name"))
    if member.entry.type.endswith("_signature") and _fits_collection(here, member):
        here = here._replace(doubt=Doubt(Cause.CONVENTION, "a Set or a Map may fit the type by this name"))
    mocked = mocks.factory_module(file, member.literal) if member.literal else None
    if mocked is None:
        return here
    module, specifier = mocked
    return here._replace(role=Role.PATCH, reads=Attr(module, name), binds=None, receiver=specifier)


def _fits_collection(here: Occurrence, member: members.Member) -> bool:
    """The type asks for nothing else, and its file has to do with one."""
    names = {members.name_of(here.file, entry) for entry in items(member.body)}
    return names <= _COLLECTION and any(map(here.file.offsets, ("Set", "Map")))


def _shorthand(here: Occurrence, key: Occurrence) -> Occurrence:
    """`{ old }` is a key and a variable, either of which can change without the other."""
    name, variable = here.word, paths.variable(here.file, here.node)
    if key.binds is not None and len(key.binds.path) == 1 and key.binds.is_readable:
        return here._replace(role=Role.EXPORT, reads=variable, binds=key.binds, assigned_to=key.binds, entry=here.node)
    key = key._replace(spell=f"{{}}: {name}")
    return here._replace(role=Role.REFERENCE, reads=variable, whole=here.node, spell=f"{name}: {{}}", also=key)
