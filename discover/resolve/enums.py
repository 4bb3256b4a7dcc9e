"""A TypeScript enum is one object. If it is never handed on, only its name can lead to its members."""

from __future__ import annotations

from discover.memo import memoized
from discover.model.findings import Target
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

_LOOKED_INTO = regex(rb"\s*(?:\??\.|\[)")
_ONLY_ITS_KEYS = regex(rb"\b(?:in|keyof typeof|Object\.(?:keys|values)\()\s*\Z")
_REACH = 20


def cannot_be_receiver(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    enum = target.root.parent
    receiver = read.file.spelling(read.receiver)
    if not receiver or enum.name in receiver or receiver.endswith("]"):
        return False
    return all(symbol.parent.name == enum.name for symbol in target.symbols) and _stays_put(resolver, enum)


@memoized
def _stays_put(resolver: Resolver, enum: Symbol) -> bool:
    kinds = {binding.declaration.type for binding in resolver.bindings(enum)} if enum.is_editable else set()
    return kinds == {"enum_declaration"} and not any(map(_hands_on, resolver.everywhere(enum.name)))


def _hands_on(name: Occurrence) -> bool:
    if name.role.passes_on:
        return name.assigned_to is not None and name.assigned_to.name != name.word
    if name.role.is_prose or name.reads is None or _LOOKED_INTO.match(name.file.text, name.end):
        return False
    is_type = name.role is Role.ANNOTATION and name.node.type == "type_identifier"
    return not is_type and not _ONLY_ITS_KEYS.search(name.file.text, max(name.start - _REACH, 0), name.start)
