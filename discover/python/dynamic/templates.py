"""Names in the fields of a format string: `"{user.name}".format(user=user)`, `"%(name)s" % vars(user)`."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.python import grammar, scopes
from discover.python.dynamic import namespaces
from discover.python.expressions import expression
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_BEFORE = regex(rb"(?:(?<!\{)\{((?:\w*\.)*)|%\()$")
_AFTER = regex(rb"[.!:\[})]")


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    opening = _BEFORE.search(file.text[max(string.start_byte, here.start - 200) : here.start])
    if opening is None or not _AFTER.match(file.text, here.end) or grammar.is_docstring(string):
        return None
    head, *rest = f"{(opening[1] or b'').decode()}{here.word}".split(".")
    template = _whole(string)
    value = _from_namespace(file, template, head)
    if rest:
        value = attribute_path(value or expression(file, _argument(file, template, head)), rest)
    return here._replace(role=Role.LOOKUP, reads=value) if value else None


def _whole(string: Node) -> Node:
    while grammar.parent_of(string).type in ("concatenated_string", "parenthesized_expression"):
        string = grammar.parent_of(string)
    return string


def _format_call(file: ParsedFile, template: Node) -> Node | None:
    method = grammar.parent_of(template)
    is_called = grammar.is_field(method, "call", "function")
    return method.parent if is_called and grammar.last_name(file, method) in ("format", "format_map") else None


def _argument(file: ParsedFile, template: Node, name: str) -> Node | None:
    call = _format_call(file, template)
    if call is None:
        return None
    if name.isdigit() or (not name and len(grammar.positional(call)) == 1):
        return grammar.argument(file, call, int(name or 0))
    return grammar.keyword_value(file, call, name)


def _from_namespace(file: ParsedFile, template: Node, name: str) -> Expr | None:
    if grammar.is_field(template, "binary_operator", "left"):
        return _in_namespace(file, field(template.parent, "right"), name)
    arguments = items(field(_format_call(file, template), "arguments"))
    tables = (items(node)[0] if node.type == "dictionary_splat" else node for node in arguments)
    return next(filter(None, (_in_namespace(file, table, name) for table in tables)), None)


def _in_namespace(file: ParsedFile, table: Node | None, name: str) -> Expr | None:
    if table is not None and file.spelling(table) in ("locals()", "vars()"):
        return scopes.lookup(file, table, name)
    owner = namespaces.owner_of(file, table)
    return Attr(owner.value, name) if owner else None
