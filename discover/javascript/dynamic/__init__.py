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
from discover.javascript.dynamic import brackets, reflection
from discover.javascript.expressions import expression
from discover.model.expressions import Attr
from discover.model.occurrences import Access, Occurrence
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import ParsedFile


class Family(Protocol):
    MARKER: bytes

    def access(self, file: ParsedFile, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (brackets, reflection)
_CONSTRUCTS = frozenset(
    {"subscript_expression", "computed_property_name", "lookup_type", "generic_type", "call_expression"}
)


def _access(file: ParsedFile, construct: Node | None) -> Access | None:
    return next(filter(None, (family.access(file, construct) for family in FAMILIES)), None) if construct else None


def keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    file, outer = here.file, string.parent
    found = _access(file, outer if outer and outer.type == "binary_expression" else enclosing(string, _CONSTRUCTS))
    if found is None or not (
        found.key == string or (found.key.type.endswith("_type") and found.key.end_byte >= here.end)
    ):
        return None
    reads = Attr(found.target, file.text[here.start : here.end].decode())
    return here._replace(role=found.role, reads=reads, receiver=found.receiver, whole=found.whole, doubt=found.doubt)


def computed(file: ParsedFile) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    for family in FAMILIES:
        for match in re.finditer(family.MARKER, file.text):
            construct = enclosing(file.at(match.end() - 1, match.end()), _CONSTRUCTS)
            found = family.access(file, construct) if construct else None
            if found and not found.key.type.endswith("_type") and grammar.literal(file, found.key) is None:
                key = found.key
                quote = "'" if file.text.count(b"'") > file.text.count(b'"') else '"'
                yield Occurrence(
                    *(file, key, key.start_byte, key.end_byte, found.role, found.target),
                    receiver=found.receiver,
                    whole=found.whole,
                    key=expression(file, key),
                    spell=f"{quote}{{}}{quote}",
                )
