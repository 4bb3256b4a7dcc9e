"""The part that one appearance of a name plays in JavaScript or TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.javascript import dynamic, grammar, keys, loaders, members, paths, props, roles, scopes
from discover.javascript.clauses import imported
from discover.javascript.declarations import IMPORTS, PARAMETERS, Declaration, declared_by
from discover.javascript.dynamic import mocks
from discover.javascript.embedded import jsdoc
from discover.javascript.expressions import expression
from discover.javascript.owners import owner_of
from discover.javascript.patterns import received
from discover.javascript.shapes import HERITAGE
from discover.javascript.strings import in_string
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Attr
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.symbols import GLOBALS, Symbol
from discover.syntax.nodes import climb, enclosing, field
from discover.syntax.parsed_file import Form, ParsedFile

_PROSE = grammar.STRINGS | {"jsx_text", "regex_pattern", "hash_bang_line", "html_comment", "template_literal_type"}
_VARIABLES = ("identifier", "type_identifier")

# The names that stand for a default export: `import a from`, `const a = require(`, and `default` itself.
_DEFAULT_READERS = regex(
    rb"\bimport\s+(?:type\s+)?([\w$]+)\s*(?:,|from\b|=\s*require)|\b(?:var|let|const|,)\s+([\w$]+)\s*=\s*require\s*\("
    rb"|[.{,]\s*(default)\b|\bexport ([\w$]+) from\b"
)
_CALLED_REQUIRE = regex(rb"""require(?<!\wrequire)\s*\(\s*["'][^"']*["']\s*\)(?=\s*\()""")


def occurrence(file: ParsedFile, start: int, end: int) -> Occurrence:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.UNKNOWN)
    if node.parent is None or node.is_error or (file.injection and file.injection.is_unread(start)):
        return here
    if node.type == "comment":
        return jsdoc.in_comment(here)
    if node.type == "string_fragment":
        return in_string(here, node.parent)
    if node.type in _PROSE:
        return here._replace(role=Role.TEXT)
    if node.byte_range == (start, end):
        name = keys.as_key(here, node) or _name(here, node.parent)
        return props.in_component(name) if file.form is Form.COMPONENT else name
    # A part of one token is no name: `#old`, `data-old`, `&old;`. In a larger node, the parser did not see it.
    return here if node.child_count else here._replace(role=Role.LABEL)


def unnamed(file: ParsedFile) -> Iterator[Occurrence]:
    yield from dynamic.computed(file)
    yield from mocks.whole_modules(file)
    for match in _DEFAULT_READERS.finditer(file.text):
        reader = occurrence(file, *match.span(match.lastindex or 0))
        if reader.reads is not None:
            yield reader
    for match in _CALLED_REQUIRE.finditer(file.text):
        call = file.at(*match.span())
        if call.type == "call_expression":  # `require("./it")(...)` calls the module's whole export
            yield Occurrence(file, call, *match.span(), Role.CALL, expression(file, call), whole=call)


def load_call(file: ParsedFile, load: Import) -> Occurrence | None:
    around = (parent for _, parent in climb(file.at(*load.span)) if parent.type == "call_expression")
    call = next((call for call in around if loaders.specifier_in(file, call) or loaders.gathered(file, call)), None)
    if call is None or enclosing(call, ("type_query",)):
        return None
    if many := loaders.gathered(file, call):
        return Occurrence(file, call, *call.byte_range, Role.REFERENCE, many)
    read = roles.read(Occurrence(file, call, *call.byte_range, Role.UNKNOWN, expression(file, call)), call)
    parameter = _given_by_then(file, call)
    if parameter is None:
        return read
    return read._replace(assigned_to=scopes.declared_symbol(file, parameter)) if parameter.type in _VARIABLES else None


def _given_by_then(file: ParsedFile, promise: Node) -> Node | None:
    """`auth` in `import("./auth").then((auth) => ...)`."""
    method = promise.parent
    if method is None or file.spelling(field(method, "property")) != "then":
        return None
    callbacks = (node for node in grammar.arguments(method.parent)[:1] if node.type in grammar.FUNCTIONS)
    parameters = (parameter for callback in callbacks for parameter in grammar.parameters(callback))
    return next((field(parameter, "pattern") or parameter for parameter in parameters), None)


def subclass_at(occurrence: Occurrence) -> Symbol | None:
    heritage = enclosing(occurrence.node, HERITAGE)
    return owner_of(occurrence.file, heritage.parent) if heritage and heritage.parent else None


def _name(here: Occurrence, parent: Node) -> Occurrence:
    file, node = here.file, here.node
    if parent.type in paths.PATHS and node != parent.named_child(0):
        receiver = parent.named_child(0)
        return roles.read(here._replace(reads=Attr(expression(file, receiver), here.word), receiver=receiver), parent)
    if declaration := declared_by(file, node):
        return _declaring(here._replace(binds=scopes.symbol_of(declaration)), declaration)
    if parent.type == "namespace_export":
        return here._replace(role=Role.MODULE, binds=file.module.child(here.word))
    if node.type == "shorthand_property_identifier_pattern":
        return _assigned_by_key(here)
    if node.type not in _VARIABLES or _is_label(here, parent):
        return here._replace(role=Role.LABEL)
    return _variable(here, parent)


def _is_label(here: Occurrence, parent: Node) -> bool:
    """Whether an identifier is no variable: `<div>`, `<svg:a>`, `[first: string]`, `export as namespace Lib`."""
    if parent.type in roles.TAGS:
        return members.is_intrinsic(here.file, parent)
    if parent.type == "export_statement":
        return grammar.has_token(parent, "namespace")
    holder = parent.parent if parent.type == "rest_pattern" else parent
    return parent.type == "jsx_namespace_name" or (holder is not None and _is_tuple_label(holder, here.node))


def _is_tuple_label(member: Node, name: Node) -> bool:
    label = field(member, "name") if member.type in PARAMETERS else None
    return label is not None and label.end_byte == name.end_byte


def _variable(here: Occurrence, parent: Node) -> Occurrence:
    symbol = paths.variable(here.file, here.node)
    here = here._replace(doubt=_inside_with(here))
    is_target = here.node == field(parent, "left") and parent.type.endswith("assignment_expression")
    if is_target and parent.type == "assignment_expression" and symbol.parent == GLOBALS:
        return here._replace(role=Role.DEFINITION, binds=symbol)
    if is_target or parent.type == "update_expression":
        return here._replace(role=Role.BINDING, binds=symbol)
    return roles.read(here._replace(reads=symbol), here.node)


def _inside_with(here: Occurrence) -> Doubt | None:
    if not _has_with(here.file):
        return None
    bodies = (child for child, parent in climb(here.node) if parent.type == "with_statement")
    if any(body.parent and body == field(body.parent, "body") for body in bodies):
        return Doubt(Cause.RECEIVER, "it is inside `with`, whose object may have a member of that name")
    return None


@memoized
def _has_with(file: ParsedFile) -> bool:
    return re.search(rb"with(?<!\wwith)\s*\(", file.text) is not None


def _assigned_by_key(here: Occurrence) -> Occurrence:
    """`({ old } = auth)` reads a key and assigns to a variable."""
    file, name = here.file, here.word
    key = here._replace(role=Role.REFERENCE, reads=received(file, here.node), spell=f"{{}}: {name}")
    return here._replace(role=Role.BINDING, binds=paths.variable(file, here.node), spell=f"{name}: {{}}", also=key)


def _declaring(here: Occurrence, declaration: Declaration) -> Occurrence:
    file, node, construct = here.file, here.node, declaration.construct
    importing = here._replace(role=Role.IMPORT, assigned_to=here.binds)
    if construct.type == "import_clause":
        return importing._replace(reads=imported(file, construct), entry=node)
    if construct.type == "import_require_clause":
        return importing._replace(reads=imported(file, construct), entry=construct)
    if construct.type in IMPORTS:
        return here._replace(role=Role.MODULE)
    if node.type == "shorthand_property_identifier_pattern":
        has_default = node.parent is not None and node.parent.type == "object_assignment_pattern"
        return importing._replace(reads=received(file, node), entry=node.parent if has_default else node)
    if (pair := enclosing(node, ("pair_pattern", construct.type))) != construct:
        return here._replace(role=Role.ALIAS, entry=pair)
    if construct.type == "variable_declarator" and loaders.is_require(file, field(construct, "value")):
        return importing._replace(reads=expression(file, field(construct, "value")), entry=construct)
    if member := members.parameter_property(declaration):
        if member == here.binds:
            return here._replace(role=Role.DEFINITION)
        doubt = Doubt(Cause.CONVENTION, "it is declared as a constructor parameter")
        return here._replace(role=Role.PARAMETER, also=here._replace(role=Role.DEFINITION, binds=member, doubt=doubt))
    if declaration.scope == construct and node == field(construct, "name"):
        return here._replace(role=Role.BINDING)  # the name that a function expression has for itself
    is_parameter = "parameter" in construct.type or node == field(construct, "parameter")
    return here._replace(role=Role.PARAMETER if is_parameter else Role.DEFINITION)
