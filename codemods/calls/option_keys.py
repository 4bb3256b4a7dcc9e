"""In JS a key of an options object is a keyword, and a function that destructures others ignores it without a word."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_PLAIN_VALUES = ("string", "template_string", "number", "true", "false")
_NOT_NAMED = ("spread_element", "rest_pattern", "computed_property_name")


def why_ignored(resolver: Resolver, file: ParsedFile, call: Call, old: Symbol, new: Symbol) -> str | None:
    for position, argument in enumerate(() if call.has_spread else call.arguments):
        was, now = (_keys_taken(resolver, function, position) for function in (old, new))
        if not now:
            continue
        if argument.value.type in _PLAIN_VALUES and not was:
            return f"{new.name} takes an object as argument {position + 1}"
        given = [key_of(file, entry) for entry in items(argument.value)] if argument.value.type == "object" else []
        if lost := next((key for key in given if key in was and key not in now), None):
            return f"{new.name} does not take the key `{lost}`"
    return None


def _keys_taken(resolver: Resolver, function: Symbol, position: int) -> list[str]:
    """None unless the parameter is a pattern that names all that it takes."""
    bindings = definitions(resolver, function)
    if len(bindings) != 1:
        return []
    file, declaration = bindings[0].file, bindings[0].declaration
    parameters = items(field(field(declaration, "value") or declaration, "parameters"))
    if position >= len(parameters):
        return []
    parameter = parameters[position]
    pattern = field(parameter, "pattern") or field(parameter, "left") or parameter
    keys = [key_of(file, entry) for entry in items(pattern)] if pattern.type == "object_pattern" else []
    return keys if all(keys) else []


def key_of(file: ParsedFile, entry: Node) -> str:
    """Empty for a spread, a rest and a computed key."""
    key = field(entry, "key") or field(entry, "name") or field(entry, "left") or entry
    is_computed = entry.parent is not None and entry.parent.type == "dictionary" and key.type != "string"
    return "" if key.type in _NOT_NAMED or is_computed else file.spelling(key).strip("\"'")
