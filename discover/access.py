"""What a family of dynamic forms reports."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from discover.values import Expr


class Access(NamedTuple):
    kind: str
    target: Expr  # the object that is looked into
    receiver: Node | None  # that object's expression, where another could take its place
    key: Node
    whole: Node | None = None  # the expression whose value is the attribute
    doubt: str = ""  # why this is no more than a possible lookup
