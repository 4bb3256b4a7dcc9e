"""Private names. Inside `class Client`, the compiler reads every `__token` as `_Client__token`."""

from __future__ import annotations

from tree_sitter import Node

from discover.python import grammar
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile


def is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def mangling_class(node: Node, name: str) -> Node | None:
    """The class whose name the compiler would put in front of this name, at this node."""
    return grammar.class_around(node) if is_private(name) else None


def prefix_of(file: ParsedFile, cls: Node) -> str:
    return prefix_for(file.spelling(field(cls, "name")))


def prefix_for(class_name: str) -> str:
    return "_" + class_name.lstrip("_")
