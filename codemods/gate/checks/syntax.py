"""`syntax`: each file still parses and compiles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from codemods.gate.change import Change
from codemods.gate.reasons import Reason
from codemods.language import editor_for
from discover.syntax.parser import syntax_errors


def parses(change: Change) -> Iterator[Reason]:
    editor = editor_for(change.code.after)
    for old, new in change.files:
        errors = syntax_errors(new)
        if len(errors) > len(syntax_errors(old)):
            line = new.source.position(new.span_of(errors[0])[0])[0]
            near = new.source.line(line).decode(errors="replace").strip()[:80]
            yield Reason("syntax", f"it would no longer parse, near `{near}`", old.path)
            continue
        # The file may be in a newer Python than ours, which only another parser can read.
        check = change.reading.newer_syntax_error if editor.syntax_error(old) else editor.syntax_error
        if (error := check(new)) and not check(old):
            yield Reason("syntax", f"it would no longer parse ({error})", old.path)


def compiles(change: Change) -> Iterator[Reason]:
    """What a parser lets through, and an engine refuses."""
    for sides in change.sides:
        old, new = sides.old, sides.new
        earlier = Counter(
            fault for one in old.statements for node in one.nodes for fault in old.reading.faults(old.file, node)
        )
        for node in (node for one in new.statements for node in one.nodes):
            for fault in new.reading.faults(new.file, node):
                earlier[fault] -= 1
                if earlier[fault] < 0:
                    yield sides.reason("syntax", fault, new, node)
