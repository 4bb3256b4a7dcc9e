"""`kept`: in the slice, every comment, `return` and `raise` stays, unless it goes with a branch that may go."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.gate.change import Change
from codemods.gate.checks.guards import lost_branches
from codemods.gate.outline import Outline, Statement, Words
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.syntax.nodes import items

_PRAGMA = re.compile(r"\W*(type: *ignore|noqa|pyright:|pylint:|eslint-|@ts-|biome-ignore)")
# Each as it is written, with the words by which a note says that NEW does it itself.
_STEPS = {
    r"\. ([lr]?strip|trim\w*) \(": r"(?i)strip|trim|space|newline|line end|blank",
    r"\. (lower|upper|title|casefold|capitalize|to\w+Case) \(": r"(?i)case|lower|upper|title|capital|normali",
    r"(\?\?|\|\||\bor) (\{ \}|\[ \])": r"(?i)default|optional|missing|empty|never|always|null|None|undefined",
    r"^(\S+ \. )?\S+ = (null|undefined)$|^self \. \S+ = None$": r"(?i)reset|null|None|undefined",
}


def excuse(change: Change, sides: Sides, statement: Statement) -> Statement | None:
    """The branch that the statement has gone with, where that is allowed."""
    is_allowed = change.allow_restructure and lost_branches(sides, statement.scope)
    # `try: old(x)`, `except Missing: return False`, `return True` can become one `return`.
    is_answer = tuple(map(str.lower, statement.tokens)) in (("return", "true"), ("return", "false"))
    return (statement if is_answer else sides.branch_of(sides.old, statement)) if is_allowed else None


def raises_for_old(side: Outline, branch: Statement | None) -> bool:
    """`if code != 0: raise ...` can go with all that is in it, once NEW raises by itself."""
    if branch is None or branch.node.type in side.reading.HANDLERS:
        return False
    return any(side.reading.EXITS.get(child.node.type) in ("raise", "throw") for child in branch.children)


def comments_stay(change: Change) -> Iterator[Reason]:
    names = {move.new.name: move.target.name for move in change.moves if move.new}

    def words(side: Outline, comment: Node) -> Words:
        """A comment may follow the API's name."""
        return tuple(names.get(word, word) for word in re.findall(r"\w+|\S", side.file.spelling(comment)))

    for sides in change.sides:
        old, new = sides.old, sides.new
        later = Counter(words(new, comment) for _, comment in new.comments)
        for owner, comment in old.comments:
            later[words(old, comment)] -= 1
            if later[words(old, comment)] < 0 and not _PRAGMA.match(old.file.spelling(comment)):
                message = f"the comment {old.quoted(comment)} is cut or changed"
                yield sides.reason("kept", message, old, comment, change.allow_restructure and _in_lost(sides, owner))
        marks = [len(re.findall(rb"migrate: *ignore", side.file.source.text)) for side in (old, new)]
        if marks[1] > marks[0]:
            yield Reason("kept", "it adds `migrate: ignore`", old.file.path)


def _in_lost(sides: Sides, owner: Statement) -> bool:
    scopes = {owner.scope, *(child.scope for child in owner.children)}
    return any(lost_branches(sides, scope) for scope in scopes)


def exits_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old, exits = sides.old, change.reading.EXITS
        for scope in sides.scopes:
            later = Counter(exits.get(node.type) for statement in sides.came_for(scope) for node in statement.nodes)
            earlier = [(one, node) for one in sides.gone_from(scope) for node in one.nodes if node.type in exits]
            for statement, node in sorted(earlier, key=lambda pair: excuse(change, sides, pair[0]) is not None):
                word, branch = exits[node.type], excuse(change, sides, statement)
                later[word] -= 1
                is_excused = raises_for_old(old, branch) if word in ("raise", "throw") else branch is not None
                is_excused = is_excused or (branch is not None and _only_passes_on(sides, statement))
                if later[word] < 0 and not is_excused and not old.in_callback(node):
                    yield sides.reason("kept", f"{old.quoted(node)} is cut", old, node)


def _only_passes_on(sides: Sides, statement: Statement) -> bool:
    """`raise` or `throw error` in a handler, where no handler is left."""
    handlers = sides.old.reading.HANDLERS
    is_again = len(statement.tokens) <= 2 and statement.parent is not None and statement.parent.node.type in handlers
    return is_again and not any(
        one.node.type in handlers and one.scope == statement.scope for one in sides.new.statements
    )


def steps_stay(change: Change) -> Iterator[Reason]:
    """`.strip()`, `.lower()`, `or {}` and a handle's reset are the program's own work, whichever API it calls."""
    steps = [step for step, said in _STEPS.items() if not re.search(said, change.note)]
    for sides in change.sides:
        for statement in (one for one in sides.gone if one.why and not excuse(change, sides, one)):
            was = " ".join(statement.tokens)
            now = [" ".join(one.tokens) for one in sides.came_for(statement.scope)]
            if any(re.search(step, was) and not any(re.search(step, one) for one in now) for step in steps):
                message = f"{sides.old.quoted(statement.node)} loses a step that the note gives no reason to drop"
                yield sides.reason("kept", message, sides.old, statement.node)


def returned_keys_stay(change: Change) -> Iterator[Reason]:
    """The callers of a function read the object that it builds."""
    for sides in change.sides:
        for scope in sides.scopes:
            earlier, later = _keys(sides.old, sides.gone_from(scope)), _keys(sides.new, sides.came_for(scope))
            for key in sorted(earlier.keys() - later.keys()) if later else ():
                yield sides.reason("kept", f"the key `{key}` is no longer returned", sides.old, earlier[key])


def _keys(side: Outline, statements: Sequence[Statement]) -> dict[str, Node]:
    returns = (one for one in statements if side.reading.EXITS.get(one.node.type) == "return")
    objects = (value for one in returns for value in items(one.node) if value.type == "object")
    return {key: value for value in objects for key in side.reading.record_keys(side.file, value) or ()}
