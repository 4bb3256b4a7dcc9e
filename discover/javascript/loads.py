"""Which of the imports that a scan of the text reports are really code that loads a module."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.imports import Load, loads_of
from discover.javascript.repairs import is_type_aside
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

_IN_JSDOC = regex(rb"""(?:\b(?:import|require)\(\s*|@import\b[^@]*from\s*)["']$""")
_IN_REFERENCE = regex(rb"""///\s*<reference\s+\w+\s*=\s*["']""")


def real_loads(file: ParsedFile) -> Iterator[Load]:
    return (load for load in loads_of(file) if is_real(file, load))


def is_real(file: ParsedFile, load: Load) -> bool:
    start, end = load.written.span
    if any(first <= start < last for first, last in file.parse.hidden):
        return True
    node = file.at(start, end)
    if node.type == "comment":
        return is_type_aside(file, node) or _is_read_by_compiler(file.text[node.start_byte : start])
    return load.is_computed or _is_whole_string(file, node, start)


def _is_read_by_compiler(comment: bytes) -> bool:
    """Given the comment up to the specifier."""
    if comment.startswith(b"/**"):
        is_example = b"@example" in comment and not re.search(rb"@\w+\s*\{[^@]*$", comment)
        return not is_example and b"require(" not in comment[-12:] and _IN_JSDOC.search(comment) is not None
    return _IN_REFERENCE.fullmatch(comment) is not None


def _is_whole_string(file: ParsedFile, node: Node, start: int) -> bool:
    """Not so in a string that holds code, as in `'require("./auth")'`."""
    string = node.parent if node.type == "string_fragment" else node
    if string is None or string.start_byte != start - 1 or string.parent is None:
        return False
    if string.parent.type == "pair":
        return grammar.callee(file, enclosing(string, ("call_expression",))).startswith(("proxyquire", "esmock"))
    return string == field(string.parent, "source") or string.parent.type != "jsx_attribute"
