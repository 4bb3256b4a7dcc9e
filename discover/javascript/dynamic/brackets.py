"""Keys in brackets: `it["name"]`, `{ [key]: x } = it`, and the types `It["name"]` and `Pick<It, "name">`."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript.expressions import expression, type_of
from discover.javascript.patterns import matched
from discover.model.occurrences import Access, Role
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKER: bytes = rb"(?:[\w$)\].!]|[{,]\s*)\[(?![\d\]])"


def access(file: ParsedFile, construct: Node) -> Access | None:
    parts, outer = items(construct), construct.parent
    if construct.type == "subscript_expression" and (key := field(construct, "index")):
        return Access(Role.LOOKUP, expression(file, parts[0]), parts[0], key, construct)
    if construct.type == "computed_property_name" and outer and outer.type == "pair_pattern" and outer.parent:
        return Access(Role.LOOKUP, matched(file, outer.parent), None, parts[0])
    if construct.type == "lookup_type":
        return Access(Role.ANNOTATION, type_of(file, parts[0]), None, parts[-1])
    if construct.type == "generic_type" and file.spelling(parts[0]) in ("Pick", "Omit") and len(items(parts[-1])) == 2:
        return Access(Role.ANNOTATION, type_of(file, items(parts[-1])[0]), None, items(parts[-1])[1])
    return None
