"""The object that a `jest.mock` or `vi.mock` factory returns, whose keys are the module's exports."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, modules
from discover.javascript.loaders import MOCKERS
from discover.symbols import Symbol
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_RETURNS_IT = grammar.WRAPPERS | {"return_statement", "statement_block", "arrow_function", "function_expression"}


def factory_module(file: ParsedFile, literal: Node) -> tuple[Symbol, Node | None] | None:
    """The mocked module, and its specifier if the factory has just this one key."""
    outer = literal.parent
    if outer is not None and outer.type == "pair":  # proxyquire and node:test name the module around the object
        name, key = grammar.callee(file, enclosing(outer, ("call_expression",))), field(outer, "key")
        if name.startswith("proxyquire") and (path := grammar.literal(file, key)):
            subject = grammar.literal(file, grammar.arguments(enclosing(outer, ("call_expression",)))[0]) or ""
            return modules.resolve(file.project, path, modules.resolve(file.project, subject, file.path).module), None
        if file.spelling(key) == "namedExports" and outer.parent:
            literal = outer.parent
    holder = next((parent for _, parent in climb(literal) if parent.type not in _RETURNS_IT), None)
    if holder is not None and grammar.callee(file, holder.parent) == "Object.assign" and holder.parent:
        return factory_module(file, holder.parent)
    if holder is None or holder.type != "arguments" or not MOCKERS.fullmatch(grammar.callee(file, holder.parent)):
        return None
    named = items(holder)[0]
    specifier = grammar.arguments(named)[0] if grammar.callee(file, named) == "import" else named
    if (text := grammar.literal(file, specifier)) is None:
        return None
    keys = [entry for entry in items(literal) if not file.spelling(entry).startswith("__esModule")]
    return modules.resolve(file.project, text, file.path), specifier if len(keys) == 1 else None
