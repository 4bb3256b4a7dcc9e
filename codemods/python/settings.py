"""A nested class that only holds settings becomes a call with a keyword for each."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits.edit import insert, span_of, splice
from codemods.fix import Edit, Unfixable
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile


def assignment_in(statement: Node) -> Node | None:
    """`name = value` or `name: type`, alone."""
    parts = items(statement) if statement.type == "expression_statement" else []
    name = field(parts[0], "left") if len(parts) == 1 and parts[0].type == "assignment" else None
    value = field(parts[0], "right") if name else None
    is_chain = value is not None and value.type == "assignment"
    return parts[0] if name and name.type == "identifier" and not is_chain else None


def settings_of(file: ParsedFile, cls: Node) -> list[tuple[Node, Node]]:
    """Each name with its value."""
    if items(field(cls, "superclasses")) or (cls.parent and cls.parent.type == "decorated_definition"):
        raise Unfixable("it has a base or a decorator")
    settings = []
    for statement in items(field(cls, "body")):
        name, value = (field(assignment_in(statement), side) for side in ("left", "right"))
        if name is None or value is None or value.type == "expression_list":
            raise Unfixable("it holds more than plain settings")
        settings.append((name, value))
    if len({file.spelling(name) for name, _ in settings}) < len(settings):
        raise Unfixable("it has a setting twice")
    return settings


def as_call(file: ParsedFile, cls: Node, opening: str) -> list[Edit]:
    """`opening` is the text up to the call's parenthesis. Lines and comments stay as they are."""
    settings = settings_of(file, cls)
    body = field(cls, "body")
    assert body is not None
    if any(child.type == ";" for child in body.children):
        raise Unfixable("it has several settings on a line")
    (name, value), *others = settings
    is_plain = value.start_point.row == value.end_point.row and all(part.type != "comment" for part in descendants(cls))
    if is_plain and not others:
        return [splice(file, *cls.byte_range, opening, f"{file.spelling(name)}=", span_of(file, value), ")")]
    colon = next(child for child in cls.children if child.type == ":")
    indent = file.text[cls.start_byte - cls.start_point.column : cls.start_byte]
    edits = [splice(file, cls.start_byte, colon.end_byte, opening)]
    for name, value in settings:
        edits.append(splice(file, name.end_byte, value.end_byte, "=", span_of(file, value), ","))
    end = len(file.text[: cls.end_byte].rstrip(b"\r"))  # a comment has the first half of a line end
    return [*edits, insert(file, end, "\n", indent, ")")]
