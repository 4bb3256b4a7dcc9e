"""The JSDoc tags of a declaration."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.syntax.nodes import climb, items

# A comment before one of these is about all that it holds, and not about one entry.
_LISTS = frozenset(
    {"program", "statement_block", "class_body", "interface_body", "object_type", "object", "enum_body"}
    | {"formal_parameters", "arguments", "object_pattern", "import_clause", "type_parameters"}
)
_LINK = re.compile(r"\{@link\w*\s+([^}|\s]+)[^}]*\}")


def doc_comment(binding: Binding) -> str:
    for node, parent in climb(binding.node):
        comment = _comment_before(node)
        while comment is not None and not binding.file.spelling(comment).startswith("/**"):
            comment = _comment_before(comment)
        if comment is not None:
            return binding.file.spelling(comment)
        if parent.type in _LISTS or (parent.type == "export_clause" and len(items(parent)) > 1):
            break
    return ""


def _comment_before(node: Node) -> Node | None:
    above = node.prev_sibling
    while above is not None and above.type == "decorator":
        above = above.prev_sibling
    return above if above is not None and above.type == "comment" else None


def tagged(comment: str, tag: str) -> str | None:
    """The tag's text. One that follows `@param` on its line is about that parameter."""
    text = re.sub(r"(?m)^\s*\*(?!/)", "", comment.removeprefix("/**").removesuffix("*/"))
    for found in re.finditer(rf"(?<!\S)@{tag}\b", text):
        if not re.search(r"@(?:param|prop)", text[: found.start()].rpartition("\n")[2]):
            return _LINK.sub(r"\1", re.split(r"\n\s*@\w", text[found.end() :])[0]).strip(" :-\r\n\t")
    return None
