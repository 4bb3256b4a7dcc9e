"""One file before and after a change: the statements that stayed, those that went, and those that came."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from codemods.gate.outline import Outline, Statement, Words, members
from codemods.gate.reasons import Reason
from codemods.gate.slices import Slice
from codemods.postconditions.comparison import Comparison
from discover.graphs import grouped, unique
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Position

Key = tuple[Words, Words, tuple[Words, ...]]
_LOOP_SYNTAX = {"for", "const", "let", "of", "forEach", "function", "=>", ".", "(", ")"}


class Sides:
    def __init__(self, code: Comparison, before: Slice, after: Slice, old: ParsedFile, new: ParsedFile) -> None:
        self._code = code
        untouched = list(_untouched(code, before, old, new))
        self.old = Outline(before, old, {node for node, _ in untouched})
        self.new = Outline(after, new, {node for _, node in untouched})
        self._stable = {(one.scope, one.heading) for one in self.old.statements}
        self._stable &= {(one.scope, one.heading) for one in self.new.statements}
        sides = (self.old, self.new)
        self._handlers = {(one.scope, one.heading) for side in sides for one in side.statements if side.is_handler(one)}
        self.stayed: dict[Statement, Statement] = {}
        waiting = grouped((self.key(self.new, one), one) for one in self.new.statements)
        # Of two that read the same, it is the one in the slice that has gone.
        for statement in sorted(self.old.statements, key=lambda one: self.in_slice(self.old, one)):
            if equal := waiting.get(self.key(self.old, statement)):
                is_inside = self.in_slice(self.old, statement)
                twin = min(equal, key=lambda one: self.in_slice(self.new, one) != is_inside)
                self.stayed[statement] = equal.pop(equal.index(twin))
        kept = set(self.stayed.values())
        self.gone = [one for one in self.old.statements if one not in self.stayed and _counts(one)]
        self.came = [one for one in self.new.statements if one not in kept and _counts(one)]

    def is_stable(self, statement: Statement) -> bool:
        """Whether both sides have such a line."""
        return (statement.scope, statement.heading) in self._stable

    def key(self, side: Outline, statement: Statement) -> Key:
        return statement.scope, statement.tokens, self.under(side, statement)

    def under(self, side: Outline, statement: Statement) -> tuple[Words, ...]:
        """What decides whether it runs. A `try` around the API, and a line that has changed, are left out."""
        return tuple(
            outer.heading
            for outer in statement.ancestors
            if self.is_stable(outer)
            and (outer.node.type == "finally_clause" or (outer.scope, outer.heading) not in self._handlers)
        )

    def branch_of(self, side: Outline, statement: Statement) -> Statement | None:
        """The handler, or the changed test of the result, that the statement is or stands under."""
        for outer in (statement, *statement.ancestors):
            if outer.is_clause and side.is_handler(outer) and outer.node.type != "else_clause":
                return outer
            if side.tests_result(outer) and not self.is_stable(outer):
                return outer
        return None

    def in_slice(self, side: Outline, statement: Statement) -> bool:
        if statement.why or self.branch_of(side, statement) or side.in_callback(statement.node):
            return True
        if statement.is_for_each and not self.is_stable(statement) and self._has_changed_form(statement):
            return any(self.in_slice(side, child) for child in statement.children)
        return bool(statement.children) and all(self.in_slice(side, child) for child in statement.children)

    def _has_changed_form(self, loop: Statement) -> bool:
        """Each side has a loop with these names and values."""

        def words(one: Statement) -> set[str]:
            return {token for token in one.tokens if one.is_for_each} - _LOOP_SYNTAX

        return all(any(words(one) == words(loop) for one in side.statements) for side in (self.old, self.new))

    @cached_property
    def carriers(self) -> set[str]:
        """The names by which the new slice hands on its work: new ones, and those that held OLD's result."""
        inside = [one for one in self.came if self.in_slice(self.new, one)]
        used = {word for one in inside for word in (*one.tokens, *one.scope)}
        bound = {name.word for one in self.came for name in self.new.names(one) if name.binds}
        others = (name for one in self.old.statements for name in self.old.names(one) if name.binds or name.variable)
        earlier = (name for one in self.gone if one.why for name in self.old.names(one))
        held = {name.word for name in earlier if name.binds and name.word in self.old.slice.holders}
        return (used & bound) - ({name.word for name in others} - held)

    @cached_property
    def scopes(self) -> list[Words]:
        return unique(statement.scope for statement in self.gone)

    def gone_from(self, scope: Words) -> list[Statement]:
        return [statement for statement in self.gone if statement.scope == scope]

    def came_for(self, scope: Words) -> list[Statement]:
        """What may stand for the statements that have left a function: there, at the top, or in a new function."""
        known = {statement.scope for statement in self.old.statements}
        return [one for one in self.came if one.scope in (scope, ()) or one.scope not in known]

    def reason(self, check: str, message: str, side: Outline, node: Node, is_warning: bool = False) -> Reason:
        offset = side.file.span_of(node)[0]
        if side is self.new:
            offset = self._code.history.trace(Position(side.file.path, offset)).start
        return Reason(check, message, self.old.file.path, self.old.file.source.position(offset)[0], is_warning)


def _counts(statement: Statement) -> bool:
    """An `else` is judged by what stands under it, and `pass` does nothing."""
    return bool(statement.tokens) and statement.node.type not in ("else_clause", "pass_statement")


def _untouched(code: Comparison, found: Slice, old: ParsedFile, new: ParsedFile) -> Iterator[tuple[Node, Node]]:
    """The top-level statements and class members that no edit comes near, which need not be read."""
    copies = code.history.copies(new.path, len(new.source.text))
    later = {(*new.span_of(node), _holders(new, node)): node for node in members(found.reading, new.root)}
    for node in members(found.reading, old.root):
        start, end = old.span_of(node)
        shifts = (copy.start - copy.old_start for copy in copies if copy.old_start <= start and end <= copy.old_end)
        twins = (later.get((start + shift, end + shift, _holders(old, node))) for shift in shifts)
        if node.type not in ("decorator", "function_definition") or (
            node.parent and node.parent.type != "decorated_definition"
        ):
            yield from ((node, twin) for twin in twins if twin)


def _holders(file: ParsedFile, node: Node) -> Sequence[str]:
    return tuple(file.spelling(parent.child_by_field_name("name")) for _, parent in climb(node))
