"""JSDoc's entries for a key of an options object."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.model.bindings import Binding
from discover.syntax.nodes import climb

_DOCUMENTED = ("program", "statement_block", "class_body", "object", "interface_body", "object_type")
_ENTRY = rb"@(?:param|arg|argument)\b[^\n]*?[\s\[][\w$]+\.(%s)(?![\w$])"
_INLINE_ENTRY = rb"@param\s*\{\s*\{(?:[^{}]*[,;])?[\s*]*(%s)\??\s*:"
_PROPERTY = rb"@prop(?:erty)?\s*(?:\{[^\n]*\})?\s*\[?(%s)(?![\w$])"


def documented(binding: Binding, name: str) -> Iterator[int]:
    """`@param {number} [options.ttl]`, and the `@property` of a `@typedef` in the file that the comment names."""
    file, word = binding.file, re.escape(name.encode())
    statements = (child for child, parent in climb(binding.declaration) if parent.type in _DOCUMENTED)
    comment = next(statements, binding.declaration).prev_sibling
    if comment is None or comment.type != "comment":
        return
    for pattern in (_ENTRY, _INLINE_ENTRY):
        yield from (entry.start(1) for entry in re.compile(pattern % word).finditer(file.text, *comment.byte_range))
    for named in re.findall(rb"@param\s*\{[?!]?([\w$]+)", file.bytes_of(comment)):
        typedef = re.search(rb"(?s)@typedef\s*\{\w+\}\s*%s\b.*?(?:\*/|@typedef)" % re.escape(named), file.text)
        entries = re.compile(_PROPERTY % word).finditer(file.text, *typedef.span()) if typedef else ()
        yield from (entry.start(1) for entry in entries)
