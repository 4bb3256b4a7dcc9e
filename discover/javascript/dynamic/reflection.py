"""An object and a key as operands: spies, stubs, `Reflect`, `Object` and `in`."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.access import Access
from discover.code import Code, field
from discover.javascript import grammar
from discover.javascript.expressions import expression

_DOUBLES = rb"spyOn|replaceProperty|\.stub|\.spy|\.replace(?:Getter)?|mock\.(?:method|getter)"
_REFLECTS = (
    rb"Reflect\.(?:get|set|has|\w+Property)|Object\.(?:hasOwn|defineProperty|getOwnPropertyDescriptor)|Property\.call"
)
MARKER: bytes = rb"(?:spyOn|\.stub|mock\.method|Reflect\.get)\s*\("


def access(code: Code, construct: Node) -> Access | None:
    if construct.type == "binary_expression":
        key, target = field(construct, "left"), field(construct, "right")
        is_test = code.spelling(field(construct, "operator")) == "in"
        return Access("lookup", expression(code, target), target, key) if is_test and key else None
    name, given = grammar.callee(code, construct).encode(), grammar.arguments(construct)
    holder = field(field(construct, "function"), "object")
    if name.endswith(b".hasOwnProperty") and given:
        return Access("lookup", expression(code, holder), holder, given[0])
    if name.endswith(b".toHaveProperty") and given and (subject := grammar.arguments(holder)):
        return Access("lookup", expression(code, subject[0]), subject[0], given[0])
    if len(given) < 2:
        return None
    found = Access("lookup", expression(code, given[0]), given[0], given[1])
    if re.search(rb"(?:" + _DOUBLES + rb")$", name):
        return found._replace(kind="patch")
    if re.search(rb"(?:" + _REFLECTS + rb")$", name):
        return found
    return found._replace(kind="string", doubt="it is passed to a function along with the object that has this member")
