"""Which place a JavaScript name means. Every binding of a name is an occurrence of it, so no scope tree is built."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from discover.javascript import grammar, modules
from discover.memo import memoized
from discover.symbols import GLOBALS, Origin, Symbol, local
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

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
    file: ParsedFile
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


def declared_by(file: ParsedFile, node: Node) -> Declared | None:
    owner = pattern_owner(node) if node.type in NAMES else None
    if owner is None:
        return None
    child, construct = owner
    found = _scope_of(file, child, construct)
    return Declared(file, node, construct, found[0] or file.root, found[1]) if found else None


def _scope_of(file: ParsedFile, child: Node, construct: Node) -> tuple[Node | None, str] | None:
    kind = construct.type
    if kind == "formal_parameters":
        return construct.parent, "value"
    if kind in ("required_parameter", "optional_parameter"):
        is_name = child == field(construct, "pattern") and construct.parent
        return (construct.parent.parent, "value") if is_name and construct.parent else None
    if kind in ("arrow_function", "catch_clause"):
        return (construct, "value") if child == field(construct, "parameter") else None
    if kind == "for_in_statement":
        keyword = file.spelling(field(construct, "kind"))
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
        return _function_body(construct) if _is_sloppy(file) else enclosing(construct, _BLOCKS), "value"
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


@memoized
def has_module_syntax(file: ParsedFile) -> bool:
    pattern = rb"""(?m)(?:^|[;}])\s*(?:import\b\s*[\w{*"'$]|export\b\s*[\w{*=])"""
    return file.path.endswith((".mjs", ".mts", ".vue", ".svelte")) or re.search(pattern, file.text) is not None


@memoized
def is_script(file: ParsedFile) -> bool:
    """Whether the file's top level is the global scope."""
    commonjs = re.search(rb"\brequire\s*\(|\bmodule\.exports\b|\bexports[.\[]", file.text)
    universal = re.search(rb"typeof (?:module|exports)\b", file.text)
    return not has_module_syntax(file) and not file.path.endswith((".cjs", ".cts")) and not (commonjs and not universal)


@memoized
def _is_sloppy(file: ParsedFile) -> bool:
    """Outside strict mode, a function declared in a block is visible in the whole function."""
    return not has_module_syntax(file) and not grammar.is_typed(file) and b"use strict" not in file.text


@memoized
def table(file: ParsedFile, name: str) -> dict[int, list[Declared]]:
    """The name's declarations, by scope."""
    width = len(name.encode())
    bound: dict[int, list[Declared]] = {}
    for at in file.offsets(name):
        node = file.at(at, at + width)
        if declared := declared_by(file, node) or _enum_member(file, node):
            bound.setdefault(declared.scope.id, []).append(declared)
    return bound


def _enum_member(file: ParsedFile, node: Node) -> Declared | None:
    """Inside an enum, its members go by their bare names."""
    entry = node.parent if node.type == "property_identifier" else None
    body = entry.parent if entry is not None and entry.type == "enum_assignment" else entry
    return Declared(file, node, node, body, "value") if body is not None and body.type == "enum_body" else None


def place_in(file: ParsedFile, scope: Node, name: str) -> Symbol:
    if scope == file.root:
        return file.module.child(name).as_private()
    if scope.type == "enum_body" and scope.parent is not None:
        return lookup(file, scope.parent, file.spelling(field(scope.parent, "name"))).child(name)
    owner = scope.parent if scope.type == "statement_block" else None
    if owner is not None and owner.type == "ambient_declaration":
        return GLOBALS.child(name)
    if owner is not None and owner.type in grammar.NAMESPACES:
        title = field(owner, "name")
        if (specifier := grammar.literal(file, title)) is not None:
            return modules.resolve(file.project, specifier, file.path).child(name)
        if title is not None and title.type == "identifier":
            namespace = lookup(file, owner, file.spelling(title))
            is_module = namespace.is_private and namespace.name in export_aliases(file)
            return Symbol(namespace.module, (name,)) if is_module else namespace.child(name)
    return local(file.path, file.module.origin, name, scope.byte_range)


def lookup(file: ParsedFile, node: Node, name: str, space: str = "") -> Symbol:
    bound = table(file, name)
    if bound.keys() - {file.root.id}:
        for child, scope in climb(node):
            if scope.type == "conditional_type" and child == field(scope, "alternative"):
                continue  # what `infer` names is known only where the condition held
            if any(not space or declared.space in ("", space) for declared in bound.get(scope.id, ())):
                return place_in(file, scope, name)
    if file.root.id in bound:
        return place_in(file, file.root, name)
    return Symbol(_NODE_GLOBALS[name], (name,), Origin.OUTSIDE) if name in _NODE_GLOBALS else GLOBALS.child(name)


@memoized
def export_aliases(file: ParsedFile) -> frozenset[str]:
    """Top-level names for the exports object itself, whose members are therefore exports."""
    if b"export" not in file.text:
        return frozenset()
    patterns = (
        rb"(?m)^\s*(?:module\.exports\s*=|export\s*=)\s*(?:exports\s*=\s*)?([\w$]+)\s*(?:;|\r?$)",
        rb"\b(?:var|let|const)\s+([\w$]+)\s*=\s*\(?(?:exports\s*=\s*)?(?:module\.)?exports\s*(?:=|;|\r?\n)",
    )
    names = {match[1].decode() for pattern in patterns for match in re.finditer(pattern, file.text)}
    # A class or a constructor function that is the whole export keeps its members as members.
    classes = re.findall(rb"\bclass\s+([\w$]+)|([\w$]+)\.prototype\b", file.text) if names else []
    return frozenset(names - {(declared or extended).decode() for declared, extended in classes})
