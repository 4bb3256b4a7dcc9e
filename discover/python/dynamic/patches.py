"""Test doubles that take an object and a name: `patch.object`, `monkeypatch.setattr` and `mocker.spy`."""

from __future__ import annotations

from tree_sitter import Node

from discover.access import Access
from discover.code import Code
from discover.python import grammar
from discover.python.expressions import called_name, expression
from discover.values import Expr, Loaded

MARKERS: tuple[str, ...] = ("patch", "setattr", "delattr", "spy")


def access(code: Code, construct: Node) -> Access | None:
    if construct.type != "call" or not called_name(code, construct).endswith(
        ("patch.object", ".setattr", ".delattr", "mocker.spy")
    ):
        return None
    target = grammar.argument(code, construct, 0, "target")
    key = grammar.argument(code, construct, 1, "attribute") or grammar.argument(code, construct, 1, "name")
    if target is None or key is None or target.type in grammar.STRINGS:
        return None
    return Access("patch", expression(code, target), target, key)


def target_of(code: Code, target: Node | None) -> Expr:
    value = expression(code, target)
    return Loaded(value, code.path) if target is not None and target.type in grammar.STRINGS else value
