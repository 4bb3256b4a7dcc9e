"""Declarations and types whose keys are computed. They cannot be rewritten, and no alias serves them."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript.dynamic import brackets
from discover.javascript.expressions import expression
from discover.javascript.owners import this_in_class
from discover.javascript.typings import type_of
from discover.model.expressions import Expr, Vague
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.syntax.nodes import descendants, enclosing
from discover.syntax.parsed_file import ParsedFile

_REMAPPED = regex(rb"\bkeyof\s+([\w$.]+)(?:\s*&\s*string)?\s+as\s+`")
_MEMBER = regex(rb"\[([\w$.]+)\]\s*[(=:?;]")
_TAKING_KEYS = regex(rb"\b(?:Pick|Omit)<|\b[A-Z][\w$]*\[(?=[A-Z])")


def computed(file: ParsedFile) -> Iterator[Occurrence]:
    yield from _remapped(file)
    yield from _members(file)
    yield from _named_by_type(file)


def _remapped(file: ParsedFile) -> Iterator[Occurrence]:
    """``{ [K in keyof Events as `on${K}`]: Handler }`` makes other names from those of the members."""
    for match in _REMAPPED.finditer(file.text):
        owner = file.at(*match.span(1))
        yield Occurrence(file, owner, *owner.byte_range, Role.LOOKUP, reads=type_of(file, owner), key=Vague.UNKNOWN)


def _members(file: ParsedFile) -> Iterator[Occurrence]:
    """`class Sub extends Base { [KEY]() {} }`"""
    for match in _MEMBER.finditer(file.text) if b"class" in file.text else ():
        key = file.at(*match.span(1))
        member = key.parent.parent if key.parent and key.parent.type == "computed_property_name" else None
        if member is not None and member.parent is not None and member.parent.type == "class_body":
            yield _by_constant(file, key, this_in_class(file, key), expression(file, key))


def _named_by_type(file: ParsedFile) -> Iterator[Occurrence]:
    """`Omit<Item, Generated>`, where `type Generated = "id"`."""
    for match in _TAKING_KEYS.finditer(file.text):
        construct = enclosing(file.at(match.end() - 1, match.end()), ("generic_type", "lookup_type"))
        access = brackets.access(file, construct) if construct else None
        for name in descendants(access.key, stop=("index_type_query",)) if access else ():
            if access and name.type == "type_identifier":
                yield _by_constant(file, name, access.target, type_of(file, name))


def _by_constant(file: ParsedFile, node: Node, owner: Expr, key: Expr) -> Occurrence:
    doubt = Doubt(Cause.SPELLING, "it stands for the old name, which is spelled where it is defined")
    return Occurrence(file, node, *node.byte_range, Role.KEY, reads=owner, key=key, doubt=doubt)
