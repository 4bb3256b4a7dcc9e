"""Keys in brackets: `it["name"]`, `{ [key]: x } = it`, and the types `It["name"]` and `Pick<It, "name">`."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript.expressions import expression
from discover.javascript.patterns import received
from discover.javascript.typings import type_of
from discover.model.occurrences import Access, Role
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKER: bytes = rb"(?:[\w$)\].!]|[{,]\s*)\[(?![\d\]])"


def access(file: ParsedFile, construct: Node) -> Access | None:
    parts, outer = items(construct), construct.parent
    match construct.type:
        case "subscript_expression" if key := field(construct, "index"):
            return Access(Role.LOOKUP, expression(file, parts[0]), parts[0], key, construct)
        case "computed_property_name" if outer and outer.parent and outer.type == "pair_pattern":
            return Access(Role.LOOKUP, received(file, outer.parent), None, parts[0])
        case "lookup_type":
            return Access(Role.ANNOTATION, type_of(file, parts[0]), None, parts[-1])
        case "generic_type" if file.spelling(parts[0]) in ("Pick", "Omit") and len(items(parts[-1])) == 2:
            owner, keys = items(parts[-1])
            return Access(Role.ANNOTATION, type_of(file, owner), None, keys)
    return None
