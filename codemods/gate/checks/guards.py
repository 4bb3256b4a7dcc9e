"""`guards`: every test and handler has a counterpart with the same sense, and the call stays behind them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from codemods.gate.change import Change
from codemods.gate.outline import Outline, Statement, Words
from codemods.gate.reasons import Reason
from codemods.gate.sides import Sides
from codemods.gate.terms import EQUALS, RESULT, Term, Test, is_about_same, is_same, terms_of, tests_of
from codemods.resolved import ResolvedRule
from discover.symbols import Kind
from discover.syntax.nodes import contains, enclosing, items

_FALLBACKS = ("or", "||", "??", "??=", "?.", "default")
_ARITHMETIC = re.compile(r"([-+*/%]|//|\*\*)=?|=")
_SUCCESS = re.compile(r"(?i)\. (is_?)?(ok|success(ful)?|succeeded|valid|accepted|allowed|found)$")
# Parts of a result that are true when all is well, or when there is something: none is the opposite of another.
_AFFIRMING = re.compile(
    r"(?i)(is_?)?(get|list|tuple|len|length|size|count|bool(ean)?|ok|success(ful)?|succeeded|valid|accepted|found|exists?|has"
    r"|contains|includes|allowed|match(es|ed)?|value|data|items|rows|results?|body|fetch\w+|first|all|any)"
)
# A note that speaks of what is true or false. Without one, the very same test has no reason to turn round.
_TRUTH = re.compile(
    r"(?i)(?<!=)\b(not|0|zero|true|false|truthy|falsy|opposite|inver\w+|negat\w+|empty|whether|problems|errors)\b"
)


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
    terms = [term.opposite if _is_swapped(sides, test, other) else term for other in later for term in other.terms]
    for term in test.terms:
        alike = [other for other in terms if is_about_same(term, other)]
        alike = [other for other in alike if other.spelling == term.spelling] or alike
        if any(is_same(term, other) for other in alike):
            continue
        turned = [
            other for other in alike if not any(is_same(one, other) and one.spelling == other.spelling for one in known)
        ]
        if turned:
            yield reason("has another sense now", _may_turn(change, sides.old, test, term, turned[0]))
        elif RESULT not in term.subject and test.is_guard:
            yield reason("is cut or changed")
    if test.is_guard and not test.has_result:
        widened = [other for other in later if all(any(is_same(a, b) for b in other.terms) for a in test.terms)]
        if widened and all(len(other.terms) > len(test.terms) and not other.has_result for other in widened):
            yield reason("has a further term")
    # In a callback, `error &&` asks what a promise's own handler knows already.
    needed = (term for term in test.terms if term.operator or not (RESULT in term.subject and in_callback))
    whole = {(term.spelling, *term[1:3]) for term in needed}
    parts = [{(term.spelling, *term[1:3]) for term in other.terms} for other in later]
    if test.is_guard and test.has_result and any(part < whole for part in parts) and not any(p >= whole for p in parts):
        yield reason("has lost a term", change.allow_restructure)


def failures_stay_failures(change: Change) -> Iterator[Reason]:
    """What a handler did cannot come to stand under `if result.ok`."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        handled = (one for clause in sides.gone if clause.node.type in old.reading.HANDLERS for one in clause.children)
        for was in (one for one in handled if one in sides.stayed):
            branch = [one for one in sides.came if one is sides.stayed[was].parent]
            terms = [term for test in tests_of(new, branch) if test.is_guard for term in test.terms]
            if len(terms) == 1 and terms[0][:3] == ((RESULT,), "", False) and _SUCCESS.search(terms[0].spelling[0]):
                message = f"{old.quoted(was.node)} dealt with a failure, and now follows a success"
                yield sides.reason("guards", message, old, was.node)


def _is_swapped(sides: Sides, test: Test, other: Test) -> bool:
    """Whether a test has its two ways exchanged: each is more like the other one as it was."""
    is_expression = not sides.old.reading.is_statement(test.node.parent or test.node)
    if not (test.is_guard and other.is_guard and (test.has_result or is_expression)):
        return False
    (then, otherwise), (first, second) = _ways(sides.old, test.node), _ways(sides.new, other.node)

    def likeness(one: set[str], two: set[str]) -> float:
        return len(one & two) / max(1, len(one | two))

    return likeness(then, second) + likeness(otherwise, first) > likeness(then, first) + likeness(otherwise, second)


def _ways(side: Outline, condition: Node) -> tuple[set[str], set[str]]:
    """The words of what runs if it holds, and of what runs if it does not."""
    holder = condition.parent or condition
    then, *others = [part for part in items(holder) if part != condition] or [condition]
    if not others and any(one.type in side.reading.EXITS for one in (then, *items(then))):
        others = [one for one in items(holder.parent) if one.start_byte > holder.start_byte]
    first, second = (set(re.findall(r"\w+", " ".join(map(side.file.spelling, way)))) for way in ([then], others))
    return first, second


def operators_stay(change: Change) -> Iterator[Reason]:
    """No new API explains `a * b` becoming `a + b` in a line that is otherwise the same, or `quiet=x` `quiet=not x`."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        for was, now in ((was, now) for was in sides.gone for now in sides.came if was.scope == now.scope):
            pairs = [pair for pair in zip(was.tokens, now.tokens, strict=False) if pair[0] != pair[1]]
            if len(was.tokens) == len(now.tokens) and len(pairs) == 1 and all(map(_ARITHMETIC.fullmatch, pairs[0])):
                yield sides.reason("guards", f"{old.quoted(was.node)} has another operator now", old, was.node)
            for key in _options(old, was) & {(*key, not is_negated) for *key, is_negated in _options(new, now)}:
                if key not in _options(new, now) and not change.names(str(key[0])):
                    yield sides.reason("guards", f"`{key[0]}` is given the opposite value now", old, was.node)


def _options(side: Outline, statement: Statement) -> set[tuple[object, ...]]:
    """Each keyword or key, with the one term that is its value."""
    named = (items(node) for node in statement.nodes if node.type in ("keyword_argument", "pair"))
    valued = ((side.file.spelling(parts[0]), list(terms_of(side, statement, parts[-1]))) for parts in named)
    plain = ((key, terms[0]) for key, terms in valued if len(terms) == 1 and RESULT not in terms[0].subject)
    return {(key, term.spelling, term.operator, term.is_negated) for key, term in plain}


def _may_turn(change: Change, side: Outline, test: Test, term: Term, other: Term) -> bool:
    """`if not is_valid(x)` may become `if problems(x)`, and `if port < 1024` may never become `if port >= 1024`."""
    if term.joint and other.joint and term.joint != other.joint:
        return False
    is_flag = term.operator in EQUALS and term.subject[-1].lower() in ("0", "true", "false")
    if term.subject != (RESULT,) and not (is_flag and RESULT in term.subject):
        return False
    was, now = (set(re.findall(r"\w+", one.spelling[0])) for one in (term, other))
    if now - was and not (is_flag or (_affirms(term) and _affirms(other))):
        return True  # it reads another part of the result, such as `.error`
    return term.is_direct and _is_only_tested(side, test, term) and _TRUTH.search(change.note) is not None


def _is_only_tested(side: Outline, test: Test, term: Term) -> bool:
    """OLD's result was a mere yes or no, which NEW may give the other way round."""
    function = enclosing(test.node, side.grammar.functions) or side.file.root
    reads = (node for node in side.results if side.file.spelling(node) == term.spelling[0])
    return all(contains(test.node, node) for node in reads if contains(function, node))


def _affirms(term: Term) -> bool:
    """Whether it is the result itself, or a part of it such as `.ok`."""
    members = re.findall(r"\. (\w+)", term.spelling[0]) or re.findall(r"\w+", term.spelling[0])[:1]
    return term.is_direct or all(map(_AFFIRMING.fullmatch, members[-1:]))


def lost_branches(sides: Sides, scope: Words) -> list[Node]:
    """A test of the result and a handler may stand for each other. If fewer have come than gone: those that went."""
    gone, came = _branches(sides.old, sides.gone_from(scope)), _branches(sides.new, sides.came_for(scope))
    closing = [one.node for one in sides.gone_from(scope) if _only_closes(sides.old, one)]
    gone = [node for node in gone if node not in closing]  # NEW's result may need no closing
    fallbacks = _fallbacks(sides.new, sides.came_for(scope)) - _fallbacks(sides.old, sides.gone_from(scope))
    return gone if len(gone) > len(came) + fallbacks.total() else []


def _only_closes(side: Outline, statement: Statement) -> bool:
    is_for_result = all(side.has_result(one.node) for one in statement.children)
    return statement.node.type == "with_statement" or (statement.node.type == "finally_clause" and is_for_result)


def _fallbacks(side: Outline, statements: list[Statement]) -> Counter[str]:
    """What deals with a missing result and is no test: `or`, `??`, `?.`, and a loop that leaves at its first item."""
    found = Counter(token for one in statements if one.why for token in one.tokens if token in _FALLBACKS)
    loops = (one for one in statements if one.why and one.node.type in side.grammar.loops)
    found["loop"] = sum(any(child.node.type in side.reading.EXITS for child in one.children) for one in loops)
    return found


def _branches(side: Outline, statements: list[Statement]) -> list[Node]:
    tests = [test.node for test in tests_of(side, statements) if test.is_guard and test.has_result]
    nodes = (node for statement in statements if statement.why for node in statement.nodes)
    return [*tests, *(node for node in nodes if side.reading.deals_with_failure(side.file, node))]


def calls_stay_behind_guards(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        for use in (use for use in change.calls if use.found.file is sides.old.file):
            was = next((one for one in sides.gone if use.found.node in one.nodes), None)
            news = {
                found.node
                for move, found in change.news
                if found.file is sides.new.file and not _is_a_tool(change, move)
            }
            later = [one for one in sides.came if was and one.scope == was.scope and not news.isdisjoint(one.nodes)]
            # A loop may gather what it passed one by one, for a single call after it.
            gathering = [one for one in sides.came if one.node in sides.new.inputs and _is_in_loop(sides.new, one)]
            if was and later and not any(_ahead(sides, was) <= _ahead(sides, one) for one in (*later, *gathering)):
                message = f"{sides.new.quoted(later[0].node)} is moved out from behind its guard"
                yield sides.reason("guards", message, sides.old, use.found.node)


def _is_in_loop(side: Outline, statement: Statement) -> bool:
    return any(outer.node.type in side.grammar.loops for outer in statement.ancestors)


def _is_a_tool(change: Change, move: ResolvedRule) -> bool:
    """A class in the place of a function. Its methods do the work, so it may be made once, and early."""
    resolver = change.code.after
    kinds = [resolver.kind(resolver.chain(symbol)[-1]) for symbol in (move.target.root, move.new) if symbol]
    return kinds == [Kind.FUNCTION, Kind.CLASS]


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
