"""Which place a Python name means. Every binding of a name is an occurrence of it, so no scope tree is built."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.memo import memoized
from discover.python.grammar import COMPREHENSIONS, FUNCTIONS, IMPORTS
from discover.symbols import GLOBALS, Symbol, local
from discover.syntax.nodes import climb, contains, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

BUILTINS = frozenset({*dir(builtins), "__file__", "__class__"})
_SCOPES = FUNCTIONS | COMPREHENSIONS | {"class_definition", "type_alias_statement"}
_TARGET_GROUPS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
    | {"tuple", "list", "list_splat", "expression_list", "parenthesized_expression"}
)
_TYPE_WRAPPERS = ("type", "splat_type", "constrained_type")


class Declared(NamedTuple):
    file: ParsedFile
    node: Node
    construct: Node  # what does the binding


def scopes_around(file: ParsedFile, node: Node) -> Iterator[Node]:
    """The scopes in which the node is evaluated, innermost first, ending with the module."""
    for child, parent in climb(node):
        kind = parent.type
        if kind not in _SCOPES:
            continue
        if kind in COMPREHENSIONS:
            first = next((clause for clause in parent.named_children if clause.type == "for_in_clause"), None)
            if child != first or contains(field(first, "left"), node):
                yield parent
        elif child == field(parent, "body"):
            yield parent
        if (generics := _type_parameters(parent)) and child != field(parent, "name"):
            yield generics
    yield file.root


def _type_parameters(definition: Node) -> Node | None:
    if definition.type != "type_alias_statement":
        return field(definition, "type_parameters")
    left = items(field(definition, "left"))
    return items(left[0])[-1] if left and left[0].type == "generic_type" else None


def binder(node: Node) -> Node | None:
    """The construct that binds this identifier, if it is a binding occurrence."""
    for child, parent in climb(node):
        kind = parent.type
        if kind in _TARGET_GROUPS:
            continue
        if kind in ("assignment", "augmented_assignment", "for_statement", "for_in_clause"):
            return parent if child == field(parent, "left") else None
        if kind in ("function_definition", "class_definition", "named_expression"):
            return parent if child == field(parent, "name") else None
        if kind in ("default_parameter", "typed_default_parameter", "typed_parameter"):
            return parent if child == parent.named_child(0) else None
        if kind in ("parameters", "lambda_parameters", "as_pattern_target", "delete_statement", "splat_pattern"):
            return parent
        if kind == "aliased_import":
            return parent.parent
        if kind == "as_pattern":
            return parent if child != parent.named_child(0) else None
        if kind == "dotted_name":
            return _dotted_binder(child, parent)
        return _type_binder(child, parent) if kind in (*_TYPE_WRAPPERS, "generic_type") else None
    return None


def _dotted_binder(name: Node, dotted: Node) -> Node | None:
    outer = dotted.parent
    if outer is None or name != dotted.named_child(0):
        return None
    if outer.type in IMPORTS:
        return None if dotted == field(outer, "module_name") else outer
    is_capture = outer.type in ("case_pattern", "keyword_pattern", "union_pattern") and dotted.named_child_count == 1
    return outer if is_capture else None


def _type_binder(name: Node, wrapper: Node) -> Node | None:
    """The name of a `type` statement, or a type parameter."""
    if name != wrapper.named_child(0):
        return None
    for child, parent in climb(wrapper):
        if parent.type == "type_alias_statement":
            return parent if child == field(parent, "left") else None
        if parent.type == "type_parameter":
            owner = enclosing(parent, ("function_definition", "class_definition", "type_alias_statement"))
            return parent if owner and _type_parameters(owner) == parent else None
        if parent.type not in _TYPE_WRAPPERS or child != parent.named_child(0):
            return None
    return None


def is_parameter(construct: Node) -> bool:
    return construct.type.endswith(("parameter", "parameters")) and construct.type != "type_parameter"


def _home(file: ParsedFile, node: Node, construct: Node) -> Node:
    if is_parameter(construct):
        return enclosing(node, FUNCTIONS) or file.root
    if construct.type == "type_parameter":
        return construct
    if construct.type == "named_expression":
        return next(scope for scope in scopes_around(file, node) if scope.type not in COMPREHENSIONS)
    return next(scopes_around(file, node if construct.type == "for_in_clause" else construct))


def identifiers(file: ParsedFile, name: str) -> list[Node]:
    """The name wherever it is code, and not part of a string or a comment."""
    width = len(name.encode())
    nodes = (file.at(at, at + width) for at in file.offsets(name))
    return [node for node in nodes if node.type == "identifier"]


class _Table(NamedTuple):
    bound: dict[Node, list[Declared]]  # by scope
    redirected: dict[Node, str]  # `global` and `nonlocal`, by scope


@memoized
def _table(file: ParsedFile, name: str) -> _Table:
    width = len(name.encode())
    found: list[tuple[Node, Declared]] = []
    redirected: dict[Node, str] = {}
    for at in file.offsets(name):
        node = file.at(at, at + width)
        parent = node.parent
        if node.type != "identifier" or parent is None:
            continue
        if parent.type in ("global_statement", "nonlocal_statement"):
            redirected[next(scopes_around(file, node))] = parent.type
        elif (construct := binder(node)) and (parent.type != "aliased_import" or node == field(parent, "alias")):
            found.append((_home(file, node, construct), Declared(file, node, construct)))
    bound: dict[Node, list[Declared]] = {}
    for scope, declared in found:
        if redirected.get(scope) != "nonlocal_statement":
            bound.setdefault(file.root if scope in redirected else scope, []).append(declared)
    for scope, declared in found:
        if redirected.get(scope) == "nonlocal_statement":
            owner = next((outer for outer in scopes_around(file, scope) if outer in bound), scope)
            bound.setdefault(owner, []).append(declared)
    return _Table(bound, redirected)


@memoized
def _superseded(file: ParsedFile, name: str) -> tuple[list[Declared], int]:
    """Module-level imports that a later definition replaces, as in `class Foo(Foo)`, and where that happens."""
    declared = _table(file, name).bound.get(file.root, [])
    if len(declared) != 2 or declared[0].construct.type not in IMPORTS or file.form is not Form.MODULE:
        return [], 0
    later = declared[1].construct
    # `import a.b` after `import a.c` binds the same package again, and replaces nothing.
    if later.type not in ("import_from_statement", "function_definition", "class_definition"):
        return [], 0
    statement = later.parent if later.parent and later.parent.type == "decorated_definition" else later
    if statement.parent != file.root:
        return [], 0
    # A function defined in between could run on either side of the change.
    width = len(name.encode())
    between = (file.at(at, at + width) for at in file.offsets(name) if at < statement.start_byte)
    if any(node.type == "identifier" and enclosing(node, FUNCTIONS) for node in between):
        return [], 0
    return declared[:1], later.end_byte


def module_level(file: ParsedFile, name: str) -> list[Declared]:
    declared = _table(file, name).bound.get(file.root, [])
    return declared[len(_superseded(file, name)[0]) :]


def class_level(file: ParsedFile, cls: Node, name: str) -> list[Declared]:
    return _table(file, name).bound.get(cls, [])


def _place(file: ParsedFile, scope: Node, name: str) -> Symbol:
    if scope.type == "class_definition":
        return defined(file, scope).child(name)
    if scope == file.root and file.anchor is None:
        return file.module.child(name)
    return local(file.path, file.module.origin, name, file.span_of(scope))


@memoized
def locals_named(file: ParsedFile, name: str) -> dict[Symbol, list[Declared]]:
    """The declarations of each symbol that has this name."""
    table = _table(file, name)
    declarations = {_place(file, scope, name): declared for scope, declared in table.bound.items()}
    if early := _superseded(file, name)[0]:
        declarations[local(file.path, file.module.origin, name, file.span_of(early[0].construct))] = early
    return declarations


def defined(file: ParsedFile, definition: Node) -> Symbol:
    """The place that a `def` or `class` binds."""
    name = field(definition, "name") or definition
    return lookup(file, name, file.spelling(name), binding=definition)


def lookup(file: ParsedFile, node: Node, name: str, binding: Node | None = None) -> Symbol:
    """The place that the name means at this node. `binding` is the construct, where the node binds it."""
    table = _table(file, name)
    only_module = table.bound.keys() <= {file.root}
    scopes = [file.root] if only_module else list(scopes_around(file, node))
    if binding is not None and not only_module:
        scopes.insert(0, _home(file, node, binding))
    innermost = True
    for scope in scopes:
        if table.redirected.get(scope) == "global_statement":
            break
        declared = table.bound.get(scope)
        if declared and scope != file.root:
            if scope.type != "class_definition":
                return _place(file, scope, name)
            # A class body reads the outer name until its own binding has run.
            if innermost and (binding is not None or declared[0].construct.end_byte <= node.start_byte):
                return _place(file, scope, name)
        innermost = innermost and scope.type == "type_parameter"
    if file.root in table.bound:
        if binding is None and _precedes(file, node, name):
            return GLOBALS.child(name)
        early, until = _superseded(file, name)
        if early and node.start_byte < until and binding in (None, early[0].construct) and not _deferred(file, node):
            return local(file.path, file.module.origin, name, file.span_of(early[0].construct))
        return _place(file, file.root, name)
    if file.anchor:
        host, string = file.anchor
        return lookup(host, host.root if file.form is Form.DOCTEST else string, name)
    return file.module.child(name) if star_imports(file) else GLOBALS.child(name)


def _precedes(file: ParsedFile, node: Node, name: str) -> bool:
    """Whether the node reads a builtin before the module has bound the name, as in `map = map`."""
    first = _table(file, name).bound[file.root][0]
    is_early = name in BUILTINS and node != file.root and node.start_byte < first.construct.end_byte
    return is_early and first.construct.type == "assignment" and not _deferred(file, node)


def _deferred(file: ParsedFile, node: Node) -> bool:
    return any(scope.type in FUNCTIONS for scope in scopes_around(file, node))


@memoized
def star_imports(file: ParsedFile) -> list[Node]:
    stars = (file.at(match.end() - 1, match.end()) for match in re.finditer(rb"import[\s\\]*\*", file.text))
    return [statement for star in stars if (statement := enclosing(star, ("import_from_statement",)))]
