"""Marking what is left of OLD with JSDoc's `@deprecated`."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, splice
from codemods.fix import Edit, Fix, Retired
from codemods.javascript.entries import statement_of
from discover.graphs import unique
from discover.model.bindings import Binding
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import ParsedFile


def mark_deprecated(resolver: Resolver, old: Retired) -> Fix:
    is_beside = old.new.module == old.symbol.module
    tag = f"@deprecated Use {old.new.name}" + ("." if is_beside else f" from {old.new.module}.")
    own = [binding for binding in old.bindings if binding.value != old.symbol.as_private()]  # an export shows its tag
    nodes = unique((binding.file, _carrier(binding)) for binding in own)
    return Fix(tuple(edit for file, node in nodes for edit in _marked(file, node, tag)))


def _carrier(binding: Binding) -> Node:
    """TypeScript reads the tag of a re-export from its entry, and not from its statement."""
    return binding.declaration if binding.declaration.type == "export_specifier" else statement_of(binding.node)


def _marked(file: ParsedFile, node: Node, tag: str) -> list[Edit]:
    comment = _doc_comment(file, node)
    indent = layout.indent_at(file, node.start_byte)
    if comment is None:
        gap = f"\n{indent}" if layout.starts_line(file, node) else " "
        return [insert(file, node.start_byte, f"/** {tag} */{gap}"), *_misplaced(file, node, tag)]
    if "@deprecated" in file.spelling(comment):
        return []
    end = comment.start_byte + len(file.bytes_of(comment)[:-2].rstrip())
    if comment.start_point.row != comment.end_point.row:
        return [splice(file, end, comment.end_byte, f"\n{indent} * {tag}\n{indent} */")]
    opening = insert(file, comment.start_byte + len("/**"), f"\n{indent} *")
    return [opening, splice(file, end, comment.end_byte, f"\n{indent} * {tag}\n{indent} */")]


def _doc_comment(file: ParsedFile, node: Node) -> Node | None:
    above = node.prev_sibling
    while above is not None and above.type == "decorator":
        above = above.prev_sibling
    return above if above is not None and above.type == "comment" and file.spelling(above).startswith("/**") else None


def _misplaced(file: ParsedFile, entry: Node, tag: str) -> list[Edit]:
    """The same tag above the entry's statement, where an alias has it."""
    statement = statement_of(entry)
    comment = _doc_comment(file, statement) if statement != entry else None
    if comment is None or file.spelling(comment) != f"/** {tag} */":
        return []
    return [splice(file, comment.start_byte, statement.start_byte)]
