"""`handlers`: no new one swallows every error, and none is left waiting for an error that only OLD raised."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codemods.calls.compatibility import definitions
from codemods.gate.change import Change
from codemods.gate.marks import HANDLER
from codemods.gate.reasons import Reason
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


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
            path, _, line = change.code.where(stale[0]).rpartition(":")
            message = f"the handler at {path}:{line} waits for {stale[0].word}, which the new API does not raise"
            yield Reason("handlers", message, path, int(line))


def _raised_by(resolver: Resolver, function: Symbol) -> set[str]:
    texts = (binding.file.spelling(binding.declaration) for binding in definitions(resolver, function))
    return {name for text in texts for name in re.findall(r"\b(?:raise|throw new) +(?:\w+\.)*([A-Z]\w*)", text)}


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
