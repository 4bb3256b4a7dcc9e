"""Hits that no parser has seen: docs, data, other languages, and files that cannot be read as code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.registry import is_unsupported_code, language_of
from discover.snapshot import Snapshot
from discover.source import Source, word_offsets

_MARKUP = (".html", ".htm", ".xhtml", ".ejs", ".hbs", ".jinja", ".jinja2", ".j2", ".njk", ".erb")
_SCRIPTS = re.compile(rb"""<script\b.*?</script|\son\w+\s*=\s*(?:"[^"]*"|'[^']*')|<%.*?%>""", re.DOTALL | re.IGNORECASE)
_COMMENT_LINE = re.compile(rb"\s*(?://|/\*|\* |# |#$|-- )")


class Hit(NamedTuple):
    source: Source
    start: int
    reason: str
    may_be_use: bool
    editable: bool = True


def hits(snapshot: Snapshot, name: str) -> Iterator[Hit]:
    """Every hit of the word, each as it would be judged if no language claimed it."""
    holding = snapshot.holding([name])
    for source in filter(None, map(snapshot.source, snapshot.repository.unreadable)):
        if language_of(source):  # what cannot be opened may hold any name
            yield Hit(source, 0, source.problem, True, False)
    for source in holding:
        offsets = word_offsets(source.text, name.encode())
        is_code = language_of(source) is not None
        if is_code and source.problem:
            yield from (Hit(source, at, source.problem, True, False) for at in offsets[:100])
        elif not is_code and b"\0" in source.text[:8000]:
            yield from (Hit(source, at, "in a binary file", False, False) for at in offsets[:1])
        elif is_unsupported_code(source) and not is_code:
            for at in offsets:
                commented = _COMMENT_LINE.match(source.line(source.position(at)[0]))
                yield Hit(source, at, "in a comment" if commented else "its language is not supported", not commented)
        else:
            scripts = (
                [match.span() for match in _SCRIPTS.finditer(source.text)] if source.path.endswith(_MARKUP) else []
            )
            for at in offsets:
                scripted = any(start <= at < end for start, end in scripts)
                reason = "code inside a page is not supported" if scripted else "in text or data"
                yield Hit(source, at, reason, scripted, not source.problem)


def names_a_rule(source: Source, offset: int) -> bool:
    """Whether the hit is in migrate's own settings, where the old name has to stay."""
    before = source.text[source.text.rfind(b"\n", 0, offset) + 1 : offset][-200:]
    is_value = source.path.endswith(".toml") and re.search(rb"""\b(?:old|new|note)\s*=\s*["']""", before)
    return bool(is_value or re.search(rb"""--ban[\s=,"']+[\w.:/@-]*$""", before))
