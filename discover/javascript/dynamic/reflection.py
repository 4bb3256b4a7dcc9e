"""An object and a key as operands: spies, stubs, `Reflect`, `Object` and `in`."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.expressions import expression
from discover.model.occurrences import Access, Role
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

_DOUBLES = (
    rb"spyOn|replaceProperty|\.stub|\.spy|\.replace(?:Getter)?|mock\.(?:method|getter)"
    rb"|Reflect\.set|Object\.defineProperty"
)
_REFLECTS = (
    rb"Reflect\.(?:get|set|has|\w+Property)|Object\.(?:hasOwn|defineProperty|getOwnPropertyDescriptor)|Property\.call"
)
MARKER: bytes = rb"(?:spyOn|\.stub|mock\.method|Reflect\.get)\s*\("


def access(file: ParsedFile, construct: Node) -> Access | None:
    if construct.type == "binary_expression":
        key, target = field(construct, "left"), field(construct, "right")
        is_test = file.spelling(field(construct, "operator")) == "in"
        return Access(Role.LOOKUP, expression(file, target), target, key) if is_test and key else None
    name, given = grammar.callee(file, construct).encode(), grammar.arguments(construct)
    holder = field(field(construct, "function"), "object")
    if name.endswith(b".hasOwnProperty") and given:
        return Access(Role.LOOKUP, expression(file, holder), holder, given[0])
    if name.endswith(b".toHaveProperty") and given and (subject := grammar.arguments(holder)):
        return Access(Role.LOOKUP, expression(file, subject[0]), subject[0], given[0])
    if len(given) < 2:
        return None
    found = Access(Role.LOOKUP, expression(file, given[0]), given[0], given[1])
    if re.search(rb"(?:" + _DOUBLES + rb")$", name):
        return found._replace(role=Role.PATCH)
    return found if re.search(rb"(?:" + _REFLECTS + rb")$", name) else None
