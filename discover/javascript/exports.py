"""What a module exports: by a declaration, in a list, or as its default."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, members, scopes
from discover.javascript.clauses import source_of, specified
from discover.javascript.declarations import IMPORTS, Declaration
from discover.javascript.module_systems import has_module_syntax, is_declaration_file
from discover.javascript.owners import owner_of
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Vague
from discover.regexes import regex
from discover.symbols import DEFAULT, Kind
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_DEFAULT_EXPORT = regex(rb"\b(export)\s*(?:default\b(?! from\s*['\"])|=)|\b(module)\.exports\s*=(?!=)")
_EXPLICIT_EXPORT = regex(rb"export\s*(?:\{|=|default)")


def is_exported(declaration: Declaration) -> bool:
    """Whether the declaration itself says `export`, as everything in a declaration file does unless it has a list."""
    file, construct = declaration.file, declaration.construct
    if statement := enclosing(construct, ("export_statement",)):
        return not grammar.has_token(statement, "default")
    if statement := enclosing(declaration.node, ("import_statement",)):
        return file.text.startswith(b"export", statement.start_byte)  # as `repairs.py` has it read
    if not is_declaration_file(file) or construct.type in IMPORTS:
        return False
    return has_module_syntax(file) and not _EXPLICIT_EXPORT.search(file.text)


def listed_value(file: ParsedFile, key: Node) -> Expr | None:
    """What is exported under this token's name, by `export { x as name }` or `export * as name`."""
    entry = key.parent
    if entry is None:
        return None
    if entry.type == "namespace_export":
        return source_of(file, entry) or Vague.UNKNOWN
    if entry.type == "export_specifier" and key == (field(entry, "alias") or field(entry, "name")):
        return specified(file, entry)
    return None


def default_entry(file: ParsedFile, value: Node) -> Node | None:
    """The statement that makes this expression the module's default or whole export."""
    outer = grammar.wrapped(value).parent
    if outer is None or outer.type == "export_statement":
        return outer
    target = field(outer, "left") if outer.type == "assignment_expression" else None
    return outer if file.spelling(target) == "module.exports" and value != target else None


@memoized
def default_bindings(file: ParsedFile) -> list[Binding]:
    bindings = []
    for match in _DEFAULT_EXPORT.finditer(file.text):
        keyword = file.at(*match.span(match.lastindex or 0))
        statement = enclosing(keyword, ("export_statement", "assignment_expression"))
        if statement is not None and keyword.start_byte == match.start() and keyword.type in ("export", "identifier"):
            bindings.append(_default_binding(file, statement))
    return list(filter(None, bindings))


def _default_binding(file: ParsedFile, statement: Node) -> Binding | None:
    value = items(statement)[-1]
    while value.type == "assignment_expression":  # module.exports = exports = api
        value = items(value)[-1]
    name = field(field(statement, "declaration"), "name") or value
    if name.type in ("identifier", "type_identifier"):
        return Binding(file, name, Kind.IMPORT, statement, scopes.lookup(file, name, file.spelling(name)))
    holder = grammar.holder_past_assignments(value)
    if value.type == "function_expression" and holder and holder.type == "variable_declarator":
        # var Context = module.exports = function () {}
        return Binding(file, value, Kind.IMPORT, statement, scopes.declared_symbol(file, field(holder, "name")))
    if value.type == "class" and (cls := owner_of(file, value)).name != DEFAULT:
        return Binding(file, value, Kind.IMPORT, statement, cls)
    if value.type == "object" and not grammar.has_token(statement, "default"):
        return None  # the keys of `module.exports = {}` are the exports
    return members.initialised(file, value, statement, value)
