"""A test as its terms, so that two spellings of the same sense compare equal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.gate.marks import USE, Code, Nearness
from codemods.gate.outline import Outline, Statement, Words
from discover.syntax.nodes import contains, enclosing, field, items

_OPPOSITES = {"!=": "==", "!==": "===", "is not": "is", "not in": "in", ">=": "<", "<=": ">"}
_COMPARISONS = {*_OPPOSITES, *_OPPOSITES.values(), "instanceof"}
EQUALS = ("==", "===", "is")
_JOINTS = {"and": "and", "&&": "and", "or": "or", "||": "or"}
RESULT = "<result>"


class Term(NamedTuple):
    """One operand of a test's `and`s and `or`s."""

    subject: Words  # what is compared or tested. Each operand that has the result is `RESULT`
    operator: str
    is_negated: bool
    joint: str
    spelling: Words  # the operands in full, but for the API's own call
    is_direct: bool  # it tests the result itself, and not something worked out from it

    @property
    def opposite(self) -> Term:
        return self._replace(is_negated=not self.is_negated, joint={"and": "or", "or": "and"}.get(self.joint, ""))


class Test(NamedTuple):
    node: Node
    terms: list[Term]
    is_guard: bool  # or else its value is only kept
    has_result: bool


def tests_of(side: Outline, statements: Sequence[Statement]) -> list[Test]:
    found: list[Test] = []
    for statement in (one for one in statements if not one.is_endless_loop):
        guards = [condition for node in statement.nodes if (condition := side.reading.condition(node))]
        roots = list(guards)
        for node in statement.nodes:
            is_logic = _operator(side, node) in (*_JOINTS, *_COMPARISONS, "not", "!")
            if is_logic and not side.is_input(node) and not any(contains(root, node) for root in roots):
                roots.append(node)
        found += (Test(one, list(terms_of(side, statement, one)), one in guards, side.has_result(one)) for one in roots)
    return found


def _operator(side: Outline, node: Node) -> str:
    token = field(node, "operator") or field(node, "operators")
    return "not" if node.type == "not_operator" else " ".join(side.file.spelling(token).split())


def terms_of(
    side: Outline, statement: Statement, node: Node, is_negated: bool = False, joint: str = ""
) -> Iterator[Term]:
    node = side.grammar.unwrapped(node)
    operator = _operator(side, node)
    if operator in ("not", "!"):
        yield from terms_of(side, statement, items(node)[0], not is_negated, joint)
    elif operator in _JOINTS:
        joint = "and" if (_JOINTS[operator] == "and") != is_negated else "or"
        yield from (term for part in items(node) for term in terms_of(side, statement, part, is_negated, joint))
    else:
        operator, operands = (operator, items(node)) if operator in _COMPARISONS else ("", [node])
        is_negated, operator = is_negated != (operator in _OPPOSITES), _OPPOSITES.get(operator, operator)
        if operator in EQUALS and side.has_result(operands[0]) and operands[-1].type in ("none", "null", "undefined"):
            operator, operands, is_negated = "", operands[:1], not is_negated  # `x is None` has the sense of `not x`
        spelled = [_spelled(side, statement, operand) for operand in operands]
        subject = (RESULT if side.has_result(one) else text for one, text in zip(operands, spelled, strict=True))
        is_direct = any(side.slice.results.get(Code(side.file, one)) is Nearness.IS for one in _cores(side, operands))
        is_kind = operator == "instanceof" or (operator in EQUALS and spelled[0].endswith((". code", ". name")))
        if is_kind and side.has_result(operands[0]) and enclosing(node, side.reading.HANDLERS):
            yield Term((RESULT, "<a kind of error>"), "is", is_negated, joint, (), False)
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


def is_about_same(term: Term, other: Term) -> bool:
    operators = {term.operator, other.operator}
    are_alike = (operators <= {"<", ">"} or operators <= {*EQUALS}) and RESULT in term.subject
    if are_alike and term.spelling and other.spelling and term.spelling[0] and term.spelling[0] == other.spelling[0]:
        return True  # `found < LIMIT`, and `found < New(LIMIT)`
    return term.subject == other.subject or (term.spelling == other.spelling and any(term.spelling))


def is_same(term: Term, other: Term) -> bool:
    is_joined_alike = term.joint == other.joint or not (term.joint and other.joint)
    is_compared_alike = term.operator == other.operator or (
        RESULT in term.subject and {term.operator, other.operator} <= {*EQUALS}
    )
    return is_about_same(term, other) and is_compared_alike and term.is_negated == other.is_negated and is_joined_alike
