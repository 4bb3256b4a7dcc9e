"""Whether a name has been bound by the time that a line runs.

A function's local is one variable throughout. But a class body or a module that has not bound a name yet goes on to
look further out, so there the order of the statements decides what the name means.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from enum import Enum, auto

from tree_sitter import Node

from discover.python.binders import Declaration
from discover.syntax.nodes import climb, contains, enclosing, field, items

_LOOPS = ("for_statement", "while_statement")
_BLOCKS = ("block", "module")
_BRANCHING = (*_LOOPS, "if_statement", "try_statement", "match_statement")


class Bound(Enum):
    SURELY = auto()
    MAYBE = auto()
    NOT = auto()


def bound_at(node: Node, declarations: Sequence[Declaration]) -> Bound:
    """The declarations are those of one name, in the scope that the node is evaluated in."""
    effective = [declaration for declaration in declarations if declaration.gives_value or declaration.is_deletion]
    if any(_comes_round_to(declaration, node) for declaration in effective):
        return Bound.MAYBE
    earlier = [declaration for declaration in effective if declaration.done_at <= node.start_byte]
    if not earlier or (earlier[-1].is_deletion and _surely_ran(earlier[-1:], node)):
        return Bound.NOT
    is_never_deleted = not any(declaration.is_deletion for declaration in earlier)
    return Bound.SURELY if _surely_ran(earlier if is_never_deleted else earlier[-1:], node) else Bound.MAYBE


def _comes_round_to(declaration: Declaration, node: Node) -> bool:
    """Whether it stands after the node in one loop, and so runs before the node's second turn."""
    loop = enclosing(declaration.construct, _LOOPS)
    is_own_loop = loop is not None and _scope_of(loop) == _scope_of(declaration.construct)
    return is_own_loop and contains(loop, node) and declaration.done_at > node.start_byte


def _scope_of(node: Node) -> Node | None:
    return enclosing(node, ("class_definition", "function_definition"))


def _surely_ran(declarations: Sequence[Declaration], node: Node) -> bool:
    names = [declaration.node for declaration in declarations]
    for child, parent in climb(node):
        before = [sibling for sibling in items(parent) if sibling.end_byte <= child.start_byte]
        # In a block these are statements. Otherwise they are a header, as in `for x in xs:` or `with f() as x:`.
        headers = [sibling for sibling in before if sibling.type != "block" and not _blocks_of(sibling)]
        if always_binds(before if parent.type in _BLOCKS else headers, names):
            return True
    return False


def always_binds(statements: Sequence[Node], names: Collection[Node]) -> bool:
    """Whether every way through the statements passes one of these binding names."""
    return any(_always_binds(statement, names) for statement in statements)


def _always_binds(statement: Node, names: Collection[Node]) -> bool:
    if statement.type == "raise_statement":
        return True  # nothing comes after it
    if not any(contains(statement, name) for name in names):
        return False
    if statement.type == "with_statement":
        return always_binds([items(statement)[0], *items(field(statement, "body"))], names)
    if statement.type not in _BRANCHING:
        return True
    ways = _ways_through(statement)
    return bool(ways) and all(always_binds(way, names) for way in ways)


def _ways_through(statement: Node) -> list[list[Node]]:
    """The statements of each branch; nothing if the whole may be skipped."""
    clauses = items(statement)
    own = _statements(statement)
    otherwise = [_statements(clause) for clause in clauses if clause.type == "else_clause"]
    if statement.type == "if_statement" and otherwise:
        return [own, *(_statements(clause) for clause in clauses if clause.type == "elif_clause"), *otherwise]
    if statement.type == "try_statement":
        handlers = [_statements(clause) for clause in clauses if clause.type == "except_clause"]
        return [own + (otherwise[0] if otherwise else []), *handlers]
    return []


def _blocks_of(clause: Node) -> list[Node]:
    return [child for child in items(clause) if child.type == "block"]


def _statements(clause: Node) -> list[Node]:
    return [statement for block in _blocks_of(clause) for statement in items(block)]
