"""Keys in brackets: `it["name"]`, `{ [key]: x } = it`, and the types `It["name"]` and `Pick<It, "name">`."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript.expressions import expression
from discover.javascript.patterns import received
from discover.javascript.typings import type_of
from discover.model.occurrences import Access, Cause, Doubt, Role
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKER: bytes = rb"(?:[\w$)\].!]|[{,]\s*)\[(?![\d\]])"

_TAKES_KEYS = regex(r"Pick|Omit|Required|Optional|Partial|Except$")


def access(file: ParsedFile, construct: Node) -> Access | None:
    parts, outer = items(construct), construct.parent
    match construct.type:
        case "subscript_expression" if key := field(construct, "index"):
            return Access(Role.LOOKUP, expression(file, parts[0]), parts[0], key, construct)
        case "computed_property_name" if outer and outer.parent and outer.type == "pair_pattern":
            return Access(Role.LOOKUP, received(file, outer.parent), None, parts[0])
        case "lookup_type":
            return Access(Role.ANNOTATION, type_of(file, parts[0]), None, parts[-1])
        case "generic_type" if len(items(parts[-1])) == 2:
            return _in_generic(file, file.spelling(parts[0]), *items(parts[-1]))
    return None


def _in_generic(file: ParsedFile, name: str, owner: Node, keys: Node) -> Access:
    is_keyof = owner.type == "index_type_query"  # Exclude<keyof Form, "email">
    access = Access(Role.ANNOTATION, type_of(file, owner.named_child(0) if is_keyof else owner), None, keys)
    if is_keyof or _TAKES_KEYS.search(name):
        return access
    return access._replace(role=Role.STRING, doubt=Doubt(Cause.STRING, f"{name} may take it as a key of that type"))
