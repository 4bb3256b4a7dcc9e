"""The types in JSDoc comments."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import modules, scopes
from discover.model.expressions import Attr, Expr, Typed, Vague, attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.syntax.nodes import climb, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_TYPE_TAG = re.compile(
    rb"@(?:type|param|arg|argument|returns?|typedef|prop|property|throws|yields|extends|augments|implements|satisfies"
    rb"|template|this|enum|const|member|var)\s*\{"
)
_PATH = re.compile(rb"""(?:import\(\s*["']([^"']*)["']\s*\)\.)?((?:[\w$]+\.)*)$""")
_IMPORT_TAG = re.compile(rb"""@import\s*\{([^}]*)\}[\s*]*from\s*["']([^"']+)["']""")
_TYPEDEF = rb"@(?:typedef\s*(?:\{.*\}\s*)?|callback\s+)"


def in_comment(here: Occurrence) -> Occurrence:
    file, comment = here.file, here.node
    text = file.bytes_of(comment)
    start, end = here.start - comment.start_byte, here.end - comment.start_byte
    name = text[start:end].decode()
    if not text.startswith(b"/**"):
        return here._replace(role=Role.COMMENT)
    for tag in _IMPORT_TAG.finditer(text):
        if tag.start(1) <= start < tag.end(1) and not re.search(rb"\bas\s+$", text[:start]):
            module = modules.resolve(file.project, tag[2].decode(), file.path)
            return here._replace(role=Role.ANNOTATION, reads=Attr(module, name))
    if re.search(_TYPEDEF + rb"$", text[:start]):
        if same := _imported_type(file, name):
            return here._replace(role=Role.ANNOTATION, reads=same)
        return here._replace(role=Role.DEFINITION, binds=file.module.child(name))
    tags = list(_TYPE_TAG.finditer(text, 0, start))
    inside = text[tags[-1].end() : start] if tags else b"}"
    depths = (inside.count(b"{", 0, at + 1) - inside.count(b"}", 0, at + 1) for at in range(len(inside)))
    is_key = re.match(rb"\??\s*:", text[end:]) and re.search(rb"[{(,;][\s*]*$", inside)
    is_quoted = inside.count(b'"') % 2 or inside.count(b"'") % 2
    if min(depths, default=0) < 0 or is_key or is_quoted:
        return here._replace(role=Role.COMMENT)
    return here._replace(role=Role.ANNOTATION, reads=_named(file, comment, inside, name))


def _named(file: ParsedFile, comment: Node, before: bytes, name: str) -> Expr:
    path = _PATH.search(before)
    assert path is not None
    names = [*path[2].decode().split(".")[:-1], name]
    if path[1] is not None:
        return attribute_path(modules.resolve(file.project, path[1].decode(), file.path), names)
    place = scopes.lookup(file, comment, names[0])
    if place.is_readable:
        return attribute_path(place, names[1:])
    own = file.module.child(names[0]) if defines_type(file, file.text, names[0]) else place
    return attribute_path(_imported_type(file, names[0]) or own, names[1:])


def defines_type(file: ParsedFile, text: bytes, name: str) -> bool:
    """Whether a `@typedef` or `@callback` in the text defines the name."""
    found = re.search(_TYPEDEF + re.escape(name.encode()) + rb"(?![\w$])", text) if b"@" in text else None
    return found is not None and _imported_type(file, name) is None


def _imported_type(file: ParsedFile, name: str) -> Expr | None:
    """A type that comments alone bring into the file under its own name."""
    word = re.escape(name.encode())
    typedef = rb"""@typedef\s*\{import\(["']([^"']+)["']\)\.""" + word + rb"\}\s*" + word + rb"\b"
    specifiers = [match[1] for match in re.finditer(typedef, file.text)]
    specifiers += [
        tag[2] for tag in _IMPORT_TAG.finditer(file.text) if name.encode() in re.split(rb"\s*,\s*", tag[1].strip())
    ]
    return Attr(modules.resolve(file.project, specifiers[0].decode(), file.path), name) if specifiers else None


def documented_parameter(file: ParsedFile, function: Node, name: str) -> Expr:
    if b"@param" not in file.text:
        return Vague.UNKNOWN
    blocks = ("program", "statement_block", "class_body", "object")
    comment = next((child for child, parent in climb(function) if parent.type in blocks), function).prev_sibling
    if (
        comment is None
        or comment.type != "comment"
        or (enclosing(function, ("arguments",)) and not field(function, "name"))
    ):
        return Vague.UNKNOWN
    pattern = rb"""@param\s*\{[?!]?((?:import\([^)]*\)\.)?(?:[\w$]+\.)*)([A-Z][\w$]*)=?\}\s*\[?"""
    found = re.search(pattern + re.escape(name.encode()) + rb"(?![\w$.])", file.bytes_of(comment))
    if found is None or found[2] == b"Object":
        return Vague.UNKNOWN
    return Typed(_named(file, comment, found[1], found[2].decode()))
