"""Names that reach a JavaScript API through a string.

A family of keyed forms is a module with `MARKER`, a pattern that shows where to look, and `access`,
which recognises one construct. To add a family, write its module and list it in `FAMILIES`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol

from tree_sitter import Node

from discover.access import Access
from discover.code import Code, enclosing
from discover.javascript import grammar
from discover.javascript.dynamic import brackets, reflection
from discover.javascript.expressions import expression
from discover.language import Occurrence
from discover.values import Attr


class Family(Protocol):
    MARKER: bytes

    def access(self, code: Code, construct: Node) -> Access | None: ...


FAMILIES: tuple[Family, ...] = (brackets, reflection)
_CONSTRUCTS = frozenset(
    {"subscript_expression", "computed_property_name", "lookup_type", "generic_type", "call_expression"}
)


def _access(code: Code, construct: Node | None) -> Access | None:
    return next(filter(None, (family.access(code, construct) for family in FAMILIES)), None) if construct else None


def keyed(here: Occurrence, string: Node) -> Occurrence | None:
    """The lookup whose whole key is this string."""
    code, outer = here.code, string.parent
    found = _access(code, outer if outer and outer.type == "binary_expression" else enclosing(string, _CONSTRUCTS))
    if found is None or not (
        found.key == string or (found.key.type.endswith("_type") and found.key.end_byte >= here.end)
    ):
        return None
    reads = Attr(found.target, code.text[here.start : here.end].decode())
    return here._replace(kind=found.kind, reads=reads, receiver=found.receiver, whole=found.whole, doubt=found.doubt)


def computed(code: Code) -> Iterator[Occurrence]:
    """Each lookup whose key is not one plain string."""
    for family in FAMILIES:
        for match in re.finditer(family.MARKER, code.text):
            construct = enclosing(code.at(match.end() - 1, match.end()), _CONSTRUCTS)
            found = family.access(code, construct) if construct else None
            if found and not found.key.type.endswith("_type") and grammar.literal(code, found.key) is None:
                key = found.key
                quote = "'" if code.text.count(b"'") > code.text.count(b'"') else '"'
                yield Occurrence(
                    *(code, key, key.start_byte, key.end_byte, found.kind, found.target),
                    receiver=found.receiver,
                    whole=found.whole,
                    key=expression(code, key),
                    spell=f"{quote}{{}}{quote}",
                )
