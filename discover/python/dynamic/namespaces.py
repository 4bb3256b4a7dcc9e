"""A namespace read as a dictionary: `globals()`, `vars(module)`, `module.__dict__` and `dir(module)`."""

from __future__ import annotations

from tree_sitter import Node

from discover.access import Access
from discover.code import Code, field, items
from discover.python import grammar, modules, scopes
from discover.python.expressions import expression
from discover.values import Expr

MARKERS: tuple[str, ...] = ("globals", "locals", "vars", "__dict__")


def access(code: Code, construct: Node) -> Access | None:
    table = key = whole = None
    if construct.type == "subscript":
        table, key, whole = field(construct, "value"), field(construct, "subscript"), construct
    elif construct.type == "comparison_operator":
        if code.spelling(field(construct, "operators")).endswith("in"):
            key, table = items(construct)[0], items(construct)[-1]
    elif code.spelling(field(field(construct, "function"), "attribute")) in ("get", "pop", "setdefault"):
        table, key = field(field(construct, "function"), "object"), grammar.argument(code, construct, 0)
    owner = _owner(code, table) if table else None
    return Access("lookup", *owner, key, whole) if owner and key else None


def _owner(code: Code, table: Node) -> tuple[Expr, Node | None] | None:
    if table.type == "attribute" and code.spelling(field(table, "attribute")) == "__dict__":
        return expression(code, field(table, "object")), field(table, "object")
    name = code.spelling(field(table, "function")) if table.type == "call" else ""
    if name not in ("globals", "locals", "vars", "dir"):
        return None
    if given := grammar.positional(table):
        return expression(code, given[0]), given[0]
    if name == "globals" or next(scopes.scopes_around(code, table)) == code.root:
        return modules.module_of(code.repository, code.path), None
    return None
