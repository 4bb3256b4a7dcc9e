"""The block under `if TYPE_CHECKING:`, which goes with the last of its imports."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Fix, editing
from discover.regexes import regex
from discover.resolve.resolver import Resolvers
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_EMPTY_GUARD = regex(rb"if (?:\w+\.)?TYPE_CHECKING:(?:\s*# *pragma.*)?\s+pass")


def is_guard(file: ParsedFile, statement: Node | None) -> bool:
    is_if = statement is not None and statement.type == "if_statement" and statement.parent == file.root
    return is_if and file.spelling(field(statement, "condition")).rpartition(".")[2] == "TYPE_CHECKING"


def left_empty(file: ParsedFile, earlier: ParsedFile) -> Fix:
    if not _EMPTY_GUARD.search(file.text) or _EMPTY_GUARD.search(earlier.text):
        return Fix()
    guards = (node for node in items(file.root) if is_guard(file, node))
    guard = next((guard for guard in guards if _EMPTY_GUARD.fullmatch(file.bytes_of(guard))), None)
    if guard is None:
        return Fix()

    def closing_up(resolvers: Resolvers) -> Fix:
        now = resolvers["python"].file(file.path)
        return without_gaps(now, earlier) if now else Fix()

    released = ((file.path, file.spelling(field(guard, "condition"))),)
    return Fix((layout.remove_block(file, *guard.byte_range),), released=released, later=(closing_up,))


def without_gaps(file: ParsedFile, earlier: ParsedFile) -> Fix:
    return editing(*layout.without_left_gaps(file, earlier, _blank_lines_above))


def _blank_lines_above(node: Node) -> int:
    is_below_definition = node.prev_sibling is not None and node.prev_sibling.type.endswith("definition")
    return 2 if is_below_definition or node.type.endswith(("definition", "comment")) else 1
