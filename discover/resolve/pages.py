"""The code in a page or a template: scripts, the attributes that a framework evaluates, and tags."""

from __future__ import annotations

from discover.regexes import regex

Spans = list[tuple[int, int]]

# onclick, Vue's and Alpine's, Angular's `(click)`, `[value]` and `*ngIf`, Stimulus's and Knockout's
_BOUND = rb"(?:(?:on|@|x-|v-|ng-|[:*(\[])[\w:.(-]+[)\]]*|data-(?:action|bind))"
_SCRIPTS = regex(
    rb"(?is)<script\b(?:[^<>]*\ssrc=)?(.*?)</script|<%.*?%>"
    rb"|\s" + _BOUND + rb"""\s*=\s*("[^"]*"|'[^']*')"""
    rb"|@(?:if|else if|for|switch|case)\s*(\([^{}]*)\{"
)
_TAGS = regex(rb"(?s)\{\{.*?\}\}|\{%.*?%\}")

# Fenced and inline code is matched first, so that nothing in it counts. The group is what runs.
_MDX = regex(
    rb"(?ms)^[ \t]*```.*?^[ \t]*```|`[^`\n]*`"
    rb"|(^(?:import|export)\s.*?(?=\r?\n[ \t]*\r?\n|\Z)|\{(?:[^{}]|\{[^{}]*\})*\}|</?[A-Z][\w.]*|</?\w+\.[\w.]+)"
)
_ATTRIBUTES = regex(rb"""(?:\s+[\w-]+(?:=(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}))?|\s+\{[^{}]*\})*\s+""")


def scripts(text: bytes) -> Spans:
    return [script.span(script.lastindex or 0) for script in _SCRIPTS.finditer(text)]


def tags(text: bytes) -> Spans:
    return [tag.span() for tag in _TAGS.finditer(text)]


def code_in_mdx(text: bytes) -> Spans:
    return [part.span(1) for part in _MDX.finditer(text) if part[1]]


def component_in_mdx(text: bytes, at: int) -> str:
    """The name in the tag that has an attribute at this offset, if one has."""
    openings = ((start, end) for start, end in code_in_mdx(text) if text.startswith(b"<", start) and end < at)
    return next((text[start + 1 : end].decode() for start, end in openings if _ATTRIBUTES.fullmatch(text, end, at)), "")


def is_inside(at: int, spans: Spans) -> bool:
    return any(start <= at < end for start, end in spans)
