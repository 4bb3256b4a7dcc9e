"""The code in Svelte's markup."""

from __future__ import annotations

import re

from discover.javascript.embedded.markup import Markup
from discover.regexes import regex
from discover.syntax.injections import Escape

_PART = regex(rb"\{|<(/?)([A-Za-z][\w.:$-]*)")
_IN_TAG = regex(rb"""/?>|\{|([^\s=/>{"']+)(\s*=\s*)?""")
_BRACES = regex(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}]""")
_KEYWORD = regex(rb"\s*([#:/@]\w+(?:\s+if\b)?|\.\.\.)?\s*(.*?)\s*$", re.DOTALL)
_BINDS = regex(rb"(.*?)\s+(?:as(?!\s+const\b)|then|catch)\b\s*(.*?)\s*(\(.*\))?$", re.DOTALL)
_DIRECTIVE = regex(rb"(?:(\w+):)?([^|]*).*")
# `$name` subscribes to the store `name`.
_STORE = regex(rb"(?<![\w$])(?<![^.]\.)\$(?=[A-Za-z_])(?!(?:state|derived|effect|props|bindable|inspect|host)\b)")
_CALLING = (b"use", b"transition", b"in", b"out", b"animate")
_WITH_SHORTHAND = (b"bind", b"class", b"style")
_NOWHERE = (0, 0)


class SvelteMarkup(Markup):
    def code(self, start: int, end: int, escape: Escape | None = None) -> None:
        self.injection.stand_in(_STORE.sub(b" ", self.host[start:end]), start, end, escape)

    def read(self, markup: bytes, styles: list[tuple[int, int]]) -> None:
        at = 0
        while part := _PART.search(markup, at):
            if part[0] == b"{":
                at = self._braces(part.start())
                continue
            tag, at = part[2], part.end()
            is_variable = tag[:1].isupper() or b"." in tag
            if is_variable:
                self.expression(*part.span(2))
            if part[1]:
                self.close_element(tag)
            else:
                at = self._element(tag, at, is_variable or tag in (b"svelte:self", b"svelte:component"))
        self.close_elements()

    def _element(self, tag: bytes, at: int, is_component: bool) -> int:
        """Read its attributes, and give the end of its opening tag."""
        bound: list[tuple[int, int]] = []
        while (part := _IN_TAG.search(self.host, at)) and not part[0].endswith(b">"):
            if part[0] == b"{":
                at = self._unnamed_attribute(part.start(), is_component)
            elif not part[1].startswith(b"let:"):
                self._attribute_name(part, is_component)
                at = self._attribute_value(part.end()) if part[2] else part.end()
            elif part[2]:  # let:item={{ name }}
                at = _closing_brace(self.host, part.end()) + 1
                bound.append((self.host.find(b"{", part.end()) + 1, at - 1))
            else:
                at = part.end()
                bound.append((part.start() + len(b"let:"), at))
        for names in bound:
            self.open_scope(*names)
        self.open_element(tag, len(bound), is_empty=part is None or part[0] == b"/>")
        return part.end() if part else len(self.host)

    def _unnamed_attribute(self, start: int, is_component: bool) -> int:
        end = _closing_brace(self.host, start) + 1
        name = self.host[start + 1 : end - 1].strip()
        if not re.fullmatch(rb"\w+", name):
            return self._braces(start)
        self.variable(name, start, end, lambda new: name + b"={" + new + b"}")  # short for name={name}
        if is_component:
            self.prop(name, start, end, lambda new: new + b"={" + name + b"}")
        return end

    def _attribute_name(self, attribute: re.Match[bytes], is_component: bool) -> None:
        parts = _DIRECTIVE.fullmatch(self.host, *attribute.span(1))
        assert parts is not None
        directive, name, start = parts[1], parts[2], parts.start(2)
        is_short = directive in _WITH_SHORTHAND and not attribute[2] and re.fullmatch(rb"\w+", name)
        if directive in _CALLING:
            self.expression(*parts.span(2))
        elif is_short:  # class:name is short for class:name={name}
            self.variable(name, start, parts.end(), lambda new: self.host[start : parts.end()] + b"={" + new + b"}")
        if is_component and directive in (None, b"bind"):
            self.prop(name, *parts.span(2), (lambda new: new + b"={" + name + b"}") if is_short else None)

    def _attribute_value(self, at: int) -> int:
        """Text with any number of expressions in it. Give its end."""
        quote = self.host[at : at + 1]
        is_quoted = quote in (b'"', b"'")
        stops = re.compile(rb"\{|" + (quote if is_quoted else rb"(?=\s|/?>)"))
        at += len(quote) if is_quoted else 0
        while (stop := stops.search(self.host, at)) and stop[0] == b"{":
            at = self._braces(stop.start())
        return stop.end() if stop else len(self.host)

    def _braces(self, start: int) -> int:
        """An expression, or a block's tag. Every block is a function body, so that its names hide outer ones."""
        end = _closing_brace(self.host, start)
        tag = _KEYWORD.match(self.host, start + 1, end)
        assert tag is not None
        keyword, value, bound, key = tag[1] or b"", tag.span(2), _NOWHERE, _NOWHERE
        if keyword in (b"#each", b"#await") and (parts := _BINDS.match(self.host, *value)):
            value, bound, key = parts.span(1), parts.span(2), parts.span(3)
        elif keyword in (b":then", b":catch"):
            value, bound = _NOWHERE, value
        elif keyword == b"#snippet" and (bracket := self.host.find(b"(", *value)) >= 0:
            self.wrapped(b"let ", value[0], bracket, b"\n")
            value, bound = _NOWHERE, (bracket + 1, value[1] - 1)
        if keyword.startswith((b":", b"/")):
            self.close_scopes(1)
        if keyword == b"@const":
            self.wrapped(b"const ", *value, b"\n")
        else:
            self.expression(*value)
        if keyword.startswith((b"#", b":")):
            self.open_scope(*bound)
            self.expression(*key)
        return end + 1


def _closing_brace(text: bytes, start: int) -> int:
    depth = 0
    for token in _BRACES.finditer(text, max(start, text.find(b"{", start))):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        if depth == 0:
            return token.start()
    return len(text)
