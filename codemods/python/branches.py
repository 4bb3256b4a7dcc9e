"""The branches that the installed versions never take: `if django.VERSION < (2, 0):`, and an import's fallback."""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from codemods.calls.variables import assigned_value, read_by
from codemods.versions import PYTHON, installed_version
from discover.python import grammar
from discover.resolve.libraries import is_read
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FIELDS = ("major", "minor")
_DEEPEST = 12


class _Unknown(Exception):
    pass


def is_untaken(resolver: Resolver, file: ParsedFile, node: Node) -> bool:
    return any(_skips(resolver, file, parent, child) for child, parent in climb(node))


def _skips(resolver: Resolver, file: ParsedFile, parent: Node, child: Node) -> bool:
    if parent.type == "try_statement" and child.type == "except_clause":
        is_fallback = file.spelling(items(child)[0]) in ("ImportError", "ModuleNotFoundError")
        return is_fallback and all(_imports_surely(resolver, file, own) for own in items(field(parent, "body")))
    if parent.type == "conditional_expression":
        if_so, condition, _ = items(parent)
        return child != condition and _truth(resolver, file, condition) is (child != if_so)
    if parent.type not in ("if_statement", "elif_clause") or child == field(parent, "condition"):
        return False
    if child == field(parent, "consequence"):
        return _truth(resolver, file, field(parent, "condition")) is False
    earlier = [
        parent,
        *(own for own in items(parent) if own.type == "elif_clause" and own.end_byte <= child.start_byte),
    ]
    return any(_truth(resolver, file, field(own, "condition")) for own in earlier)


def _imports_surely(resolver: Resolver, file: ParsedFile, statement: Node) -> bool:
    if statement.type not in grammar.IMPORTS:
        return False
    names = (resolver.occurrence_at(file, leaf) for leaf in descendants(statement) if leaf.type == "identifier")
    imported = [symbol for name in names if name.assigned_to for symbol in resolver.symbols(name.reads)]
    return bool(imported) and all(own.is_outside and is_read(resolver, own) for own in imported)


def _truth(resolver: Resolver, file: ParsedFile, condition: Node | None) -> bool | None:
    """None unless the versions decide it."""
    versions = _Versions(resolver)
    try:
        value = bool(versions.value(file, condition, 0))
    except (_Unknown, TypeError, ValueError, IndexError):
        return None
    return value if versions.were_read else None


class _Versions:
    """Works out an expression that is made of literals and the numbers of versions."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.were_read = False

    def value(self, file: ParsedFile, node: Node | None, depth: int) -> Any:
        if node is None or depth > _DEEPEST:
            raise _Unknown

        def of(part: Node | None) -> Any:
            return self.value(file, part, depth + 1)

        parts, sign = items(node), file.spelling(field(node, "operator") or field(node, "operators"))
        match node.type:
            case "integer" | "string" if not any(part.type == "interpolation" for part in parts):
                return _literal(file.spelling(node))
            case "tuple":
                return tuple(map(of, parts))
            case "parenthesized_expression":
                return of(parts[0])
            case "not_operator":
                return not of(parts[0])
            case "boolean_operator":
                return (of(parts[0]) and of(parts[1])) if sign == "and" else (of(parts[0]) or of(parts[1]))
            case "comparison_operator" if len(parts) == 2 and sign in _COMPARISONS:
                return _COMPARISONS[sign](*map(of, parts))
            case "subscript" if parts[1].type != "slice":
                return of(parts[0])[of(parts[1])]
            case "subscript":
                return of(parts[0])[
                    slice(*(int(end) if end.strip() else None for end in file.spelling(parts[1]).split(":")))
                ]
            case "call" if file.spelling(field(parts[0], "attribute")) == "startswith":
                return str.startswith(of(field(parts[0], "object")), *map(of, items(parts[1])))
            case "attribute" if file.spelling(parts[1]) in _FIELDS:
                return of(parts[0])[_FIELDS.index(file.spelling(parts[1]))]
        return self._named(file, node, depth)

    def _named(self, file: ParsedFile, node: Node, depth: int) -> Any:
        resolver = self.resolver
        steps = [step for own in resolver.symbols(read_by(resolver, file, node)) for step in resolver.chain(own)]
        own_bindings = (resolver.bindings(step) for step in steps if step.is_editable)
        if any(len(bindings) > 1 for bindings in own_bindings):
            raise _Unknown
        if outside := next((step for step in steps if step.is_outside), None):
            self.were_read = True
            return self._version(outside)
        held = assigned_value(resolver, file, node)
        if held is None:
            raise _Unknown
        return self.value(*held, depth + 1)

    def _version(self, symbol: Symbol) -> Any:
        package = symbol.module.partition(".")[0]
        if symbol.name in ("PY2", "PY3"):
            return symbol.name == "PY3"
        if (package, symbol.name) == ("sys", "version_info"):
            python = installed_version(self.resolver.snapshot, PYTHON)
            return tuple(map(int, python.split("."))) if python else sys.version_info[:2]
        version = installed_version(self.resolver.snapshot, package)
        if not version or symbol.name not in ("VERSION", "__version__"):
            raise _Unknown
        bindings = (binding for step in self.resolver.chain(symbol) for binding in self.resolver.bindings(step))
        is_tuple = any(getattr(field(own.declaration, "right"), "type", "") == "tuple" for own in bindings)
        return tuple(int(part) for part in version.split(".")[:3] if part.isdecimal()) if is_tuple else version


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except SyntaxError:
        raise _Unknown from None
