"""How a template could change what the code does. Each check gives its reason, or None."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls import natures
from codemods.calls.arrangement import Arrangement, Placed
from codemods.calls.captures import brief
from codemods.calls.parsing import binders, is_in_scope
from codemods.calls.sorts import sorts_of
from codemods.calls.variables import is_reassigned, read_by
from codemods.language import Editor, Grammar, editor_for, variables_in
from codemods.resolved import Variant
from codemods.templates import Sort, is_rest
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, descendants, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_ALLOW = "--allow-reorder says that the order does not matter"


class Rewrite(NamedTuple):
    """One template at one use."""

    resolver: Resolver
    variant: Variant
    file: ParsedFile
    replaced: Node
    arrangement: Arrangement

    @property
    def editor(self) -> Editor:
        return editor_for(self.resolver)

    @property
    def grammar(self) -> Grammar:
        return self.arrangement.grammar

    def taken(self) -> list[Placed]:
        """What the pattern took, in the old order, each with the pattern's hole for it."""
        pattern = self.variant.pattern
        assert pattern is not None
        holes = {name: hole for hole, name in pattern.holes.items()}
        taken = [
            Placed(argument.node if is_rest(name) else argument.value, holes.get(name, pattern.top))
            for name, arguments in self.arrangement.captures.taken.items()
            for argument in arguments
        ]
        return sorted(taken, key=lambda placed: placed.code.start_byte)

    def has_effects(self, code: Node) -> bool:
        """Or reads a property that has some."""
        grammar, resolver = self.grammar, self.resolver
        attributes = (node for node in descendants(code, stop=grammar.functions) if node.type == grammar.attribute)
        members = (member for node in attributes for member in resolver.symbols(read_by(resolver, self.file, node)))
        return grammar.has_effects(code) or any(natures.is_changing_property(resolver, member) for member in members)

    def quoted(self, node: Node) -> str:
        return f"`{brief(self.file, node)}`"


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
        if is_unguarded and not rewrite.grammar.is_constant(code):
            return f"the template would always evaluate {rewrite.quoted(code)}, which is now skipped or put off"
    return None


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


def _rebound_this(rewrite: Rewrite) -> str | None:
    """`invoke(user.greet)` calls it on nothing, and `user.greet()` would call it on `user`."""
    grammar, template = rewrite.grammar, rewrite.arrangement.template
    if not grammar.is_loose:
        return None
    old_holes = dict(rewrite.taken())
    for code, hole in rewrite.arrangement.placed():
        place = rewrite.replaced if hole == template.top else hole
        is_called = hole != template.head and place == field(place.parent, "function")
        if is_called and grammar.unwrapped(code).type in (grammar.attribute, "subscript_expression"):
            return f"the template would call {rewrite.quoted(code)} with another `this`"
        words = {rewrite.file.spelling(node) for node in descendants(code) if node.type in ("this", "identifier")}
        around = (parent for own in (hole, old_holes[code]) for _, parent in climb(own))
        if (bound := words & {"this", "arguments"}) and any(_has_own_this(grammar, parent) for parent in around):
            return f"the template would give {rewrite.quoted(code)} another `{max(bound)}`"
    return None


def _has_own_this(grammar: Grammar, node: Node) -> bool:
    return node.type in grammar.functions and node.type != "arrow_function"


def _captured_name(rewrite: Rewrite) -> str | None:
    """`map(lambda x: x * $FACTOR, $ITEMS)` cannot take an argument that reads another `x`."""
    resolver, template = rewrite.resolver, rewrite.arrangement.template
    for code, hole in rewrite.arrangement.placed():
        for variable in variables_in(resolver, rewrite.file, code):
            is_bound_there = resolver.language.lookup(template.file, hole, variable.word).is_local
            if is_bound_there and variable.variable and not _is_bound_in(rewrite, variable.variable):
                return f"the template binds `{variable.word}`, which its arguments use too"
    return None


def _rebound_variable(rewrite: Rewrite) -> str | None:
    """What `$X => $BODY` took reads `$X`, so the two stay together, and no other code comes under that name."""
    resolver, pattern, template = rewrite.resolver, rewrite.variant.pattern, rewrite.arrangement.template
    assert pattern is not None
    old_holes = dict(rewrite.taken())
    written = {template.file.spelling(node) for node in descendants(template.top) if node.type == "identifier"}
    written |= {api.name for api in (*template.apis.values(), rewrite.variant.rule.new) if api}
    for binder in binders(resolver, pattern):
        declared = [argument.value for argument in rewrite.arrangement.captures.of(binder)]
        words = {rewrite.file.spelling(node) for code in declared for node in descendants(code)}
        if binder in binders(resolver, template) and (hidden := words & written):
            return f"its variable `{min(hidden)}` would hide that name of the template"
        for code, hole in rewrite.arrangement.placed():
            names = (variable.word for variable in variables_in(resolver, rewrite.file, code))
            was, now = (is_in_scope(resolver, *at, binder) for at in ((pattern, old_holes[code]), (template, hole)))
            if was != now and (word := next((name for name in names if name in words), None)):
                return f"the template would give `{word}` in {rewrite.quoted(code)} another meaning"
    return None


def _no_expression(rewrite: Rewrite) -> str | None:
    for code, hole in rewrite.arrangement.placed():
        if code.type == "statement_block" and hole != field(hole.parent, "body"):
            return "its callback has a block, and the template needs an expression"
        if code.type == "slice" and hole != field(hole.parent, "subscript"):
            return f"{rewrite.quoted(code)} is a slice, and the template needs an expression"
    return None


def _is_bound_in(rewrite: Rewrite, variable: Symbol) -> bool:
    bindings = rewrite.resolver.bindings(variable) if variable.is_local else []
    return bool(bindings) and all(contains(rewrite.replaced, binding.node) for binding in bindings)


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
    _rebound_variable,
    _misplaced_await,
    _lost_or_repeated,
    _evaluated_regardless,
    _reordered,
    _read_too_late,
    _rebound_this,
    _captured_name,
    _overridden_entry,
    _misplaced_item,
    _default_for_undefined,
    _quoted_type,
)
