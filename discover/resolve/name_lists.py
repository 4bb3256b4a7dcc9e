"""A list of strings that are nearly all names of one module or class is there to look them up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from discover.model.expressions import Attr, Instance
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_LISTS = frozenset({"list", "tuple", "set", "expression_list", "array"})
_IN_UNION = ("literal_type", "union_type")
_QUOTED_NAME = regex(r"""(["'])([\w$]+)\1""")
_KEY = rb"""[{,]\s*["']%b["']\s*:"""
_MOST_NEIGHBOURS = 12
_IN_LIST = Doubt(Cause.STRING, "the other strings of its list are names too, so something may look it up")


def as_listed(resolver: Resolver, target: Target, string: Occurrence) -> Occurrence:
    """`exported = ["escape", "old", "missing"]`. Any other string is as it was."""
    neighbours = _neighbours(string)[:_MOST_NEIGHBOURS]
    for owner in _owners(resolver, target, string) if neighbours else ():
        known = [name for name in neighbours if _has(resolver, owner, name)]
        if len(known) * 2 > len(neighbours):
            # Beside a key that stays, the list is more likely to be of that data's keys.
            is_key = target.is_member and re.search(_KEY % re.escape(string.word.encode()), string.file.text)
            doubt = _IN_LIST._replace(is_remote=bool(is_key))
            return string._replace(role=Role.STRING, reads=Attr(owner, string.word), doubt=doubt)
    return string


def _neighbours(string: Occurrence) -> list[str]:
    literal = string.node.parent
    if literal is None or literal.parent is None:
        return []
    others = items(literal.parent) if literal.parent.type in _LISTS else _in_like_calls(string.file, literal)
    others = others or _in_union(literal)
    quoted = (_QUOTED_NAME.fullmatch(string.file.spelling(item)) for item in others)
    return [name[2] for name in quoted if name and name[2] != string.word]


def _in_union(literal: Node) -> list[Node]:
    """So does `type Required = "id" | "title"`."""
    unions = list(takewhile(lambda node: node.type in _IN_UNION, (parent for _, parent in climb(literal))))
    return [node for node in descendants(unions[-1]) if node.type == "literal_type"] if unions else []


def _in_like_calls(file: ParsedFile, literal: Node) -> list[Node]:
    """`Table(Column("id"), Column("title"))` lists names too."""
    call = literal.parent and literal.parent.parent
    if call is None or call.parent is None or _first_argument(call) != literal:
        return []
    callee = file.spelling(field(call, "function"))
    alike = (other for other in items(call.parent) if file.spelling(field(other, "function")) == callee)
    is_lookup = callee.endswith((".get", ".pop"))  # `row.get("id")` looks into other data
    return [] if is_lookup else list(filter(None, map(_first_argument, alike)))


def _first_argument(call: Node) -> Node | None:
    return next(iter(items(field(call, "arguments"))), None)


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
