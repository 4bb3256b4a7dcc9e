"""How a template could change what the code does. Each check gives its reason, or None."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from codemods.calls import scoping
from codemods.calls.rewrite import Rewrite
from codemods.calls.sorts import sorts_of
from codemods.calls.variables import is_reassigned, read_by
from codemods.templates import Sort
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field

_ALLOW = "--allow-reorder says that the order does not matter"


def hazard(rewrite: Rewrite) -> str | None:
    return next(filter(None, (check(rewrite) for check in _CHECKS)), None)


def _written_to(rewrite: Rewrite) -> str | None:
    """`queue.size += 1` cannot become `queue.count() += 1`."""
    if rewrite.grammar.is_target(rewrite.replaced):
        return "it is assigned to, deleted or matched against, which an expression cannot be"
    return None


def _misplaced_await(rewrite: Rewrite) -> str | None:
    if not rewrite.arrangement.template.awaits:
        return None
    if not rewrite.editor.can_await(rewrite.file, rewrite.replaced):
        return "`await` would land in a function that is not async"
    is_new = not any(node.type == rewrite.grammar.awaiting for node in descendants(rewrite.replaced))
    if is_new and (shared := _read_and_then_written(rewrite)):
        return f"other tasks could change {rewrite.quoted(shared)} while the `await` is waiting to overwrite it"
    return None


def _read_and_then_written(rewrite: Rewrite) -> Node | None:
    """`total` in `total += size(name)` and in `total = total + size(name)`, if other functions can get at it."""
    grammar, file, replaced = rewrite.grammar, rewrite.file, rewrite.replaced
    assignment = enclosing(replaced, (*grammar.assignments, *grammar.functions))
    target, value = field(assignment, "left"), field(assignment, "right")
    if assignment is None or target is None or value is None:
        return None
    earlier = (node for node in descendants(value) if node.end_byte <= replaced.start_byte)
    is_read = field(assignment, "operator") or any(file.spelling(node) == file.spelling(target) for node in earlier)
    if not is_read:
        return None
    function = enclosing(assignment, grammar.functions)
    variable = read_by(rewrite.resolver, file, target)
    bindings = rewrite.resolver.bindings(variable) if isinstance(variable, Symbol) and variable.is_local else []
    is_own = bool(bindings) and all(contains(function, binding.node) for binding in bindings)
    return None if is_own else target


def _lost_or_repeated(rewrite: Rewrite) -> str | None:
    """`square(read())` has to go on reading once."""
    grammar, editor = rewrite.grammar, rewrite.editor
    placed = list(rewrite.arrangement.placed())
    for code, old_hole in rewrite.taken():
        holes = [hole for other, hole in placed if other == code]
        if len(holes) > 1 and grammar.is_fresh_object(code):
            return f"the template would make two objects of {rewrite.quoted(code)}"
        if not rewrite.has_effects(code):
            continue
        what = f"{rewrite.quoted(code)}, which may have side effects"
        if len(holes) != 1:
            return f"the template would {'repeat' if holes else 'drop'} {what}"
        if editor.is_conditional(holes[0]) and not editor.is_conditional(old_hole):
            return f"the template would not always evaluate {what}"
    return None


def _evaluated_regardless(rewrite: Rewrite) -> str | None:
    """In `pick(user and user.name)`, even the attribute is safe to read only where it stands."""
    editor, old_holes = rewrite.editor, dict(rewrite.taken())
    for code, hole in rewrite.arrangement.placed():
        is_unguarded = editor.is_conditional(old_holes[code]) and not editor.is_conditional(hole)
        if is_unguarded and not rewrite.grammar.is_constant(code) and not _is_set_by_then(rewrite, code):
            return f"the template would always evaluate {rewrite.quoted(code)}, which is now skipped or put off"
    return None


def _is_set_by_then(rewrite: Rewrite, code: Node) -> bool:
    """Whether it is a parameter, or a variable that the same function has set further up. Either has one value."""
    resolver, grammar = rewrite.resolver, rewrite.grammar
    variable = read_by(resolver, rewrite.file, code)
    if code.type != "identifier" or not isinstance(variable, Symbol) or not _is_steady(rewrite, code):
        return False
    binding = resolver.bindings(variable)[0]
    if binding.kind is not Kind.VARIABLE or binding.file is not rewrite.file:
        return binding.kind is Kind.PARAMETER
    is_beside = enclosing(binding.node, grammar.functions) == enclosing(rewrite.replaced, grammar.functions)
    is_above = binding.declaration.end_byte <= code.start_byte
    return is_beside and is_above and contains(grammar.statement_of(binding.node).parent, code)


def _reordered(rewrite: Rewrite) -> str | None:
    """Only a constant may change places with `read()`: `swap(count, read())` may be what changes `count`."""
    grammar = rewrite.grammar
    values = (code for code, hole in rewrite.arrangement.placed() if hole.type != "type_identifier")
    order = [code for code in values if not grammar.is_constant(code)]
    for index, code in enumerate(order):
        overtaken = [later for later in order[index + 1 :] if later.start_byte < code.start_byte]
        culprit = next(filter(rewrite.has_effects, [code, *overtaken]), None) if overtaken else None
        if culprit and not rewrite.variant.rule.allow_reorder:
            return f"the template would reorder {rewrite.quoted(culprit)}, which may have side effects ({_ALLOW})"
    return None


def _read_too_late(rewrite: Rewrite) -> str | None:
    """An argument that moves into a closure has to have the same value whenever that runs."""
    grammar, old_holes = rewrite.grammar, dict(rewrite.taken())
    for code, hole in rewrite.arrangement.placed():
        is_put_off = grammar.is_deferred(hole) and not grammar.is_deferred(old_holes[code])
        if is_put_off and grammar.is_fresh_object(code) and code.type not in grammar.functions:
            return f"the template would make {rewrite.quoted(code)} anew each time"
        if is_put_off and not grammar.is_constant(code) and not _is_steady(rewrite, code):
            return f"the template would read {rewrite.quoted(code)} later, when it may have changed"
    return None


def _is_steady(rewrite: Rewrite, code: Node) -> bool:
    """Whether it is a variable that is set once, and not in a loop."""
    resolver, grammar = rewrite.resolver, rewrite.grammar
    variable = read_by(resolver, rewrite.file, code)
    if not isinstance(variable, Symbol) or variable.is_nested != variable.is_local or is_reassigned(resolver, variable):
        return False
    bindings = resolver.bindings(variable)
    return bool(bindings) and bindings[0].kind is not Kind.OTHER and not grammar.is_set_in_loop(bindings[0].node)


def _no_expression(rewrite: Rewrite) -> str | None:
    for code, hole in rewrite.arrangement.placed():
        if code.type == "statement_block" and hole != field(hole.parent, "body"):
            return "its callback has a block, and the template needs an expression"
        if code.type == "slice" and hole != field(hole.parent, "subscript"):
            return f"{rewrite.quoted(code)} is a slice, and the template needs an expression"
    return None


def _overridden_entry(rewrite: Rewrite) -> str | None:
    """`get($URL, $$$REST, timeout=5)` cannot be given a call that has a `timeout` of its own."""
    arrangement = rewrite.arrangement
    for listed in (node for node in descendants(arrangement.template.top) if node.type in rewrite.grammar.lists):
        items = arrangement.items(listed)
        written = {item.written.keyword for item in items if not item.carried} - {""}
        if twice := written.intersection(item.carried.keyword for item in items if item.carried):
            return f"it has `{min(twice)}` already, and the template would add another"
    return None


def _misplaced_item(rewrite: Rewrite) -> str | None:
    """With `{$$$OPTIONS}`, an argument by position would make a set of the dict."""
    arrangement, grammar = rewrite.arrangement, rewrite.grammar
    mappings = (node for node in descendants(arrangement.template.top) if node.type == grammar.mapping)
    for carried in (item.carried for mapping in mappings for item in arrangement.items(mapping) if item.carried):
        was_entry = carried.node.parent is not None and carried.node.parent.type == grammar.mapping
        if not (was_entry or carried.keyword or rewrite.file.spelling(carried.node).startswith(grammar.spread_entries)):
            return f"{rewrite.quoted(carried.node)} has no name, so it cannot be an entry"
    return None


def _default_for_undefined(rewrite: Rewrite) -> str | None:
    """`size = 20` also stands in for an argument that turns out to be undefined."""
    template, omitted = rewrite.variant.rule.template, rewrite.grammar.omitted
    for name, default in template.defaults if template and omitted else ():
        for argument in rewrite.arrangement.captures.of(name) if default != omitted else ():
            value = argument.value
            is_literal = rewrite.grammar.is_constant(value)
            if not is_literal and Sort.OTHER in sorts_of(rewrite.resolver, rewrite.file, value):
                return f"{rewrite.quoted(value)} may be {omitted}, which OLD turns into `{default}`"
    return None


def _quoted_type(rewrite: Rewrite) -> str | None:
    """`Optional["Node"]` works, and `"Node" | None` raises."""
    grammar = rewrite.grammar
    for code, hole in rewrite.arrangement.placed() if not grammar.is_loose else ():
        operator = field(grammar.holder_of(hole), "operator")
        if code.type in grammar.strings and operator is not None and operator.type == "|":
            return f"{rewrite.quoted(code)} is a string, which cannot stand beside `|`"
    return None


_CHECKS: tuple[Callable[[Rewrite], str | None], ...] = (
    _written_to,
    _no_expression,
    scoping.rebound_variable,
    _misplaced_await,
    _lost_or_repeated,
    _evaluated_regardless,
    _reordered,
    _read_too_late,
    scoping.rebound_this,
    scoping.captured_name,
    _overridden_entry,
    _misplaced_item,
    _default_for_undefined,
    _quoted_type,
    scoping.other_super,
)
