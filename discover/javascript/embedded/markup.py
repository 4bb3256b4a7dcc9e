"""Writing a component's markup as statements, whose scopes nest as its elements do."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from discover.regexes import regex
from discover.syntax.injections import Escape, Injection

ATTRIBUTES = rb"""(?:"[^"]*"|'[^']*'|[^>"'])*"""

_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_WORD = regex(rb"[\w$]+(?:-[\w$]+)*")


def camel(name: bytes) -> bytes:
    return re.sub(rb"-(\w)", lambda dash: dash[1].upper(), name)


def pascal(name: bytes) -> bytes:
    return name[:1].upper() + camel(name[1:])


def kebab(name: bytes) -> bytes:
    return re.sub(rb"(?<!^)(?=[A-Z])", b"-", name).lower()


class Markup(ABC):
    def __init__(self, host: bytes) -> None:
        self.host = host
        self.injection = Injection(host)
        self.script_words: set[bytes] = set()
        self._elements: list[tuple[bytes, int]] = []  # each that is open, and how many scopes it began

    @abstractmethod
    def read(self, markup: bytes, styles: list[tuple[int, int]]) -> None:
        """`markup` is the file with its scripts, styles and comments blanked."""

    def code(self, start: int, end: int, escape: Escape | None = None) -> None:
        self.injection.copy(start, end, escape)

    def script(self, start: int, end: int) -> None:
        self.script_words.update(re.findall(rb"[\w$]+", self.host[start:end]))
        self.code(start, end)
        self.injection.glue(b"\n;")

    def wrapped(self, before: bytes, start: int, end: int, after: bytes, escape: Escape | None = None) -> None:
        self.injection.glue(b"\n;" + before)
        self.code(start, end, escape)
        self.injection.glue(after)

    def expression(self, start: int, end: int, escape: Escape | None = None) -> None:
        if self.host[start:end].strip():
            self.wrapped(b"(", start, end, b"\n)", escape)

    def variable(self, name: bytes, start: int, end: int, escape: Escape) -> None:
        """A name that the markup reads under another spelling."""
        self.injection.glue(b"\n;(")
        self.injection.stand_in(name, start, end, escape)
        self.injection.glue(b")")

    def prop(self, name: bytes, start: int, end: int, escape: Escape | None = None) -> None:
        """A component's attribute is the key of an object that is lost from sight, as one that is thrown would be."""
        if re.fullmatch(rb"[A-Za-z_$][\w$]*", name):
            self.injection.glue(b"\n;throw { ")
            self.injection.stand_in(name, start, end, escape)
            self.injection.glue(b": this }")

    def unread(self, start: int, end: int) -> None:
        """Code in a language such as Pug, where any word may be any of the names that it can spell."""
        self.injection.glue(b"\n/*")
        first = len(self.injection.text)
        for word in _WORD.finditer(self.host, start, end):
            self.injection.glue(b" ")
            self.injection.copy(*word.span())
            for name in sorted({camel(word[0]), pascal(word[0])}) if b"-" in word[0] else ():
                self.injection.glue(b" ")
                self.injection.stand_in(name, *word.span(), kebab)
        self.injection.unread.append((first, len(self.injection.text)))
        self.injection.glue(b" */")

    def open_scope(self, start: int, end: int) -> None:
        """The bytes are the names or patterns that it binds."""
        self.wrapped(b"((", start, end, b") => {")

    def close_scopes(self, count: int) -> None:
        self.injection.glue(b"\n})" * count)

    def open_element(self, tag: bytes, scopes: int, is_empty: bool) -> None:
        self._elements.append((tag, scopes))
        if is_empty or tag in _VOID:
            self.close_element(tag)

    def close_element(self, tag: bytes) -> None:
        """With those inside it that have no closing tag."""
        if depths := [depth for depth, (name, _) in enumerate(self._elements) if name == tag]:
            self.close_elements(depths[-1])

    def close_elements(self, depth: int = 0) -> None:
        self.close_scopes(sum(scopes for _, scopes in self._elements[depth:]))
        del self._elements[depth:]
