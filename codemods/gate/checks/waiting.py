"""`await`: each call of an async NEW, or of a function that has become async, is awaited, returned or chained."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from tree_sitter import Node

from codemods.calls.compatibility import definitions, signatures
from codemods.gate.change import Change
from codemods.gate.marks import is_async, uses_of
from codemods.gate.reasons import Reason
from codemods.gate.slices import Slice
from codemods.language import editor_for
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


class Fate(Enum):
    AWAITED = auto()
    RETURNED = auto()  # from a plain function, whose callers then have to wait
    LOST = auto()


def calls_are_awaited(change: Change) -> Iterator[Reason]:
    before, after = change.before, change.after
    olds = (call for use in change.calls if (call := before.resolver.call_of(use.found)))
    was_loose = not change.begins_to_wait and any(
        _fate(before, use.found.file, call.node) is Fate.LOST for use, call in zip(change.calls, olds, strict=False)
    )
    pending = [
        (one, f"{one.word} is async") for move, one in change.news if change.is_awaitable(move) and not was_loose
    ]
    followed = set(change.made_async)
    for file, function in change.made_async:
        name = file.spelling(after.reading.name_of(function))
        if not after.reading.can_become_async(file, function):
            yield _at(change, file, function, f"{name} cannot become async: what calls it cannot be made to wait")
        if (
            not re.search(rb"await|async", file.bytes_of(field(function, "body") or function))
            and not change.begins_to_wait
        ):
            yield _at(change, file, function, f"{name} becomes async, and awaits nothing")
        pending += ((use, f"it makes {name} async") for use in _uses(after, file, function))
    while pending:
        found, since = pending.pop(0)
        call, where = after.resolver.call_of(found), change.code.where(found)
        if call is None:
            if found.role.is_value or found.role is Role.DEFINITION:
                yield _without_call(change, found, f"{since}, but {where} uses it in a way that cannot be made to wait")
            continue
        fate = _fate(after, found.file, call.node)
        if fate is Fate.LOST:
            yield _at(change, found.file, found.node, f"{since}, but its call at {where} does not await it")
        outer = enclosing(call.node, after.grammar.functions)
        if fate is Fate.RETURNED and outer and change.begins_to_wait and (found.file, outer) not in followed:
            followed.add((found.file, outer))
            name = found.file.spelling(after.reading.name_of(outer))
            pending += ((use, f"{name} now returns what has to be awaited") for use in _uses(after, found.file, outer))


def _without_call(change: Change, found: Occurrence, message: str) -> Reason:
    """In JavaScript, most that take a function are content with an async one."""
    after = change.after
    taker = after.call_around(found.file, (found.whole or found.node).parent)
    is_impatient = taker is not None and after.reading.IMPATIENT.search(found.file.spelling(taker.callee)) is not None
    if taker and is_impatient and _fate(after, found.file, taker.node) is not Fate.LOST:
        is_impatient = not found.file.spelling(taker.callee).endswith("map")
    return _at(change, found.file, found.node, message)._replace(is_warning=after.grammar.is_loose and not is_impatient)


def _uses(found: Slice, file: ParsedFile, function: Node) -> list[Occurrence]:
    name = found.reading.name_of(function)
    symbol = name and found.symbol_of(found.resolver.occurrence_at(file, name))
    uses = uses_of(found.resolver, symbol) if symbol else []
    others = (one for one in uses if not (one.file is file and one.node == name))
    return [one for one in others if not (one.role.passes_on or one.assigned_to or _is_async_too(one))]


def _is_async_too(found: Occurrence) -> bool:
    return found.role is Role.DEFINITION and found.node.parent is not None and is_async(found.node.parent)


def is_awaited(resolver: Resolver, file: ParsedFile, call: Node) -> bool:
    return _fate(Slice(resolver), file, call) is Fate.AWAITED


def _fate(found: Slice, file: ParsedFile, value: Node, depth: int = 0) -> Fate:
    reading, grammar = found.reading, found.grammar
    is_packed = False  # in a list or an object, which `await` does not look into
    for child, parent in climb(value):
        is_loop = reading.receiver(child, parent) is not None and parent.type.startswith("for_")
        if (parent.type == grammar.awaiting and not is_packed) or reading.is_waiter(file, child, parent):
            return Fate.AWAITED
        if (target := reading.receiver(child, parent)) and not is_loop:
            return _kept(found, file, target, depth)
        if reading.EXITS.get(parent.type) == "return" or parent.type in grammar.functions:
            fate = _returned(found, file, child, depth)
            return Fate.LOST if is_packed and fate is Fate.AWAITED else fate
        if (taker := found.call_around(file, parent)) and taker.callee.type == grammar.attribute:
            is_collected = file.spelling(items(taker.callee)[-1]) in ("append", "push", "add")
            return _kept(found, file, items(taker.callee)[0], depth) if is_collected else Fate.LOST
        is_tested = child == reading.condition(parent) or child == field(parent, "left")
        if is_tested or not (found.is_choice(parent) or parent.type in reading.CONTAINERS):
            return Fate.LOST
        is_packed = is_packed or parent.type in reading.CONTAINERS
    return Fate.LOST


def _kept(found: Slice, file: ParsedFile, target: Node, depth: int) -> Fate:
    """`pending = fetch()` is in order if something waits for `pending`."""
    word = file.spelling(items(target)[-1] if target.type == found.grammar.attribute else target)
    readers = (one for one in found.resolver.occurrences(file, word) if one.reads and one.node != target and depth < 2)
    fates = (_fate(found, file, one.whole or one.node, depth + 1) for one in readers)
    return Fate.AWAITED if Fate.AWAITED in fates else Fate.LOST


def _returned(found: Slice, file: ParsedFile, value: Node, depth: int) -> Fate:
    function = enclosing(value, found.grammar.functions)
    attempt = enclosing(value, ("try_statement", *found.grammar.functions))
    if function is None or attempt != function:
        return Fate.LOST  # the failure would come after the `try` has ended
    if is_async(function):
        return Fate.AWAITED if found.grammar.is_loose else Fate.LOST
    if found.reading.name_of(function):
        return Fate.RETURNED
    taker = found.call_around(file, function.parent)
    if taker and (method := found.reading.IMPATIENT.search(file.spelling(taker.callee))):
        is_gathered = method[1] == "map" and taker.awaited is None  # to await a list waits for nothing in it
        return _fate(found, file, taker.node, depth) if is_gathered else Fate.LOST
    return Fate.AWAITED


def nothing_plain_is_awaited(change: Change) -> Iterator[Reason]:
    after, resolver = change.after, change.code.after
    callers = [caller for file, function in change.made_plain for caller in after.callers(file, function)]
    for found in (*callers, *change.written):
        call = resolver.call_of(found)
        if call is None or not _is_plain(resolver, found):
            continue
        is_chained = after.grammar.member_of(found.file, call.node) in ("then", "catch") and found in callers
        if is_chained or (call.awaited and not after.grammar.is_loose):
            yield _at(change, found.file, found.node, f"it awaits {found.word}, which is not async")


def other_calls_are_awaited(change: Change) -> Iterator[Reason]:
    """A call that was awaited before, whatever it has to do with the API, and an async method of NEW's result."""
    after, resolver = change.after, change.code.after
    for sides in change.sides:
        earlier = [name for one in sides.gone for name in sides.old.names(one)]
        awaited = {name.word for name in earlier if _has_await(change.before, name)}
        known = {name.word for name in earlier} - awaited
        for found in (name for one in sides.came for name in sides.new.names(one) if name.word not in known):
            call = resolver.call_of(found)
            if call is None or _fate(after, found.file, call.node) is not Fate.LOST:
                continue
            is_async = any(change.gives_later(resolver, symbol) for symbol in resolver.symbols(found.reads))
            if found.word in awaited and is_async:
                yield sides.reason("await", f"the call of {found.word} is no longer awaited", sides.new, found.node)
            elif found.base and call.node in sides.new.results and (is_async or _is_said_async(change, found.word)):
                yield sides.reason(
                    "await", f"{found.word} is async, and its call is not awaited", sides.new, found.node
                )


def _is_said_async(change: Change, method: str) -> bool:
    """By the note, or by each definition of that name in NEW's module."""
    homes = (one.file for move in change.moves if move.new for one in definitions(change.code.after, move.new))
    text = " ".join([change.note, *(file.spelling(file.root) for file in homes)])
    name = re.escape(method)
    is_plain = re.search(rf"(?m)^\s*(def +)?{name}\(.*[:{{]$", text)
    return not is_plain and re.search(rf"\basync +(def +)?\.?{name}\(|\b{name}: *async\b", text) is not None


def _has_await(found: Slice, name: Occurrence) -> bool:
    call = found.resolver.call_of(name)
    return call is not None and call.awaited is not None


def _is_plain(resolver: Resolver, found: Occurrence) -> bool:
    """What a function hands on from another call may be awaitable, whatever its own heading says."""
    symbols = resolver.symbols(found.reads)
    bindings = [binding for symbol in symbols for binding in definitions(resolver, symbol)]
    read = [signature for symbol in symbols for signature in signatures(resolver, symbol)]
    is_own = all(binding.kind is Kind.FUNCTION and binding.file.module.is_editable for binding in bindings)
    hands_on = is_own and any(map(editor_for(resolver).returned_call, bindings))
    return bool(read) and is_own and not hands_on and not any(one.is_async or one.is_class for one in read)


def _at(change: Change, file: ParsedFile, node: Node, message: str) -> Reason:
    return change.reason("await", message, change.code.after.occurrence_at(file, node))
