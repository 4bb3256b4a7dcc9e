"""Vue and Svelte components as one script: their script blocks, then their markup's expressions."""

from __future__ import annotations

import re
from typing import NamedTuple

from discover.javascript.embedded.markup import ATTRIBUTES, Markup
from discover.javascript.embedded.svelte import SvelteMarkup
from discover.javascript.embedded.vue import VueMarkup
from discover.regexes import regex
from discover.syntax.injections import Injection

_BLOCK = regex(rb"<!--.*?-->|<(script|style)(?![\w-])(" + ATTRIBUTES + rb")(?<!/)>(.*?)</\1\s*>", re.DOTALL)
_OTHER_TEMPLATE = regex(rb"""<template[^>]*\slang=["']?(?!html)\w[^>]*>(.*?)</template\s*>""", re.DOTALL)
_OTHER_SCRIPT = regex(rb"""\slang=["']?(?![jt]sx?\b|javascript|typescript)\w""")
_DATA_SCRIPT = regex(rb"""\stype=["']?[\w/+]*json""")
_GENERICS = regex(rb"""\sgenerics?="([^"]*)\"""")


class Block(NamedTuple):
    tag: bytes
    attributes: bytes
    start: int  # of the attributes
    body: tuple[int, int]


def blocks(text: bytes, tag: bytes) -> list[Block]:
    matches = (match for match in _BLOCK.finditer(text) if match[1] == tag)
    return [Block(tag, match[2], match.start(2), match.span(3)) for match in matches]


def component(text: bytes, is_vue: bool) -> Injection:
    scripts = [script for script in blocks(text, b"script") if not _DATA_SCRIPT.search(script.attributes)]
    rest = _blanked(_BLOCK, text)
    markup: Markup
    if is_vue:
        markup = VueMarkup(text, is_setup=any(re.search(rb"\ssetup\b", script.attributes) for script in scripts))
    else:
        markup = SvelteMarkup(text)
    for script in scripts:
        _script(markup, script)
    for template in _OTHER_TEMPLATE.finditer(rest):
        markup.unread(*template.span(1))
    markup.read(_blanked(_OTHER_TEMPLATE, rest), [style.body for style in blocks(text, b"style")])
    return markup.injection


def _blanked(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    return pattern.sub(lambda match: b" " * len(match[0]), text)


def _script(markup: Markup, script: Block) -> None:
    if _OTHER_SCRIPT.search(script.attributes):
        markup.unread(*script.body)
        return
    markup.script(*script.body)
    if generics := _GENERICS.search(script.attributes):
        markup.wrapped(b"(function <", script.start + generics.start(1), script.start + generics.end(1), b">() {})")
