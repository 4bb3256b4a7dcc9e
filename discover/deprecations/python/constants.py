"""What a library's expression comes to, as far as its literals tell: a message, an entry of a table, a condition."""

from __future__ import annotations

import operator
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, Loaded, Text, Vague
from discover.python import grammar, scopes
from discover.python.expressions import expression
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_FIELD = re.compile(r"\{(\w*)(!r)?[^{}]*\}")
_VERSION = re.compile(r"sys\.version_info(?:\[:2\])? *(>=|<) *\((\d+), *(\d+)\)")
_DEEPEST = 12


class Code(NamedTuple):
    """An expression that comes to no string."""

    file: ParsedFile
    node: Node


class Absent:
    """What a table gives for a key that it lacks."""


ABSENT = Absent()
Constant: TypeAlias = str | Code | Absent
Locals: TypeAlias = Mapping[str, Constant]


def constant(file: ParsedFile, node: Node, known: Locals, depth: int = 0) -> Constant:
    def of(part: Node | None) -> Constant:
        return constant(file, part, known, depth + 1) if part and depth < _DEEPEST else Code(file, node)

    match node.type:
        case "identifier" if file.spelling(node) in known:
            return known[file.spelling(node)]
        case "identifier":
            return _of_module(file, node, depth)
        case "parenthesized_expression" | "named_expression" if items(node):
            return of(items(node)[-1])
        case "concatenated_string":
            return "".join(shown(of(part)) for part in items(node))
        case "string":
            return "".join(_piece(file, part, of(field(part, "expression"))) for part in items(node)[1:-1])
        case "binary_operator" if isinstance(left := of(field(node, "left")), str):
            return _combined(file, node, left, known)
        case "subscript":
            return _entry(of(field(node, "value")), of(field(node, "subscript"))) or Code(file, node)
        case "call" if owner := grammar.callee_object(node):
            return _called(file, node, of(owner), known) or Code(file, node)
    return Code(file, node)


def shown(value: Constant) -> str:
    """In a message."""
    if isinstance(value, Code):
        text = value.file.spelling(value.node)
        return text if text.isdecimal() else "{" + text + "}"
    return value if isinstance(value, str) else ""


def _of_module(file: ParsedFile, name: Node, depth: int) -> Constant:
    if isinstance(text := expression(file, name), Text):
        return text.text
    symbol = scopes.lookup(file, name, file.spelling(name))
    declarations = [] if symbol.is_local else scopes.module_level(file, symbol.name)
    value = field(declarations[0].construct, "right") if len(declarations) == 1 else None
    is_literal = value is not None and value.type not in ("identifier", "attribute", "call")
    held = constant(file, value, {}, depth + 1) if value and is_literal and depth < _DEEPEST else None
    is_table = isinstance(held, Code) and held.node.type in (*grammar.SEQUENCES, "dictionary")
    return held if held is not None and (is_table or isinstance(held, str)) else Code(file, name)


def _piece(file: ParsedFile, part: Node, value: Constant) -> str:
    if part.type == "interpolation":
        return repr(value) if isinstance(value, str) and "!r" in file.spelling(part) else shown(value)
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nt\n" else escape[1], file.spelling(part), flags=re.S)


def _combined(file: ParsedFile, operation: Node, left: str, known: Locals) -> str:
    right = items(operation)[-1]
    if file.spelling(field(operation, "operator")) != "%":
        return left + shown(constant(file, right, known))
    values = iter([constant(file, part, known) for part in (items(right) if right.type == "tuple" else [right])])
    return re.sub(r"%[srd]", lambda _: shown(next(values, "")), left)


def _called(file: ParsedFile, call: Node, owner: Constant, known: Locals) -> Constant | None:
    method = grammar.last_name(file, field(call, "function"))
    given = [constant(file, argument, known) for argument in grammar.positional(call)]
    if method == "get" and len(given) == 1:
        return _entry(owner, given[0])
    if method != "format" or not isinstance(owner, str):
        return None
    in_order = iter(given)

    def filled(hole: re.Match[str]) -> str:
        named = grammar.keyword_value(file, call, hole[1])
        return shown(constant(file, named, known) if named else next(in_order, hole[0]))

    return _FIELD.sub(filled, owner)


def _entry(table: Constant, key: Constant) -> Constant | None:
    if isinstance(table, Code) and isinstance(key, Code) and table.node.type == "tuple":
        parts = {str(position): part for position, part in enumerate(items(table.node))}
        part = parts.get(key.file.spelling(key.node))
        return part and constant(table.file, part, {})
    if not isinstance(table, Code) or not isinstance(key, str) or table.node.type != "dictionary":
        return None
    file, pairs = table.file, items(table.node)
    for pair in (pair for pair in pairs if pair.type == "pair"):
        if constant(file, items(pair)[0], {}) == key:
            return constant(file, items(pair)[-1], {})
    return ABSENT if all(pair.type == "pair" for pair in pairs) else None


def holds(file: ParsedFile, condition: Node, known: Locals) -> bool | None:
    """None where only a run would tell."""
    parts = items(condition)
    match condition.type:
        case "parenthesized_expression" if parts:
            return holds(file, parts[0], known)
        case "not_operator":
            inner = holds(file, parts[0], known)
            return None if inner is None else not inner
        case "boolean_operator":
            decisive = file.spelling(field(condition, "operator")) == "or"
            sides = [holds(file, part, known) for part in parts]
            if decisive in sides:
                return decisive
            return None if None in sides else not decisive
        case "comparison_operator" if version := _VERSION.fullmatch(file.spelling(condition)):
            compare = operator.ge if version[1] == ">=" else operator.lt
            return bool(compare(_version(file), (int(version[2]), int(version[3]))))
        case "comparison_operator" if len(parts) == 2:
            return _compared(file, parts[0], parts[1], known)
    return _is_there(file, condition, known)


def _version(file: ParsedFile) -> tuple[int, int]:
    environment = file.project.repository.environment
    return environment.virtualenv.version if environment and environment.virtualenv else sys.version_info[:2]


def _is_there(file: ParsedFile, node: Node, known: Locals) -> bool | None:
    """Whether a table's entry was found."""
    value = constant(file, node, known)
    if isinstance(value, Code):
        holder = value.node.parent
        return True if holder is not None and holder.type == "pair" and value.node.type != "none" else None
    return value is not ABSENT and bool(value) if file.spelling(node) in known or node.type != "identifier" else None


def _compared(file: ParsedFile, first: Node, second: Node, known: Locals) -> bool | None:
    sign = " ".join(file.text[first.end_byte : second.start_byte].decode(errors="replace").split())
    left, right = constant(file, first, known), constant(file, second, known)
    verdict = None
    if sign in ("is", "is not") and second.type == "none":
        is_there = _is_there(file, first, known)
        verdict = None if is_there is None else not is_there
    elif (
        sign in ("==", "!=")
        and isinstance(left, str)
        and isinstance(right, str)
        and _any_known(file, first, second, known)
    ):
        verdict = left == right
    elif sign in ("in", "not in") and isinstance(left, str) and isinstance(right, Code):
        keys = _keys(right)
        verdict = None if keys is None else left in keys
    return None if verdict is None else verdict != (sign in ("is not", "!=", "not in"))


def _any_known(file: ParsedFile, first: Node, second: Node, known: Locals) -> bool:
    """A module's `MODE = "strict"` may be set to something else later."""
    return file.spelling(first) in known or file.spelling(second) in known


def _keys(table: Code) -> list[Constant] | None:
    if table.node.type not in (*grammar.SEQUENCES, "dictionary"):
        return None
    entries = (items(entry)[0] if entry.type == "pair" else entry for entry in items(table.node))
    keys = [constant(table.file, entry, {}) for entry in entries]
    return keys if all(isinstance(key, str) for key in keys) else None


def named_by(file: ParsedFile, node: Node, known: Locals) -> Expr:
    """What the expression names: `New`, `TABLE[name]`, `globals()[new]` or `getattr(module, name)`."""
    value = constant(file, node, known)
    if not isinstance(value, Code):
        return Vague.UNKNOWN
    file, node = value
    if node.type in ("identifier", "attribute"):
        return expression(file, node)
    callee, given = grammar.last_name(file, field(node, "function")), grammar.positional(node)
    if file.spelling(node) == "sys.modules[__name__]":
        return file.module
    key = field(node, "subscript") or next(reversed(given), None)
    name = constant(file, key, known) if key else None
    if not isinstance(name, str):
        return Vague.UNKNOWN
    if file.spelling(field(node, "value")) == "globals()":
        return Attr(file.module, name)
    if callee == "import_module" and len(given) == 1:
        return Loaded(Text(name), file.path)
    return Attr(named_by(file, given[0], known), name) if callee == "getattr" and len(given) == 2 else Vague.UNKNOWN
