"""A mock follows its calls to NEW, and only if they have moved."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.edits.edit import splice
from codemods.fix import Edit
from codemods.gate.change import Change
from codemods.language import editor_for
from discover.model.occurrences import Role
from discover.resolve.doubles import catches


def following(change: Change) -> Iterator[Edit]:
    """For each double that the change leaves behind with nothing to catch. The postconditions judge the result."""
    resolver, editor = change.code.before, editor_for(change.code.before)
    moved = {use.site.position for use in change.moved}
    calls = [use for use in change.uses if not use.found.role.passes_on and use.found.role is not Role.PATCH]
    for double in (use for use in change.uses if use.found.role is Role.PATCH and use.site.position not in moved):
        found, move = double.found, double.move
        caught = [use for use in calls if use.move is move and catches(resolver, found, use.found)]
        if move is None or move.new is None or not caught or any(use.site.position not in moved for use in caught):
            continue
        is_at_home = any(symbol in move.target.symbols for symbol in resolver.symbols(found.reads))
        elsewhere = editor.respecify(resolver, found, move.importable) if is_at_home and move.importable else None
        yield elsewhere or splice(found.file, found.start, found.end, editor.spelled(found, move.new))
