"""Removing entries, and with the last of them their statement."""

from __future__ import annotations

import re
from collections.abc import Collection

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Edit
from codemods.javascript.entries import BLOCKS, DECLARATIONS, LISTS, import_entry, statement_of
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile


def with_emptied(drops: Collection[Node]) -> set[Node]:
    """The dropped nodes, with each list and statement that has nothing left."""
    gone = set(drops)
    for node in drops:
        for child, parent in climb(node):
            if not _is_emptied(parent, child, gone):
                break
            gone.add(parent)
    return gone


def _is_emptied(parent: Node, child: Node, gone: set[Node]) -> bool:
    if parent.type in ("variable_declarator", "import_statement", "export_statement"):
        return child in (items(parent)[0], field(parent, "declaration"))
    if parent.type == "object_pattern" and parent.parent and parent.parent.type != "variable_declarator":
        return False  # a parameter keeps its place
    return parent.type in (*LISTS, "import_clause", *DECLARATIONS) and gone.issuperset(items(parent))


def removals(file: ParsedFile, drops: Collection[Node]) -> list[Edit]:
    gone = with_emptied(drops)
    edits = []
    for parent in dict.fromkeys(node.parent for node in sorted(gone, key=lambda node: node.start_byte)):
        if parent is None or parent in gone or any(outer in gone for _, outer in climb(parent)):
            continue
        if parent.type in BLOCKS and parent.type != "object":
            edits += [layout.remove_statement(file, node) for node in items(parent) if node in gone]
        else:
            edits += layout.remove_items(file, items(parent), gone)
    return edits


def unused_imports(resolver: Resolver, file: ParsedFile, paths: Collection[str]) -> list[tuple[ParsedFile, Node]]:
    unused = []
    # JSX reads `React` without naming it.
    for head in sorted({re.split(r"[^\w$]", path)[0] for path in paths} - {"", "React"}):
        found = resolver.occurrences(file, head)
        read = {place for one in found for place in resolver.symbols(one.reads)}
        for place in dict.fromkeys(one.binds for one in found if one.binds and not one.binds.is_export):
            bindings = [one for one in resolver.bindings(place) if one.file is file]
            entry = import_entry(bindings[0]) if len(bindings) == 1 and place not in read else None
            if entry is not None and statement_of(entry).type != "export_statement":
                unused.append((file, entry))
    return unused
