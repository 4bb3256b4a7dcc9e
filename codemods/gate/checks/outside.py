"""`outside`: what is not in the slice comes back token for token, in its order and under its guards."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from codemods.gate.change import Change
from codemods.gate.checks.keeping import excuse
from codemods.gate.outline import Outline, Statement
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import Form

_SCRIPT = re.compile(rb"(<script\b[^>]*>).*?</script>", re.DOTALL)
_MODIFIERS = ("export", "default", "static", "get", "set", "*", "private", "protected")


def stays_as_it_is(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old, new = sides.old, sides.new
        lost = [one for one in sides.gone if not (sides.in_slice(old, one) or excuse(change, sides, one))]
        for statement in (one for one in lost if not any(outer in lost for outer in one.ancestors)):
            message = f"{old.quoted(statement.node)} has nothing to do with the API, and is cut, changed or moved"
            yield sides.reason("outside", message, old, statement.node)
        for statement in (one for one in sides.came if not lost and not _may_come(sides, one)):
            message = f"{new.quoted(statement.node)} is added, and has nothing to do with the API"
            yield sides.reason("outside", message, new, statement.node)
        kept = [one for one in old.statements if one in sides.stayed and not sides.in_slice(old, one)]
        for first, second in pairwise(kept):
            if sides.stayed[first].node.start_byte > sides.stayed[second].node.start_byte:
                yield sides.reason("outside", f"{old.quoted(first.node)} is moved", old, first.node)
        if old.file.form is not Form.MODULE and _markup(old) != _markup(new):
            yield Reason("outside", "it changes what stands around the file's code", old.file.path)


def _markup(side: Outline) -> bytes:
    return _SCRIPT.sub(rb"\1", side.file.source.text)


def _may_come(sides: Sides, statement: Statement) -> bool:
    """Besides the slice: a new variable or function that is read, what deals with one, and what only holds these."""
    outer: Statement | None = statement
    while outer is not None:
        if outer in sides.came and _defines_something_new(sides, outer):
            return True
        outer = outer.parent
    is_declaration = statement.node.type in ("global_statement", "nonlocal_statement")
    if sides.in_slice(sides.new, statement) or is_declaration or _is_taken_out(sides, statement):
        return True
    if not sides.carriers.isdisjoint(name.word for name in sides.new.names(statement) if name.binds or name.variable):
        return True
    if statement.is_endless_loop:
        return any(one.why and one.node.type == statement.node.type for one in sides.gone_from(statement.scope))
    if statement.node.type in sides.new.reading.EXITS:
        return _ends_the_slice(sides, statement)
    return bool(statement.children) and all(one in sides.came and _may_come(sides, one) for one in statement.children)


def _is_taken_out(sides: Sides, statement: Statement) -> bool:
    """It was a part of a statement of the slice, such as the body of a callback."""
    text = " ".join(statement.tokens)
    gone = (one for one in sides.gone_from(statement.scope) if one.why)
    return not statement.children and any(f" {text} " in " ".join(("", *one.tokens, "")) for one in gone)


def _ends_the_slice(sides: Sides, way_out: Statement) -> bool:
    """`return old(x) is not None` may become a `try` and then `return True`, but not `return True` alone."""
    kind = way_out.node.type
    siblings = way_out.parent.children if way_out.parent else []
    follows = any(one in sides.came for one in siblings[: siblings.index(way_out)])
    gone = [one for one in sides.gone_from(way_out.scope) if one.node.type == kind and _holds_slice(sides, one)]
    is_further = sum(one.node.type == kind for one in sides.came_for(way_out.scope)) > len(gone)
    return bool(gone) and follows and is_further


def _holds_slice(sides: Sides, statement: Statement) -> bool:
    return sides.in_slice(sides.old, statement) or any(_holds_slice(sides, child) for child in statement.children)


def _defines_something_new(sides: Sides, statement: Statement) -> bool:
    old, new = sides.old, sides.new
    first = next((name for name in new.names(statement) if name.binds), None)
    if first is None or (statement.children and statement.children[0].scope == statement.scope):
        return False
    earlier = (part for one in old.resolver.occurrences(old.file, first.word) for part in one.parts)
    home = old.functions.get(statement.scope)
    if any((one.binds or one.reads) and (home is None or contains(home, one.node)) for one in earlier):
        return False
    return any(part.reads for one in new.resolver.occurrences(new.file, first.word) for part in one.parts)


def definitions_stay(change: Change) -> Iterator[Reason]:
    """What other code calls keeps its name, its parameters and its kind."""
    renamed = {move.target.name: move.new.name for move in change.moves if move.new}
    for sides in change.sides:
        old, new = sides.old, sides.new
        for scope, was in old.functions.items():
            now = new.functions.get(scope) or new.functions.get(tuple(renamed.get(name, name) for name in scope))
            if now is None or (old.file, was) in old.slice.called_by_api:
                continue
            if _outside_of(old, was) != _outside_of(new, now):
                message = f"the parameters and modifiers of {scope[-1]} have to stay as they are"
                yield sides.reason("outside", message, old, was)
            if _yields(new, scope) != _yields(old, scope):
                yield sides.reason("outside", f"{scope[-1]} would be another kind of function to its callers", old, was)
        for name in (name for statement in sides.gone for name in old.names(statement)):
            symbol = name.binds
            if symbol is None or symbol.is_local or symbol in old.slice.builders or name.word in renamed:
                continue
            is_read_elsewhere = any(
                file is not old.file and file.spelling(node).endswith(name.word) for file, node in old.slice.results
            )
            if name.word in old.slice.holders and name.word.startswith("_") and not is_read_elsewhere:
                continue
            lost = (one for one in (symbol, symbol.as_export()) if not one.is_private and old.resolver.bindings(one))
            if len(symbol.path) == 1 and any(not new.resolver.bindings(one) for one in lost):
                yield sides.reason("outside", f"it no longer defines or exports `{name.word}`", old, name.node)


def _outside_of(side: Outline, function: Node) -> list[str]:
    modifiers = [child.type for child in function.children if child.type in _MODIFIERS]
    return [*modifiers, *("".join(side.file.spelling(one).split()) for one in side.reading.parameters(function))]


def _yields(side: Outline, scope: tuple[str, ...]) -> bool:
    nodes = (node for statement in side.statements if statement.scope == scope for node in statement.nodes)
    return any(side.reading.EXITS.get(node.type) == "yield" for node in nodes)
