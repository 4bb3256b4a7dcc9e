"""Lookups that may reach OLD without spelling its name: `getattr(self, f"visit_{kind}")`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.memo import memoized
from discover.model.expressions import Attr, Expr, Instance, KeyOf, Vague, Value, constant, is_telling, may_spell
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import fields, key_loops
from discover.resolve.matching import leading_to
from discover.resolve.own_names import starting_with
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile

_BETWEEN_WORDS = regex(r"(?<=[a-zA-Z\d]_)|(?<=[a-z\d])(?=[A-Z_])")
_ADDS_STRING = rb"""(?:\.(?:append|extend|insert|add|update|push|unshift|splice)\(|\] *= )[^()\n]*["'`]NAME["'`]"""
_SAME_KEY = regex(r"[\w$.]+\[([\w$]+)\] [!=]==? [\w$.]+\[\1\]")
_INDEXED = ("Array", "String", "Buffer", "Uint8Array")  # `items[i]` takes an element, and no method
_MAKES_SYMBOL = regex(rb"\s*(?::\s*unique symbol\s*)?[=:]\s*Symbol(?:\.for)?\(")
_SUFFIXED = ('+ "NAME"', "+ 'NAME'", "}NAME", "%sNAME")


def matched(resolver: Resolver, target: Target, lookup: Occurrence, modules: set[Symbol]) -> Finding | None:
    """`modules` are those that offer OLD."""
    assert lookup.reads is not None and lookup.key is not None
    if _compares_with_its_like(resolver, lookup) or key_loops.follows_keys(resolver, target, lookup):
        return None
    if _is_symbol(resolver, lookup.key):
        return None
    named = fields.as_field(resolver, target, lookup._replace(reads=Attr(lookup.reads, target.name)))
    symbol = leading_to(resolver, target, named.reads)
    if symbol is None:
        return _on_other_object(resolver, target, named)
    keys = resolver.strings(lookup.key)
    use = Finding(named, Match.USE, "its key folds to the old name", symbol)
    if lookup.doubt and lookup.role not in (Role.LOOKUP, Role.FIELD):
        # It declares a member, and is no lookup at run time, so only a constant counts.
        return use.doubted(lookup.doubt) if target.name in map(constant, keys) else None
    if not any(may_spell(key, target.name) for key in keys) and not _may_be_added(lookup, target.name, len(keys)):
        return None
    if [constant(key) for key in keys] == [target.name]:
        return use
    if not symbol.is_editable and symbol.parent.name in _INDEXED and not any(map(is_telling, keys)):
        return None
    # A module that imports OLD only for its own use is not searched for it by others.
    is_borrowed = any(binding.kind is Kind.IMPORT for binding in resolver.bindings(symbol))
    if is_borrowed and symbol.parent not in modules and symbol.module != lookup.file.path:
        return None
    return use.doubted(_doubt(lookup))


def _is_symbol(resolver: Resolver, key: Expr) -> bool:
    """`this[kSocket]`, after `const kSocket = Symbol("socket")`, names no member."""
    if not resolver.registration.has_export_table:
        return False
    ends = [resolver.chain(symbol)[-1] for symbol in resolver.symbols(key)]
    bindings = [binding for end in ends for binding in resolver.bindings(end)]
    if not bindings:
        return bool(ends) and all(end.is_global and end.parent.name == "Symbol" for end in ends)
    return all(_MAKES_SYMBOL.match(own.file.text, own.node.end_byte) for own in bindings)


def _compares_with_its_like(resolver: Resolver, lookup: Occurrence) -> bool:
    """`prev[key] === next[key]`, over the keys of a type that both have, is as right under any name."""
    comparison = lookup.whole and lookup.whole.parent
    if comparison is None or lookup.key is None or not _SAME_KEY.fullmatch(lookup.file.spelling(comparison)):
        return False
    sides = [other for other in resolver.unnamed(lookup.file) if other.whole and other.whole.parent == comparison]
    types = [resolver.values(side.reads) for side in sides if side.reads]
    is_one_type = len(types) > 1 and all(other == types[0] for other in types) and Vague.UNKNOWN not in types[0]
    return is_one_type and all(isinstance(key, KeyOf) for key in resolver.values(lookup.key))


def _may_be_added(lookup: Occurrence, name: str, choices: int) -> bool:
    """After `NAMES.append("old")`, the strings that a list was written with are not all of its keys."""
    adding = _ADDS_STRING.replace(b"NAME", re.escape(name.encode()))
    return choices > 1 and re.search(adding, lookup.file.text) is not None


def _doubt(lookup: Occurrence) -> Doubt:
    if lookup.role in (Role.KEYWORD, Role.FIELD):
        return Doubt(Cause.KEY, "it takes the fields by name, so other data may spell it", lookup.span)
    return lookup.doubt or Doubt(Cause.KEY, "its key is known only at run time", lookup.span)


def _on_other_object(resolver: Resolver, target: Target, lookup: Occurrence) -> Finding | None:
    """An instance of a base may be one of OLD's class. So may an unknown object, if the key has a part of the name."""
    if lookup.role is not Role.LOOKUP or lookup.base is None or lookup.key is None:
        return None
    keys = [key for key in resolver.strings(lookup.key) if may_spell(key, target.name)]
    receivers = resolver.values(lookup.base) if keys else []
    if target.is_member and any(_is_of_base(resolver, target, receiver) for receiver in receivers):
        reason = "its key is known only at run time, and its object may be of a subclass that has the old member"
    elif any(map(is_telling, keys)) and (Vague.UNKNOWN if target.is_member else Vague.MODULE) in receivers:
        reason = "its key may spell the old name, and its object's type is not known"
    else:
        return None
    return Finding(lookup, Match.UNSURE, reason, doubt=Doubt(Cause.KEY, reason, lookup.span))


def _is_of_base(resolver: Resolver, target: Target, receiver: Value) -> bool:
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    return cls in _lineage(resolver, target)


@memoized
def _lineage(resolver: Resolver, target: Target) -> list[Symbol]:
    return [cls for member in sorted(target.symbols) for cls in resolver.ancestors(member.parent) if cls.is_editable]


def files_for_member(resolver: Resolver, target: Target) -> list[ParsedFile]:
    """The files that name its class or a base, or have a string that starts or ends as its name does."""
    classes = {member.parent.name for member in target.symbols} | {cls.name for cls in _lineage(resolver, target)}
    return resolver.files_holding({*classes, *_parts_of_keys(target.name)}, code_only=True)


def _parts_of_keys(name: str) -> Iterator[str]:
    """`"visit_"` and `"visit_{` for `visit_Name`, and `}_Name"` for its other half."""
    for cut in _BETWEEN_WORDS.finditer(name):
        prefix, suffix = name[: cut.start()], name[cut.start() :]
        yield from starting_with(prefix)
        yield from (form.replace("NAME", suffix) for form in _SUFFIXED)
