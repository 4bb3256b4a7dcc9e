"""`getattr` and its kin, and the getters of `operator`."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Vague
from discover.model.occurrences import Access, Role
from discover.python import grammar
from discover.python.expressions import expression
from discover.python.names import called_name
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

_BUILTINS = ("getattr", "hasattr", "setattr", "delattr", "getattr_static")
_GETTERS = ("attrgetter", "methodcaller")
MARKERS: tuple[str, ...] = (*_BUILTINS, *_GETTERS)


def access(file: ParsedFile, construct: Node) -> Access | None:
    if construct.type != "call":
        return None
    name, given = called_name(file, construct), grammar.positional(construct)
    if name.removeprefix("builtins.").removeprefix("inspect.") in _BUILTINS and len(given) > 1:
        whole = construct if name == "getattr" else None
        role = Role.PATCH if name.endswith("setattr") else Role.LOOKUP
        return Access(role, expression(file, given[0]), given[0], given[1], whole)
    if name.rpartition(".")[2] in _GETTERS and given:
        outer = construct.parent
        applied = grammar.positional(outer) if outer and construct == field(outer, "function") else []
        if applied:
            return Access(Role.LOOKUP, expression(file, applied[0]), applied[0], given[0])
        return Access(Role.LOOKUP, Vague.UNKNOWN, None, given[0])
    return None
