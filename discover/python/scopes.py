"""Which symbol a Python name means. Every binding of a name is an occurrence of it, so no scope tree is built."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.memo import memoized
from discover.python import grammar
from discover.python.binders import Declaration, binder, binding_offsets, is_parameter, type_parameters
from discover.python.flow import Bound, bound_at
from discover.python.grammar import COMPREHENSIONS, FUNCTIONS, IMPORTS, parent_of
from discover.python.mangling import mangling_class, prefix_of
from discover.regexes import regex
from discover.symbols import GLOBALS, Symbol, local
from discover.syntax.nodes import climb, contains, enclosing, field
from discover.syntax.parsed_file import Form, ParsedFile

BUILTINS = frozenset({*dir(builtins), "__file__", "__class__"})
_SCOPES = FUNCTIONS | COMPREHENSIONS | {"class_definition", "type_alias_statement"}
_STAR = regex(rb"import[\s\\]*\*")


def scopes_around(file: ParsedFile, node: Node) -> Iterator[Node]:
    """The scopes in which the node is evaluated, innermost first, ending with the module."""
    is_default = False
    for child, parent in climb(node):
        is_default = is_default or (is_parameter(parent) and child == field(parent, "value"))
        if parent.type not in _SCOPES:
            continue
        if _is_inside(parent, child, node):
            yield parent
        generics = type_parameters(parent)
        if generics and child != field(parent, "name") and not is_default:
            yield generics
        is_default = is_default and parent.type not in FUNCTIONS
    yield file.root


def _is_inside(scope: Node, child: Node, node: Node) -> bool:
    """Defaults, bases and a comprehension's first iterable are evaluated outside: `[x for x in x]`."""
    if scope.type not in COMPREHENSIONS:
        return child == field(scope, "body")
    first = next((clause for clause in scope.named_children if clause.type == "for_in_clause"), None)
    return child != first or contains(field(first, "left"), node)


def global_named(name: str) -> Symbol:
    return GLOBALS.child(name)


def defines_globals(file: ParsedFile) -> bool:
    """A module's globals are its own."""
    return False


def scope_of(file: ParsedFile, node: Node) -> Node:
    return next(scopes_around(file, node))


def is_deferred(file: ParsedFile, node: Node) -> bool:
    """Whether the node is evaluated only when a function is called."""
    return any(scope.type in FUNCTIONS for scope in scopes_around(file, node))


def identifiers(file: ParsedFile, name: str) -> list[Node]:
    """The name wherever it is code, and not part of a string or a comment."""
    return _identifiers_at(file, name, file.offsets(name))


def _identifiers_at(file: ParsedFile, name: str, offsets: Iterable[int]) -> list[Node]:
    width = len(name.encode())
    nodes = (file.at(at, at + width) for at in offsets)
    return [node for node in nodes if node.type == "identifier"]


@memoized
def star_imports(file: ParsedFile) -> list[Node]:
    stars = (file.at(match.end() - 1, match.end()) for match in _STAR.finditer(file.text))
    return [statement for star in stars if (statement := enclosing(star, ("import_from_statement",)))]


# Where each name is bound


class _Table(NamedTuple):
    """What one file does with one name."""

    bound: dict[Node, list[Declaration]]  # by scope
    says_global: set[Node]  # the scopes with a `global` statement for it


@memoized
def _table(file: ParsedFile, name: str) -> _Table:
    nodes = _identifiers_at(file, name, binding_offsets(file, name))
    says_global = {scope_of(file, node) for node in nodes if parent_of(node).type == "global_statement"}
    says_nonlocal = {scope_of(file, node) for node in nodes if parent_of(node).type == "nonlocal_statement"}
    declarations = [Declaration(file, node, construct) for node in nodes if (construct := binder(node))]
    homes = [_home(declaration) for declaration in declarations]
    owners = {home for home in homes if home.type != "class_definition"} - says_nonlocal
    bound: dict[Node, list[Declaration]] = {}
    for home, declaration in zip(homes, declarations, strict=True):
        if home in says_global:
            home = file.root
        elif home in says_nonlocal:
            home = next((outer for outer in scopes_around(file, home) if outer in owners), home)
        bound.setdefault(home, []).append(declaration)
    return _Table(bound, says_global)


def _home(declaration: Declaration) -> Node:
    """The scope that gets the name, unless `global` or `nonlocal` sends it on."""
    file, node, construct = declaration
    if is_parameter(construct):
        return enclosing(node, FUNCTIONS) or file.root
    match construct.type:
        case "type_parameter":
            return construct
        case "named_expression":  # [y := f(x) for x in xs] binds y outside
            return next(scope for scope in scopes_around(file, node) if scope.type not in COMPREHENSIONS)
        case "for_in_clause":
            return scope_of(file, node)
    return scope_of(file, construct)


class _Superseded(NamedTuple):
    """An import that a later definition of the same name replaces: `from base import Foo`, `class Foo(Foo)`."""

    declaration: Declaration
    symbol: Symbol
    until: int


@memoized
def _superseded(file: ParsedFile, name: str) -> _Superseded | None:
    declarations = _table(file, name).bound.get(file.root, [])
    if len(declarations) != 2 or file.form is not Form.MODULE:
        return None
    first, second = declarations
    # `import a.b` after `import a.c` binds the same package again, and replaces nothing.
    replaces = second.construct.type in ("import_from_statement", "function_definition", "class_definition")
    statement = grammar.statement_defining(second.construct)
    if first.construct.type not in IMPORTS or not replaces or statement.parent != file.root:
        return None
    # A function defined in between could run on either side of the change.
    if any(node.start_byte < statement.start_byte and enclosing(node, FUNCTIONS) for node in identifiers(file, name)):
        return None
    return _Superseded(first, _local(file, first.construct, name), statement.end_byte)


def module_level(file: ParsedFile, name: str) -> list[Declaration]:
    bound = _table(file, name).bound
    declarations = bound.get(file.root, []) if bound else []
    return declarations[1:] if declarations and _superseded(file, name) else declarations


def class_level(file: ParsedFile, cls: Node, name: str) -> list[Declaration]:
    return _table(file, name).bound.get(cls, [])


@memoized
def locals_named(file: ParsedFile, name: str) -> dict[Symbol, list[Declaration]]:
    """The declarations of each symbol that has this name."""
    by_symbol = {_symbol_in(file, scope, name): own for scope, own in _table(file, name).bound.items()}
    if superseded := _superseded(file, name):
        by_symbol[superseded.symbol] = [superseded.declaration]
    return by_symbol


def _symbol_in(file: ParsedFile, scope: Node, name: str) -> Symbol:
    if scope.type == "class_definition":
        return defined(file, scope).child(name)
    if scope == file.root and file.anchor is None:
        return file.module.child(name)
    return _local(file, scope, name)


def _local(file: ParsedFile, region: Node, name: str) -> Symbol:
    return local(file.path, file.module.origin, name, file.span_of(region))


# What each name means


def defined(file: ParsedFile, definition: Node) -> Symbol:
    """The symbol that a `def` or `class` binds."""
    return declared(Declaration(file, field(definition, "name") or definition, definition))


def declared(declaration: Declaration) -> Symbol:
    file, name = declaration.file, declaration.file.spelling(declaration.node)
    superseded = _superseded(file, name)
    if superseded and superseded.declaration == declaration:
        return superseded.symbol
    return _symbol_in(file, _scopes_by_node(file, name).get(declaration.node, file.root), name)


@memoized
def _scopes_by_node(file: ParsedFile, name: str) -> dict[Node, Node]:
    return {declaration.node: scope for scope, own in _table(file, name).bound.items() for declaration in own}


def lookup(file: ParsedFile, node: Node, name: str) -> Symbol:
    """The symbol that the name would read at this node."""
    scope = _providing_scope(file, node, name)
    cls = mangling_class(node, name)
    if cls is not None and not contains(cls, scope):
        return GLOBALS.child(prefix_of(file, cls) + name)
    return _global(file, node, name) if scope == file.root else _symbol_in(file, scope, name)


def _providing_scope(file: ParsedFile, node: Node, name: str) -> Node:
    table = _table(file, name)
    if table.bound.keys() <= {file.root}:
        return file.root
    for scope in _visible_scopes(file, node):
        if scope in table.says_global:
            break
        if scope not in table.bound:
            continue
        # `x = x` in a class body reads the module's x, even where a function around the class has one.
        if scope.type == "class_definition" and _bound_in_class(file, node, table.bound[scope]) is Bound.NOT:
            break
        return scope
    return file.root


def _visible_scopes(file: ParsedFile, node: Node) -> Iterator[Node]:
    """A class's names are visible in its own statements, and not in the functions or comprehensions there."""
    sees_class = True
    for scope in scopes_around(file, node):
        if sees_class or scope.type != "class_definition":
            yield scope
        sees_class = sees_class and scope.type == "type_parameter"


def _bound_in_class(file: ParsedFile, node: Node, declarations: list[Declaration]) -> Bound:
    if not _is_late_annotation(file, node):
        return bound_at(node, declarations)
    # `def list(self) -> "list[int]"` means the builtin, and `next: "Inner"` may mean a class further down.
    return Bound.SURELY if any(map(_may_be_a_type, declarations)) else Bound.NOT


def _is_late_annotation(file: ParsedFile, node: Node) -> bool:
    if not grammar.is_in_annotation(node):
        return False
    is_lazy = node.type == "string" or enclosing(node, ("type_alias_statement",)) is not None
    return is_lazy or _postpones_annotations(file)


@memoized
def _postpones_annotations(file: ParsedFile) -> bool:
    return re.search(rb"from __future__ import[\s\w,(]*\bannotations\b", file.text) is not None


def _may_be_a_type(declaration: Declaration) -> bool:
    file, _, construct = declaration
    if declared_type := field(construct, "type"):
        return grammar.last_name(file, declared_type) == "TypeAlias"
    return construct.type != "function_definition"


def _global(file: ParsedFile, node: Node, name: str) -> Symbol:
    if file.root not in _table(file, name).bound:
        return _unbound(file, name)
    if _reads_builtin(file, node, name):
        return GLOBALS.child(name)
    superseded = _superseded(file, name)
    if superseded and node.start_byte < superseded.until and node != file.root and not is_deferred(file, node):
        return superseded.symbol
    return _symbol_in(file, file.root, name)


def _unbound(file: ParsedFile, name: str) -> Symbol:
    if file.anchor:
        host, string = file.anchor
        return lookup(host, host.root if file.form is Form.DOCTEST else string, name)
    return file.module.child(name) if star_imports(file) else GLOBALS.child(name)


def _reads_builtin(file: ParsedFile, node: Node, name: str) -> bool:
    """Whether the module has yet to bind the name: `map = map`, or `_open = open` above `def open`."""
    first = _table(file, name).bound[file.root][0]
    if name not in BUILTINS or node == file.root or node.start_byte >= first.done_at:
        return False
    return not (is_deferred(file, node) or _is_late_annotation(file, node) or file.path.endswith(".pyi"))


def rival(file: ParsedFile, node: Node, name: str) -> Symbol | None:
    """The module's symbol that a name in a class body reads in the runs where the class has not bound its own."""
    scope = _providing_scope(file, node, name)
    table = _table(file, name)
    if scope.type != "class_definition" or not (file.root in table.bound or star_imports(file)):
        return None
    return _global(file, node, name) if _bound_in_class(file, node, table.bound[scope]) is Bound.MAYBE else None
