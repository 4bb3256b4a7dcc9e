"""Whether a name has its value by the time that a use of it runs."""

from __future__ import annotations

from tree_sitter import Node

from codemods.language import editor_for, variables_in
from discover.graphs import reachable
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile


def is_ready(resolver: Resolver, symbol: Symbol, use: Occurrence) -> bool:
    first = next((binding for binding in resolver.bindings(symbol) if binding.file is use.file), None)
    return first is None or has_value_at(resolver, first, use)


def has_value_at(resolver: Resolver, binding: Binding, use: Occurrence) -> bool:
    """A use in a function runs when that is called, which may be while the module loads: `PAGES = build()`."""
    editor = editor_for(resolver)
    if not editor.is_ready(binding, use.node):
        return False
    top = _top_statement(binding.node)
    if _top_statement(use.node).start_byte >= top.start_byte:
        return True
    callers = reachable([use.node], lambda node: _calls_around(resolver, use.file, node))
    return all(editor.is_ready(binding, caller) for caller in callers)


def _top_statement(node: Node) -> Node:
    return [node, *(child for child, _ in climb(node))][-1]


def _calls_around(resolver: Resolver, file: ParsedFile, node: Node) -> list[Node]:
    """Where the top-level function or class that holds the node is called, or handed to something that may call it."""
    statement = _top_statement(node)
    names = (name for name in variables_in(resolver, file, statement) if name.role is Role.DEFINITION)
    defined = next((name.binds for name in names if name.binds and not name.binds.is_nested), None)
    readers = resolver.occurrences(file, defined.name) if defined else []
    running = (Role.CALL, Role.ARGUMENT, Role.DECORATOR)
    return [
        reader.node for reader in readers if reader.reads == defined and reader.role in running and reader.file is file
    ]
