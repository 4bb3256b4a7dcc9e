"""Code that goes through a whole namespace, and picks or files what it finds by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.model.occurrences import Occurrence, Role
from discover.model.walks import walk
from discover.python import grammar, scopes
from discover.python.dynamic import namespaces
from discover.python.names import called_name
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_WORDS = ("dir", "vars", "globals", "locals", "__dict__", "getmembers")
_LOOPS = ("for_statement", "for_in_clause")
_SELECTS = r"""(?<!not )\b{}\.(?:starts|(ends))with\(\(?["'](\w+)["']"""


def walks(file: ParsedFile) -> Iterator[Occurrence]:
    for name in (name for word in _WORDS for name in scopes.identifiers(file, word)):
        path = grammar.path_ending_in(name)
        table = grammar.parent_of(path) if grammar.is_field(path, "call", "function") else path
        owner = namespaces.owner_of(file, table)
        if owner is None or _is_looked_into(file, table):
            continue
        variable, body = _loop_over(file, table)
        selections = re.findall(_SELECTS.format(re.escape(variable)), body) if variable else []
        # An instance's own dictionary has its fields, and none of its methods.
        is_of_instance = file.spelling(owner.node) == "self" and file.spelling(name) in ("vars", "__dict__")
        here = Occurrence(file, name, *name.byte_range, Role.FIELD if is_of_instance else Role.LOOKUP, owner.value)
        is_unnamed = variable == "_" or (variable and len(re.findall(rf"\b{variable}\b", body)) < 2)
        yield from walk(here, selections, is_table=not is_unnamed and _gives_values(file, name, table, owner))


def _is_looked_into(file: ParsedFile, table: Node) -> bool:
    """By one key, which is a lookup of its own: `dict(getmembers(auth))["old"]`, `patch.dict(vars(auth), old=f)`."""
    call = grammar.call_given(table)
    if call and called_name(file, call).endswith((".dict", ".setitem", ".delitem")):
        return True
    if call and called_name(file, call) == "dict":
        table = call
    construct = enclosing(table, ("subscript", "call", "comparison_operator"))
    return construct is not None and namespaces.table_and_key(file, construct)[0] == table


def _loop_over(file: ParsedFile, table: Node) -> tuple[str, str]:
    """The variable that takes each name, and the loop's text."""
    loop = next((parent for child, parent in climb(table) if _is_iterable(child, parent)), None)
    variable = field(loop, "left")
    if loop is None or variable is None:
        return "", ""
    first = next(iter(items(variable)), variable)
    name = file.spelling(first) if first.type == "identifier" else ""
    return name, file.spelling(loop if loop.type == "for_statement" else loop.parent)


def _is_iterable(child: Node, parent: Node) -> bool:
    return parent.type in _LOOPS and child == field(parent, "right")


def _gives_values(file: ParsedFile, name: Node, table: Node, owner: namespaces.Owner) -> bool:
    """Whether each name comes with its value. `globals()` is often handed on for no name in particular."""
    word, outer = file.spelling(name), grammar.parent_of(table)
    if word.startswith("getmembers") or (outer.type == "attribute" and grammar.last_name(file, outer) == "items"):
        return True
    is_handed_on = outer.type in ("argument_list", "keyword_argument") or grammar.is_field(table, "assignment", "right")
    is_listed = file.spelling(field(grammar.call_given(table), "function")) in ("list", "sorted", "set", "len", "print")
    return is_handed_on and not is_listed and word != "dir" and file.spelling(owner.node) not in ("", "self")
