"""A namespace read as a dictionary: `globals()`, `vars(module)`, `module.__dict__` and `dir(module)`."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Expr
from discover.model.occurrences import Access, Role
from discover.python import grammar, scopes
from discover.python.expressions import expression
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ("globals", "locals", "vars", "__dict__")


class Owner(NamedTuple):
    """The object whose namespace it is."""

    value: Expr
    node: Node | None  # None for the file's own module


def access(file: ParsedFile, construct: Node) -> Access | None:
    table, key = table_and_key(file, construct)
    owner = owner_of(file, table)
    if owner is None or key is None:
        return None
    return Access(Role.LOOKUP, owner.value, owner.node, key, construct if construct.type == "subscript" else None)


def table_and_key(file: ParsedFile, construct: Node) -> tuple[Node | None, Node | None]:
    """In `table[key]`, `key in table` and `table.get(key)`."""
    match construct.type:
        case "subscript":
            return field(construct, "value"), field(construct, "subscript")
        case "comparison_operator" if file.spelling(field(construct, "operators")).endswith("in"):
            return items(construct)[-1], items(construct)[0]
        case "call" if file.spelling(field(field(construct, "function"), "attribute")) in ("get", "pop", "setdefault"):
            return grammar.callee_object(construct), grammar.argument(file, construct, 0)
    return None, None


def owner_of(file: ParsedFile, table: Node | None) -> Owner | None:
    if table is None:
        return None
    if file.spelling(field(table, "attribute")) == "__dict__":
        return Owner(expression(file, field(table, "object")), field(table, "object"))
    function = file.spelling(field(table, "function"))
    if function not in ("globals", "locals", "vars", "dir"):
        return None
    if given := grammar.positional(table):
        return Owner(expression(file, given[0]), given[0])
    # At the top of a module, its locals are its globals.
    return Owner(file.module, None) if function == "globals" or scopes.scope_of(file, table) == file.root else None
