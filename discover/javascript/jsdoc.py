"""The types in JSDoc comments."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field
from discover.javascript import modules, scopes
from discover.language import Occurrence
from discover.values import Attr, Expr, Typed, Vague, attribute_path

_TYPE_TAG = re.compile(
    rb"@(?:type|param|arg|argument|returns?|typedef|prop|property|throws|yields|extends|augments|implements|satisfies"
    rb"|template|this|enum|const|member|var)\s*\{"
)
_PATH = re.compile(rb"""(?:import\(\s*["']([^"']*)["']\s*\)\.)?((?:[\w$]+\.)*)$""")
_IMPORT_TAG = re.compile(rb"""@import\s*\{([^}]*)\}[\s*]*from\s*["']([^"']+)["']""")
_TYPEDEF = rb"@(?:typedef\s*(?:\{.*\}\s*)?|callback\s+)"


def in_comment(here: Occurrence) -> Occurrence:
    code, comment = here.code, here.node
    text = code.bytes_of(comment)
    start, end = here.start - comment.start_byte, here.end - comment.start_byte
    name = text[start:end].decode()
    if not text.startswith(b"/**"):
        return here._replace(kind="comment")
    for tag in _IMPORT_TAG.finditer(text):
        if tag.start(1) <= start < tag.end(1) and not re.search(rb"\bas\s+$", text[:start]):
            module = modules.resolve(code.repository, tag[2].decode(), code.path)
            return here._replace(kind="annotation", reads=Attr(module, name))
    if re.search(_TYPEDEF + rb"$", text[:start]):
        if same := _imported_type(code, name):
            return here._replace(kind="annotation", reads=same)
        return here._replace(kind="definition", binds=modules.module_of(code.repository, code.path).child(name))
    tags = list(_TYPE_TAG.finditer(text, 0, start))
    inside = text[tags[-1].end() : start] if tags else b"}"
    depths = (inside.count(b"{", 0, at + 1) - inside.count(b"}", 0, at + 1) for at in range(len(inside)))
    is_key = re.match(rb"\??\s*:", text[end:]) and re.search(rb"[{(,;][\s*]*$", inside)
    is_quoted = inside.count(b'"') % 2 or inside.count(b"'") % 2
    if min(depths, default=0) < 0 or is_key or is_quoted:
        return here._replace(kind="comment")
    return here._replace(kind="annotation", reads=_named(code, comment, inside, name))


def _named(code: Code, comment: Node, before: bytes, name: str) -> Expr:
    path = _PATH.search(before)
    assert path is not None
    names = [*path[2].decode().split(".")[:-1], name]
    if path[1] is not None:
        return attribute_path(modules.resolve(code.repository, path[1].decode(), code.path), names)
    place = scopes.lookup(code, comment, names[0], "type")
    if place.in_repository:
        return attribute_path(place, names[1:])
    own = (
        modules.module_of(code.repository, code.path).child(names[0])
        if defines_type(code, code.text, names[0])
        else place
    )
    return attribute_path(_imported_type(code, names[0]) or own, names[1:])


def defines_type(code: Code, text: bytes, name: str) -> bool:
    """Whether a `@typedef` or `@callback` in the text defines the name."""
    found = re.search(_TYPEDEF + re.escape(name.encode()) + rb"(?![\w$])", text) if b"@" in text else None
    return found is not None and _imported_type(code, name) is None


def _imported_type(code: Code, name: str) -> Expr | None:
    """A type that comments alone bring into the file under its own name."""
    word = re.escape(name.encode())
    typedef = rb"""@typedef\s*\{import\(["']([^"']+)["']\)\.""" + word + rb"\}\s*" + word + rb"\b"
    specifiers = [match[1] for match in re.finditer(typedef, code.text)]
    specifiers += [
        tag[2] for tag in _IMPORT_TAG.finditer(code.text) if name.encode() in re.split(rb"\s*,\s*", tag[1].strip())
    ]
    return Attr(modules.resolve(code.repository, specifiers[0].decode(), code.path), name) if specifiers else None


def documented_parameter(code: Code, function: Node, name: str) -> Expr:
    if b"@param" not in code.text:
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
    found = re.search(pattern + re.escape(name.encode()) + rb"(?![\w$.])", code.bytes_of(comment))
    if found is None or found[2] == b"Object":
        return Vague.UNKNOWN
    return Typed(_named(code, comment, found[1], found[2].decode()))
