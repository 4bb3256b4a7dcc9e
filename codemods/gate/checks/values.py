"""`kept`: in the slice, every unrelated call stays, every value is still used, and the result still arrives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.compatibility import signatures
from codemods.gate.change import Change, has_word
from codemods.gate.checks.keeping import excuse, raises_for_old
from codemods.gate.marks import USE, Code
from codemods.gate.outline import Outline, Statement, Words
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.model.occurrences import Occurrence, Role
from discover.symbols import Kind
from discover.syntax.nodes import contains, enclosing, field, items

TYPES = ("type", "type_annotation")
_NO_LONGER_TAKEN = (
    r"(?i)\b((takes|has|needs|is) no|no longer (takes|needs)|drops?|removes?|ignores?) (the |an? )?`?{0}\b"
    r"|\b{0}`?( argument| parameter)? (is|has been|was) (gone|dropped|removed|ignored|no longer|not needed)\b"
)


class Value(NamedTuple):
    """A variable, with the members that are read from it: `request.url`."""

    path: Words
    node: Node
    statement: Statement
    name: Occurrence | None  # None for `this`
    call: Node | None  # of which it is the callee

    @property
    def is_command(self) -> bool:
        """Whether it is called for its effect alone."""
        around = (
            node for node in self.statement.nodes if self.call and contains(node, self.call) and node != self.call
        )
        return self.call is not None and all(node.type.startswith(("expression_statement", "await")) for node in around)


def values_of(side: Outline, statements: Sequence[Statement]) -> list[Value]:
    found = []
    for statement in statements:
        heads: list[tuple[Node, Occurrence | None]] = [
            (name.node, name) for name in side.names(statement) if name.variable
        ]
        heads += ((node, None) for node in statement.nodes if node.type == "this")
        for node, name in heads:
            path = [side.file.spelling(node)]
            while node.parent and node.parent.type == side.grammar.attribute and node == items(node.parent)[0]:
                node = node.parent
                path.append(side.file.spelling(items(node)[-1]))
            call = side.resolver.language.call_at(side.file, node)
            found.append(Value(tuple(path), node, statement, name, call.node if call else None))
    return found


def values_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old, new = sides.old, sides.new
        for scope in sides.scopes:
            earlier = [one for one in values_of(old, sides.gone_from(scope)) if _matters(change, sides, one)]
            later = values_of(new, sides.came_for(scope))
            for value in {one.path: one for one in sorted(earlier, key=lambda one: old.is_input(one.node))}.values():
                if not _is_kept(change, sides, value, earlier, later):
                    yield _lost(change, sides, value)


def _lost(change: Change, sides: Sides, value: Value) -> Reason:
    old, text = sides.old, ".".join(value.path)
    branch = excuse(change, sides, value.statement)
    if value.call and not old.is_input(value.node):
        is_excused = raises_for_old(old, branch) or (branch is not None and not value.is_command)
        return sides.reason("kept", f"the call {old.quoted(value.call)} is cut", old, value.node, is_excused)
    names = {value.path[-1], *parameter_names(change, old, value.node)}
    is_excused = branch is not None or any(is_obsolete(change, name) for name in names)
    message = f"`{text}` was passed to the old API, and is" if old.is_input(value.node) else f"`{text}` is"
    return sides.reason("kept", f"{message} no longer used", old, value.node, is_excused)


def is_obsolete(change: Change, parameter: str) -> bool:
    return re.search(_NO_LONGER_TAKEN.format(re.escape(parameter)), change.note) is not None


def parameter_names(change: Change, side: Outline, node: Node) -> list[str]:
    """The keyword, the key or OLD's parameter that the node is the whole value of."""
    parent = node.parent
    if parent is not None and parent.type.startswith("unary"):
        node, parent = parent, parent.parent
    if parent is not None and parent.type in ("keyword_argument", "pair") and node == items(parent)[-1]:
        return [side.file.spelling(items(parent)[0]).strip("\"'")]
    for use in (use for use in change.calls if use.move and use.found.file is side.file):
        call = side.resolver.call_of(use.found)
        given = [argument.node for argument in call.arguments] if call else []
        if node in given and use.move:
            known = signatures(side.resolver, use.move.target.root)
            return [one.name for signature in known for one in signature.positional[given.index(node) :][:1]]
    return []


def _matters(change: Change, sides: Sides, value: Value) -> bool:
    """Not so the result, the API, what was built for the call and has gone, or what only converted for either."""
    old, resolver = sides.old, sides.old.resolver
    starts = {node.start_byte for node in old.results if contains(value.call or value.node, node)}
    if value.node.start_byte in starts or (value.call and Code(old.file, value.call) in old.slice.results):
        return False
    lookups = (use.found.whole for use in change.calls if use.found.file is old.file and use.found.key)
    is_holder = len(value.path) > 1 and value.path[-1] in old.slice.holders and old.grammar.is_target(value.node)
    is_store = value.call is not None and any(
        file is old.file and store.parent == value.node for file, store in old.slice.stores
    )
    if is_holder or is_store or any(contains(lookup, value.node) for lookup in lookups):
        return False
    if value.name is None or value.name.variable is None:
        return True
    is_type = value.name.role in (Role.ANNOTATION, Role.CLASS_TEST) or enclosing(value.node, TYPES)
    if is_type or old.is_handler(value.statement):
        return False
    bindings = resolver.bindings(value.name.variable)
    gone = {node for statement in sides.gone for node in statement.nodes}
    named = {one for function in old.functions.values() for one in old.reading.parameters(function)}
    if bindings and all(one.file is old.file and one.node in gone and one.node not in named for one in bindings):
        # What a loop or a lambda passes to the call still counts, as long as its variable is there.
        is_item = old.is_input(value.node) and bindings[0].kind in (Kind.PARAMETER, Kind.OTHER)
        return is_item and any(value.path[0] in one.tokens for one in sides.came_for(value.statement.scope))
    last = resolver.occurrence_at(old.file, items(value.node)[-1]) if len(value.path) > 1 else value.name
    steps = resolver.chain(value.name.variable)
    is_foreign = not steps[-1].is_editable
    if change.comes_from(resolver, last, change.old_packages) and not value.is_command:
        is_class = resolver.kind(steps[-1]) is Kind.CLASS
        if is_class or is_foreign or change.old_packages.isdisjoint(change.new_packages):
            return False
    is_converter = value.call is not None and (old.is_input(value.node) or old.has_result(value.call))
    return not (is_converter and (is_foreign or change.names(last.word)) and not value.is_command)


def _is_kept(change: Change, sides: Sides, value: Value, earlier: list[Value], later: list[Value]) -> bool:
    old, new = sides.old, sides.new
    if value.call and value.path[-1] == "close" and old.has_result(value.call):  # `os.close(fd)`, `file.close()`
        return any({"close", "with", "using"} & set(one.tokens) for one in sides.came_for(value.statement.scope))
    if value.is_command and _has_become_a_method(sides, value):
        return True
    if value.is_command and value.path[-1] != "forEach":
        count = 1 if old.in_callback(value.node) else sum(one.path == value.path for one in earlier)
        return sum(one.path == value.path for one in later) >= count
    # `text.encode()` may become `text`, and `user.name` may become `user`.
    is_method = value.call and len(value.path) > 1
    wanted = value.path[:-1] if is_method and (old.is_input(value.node) or value.is_command) else value.path
    fitting = [one for one in later if all(a == b for a, b in zip(one.path, wanted, strict=False))]
    # What a method of the result was told, as in `cache.write(key)`, is told by another, or else to NEW itself.
    users = {one.statement for one in earlier if one.path == value.path}
    if any(is_command_on_result(old, one) for one in users) and len({one.statement for one in fitting}) < len(users):
        news_calls = (call.node for _, found in change.news if (call := new.resolver.call_of(found)))
        return any(contains(call, one.node) for call in news_calls for one in fitting)
    if not old.is_input(value.node):
        return bool(fitting)
    nodes = [
        call.node for use in change.calls if use.found.file is old.file and (call := old.resolver.call_of(use.found))
    ]
    same = [one for one in earlier if one.path == value.path]
    if not fitting and _is_for_companion(change, old, value):
        return any(one.path == value.path for one in values_of(new, sides.came))
    news = sum(found.node in one.nodes for _, found in change.news for one in sides.came_for(value.statement.scope))
    calls = max(1, min(news, sum(any(contains(call, one.node) for one in same) for call in nodes)))
    # A value that a new variable takes may serve several calls.
    if any(one.statement.node in new.inputs for one in fitting):
        return True
    passed = sum(new.is_input(one.node) for one in fitting)
    return passed >= calls or len(fitting) >= calls + sum(not old.is_input(one.node) for one in same)


def _has_become_a_method(sides: Sides, value: Value) -> bool:
    """A library's `rmdir(result)`, where a further command such as `result.cleanup()` has come."""
    old, scope = sides.old, value.statement.scope
    variable = value.name and value.name.variable
    given = items(field(value.call, "arguments"))
    if not variable or old.resolver.chain(variable)[-1].is_editable or len(given) != 1 or given[0] not in old.results:
        return False
    earlier = sum(is_command_on_result(old, one) for one in sides.gone_from(scope))
    return sum(is_command_on_result(sides.new, one) for one in sides.came_for(scope)) > earlier


def _is_for_companion(change: Change, side: Outline, value: Value) -> bool:
    """What `unmountAt(node)` was given, NEW may have been given elsewhere."""
    calls = (node for node in value.statement.nodes if side.slice.marks.get(Code(side.file, node)) == USE)
    is_olds = any(use.found.node in value.statement.nodes for use in change.calls)
    return not is_olds and any(contains(call, value.node) for call in calls)


def is_command_on_result(side: Outline, statement: Statement) -> bool:
    expression = (
        side.grammar.unwrapped(items(statement.node)[0]) if statement.node.type == "expression_statement" else None
    )
    callee = field(expression, "function")
    return (
        expression in side.results
        and callee is not None
        and side.has_result(items(callee)[0] if items(callee) else callee)
    )


def results_still_arrive(change: Change) -> Iterator[Reason]:
    """`total = old(x)` cannot become `new(x)` while other lines read `total`."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        assigned = {(one.scope, name.word) for one in sides.came for name in new.names(one) if name.binds}
        read = {(one.scope, name.word) for one in sides.stayed for name in old.names(one) if name.node in old.results}
        for statement in (one for one in sides.gone if one.why and not sides.branch_of(old, one)):
            for name in (name for name in old.names(statement) if name.binds and name.role is not Role.PARAMETER):
                if (statement.scope, name.word) in read - assigned and old.has_result(statement.node):
                    yield sides.reason("kept", f"`{name.word}` no longer gets the result", old, name.node)
        for store in _unfilled(change, sides):
            yield sides.reason("kept", f"{old.quoted(store)} no longer gets the result", old, store)


def _unfilled(change: Change, sides: Sides) -> Iterator[Node]:
    """The attributes and collections that the result was put into, that are still there, and that get nothing."""
    old, new = sides.old, sides.new
    for statement in (one for one in sides.gone if not excuse(change, sides, one)):
        for store in (node for file, node in old.slice.stores if file is old.file and node in statement.nodes):
            text = old.file.spelling(store)
            came = (node for one in sides.came_for(statement.scope) for node in one.nodes)
            same = [node for node in came if new.file.spelling(node) == text]
            is_filled = any(map(new.grammar.is_target, same)) if old.grammar.is_target(store) else bool(same)
            if not is_filled and has_word(new.file.spelling(new.file.root), text):
                yield store
