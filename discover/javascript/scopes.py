"""Which place a JavaScript name means. Every binding of a name is an occurrence of it, so no scope tree is built."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from discover.code import Code, climb, enclosing, field, items, per_code
from discover.javascript import grammar, modules
from discover.values import GLOBALS, OUTSIDE, PRIVATE, Symbol

NAMES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier_pattern"})
_PATTERN_FIELDS = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_PATTERNS = frozenset({"object_pattern", "array_pattern", "rest_pattern"})
_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement", "for_in_statement"})
_VALUES = frozenset({"function_declaration", "generator_function_declaration", "function_signature"})
_TYPES = frozenset({"interface_declaration", "type_alias_declaration"})
_BOTH = frozenset({"class_declaration", "abstract_class_declaration", "enum_declaration"}) | grammar.NAMESPACES
_SELF_NAMED = frozenset({"function_expression", "generator_function", "class"})
IMPORTS = frozenset({"import_specifier", "import_clause", "namespace_import", "import_require_clause", "import_alias"})
_NODE_GLOBALS = {"Buffer": "buffer"}


class Declared(NamedTuple):
    code: Code
    node: Node
    construct: Node
    scope: Node
    space: str  # value, type, or empty for both


def pattern_owner(node: Node) -> tuple[Node, Node] | None:
    """The outermost pattern around a name, and the construct that holds it."""
    for child, parent in climb(node):
        if parent.type in _PATTERN_FIELDS:
            if child != field(parent, _PATTERN_FIELDS[parent.type]):
                return None
        elif parent.type not in _PATTERNS:
            return child, parent
    return None


def declared_by(code: Code, node: Node) -> Declared | None:
    owner = pattern_owner(node) if node.type in NAMES else None
    if owner is None:
        return None
    child, construct = owner
    found = _scope_of(code, child, construct)
    return Declared(code, node, construct, found[0] or code.root, found[1]) if found else None


def _scope_of(code: Code, child: Node, construct: Node) -> tuple[Node | None, str] | None:
    kind = construct.type
    if kind == "formal_parameters":
        return construct.parent, "value"
    if kind in ("required_parameter", "optional_parameter"):
        is_name = child == field(construct, "pattern") and construct.parent
        return (construct.parent.parent, "value") if is_name and construct.parent else None
    if kind in ("arrow_function", "catch_clause"):
        return (construct, "value") if child == field(construct, "parameter") else None
    if kind == "for_in_statement":
        keyword = code.spelling(field(construct, "kind"))
        if not keyword or child != field(construct, "left"):
            return None
        return _function_body(construct) if keyword == "var" else construct, "value"
    if kind in IMPORTS:
        bound = field(construct, "alias") or next(part for part in items(construct) if part.type != "type")
        return (enclosing(construct, _BLOCKS), "") if child == bound else None
    if kind == "infer_type":
        return (enclosing(construct, ("conditional_type",)), "type") if child == items(construct)[0] else None
    if child != field(construct, "name"):
        return None
    if kind == "variable_declarator":
        hoisted = construct.parent is not None and construct.parent.type == "variable_declaration"
        return _function_body(construct) if hoisted else enclosing(construct, _BLOCKS), "value"
    if kind in _VALUES:
        return _function_body(construct) if _is_sloppy(code) else enclosing(construct, _BLOCKS), "value"
    if kind in _TYPES or kind in _BOTH:
        return enclosing(construct, _BLOCKS), "type" if kind in _TYPES else ""
    if kind in _SELF_NAMED:
        return construct, ""
    if kind == "type_parameter" and construct.parent:
        return construct.parent.parent, "type"
    if kind in ("mapped_type_clause", "index_signature"):
        return (construct.parent, "type") if kind == "mapped_type_clause" else (construct, "value")
    return None


def _function_body(node: Node) -> Node | None:
    owners = grammar.FUNCTIONS | grammar.NAMESPACES | {"class_static_block", "ambient_declaration"}
    return next(
        (child for child, parent in climb(node) if parent.type in owners and child.type == "statement_block"), None
    )


@per_code
def has_module_syntax(code: Code) -> bool:
    pattern = rb"""(?m)(?:^|[;}])\s*(?:import\b\s*[\w{*"'$]|export\b\s*[\w{*=])"""
    return code.path.endswith((".mjs", ".mts", ".vue", ".svelte")) or re.search(pattern, code.text) is not None


@per_code
def is_script(code: Code) -> bool:
    """Whether the file's top level is the global scope."""
    commonjs = re.search(rb"\brequire\s*\(|\bmodule\.exports\b|\bexports[.\[]", code.text)
    universal = re.search(rb"typeof (?:module|exports)\b", code.text)
    return not has_module_syntax(code) and not code.path.endswith((".cjs", ".cts")) and not (commonjs and not universal)


@per_code
def _is_sloppy(code: Code) -> bool:
    """Outside strict mode, a function declared in a block is visible in the whole function."""
    return not has_module_syntax(code) and not grammar.is_typed(code) and b"use strict" not in code.text


@per_code
def table(code: Code, name: str) -> dict[int, list[Declared]]:
    """The name's declarations, by scope."""
    width = len(name.encode())
    bound: dict[int, list[Declared]] = {}
    for at in code.offsets(name):
        node = code.at(at, at + width)
        if declared := declared_by(code, node) or _enum_member(code, node):
            bound.setdefault(declared.scope.id, []).append(declared)
    return bound


def _enum_member(code: Code, node: Node) -> Declared | None:
    """Inside an enum, its members go by their bare names."""
    entry = node.parent if node.type == "property_identifier" else None
    body = entry.parent if entry is not None and entry.type == "enum_assignment" else entry
    return Declared(code, node, node, body, "value") if body is not None and body.type == "enum_body" else None


@per_code
def local_scopes(code: Code) -> dict[Symbol, Node]:
    """The scope of each local place that lookups in this file have met."""
    return {}


def place_in(code: Code, scope: Node, name: str) -> Symbol:
    if scope == code.root:
        return Symbol(modules.module_of(code.repository, code.path).module, (name,), PRIVATE)
    if scope.type == "enum_body" and scope.parent is not None:
        return lookup(code, scope.parent, code.spelling(field(scope.parent, "name"))).child(name)
    owner = scope.parent if scope.type == "statement_block" else None
    if owner is not None and owner.type == "ambient_declaration":
        return GLOBALS.child(name)
    if owner is not None and owner.type in grammar.NAMESPACES:
        title = field(owner, "name")
        if (specifier := grammar.literal(code, title)) is not None:
            return modules.resolve(code.repository, specifier, code.path).child(name)
        if title is not None and title.type == "identifier":
            namespace = lookup(code, owner, code.spelling(title))
            is_module = namespace.scope == PRIVATE and namespace.name in export_aliases(code)
            return Symbol(namespace.module, (name,)) if is_module else namespace.child(name)
    symbol = Symbol(code.path, (name,), f"@{scope.start_byte}-{scope.end_byte}")
    local_scopes(code)[symbol] = scope
    return symbol


def lookup(code: Code, node: Node, name: str, space: str = "") -> Symbol:
    bound = table(code, name)
    if bound.keys() - {code.root.id}:
        for child, scope in climb(node):
            if scope.type == "conditional_type" and child == field(scope, "alternative"):
                continue  # what `infer` names is known only where the condition held
            if any(not space or declared.space in ("", space) for declared in bound.get(scope.id, ())):
                return place_in(code, scope, name)
    if code.root.id in bound:
        return place_in(code, code.root, name)
    return Symbol(_NODE_GLOBALS[name], (name,), OUTSIDE) if name in _NODE_GLOBALS else GLOBALS.child(name)


@per_code
def export_aliases(code: Code) -> frozenset[str]:
    """Top-level names for the exports object itself, whose members are therefore exports."""
    if b"export" not in code.text:
        return frozenset()
    patterns = (
        rb"(?m)^\s*(?:module\.exports\s*=|export\s*=)\s*(?:exports\s*=\s*)?([\w$]+)\s*(?:;|\r?$)",
        rb"\b(?:var|let|const)\s+([\w$]+)\s*=\s*\(?(?:exports\s*=\s*)?(?:module\.)?exports\s*(?:=|;|\r?\n)",
    )
    names = {match[1].decode() for pattern in patterns for match in re.finditer(pattern, code.text)}
    # A class or a constructor function that is the whole export keeps its members as members.
    classes = re.findall(rb"\bclass\s+([\w$]+)|([\w$]+)\.prototype\b", code.text) if names else []
    return frozenset(names - {(declared or extended).decode() for declared, extended in classes})
