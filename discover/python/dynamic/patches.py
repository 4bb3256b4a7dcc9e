"""Test doubles that take an object and a name: `patch.object`, `monkeypatch.setattr` and `mocker.spy`."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Expr, Loaded
from discover.model.occurrences import Access, Role
from discover.python import grammar
from discover.python.expressions import expression
from discover.python.names import called_name
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ("patch", "setattr", "delattr", "spy")


def access(file: ParsedFile, construct: Node) -> Access | None:
    if construct.type != "call" or not called_name(file, construct).endswith(
        ("patch.object", ".setattr", ".delattr", "mocker.spy")
    ):
        return None
    target = grammar.argument(file, construct, 0, "target")
    key = grammar.argument(file, construct, 1, "attribute") or grammar.argument(file, construct, 1, "name")
    if target is None or key is None or target.type in grammar.STRINGS:
        return None
    return Access(Role.PATCH, expression(file, target), target, key)


def target_of(file: ParsedFile, target: Node | None) -> Expr:
    value = expression(file, target)
    return Loaded(value, file.path) if target is not None and target.type in grammar.STRINGS else value
