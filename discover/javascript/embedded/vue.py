"""The code in a Vue template, and in the `v-bind()` of its styles."""

from __future__ import annotations

import re

from discover.javascript.embedded.markup import ATTRIBUTES, Markup, camel, kebab, pascal
from discover.javascript.template_labels import OPTIONS_TEMPLATE, SETUP_TEMPLATE
from discover.regexes import regex
from discover.syntax.injections import Escape

_PART = regex(rb"\{\{(.*?)\}\}|<(/?)([\w.-]+)(" + ATTRIBUTES + rb")>", re.DOTALL)
_ATTRIBUTE = regex(rb"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?""")
_LOOP = regex(rb"\s*\(?(.*?)\)?\s+(?:in|of)\s+(.*)", re.DOTALL)
_PROP = regex(rb"(:|\.|v-bind:|v-model:|(?!v-))(\w[\w-]*)((?:\.\w+)*)")
_DIRECTIVE = regex(rb"v-[\w-]+")
_COMPUTED_ARGUMENT = regex(rb"\[(.+)\]")
_STYLE_BINDING = regex(rb"""/\*.*?\*/|v-bind\s*\(\s*(?:"([^"]*)"|'([^']*)'|((?:[^()]|\([^()]*\))*))\s*\)""", re.DOTALL)
_SLOTS = (b"v-slot", b"#", b"slot-scope")
_NATIVE_TAGS = b"""
a abbr address animate area article aside audio b base bdi bdo blockquote body br button canvas caption circle cite code
col colgroup component data datalist dd defs del desc details dfn dialog div dl dt ellipse em embed fieldset figcaption
figure filter footer form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input ins kbd label legend
li line link main map mark marker mask math menu mesh meta metadata meter nav noscript object ol optgroup option output
p param path pattern picture polygon polyline pre progress q rect rp rt ruby s samp section select set slot small source
span stop strong sub summary sup svg switch symbol table tbody td template text textarea tfoot th thead time title tr
track tspan u ul use var video view wbr
""".split()


class VueMarkup(Markup):
    def __init__(self, host: bytes, is_setup: bool) -> None:
        super().__init__(host)
        self.is_setup = is_setup

    def read(self, markup: bytes, styles: list[tuple[int, int]]) -> None:
        self.injection.glue(b"\n;" + (SETUP_TEMPLATE if self.is_setup else OPTIONS_TEMPLATE))
        at = 0
        while part := _PART.search(markup, at):
            at = part.end()
            if part[1] is not None:
                self.expression(*part.span(1))
            elif part[2]:
                self.close_element(part[3])
                self._tag(*part.span(3))
            elif re.search(rb"\sv-pre\b", part[4]):  # what it holds is shown as it is
                at = max(at, markup.find(b"</" + part[3], at))
            else:
                self._element(part)
        self.close_elements()
        for binding in (binding for style in styles for binding in _STYLE_BINDING.finditer(self.host, *style)):
            if binding.lastindex:
                self.expression(*binding.span(binding.lastindex))
        self.injection.glue(b"\n}")

    def _element(self, opening: re.Match[bytes]) -> None:
        self._tag(*opening.span(3))
        attributes = list(_ATTRIBUTE.finditer(self.host, *opening.span(4)))
        # `v-for` binds its names for the element's other attributes, and a slot only for its children.
        attributes.sort(key=lambda attribute: (attribute[1] != b"v-for", attribute[1].startswith(_SLOTS)))
        scopes = 0
        for attribute in attributes:
            self._attribute_name(attribute, is_component=opening[3] not in _NATIVE_TAGS or opening[3] == b"component")
            if attribute.lastindex != 1 and self._attribute_value(attribute):
                scopes += 1
        self.open_element(opening[3], scopes, is_empty=opening[4].endswith(b"/"))

    def _tag(self, start: int, end: int) -> None:
        """`<login-box>` is the first of `loginBox` and `LoginBox` that the script has."""
        tag = self.host[start:end]
        if not self.is_setup or tag in _NATIVE_TAGS:
            return
        head, dot, _ = tag.partition(b".")
        name = next((name for name in (camel(head), pascal(head)) if name in self.script_words), pascal(head))
        if name == head or (dot and b"-" not in head):
            self.expression(start, end)
        else:
            self.variable(name, start, start + len(head), _as_tag)

    def _attribute_name(self, attribute: re.Match[bytes], is_component: bool) -> None:
        span = attribute.span(1)
        if argument := _COMPUTED_ARGUMENT.search(self.host, *span):  # :[key]="value"
            self.expression(*argument.span(1))
        directive = _DIRECTIVE.match(self.host, *span)
        if directive and self.is_setup and camel(directive[0]) in self.script_words:  # v-focus is vFocus
            self.variable(camel(directive[0]), *directive.span(), kebab)
        prop = _PROP.fullmatch(self.host, *span)
        if prop is None:
            return
        name, start, modifiers = camel(prop[2]), prop.start(2), prop[3]
        spelled = kebab if b"-" in prop[2] else bytes
        if attribute.lastindex == 1 and prop[1]:  # :name is short for :name="name"
            self.variable(name, start, prop.end(), lambda new: prop[2] + modifiers + b'="' + new + b'"')
            if is_component:
                self.prop(name, start, prop.end(), lambda new: spelled(new) + modifiers + b'="' + name + b'"')
        elif is_component:
            self.prop(name, *prop.span(2), spelled)

    def _attribute_value(self, attribute: re.Match[bytes]) -> bool:
        """Whether it began a scope."""
        name, (start, end) = attribute[1], attribute.span(attribute.lastindex or 0)
        escape = _inside(self.host[start - 1 : start])
        if name == b"v-for" and (loop := _LOOP.match(self.host, start, end)):
            self.expression(*loop.span(2), escape)
            self.open_scope(*loop.span(1))
            return True
        if name.startswith(_SLOTS):
            self.open_scope(start, end)
            return True
        names_variable = name == b"ref" and self.is_setup and self.host[start:end] in self.script_words
        if name.startswith((b"@", b"v-on:")):
            self.wrapped(b"{", start, end, b"\n}", escape)
        elif name.startswith((b":", b"v-", b".")) or (names_variable and b"useTemplateRef" not in self.script_words):
            self.expression(start, end, escape)
        return False


def _as_tag(name: bytes) -> bytes:
    """`Button` keeps its capital, or it would be HTML's own."""
    return kebab(name) if b"-" in kebab(name) and re.fullmatch(rb"\w+", name) else name


def _inside(quote: bytes) -> Escape | None:
    other = {b'"': b"'", b"'": b'"'}.get(quote)
    return None if other is None else lambda code: code.replace(quote, other)
