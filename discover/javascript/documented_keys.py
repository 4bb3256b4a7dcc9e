"""JSDoc's entries for a key of an options object."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.graphs import reachable
from discover.model.bindings import Binding
from discover.regexes import regex
from discover.syntax.nodes import climb

_DOCUMENTED = ("program", "statement_block", "class_body", "object", "interface_body", "object_type")
_ENTRY = rb"@(?:param|arg|argument)\b[^\n]*?[\s\[][\w$]+\.(%s)(?![\w$])"
_INLINE_ENTRY = rb"@param\s*\{\s*\{(?:[^{}]*[,;])?[\s*]*(%s)\??\s*:"
_PROPERTY = rb"@prop(?:erty)?\s*(?:\{[^\n]*\})?\s*\[?(%s)(?![\w$])"
_KEY = rb"\{(?:(?:[^{}]|\{[^{}]*\})*[,;])?[\s*]*(%s)\??\s*:"
_TYPE = rb"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_BRACES = regex(rb"\{%b\}" % _TYPE)
_TYPED = regex(rb"@(?:param|type)\s*\{(%b)\}" % _TYPE)
_TYPEDEF = regex(rb"(?s)@typedef\s*(?:\{(?P<type>%b)\}[\s*]*)?(?P<name>[\w$]+).*?(?=\*/|@typedef)" % _TYPE)


def documented(binding: Binding, name: str) -> Iterator[int]:
    """`@param {number} [options.ttl]`, and the `@property` of a `@typedef` in the file that the comment names."""
    file, word = binding.file, re.escape(name.encode())
    statements = (child for child, parent in climb(binding.declaration) if parent.type in _DOCUMENTED)
    comment = next(statements, binding.declaration).prev_sibling
    if comment is None or comment.type != "comment":
        return
    for pattern in (_ENTRY, _INLINE_ENTRY):
        yield from (entry.start(1) for entry in re.compile(pattern % word).finditer(file.text, *comment.byte_range))
    typedefs = {typedef["name"]: typedef for typedef in _TYPEDEF.finditer(file.text)}

    def parts(written: bytes) -> list[bytes]:
        """`Base & Own`, and not the types of its keys."""
        return [name for name in re.findall(rb"[\w$]+", _BRACES.sub(b"", written)) if name in typedefs]

    named = (name for written in _TYPED.findall(file.text, *comment.byte_range) for name in parts(written))
    for typedef in map(typedefs.__getitem__, reachable(named, lambda name: parts(typedefs[name]["type"] or b""))):
        yield from (entry.start(1) for entry in re.compile(_PROPERTY % word).finditer(file.text, *typedef.span()))
        objects = _BRACES.finditer(file.text, *typedef.span("type")) if typedef["type"] else ()
        keys = (re.compile(_KEY % word).match(file.text, *braces.span()) for braces in objects)
        yield from (key.start(1) for key in keys if key)
