"""Whether a token declares a name, and in which scope."""

from __future__ import annotations

from enum import Flag, auto
from typing import NamedTuple

from tree_sitter import Node

from discover.javascript import grammar
from discover.javascript.module_systems import has_module_syntax, is_declaration_file
from discover.regexes import regex
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


class Space(Flag):
    """TypeScript looks a name up by what it has to mean, so `type Response` does not hide the value `Response`."""

    VALUE = auto()
    TYPE = auto()
    NAMESPACE = auto()  # what stands before the dot in a type
    ANY = VALUE | TYPE | NAMESPACE


class Declaration(NamedTuple):
    file: ParsedFile
    node: Node  # the name
    construct: Node
    scope: Node
    space: Space


IMPORTS = frozenset({"import_specifier", "import_clause", "namespace_import", "import_require_clause", "import_alias"})
PARAMETERS = frozenset({"required_parameter", "optional_parameter"})
TYPES = frozenset({"interface_declaration", "type_alias_declaration"})
BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement", "for_in_statement"})

_NAMES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier_pattern"})
_PATTERNS = frozenset({"object_pattern", "array_pattern", "rest_pattern"})
_TARGET_FIELDS = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_PATHS = ("nested_identifier", "member_expression")
_BLOCK_SCOPED = (
    IMPORTS
    | TYPES
    | grammar.NAMESPACES
    | {"variable_declarator", "class_declaration", "abstract_class_declaration", "enum_declaration"}
    | {"function_declaration", "generator_function_declaration", "function_signature"}
)
_VAR_OWNERS = grammar.FUNCTIONS | grammar.NAMESPACES | {"class_static_block", "ambient_declaration"}
_PROPERTY_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "for_in_statement")
_USE_STRICT = regex(rb"""["']use strict["']""")

_SPACES = {
    **dict.fromkeys(IMPORTS | {"enum_declaration"}, Space.ANY),
    **dict.fromkeys(TYPES | {"type_parameter", "mapped_type_clause", "infer_type"}, Space.TYPE),
    **dict.fromkeys(grammar.CLASSES, Space.VALUE | Space.TYPE),
}


def declared_by(file: ParsedFile, node: Node) -> Declaration | None:
    if node.type not in _NAMES:
        return None
    target = _whole_target(node)
    construct = target.parent
    if construct is None or not _is_target(target, construct):
        return None
    scope = _scope_of(file, construct)
    return scope and Declaration(file, node, construct, scope, _space_of(construct))


def _whole_target(name: Node) -> Node:
    """The pattern that the name is bound in, or the path that it begins: `namespace App.Money {}` declares `App`."""
    if name.parent is not None and name.parent.type in _PATHS:
        path = next(child for child, parent in climb(name) if parent.type not in _PATHS)
        is_title = path.parent is not None and path.parent.type in grammar.NAMESPACES
        return path if is_title and path.start_byte == name.start_byte else name
    for child, parent in climb(name):
        is_bound = parent.type in _TARGET_FIELDS and child == field(parent, _TARGET_FIELDS[parent.type])
        if not is_bound and parent.type not in _PATTERNS:
            return child
    return name


def assignment_to(name: Node) -> Node | None:
    """What gives an existing variable another value: `a = 1`, `a ??= 1`, `[a] = pair`, `a++` or `for (a of all)`."""
    target = _whole_target(name)
    holder = target.parent if name.type in _NAMES else None
    if holder is None or field(holder, "kind") is not None:
        return None
    is_target = holder.type in _ASSIGNMENTS and target == field(holder, "left")
    return holder if is_target or holder.type == "update_expression" else None


def _is_target(child: Node, construct: Node) -> bool:
    match construct.type:
        case "formal_parameters":
            return True
        case "required_parameter" | "optional_parameter":
            return child == field(construct, "pattern")  # the label in a tuple type has another field
        case "arrow_function" | "catch_clause":
            return child == field(construct, "parameter")
        case "for_in_statement":
            return child == field(construct, "left") and field(construct, "kind") is not None
        case kind if kind in IMPORTS or kind == "infer_type":
            return child == (field(construct, "alias") or items(construct)[0])
    return child == field(construct, "name")


def _scope_of(file: ParsedFile, construct: Node) -> Node | None:
    """None if the construct declares nothing, though it has a name."""
    parent = construct.parent
    if parent is None:
        return None
    match construct.type:
        case "formal_parameters" | "mapped_type_clause":
            return parent
        case "required_parameter" | "optional_parameter" | "type_parameter":
            return parent.parent
        case "arrow_function" | "catch_clause" | "index_signature":
            return construct
        case "function_expression" | "generator_function" | "class":
            return construct
        case "infer_type":
            return _inferring(construct)
        case "for_in_statement":
            return var_scope(file, construct) if grammar.has_token(construct, "var") else construct
        case "variable_declarator" if parent.type == "variable_declaration":
            return var_scope(file, construct)
        case kind if kind in _BLOCK_SCOPED:
            return enclosing(construct, BLOCKS) or file.root
    return None


def _inferring(infer: Node) -> Node | None:
    """The conditional type in whose `extends` clause it stands."""
    conditionals = ((child, parent) for child, parent in climb(infer) if parent.type == "conditional_type")
    return next((parent for child, parent in conditionals if child == field(parent, "right")), None)


def var_scope(file: ParsedFile, node: Node) -> Node:
    bodies = (child for child, parent in climb(node) if parent.type in _VAR_OWNERS and child.type == "statement_block")
    return next(bodies, file.root)


def _space_of(construct: Node) -> Space:
    if construct.type not in grammar.NAMESPACES:
        return _SPACES.get(construct.type, Space.VALUE)
    return Space.NAMESPACE | Space.VALUE if is_instantiated(construct) else Space.NAMESPACE


def is_instantiated(statement: Node) -> bool:
    """A namespace that holds nothing but types is not there at run time."""
    if statement.type in ("export_statement", "expression_statement", "ambient_declaration"):
        return any(map(is_instantiated, items(statement)))
    if statement.type in grammar.NAMESPACES:
        return any(map(is_instantiated, items(field(statement, "body"))))
    return statement.type not in TYPES and statement.type != "empty_statement"


def class_of_property(declaration: Declaration) -> Node | None:
    """The class that gets a member from `constructor(private client: Client)`."""
    body = declaration.scope.parent
    if body is None or body.type != "class_body":
        return None
    return body.parent if any(part.type in _PROPERTY_MODIFIERS for part in declaration.construct.children) else None


def is_ambient(file: ParsedFile, node: Node) -> bool:
    """Whether it only describes code that is elsewhere."""
    return is_declaration_file(file) or enclosing(node, ("ambient_declaration",)) is not None


def is_sloppy(file: ParsedFile, node: Node) -> bool:
    """Whether the node is outside strict mode."""
    if has_module_syntax(file) or grammar.is_typed(file) or enclosing(node, grammar.CLASSES):
        return False
    blocks = (parent for _, parent in climb(node) if parent.type in ("program", "statement_block"))
    openings = (file.bytes_of(first) for block in blocks for first in _statements(block)[:1])
    return not any(map(_USE_STRICT.match, openings))


def _statements(block: Node) -> list[Node]:
    return [statement for statement in items(block) if statement.type != "hash_bang_line"]
