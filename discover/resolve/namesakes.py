"""What an unknown receiver probably is. This decides no site: it is the guess in the command that a run suggests."""

from __future__ import annotations

import re

from discover.graphs import grouped, reachable
from discover.memo import memoized
from discover.model.expressions import Called
from discover.model.findings import Target
from discover.model.occurrences import Occurrence
from discover.resolve.libraries import has_no_members
from discover.resolve.overrides import is_literal, subclasses
from discover.resolve.resolver import Resolver
from discover.resolve.stand_ins import is_a_packages_own, is_data
from discover.resolve.targets import is_test
from discover.symbols import Symbol

_OF_SEQUENCES = ("slice", "concat", "includes", "indexOf", "length", "toString")
OF_ARRAYS = (*_OF_SEQUENCES, "map", "filter", "find", "some", "every", "reduce", "forEach", "join", "keys", "values")
_OF_LISTS = ("append", "extend", "insert", "push")
_OF_OBJECTS = ("toString", "valueOf", "toJSON")
_OWN = ("", "self", "this", "cls")
_NEAR = 300  # bytes
_COMMON = 2  # where so many other members are read from outside their classes, the name alone speaks for none


def suggest_another(resolver: Resolver, target: Target, read: Occurrence) -> bool | None:
    """Where the type of a `message` is known, it is never OLD's. Or else it is named after another class.

    None if nothing speaks for either.
    """
    word = _last_word(read)
    if isinstance(read.base, Called) and is_a_packages_own(resolver, target, read.file, read.base.callee):
        return True
    if word in _OWN:
        return False
    if target.root.is_editable and resolver.call_of(read) and is_data(resolver, target.root):
        return True
    if target.root.is_editable and _has_other_members(resolver, target, read):
        return True
    known = _known(resolver, target.name)
    everyone = target.symbols.union(*known.values())
    named = [member for member in everyone if member.parent.name.lower().endswith(word)]
    if members := known.get(word) or named:
        return target.symbols.isdisjoint(members)
    owner = target.root.parent.name
    is_named_so = owner.lower().startswith(word) or word == re.sub("[^A-Z]", "", owner).lower()  # `df`
    if target.name in _OF_LISTS and not target.root.is_global and not is_named_so:
        return True
    if target.root.is_editable:
        elsewhere = (members for receiver, members in known.items() if receiver not in _OWN)
        if len({member for members in elsewhere for member in members} - target.symbols) >= _COMMON:
            return True
        # Any object may have a `type` or a `value`.
        is_plain_field = is_one_word(target.name) and not resolver.call_of(read)
        return None if is_plain_field and not is_named_so else False
    # `slice` is a method of strings and arrays too, so only a `buf` is likely to be a Buffer.
    is_common = target.name in _OF_OBJECTS or (target.name in _OF_SEQUENCES and not target.root.is_global)
    return is_common and not is_named_so


def is_one_word(name: str) -> bool:
    return name.isalpha() and name.islower()


def _has_other_members(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    """Beside `i.start` stand `i.stop` and `i.step`, which no file with a class of OLD's even spells."""
    receiver, nearby = re.escape(read.file.spelling(read.receiver)), slice(max(read.start - _NEAR, 0), read.end + _NEAR)
    others = set(re.findall(rf"(?<![\w.]){receiver}\.(\w+)", read.file.text[nearby].decode(errors="ignore")))
    classes = [cls for member in target.symbols for cls in resolver.ancestors(member.parent)]
    heirs = reachable([target.root.parent], lambda cls: subclasses(resolver, [cls])) if len(others) > 1 else ()
    files = {own.file for cls in (*classes, *heirs) for own in resolver.bindings(cls)}
    is_all_read = all(cls.is_readable or has_no_members(cls) for cls in classes)
    others.discard(target.name)
    return is_all_read and len(others) > 1 and not any(file.offsets(name) for file in files for name in others)


@memoized
def _known(resolver: Resolver, name: str) -> dict[str, list[Symbol]]:
    """By their receiver's last word, the members that the resolved occurrences of the name are."""
    parts = ((found, resolver.symbols(found.binds or found.reads)) for found in resolver.everywhere(name))
    members = ((found, member) for found, symbols in parts for member in symbols if len(member.path) > 1)
    real = ((found, member) for found, member in members if resolver.bindings(member) and not is_test(member.module))
    return grouped((_last_word(found), member) for found, member in real if not _may_be_any(resolver, member))


def _may_be_any(resolver: Resolver, member: Symbol) -> bool:
    """A function's own literal says nothing of what else has its variable's name."""
    return member.is_local and is_literal(resolver, member.parent)


def _last_word(read: Occurrence) -> str:
    """`filter`, of `self._class_filter` or `classFilter`."""
    last = re.search(r"[A-Z]?[a-z]+\Z", read.file.spelling(read.receiver))
    return last[0].lower() if last else ""
