"""Which symbol a JavaScript name means. Every declaration of a name is an occurrence of it, so no tree is built."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.graphs import grouped
from discover.javascript import grammar, modules
from discover.javascript.declarations import (
    Declaration,
    Space,
    class_of_property,
    declared_by,
    is_ambient,
    is_sloppy,
    var_scope,
)
from discover.javascript.module_systems import export_aliases
from discover.memo import memoized
from discover.symbols import GLOBALS, Origin, Symbol, local
from discover.syntax.nodes import climb, contains, field, items
from discover.syntax.parsed_file import ParsedFile

_READERS = frozenset(
    {"generic_type", "nested_type_identifier", "type_arguments", "type_annotation", "arguments", "call_expression"}
)
_NODE_GLOBALS = {"Buffer": "buffer"}  # the global and the module's export are one API


def lookup(file: ParsedFile, node: Node, name: str, space: Space = Space.ANY) -> Symbol:
    if declarations := visible(file, node, name, space):
        return symbol_of(declarations[0])
    return global_named(name)


def global_named(name: str) -> Symbol:
    return Symbol(_NODE_GLOBALS[name], (name,), Origin.OUTSIDE) if name in _NODE_GLOBALS else GLOBALS.child(name)


def visible(file: ParsedFile, node: Node, name: str, space: Space = Space.ANY) -> list[Declaration]:
    """The name's declarations in the nearest scope that has any."""
    table = _table(file, name)
    is_nested = any(scope != file.root for scope in table)
    for scope in (*_scopes_around(node), file.root) if is_nested else (file.root,):
        declarations = [*table.get(scope, ()), *_from_other_blocks(file, scope, name)]
        if fitting := [declaration for declaration in declarations if declaration.space & space]:
            return fitting
    return []


def _scopes_around(node: Node) -> Iterator[Node]:
    """The node's ancestors, without those whose declarations it cannot see."""
    in_decorator = False
    for child, parent in climb(node):
        in_decorator = in_decorator or child.type == "decorator"
        if parent.type in grammar.FUNCTIONS or parent.type in grammar.SIGNATURES:
            # In `[key](@inject(key) key) {}`, the first two are evaluated with the class.
            is_outside = in_decorator or child.type == "computed_property_name"
        elif parent.type == "conditional_type":
            # What `infer` names is known only where the condition held.
            is_outside = child != field(parent, "consequence")
        else:
            is_outside = parent.type == "class" and child.type == "decorator"
        if parent.type in grammar.CLASSES:
            in_decorator = False
        if not is_outside:
            yield parent


def _from_other_blocks(file: ParsedFile, scope: Node, name: str) -> Iterator[Declaration]:
    """Namespaces and enums of one name are merged, and each block sees what the others of its kind export."""
    for owner in reversed(_owners(file, scope)):
        others = (other for other in _declarations(file, name) if other.scope.type == scope.type)
        yield from (other for other in others if _is_merged(other) and symbol_of(other) == owner.child(name))


def _is_merged(declaration: Declaration) -> bool:
    scope = declaration.scope
    return scope.type == "enum_body" or (scope.parent is not None and scope.parent.type in grammar.NAMESPACES)


def top_level(file: ParsedFile, name: str) -> list[Declaration]:
    return _table(file, name).get(file.root, [])


@memoized
def _table(file: ParsedFile, name: str) -> dict[Node, list[Declaration]]:
    return grouped((_scope_of(declaration), declaration) for declaration in _declarations(file, name))


@memoized
def binding_tokens(file: ParsedFile, name: str) -> list[Node]:
    """The tokens with this name in them, without most of those that only read it."""
    width = len(name.encode())
    tokens = dict.fromkeys(file.at(at, at + width) for at in file.offsets(name))
    return [token for token in tokens if not _only_reads(token)]


def _only_reads(token: Node) -> bool:
    """`Effect<A>`, `Effect.Success`, `f(effect)` and `effect()`. A type may be read thousands of times in a file."""
    parent = token.parent if token.type.endswith("identifier") else None
    return parent is not None and parent.type in _READERS


@memoized
def _declarations(file: ParsedFile, name: str) -> list[Declaration]:
    width = len(name.encode())
    whole = (token for token in binding_tokens(file, name) if token.end_byte - token.start_byte == width)
    return list(filter(None, (declared_by(file, token) or _enum_member(file, token) for token in whole)))


def _enum_member(file: ParsedFile, token: Node) -> Declaration | None:
    """Inside an enum, its members go by their bare names."""
    key = token.parent if token.type == "string_fragment" else token
    if key is None or key.parent is None or key.type == "identifier":
        return None
    entry = key.parent if key == field(key.parent, "name") and key.parent.type == "enum_assignment" else key
    if entry.parent is None or entry.parent.type != "enum_body" or entry.is_extra:
        return None
    return Declaration(file, token, entry, entry.parent, Space.VALUE)


def _scope_of(declaration: Declaration) -> Node:
    """Outside strict mode, `if (ok) { function f() {} }` declares `f` as `var` does, unless a `let f` is in the way."""
    file, construct = declaration.file, declaration.construct
    if construct.type != "function_declaration" or grammar.has_token(construct, "async"):
        return declaration.scope
    outer = var_scope(file, construct)
    if outer == declaration.scope or not is_sloppy(file, construct):
        return declaration.scope
    lexical = filter(_is_lexical, _declarations(file, file.spelling(declaration.node)))
    is_blocked = any(contains(outer, other.scope) and contains(other.scope, construct) for other in lexical)
    return declaration.scope if is_blocked else outer


def _is_lexical(declaration: Declaration) -> bool:
    construct = declaration.construct
    is_let = construct.parent is not None and construct.parent.type == "lexical_declaration"
    return is_let or construct.type == "class_declaration" or declaration.scope.type == "for_in_statement"


def symbol_of(declaration: Declaration) -> Symbol:
    file, name = declaration.file, declaration.file.spelling(declaration.node)
    scope = _scope_of(declaration)
    if scope == file.root:
        return file.module.child(name).as_private()
    cls = class_of_property(declaration)
    if cls is not None and cls.type != "class" and (owner := declared_symbol(file, field(cls, "name"))):
        return owner.child(name)  # the parameter and the member have to keep one name
    owners = _owners(file, scope)
    if owners and _is_shared(declaration):
        return owners[-1].child(name)
    return local(file.path, file.module.origin, name, scope.byte_range)


def _is_shared(declaration: Declaration) -> bool:
    """Whether a member of a namespace or an enum can be seen from outside its block."""
    if declaration.scope.type == "enum_body" or is_ambient(declaration.file, declaration.scope):
        return True
    statement = next(child for child, parent in climb(declaration.node) if parent == declaration.scope)
    return statement.type == "export_statement"


def _owners(file: ParsedFile, block: Node) -> list[Symbol]:
    """What the block declares members of. In `namespace App.Money {}` that is `App.Money`, which is inside `App`."""
    holder = block.parent if block.type in ("statement_block", "enum_body") else None
    if holder is None:
        return []
    if holder.type == "ambient_declaration":
        return [GLOBALS]  # declare global {}
    title = field(holder, "name")
    if title is None or holder.type not in (*grammar.NAMESPACES, "enum_declaration"):
        return []
    if (specifier := grammar.literal(file, title)) is not None:
        return [modules.resolve(file.project, specifier, file.path)]
    return _namespaces(file, title)


def _namespaces(file: ParsedFile, title: Node) -> list[Symbol]:
    if parts := items(title):
        outer = _namespaces(file, parts[0])
        return [*outer, *(namespace.child(file.spelling(parts[-1])) for namespace in outer[-1:])]
    namespace = declared_symbol(file, title)
    if namespace is None:
        return []
    is_whole_export = namespace.is_private and namespace.path[0] in export_aliases(file) and len(namespace.path) == 1
    return [namespace.whole_module if is_whole_export else namespace]


def declared_symbol(file: ParsedFile, node: Node | None) -> Symbol | None:
    """The symbol that this token declares."""
    declaration = declared_by(file, node) if node else None
    return declaration and symbol_of(declaration)
