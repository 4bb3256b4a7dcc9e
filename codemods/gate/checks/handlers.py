"""`handlers`: no new one swallows every error, and none is left waiting for an error that only OLD raised."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codemods.calls.compatibility import definitions
from codemods.gate.change import Change, has_word
from codemods.gate.marks import HANDLER
from codemods.gate.reasons import Reason
from codemods.gate.terms import tests_of
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing

_RETURNS_FOR_RAISING = re.compile(
    r"\b(raises nothing|(never|not) (raise|throw)s?|instead of (raising|throwing))\b"
    r"|\breturns\b[^.;]*\b(raised|threw)\b"
)
_NONE = re.compile(r"(return|else|[=:?|>]) *(None|null|undefined)\b|\bdefault\b")
_RAISES_FOR_NONE = re.compile(r"\b(raises|throws)\b[^.;]*\b(returned|gave|instead of)\b[^.;]*\b(None|null|undefined)\b")


def none_is_blanket(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        earlier, later = (
            [
                (one.scope, node)
                for one in side.statements
                for node in one.nodes
                if side.reading.is_blanket(side.file, node)
            ]
            for side in (sides.old, sides.new)
        )
        scopes = [scope for scope, _ in earlier]
        for scope, node in later:
            if scope in scopes:
                scopes.remove(scope)
            else:
                yield sides.reason("handlers", f"{sides.new.quoted(node)} would swallow any error", sides.new, node)


def none_is_stale(change: Change) -> Iterator[Reason]:
    """After `except FetchError`, in a caller too, where NEW raises `Unreachable`."""
    after, resolver = change.after, change.code.after
    raised = {word for move in change.moves if move.new for word in _raised_by(resolver, move.new)}
    written = {name.word for name in change.written if not name.role.passes_on}
    for (file, node), why in after.marks.items():
        if why != HANDLER or node.type != "try_statement":
            continue
        clauses = (clause for clause in node.named_children if clause.type in after.reading.HANDLERS)
        caught = [name for clause in clauses for name in after.names_in(file, clause) if name.role is Role.CLASS_TEST]
        stale = [name for name in caught if _only_old_raises(change, name)]
        if (
            raised
            and stale
            and written.isdisjoint(name.word for name in caught)
            and not _catches(resolver, caught, raised)
        ):
            where = change.code.where(stale[0])
            message = f"the handler at {where} waits for {stale[0].word}, which the new API does not raise"
            yield change.reason("handlers", message, stale[0])


def none_is_widened(change: Change) -> Iterator[Reason]:
    """`except (Busy, ValueError)`, where nothing says that NEW raises the second."""
    bodies = [one for move in change.moves if move.new for one in definitions(change.code.after, move.new)]
    if not any(_raised_by(change.code.after, move.new) for move in change.moves if move.new):
        return
    for sides in change.sides:
        known = " ".join([change.note, *(one.file.spelling(one.file.root) for one in bodies)])
        known += " ".join(["", *(token for one in sides.gone for token in one.tokens)])
        for clause in (one for one in sides.came if one.node.type in change.reading.HANDLERS):
            caught = [name for name in sides.new.names(clause) if name.role is Role.CLASS_TEST]
            for name in caught if len(caught) > 1 else ():
                if name.word in change.code.after.language.BUILTINS and not has_word(known, name.word):
                    message = f"it now catches {name.word}, which the new API is not said to raise"
                    yield sides.reason("handlers", message, sides.new, name.node)


def no_test_is_stale(change: Change) -> Iterator[Reason]:
    """A test still waits for the code of OLD's error, or for the `None` that OLD gave where NEW raises."""
    before, after = change.code.before, change.code.after
    olds = " ".join(_text_of(before, move.target.root) for move in change.moves)
    news = " ".join(_text_of(after, move.new) for move in change.moves if move.new)
    if not any(_raised_by(after, move.new) for move in change.moves if move.new):
        return
    is_handled = any(sides.new.is_handler(one) for sides in change.sides for one in sides.came)
    for sides in change.sides:
        new = sides.new
        for test in (test for test in tests_of(new, new.statements) if test.has_result):
            in_handler = enclosing(test.node, change.reading.HANDLERS) is not None
            codes = re.findall(r"""["'](\w+)["']""", new.file.spelling(test.node)) if in_handler else []
            stale = [code for code in codes if change.names(code) and has_word(olds, code) and not has_word(news, code)]
            is_stale = len(stale) == len(test.terms)
            is_for_none = any(term.is_direct and not term.operator for term in test.terms) and not is_handled
            if is_for_none and _RAISES_FOR_NONE.search(change.note) and not _NONE.search(news):
                is_stale = not any(new.reading.condition(node) for one in sides.came for node in one.nodes)
            if is_stale:
                message = (
                    f"the test {new.quoted(test.node)} waits for a failure that the new API reports in another way"
                )
                yield sides.reason("handlers", message, new, test.node)


def failures_are_read(change: Change) -> Iterator[Reason]:
    """Where OLD raised and NEW returns its failure, a call cannot ignore what it returns."""
    code = change.code
    for move, found in change.news if _RETURNS_FOR_RAISING.search(change.note) else ():
        call = code.after.call_of(found)
        holder = call and (call.awaited or call.node).parent
        is_ignored = holder is not None and holder.type == "expression_statement"
        if (
            is_ignored
            and move.new
            and _raised_by(code.before, move.target.root)
            and not _raised_by(code.after, move.new)
        ):
            yield change.reason("handlers", f"{found.word} returns its failure, and nothing reads it", found)


def _text_of(resolver: Resolver, function: Symbol) -> str:
    return "\n".join(binding.file.spelling(binding.declaration) for binding in definitions(resolver, function))


def _raised_by(resolver: Resolver, function: Symbol) -> set[str]:
    return set(re.findall(r"\b(?:raise|throw new) +(?:\w+\.)*([A-Z]\w*)", _text_of(resolver, function)))


def _only_old_raises(change: Change, name: Occurrence) -> bool:
    code = change.code
    bodies = [binding for move in change.moves if move.new for binding in definitions(code.after, move.new)]
    is_olds = any(name.word in _raised_by(code.before, move.target.root) for move in change.moves)
    is_builtin = name.word in code.after.language.BUILTINS  # these come from anywhere
    mentions = any(name.word in binding.file.spelling(binding.declaration) for binding in bodies)
    return is_olds and not mentions and (change.names(name.word) or not is_builtin)


def _catches(resolver: Resolver, caught: list[Occurrence], raised: set[str]) -> bool:
    """Whether a class that NEW raises, and OLD did not, may be one of these or derive from one."""
    words = {name.word for name in caught}
    if words & {"Exception", "Error", "BaseException"}:
        return True
    classes = (found.binds for word in raised for found in resolver.everywhere(word) if found.role is Role.DEFINITION)
    return any(base.name in words for cls in classes if cls for base in resolver.ancestors(cls))
