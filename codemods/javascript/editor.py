"""JavaScript and TypeScript, as the `Editor` protocol wants them."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from codemods import layout
from codemods.editor import Importable
from codemods.edits import Edit, insert, span_of, splice
from codemods.importer import Fix, Unreachable
from codemods.javascript.definitions import export_as, forward, remove_definitions, second_name
from codemods.javascript.entries import entry_text, import_entry, parse_import, statement_of
from codemods.javascript.imports import import_edits, module_local
from codemods.javascript.load_order import import_problem
from codemods.javascript.removals import unused_imports
from codemods.javascript.specifiers import specifier_for
from discover.code import Code, climb, holds
from discover.javascript import grammar, modules
from discover.javascript.expressions import IMPORTERS, REQUIRERS
from discover.language import Binding, Occurrence
from discover.names import ApiName
from discover.resolver import Resolver
from discover.values import DEFAULT, GLOBALS, PRIVATE, Symbol

__all__ = [
    "entry_text",
    "export_as",
    "forward",
    "import_edits",
    "import_entry",
    "import_problem",
    "module_local",
    "parse_import",
    "remove_definitions",
    "second_name",
    "statement_of",
    "unused_imports",
]

KEEPS_QUALIFIED = False


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    if not symbol.path or symbol.is_local:
        return None
    name, members = symbol.path[0], symbol.path[1:]
    if symbol.scope != PRIVATE:
        return Importable(Symbol(symbol.module, (), symbol.scope), name, members)
    head, module = Symbol(symbol.module, (name,), PRIVATE), Symbol(symbol.module)
    for holder, exported in ((module, name), (module, DEFAULT), (GLOBALS, name)):
        if head in resolver.chain(holder.child(exported)):
            return Importable(holder, exported, members)
    return Importable(module, name, members) if not resolver.bindings(head) else None


def full_path(resolver: Resolver, what: Importable, like: str) -> str:
    return f"{what.module.module}:{'.'.join([what.name or '', *what.members])}"


def respecify(resolver: Resolver, found: Occurrence, module: Symbol) -> Edit | None:
    code, string = found.code, grammar.unwrapped(found.receiver)
    name = grammar.callee(code, string)
    if name in IMPORTERS or REQUIRERS.fullmatch(name):
        string = grammar.arguments(string)[0]
    like = grammar.literal(code, string)
    if string is None or like is None:
        return None
    return splice(code, string.start_byte + 1, string.end_byte - 1, specifier_for(resolver, code, module, like))


def repeat(code: Code, entry: Node) -> Edit:
    copy = span_of(code, entry, verbatim=True)
    if entry.type == "variable_declarator":
        return insert(code, entry.end_byte, ", ", copy)
    return layout.item_after(code, entry, copy) if entry.type == "pair" else layout.statement_after(code, entry, copy)


def serves(binding: Binding, node: Node) -> bool:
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
        and not holds(parent, statement.parent or statement)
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


def star_would_clash(resolver: Resolver, place: Symbol, twin: Symbol) -> bool:
    return not resolver.bindings(place) and not resolver.bindings(twin)  # two stars cancel each other out


def move_module(resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
    module = next(iter(modules.modules_named(resolver.snapshot.repository, new)), None)
    if module is None:
        raise Unreachable(f"{new} is not a JavaScript module's name")
    edits = []
    for use in uses:
        code, text = use.code, new
        if module.in_repository and (
            new.endswith(module.module[-3:]) or modules.resolve(code.repository, new, code.path) != module
        ):
            if code.text[use.end : use.end + 1] == b"/":
                raise Unreachable(f"it loads a part of {old}, and {new} is one file")
            text = specifier_for(resolver, code, module, code.text[use.start : use.end].decode())
        edits.append(splice(code, use.start, use.end, text))
    return Fix(tuple(edits))


def syntax_error(code: Code) -> str:
    return ""
