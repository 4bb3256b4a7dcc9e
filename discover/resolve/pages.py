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


def scripts(text: bytes) -> Spans:
    return [script.span(script.lastindex or 0) for script in _SCRIPTS.finditer(text)]


def tags(text: bytes) -> Spans:
    return [tag.span() for tag in _TAGS.finditer(text)]


def is_inside(at: int, spans: Spans) -> bool:
    return any(start <= at < end for start, end in spans)
