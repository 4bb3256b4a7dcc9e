"""Keys in brackets: `it["name"]`, `{ [key]: x } = it`, and the types `It["name"]` and `Pick<It, "name">`."""

from __future__ import annotations

from tree_sitter import Node

from discover.access import Access
from discover.code import Code, field, items
from discover.javascript.expressions import expression, type_of
from discover.javascript.patterns import matched

MARKER: bytes = rb"(?:[\w$)\].!]|[{,]\s*)\[(?![\d\]])"


def access(code: Code, construct: Node) -> Access | None:
    parts, outer = items(construct), construct.parent
    if construct.type == "subscript_expression" and (key := field(construct, "index")):
        return Access("lookup", expression(code, parts[0]), parts[0], key, construct)
    if construct.type == "computed_property_name" and outer and outer.type == "pair_pattern" and outer.parent:
        return Access("lookup", matched(code, outer.parent), None, parts[0])
    if construct.type == "lookup_type":
        return Access("annotation", type_of(code, parts[0]), None, parts[-1])
    if construct.type == "generic_type" and code.spelling(parts[0]) in ("Pick", "Omit") and len(items(parts[-1])) == 2:
        return Access("annotation", type_of(code, items(parts[-1])[0]), None, items(parts[-1])[1])
    return None
