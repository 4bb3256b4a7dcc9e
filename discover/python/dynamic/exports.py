"""The strings of `__all__`, and of the lists in which a class names its members."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Text
from discover.model.occurrences import Occurrence, Role
from discover.python import scopes
from discover.python.expressions import expression
from discover.symbols import Symbol
from discover.syntax.nodes import climb, enclosing, field

_MEMBER_LISTS = ("__slots__", "__match_args__")
_HOLDERS = frozenset({"list", "tuple", "set", "expression_list", "binary_operator", "parenthesized_expression"})


def entry(here: Occurrence, string: Node, module: Symbol) -> Occurrence | None:
    file = here.file
    name = file.text[here.start : here.end].decode()
    for _, parent in climb(string):
        if parent.type not in _HOLDERS and parent.type != "argument_list":
            owner = field(parent, "left") or field(field(parent, "function"), "object")
            if parent.type == "call" and file.spelling(field(parent, "function")) in ("sorted", "list", "tuple"):
                continue
            cls = enclosing(string, ("class_definition",)) if file.spelling(owner) in _MEMBER_LISTS else None
            if (cls is None and file.spelling(owner) != "__all__") or expression(file, string) != Text(name):
                return None
            holder = scopes.defined(file, cls) if cls else module
            listed = string.parent is not None and string.parent.type in ("list", "tuple", "set", "expression_list")
            return here._replace(role=Role.LISTING, reads=holder.child(name), entry=string if listed else parent.parent)
    return None
