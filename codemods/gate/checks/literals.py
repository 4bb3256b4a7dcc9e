"""`literals`: no literal is altered or dropped, unless the rule's note names it, its parameter or a unit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.compatibility import signatures
from codemods.gate.change import Change
from codemods.gate.checks.keeping import excuse, parameter_names, raises_for_old
from codemods.gate.marks import USE, Code
from codemods.gate.outline import Outline, Statement
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.syntax.nodes import climb, contains, enclosing, items

_UNITS = re.compile(
    r"(?i)\b((milli|micro|nano)?seconds?|ms|minutes?|hours?|days?|cents?|dollars?|(kilo|mega|[kmg]i?)?b(ytes?)|[kmg]i?b"
    r"|percent(age)?|fraction|ratio|degrees?|radians?|(centi|milli|kilo)?met(er|re)s?|pixels?|units?)\b"
)
_FACTORS = (10, 100, 1000, 10**6, 10**9, 60, 3600, 86_400, 24, 1440, 60_000, 3_600_000, 86_400_000, 1024, 1024**2)
_COUNTING = re.compile(r"(?i)\b(from (0|1|zero|one)|(0|1|zero|one)-(based|indexed)|in?clu(des|sive)|exclu(des|sive))\b")
_NOTATION = re.compile(r"(?i)\b(formats?|syntax|notation|placeholders?|spell\w*|(upper|lower) ?case|prefix|opposite)\b")


class Literal(NamedTuple):
    sort: str  # text, number or flag
    value: str  # a text has `{}` for each part that is filled in
    node: Node
    statement: Statement


def literals_of(side: Outline, statements: Sequence[Statement]) -> list[Literal]:
    found = []
    for statement, node in ((one, node) for one in statements for node in one.nodes):
        sort = side.reading.LITERALS.get(node.type)
        if sort is None or enclosing(node, ("type", "type_annotation")):
            continue
        value = side.file.spelling(node).lower()
        if sort == "text":
            parts = (one for one in items(node) if one.type not in ("string_start", "string_end"))
            value = "".join("{}" if one.type in side.reading.HOLES else side.file.spelling(one) for one in parts)
        with suppress(ValueError):
            value = f"{float(value):.15g}" if sort == "number" else value
        found.append(Literal(sort, value, node, statement))
    return found


def literals_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old = sides.old
        for scope in sides.scopes:
            earlier, later = literals_of(old, sides.gone_from(scope)), literals_of(sides.new, sides.came_for(scope))
            before, after = Counter(one[:2] for one in earlier), Counter(one[:2] for one in later)
            for literal in {one[:2]: one for one in earlier if after[one[:2]] < before[one[:2]]}.values():
                fresh = [one for one in later if one.sort == literal.sort and after[one[:2]] > before[one[:2]]]
                if (fresh or not after[literal[:2]]) and not _may_go(change, sides, literal, fresh):
                    message = f"the literal {old.quoted(literal.node)} is {'altered' if fresh else 'cut'}"
                    if old.is_input(literal.node):
                        message += ", and the rule's note names neither it, nor its parameter, nor a unit"
                    yield sides.reason("literals", message, old, literal.node)


def _may_go(change: Change, sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    old = sides.old
    if not literal.value.replace("{}", "").strip() or any(move.target.name in literal.value for move in change.moves):
        return True
    branch = excuse(change, sides, literal.statement)
    if raises_for_old(old, branch) or branch is literal.statement or _is_respelled(sides, literal, fresh):
        return True
    is_input, is_beside = old.is_input(literal.node), _is_beside_result(old, literal)
    if is_input or is_beside or _is_given_to_result(old, literal):
        if (re.search(r"\w", literal.value) and change.names(literal.value)) or _is_converted(change, literal, fresh):
            return True
        if _parameter_differs(change, sides, literal, fresh):
            return True
    if is_input:
        return not fresh and _is_default(change, old, literal)
    if not is_beside:
        return False
    # `result[0]` and `result == -1` may take any other form; but `result < 10` does not become `result < 20`.
    lead = _lead(old, literal)
    same_place = [one for one in fresh if _lead(sides.new, one) == lead and not change.names(one.value)]
    return lead[-1:] == ["["] or not same_place


def _lead(side: Outline, literal: Literal) -> list[str]:
    """The token before it, and the method's name if that is a parenthesis."""
    tokens = [side.file.spelling(leaf) for leaf in literal.statement.leaves if leaf.end_byte <= literal.node.start_byte]
    return tokens[-2:] if tokens[-1:] == ["("] else tokens[-1:]


def _is_given_to_result(side: Outline, literal: Literal) -> bool:
    chains = (node for node in side.results if side.slice.marks[Code(side.file, node)] != USE)
    return any(contains(node, literal.node) for node in chains)


def _is_beside_result(side: Outline, literal: Literal) -> bool:
    """It takes something out of the result, or is compared or reckoned with it."""
    if side.is_input(literal.node):
        return False
    if _is_given_to_result(side, literal):
        is_command = (
            literal.statement.node.type == "expression_statement" and items(literal.statement.node)[0] in side.results
        )
        return not is_command or (
            literal.node.parent is not None and literal.node.parent.type == side.reading.SUBSCRIPT
        )
    holder = next((parent for _, parent in climb(literal.node) if not parent.type.startswith(("unary", "paren"))), None)
    is_operation = holder is not None and holder.type.startswith(("binary_", "comparison_"))
    return is_operation and holder is not None and side.has_result(holder) and "+" not in _lead(side, literal)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def _is_respelled(sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    """`"ls -l"` as `["ls", "-l"]`, `"GET"` as `Method.GET`, `{"a": 1}` as `a=1`, and `f"{a}/{b}"` as `a, b`."""
    if literal.sort != "text":
        return False
    words, statements = _words(literal.value), sides.came_for(literal.statement.scope)
    earlier = {token for one in sides.gone_from(literal.statement.scope) for token in one.tokens}
    pieces = [one.value for one in fresh if one.value in literal.value and one.value.strip()]
    nodes = (node for one in statements for node in one.nodes if node.type in sides.new.reading.NAMES)
    names = {sides.new.file.spelling(node) for node in nodes} - earlier
    if any(words and _words(name) == words for name in names):
        return True
    if not words:
        return "{}" in literal.value and not any("{}" in one.value for one in fresh)
    is_apart = len(pieces) > 1 or (bool(pieces) and "{}" in literal.value and "{}" not in pieces[0])
    named = {word for name in names for word in _words(name) if _words(name) <= words}
    return (is_apart or bool(named)) and words <= _words(" ".join(pieces)) | named


def _is_converted(change: Change, literal: Literal, fresh: list[Literal]) -> bool:
    if literal.sort != "number":
        return False
    with suppress(ValueError):
        was, values = float(literal.value), [float(one.value) for one in fresh]
        if _COUNTING.search(change.note) and (not values or any(abs(now - was) == 1 for now in values)):
            return True
        ratios = [max(now, was) / min(now, was) for now in values if now and was]
        is_scaled = was in _FACTORS or any(round(ratio, 6) in _FACTORS for ratio in ratios)
        return is_scaled and _UNITS.search(change.note) is not None
    return False


def _new_parameters(change: Change) -> Iterator[tuple[str, str | None]]:
    known = (one for move in change.moves if move.new for one in signatures(change.code.after, move.new))
    return ((parameter.name, parameter.default) for signature in known for parameter in signature.parameters)


def _parameter_differs(change: Change, sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    """A note that only lists the parameter, as in `send(url)` or "takes the headers", does not say that it differs."""
    prose = re.sub(r"(?<=\w)\([^()]*\)", "", change.note)
    for name in parameter_names(change, sides.old, literal.node):
        sentences = [
            one for one in re.split(r"[.;] ", prose) if re.search(rf"(?i)(?<!\w){re.escape(name)}s?(?!\w)", one)
        ]
        keys = (key for one in fresh for key in parameter_names(change, sides.new, one.node))
        is_same = name in (*keys, *(other for other, _ in _new_parameters(change)))
        if sentences and (not (is_same and fresh) or any(map(_NOTATION.search, sentences))):
            return True
    return False


def _is_default(change: Change, side: Outline, literal: Literal) -> bool:
    """It need not be passed, since NEW takes it anyway."""
    spelled = side.file.spelling(literal.node).strip("\"'")
    names = parameter_names(change, side, literal.node)
    return any(name in names and (default or "").strip("\"'") == spelled for name, default in _new_parameters(change))
