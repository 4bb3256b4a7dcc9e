"""`results`: nothing reads a member that NEW's result is seen not to have. A type checker sees more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codemods.calls.compatibility import definitions
from codemods.gate.change import Change
from codemods.gate.checks.keeping import is_command_on_result
from codemods.gate.reasons import Reason
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Called
from discover.symbols import Kind
from discover.syntax.nodes import descendants, enclosing, field, items

_NOT_NEEDED = re.compile(r"(?i)no longer|itself|automatic|not need|no need|needs no|unnecessary")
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


def commands_stay(change: Change) -> Iterator[Reason]:
    """`handle.end()` cannot simply go, if NEW's result has that method or the one that the note gives for it."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        for scope in sides.scopes:
            came = sides.came_for(scope)
            commands = [one for one in sides.gone_from(scope) if is_command_on_result(old, one)]
            tokens = {token for one in came for token in one.tokens}
            if len(commands) <= sum(is_command_on_result(new, one) for one in came) or tokens & {"with", "using"}:
                continue
            for statement in (
                one for one in commands if one.tokens[-2:] == ("(", ")") and one.tokens[-3] not in tokens
            ):
                method = statement.tokens[-3]
                said = " ".join(
                    one for one in re.split(r"[.;] ", change.note) if re.search(rf"\b{re.escape(method)}\b", one)
                )
                successors = {word for word in (method, *re.findall(r"\w+", said)) if _is_member(change, word)}
                if successors and successors.isdisjoint(tokens) and not _NOT_NEEDED.search(said):
                    yield sides.reason("kept", f"the call {old.quoted(statement.node)} is cut", old, statement.node)


def _is_member(change: Change, name: str) -> bool:
    resolver = change.code.after
    news = [move.new for move in change.moves if move.new]
    symbols = (symbol for new in news for symbol in resolver.symbols(Attr(Called(new), name)))
    records = (_keys(change, binding) or () for new in news for binding in definitions(resolver, new))
    return any(map(resolver.bindings, symbols)) or any(name in keys for keys in records)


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
