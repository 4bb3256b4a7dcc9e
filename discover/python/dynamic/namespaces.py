"""A namespace read as a dictionary: `globals()`, `vars(module)`, `module.__dict__` and `dir(module)`."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, Vague
from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar, scopes
from discover.python.expressions import expression
from discover.python.names import called_word
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ("globals", "locals", "vars", "__dict__")
_TABLES = ("__dict__", "__annotations__", "__dataclass_fields__", "model_fields")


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


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    """`patch.dict(vars(auth), {"old": f})`, `monkeypatch.setitem(vars(auth), "old", f)`, `globals().update(...)`"""
    is_key = grammar.is_field(string, "pair", "key")
    argument = grammar.parent_of(grammar.parent_of(string)) if is_key else string
    call = grammar.call_given(argument) if here.is_quoted else None
    is_second = call is not None and argument == grammar.argument(here.file, call, 1)
    return written(here, call) if call and (is_key or is_second) else None


def written(here: Occurrence, call: Node) -> Occurrence | None:
    """The key or keyword as a write, if the call puts it into a namespace."""
    file, word = here.file, called_word(here.file, call)
    if word not in ("update", "dict", "setitem", "delitem"):
        return None
    owner = owner_of(file, grammar.callee_object(call) if word == "update" else grammar.argument(file, call, 0))
    return owner and here._replace(role=Role.PATCH, reads=Attr(owner.value, here.word), receiver=owner.node)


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
    table = _origin(file, table)
    attribute = file.spelling(field(table, "attribute"))
    if called_word(file, table) in ("run_path", "run_module") or attribute in ("__globals__", "f_globals"):
        return Owner(Vague.MODULE, None)
    if attribute in _TABLES:
        return Owner(expression(file, field(table, "object")), field(table, "object"))
    function = file.spelling(field(table, "function"))
    if function not in ("globals", "locals", "vars", "dir", "getmembers", "inspect.getmembers"):
        return None
    if given := grammar.positional(table):
        return Owner(expression(file, given[0]), given[0])
    # At the top of a module, its locals are its globals.
    return Owner(file.module, None) if function == "globals" or scopes.scope_of(file, table) == file.root else None


def _origin(file: ParsedFile, table: Node) -> Node:
    """`self.__dict__`, for the `state` of `state = self.__dict__.copy()`."""
    if table.type == "identifier":
        name = file.spelling(table)
        match scopes.locals_named(file, name).get(scopes.lookup(file, table, name)):
            case [declaration] if declaration.construct.type == "assignment":
                table = field(declaration.construct, "right") or table
    match called_word(file, table):
        case "copy" | "dict":
            return grammar.argument(file, table, 0) or grammar.callee_object(table) or table
    return table
