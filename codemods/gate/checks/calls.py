"""`calls`: OLD is gone, NEW has come in its place, and each call fits NEW."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from codemods.calls.compatibility import as_called, signatures
from codemods.calls.selection import ALREADY_NEW, Selection
from codemods.gate.change import Change, has_word
from codemods.gate.reading import reading_for
from codemods.gate.reasons import Reason
from codemods.language import editor_for
from codemods.resolved import ResolvedRule
from codemods.sites import PASSED_OVER
from discover.model.findings import Finding, Match
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call, Signature, misfit
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import contains


def old_is_gone(change: Change) -> Iterator[Reason]:
    moved = {use.site.position for use in change.moved}
    for use in (use for use in change.required if use.move and use.site.position not in moved):
        yield Reason("calls", f"it still uses {use.found.word}", use.site.path, use.site.line)
    for sides in change.sides:
        for found in (name for statement in sides.came for name in sides.new.names(statement)):
            is_copy = change.code.history.trace(found.position).is_copy
            for move in (move for move in change.moves if change.is_old(found, move)):
                if move.keeps_head and not is_copy and _is_old_form(change.code.after, move, found):
                    yield sides.reason("calls", f"it still calls {found.word} in the old form", sides.new, found.node)
                elif not (move.keeps_head or is_copy or found.binds):
                    yield sides.reason("calls", f"it still uses {found.word}", sides.new, found.node)
        for was, now in _staying_calls(change, sides.old.file.path):
            if b"".join((was.node.text or b"").split()) != b"".join((now.node.text or b"").split()):
                message = f"{sides.old.quoted(was.node)} does not move to the new API, so it has to stay as it is"
                yield sides.reason("calls", message, sides.old, was.node)
    for move, found in change.news:
        if move.keeps_head and change.is_old(found, move) and _is_old_form(change.code.after, move, found):
            yield Reason("calls", f"it still calls {found.word} in the old form", found.file.path)


def _staying_calls(change: Change, path: str) -> Iterator[tuple[Call, Call]]:
    code, new = change.code, change.code.new_file(path)
    for move in (move for move in change.moves if not move.keeps_head):
        for old, now in code.untouched(new, move.target.name) if new else ():
            was, call = old and code.before.call_of(old), code.after.call_of(now)
            inner = (use.found.node for use in change.calls if use.site.path == path)
            if was and call and change.is_old(now, move) and not any(contains(was.node, node) for node in inner):
                yield was, call


def _is_old_form(resolver: Resolver, move: ResolvedRule, found: Occurrence) -> bool:
    use = Finding(found, Match.USE, "", resolver.reaches(found.reads, move.target.symbols))
    return Selection(resolver, move, refactor_all=False).judge(use) not in (ALREADY_NEW, PASSED_OVER)


def new_has_come(change: Change) -> Iterator[Reason]:
    """One call of NEW may serve several places, as when a client is made once and kept."""
    for use in change.calls:
        assert use.move is not None
        if use.move.new and not any(move is use.move for move, _ in change.news):
            yield Reason("calls", f"{use.move.new.name} is not used in its place", use.site.path, use.site.line)
    for sides in change.sides if change.news else ():
        for scope in sides.scopes:
            nodes = {node for statement in sides.gone_from(scope) for node in statement.nodes}
            calls = [use for use in change.calls if use.found.file is sides.old.file and use.found.node in nodes]
            came = [one for one in sides.came_for(scope) if one.scope or not scope]
            if calls and not any(statement.why for statement in came):
                message = f"nothing takes the place of {calls[0].found.word} here"
                yield sides.reason("calls", message, sides.old, calls[0].found.node)


def calls_fit(change: Change) -> Iterator[Reason]:
    """NEW's, and any other call that the change has written."""
    resolver, news = change.code.after, {found.position for _, found in change.news}
    for sides in change.sides:
        earlier = {
            fault for one in sides.gone for name in sides.old.names(one) if (fault := _misfit(sides.old.resolver, name))
        }
        for found in (name for statement in sides.came for name in sides.new.names(statement)):
            fault = _misfit(resolver, found, _left_out(change) if found.position in news else ())
            if found.position in news:
                fault = fault or _misplaced(resolver, found) or _unknown_key(resolver, found)
                fault = fault or _lacks_new(change, found)
            elif fault in earlier or not sides.new.has_result(found.whole or found.node):
                fault = fault if fault not in earlier and not editor_for(resolver).GRAMMAR.is_loose else ""
            if fault:
                yield sides.reason("calls", f"a call does not fit: {fault}", sides.new, found.node)


def arguments_keep_their_parameters(change: Change) -> Iterator[Reason]:
    """If both have a parameter `schema`, what was passed as that is not passed as another."""
    earlier = {pair for use in change.calls for pair in _passed(change.code.before, use.found)}
    for _, found in change.news:
        passed = _passed(change.code.after, found)
        for name, text in (pair for pair in passed if pair not in earlier):
            was = {parameter for parameter, given in earlier if given == text}
            if others := [
                other
                for other, given in passed
                if other in was and (other, given) not in earlier and (name, given) in earlier
            ]:
                message = f"`{text}` was the old API's `{others[0]}`, and is passed as {found.word}'s `{name}`"
                yield change.reason("calls", message, found)


def _passed(resolver: Resolver, found: Occurrence) -> list[tuple[str, str]]:
    """Each parameter that the call fills, with the text of its value."""
    call, overloads = _overloads(resolver, found)
    if call is None or call.has_spread or len(overloads) != 1:
        return []
    order = [parameter.name for parameter in overloads[0].positional]
    names = (one.keyword or "".join(order[index : index + 1]) for index, one in enumerate(call.arguments))
    return [(name, found.file.spelling(one.value)) for name, one in zip(names, call.arguments, strict=True) if name]


def _overloads(resolver: Resolver, found: Occurrence) -> tuple[Call | None, list[Signature]]:
    call = resolver.call_of(found)
    if call is None or call.brackets is None:
        return None, []
    known = (signature for symbol in resolver.symbols(found.reads) for signature in signatures(resolver, symbol))
    return call, [as_called(resolver, signature, found) for signature in known]


def _left_out(change: Change) -> set[str]:
    """The parameters that calls of OLD did without, as plain JavaScript allows."""
    calls = (_overloads(change.code.before, use.found) for use in change.calls)
    loose = ((call, one) for call, overloads in calls for one in overloads if call and not one.strict)
    return {parameter.name for call, one in loose for parameter in one.required[len(call.arguments) :]}


def _misfit(resolver: Resolver, found: Occurrence, optional: Collection[str] = ()) -> str:
    call, overloads = _overloads(resolver, found)
    if call is None or not overloads:
        return ""
    if editor_for(resolver).GRAMMAR.is_loose and overloads[0].is_class > call.constructs:
        return f"{found.word} is a class, so it needs `new`"
    faults = [misfit(call.arguments, _relaxed(signature, optional), found.word) for signature in overloads]
    return faults[-1] or "" if all(faults) else ""


def _relaxed(signature: Signature, optional: Collection[str]) -> Signature:
    parameters = (one._replace(default="") if one.name in optional else one for one in signature.parameters)
    return signature._replace(parameters=tuple(parameters))


def _misplaced(resolver: Resolver, found: Occurrence) -> str:
    """An argument that is named like one parameter, and passed as another."""
    call, overloads = _overloads(resolver, found)
    if call is None or call.has_spread or len(overloads) != 1:
        return ""
    order = [parameter.name for parameter in overloads[0].positional]
    given = [found.file.spelling(one.value) for one in call.arguments if not one.keyword]
    for text, parameter in zip(given, order, strict=False):
        if text in order and parameter != text and parameter in given:
            return (
                f"it passes `{text}` as {found.word}'s `{parameter}`; if that is meant, use a keyword or another name"
            )
    return ""


def _unknown_key(resolver: Resolver, found: Occurrence) -> str:
    """A key of an options object that the parameter's pattern, such as `{ size = 1 }`, does not take."""
    call, overloads = _overloads(resolver, found)
    if call is None or call.has_spread or len(overloads) != 1:
        return ""
    for argument, parameter in zip(call.arguments, overloads[0].positional, strict=False):
        if parameter.name.startswith("{") and "..." not in parameter.name and argument.value.type == "object":
            keys = reading_for(resolver.name).record_keys(found.file, argument.value) or set()
            if unknown := sorted(key for key in keys if not has_word(parameter.name, key)):
                return f"{found.word} has no option `{unknown[0]}`"
    return ""


def _lacks_new(change: Change, found: Occurrence) -> str:
    """Where NEW cannot be read, the note may show that it is a class."""
    call, overloads = _overloads(change.code.after, found)
    is_class = change.after.grammar.is_loose and not overloads and f"new {found.word}(" in change.note
    return f"{found.word} is a class, so it needs `new`" if call and is_class and not call.constructs else ""
