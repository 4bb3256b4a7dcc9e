"""`results`: nothing reads a member that NEW's result is seen not to have. A type checker sees more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.gate.change import Change, has_word
from codemods.gate.checks.values import is_command_on_result
from codemods.gate.marks import USE, Code, Nearness
from codemods.gate.outline import Outline, Statement
from codemods.gate.reasons import Reason
from codemods.gate.slices import Slice
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Called
from discover.model.occurrences import Occurrence
from discover.symbols import Kind
from discover.syntax.nodes import descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_NOT_NEEDED = re.compile(r"(?i)no longer|itself|automatic|not need|no need|needs no|unnecessary")
_ABILITIES = {"__iter__": "items to go through", "__getitem__": "items to look up"}
_OPEN_CLASS = re.compile(
    r"\A[^:{]*(\(\s*\w|extends)|__(getattr|dict|a?enter|await|new)\w*__|setattr|Object\.|Proxy|Symbol\.|this\["
)
_OF_BUILTINS = {*dir(dict), *dir(list), *dir(str), "read", "write", "close", "has", "set", "size", "length", "push"}
_OF_ANY_OBJECT = ("then", "catch", "finally", "toString", "hasOwnProperty", "constructor", "__dict__", "__class__")


def members_exist(change: Change) -> Iterator[Reason]:
    resolver, grammar = change.code.after, change.after.grammar
    news = {found.position: move.new for move, found in change.news if move.new and resolver.call_of(found)}
    for use, (file, node), name in change.after.members:
        new = news.get(use.position)
        bindings = definitions(resolver, new) if new else []
        keys = _keys(change, bindings[0]) if len(bindings) == 1 else None
        if keys is None or name in (*keys, *_OF_ANY_OBJECT):
            continue
        # A variable may hold other things at other times.
        found = resolver.occurrence_at(file, node)
        values = [one for one in (resolver.bindings(found.variable) if found.variable else []) if one.value is not None]
        if sum(not grammar.is_constant(items(one.declaration)[-1]) for one in values if items(one.declaration)) > 1:
            continue
        lacks = _ABILITIES.get(name, f"`{name}`")
        yield change.reason(
            "results", f"what {use.word} returns has no {lacks}, which {change.code.where(found)} reads", found
        )


def no_member_is_stale(change: Change) -> Iterator[Reason]:
    """The note names it, OLD's module defines it, NEW's has no such word, and it is read as before."""
    code = change.code
    olds = [one.file for move in change.moves for one in definitions(code.before, move.target.root)]
    news = [one.file for move in change.moves if move.new for one in definitions(code.after, move.new)]
    if not news or not all(file.module.is_editable for file in news):
        return
    earlier = {name.word for one in change.before.results for name in change.before.names_in(*one)} - _OF_BUILTINS
    for name in (name for name in _members_read(change.after) if name.word in earlier and change.names(name.word)):
        defining = rf"(?m)\bdef {re.escape(name.word)}\(|(?<![\w$]){re.escape(name.word)}( *[=:]|\(.*\{{$)"
        is_olds = any(re.search(defining, file.spelling(file.root)) for file in olds)
        if is_olds and not any(has_word(file.spelling(file.root), name.word) for file in news):
            yield change.reason(
                "results", f"only the old API has `{name.word}`, which {change.code.where(name)} reads", name
            )


def _members_read(found: Slice) -> list[Occurrence]:
    """Of the result or its items, as far as they cannot be resolved."""
    reads = ((file, items(node)) for file, node in found.results if node.type == found.grammar.attribute)
    own = (
        (file, parts[-1])
        for file, parts in reads
        if found.results.get(Code(file, parts[0]), Nearness.DERIVED) < Nearness.DERIVED
    )
    names = (found.resolver.occurrence_at(file, name) for file, name in own)
    return [name for name in names if not any(map(found.resolver.bindings, found.resolver.symbols(name.reads)))]


def commands_stay(change: Change) -> Iterator[Reason]:
    """`handle.end()` cannot simply go, if NEW's result has that method or the one that the note gives for it."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        for scope in sides.scopes:
            came = sides.came_for(scope)
            commands = [
                one
                for one in sides.gone_from(scope)
                if is_command_on_result(old, one) or _calls_companion(change, old, one)
            ]
            tokens = {token for one in came for token in one.tokens}
            if len(commands) <= sum(is_command_on_result(new, one) for one in came) or tokens & {"with", "using"}:
                continue
            is_alone = not any(one.scope == scope and "(" in one.tokens for one in came)
            for statement in (one for one in commands if _is_missed(change, old, one, tokens, is_alone)):
                yield sides.reason("kept", f"the call {old.quoted(statement.node)} is cut", old, statement.node)


def _calls_companion(change: Change, side: Outline, statement: Statement) -> bool:
    """`unmountAt(node)`, which the note names."""
    is_call = statement.node.type == "expression_statement" and items(statement.node)[0] in side.results
    return is_call and not any(use.found.node in statement.nodes for use in change.calls) and statement.why == USE


def _is_missed(change: Change, side: Outline, command: Statement, tokens: set[str], is_alone: bool) -> bool:
    """`tokens` are those that have come. `is_alone` says that no call has come to the command's own function."""
    if "(" not in command.tokens:
        return False
    method = command.tokens[command.tokens.index("(") - 1]
    said = " ".join(change.sentences_with(method))
    if method in tokens or _NOT_NEEDED.search(said):
        return False
    stores = tuple(f"{file.spelling(store)}." for file, store in side.slice.stores if not side.grammar.is_target(store))
    if side.file.spelling(command.node).startswith(stores):
        return method in ("clear", "delete")  # the program's own collection, which may be filled in any way
    if is_alone and (said or method != "close"):
        return True
    # `head.write(body.length)`. The check of values sees to other arguments, but not to one that comes from the API.
    brackets = field(side.grammar.unwrapped(items(command.node)[0]), "arguments")
    given = (one for one in items(brackets) if side.has_result(one) and one.type not in side.grammar.functions)
    if not said and any(not tokens.issuperset(re.findall(r"\w+", side.file.spelling(one))) for one in given):
        return True
    successors = {word for word in (method, *re.findall(r"\w+", said)) if _is_member(change, word)}
    return command.tokens[-2:] == ("(", ")") and bool(successors) and successors.isdisjoint(tokens)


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
    if binding.kind is Kind.CLASS:
        return _of_class(binding)
    if body is None or enclosing(binding.node, ("decorated_definition",)):
        return None
    returns = [node for node in descendants(body, stop=functions) if reading.EXITS.get(node.type) == "return"]
    values = [value for node in returns for value in items(node)] if body.type.endswith("block") else [body]
    records = [_of_value(change, binding.file, change.after.grammar.unwrapped(value)) for value in values]
    if not records or any(keys is None for keys in records) or not any(records):
        return None
    return {key for keys in records for key in keys or ()}


def _of_value(change: Change, file: ParsedFile, value: Node) -> set[str] | None:
    resolver = change.code.after
    callee = field(value, "function") or field(value, "constructor")
    symbols = resolver.symbols(resolver.occurrence_at(file, callee).reads) if callee and not items(callee) else ()
    classes = [one for symbol in symbols for one in definitions(resolver, symbol) if one.kind is Kind.CLASS]
    own = _of_class(classes[0]) if len(classes) == 1 else None
    return own or change.reading.record_keys(file, value)


def _of_class(binding: Binding) -> set[str] | None:
    """Every word in a class of the repository, if it has no base and no way to gain members."""
    text = binding.file.spelling(binding.declaration)
    is_extended = re.search(
        rf"\b{re.escape(binding.file.spelling(binding.node))}\.\w+.* = ", binding.file.spelling(binding.file.root)
    )
    if not binding.file.module.is_editable or is_extended or _OPEN_CLASS.search(text):
        return None
    words = set(re.findall(r"[\w$]+", text))
    return words | {"__iter__"} if words & {"__getitem__", "__aiter__"} else words
