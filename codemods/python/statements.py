"""The templates that are no expression: `raise`, `assert`, an assignment, and `class(...)` for a class's header."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace, splice
from codemods.fix import Edit, Piece, Unfixable
from discover.python import grammar
from discover.python.language import parse_file
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source


def parse_statement(text: str, project: Project) -> tuple[ParsedFile, Node] | None:
    is_header = text.startswith("class")
    code = f"class _migrate_{text.removeprefix('class')}: pass" if is_header else text
    file = parse_file(Source("template.py", code.encode()), project)
    if file.root.has_error or len(items(file.root)) != 1:
        return None
    statement = items(file.root)[0]
    is_assignment = statement.type == "expression_statement"
    return file, items(statement)[0] if is_assignment else field(statement, "superclasses") or statement


def statement_edits(file: ParsedFile, place: Node, top: Node, pieces: list[Piece]) -> list[Edit]:
    if top.type == "argument_list":
        return _in_header(file, place, pieces if items(top) else [])
    if top.type not in ("raise_statement", "assert_statement", "assignment"):
        return []
    holder = grammar.parent_of(place)
    if holder.type != "expression_statement" or len(items(holder)) > 1:
        raise Unfixable("the template is a statement, and the call is part of an expression")
    return [replace(file, place, *pieces)]


def _in_header(file: ParsedFile, place: Node, bracketed: list[Piece]) -> list[Edit]:
    holder = grammar.parent_of(place)
    if grammar.is_field(holder, "class_definition", "superclasses") and len(items(holder)) == 1:
        return [replace(file, holder, *bracketed)]
    cls = field(holder.parent, "definition") if holder.type == "decorator" else None
    if cls is None or cls.type != "class_definition":
        raise Unfixable("it is neither the only base of a class nor a decorator of one")
    comment = next((child for child in holder.children if child.type == "comment"), None)
    removal = splice(file, holder.start_byte, comment.start_byte) if comment else layout.remove_statement(file, holder)
    if not bracketed:
        return [removal]
    if items(holder.parent)[-2] != holder:
        raise Unfixable("another decorator gets the class first, and would get it with the new header")
    return [removal, _added(file, cls, bracketed)]


def _added(file: ParsedFile, cls: Node, bracketed: list[Piece]) -> Edit:
    bases = field(cls, "superclasses")
    if bases is None:
        return insert(file, (field(cls, "type_parameters") or items(cls)[0]).end_byte, *bracketed)
    if not items(bases):
        return replace(file, bases, *bracketed)
    return layout.item_after(file, items(bases)[-1], *[piece for piece in bracketed if piece][1:-1])
