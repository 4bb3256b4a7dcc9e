"""Moving around a syntax tree."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from tree_sitter import Node

from discover.errors import BeyondLimit
from discover.limits import MAX_NESTING


def climb(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each step to the root, as (child, parent)."""
    for _ in range(MAX_NESTING):
        parent = node.parent
        if parent is None:
            return
        yield node, parent
        node = parent
    raise BeyondLimit(f"it is nested more than {MAX_NESTING} levels deep")


def enclosing(node: Node, types: Collection[str]) -> Node | None:
    return next((parent for _, parent in climb(node) if parent.type in types), None)


def descendants(node: Node, stop: Collection[str] = ()) -> Iterator[Node]:
    """The node and what is below it, in source order, without entering the `stop` types."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.type not in stop:
            pending.extend(reversed(current.named_children))


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def items(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra or child.is_error]


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
