"""A namespace read as a dictionary: `globals()`, `vars(module)`, `module.__dict__` and `dir(module)`."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Expr
from discover.model.occurrences import Access, Role
from discover.python import grammar, scopes
from discover.python.expressions import expression
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ("globals", "locals", "vars", "__dict__")


def access(file: ParsedFile, construct: Node) -> Access | None:
    table = key = whole = None
    if construct.type == "subscript":
        table, key, whole = field(construct, "value"), field(construct, "subscript"), construct
    elif construct.type == "comparison_operator":
        if file.spelling(field(construct, "operators")).endswith("in"):
            key, table = items(construct)[0], items(construct)[-1]
    elif file.spelling(field(field(construct, "function"), "attribute")) in ("get", "pop", "setdefault"):
        table, key = field(field(construct, "function"), "object"), grammar.argument(file, construct, 0)
    owner = _owner(file, table) if table else None
    return Access(Role.LOOKUP, *owner, key, whole) if owner and key else None


def _owner(file: ParsedFile, table: Node) -> tuple[Expr, Node | None] | None:
    if table.type == "attribute" and file.spelling(field(table, "attribute")) == "__dict__":
        return expression(file, field(table, "object")), field(table, "object")
    name = file.spelling(field(table, "function")) if table.type == "call" else ""
    if name not in ("globals", "locals", "vars", "dir"):
        return None
    if given := grammar.positional(table):
        return expression(file, given[0]), given[0]
    if name == "globals" or next(scopes.scopes_around(file, table)) == file.root:
        return file.module, None
    return None
