"""The part that one appearance of a name plays in JavaScript or TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.code import Code, enclosing, field, items
from discover.javascript import dynamic, grammar, jsdoc, members, modules, scopes
from discover.javascript.bindings import default_entry, export_of, source_of, specified
from discover.javascript.dynamic import mocks
from discover.javascript.expressions import REQUIRERS, context_of, expression, own_module, owner_of
from discover.javascript.interop import default_of
from discover.javascript.patterns import matched
from discover.language import Occurrence
from discover.values import DEFAULT, GLOBALS, Attr, Symbol, attribute_path

_PROSE = frozenset({"jsx_text", "regex_pattern", "hash_bang_line", "html_comment", "template_literal_type"})
_TAGS = frozenset({"jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"})
_PATHS = ("member_expression", "nested_identifier", "nested_type_identifier")


def occurrence(code: Code, start: int, end: int) -> Occurrence:
    node = code.at(start, end)
    here = Occurrence(code, node, start, end, "other")
    if node.type == "comment":
        return jsdoc.in_comment(here)
    if node.type == "string_fragment" and node.parent:
        return _in_string(here, node.parent)
    if node.type in _PROSE or node.type in grammar.STRINGS:
        return here._replace(kind="text")
    if node.parent is None or node.end_byte - node.start_byte != end - start:
        return here
    return _token(here, node)


def subclass_at(found: Occurrence) -> Symbol | None:
    heritage = enclosing(found.node, ("class_heritage", "extends_type_clause"))
    return owner_of(found.code, heritage.parent) if heritage and heritage.parent else None


def _in_string(here: Occurrence, string: Node) -> Occurrence:
    code = here.code
    name, text = code.text[here.start : here.end].decode(), grammar.literal(code, string)
    if text == name:
        found = _key(here, string) or dynamic.keyed(here, string)
        return found or here._replace(kind="text")
    call = string.parent.parent if string.parent and string.parent.type == "arguments" else None
    if grammar.callee(code, call) in ("eval", "window.eval", "setTimeout") and string == grammar.arguments(call)[0]:
        path = re.search(rb"(?:[\w$]+\.)*$", code.text[string.start_byte : here.start])
        head, *rest = f"{path[0].decode() if path else ''}{name}".split(".")
        reads = attribute_path(scopes.lookup(code, string, head), rest)
        return here._replace(kind="string", reads=reads, doubt="it is in a string that is run as code")
    if text and re.fullmatch(rf"[\w@./-]+:{re.escape(name)}", text):
        for module in modules.modules_named(code.repository, text.partition(":")[0])[-1:]:
            return here._replace(kind="string", reads=Attr(module, name), path_start=string.start_byte + 1)
    return here._replace(kind="text")


def _key(here: Occurrence, key: Node) -> Occurrence | None:
    """A name, plain or quoted, in the places where either may stand."""
    code, parent = here.code, key.parent
    assert parent is not None
    name = grammar.key_name(code, key)
    if parent.type in ("import_specifier", "export_specifier"):
        return _specifier(here, key, parent)
    if parent.type == "pair_pattern" and key == field(parent, "key") and parent.parent:
        target = field(parent, "value")
        bound = field(target, "left") or target
        declared = scopes.declared_by(code, bound) if bound else None
        feeds = declared and scopes.place_in(code, declared.scope, code.spelling(bound))
        reads = Attr(matched(code, parent.parent), name)
        return here._replace(kind="import" if feeds else "reference", reads=reads, feeds=feeds, entry=parent)
    member = members.declared_member(code, key)
    if member is None:
        return None
    binds = member.owner.child(name) if member.owner else None
    entry = member.entry if member.container else member.entry.parent
    found = here._replace(kind="definition" if binds else "key", binds=binds, entry=entry)
    if member.container is not None and member.container.type == "object":
        if mocked := mocks.factory_module(code, member.container):
            found = found._replace(kind="patch", reads=Attr(mocked[0], name), receiver=mocked[1])
        elif binds is None or len(binds.path) > 1:
            found = found._replace(reads=Attr(context_of(code, member.container), name))
    if key.type != "shorthand_property_identifier":
        return found
    variable = here._replace(kind="reference", reads=scopes.lookup(code, key, name, "value"), whole=key)
    if binds is not None and len(binds.path) == 1 and binds.in_repository:
        return variable._replace(kind="export", binds=binds, feeds=binds, entry=key, whole=None)
    return variable._replace(spell=f"{name}: {{}}", also=found._replace(spell=f"{{}}: {name}"))


def _specifier(here: Occurrence, key: Node, specifier: Node) -> Occurrence:
    code = here.code
    alias = field(specifier, "alias")
    bound = alias or key
    exported = export_of(code, bound)
    place = exported[0] if exported else scopes.lookup(code, bound, code.spelling(bound))
    if key == alias:
        return here._replace(kind="alias", binds=place, entry=specifier)
    kind = "export" if exported else "import"
    return here._replace(
        kind=kind, reads=specified(code, specifier), binds=None if alias else place, feeds=place, entry=specifier
    )


def _token(here: Occurrence, node: Node) -> Occurrence:
    code, parent = here.code, node.parent
    assert parent is not None
    name = code.spelling(node)
    if found := _key(here, node):
        return found
    if parent.type in _PATHS and node != parent.named_child(0):
        receiver = parent.named_child(0)
        return _read(here._replace(reads=Attr(expression(code, receiver), name), receiver=receiver), parent)
    if declared := scopes.declared_by(code, node):
        return _declaration(here, declared)
    if parent.type == "namespace_export":
        return here._replace(kind="module", binds=own_module(code).child(name))
    if node.type == "shorthand_property_identifier_pattern":  # `({ name } = value)`
        key = here._replace(kind="reference", reads=matched(code, node), spell=f"{{}}: {name}")
        variable = scopes.lookup(code, node, name, "value")
        return here._replace(kind="binding", binds=variable, spell=f"{name}: {{}}", also=key)
    is_label = parent.type in ("required_parameter", "optional_parameter") and node == field(parent, "name")
    is_intrinsic = parent.type in _TAGS and node.type == "identifier" and name[0].islower()
    if (
        node.type not in ("identifier", "type_identifier")
        or is_label
        or is_intrinsic
        or parent.type == "jsx_namespace_name"
    ):
        return here
    in_type = node.type == "type_identifier" or parent.type == "nested_type_identifier"
    place = scopes.lookup(code, node, name, "type" if in_type else "" if parent.type == "export_statement" else "value")
    is_assigned = parent.type.endswith("assignment_expression") and node == field(parent, "left")
    if is_assigned or parent.type == "update_expression":
        return here._replace(
            kind="definition" if place.parent == GLOBALS and parent.type == "assignment_expression" else "binding",
            binds=place,
        )
    return _read(here._replace(reads=place), node)


def _declaration(here: Occurrence, declared: scopes.Declared) -> Occurrence:
    code, node, construct = declared[:3]
    place = scopes.place_in(code, declared.scope, code.spelling(node))
    here = here._replace(binds=place)
    if construct.type == "import_clause" and (source := source_of(code, construct)):
        return here._replace(kind="import", reads=default_of(code.repository, source), feeds=place, entry=node)
    if node.type == "shorthand_property_identifier_pattern":
        entry = node.parent if node.parent and node.parent.type == "object_assignment_pattern" else node
        return here._replace(kind="import", reads=matched(code, node), feeds=place, entry=entry)
    if (pair := enclosing(node, ("pair_pattern", construct.type))) and pair != construct:
        return here._replace(kind="alias", entry=pair)
    value = field(construct, "value") if construct.type == "variable_declarator" else None
    if REQUIRERS.fullmatch(grammar.callee(code, value)) or construct.type == "import_require_clause":
        reads = expression(code, value) if value else default_of(code.repository, source_of(code, construct) or GLOBALS)
        return here._replace(kind="import", reads=reads, feeds=place, entry=construct)
    if construct.type in scopes.IMPORTS:
        return here._replace(kind="module")
    if member := members.parameter_property(code, declared):
        doubt = "it is declared as a constructor parameter"
        return here._replace(kind="parameter", also=here._replace(kind="definition", binds=member, doubt=doubt))
    if declared.scope == construct and node == field(construct, "name"):
        return here._replace(kind="binding")
    return here._replace(
        kind="parameter" if "parameter" in construct.type or node == field(construct, "parameter") else "definition"
    )


def _read(here: Occurrence, whole: Node) -> Occurrence:
    code = here.code
    here = here._replace(kind="reference", whole=whole)
    held = grammar.wrapped(whole)
    outer = held.parent
    assert outer is not None
    if outer.type in ("call_expression", "new_expression") and held == (
        field(outer, "function") or field(outer, "constructor")
    ):
        return here._replace(kind="call")
    if outer.type in _TAGS:
        return here._replace(kind="tag")
    if here.node.type == "type_identifier" or outer.type == "type_query":
        return here._replace(kind="annotation")
    if outer.type == "assignment_expression" and held == field(outer, "left"):
        return here._replace(kind="assignment", whole=None)
    if entry := default_entry(code, whole):
        return here._replace(feeds=own_module(code).child(DEFAULT), entry=entry)
    feeds, entry = _receiving(code, outer)
    if feeds is not None and len(feeds.path) == 1:
        return here._replace(feeds=feeds, entry=entry)
    return here._replace(kind={"arguments": "argument", "decorator": "decorator"}.get(outer.type, "reference"))


def _receiving(code: Code, outer: Node) -> tuple[Symbol | None, Node | None]:
    """The place that a declarator, an assignment or a pair gives its value to, and the entry that does so."""
    if outer.type in ("variable_declarator", "import_alias"):
        name = items(outer)[0]
        declared = scopes.declared_by(code, name)
        return (scopes.place_in(code, declared.scope, code.spelling(name)), outer) if declared else (None, None)
    left = field(outer, "left") if outer.type == "assignment_expression" else None
    key = field(outer, "key") if outer.type == "pair" else field(left, "property") or field(left, "index")
    member = members.declared_member(code, key) if key is not None else None
    if member is None or member.owner is None:
        return None, None
    return member.owner.child(grammar.key_name(code, key)), outer if member.container else outer.parent


_DEFAULT_READERS = re.compile(
    rb"\bimport\s+(?:type\s+)?([\w$]+)\s*(?:,|from\b|=\s*require)|\b(?:var|let|const|,)\s+([\w$]+)\s*=\s*require\s*\("
    rb"|[.{,]\s*(default)\b"
)


def unnamed(code: Code) -> Iterator[Occurrence]:
    yield from dynamic.computed(code)
    for match in _DEFAULT_READERS.finditer(code.text):
        found = occurrence(code, *match.span(match.lastindex or 0))
        if found.reads is not None:
            yield found
    for match in re.finditer(rb"""\brequire\s*\(\s*["'][^"']*["']\s*\)(?=\s*\()""", code.text):
        call = code.at(*match.span())
        if call.type == "call_expression":  # `require("./it")(...)` calls the module's whole export
            yield Occurrence(code, call, *match.span(), "call", expression(code, call), whole=call)
