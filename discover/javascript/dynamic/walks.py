"""Code that goes through all of an object's keys, and picks or files what it finds by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.expressions import expression
from discover.model.occurrences import Occurrence, Role
from discover.model.walks import walk
from discover.regexes import regex
from discover.syntax.nodes import climb, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_WALKER = regex(rb"\b(?:Object\.(?:keys|entries|getOwnPropertyNames)|Reflect\.ownKeys)(?=\s*\()")
_SELECTS = regex(r"""(?<![!\w$.])[\w$]+\.(?:starts|(ends))With\(["'](\w+)["']""")
_ANCHORED = regex(r"(?<!!)/\^(\w+)[^/\n]*/\w*\.test\(")
_SKIPS_NAME = regex(r"\[\s*_?\s*,")  # ([, value]) =>
_TAKES_NAME = regex(r"\[\s*([\w$]+)\s*,")  # [key, value]


def walks(file: ParsedFile) -> Iterator[Occurrence]:
    for walker in _WALKER.finditer(file.text):
        callee = file.at(*walker.span())
        given = grammar.arguments(callee.parent) if callee.type == "member_expression" else []
        if not given:
            continue
        owner, code = _owner(file, given[0]), file.spelling(_statement_of(callee))
        selections = [*_SELECTS.findall(code), *(("", prefix) for prefix in _ANCHORED.findall(code))]
        # An instance's own keys are its fields, and none of its methods.
        is_of_instance = owner == given[0] and owner.type == "this" and enclosing(owner, ("class_body",))
        role = Role.FIELD if is_of_instance else Role.LOOKUP
        here = Occurrence(file, callee, *callee.byte_range, role, expression(file, owner))
        yield from walk(here, selections, is_table=walker[0].endswith(b"entries") and _keeps_names(code))


def _keeps_names(code: str) -> bool:
    """Not if it only compares them with strings, each of which is a site of its own."""
    if _SKIPS_NAME.search(code):
        return False
    name = _TAKES_NAME.search(code)
    other_use = rf"""(?<![\w$.]){re.escape(name[1])}(?![\w$]|\s*[!=]==?\s*["'])""" if name else ""
    return name is None or len(re.findall(other_use, code)) > 1


def _owner(file: ParsedFile, argument: Node) -> Node:
    """An instance stands in for its prototype."""
    if grammar.callee(file, argument).endswith(".getPrototypeOf"):
        return next(iter(grammar.arguments(argument)), argument)
    return argument


def _statement_of(node: Node) -> Node:
    statements = (parent for _, parent in climb(node) if parent.type.endswith(("_statement", "_declaration")))
    statement = next(statements, node)
    return node if field(statement, "name") else statement
