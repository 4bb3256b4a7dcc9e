"""The part that one appearance of a name plays in JavaScript or TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import dynamic, grammar, jsdoc, members, modules, scopes
from discover.javascript.bindings import default_entry, export_of, specified, specifier_of
from discover.javascript.dynamic import mocks
from discover.javascript.expressions import REQUIRERS, context_of, expression, owner_of
from discover.javascript.interop import default_of, required
from discover.javascript.patterns import matched
from discover.model.expressions import Attr, attribute_path
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.symbols import DEFAULT, GLOBALS, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_PROSE = frozenset({"jsx_text", "regex_pattern", "hash_bang_line", "html_comment", "template_literal_type"})
_TAGS = frozenset({"jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"})
_PATHS = ("member_expression", "nested_identifier", "nested_type_identifier")


def occurrence(file: ParsedFile, start: int, end: int) -> Occurrence:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.UNKNOWN)
    if node.type == "comment":
        return jsdoc.in_comment(here)
    if node.type == "string_fragment" and node.parent:
        return _in_string(here, node.parent)
    if node.type in _PROSE or node.type in grammar.STRINGS:
        return here._replace(role=Role.TEXT)
    if node.parent is None or node.end_byte - node.start_byte != end - start:
        return here
    return _token(here, node)


def subclass_at(occurrence: Occurrence) -> Symbol | None:
    heritage = enclosing(occurrence.node, ("class_heritage", "extends_type_clause"))
    return owner_of(occurrence.file, heritage.parent) if heritage and heritage.parent else None


def _in_string(here: Occurrence, string: Node) -> Occurrence:
    file = here.file
    name, text = file.text[here.start : here.end].decode(), grammar.literal(file, string)
    if text == name:
        found = _key(here, string) or dynamic.keyed(here, string)
        return found or here._replace(role=Role.TEXT)
    call = string.parent.parent if string.parent and string.parent.type == "arguments" else None
    if grammar.callee(file, call) in ("eval", "window.eval", "setTimeout") and string == grammar.arguments(call)[0]:
        path = re.search(rb"(?:[\w$]+\.)*$", file.text[string.start_byte : here.start])
        head, *rest = f"{path[0].decode() if path else ''}{name}".split(".")
        reads = attribute_path(scopes.lookup(file, string, head), rest)
        return here._replace(
            role=Role.STRING, reads=reads, doubt=Doubt(Cause.STRING, "it is in a string that is run as code")
        )
    if text and re.fullmatch(rf"[\w@./-]+:{re.escape(name)}", text):
        for module in modules.modules_named(file.project, text.partition(":")[0])[-1:]:
            return here._replace(role=Role.STRING, reads=Attr(module, name), path_start=string.start_byte + 1)
    return here._replace(role=Role.TEXT)


def _key(here: Occurrence, key: Node) -> Occurrence | None:
    """A name, plain or quoted, in the places where either may stand."""
    file, parent = here.file, key.parent
    assert parent is not None
    name = grammar.key_name(file, key)
    if parent.type in ("import_specifier", "export_specifier"):
        return _specifier(here, key, parent)
    if parent.type == "pair_pattern" and key == field(parent, "key") and parent.parent:
        target = field(parent, "value")
        bound = field(target, "left") or target
        declared = scopes.declared_by(file, bound) if bound else None
        assigned_to = declared and scopes.place_in(file, declared.scope, file.spelling(bound))
        reads = Attr(matched(file, parent.parent), name)
        return here._replace(
            role=Role.IMPORT if assigned_to else Role.REFERENCE, reads=reads, assigned_to=assigned_to, entry=parent
        )
    member = members.declared_member(file, key)
    if member is None:
        return None
    binds = member.owner.child(name) if member.owner else None
    entry = member.entry if member.container else member.entry.parent
    found = here._replace(role=Role.DEFINITION if binds else Role.KEY, binds=binds, entry=entry)
    if member.container is not None and member.container.type == "object":
        if mocked := mocks.factory_module(file, member.container):
            found = found._replace(role=Role.PATCH, reads=Attr(mocked[0], name), receiver=mocked[1])
        elif binds is None or len(binds.path) > 1:
            found = found._replace(reads=Attr(context_of(file, member.container), name))
    if key.type != "shorthand_property_identifier":
        return found
    variable = here._replace(role=Role.REFERENCE, reads=scopes.lookup(file, key, name, "value"), whole=key)
    if binds is not None and len(binds.path) == 1 and binds.is_readable:
        return variable._replace(role=Role.EXPORT, binds=binds, assigned_to=binds, entry=key, whole=None)
    return variable._replace(spell=f"{name}: {{}}", also=found._replace(spell=f"{{}}: {name}"))


def _specifier(here: Occurrence, key: Node, specifier: Node) -> Occurrence:
    file = here.file
    alias = field(specifier, "alias")
    bound = alias or key
    exported = export_of(file, bound)
    place = exported[0] if exported else scopes.lookup(file, bound, file.spelling(bound))
    if key == alias:
        return here._replace(role=Role.ALIAS, binds=place, entry=specifier)
    role = Role.EXPORT if exported else Role.IMPORT
    return here._replace(
        role=role, reads=specified(file, specifier), binds=None if alias else place, assigned_to=place, entry=specifier
    )


def _token(here: Occurrence, node: Node) -> Occurrence:
    file, parent = here.file, node.parent
    assert parent is not None
    name = file.spelling(node)
    if found := _key(here, node):
        return found
    if parent.type in _PATHS and node != parent.named_child(0):
        receiver = parent.named_child(0)
        return _read(here._replace(reads=Attr(expression(file, receiver), name), receiver=receiver), parent)
    if declared := scopes.declared_by(file, node):
        return _declaration(here, declared)
    if parent.type == "namespace_export":
        return here._replace(role=Role.MODULE, binds=file.module.child(name))
    if node.type == "shorthand_property_identifier_pattern":  # `({ name } = value)`
        key = here._replace(role=Role.REFERENCE, reads=matched(file, node), spell=f"{{}}: {name}")
        variable = scopes.lookup(file, node, name, "value")
        return here._replace(role=Role.BINDING, binds=variable, spell=f"{name}: {{}}", also=key)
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
    place = scopes.lookup(file, node, name, "type" if in_type else "" if parent.type == "export_statement" else "value")
    is_assigned = parent.type.endswith("assignment_expression") and node == field(parent, "left")
    if is_assigned or parent.type == "update_expression":
        return here._replace(
            role=Role.DEFINITION
            if place.parent == GLOBALS and parent.type == "assignment_expression"
            else Role.BINDING,
            binds=place,
        )
    return _read(here._replace(reads=place), node)


def _declaration(here: Occurrence, declared: scopes.Declared) -> Occurrence:
    file, node, construct = declared[:3]
    place = scopes.place_in(file, declared.scope, file.spelling(node))
    here = here._replace(binds=place)
    if construct.type == "import_clause" and (specifier := specifier_of(file, construct)):
        return here._replace(role=Role.IMPORT, reads=default_of(file, specifier), assigned_to=place, entry=node)
    if node.type == "shorthand_property_identifier_pattern":
        entry = node.parent if node.parent and node.parent.type == "object_assignment_pattern" else node
        return here._replace(role=Role.IMPORT, reads=matched(file, node), assigned_to=place, entry=entry)
    if (pair := enclosing(node, ("pair_pattern", construct.type))) and pair != construct:
        return here._replace(role=Role.ALIAS, entry=pair)
    value = field(construct, "value") if construct.type == "variable_declarator" else None
    if REQUIRERS.fullmatch(grammar.callee(file, value)) or construct.type == "import_require_clause":
        reads = expression(file, value) if value else required(file, specifier_of(file, construct) or "")
        return here._replace(role=Role.IMPORT, reads=reads, assigned_to=place, entry=construct)
    if construct.type in scopes.IMPORTS:
        return here._replace(role=Role.MODULE)
    if member := members.parameter_property(file, declared):
        doubt = Doubt(Cause.CONVENTION, "it is declared as a constructor parameter")
        return here._replace(role=Role.PARAMETER, also=here._replace(role=Role.DEFINITION, binds=member, doubt=doubt))
    if declared.scope == construct and node == field(construct, "name"):
        return here._replace(role=Role.BINDING)
    return here._replace(
        role=Role.PARAMETER
        if "parameter" in construct.type or node == field(construct, "parameter")
        else Role.DEFINITION
    )


def _read(here: Occurrence, whole: Node) -> Occurrence:
    file = here.file
    here = here._replace(role=Role.REFERENCE, whole=whole)
    held = grammar.wrapped(whole)
    outer = held.parent
    assert outer is not None
    if outer.type in ("call_expression", "new_expression") and held == (
        field(outer, "function") or field(outer, "constructor")
    ):
        return here._replace(role=Role.CALL)
    if outer.type in _TAGS:
        return here._replace(role=Role.TAG)
    if here.node.type == "type_identifier" or outer.type == "type_query":
        return here._replace(role=Role.ANNOTATION)
    if outer.type == "assignment_expression" and held == field(outer, "left"):
        return here._replace(role=Role.ASSIGNMENT, whole=None)
    if entry := default_entry(file, whole):
        return here._replace(assigned_to=file.module.child(DEFAULT), entry=entry)
    assigned_to, entry = _receiving(file, outer)
    if assigned_to is not None and len(assigned_to.path) == 1:
        return here._replace(assigned_to=assigned_to, entry=entry)
    return here._replace(role={"arguments": Role.ARGUMENT, "decorator": Role.DECORATOR}.get(outer.type, Role.REFERENCE))


def _receiving(file: ParsedFile, outer: Node) -> tuple[Symbol | None, Node | None]:
    """The place that a declarator, an assignment or a pair gives its value to, and the entry that does so."""
    if outer.type in ("variable_declarator", "import_alias"):
        name = items(outer)[0]
        declared = scopes.declared_by(file, name)
        return (scopes.place_in(file, declared.scope, file.spelling(name)), outer) if declared else (None, None)
    left = field(outer, "left") if outer.type == "assignment_expression" else None
    key = field(outer, "key") if outer.type == "pair" else field(left, "property") or field(left, "index")
    member = members.declared_member(file, key) if key is not None else None
    if member is None or member.owner is None:
        return None, None
    return member.owner.child(grammar.key_name(file, key)), outer if member.container else outer.parent


_DEFAULT_READERS = re.compile(
    rb"\bimport\s+(?:type\s+)?([\w$]+)\s*(?:,|from\b|=\s*require)|\b(?:var|let|const|,)\s+([\w$]+)\s*=\s*require\s*\("
    rb"|[.{,]\s*(default)\b"
)


def unnamed(file: ParsedFile) -> Iterator[Occurrence]:
    yield from dynamic.computed(file)
    for match in _DEFAULT_READERS.finditer(file.text):
        found = occurrence(file, *match.span(match.lastindex or 0))
        if found.reads is not None:
            yield found
    for match in re.finditer(rb"""\brequire\s*\(\s*["'][^"']*["']\s*\)(?=\s*\()""", file.text):
        call = file.at(*match.span())
        if call.type == "call_expression":  # `require("./it")(...)` calls the module's whole export
            yield Occurrence(file, call, *match.span(), Role.CALL, expression(file, call), whole=call)
