"""What `where` can ask about the module that a string names."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from codemods.surroundings import files_loaded
from discover.javascript import grammar, modules
from discover.javascript.imports import imports_of
from discover.javascript.module_systems import has_module_syntax
from discover.javascript.resolution import installed
from discover.javascript.resolution.paths import is_relative
from discover.memo import memoized
from discover.model.bindings import Import
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, Symbol
from discover.syntax.parsed_file import ParsedFile

_REQUIRE_BEFORE = regex(rb"(?<![\w$.])require\s*\(\s*['\"`]$")
_IMPORT_BEFORE = regex(rb"(?<![\w$.])import\s*\(\s*['\"`]$")
_STATE = regex(rb"(?m)^(?:class|let)\b|\bSymbol\(|^[\w. ]+= (?:new |class\b|\[\]|\{\})")
_TEST_GLOBAL = regex(rb"(?m)^[ \t]*(?:(?:after|before)(?:All|Each)|expect\.extend)\(")


def module_at(file: ParsedFile, string: Node) -> Symbol | None:
    specifier = grammar.literal(file, string)
    return modules.resolve(file.project, specifier, file.path) if specifier else None


def loads_of(resolver: Resolver, file: ParsedFile, string: Node) -> Iterator[tuple[ParsedFile, Import]]:
    """Where the file, or what it loads in the repository, loads the module that the string names."""
    module = module_at(file, string)
    for host in files_loaded(resolver, file, module) if module else ():
        yield from ((host, load) for load in imports_of(host) if load.module == module)


def _follows(file: ParsedFile, load: Import) -> tuple[bytes, int, int]:
    return file.text, max(load.span[0] - 40, 0), load.span[0]


def is_require(file: ParsedFile, load: Import) -> bool:
    return _REQUIRE_BEFORE.search(*_follows(file, load)) is not None


def is_dynamic_import(file: ParsedFile, load: Import) -> bool:
    return _IMPORT_BEFORE.search(*_follows(file, load)) is not None


def takes_default(resolver: Resolver, file: ParsedFile, load: Import) -> bool:
    if is_dynamic_import(file, load):
        owners = (own for use in resolver.occurrences(file, DEFAULT) if use.base for own in resolver.values(use.base))
        return any(owner == load.module for owner in owners)
    return not load.is_eager and load.holds_module and not (load.namespace or load.is_star)


def _own_file(resolver: Resolver, file: ParsedFile, string: Node) -> ParsedFile | None:
    module = module_at(file, string)
    return resolver.file(module.module) if module and module.is_editable else None


def is_es_module(resolver: Resolver, file: ParsedFile, string: Node) -> bool:
    loaded = _own_file(resolver, file, string)
    return loaded is not None and has_module_syntax(loaded)


def is_stateful(resolver: Resolver, file: ParsedFile, string: Node) -> bool:
    """Whether a second copy of it could be told from the first."""
    loaded = _own_file(resolver, file, string)
    return loaded is not None and _STATE.search(loaded.text) is not None


def is_commonjs(resolver: Resolver, file: ParsedFile, string: Node) -> bool:
    """Of a package, the code that an `import` would get."""
    module = module_at(file, string)
    if module is not None and not module.is_editable:
        module = installed.entry_code(file.project, grammar.literal(file, string) or "")
    loaded = resolver.file(module.module) if module else None
    return loaded is not None and loaded.path.endswith((".js", ".cjs")) and not has_module_syntax(loaded)


def needs_globals(resolver: Resolver, file: ParsedFile, string: Node) -> bool:
    specifier = grammar.literal(file, string)
    return specifier is not None and _calls_test_globals(resolver, specifier)


@memoized
def _calls_test_globals(resolver: Resolver, specifier: str) -> bool:
    """In its entry, or in a file that the entry loads."""
    module = installed.entry_code(resolver.project, specifier)
    entry = resolver.file(module.module) if module else None
    if entry is None:
        return False
    beside = (load.module for load in imports_of(entry) if load.module and is_relative(load.specifier))
    code = (installed.implementation(resolver.project, own) for own in beside if own.is_library)
    files = [entry, *filter(None, (resolver.file(own.module) for own in code if own))]
    return any(_TEST_GLOBAL.search(own.text) and b"vitest" not in own.text for own in files)
