"""The parts of a React component that have to do with its props."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, members
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_CLASS_MAKERS = regex(r"(?:[\w$]+\.)?create(?:React)?Class")


def makes_class(file: ParsedFile, call: Node | None) -> bool:
    return _CLASS_MAKERS.fullmatch(grammar.callee(file, call)) is not None


def owner_of_table(file: ParsedFile, table: Node) -> Node | None:
    """`Select`, if the object is the `propTypes` or the default props in `const Select = createClass({ ... })`."""
    is_returned = table.parent is not None and table.parent.type == "return_statement"
    function = enclosing(table, grammar.FUNCTIONS) if is_returned else None
    entry = function if function and function.type == "method_definition" else (function or table).parent
    wanted = "getDefaultProps" if is_returned else "propTypes"
    if entry is None or entry.parent is None or entry.parent.type != "object" or members.name_of(file, entry) != wanted:
        return None
    call = grammar.call_taking(entry.parent)
    return field(call.parent, "name") if call and makes_class(file, call) else None


def extends_react(file: ParsedFile, inner: Node) -> bool:
    """A `Component` from anywhere else may read the key itself."""
    heritage = next((part for part in items(enclosing(inner, grammar.CLASSES)) if part.type == "class_heritage"), None)
    base = re.match(r"extends\s+(?=(\w+))(?:\w+\.)?(?:Pure)?Component\b", file.spelling(heritage))
    return base is not None and re.search(rb"\b%b\b[^;'\"]*['\"]p?react['\"]" % base[1].encode(), file.text) is not None


def takes_props(file: ParsedFile, method: Node) -> bool:
    name = members.name_of(file, method)
    return name == "constructor" or re.search(r"Update$|Props$", name) is not None


def hides_props(file: ParsedFile, node: Node) -> bool:
    """A mixin may read them, and so may whoever has `self = this`. `{ start } = this` takes something else."""
    if node.type == "pair":
        return members.name_of(file, node) == "mixins"
    if node.type != "this" or node.parent is None or node.parent.type != "variable_declarator":
        return False
    target = field(node.parent, "name")
    is_pattern = target is not None and target.type == "object_pattern"
    return not is_pattern or re.search(r"\bprops\b|\.\.\.|\[", file.spelling(target)) is not None
