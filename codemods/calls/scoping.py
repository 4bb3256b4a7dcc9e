"""How a template could give a name, `this` or `super` another meaning. Each check gives its reason, or None."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls.parsing import binders, is_in_scope
from codemods.calls.rewrite import Rewrite
from codemods.language import Grammar, variables_in
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, field, items


def rebound_this(rewrite: Rewrite) -> str | None:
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


def captured_name(rewrite: Rewrite) -> str | None:
    """`map(lambda x: x * $FACTOR, $ITEMS)` cannot take an argument that reads another `x`."""
    resolver, template = rewrite.resolver, rewrite.arrangement.template
    for code, hole in rewrite.arrangement.placed():
        for variable in variables_in(resolver, rewrite.file, code):
            is_bound_there = resolver.language.lookup(template.file, hole, variable.word).is_local
            if is_bound_there and variable.variable and not _is_bound_in(rewrite, variable.variable):
                return f"the template binds `{variable.word}`, which its arguments use too"
    return None


def rebound_variable(rewrite: Rewrite) -> str | None:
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


def _is_bound_in(rewrite: Rewrite, variable: Symbol) -> bool:
    bindings = rewrite.resolver.bindings(variable) if variable.is_local else []
    return bool(bindings) and all(contains(rewrite.replaced, binding.node) for binding in bindings)


def other_super(rewrite: Rewrite) -> str | None:
    """Python's `super()` stands for `super(Class, first)`, with the method's own class and first parameter."""
    file, replaced = rewrite.file, rewrite.replaced
    if rewrite.grammar.is_loose or "super()" not in (rewrite.variant.rule.new_text or ""):
        return None
    scopes = [parent for _, parent in climb(replaced) if _is_scope_of(parent, replaced)]
    if [scope.type for scope in scopes[:2]] != ["function_definition", "class_definition"]:
        return "`super()` works only right in a method"
    cls, parameters = file.spelling(field(scopes[1], "name")), field(scopes[0], "parameters") or replaced
    first = next((file.spelling(node) for node in descendants(parameters) if node.type == "identifier"), "")
    for call in (node for node in (replaced, *descendants(replaced)) if node.type == "call"):
        arguments = [file.spelling(node).rpartition(".")[2] for node in items(field(call, "arguments"))]
        if file.spelling(field(call, "function")) == "super" and arguments not in (
            [],
            [cls, first],
            ["__class__", first],
        ):
            return f"`super()` would be `super({cls}, {first})` here"
    owner = field(field(replaced, "function"), "object")
    is_through_class = (
        owner is not None and file.spelling(next(iter(items(field(replaced, "arguments"))), None)) == first
    )
    bases = [file.spelling(base) for base in items(field(scopes[1], "superclasses")) if base.type != "keyword_argument"]
    if is_through_class and owner and owner.type != "call" and bases != [file.spelling(owner)]:
        return f"`super()` may be another class than {file.spelling(owner)}, which is not the only base of {cls}"
    return None


def _is_scope_of(node: Node, inner: Node) -> bool:
    """What a comprehension first loops over is evaluated outside it."""
    if node.type.endswith(("_comprehension", "generator_expression")):
        return not contains(field(next(part for part in items(node) if part.type == "for_in_clause"), "right"), inner)
    return node.type in ("function_definition", "class_definition", "lambda")
