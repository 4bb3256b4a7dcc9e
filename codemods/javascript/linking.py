"""Imports that resolve, and fail all the same: of a type as a value, or between CommonJS and ES modules."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from codemods.fix import Importable
from codemods.javascript.entries import imported_name, source_module, source_string, statement_of
from discover.javascript import commonjs, grammar, loaders, modules
from discover.javascript.imports import imports_of, manner_at
from discover.javascript.module_systems import is_declaration_file
from discover.javascript.resolution.formats import compiles_to_commonjs, is_native_esm
from discover.javascript.resolution.manifests import manifests_above
from discover.javascript.resolution.paths import CODE, DECLARATION_FILES, is_typescript_source
from discover.javascript.resolution.tsconfig import config_of
from discover.model.bindings import Binding, is_alias
from discover.model.expressions import Manner
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

_ENTRIES = ("import_specifier", "export_specifier")
_TYPES = ("interface_declaration", "type_alias_declaration", "comment")
_OLD_TYPESCRIPT = regex(r"[~^=]?(?:[12]\.|3\.[0-7]\b)")
_KEEP_IMPORTS = ("verbatimModuleSyntax", "preserveValueImports", "importsNotUsedAsValues")


def is_type_only(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether nothing of that name is there at run time."""
    for step in resolver.chain(symbol):
        bindings = resolver.bindings(step)
        if bindings and all(map(binds_type, bindings)):
            return True
        if not all(map(is_alias, bindings)):
            return False
    return False


def binds_type(binding: Binding) -> bool:
    declaration = binding.declaration
    return declaration.type in _TYPES or (declaration.type in _ENTRIES and says_type(declaration))


def says_type(entry: Node) -> bool:
    return grammar.has_token(entry, "type") or grammar.has_token(statement_of(entry), "type")


def can_say_type(file: ParsedFile) -> bool:
    """TypeScript has had `import type` since 3.8."""
    wanted = (manifest.dependencies.get("typescript") for manifest in manifests_above(file.project, file.path))
    return not _OLD_TYPESCRIPT.match(next(filter(None, wanted), ""))


def needs_type_keyword(resolver: Resolver, file: ParsedFile, what: Importable, like: Node | None) -> bool:
    """`import type` always works for a type. It is left out only where the import that it replaces did without."""
    if what.name is None or not is_type_only(resolver, what.imported) or not can_say_type(file):
        return False
    module = source_module(file, like) if like else None
    name = imported_name(file, like) if like else None
    if like is None or module is None or name is None:
        return True
    if not module.is_readable:
        return _keeps_entry(file, like)
    return not is_type_only(resolver, module.child(name))


def _keeps_entry(file: ParsedFile, entry: Node) -> bool:
    """Whether the compiler leaves the entry in the output, since it does not look at other files."""
    if not grammar.is_typed(file):
        return grammar.dialect_of(file) == "js"
    options = (*_KEEP_IMPORTS, "isolatedModules") if entry.type == "export_specifier" else _KEEP_IMPORTS
    manifests = manifests_above(file.project, file.path) if entry.type == "export_specifier" else []
    return keeps_imports(file, options) or any("@babel/preset-typescript" in own.dependencies for own in manifests)


def keeps_imports(file: ParsedFile, options: tuple[str, ...] = _KEEP_IMPORTS) -> bool:
    """Whether the compiler is told to leave an import whose names only annotations read."""
    config = config_of(file.project, file.path)
    return config is not None and any(config.value(option) not in (None, False, "remove") for option in options)


def is_hidden_here(resolver: Resolver, file: ParsedFile, what: Importable, manner: Manner) -> bool:
    """Whether Node will not find the name among the exports of a CommonJS module."""
    if what.name is None or not is_linked_by_node(file, manner):
        return False
    return commonjs.is_hidden_from_esm(resolver.snapshot, what.module, what.name)


def is_linked_by_node(file: ParsedFile, manner: Manner) -> bool:
    if manner is Manner.REQUIRE or compiles_to_commonjs(file.project, file.path):
        return False
    return manner is Manner.DYNAMIC or is_native_esm(file.project, file.path)


def format_problem(resolver: Resolver, file: ParsedFile, module: Symbol, manner: Manner) -> str | None:
    """A file that loads such a module already shows that its tools can."""
    project = file.project
    twins = modules.files_of(project, module.module) if module.is_editable else []
    paths = [path for path in twins if not path.endswith(DECLARATION_FILES)]
    if not paths or is_declaration_file(file):
        return None
    loaded = [
        load.module.module
        for load in imports_of(file)
        if load.module and load.module.is_editable and manner_at(file, load.span[0]) is manner
    ]

    def is_novel(has_format: Callable[[str], bool]) -> bool:
        return all(map(has_format, paths)) and not any(map(has_format, loaded))

    is_required = manner is Manner.REQUIRE or (manner is Manner.STATEMENT and file.path.endswith(".cts"))
    if is_required and is_novel(lambda path: path.endswith(CODE) and is_native_esm(project, path)):
        return "it is an ES module, which `require` cannot load in every version of Node"
    is_run_by_node = (is_required or file.path.endswith(".mjs")) and not _is_compiled(file)
    if is_run_by_node and is_novel(is_typescript_source):
        return "it is TypeScript, and this file is not compiled"
    return None


def _is_compiled(file: ParsedFile) -> bool:
    config = config_of(file.project, file.path)
    return grammar.is_typed(file) or bool(config and config.value("allowJs") and config.includes(file.path))


def link_error(resolver: Resolver, read: Occurrence) -> str | None:
    file, entry = read.file, read.entry
    is_entry = entry is not None and entry.type in _ENTRIES
    if is_declaration_file(file) or (entry and is_entry and says_type(entry)):
        return None
    for symbol in resolver.symbols(read.reads):
        if entry and is_entry and _keeps_entry(file, entry) and is_type_only(resolver, symbol):
            return f"{symbol.name} is only a type"
        what = Importable(symbol.whole_module, symbol.name)
        manner = _manner_of_namespace(resolver, read) if symbol.is_export and len(symbol.path) == 1 else None
        if manner and is_hidden_here(resolver, file, what, manner) and not is_type_only(resolver, symbol):
            return f"Node does not find {symbol.name} among the exports of the CommonJS module {symbol.module}"
    return None


def _manner_of_namespace(resolver: Resolver, read: Occurrence) -> Manner | None:
    """How the read gets at its module, if by an entry, by `import * as auth` or by `import()`."""
    file = read.file
    if read.entry is not None and read.entry.type in _ENTRIES:
        return Manner.STATEMENT if source_module(file, read.entry) else None
    receiver = grammar.unwrapped(read.receiver)
    if receiver is not None and receiver.type == "identifier":
        variable = resolver.language.lookup(file, receiver, file.spelling(receiver))
        declarations = [binding.declaration for binding in resolver.bindings(variable)]
        if any(declaration.type == "namespace_import" for declaration in declarations):
            return Manner.STATEMENT
        receiver = grammar.unwrapped(field(declarations[0], "value")) if declarations else None
    string = source_string(file, read.entry) if read.entry else loaders.specifier_in(file, receiver)
    return Manner.DYNAMIC if grammar.callee(file, grammar.call_taking(string)) == "import" else None
