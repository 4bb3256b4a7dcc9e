"""After `git mv`, the relative imports inside what was moved still start from its old place."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.occurrences import Occurrence, Role
from discover.python import folders, modules, scopes
from discover.python.imports import imported_module, written_module
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile


def stranded_imports(resolver: Resolver, old: str, new: str) -> Iterator[Occurrence]:
    """Those that fail here, and worked there. Each reads a missing module, named as the one that it meant."""
    project = resolver.project
    if any(module.is_readable for module in modules.modules_named(project, old)):
        return
    for module in (module for module in modules.modules_named(project, new) if module.is_editable):
        stem = folders.stem_of(module.module)
        paths = (path for path in project.files if path.endswith((".py", ".pyi")))
        own = sorted(path for path in paths if folders.is_below(folders.stem_of(path), stem))
        for file in filter(None, map(resolver.file, own)):
            below = folders.moved(folders.stem_of(file.path), stem, "").replace("/", ".")
            was = f"{old}.{below}".rstrip(".").split(".")
            yield from _in_file(resolver, file, was if folders.is_package(file.path) else was[:-1])


def _in_file(resolver: Resolver, file: ParsedFile, old_package: list[str]) -> Iterator[Occurrence]:
    for statement in (keyword.parent for keyword in (file.at(at, at + 4) for at in file.offsets("from"))):
        path = field(statement, "module_name")
        if statement is None or path is None or path.type != "relative_import":
            continue
        written = written_module(file, statement)
        name = written.lstrip(".")
        depth = len(old_package) + 1 - (len(written) - len(name))
        if depth < 1 or _serves(resolver, file, statement, imported_module(file, statement)):
            continue
        meant = ".".join([*old_package[:depth], name]).rstrip(".")
        if _serves(resolver, file, statement, modules.resolve(file.project, meant, file.path)):
            yield Occurrence(file, path, *path.byte_range, Role.IMPORT, reads=modules.missing(meant), entry=path)


def _serves(resolver: Resolver, file: ParsedFile, statement: Node, module: Symbol) -> bool:
    if not module.is_readable or statement in scopes.star_imports(file):
        return module.is_readable
    names = (file.spelling(field(entry, "name") or entry) for entry in statement.children_by_field_name("name"))
    return all(resolver.bindings(symbol) or resolver.aliased(symbol) for symbol in map(module.child, names))
