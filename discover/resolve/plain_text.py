"""Hits that no parser has seen: docs, data, other languages, and files that cannot be read as code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from discover.languages import language_of
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source, word_offsets

_OTHER_LANGUAGES = """
.java .kt .kts .scala .groovy .go .rs .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .swift .rb .php .pl .pm .lua .r .jl .dart
.ex .exs .erl .hs .clj .cljs .elm .zig .nim .sh .bash .zsh .ps1 .pyx .pxd .pxi .coffee .astro .mdx .res .marko .gjs .gts
"""
_MARKUP = (".html", ".htm", ".xhtml", ".ejs", ".hbs", ".jinja", ".jinja2", ".j2", ".njk", ".erb")
_SCRIPTS = re.compile(rb"""<script\b.*?</script|\son\w+\s*=\s*(?:"[^"]*"|'[^']*')|<%.*?%>""", re.DOTALL | re.IGNORECASE)
_COMMENT_LINE = re.compile(rb"\s*(?://|/\*|\* |# |#$|-- )")
_MOST_HITS_OF_UNREAD_FILE = 100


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
        if language_of(source) or source.path.endswith("/"):  # what cannot be opened may hold any name
            yield Hit(source, 0, source.problem, may_be_use=True, editable=False)
    for source in holding:
        yield from _hits_in(source, word_offsets(source.text, name.encode()))


def _hits_in(source: Source, offsets: list[int]) -> list[Hit]:
    is_code = language_of(source) is not None
    if is_code and source.problem:
        first = offsets[:_MOST_HITS_OF_UNREAD_FILE]
        return [Hit(source, at, source.problem, may_be_use=True, editable=False) for at in first]
    if not is_code and b"\0" in source.text[:8000]:
        return [Hit(source, at, "in a binary file", may_be_use=False, editable=False) for at in offsets[:1]]
    if not is_code and (source.path.lower().endswith(tuple(_OTHER_LANGUAGES.split())) or source.shebang):
        return [_in_other_language(source, at) for at in offsets]
    scripts = [match.span() for match in _SCRIPTS.finditer(source.text)] if source.path.endswith(_MARKUP) else []
    return [_in_text(source, at, scripts) for at in offsets]


def _in_other_language(source: Source, at: int) -> Hit:
    if _COMMENT_LINE.match(source.line(source.position(at)[0])):
        return Hit(source, at, "in a comment", may_be_use=False)
    return Hit(source, at, "its language is not supported", may_be_use=True)


def _in_text(source: Source, at: int, scripts: list[tuple[int, int]]) -> Hit:
    in_script = any(start <= at < end for start, end in scripts)
    reason = "code inside a page is not supported" if in_script else "in text or data"
    return Hit(source, at, reason, in_script, editable=not source.problem)


def names_a_rule(source: Source, offset: int) -> bool:
    """Whether the hit is in migrate's own settings, where the old name has to stay."""
    before = source.text[source.text.rfind(b"\n", 0, offset) + 1 : offset][-200:]
    is_value = source.path.endswith(".toml") and re.search(rb"""\b(?:old|new|note)\s*=\s*["']""", before)
    return bool(is_value or re.search(rb"""--ban[\s=,"']+[\w.:/@-]*$""", before))
