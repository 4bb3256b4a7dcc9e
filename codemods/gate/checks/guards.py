"""`guards`: every test and handler has a counterpart with the same sense, and the call stays behind them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.gate.change import Change
from codemods.gate.marks import USE, Code, Nearness
from codemods.gate.outline import Outline, Statement, Words
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from discover.syntax.nodes import contains, enclosing, field, items

_OPPOSITES = {"!=": "==", "!==": "===", "is not": "is", "not in": "in", ">=": "<", "<=": ">"}
_COMPARISONS = {*_OPPOSITES, *_OPPOSITES.values(), "instanceof"}
_EQUALS = ("==", "===", "is")
_JOINTS = {"and": "and", "&&": "and", "or": "or", "||": "or"}
_ARITHMETIC = re.compile(r"([-+*/%]|//|\*\*)=?")
_NEUTRAL = ("get", "list", "tuple", "len", "length", "size", "bool", "Boolean")
_RESULT = "<result>"
# What a note says if NEW's result is true where OLD's was false.
_OTHER_SENSE = re.compile(
    r"(?i)\b(true|false|truthy|falsy|opposite|inver\w+|negat\w+|empty|whether|problems|errors|zero)\b"
)


class Term(NamedTuple):
    """One operand of a test's `and`s and `or`s."""

    subject: Words  # what is compared or tested. Each operand that has the result is `_RESULT`
    operator: str
    is_negated: bool
    joint: str
    spelling: Words  # the operands in full, but for the API's own call
    is_direct: bool  # it tests the result itself, and not something worked out from it


class Test(NamedTuple):
    node: Node
    terms: list[Term]
    is_guard: bool  # or else its value is only kept
    has_result: bool


def tests_of(side: Outline, statements: Sequence[Statement]) -> list[Test]:
    found: list[Test] = []
    for statement in statements:
        guards = [condition for node in statement.nodes if (condition := side.reading.condition(node))]
        roots = list(guards)
        for node in statement.nodes:
            is_logic = _operator(side, node) in (*_JOINTS, *_COMPARISONS, "not", "!")
            if is_logic and not side.is_input(node) and not any(contains(root, node) for root in roots):
                roots.append(node)
        found += (Test(one, list(_terms(side, statement, one)), one in guards, side.has_result(one)) for one in roots)
    return found


def _operator(side: Outline, node: Node) -> str:
    token = field(node, "operator") or field(node, "operators")
    return "not" if node.type == "not_operator" else " ".join(side.file.spelling(token).split())


def _terms(
    side: Outline, statement: Statement, node: Node, is_negated: bool = False, joint: str = ""
) -> Iterator[Term]:
    node = side.grammar.unwrapped(node)
    operator = _operator(side, node)
    if operator in ("not", "!"):
        yield from _terms(side, statement, items(node)[0], not is_negated, joint)
    elif operator in _JOINTS:
        joint = "and" if (_JOINTS[operator] == "and") != is_negated else "or"
        yield from (term for part in items(node) for term in _terms(side, statement, part, is_negated, joint))
    else:
        operator, operands = (operator, items(node)) if operator in _COMPARISONS else ("", [node])
        is_negated, operator = is_negated != (operator in _OPPOSITES), _OPPOSITES.get(operator, operator)
        if operator in _EQUALS and side.has_result(operands[0]) and operands[-1].type in ("none", "null", "undefined"):
            operator, operands, is_negated = "", operands[:1], not is_negated  # `x is None` has the sense of `not x`
        spelled = [_spelled(side, statement, operand) for operand in operands]
        subject = (_RESULT if side.has_result(one) else text for one, text in zip(operands, spelled, strict=True))
        is_direct = any(side.slice.results.get(Code(side.file, one)) is Nearness.IS for one in _cores(side, operands))
        is_kind = operator == "instanceof" or (operator in _EQUALS and spelled[0].endswith((". code", ". name")))
        if is_kind and side.has_result(operands[0]) and enclosing(node, side.reading.HANDLERS):
            yield Term((_RESULT, "<a kind of error>"), "is", is_negated, joint, (), False)
        else:
            yield Term(tuple(subject), operator, is_negated, joint, tuple(spelled), is_direct)


def _cores(side: Outline, operands: list[Node]) -> Iterator[Node]:
    return (side.grammar.unwrapped(operand) for operand in operands)


def _spelled(side: Outline, statement: Statement, operand: Node) -> str:
    calls = [
        node for node in side.results if contains(operand, node) and side.slice.marks[Code(side.file, node)] == USE
    ]
    leaves = (leaf for leaf in statement.leaves if contains(operand, leaf) and leaf.type not in ("await", "(", ")"))
    return " ".join(side.file.spelling(leaf) for leaf in leaves if not any(contains(call, leaf) for call in calls))


def _is_about_same(term: Term, other: Term) -> bool:
    return term.subject == other.subject or (term.spelling == other.spelling and any(term.spelling))


def _same(term: Term, other: Term) -> bool:
    is_joined_alike = term.joint == other.joint or not (term.joint and other.joint)
    return _is_about_same(term, other) and term[1:3] == other[1:3] and is_joined_alike


def guards_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        for scope in sides.scopes:
            earlier, later = tests_of(sides.old, sides.gone_from(scope)), tests_of(sides.new, sides.came_for(scope))
            for test in earlier:
                yield from _counterpart(change, sides, test, earlier, later)
            for branch in lost_branches(sides, scope)[:1]:
                message = f"the branch {sides.old.quoted(branch)} has no counterpart"
                if not change.allow_restructure:
                    message += " (--allow-restructure lets one go that only served the old API's way of failing)"
                yield sides.reason("guards", message, sides.old, branch, change.allow_restructure)
            for test in (test for test in later if len(test.terms) > 1 and test.is_guard):
                if any(term.subject[0].lower() in ("true", "false") for term in test.terms):
                    yield sides.reason(
                        "guards", f"{sides.new.quoted(test.node)} has a fixed term", sides.new, test.node
                    )


def _counterpart(change: Change, sides: Sides, test: Test, earlier: list[Test], later: list[Test]) -> Iterator[Reason]:
    def reason(fault: str, is_warning: bool = False) -> Reason:
        return sides.reason(
            "guards", f"the test {sides.old.quoted(test.node)} {fault}", sides.old, test.node, is_warning
        )

    in_callback = sides.old.in_callback(test.node)
    known = [term for other in earlier for term in other.terms]
    terms = [term for other in later for term in other.terms]
    for term in test.terms:
        alike = [other for other in terms if _is_about_same(term, other)]
        alike = [other for other in alike if other.spelling == term.spelling] or alike
        if any(_same(term, other) for other in alike):
            continue
        turned = [
            other for other in alike if not any(_same(one, other) and one.spelling == other.spelling for one in known)
        ]
        if turned:
            yield reason("has another sense now", _may_turn(change, term, turned[0]))
        elif _RESULT not in term.subject and test.is_guard:
            yield reason("is cut or changed")
    if test.is_guard and not test.has_result:
        widened = [other for other in later if all(any(_same(a, b) for b in other.terms) for a in test.terms)]
        if widened and all(len(other.terms) > len(test.terms) and not other.has_result for other in widened):
            yield reason("has a further term")
    # In a callback, `error &&` asks what a promise's own handler knows already.
    needed = (term for term in test.terms if term.operator or not (_RESULT in term.subject and in_callback))
    whole = {(term.spelling, *term[1:3]) for term in needed}
    parts = [{(term.spelling, *term[1:3]) for term in other.terms} for other in later]
    if test.is_guard and test.has_result and any(part < whole for part in parts) and not any(p >= whole for p in parts):
        yield reason("has lost a term", change.allow_restructure)


def operators_stay(change: Change) -> Iterator[Reason]:
    """No new API explains `a * b` becoming `a + b` in a line that is otherwise the same, or `quiet=x` `quiet=not x`."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        for was, now in ((was, now) for was in sides.gone for now in sides.came if was.scope == now.scope):
            pairs = [pair for pair in zip(was.tokens, now.tokens, strict=False) if pair[0] != pair[1]]
            if len(was.tokens) == len(now.tokens) and len(pairs) == 1 and all(map(_ARITHMETIC.fullmatch, pairs[0])):
                yield sides.reason("guards", f"{old.quoted(was.node)} has another operator now", old, was.node)
            for key in _options(old, was) & {(*key, not is_negated) for *key, is_negated in _options(new, now)}:
                if key not in _options(new, now) and not _OTHER_SENSE.search(change.note):
                    yield sides.reason("guards", f"`{key[0]}` is given the opposite value now", old, was.node)


def _options(side: Outline, statement: Statement) -> set[tuple[object, ...]]:
    """Each keyword or key, with the one term that is its value."""
    named = (items(node) for node in statement.nodes if node.type in ("keyword_argument", "pair"))
    valued = ((side.file.spelling(parts[0]), list(_terms(side, statement, parts[-1]))) for parts in named)
    plain = ((key, terms[0]) for key, terms in valued if len(terms) == 1 and _RESULT not in terms[0].subject)
    return {(key, term.spelling, term.operator, term.is_negated) for key, term in plain}


def _may_turn(change: Change, term: Term, other: Term) -> bool:
    """`if not is_valid(x)` may become `if problems(x)`, and `if port < 1024` may never become `if port >= 1024`."""
    if term.subject != (_RESULT,):
        is_flag = term.operator in _EQUALS and set(map(str.lower, term.subject)) & {"0", "true", "false"}
        return _RESULT in term.subject and bool(is_flag) and _OTHER_SENSE.search(change.note) is not None
    if term.joint and other.joint and term.joint != other.joint:
        return False
    if set(re.findall(r"\w+", other.spelling[0])) - {*re.findall(r"\w+", term.spelling[0]), *_NEUTRAL}:
        return True  # it reads another part of the result, such as `.error`
    return term.is_direct and _OTHER_SENSE.search(change.note) is not None


def lost_branches(sides: Sides, scope: Words) -> list[Node]:
    """A test of the result and a handler may stand for each other. If fewer have come than gone: those that went."""
    gone, came = _branches(sides.old, sides.gone_from(scope)), _branches(sides.new, sides.came_for(scope))
    gone = [node for node in gone if node.type != "with_statement"]  # NEW's result may need no closing
    return gone if len(gone) > len(came) else []


def _branches(side: Outline, statements: list[Statement]) -> list[Node]:
    tests = [test.node for test in tests_of(side, statements) if test.is_guard and test.has_result]
    nodes = (node for statement in statements if statement.why for node in statement.nodes)
    return [*tests, *(node for node in nodes if side.reading.deals_with_failure(side.file, node))]


def calls_stay_behind_guards(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        for use in (use for use in change.calls if use.found.file is sides.old.file):
            was = next((one for one in sides.gone if use.found.node in one.nodes), None)
            news = {found.node for _, found in change.news if found.file is sides.new.file}
            later = [one for one in sides.came if was and one.scope == was.scope and not news.isdisjoint(one.nodes)]
            if was and later and not any(_ahead(sides, was) <= _ahead(sides, one) for one in later):
                message = f"{sides.new.quoted(later[0].node)} is moved out from behind its guard"
                yield sides.reason("guards", message, sides.old, use.found.node)


def _ahead(sides: Sides, statement: Statement) -> set[Words]:
    """The unchanged guards around it, the handlers that it stands under, and the early exits before it."""
    found: list[Statement] = []
    for inner in (statement, *statement.ancestors):
        siblings = inner.parent.children if inner.parent else []
        found += (one for one in siblings[: siblings.index(inner)] if _may_leave(sides, one) and not inner.is_clause)
        if inner is not statement:
            is_try = inner.node.type == "try_statement"
            found += [clause for clause in inner.children if clause.is_clause] if is_try else [inner]
    return {one.heading for one in found if sides.is_stable(one)}


def _may_leave(sides: Sides, statement: Statement) -> bool:
    exits = sides.old.reading.EXITS
    return statement.node.type == "assert_statement" or (
        statement.node.type == "if_statement" and any(child.node.type in exits for child in statement.children)
    )
