"""Names that reach a JavaScript API through a string.

A family of keyed forms is a module with `MARKER`, a pattern that shows where to look, and `access`,
which recognises one construct. To add a family, write its module and list it in `FAMILIES`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.dynamic import brackets, declared_keys, reflection, walks
from discover.javascript.expressions import expression
from discover.model.expressions import Attr
from discover.model.occurrences import Access, Occurrence
from discover.syntax.nodes import contains, enclosing
from discover.syntax.parsed_file import ParsedFile


class Family(Protocol):
    MARKER: bytes

    def access(self, file: ParsedFile, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (brackets, reflection)
_CONSTRUCTS = frozenset(
    {"subscript_expression", "computed_property_name", "lookup_type", "generic_type", "call_expression"}
)


def keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    is_operand = string.parent is not None and string.parent.type == "binary_expression"  # "old" in auth
    construct = string.parent if is_operand else enclosing(string, _CONSTRUCTS)
    accesses = (family.access(here.file, construct) for family in FAMILIES if construct)
    access = next(filter(None, accesses), None)
    if access is None or not _is_key(access, string):
        return None
    reads = Attr(access.target, here.word)
    return here._replace(
        role=access.role, reads=reads, receiver=access.receiver, whole=access.whole, doubt=access.doubt
    )


def _is_key(access: Access, string: Node) -> bool:
    """In a type it may be one of several: `Pick<Client, "login" | "logout">`."""
    return contains(access.key, string) if _is_in_type(access) else access.key == string


def _is_in_type(access: Access) -> bool:
    return access.key.type.endswith(("_type", "type_identifier", "type_query"))


def computed(file: ParsedFile) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    for family in FAMILIES:
        for match in re.finditer(family.MARKER, file.text):
            construct = enclosing(file.at(match.end() - 1, match.end()), _CONSTRUCTS)
            access = family.access(file, construct) if construct else None
            if access and not _is_in_type(access) and grammar.literal(file, access.key) is None:
                yield _lookup(file, access)
    yield from declared_keys.computed(file)
    yield from walks.walks(file)


def _lookup(file: ParsedFile, access: Access) -> Occurrence:
    quote = file.usual_quote
    here = Occurrence(file, access.key, *access.key.byte_range, access.role, reads=access.target)
    key = expression(file, access.key)
    return here._replace(receiver=access.receiver, whole=access.whole, key=key, spell=f"{quote}{{}}{quote}")
