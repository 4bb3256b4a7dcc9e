"""JSDoc's entries for a key of an options object."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from discover.graphs import reachable
from discover.javascript.embedded import jsdoc
from discover.model.bags import Place
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.regexes import regex
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile

_DOCUMENTED = ("program", "statement_block", "class_body", "object", "interface_body", "object_type")
_ENTRY = rb"@(?:param|arg|argument)\b[^\n]*?[\s\[][\w$]+\.(%s)(?![\w$])"
_INLINE_ENTRY = rb"@param\s*\{\s*\{(?:[^{}]*[,;])?[\s*]*(%s)\??\s*:"
_PROPERTY = rb"@prop(?:erty)?\s*(?:\{[^\n]*\})?\s*\[?(%s)(?![\w$])"
_KEY = rb"\{(?:(?:[^{}]|\{[^{}]*\})*[,;])?[\s*]*(%s)\??\s*:"
_TYPE = rb"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_BRACES = regex(rb"\{%b\}" % _TYPE)
_TYPED = regex(rb"@(?:param|type)\s*\{(%b)\}(?!\s*\[?[\w$]+\.\w)" % _TYPE)
_TYPEDEF = regex(rb"(?s)@typedef\s*(?:\{(?P<type>%b)\}[\s*]*)?(?P<name>[\w$]+).*?(?=\*/|@typedef)" % _TYPE)
_NAME = regex(rb"""(?:import\(\s*["'][^"']*["']\s*\)\.)?[\w$]+(?:\.[\w$]+)*""")


def documented(binding: Binding, place: Place, name: str) -> Iterator[int]:
    """`@param {number} [options.ttl]`, and the keys of the `@typedef`s in the file that the comment names."""
    file, comment = binding.file, _comment_of(binding)
    if comment is None:
        return
    for pattern in (_ENTRY, _INLINE_ENTRY):
        entries = re.compile(pattern % re.escape(name.encode())).finditer(file.text, *comment.byte_range)
        yield from (entry.start(1) for entry in entries)
    yield from _keys(file, _names_given(binding, comment, place), name)


def documented_types(binding: Binding, place: Place) -> list[Expr]:
    file, comment = binding.file, _comment_of(binding)
    if comment is None or file.path.endswith((".ts", ".tsx")):
        return []
    names = _with_parts(file, _names_given(binding, comment, place))
    return [jsdoc.type_named(file, comment, written) for written in names]


def documented_in_type(file: ParsedFile, type_name: str, name: str) -> Iterator[int]:
    return _keys(file, [type_name.encode()], name)


def _comment_of(binding: Binding) -> Node | None:
    statements = (child for child, parent in climb(binding.declaration) if parent.type in _DOCUMENTED)
    comment = next(statements, binding.declaration).prev_sibling
    return comment if comment is not None and comment.type == "comment" else None


def _names_given(binding: Binding, comment: Node, place: Place) -> list[bytes]:
    """Where each parameter has its tag, only the one at this place counts."""
    types = _TYPED.findall(binding.file.text, *comment.byte_range)
    function = field(binding.declaration, "value") or binding.declaration
    if isinstance(place, int) and len(types) == len(items(field(function, "parameters"))):
        types = types[place : place + 1]
    return [name for written in types for name in _names_in(written)]


def _names_in(written: bytes) -> list[bytes]:
    """`Base & Own`, and not the types of its keys."""
    return _NAME.findall(_BRACES.sub(b"", written))


def _with_parts(file: ParsedFile, names: Iterable[bytes]) -> list[bytes]:
    types = {typedef["name"]: typedef["type"] for typedef in _TYPEDEF.finditer(file.text)}
    return list(reachable(names, lambda name: _names_in(types.get(name) or b"")))


def _keys(file: ParsedFile, names: Iterable[bytes], key: str) -> Iterator[int]:
    word, wanted = re.escape(key.encode()), _with_parts(file, names)
    for typedef in (typedef for typedef in _TYPEDEF.finditer(file.text) if typedef["name"] in wanted):
        yield from (entry.start(1) for entry in re.compile(_PROPERTY % word).finditer(file.text, *typedef.span()))
        objects = _BRACES.finditer(file.text, *typedef.span("type")) if typedef["type"] else ()
        entries = (re.compile(_KEY % word).match(file.text, *braces.span()) for braces in objects)
        yield from (entry.start(1) for entry in entries if entry)
