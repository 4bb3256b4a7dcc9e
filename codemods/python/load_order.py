"""What runs when a Python module is imported."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.imports.cycles import CYCLE, would_cycle
from discover.python import grammar
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, enclosing, field
from discover.syntax.parsed_file import Form, ParsedFile


def import_problem(resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> str | None:
    is_late = like is not None and (enclosing(like, grammar.FUNCTIONS) or for_types_only(file, like))
    if is_late or file.form is not Form.MODULE:
        return None
    return CYCLE if would_cycle(resolver, file.module, module) else None


def for_types_only(file: ParsedFile, node: Node) -> Node | None:
    """The block around the node that never runs on import."""
    for child, parent in climb(node):
        is_guarded = parent.type == "if_statement" and contains(field(parent, "consequence"), child)
        if is_guarded and re.search(r"TYPE_CHECKING|__main__", file.spelling(field(parent, "condition"))):
            return child
    return None
