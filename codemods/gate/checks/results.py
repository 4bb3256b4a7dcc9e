"""`results`: nothing reads a member that NEW's result is seen not to have. A type checker sees more."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.calls.compatibility import definitions
from codemods.gate.change import Change
from codemods.gate.reasons import Reason
from discover.model.bindings import Binding
from discover.symbols import Kind
from discover.syntax.nodes import descendants, enclosing, field, items

_OF_ANY_OBJECT = ("then", "catch", "finally", "toString", "hasOwnProperty", "constructor", "__dict__", "__class__")


def members_exist(change: Change) -> Iterator[Reason]:
    resolver, grammar = change.code.after, change.after.grammar
    news = {found.position: move.new for move, found in change.news if move.new and resolver.call_of(found)}
    for use, (file, node) in change.after.members:
        new, name = news.get(use.position), items(node)[-1]
        bindings = definitions(resolver, new) if new else []
        keys = _keys(change, bindings[0]) if len(bindings) == 1 else None
        if keys is None or file.spelling(name) in (*keys, *_OF_ANY_OBJECT) or grammar.is_target(node):
            continue
        # A variable may hold other things at other times.
        holder = resolver.occurrence_at(file, items(node)[0]).variable
        values = [one for one in (resolver.bindings(holder) if holder else []) if one.value is not None]
        if sum(not grammar.is_constant(items(one.declaration)[-1]) for one in values if items(one.declaration)) > 1:
            continue
        path, _, line = change.code.where(resolver.occurrence_at(file, name)).rpartition(":")
        message = f"what {use.word} returns has no `{file.spelling(name)}`, which {path}:{line} reads"
        yield Reason("results", message, path, int(line))


def _keys(change: Change, binding: Binding) -> set[str] | None:
    """The members of what the function returns, if each of its `return`s spells them all out."""
    reading, functions = change.reading, change.after.grammar.functions
    function = next((node for node in descendants(binding.declaration) if node.type in functions), None)
    body = field(function, "body")
    if binding.kind is Kind.CLASS or body is None or enclosing(binding.node, ("decorated_definition",)):
        return None
    returns = [node for node in descendants(body, stop=functions) if reading.EXITS.get(node.type) == "return"]
    values = [value for node in returns for value in items(node)] if body.type.endswith("block") else [body]
    records = [reading.record_keys(binding.file, change.after.grammar.unwrapped(value)) for value in values]
    if not records or any(keys is None for keys in records) or not any(records):
        return None
    return {key for keys in records for key in keys or ()}
