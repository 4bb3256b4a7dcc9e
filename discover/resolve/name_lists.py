"""A list of strings that are nearly all names of one module or class is there to look them up."""

from __future__ import annotations

from collections.abc import Iterator

from discover.model.expressions import Attr, Instance
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import items

_LISTS = frozenset({"list", "tuple", "set", "expression_list", "array"})
_QUOTED_NAME = regex(r"""(["'])([\w$]+)\1""")
_MOST_NEIGHBOURS = 12
_IN_LIST = Doubt(Cause.STRING, "the other strings of its list are names too, so something may look it up")


def as_listed(resolver: Resolver, target: Target, string: Occurrence) -> Occurrence:
    """`exported = ["escape", "old", "missing"]`. Any other string is as it was."""
    neighbours = _neighbours(string)[:_MOST_NEIGHBOURS]
    for owner in _owners(resolver, target, string) if neighbours else ():
        known = [name for name in neighbours if _has(resolver, owner, name)]
        if len(known) * 2 > len(neighbours):
            return string._replace(role=Role.STRING, reads=Attr(owner, string.word), doubt=_IN_LIST)
    return string


def _neighbours(string: Occurrence) -> list[str]:
    literal = string.node.parent
    holder = literal.parent if literal else None
    if holder is None or holder.type not in _LISTS:
        return []
    quoted = (_QUOTED_NAME.fullmatch(string.file.spelling(item)) for item in items(holder) if item != literal)
    return [name[2] for name in quoted if name and name[2] != string.word]


def _owners(resolver: Resolver, target: Target, string: Occurrence) -> Iterator[Symbol | Instance]:
    if target.is_member:
        yield Instance(target.root.parent)
        return
    for module in (string.file.module, target.root.whole_module):
        if resolver.reaches(Attr(module, string.word), target.symbols):
            yield module


def _has(resolver: Resolver, owner: Symbol | Instance, name: str) -> bool:
    members = resolver.symbols(Attr(owner, name))
    return any(member.is_editable and resolver.kind(member) is not Kind.UNKNOWN for member in members)
