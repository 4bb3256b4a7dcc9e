"""Dotted names: what they read, and which well-known function they are."""

from __future__ import annotations

from tree_sitter import Node

from discover.python import scopes
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile


def called_name(file: ParsedFile, call: Node) -> str:
    """The callee's dotted name, with an import's alias undone: `mock.patch` after `from unittest import mock as m`."""
    function = field(call, "function")
    if function is None or function.type not in ("identifier", "attribute"):
        return ""
    head, dot, rest = file.spelling(function).partition(".")
    return _unaliased(file.outermost, head) + dot + rest


def called_word(file: ParsedFile, call: Node) -> str:
    """The last name of the callee: `raises` for `pytest.raises(...)`."""
    return called_name(file, call).rpartition(".")[2]


def _unaliased(file: ParsedFile, name: str) -> str:
    if b" as " not in file.text or not name.isidentifier():
        return name
    for declaration in reversed(scopes.module_level(file, name)):
        entry = declaration.node.parent
        if entry is not None and entry.type == "aliased_import":
            return file.spelling(field(entry, "name"))
    return name
