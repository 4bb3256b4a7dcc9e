"""`literals`: no literal is altered or dropped, unless the rule's note names it, its parameter or a unit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.compatibility import signatures
from codemods.gate.change import Change, has_word
from codemods.gate.checks.keeping import excuse, raises_for_old
from codemods.gate.checks.values import TYPES, is_command_on_result, is_obsolete, parameter_names
from codemods.gate.marks import USE, Code
from codemods.gate.outline import Outline, Statement
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.syntax.nodes import climb, contains, enclosing, field, items

_UNITS = re.compile(
    r"(?i)\b((milli|micro|nano)?seconds?|ms|(minute|hour|day|week|month|year|cent|dollar|degree|radian|pixel|unit)s?"
    r"|(kilo|mega|[kmg]i?)?bytes?|[kmg]i?b|percent(age)?|fraction|ratio|(centi|milli|kilo)?met(er|re)s?)\b"
)
_PLACEHOLDERS = (r"%(\(\w+\))?[sd]", r"\{\w+\}", r"\$\w+", r"(?<!\w):\w+", r"<\w+>", r"(?<!\w)\?")
_JOINING = ("binary_operator", "binary_expression")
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
        if sort is None or enclosing(node, TYPES) or statement.is_endless_loop:
            continue
        value = side.file.spelling(node).lower()
        if sort == "text":
            value = _text(side, node)
        with suppress(ValueError):
            value = f"{float(value):.15g}" if sort == "number" else value
        found.append(Literal(sort, value, node, statement))
    return found


def _text(side: Outline, node: Node) -> str:
    """With `{}` for each part that is filled in, whichever way that is done."""
    parts = (one for one in items(node) if one.type not in ("string_start", "string_end"))
    text = "".join(
        "{}" + side.file.spelling(field(one, "format_specifier"))
        if one.type in side.reading.HOLES
        else side.file.spelling(one)
        for one in parts
    )
    is_format = re.match(rb"\s*(%|\.format\b)", side.file.text[node.end_byte : node.end_byte + 80])
    return re.sub(r"%[sd]|\{\w*(:[^}]*)?\}", r"{}\1", text) if is_format else text


def literals_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old = sides.old
        for scope in sides.scopes:
            earlier, later = literals_of(old, sides.gone_from(scope)), literals_of(sides.new, sides.came_for(scope))
            before, after = Counter(one[:2] for one in earlier), Counter(one[:2] for one in later)
            for value in before - after:
                fresh = [one for one in later if one.sort == value[0] and after[one[:2]] > before[one[:2]]]
                needed = [one for one in earlier if one[:2] == value and not _may_go(change, sides, one, fresh)]
                replaced = _leads(old, needed) & _leads(sides.new, fresh)
                replaced -= _leads(sides.new, [one for one in later if one[:2] == value])
                if replaced or (len(needed) > after[value] and (fresh or not after[value])):
                    node = needed[-1].node
                    message = f"the literal {old.quoted(node)} is {'altered' if fresh else 'cut'}"
                    if old.is_input(node):
                        message += ", and the rule's note names neither it, nor its parameter, nor a unit"
                    yield sides.reason("literals", message, old, node)


def _may_go(change: Change, sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    old = sides.old
    if not literal.value.replace("{}", "").strip() or any(move.target.name in literal.value for move in change.moves):
        return True
    if not fresh and _is_limit(change, old, literal):
        return False
    branch = excuse(change, sides, literal.statement)
    if raises_for_old(old, branch) or branch is literal.statement or _is_respelled(sides, literal, fresh):
        return True
    if not fresh and enclosing(literal.node, (old.reading.SUBSCRIPT,)) in old.results and literal.sort == "number":
        return True  # `result[:6]`
    is_input, is_beside = old.is_input(literal.node), _is_beside_result(old, literal)
    if is_input and _has_a_place(change, sides, literal):
        return _is_default(change, old, literal)
    if is_input or is_beside or _is_given_to_result(old, literal):
        if (re.search(r"\w", literal.value) and change.names(literal.value)) or _is_converted(change, literal, fresh):
            return True
        if _parameter_differs(change, sides, literal, fresh) or _is_retired_flag(change, sides, literal):
            return True
        if _has_other_placeholders(change, literal, fresh):
            return True
    if is_input:
        return not fresh and (_is_default(change, old, literal) or _goes_with_converter(sides, literal))
    if not is_beside:
        return not fresh and _goes_with_converter(sides, literal)
    # `result[0]` and `result == -1` may take any other form; but `result < 10` does not become `result < 20`.
    lead = _lead(old, literal)
    same_place = [one for one in fresh if _lead(sides.new, one) == lead and not change.names(one.value)]
    return lead[-1:] == ["["] or not same_place


def _goes_with_converter(sides: Sides, literal: Literal) -> bool:
    """The 1 of `enumerate(result, 1)` and the text of `body.encode("utf-8")`, if that call has gone."""
    old = sides.old
    call = old.slice.call_around(old.file, literal.node.parent)
    if call is None:
        return False
    receiver, _, name = old.file.spelling(call.callee).rpartition(".")
    if receiver:
        reads_result = old.has_result(call.callee) and not is_command_on_result(old, literal.statement)
        is_converter = reads_result or name in ("encode", "decode", "toString", "slice")
    else:
        is_converter = old.has_result(call.arguments[0].node) and name in old.resolver.language.BUILTINS
    return is_converter and not any(name in one.tokens for one in sides.came_for(literal.statement.scope))


def _is_limit(change: Change, side: Outline, literal: Literal) -> bool:
    """`day.year < 2000` is the program's own test. `found < 0` and `status >= 400` are OLD's way of failing."""
    is_bound = literal.sort == "number" and _lead(side, literal) in (["<"], [">"], ["<="], [">="])
    is_status = literal.value in ("0", "1") or re.search(r"(?i)status|code", " ".join(literal.statement.tokens))
    return is_bound and not (is_status or change.names(literal.value) or _UNITS.search(change.note))


def _lead(side: Outline, literal: Literal) -> list[str]:
    """The token before it, and the method's name if that is a parenthesis."""
    tokens = [side.file.spelling(leaf) for leaf in literal.statement.leaves if leaf.end_byte <= literal.node.start_byte]
    return tokens[-2:] if tokens[-1:] == ["("] else tokens[-1:]


def _leads(side: Outline, literals: Sequence[Literal]) -> set[tuple[str, ...]]:
    return {tuple(_lead(side, literal)) for literal in literals}


def _is_given_to_result(side: Outline, literal: Literal) -> bool:
    chains = (node for node in side.results if side.slice.marks[Code(side.file, node)] != USE)
    return any(contains(node, literal.node) for node in chains)


def _is_beside_result(side: Outline, literal: Literal) -> bool:
    """It takes something out of the result, or is compared or reckoned with it."""
    if side.is_input(literal.node):
        return False
    if literal.statement.is_case:
        return bool(literal.statement.why)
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


def _parts(literal: Literal) -> set[str]:
    """The text between what is filled in."""
    return set(literal.value.split("{}")) - {""}


def _names(side: Outline, statements: Sequence[Statement]) -> Counter[str]:
    nodes = (node for one in statements for node in one.nodes if node.type in side.reading.NAMES)
    return Counter(map(side.file.spelling, nodes))


def _is_respelled(sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    """`"ls -l"` as `["ls", "-l"]`, `"a", "b"` as `"a/b"`, `"GET"` as `Method.GET`, and `{"a": 1}` as `a=1`."""
    if literal.sort != "text":
        return False
    words, statements = _words(literal.value), sides.came_for(literal.statement.scope)
    gone = sides.gone_from(literal.statement.scope)
    known = {part for one in literals_of(sides.old, gone) for part in _parts(one)}
    joined = (one for one in fresh if "{}" in one.value or enclosing(one.node, _JOINING))
    if _parts(literal) <= {part for one in joined if _parts(one) <= known for part in _parts(one)}:
        return True
    pieces = [one.value for one in fresh if one.value in literal.value and one.value.strip()]
    earlier, later = _names(sides.old, gone), _names(sides.new, statements)
    is_key = literal.node.parent is not None and field(literal.node.parent, "key") == literal.node
    names = set(later - earlier) if is_key else later.keys() - earlier.keys()
    if any(words and _words(name) == words for name in names):
        return True
    merged = (set(re.split(r"\W+", one.value)) for one in fresh)
    if any({literal.value} < parts <= known for parts in merged):
        return True
    if not words:
        return "{}" in literal.value and not any("{}" in one.value for one in fresh)
    is_apart = len(pieces) > 1 or (bool(pieces) and "{}" in literal.value and "{}" not in pieces[0])
    named = {word for name in names for word in _words(name) if _words(name) <= words}
    return (is_apart or bool(named)) and words <= _words(" ".join(pieces)) | named


def _is_converted(change: Change, literal: Literal, fresh: list[Literal]) -> bool:
    """An amount may become another, and a factor may go."""
    is_factor = literal.node.parent is not None and literal.node.parent.type in _JOINING
    is_scaled = (fresh or is_factor) and _UNITS.search(change.note)
    return literal.sort == "number" and bool(is_scaled or _COUNTING.search(change.note))


def _new_parameters(change: Change) -> Iterator[tuple[str, str | None]]:
    known = (one for move in change.moves if move.new for one in signatures(change.code.after, move.new))
    return ((parameter.name, parameter.default) for signature in known for parameter in signature.parameters)


def _has_a_place(change: Change, sides: Sides, literal: Literal) -> bool:
    """It is gone with nothing in its stead, and is an amount, or has an option of NEW's that the note names with it."""
    scope = literal.statement.scope
    was, now = (
        {token for one in statements for token in one.tokens}
        for statements in (sides.gone_from(scope), sides.came_for(scope))
    )
    values = {one.value for one in literals_of(sides.old, sides.gone_from(scope))}
    if any(one.value not in values for one in literals_of(sides.new, sides.came_for(scope))):
        return False
    names = parameter_names(change, sides.old, literal.node)
    said = [sentence for name in names for sentence in change.sentences_with(name)]
    optional = (name for name, default in _new_parameters(change) if default is not None or name.startswith("{"))
    options = {word for name in optional for word in re.findall(r"(?:^|[{,]) *(\w+)", name)}
    if any(token.isupper() for token in now - was) or any(is_obsolete(change, name) for name in names):
        return False
    is_amount = literal.sort == "number" and literal.value != "0" and not change.names(literal.value)
    return bool(is_amount and names) or any(has_word(one, option) for one in said for option in options - now)


def _parameter_differs(change: Change, sides: Sides, literal: Literal, fresh: list[Literal]) -> bool:
    """A note that only lists the parameter, as in `send(url)` or "takes the headers", does not say that it differs."""
    prose = re.sub(r"(?<=\w)\(([^()]|\([^()]*\))*\)", "", change.note)
    for name in parameter_names(change, sides.old, literal.node):
        sentences = [
            one for one in re.split(r"[.;] ", prose) if re.search(rf"(?i)(?<!\w){re.escape(name)}s?(?!\w)", one)
        ]
        keys = (key for one in fresh for key in parameter_names(change, sides.new, one.node))
        is_same = name in keys or any(has_word(other, name) for other, _ in _new_parameters(change))
        is_shown = any(_NOTATION.search(one) or any(has_word(one, new.value) for new in fresh) for one in sentences)
        if sentences and (is_shown or not (is_same and fresh)):
            return True
    return False


def _has_other_placeholders(change: Change, literal: Literal, fresh: list[Literal]) -> bool:
    """`"%s is late"` as `"{name} is late"`, where the note shows the old kind."""
    is_shown = any(re.search(kind, literal.value) and re.search(kind, change.note) for kind in _PLACEHOLDERS)
    was, *texts = (re.sub("|".join(_PLACEHOLDERS), "{}", one.value) for one in (literal, *fresh))
    return is_shown and was in texts


def _is_retired_flag(change: Change, sides: Sides, literal: Literal) -> bool:
    """The note has its keyword, as in `old(pre=True)`, and the rewrite says the same in another way."""
    tokens = {token for one in sides.came_for(literal.statement.scope) for token in one.tokens}
    names = set(parameter_names(change, sides.old, literal.node)) - {name for name, _ in _new_parameters(change)}
    return literal.sort == "flag" and any(map(change.names, names - tokens))


def _is_default(change: Change, side: Outline, literal: Literal) -> bool:
    """It need not be passed, since NEW takes it anyway."""
    spelled = side.file.spelling(literal.node).strip("\"'")
    names = parameter_names(change, side, literal.node)
    keys = re.findall(r"(\w+) *= *([^,}]+?) *(?=[,}])", " ".join(name for name, _ in _new_parameters(change)))
    defaults = [*_new_parameters(change), *keys]
    return any(name in names and (default or "").strip("\"'") == spelled for name, default in defaults)
