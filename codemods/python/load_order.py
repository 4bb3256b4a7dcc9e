"""What runs when a Python module is imported."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.load_order import CYCLE, would_cycle
from discover.code import Code, climb, enclosing, field, holds
from discover.python import grammar, modules
from discover.resolver import Resolver
from discover.values import Symbol

_AT_LOAD = re.compile(rb"(?m)^(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|[^\n#]*)|import[ \t]+([^\n#]*))")


def _loaded_by(resolver: Resolver, module: Symbol) -> list[Symbol]:
    source = resolver.snapshot.source(module.module) if module.in_repository else None
    repository = resolver.snapshot.repository
    found: list[Symbol | None] = []
    for match in _AT_LOAD.finditer(source.text if source else b""):
        names = [
            part.split()[0].decode(errors="replace")
            for part in (match[2] or match[3] or b"").strip(b"()").split(b",")
            if part.split()
        ]
        if match[1] is None:
            found += [modules.resolve(repository, name, module.module) for name in names]
        else:
            parent = modules.resolve(repository, match[1].decode(), module.module)
            found += [
                (parent.in_repository and modules.submodule(repository, parent.module, name)) or parent
                for name in names
            ]
    return [one for one in found if one and one.in_repository]


def import_problem(resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
    is_late = like is not None and (enclosing(like, grammar.FUNCTIONS) or for_types_only(code, like))
    if is_late or code.role != "module":
        return ""
    own = modules.module_of(code.repository, code.path)
    return CYCLE if would_cycle(own, module, lambda one: _loaded_by(resolver, one)) else ""


def for_types_only(code: Code, node: Node) -> Node | None:
    """The block around the node that never runs on import."""
    for child, parent in climb(node):
        is_guarded = parent.type == "if_statement" and holds(field(parent, "consequence"), child)
        if is_guarded and re.search(r"TYPE_CHECKING|__main__", code.spelling(field(parent, "condition"))):
            return child
    return None
