"""Vue and Svelte components as one script: their script blocks, then their markup's expressions."""

from __future__ import annotations

import re
from collections.abc import Callable

from discover.syntax.injections import Injection

_BLOCK = re.compile(rb"""<!--.*?-->|<(script|style)\b((?:"[^"]*"|'[^']*'|[^>"'])*)>(.*?)</\1\s*>""", re.DOTALL)
_VUE_MARKUP = re.compile(rb"""\{\{(.*?)\}\}|<(/?)([\w.-]+)((?:"[^"]*"|'[^']*'|[^>"'])*)>""", re.DOTALL)
_VUE_ATTRIBUTE = re.compile(rb"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_SVELTE_MARKUP = re.compile(rb"\{|</?([A-Z][\w.]*)|\s(?:use|transition|in|out|animate):([\w.]+)|<[a-z]|>")


def component(text: bytes, is_vue: bool) -> Injection:
    injection = Injection(text)
    markup = bytearray(text)
    sees_script = not is_vue
    for block in _BLOCK.finditer(text):
        markup[block.start() : block.end()] = b" " * len(block[0])
        if block[1] == b"script":
            (injection.copy if is_vue else _svelte_code(injection))(*block.span(3))
            injection.glue(b"\n;")
            sees_script = sees_script or re.search(rb"\bsetup\b", block[2]) is not None
    # Without `setup`, a Vue template reads the component's own properties, not the script's names.
    if sees_script:
        (_vue if is_vue else _svelte)(injection, bytes(markup))
    return injection


def _around(injection: Injection, before: bytes, copy: Callable[[], None], after: bytes) -> None:
    injection.glue(b"\n;" + before)
    copy()
    injection.glue(after)


def _pascal(name: bytes) -> bytes:
    return b"".join(part[:1].upper() + part[1:] for part in name.split(b"-"))


def _kebab(name: bytes) -> bytes:
    return re.sub(rb"(?<!^)(?=[A-Z])", b"-", name).lower()


def _vue(injection: Injection, markup: bytes) -> None:
    open_scopes: list[tuple[bytes, int]] = []  # each open element, and how many scopes it began
    for match in _VUE_MARKUP.finditer(markup):
        if match[1] is not None:
            _statement(injection, *match.span(1))
            continue
        tag, scopes = match[3], 0
        if b"-" in tag:
            injection.glue(b"\n;(")
            injection.stand_in(_pascal(tag), *match.span(3), _kebab)
            injection.glue(b")")
        elif tag[:1].isupper():
            _statement(injection, *match.span(3))
        if not match[2]:
            attributes = _VUE_ATTRIBUTE.finditer(markup, *match.span(4))
            # `v-for` binds its names for the element's other attributes, and a slot only for its children.
            order = sorted(attributes, key=lambda one: (one[1] != b"v-for", one[1].startswith((b"v-slot", b"#"))))
            scopes = sum(_vue_attribute(injection, attribute) for attribute in order)
            open_scopes.append((tag, scopes))
        if (match[2] or match[4].endswith(b"/") or tag in _VOID) and any(name == tag for name, _ in open_scopes):
            while True:
                name, count = open_scopes.pop()
                injection.glue(b"\n})" * count)
                if name == tag:
                    break
    injection.glue(b"\n})" * sum(count for _, count in open_scopes))


def _statement(injection: Injection, start: int, end: int, escape: Callable[[bytes], bytes] | None = None) -> None:
    if injection.host[start:end].strip():
        injection.glue(b"\n;(")
        injection.copy(start, end, escape)
        injection.glue(b"\n)")


def _open_scope(injection: Injection, start: int, end: int) -> None:
    injection.glue(b"\n;((")
    injection.copy(start, end)
    injection.glue(b") => {")


def _vue_attribute(injection: Injection, attribute: re.Match[bytes]) -> bool:
    """Add the attribute's code, and say whether it began a scope."""
    name = attribute[1]
    if attribute.lastindex == 1:
        if re.fullmatch(rb":\w+", name):  # short for :name="name"
            injection.glue(b"\n;(")
            injection.stand_in(name[1:], *attribute.span(1), lambda new: name + b'="' + new + b'"')
            injection.glue(b")")
        return False
    start, end = attribute.span(attribute.lastindex or 0)
    quote = injection.host[start - 1 : start]

    def escape(new: bytes) -> bytes:
        return new.replace(quote, b"'" if quote == b'"' else b'"') if quote in b"\"'" else new

    if name == b"v-for" and (
        loop := re.compile(rb"\s*\(?(.*?)\)?\s+(?:in|of)\s+(.*)", re.DOTALL).match(injection.host, start, end)
    ):
        _statement(injection, *loop.span(2), escape)
        _open_scope(injection, *loop.span(1))
        return True
    if name.startswith((b"v-slot", b"#", b"slot-scope")):
        _open_scope(injection, start, end)
        return True
    if name.startswith((b"@", b"v-on:")):
        injection.glue(b"\n;{")
        injection.copy(start, end, escape)
        injection.glue(b"\n}")
    elif name.startswith((b":", b"v-", b".")):
        _statement(injection, start, end, escape)
    return False


def _svelte_code(injection: Injection) -> Callable[[int, int], None]:
    def copy(start: int, end: int) -> None:
        at = len(injection.text)
        injection.copy(start, end)
        # `$name` subscribes to the store `name`.
        stores = rb"(?<![\w$.])\$(?=[A-Za-z_])(?!(?:state|derived|effect|props|bindable|inspect|host)\b)"
        injection.text[at:] = re.sub(stores, b" ", bytes(injection.text[at:]))

    return copy


def _closing_brace(markup: bytes, start: int) -> int:
    depth = 0
    for token in re.compile(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}]""").finditer(markup, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 0:
            return token.start()
    return len(markup)


def _svelte(injection: Injection, markup: bytes) -> None:
    at, in_tag = 0, False
    while match := _SVELTE_MARKUP.search(markup, at):
        at = match.end()
        if match[0] == b"{":
            end = _closing_brace(markup, match.start())
            name = markup[at:end]
            if in_tag and markup[match.start() - 1 : match.start()].isspace() and re.fullmatch(rb"\w+", name):
                injection.glue(b"\n;(")  # short for name={name}
                injection.stand_in(name, match.start(), end + 1, lambda new, name=name: name + b"={" + new + b"}")  # type: ignore[misc]
                injection.glue(b")")
            else:
                _svelte_tag(injection, at, end)
            at = end + 1
            continue
        if match.lastindex and (match[1] or in_tag):
            _statement(injection, *match.span(match.lastindex))
        in_tag = match[0] != b">" and (in_tag or match[0].startswith(b"<"))


_SVELTE_TAG = re.compile(rb"\s*([#:/@]\w+(?:\s+if\b)?|\.\.\.)?\s*(.*?)\s*$", re.DOTALL)
_SVELTE_BINDS = re.compile(rb"(.*?)\s+(?:as|then|catch)\b\s*(.*?)\s*(\(.*\))?$", re.DOTALL)


def _svelte_tag(injection: Injection, start: int, end: int) -> None:
    """Every block is a function body, so that the names it binds hide outer ones."""
    tag = _SVELTE_TAG.match(injection.host, start, end)
    assert tag is not None
    keyword, copy = tag[1] or b"", _svelte_code(injection)
    value, bound, key = tag.span(2), (0, 0), (0, 0)
    if keyword in (b"#each", b"#await") and (parts := _SVELTE_BINDS.match(injection.host, *value)):
        value, bound, key = parts.span(1), parts.span(2), parts.span(3)
    elif keyword in (b":then", b":catch"):
        value, bound = bound, value
    elif keyword == b"#snippet":
        value, bound = bound, (injection.host.find(b"(", *value) + 1, value[1] - 1)
    if keyword[:1] in (b":", b"/"):
        injection.glue(b"\n})")
    if value[0] < value[1]:
        _around(
            injection,
            *(
                (b"const ", lambda: copy(*value), b"\n")
                if keyword == b"@const"
                else (b"(", lambda: copy(*value), b"\n)")
            ),
        )
    if keyword[:1] in (b"#", b":"):
        _open_scope(injection, *bound)
        _statement(injection, *key)
