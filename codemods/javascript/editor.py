"""JavaScript and TypeScript, as the `Editor` protocol wants them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.edits.edit import splice
from codemods.fix import Edit, Fix, Importable, Unfixable
from codemods.javascript.definitions import export_as, forward, remove_definitions, second_name
from codemods.javascript.entries import entry_text, import_entry, parse_import, statement_of
from codemods.javascript.imports import import_edits, module_local
from codemods.javascript.load_order import import_problem
from codemods.javascript.precedence import needs_parentheses
from codemods.javascript.removals import unused_imports
from codemods.javascript.specifiers import specifier_for
from codemods.javascript.syntax import (
    GRAMMAR,
    can_await,
    fitted,
    is_conditional,
    parse_expression,
    returned_call,
)
from discover.javascript import grammar, loads, modules
from discover.javascript.loaders import IMPORTERS, REQUIRERS
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, GLOBALS, Symbol
from discover.syntax.nodes import climb, contains
from discover.syntax.parsed_file import ParsedFile

__all__ = [
    "GRAMMAR",
    "alias",
    "can_await",
    "entry_text",
    "export_as",
    "fitted",
    "import_edits",
    "import_entry",
    "import_problem",
    "importable",
    "is_conditional",
    "is_ready",
    "module_local",
    "module_uses",
    "needs_parentheses",
    "parse_expression",
    "parse_import",
    "remove_definitions",
    "repoint_module",
    "respecify",
    "returned_call",
    "star_would_clash",
    "syntax_error",
    "unused_imports",
]


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    if not symbol.path or symbol.is_local:
        return None
    name, members = symbol.path[0], symbol.path[1:]
    if not symbol.is_private:
        return Importable(symbol.whole_module, name, members)
    head, module = symbol.with_path((name,)), symbol.whole_module
    for holder, exported in ((module, name), (module, DEFAULT), (GLOBALS, name)):
        if head in resolver.chain(holder.child(exported)):
            return Importable(holder, exported, members)
    return Importable(module, name, members) if not resolver.bindings(head) else None


def module_uses(resolver: Resolver, typed: str) -> Iterator[Occurrence]:
    return loads.module_uses(resolver.snapshot, typed)


def alias(binding: Binding, alias: Symbol, name: str, deprecated: bool) -> Edit | None:
    return forward(binding, alias, name) if deprecated else second_name(binding, name, alias.name)


def respecify(resolver: Resolver, use: Occurrence, what: Importable) -> Edit | None:
    module = what.module
    if use.path_start is not None:
        return splice(
            use.file, use.path_start, use.end, f"{module.module}:{'.'.join([what.name or '', *what.members])}"
        )
    file, string = use.file, grammar.unwrapped(use.receiver)
    name = grammar.callee(file, string)
    if name in IMPORTERS or REQUIRERS.fullmatch(name):
        string = grammar.arguments(string)[0]
    like = grammar.literal(file, string)
    if string is None or like is None:
        return None
    return splice(file, string.start_byte + 1, string.end_byte - 1, specifier_for(resolver, file, module, like))


def is_ready(binding: Binding, node: Node) -> bool:
    declaration = binding.declaration
    in_type = any(
        part.type in ("type_identifier", "type_query", "nested_type_identifier", "comment")
        for part in (node, node.parent)
        if part
    )
    statement = statement_of(binding.node)
    if statement.type in ("import_statement", "export_statement") and declaration.type.endswith(
        ("specifier", "clause", "import")
    ):
        return in_type or not (grammar.has_token(statement, "type") or grammar.has_token(declaration, "type"))
    is_deferred = any(
        (parent.type in grammar.FUNCTIONS or parent.type == "class_body")
        and not contains(parent, statement.parent or statement)
        for _, parent in climb(node)
    )
    is_hoisted = declaration.type.endswith(("function_declaration", "function_signature"))
    return (
        in_type
        or is_deferred
        or is_hoisted
        or declaration.end_byte <= node.start_byte
        or (node.parent is not None and node.parent.type == "export_specifier")
    )


def star_would_clash(resolver: Resolver, symbol: Symbol, twin: Symbol) -> bool:
    return not resolver.bindings(symbol) and not resolver.bindings(twin)  # two stars cancel each other out


def repoint_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    module = next(iter(modules.modules_named(resolver.project, new)), None)
    if module is None:
        raise Unfixable(f"{new} is not a JavaScript module's name")
    edits = []
    for use in uses:
        file, text = use.file, new
        if module.is_readable and (
            new.endswith(module.module[-3:]) or modules.resolve(file.project, new, file.path) != module
        ):
            if file.text[use.end : use.end + 1] == b"/":
                raise Unfixable(f"it loads a part of {old}, and {new} is one file")
            text = specifier_for(resolver, file, module, file.text[use.start : use.end].decode())
        edits.append(splice(file, use.start, use.end, text))
    return Fix(tuple(edits))


def syntax_error(file: ParsedFile) -> str | None:
    return None
