"""What the parts of an `import` or `export` statement read."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, modules, scopes
from discover.javascript.interop import default_of, required, with_source
from discover.javascript.paths import path
from discover.model.expressions import Attr, Expr, Vague
from discover.symbols import DEFAULT, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


def specifier_of(file: ParsedFile, node: Node) -> str | None:
    """The string after `from`, for a part of an import or export statement."""
    statement = node if field(node, "source") else enclosing(node, ("import_statement", "export_statement"))
    return grammar.literal(file, field(statement, "source"))


def source_of(file: ParsedFile, node: Node) -> Symbol | None:
    specifier = specifier_of(file, node)
    return None if specifier is None else modules.resolve(file.project, specifier, file.path)


def specified(file: ParsedFile, entry: Node) -> Expr:
    """What an entry between the braces reads."""
    token = field(entry, "name") or entry
    name, source = grammar.key_name(file, token), source_of(file, entry)
    if source is None:
        return scopes.lookup(file, token, name)
    return (
        default_of(file, specifier_of(file, entry) or "")
        if name == DEFAULT
        else Attr(with_source(file.project, source, file.path), name)
    )


def imported(file: ParsedFile, construct: Node) -> Expr:
    """The value that any form of import gives its name."""
    specifier = specifier_of(file, construct)
    match construct.type:
        case "import_alias":  # import Money = App.Money
            return path(file, items(construct)[-1])
        case "import_specifier":
            return specified(file, construct)
        case "import_clause" if specifier:
            return default_of(file, specifier)
        case "import_require_clause" if specifier:
            return required(file, specifier)
    return source_of(file, construct) or Vague.UNKNOWN
