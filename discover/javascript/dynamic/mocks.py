"""The object that a `jest.mock` or `vi.mock` factory returns, whose keys are the module's exports."""

from __future__ import annotations

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field, items
from discover.javascript import grammar, modules
from discover.javascript.expressions import MOCKERS
from discover.values import Symbol

_RETURNS_IT = grammar.WRAPPERS | {"return_statement", "statement_block", "arrow_function", "function_expression"}


def factory_module(code: Code, literal: Node) -> tuple[Symbol, Node | None] | None:
    """The mocked module, and its specifier if the factory has just this one key."""
    outer = literal.parent
    if outer is not None and outer.type == "pair":  # proxyquire and node:test name the module around the object
        name, key = grammar.callee(code, enclosing(outer, ("call_expression",))), field(outer, "key")
        if name.startswith("proxyquire") and (path := grammar.literal(code, key)):
            subject = grammar.literal(code, grammar.arguments(enclosing(outer, ("call_expression",)))[0]) or ""
            return modules.resolve(
                code.repository, path, modules.resolve(code.repository, subject, code.path).module
            ), None
        if code.spelling(key) == "namedExports" and outer.parent:
            literal = outer.parent
    holder = next((parent for _, parent in climb(literal) if parent.type not in _RETURNS_IT), None)
    if holder is not None and grammar.callee(code, holder.parent) == "Object.assign" and holder.parent:
        return factory_module(code, holder.parent)
    if holder is None or holder.type != "arguments" or not MOCKERS.fullmatch(grammar.callee(code, holder.parent)):
        return None
    named = items(holder)[0]
    specifier = grammar.arguments(named)[0] if grammar.callee(code, named) == "import" else named
    if (text := grammar.literal(code, specifier)) is None:
        return None
    keys = [entry for entry in items(literal) if not code.spelling(entry).startswith("__esModule")]
    return modules.resolve(code.repository, text, code.path), specifier if len(keys) == 1 else None
