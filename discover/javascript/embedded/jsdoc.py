"""The types and the links in JSDoc comments."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, modules, repairs, scopes
from discover.javascript.owners import this_in_class
from discover.model.expressions import Attr, Expr, Many, Typed, Vague, attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.syntax.nodes import climb, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_TYPE_TAG = regex(
    rb"@(?:type|param|arg|argument|returns?|typedef|prop|property|throws|yields|extends|augments|implements|satisfies"
    rb"|template|this|enum|const|member|var)\s*\{"
)
_PATH_BEFORE = regex(rb"""(?:import\(\s*["']([^"']*)["']\s*\)\.)?((?:[\w$]+\.)*)$""")
_LINK_BEFORE = regex(rb"\{@link(?:code|plain)?\s+((?:[\w$]+[.#])*)$")
_IMPORT_TAG = regex(rb"""@import\s*\{([^}]*)\}[\s*]*from\s*["']([^"']+)["']""")
_TYPEDEF = rb"@(?:typedef\s*(?:\{.*\}\s*)?|callback\s+)"
# One class or a list of them, which is as much of a type as tells a receiver: `{?auth.Client[]}`.
_SIMPLE_TYPE = rb"""\s*\{[?!]?((?:import\([^)]*\)\.)?(?:[\w$]+\.)*)([A-Z][\w$]*)(\[\])?=?\}"""
_BODIES = ("class_body", "interface_body")
_DOCUMENTED = ("program", "statement_block", "class_body", "object")


def in_comment(here: Occurrence) -> Occurrence:
    comment = here.node
    before, after = here.file.text[comment.start_byte : here.start], here.file.text[here.end : comment.end_byte]
    if repairs.is_type_aside(here.file, comment):
        return _in_written_type(here, before, after) or here
    if not before.startswith(b"/**"):
        return here._replace(role=Role.COMMENT)
    use = _in_import(here, before) or _in_typedef(here, before) or _in_type(here, before, after)
    return use or here._replace(role=Role.COMMENT, reads=_linked(here, before, after))


def _in_import(here: Occurrence, before: bytes) -> Occurrence | None:
    """`@import { Old } from "./auth"`"""
    file = here.file
    for tag in _IMPORT_TAG.finditer(file.text, *here.node.byte_range):
        if tag.start(1) <= here.start < tag.end(1) and not re.search(rb"\bas\s+$", before):
            return here._replace(role=Role.ANNOTATION, reads=Attr(_module(file, tag[2]), here.word))
    return None


def _in_typedef(here: Occurrence, before: bytes) -> Occurrence | None:
    """The name that `@typedef {object} Old` defines."""
    if not re.search(_TYPEDEF + rb"$", before):
        return None
    if imported := _imported_type(here.file, here.word):
        return here._replace(role=Role.ANNOTATION, reads=imported)
    return here._replace(role=Role.DEFINITION, binds=here.file.module.child(here.word))


def _in_type(here: Occurrence, before: bytes, after: bytes) -> Occurrence | None:
    tags = list(_TYPE_TAG.finditer(before))
    written = before[tags[-1].end() :] if tags else None
    if written is None or _has_closed(written):
        return None
    return _in_written_type(here, written, after)


def _in_written_type(here: Occurrence, written: bytes, after: bytes) -> Occurrence | None:
    """`written` is the type up to the name."""
    is_key = re.match(rb"\??\s*:", after) and re.search(rb"[{(,;][\s*]*$", written)  # {{ old: string }}
    is_quoted = written.count(b'"') % 2 or written.count(b"'") % 2
    if is_key or is_quoted or here.word in ("import", "typeof", "keyof"):
        return None
    return here._replace(role=Role.ANNOTATION, reads=_named(here.file, here.node, written, here.word))


def _has_closed(written: bytes) -> bool:
    """Whether the brace that was opened just before this text closes in it."""
    ends = (brace.end() for brace in re.finditer(rb"\}", written))
    return any(written.count(b"}", 0, end) > written.count(b"{", 0, end) for end in ends)


def _linked(here: Occurrence, before: bytes, after: bytes) -> Expr | None:
    """What `{@link Client.old}` points at. In a class, a bare name may be one of its members."""
    link = _LINK_BEFORE.search(before)
    if link is None or after.startswith((b":", b"/", b"-")):  # an address, or a page's name
        return None
    file, owners = here.file, link[1].replace(b"#", b".")
    if not owners and scopes.lookup(file, here.node, here.word).is_global and enclosing(here.node, _BODIES):
        return Attr(this_in_class(file, here.node), here.word)
    return _named(file, here.node, owners, here.word)


def _module(file: ParsedFile, specifier: bytes) -> Expr:
    return modules.resolve(file.project, specifier.decode(errors="replace"), file.path)


def type_named(file: ParsedFile, comment: Node, written: bytes) -> Expr:
    """`Props`, `types.Props` or `import("./types").Props`."""
    before, dot, name = written.rpartition(b".")
    return _named(file, comment, before + dot, name.decode())


def _named(file: ParsedFile, comment: Node, before: bytes, name: str) -> Expr:
    """The name, with the dotted path that `before` ends in."""
    path = _PATH_BEFORE.search(before)
    assert path is not None
    head, *rest = (path[2].decode() + name).split(".")
    if path[1] is not None:
        return attribute_path(_module(file, path[1]), [head, *rest])
    return attribute_path(_lookup(file, comment, head), rest)


def _lookup(file: ParsedFile, comment: Node, name: str) -> Expr:
    symbol = scopes.lookup(file, comment, name)
    if symbol.is_readable:
        return symbol
    if defines_type(file, file.text, name):
        return file.module.child(name)
    return _imported_type(file, name) or symbol


def defines_type(file: ParsedFile, text: bytes, name: str) -> bool:
    """Whether a `@typedef` or `@callback` in the text defines the name."""
    is_defined = (b"@typedef" in text or b"@callback" in text) and re.search(
        _TYPEDEF + re.escape(name.encode()) + rb"(?![\w$])", text
    ) is not None
    return is_defined and _imported_type(file, name) is None


def _imported_type(file: ParsedFile, name: str) -> Expr | None:
    """A type that comments alone bring into the file under its own name."""
    word = re.escape(name.encode())
    if typedef := re.search(rb"""@typedef\s*\{import\(["']([^"']+)["']\)\.%s\}\s*%s\b""" % (word, word), file.text):
        return Attr(_module(file, typedef[1]), name)
    for tag in _IMPORT_TAG.finditer(file.text):
        if name.encode() in re.split(rb"\s*,\s*", tag[1].strip()):
            return Attr(_module(file, tag[2]), name)
    return None


def documented_parameter(file: ParsedFile, function: Node, name: str) -> Expr:
    # The comment above `items.map((item) => ...)` is not about the callback.
    if not file.spells(b"@param") or (grammar.call_taking(function) and not field(function, "name")):
        return Vague.UNKNOWN
    return _documented(file, function, rb"@param" + _SIMPLE_TYPE + rb"\s*\[?%s(?![\w$.])" % re.escape(name.encode()))


def documented_variable(file: ParsedFile, declarator: Node) -> Expr:
    is_first = declarator.prev_named_sibling is None
    return _documented(file, declarator, rb"@type" + _SIMPLE_TYPE) if is_first else Vague.UNKNOWN


def _documented(file: ParsedFile, node: Node, tag: bytes) -> Expr:
    """The type that a tag gives, in the comment above the statement that the node is in."""
    comment = next((child for child, parent in climb(node) if parent.type in _DOCUMENTED), node).prev_sibling
    written = re.search(tag, file.bytes_of(comment)) if comment is not None and comment.type == "comment" else None
    if comment is None or written is None or written[2] == b"Object" or file.path.endswith((".ts", ".tsx")):
        return Vague.UNKNOWN
    instance = Typed(_named(file, comment, written[1], written[2].decode()))
    return Many(instance) if written[3] else instance
