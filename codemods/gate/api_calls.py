"""Whether a rewrite has moved each use from OLD to NEW, and calls NEW as it has to be called."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.calls.compatibility import as_called, misfit, signatures, why_not_enough
from codemods.calls.selection import ALREADY_NEW, Selection
from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from codemods.language import editor_for
from codemods.resolved import ResolvedRule
from discover.model.findings import Finding, Match
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call, Signature
from discover.symbols import Kind, Symbol


def call_of(passage: Passage, found: Occurrence) -> Call | None:
    return passage.resolver.call_of(found)


def problems(unit: Unit, before: Passage, after: Passage) -> Iterator[str]:
    for move in unit.moves:
        yield from _moved(unit, move, before, after)
    for function in unit.awaits:
        calls = (call_of(after, found) for found in after.names if after.resolver.reaches(found.reads, {function}))
        if any(call and not after.reading.is_waited_for(after.file, call) for call in calls):
            yield f"{function.name} is async now, and a call does not await it"
    if not editor_for(unit.language).GRAMMAR.is_loose:
        needless = _awaited_in_vain(unit, after) - _awaited_in_vain(unit, before)
        yield from (f"it awaits {name}, which is not async" for name in sorted(needless))


def _moved(unit: Unit, move: ResolvedRule, before: Passage, after: Passage) -> Iterator[str]:
    moving = {use.found.start for use in unit.uses if use.move is move}
    staying = [found for found in before.olds(move) if found.start not in moving]
    old_name = move.target.name
    if move.keeps_head:
        if _in_old_form(move, after) > len([found for found in staying if _is_old_form(move, before, found)]):
            yield f"it still calls {old_name} in the old form"
    elif len(after.olds(move)) > len(staying):
        yield f"it still uses {old_name}"
    for found in (*staying, *(one for one in before.news(move) if one.start not in moving)):
        text = before.file.spelling(call.node if (call := call_of(before, found)) else found.node)
        is_around_another = call and any(call.node.start_byte <= at < call.node.end_byte for at in moving)
        if not is_around_another and _squashed(text) not in _squashed(after.text.decode()):
            yield f"`{text}` is not among the uses to change, and has to stay as it is"
    if move.new is None:
        return
    sharing = [use.found for use in unit.uses if use.move and use.move.new == move.new]
    expected = [*sharing, *(one for one in before.news(move) if one.start not in {use.start for use in sharing})]
    news = after.news(move)
    calls = sum(call_of(after, one) is not None for one in news)
    expected_calls = sum(call_of(before, one) is not None for one in expected)
    if len(news) != len(expected) or calls < expected_calls:
        count = len(news) if len(news) != len(expected) else calls
        yield f"{move.new.name} is called {_times(count)}, and has to be called {_times(len(expected))}"
    for found in news:
        yield from filter(None, [_misfit(move, after, found)])


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _squashed(text: str) -> str:
    return "".join(text.split())


def _is_old_form(move: ResolvedRule, passage: Passage, found: Occurrence) -> bool:
    use = Finding(found, Match.USE, "", passage.resolver.reaches(found.reads, move.target.symbols))
    return Selection(passage.resolver, move, refactor_all=False).judge(use) is not ALREADY_NEW


def _in_old_form(move: ResolvedRule, passage: Passage) -> int:
    return sum(_is_old_form(move, passage, found) for found in passage.olds(move))


def _misfit(move: ResolvedRule, passage: Passage, found: Occurrence) -> str | None:
    resolver, call = passage.resolver, call_of(passage, found)
    news = [
        one
        for place in resolver.symbols(found.reads) or filter(None, [move.new])
        for one in signatures(resolver, place)
    ]
    olds, name = signatures(resolver, move.target.roots[0]), passage.word(found)
    if not news or call is None or call.brackets is None:
        return why_not_enough(resolver, found, olds, news, name)
    was_async = bool(olds) and olds[-1].is_async
    if all(new.is_async for new in news) and not was_async and not passage.reading.is_waited_for(passage.file, call):
        return f"{name} is async, and a call does not await it"
    if editor_for(resolver.name).GRAMMAR.is_loose and news[0].is_class > call.constructs:
        return f"{name} is a class, so it needs `new`"
    called = [as_called(resolver, new, found) for new in news]
    reasons = [misfit(call.arguments, new, name) or _misplaced(passage, call, new, name) for new in called]
    return f"a call does not fit: {reasons[-1]}" if all(reasons) else ""


def _misplaced(passage: Passage, call: Call, signature: Signature, name: str) -> str:
    """An argument that is named like one parameter and passed as another."""
    order = [parameter.name for parameter in signature.parameters if parameter.by_position]
    given = [passage.file.spelling(one.value) for one in call.arguments if not one.keyword]
    if any(one.spread for one in call.arguments):
        return ""
    for position, text in enumerate(given[: len(order)]):
        if text in order and order[position] != text and text not in given[order.index(text) :][:1]:
            return (
                f"it passes `{text}` as {name}'s `{order[position]}`; if that is meant, use a keyword or another name"
            )
    return ""


def _awaited_in_vain(unit: Unit, passage: Passage) -> set[str]:
    def is_plain(places: Sequence[Symbol]) -> bool:
        bindings = [
            one for place in places for step in passage.resolver.chain(place) for one in passage.resolver.bindings(step)
        ]
        read = [one for place in places for one in signatures(passage.resolver, place)]
        # What a function hands on from another call may be awaitable, whatever its own heading says.
        hands_on = any(editor_for(unit.language).returned_call(one) for one in bindings if one.kind is Kind.FUNCTION)
        return bool(read) and not any(one.is_async or one.is_class for one in read) and not hands_on

    return {
        passage.word(found)
        for found in passage.names
        if (call := call_of(passage, found))
        and call.awaited
        and not passage.resolver.reaches(found.reads, unit.awaits)
        and is_plain(passage.resolver.symbols(found.reads))
    }
