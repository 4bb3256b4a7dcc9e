"""After a move, the imports that still go by the old place: of what was moved, and the relative ones inside it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from tree_sitter import Node

from discover.graphs import unique
from discover.model.occurrences import Occurrence, Role
from discover.python import folders, grammar, loads, modules, scopes
from discover.python.folders import stem_of
from discover.python.imports import imported_module, written_module
from discover.python.moves import Move
from discover.python.names import named
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

_RELATIVE = regex(rb"\bfrom[ \t]*\.[\w.]*")


def broken_uses(resolver: Resolver, move: Move) -> list[Occurrence]:
    """Each reads a missing module, which has the name that the use is to have."""
    own = filter(None, (resolver.file(path) for path in move.origins if path.endswith((".py", ".pyi"))))
    uses = {use.position: use for use in _uses_of_old(resolver, move)}
    uses |= {use.position: use for file in own for use in _stranded(resolver, move, file)}
    return list(uses.values())


def _uses_of_old(resolver: Resolver, move: Move) -> Iterator[Occurrence]:
    if modules.dotted_name(resolver.project, f"{move.new}.py") == move.old_name:
        return  # it has moved to another root, such as src/
    for use in loads.moved_module_uses(resolver, move):
        yield use._replace(reads=modules.missing(_new_name(move, use)))
    yield from _attributes(resolver, move)


def _new_name(move: Move, use: Occurrence) -> str:
    """From the root that the use starts at. Empty if NEW is not below that, as for a script's `import helper`."""
    project, importer = use.file.project, move.origins.get(use.file.path, use.file.path)
    is_whole_name = move.is_old(move.meant(use.word, importer)) and not loads.is_taken_from_package(use)
    root = modules.import_root(move.earlier, use.word, importer) if is_whole_name else None
    is_in_package = folders.has_init(project, move.new) or folders.has_init(project, posixpath.dirname(move.new))
    if root and not folders.is_below(move.new, root) and not (folders.is_project_root(project, root) and is_in_package):
        return ""
    return modules.dotted_name(project, f"{move.new}.py", root)


def _attributes(resolver: Resolver, move: Move) -> Iterator[Occurrence]:
    """`shop.billing` after `from app import shop`, where the package has the name only because the module loaded."""
    parent, name = posixpath.split(move.old)
    package = folders.module_at(resolver.project, parent) if parent else None
    if package is None or resolver.bindings(package.child(name)):
        return
    for file in resolver.files_holding([name], code_only=True):
        for node in (file.at(at, at + len(name.encode())) for at in file.offsets(name)):
            owner = field(node.parent, "object") if grammar.is_field(node, "attribute", "attribute") else None
            if owner is None or loads.is_imported_path(file, node, move.old_name):
                continue
            steps = (step for symbol in resolver.symbols(named(file, owner)) for step in resolver.chain(symbol))
            if package in steps:
                below = move.new.removeprefix(f"{parent}/") if folders.is_below(move.new, parent) else ""
                is_taken = "/" in below and resolver.bindings(package.child(below.partition("/")[0]))
                reads = modules.missing("" if is_taken else below.replace("/", "."))
                yield Occurrence(file, node, *node.byte_range, Role.IMPORT, reads=reads)


def _stranded(resolver: Resolver, move: Move, file: ParsedFile) -> Iterator[Occurrence]:
    is_untouched = _is_as_committed(file, move.origins[file.path])
    for statement in unique(file.at(at, at + 4).parent for at in file.offsets("from")):
        path = field(statement, "module_name")
        if statement is None or path is None or path.type != "relative_import":
            continue
        written = written_module(file, statement)
        meant = move.moved(_stem_from(move.origins[file.path], written))
        names = [file.spelling(field(entry, "name") or entry) for entry in statement.children_by_field_name("name")]
        takes_itself = [posixpath.join(meant, name) for name in names] == [move.old]  # `from .. import billing`
        if meant == _stem_from(file.path, written) or takes_itself:
            continue
        name = modules.dotted_name(file.project, f"{meant}/__init__.py") if meant else ""
        was, now = modules.resolve(file.project, name, file.path), imported_module(file, statement)
        is_mendable = _serves(resolver, file, statement, was) or (is_untouched and was.is_outside)
        if file.project.moves or (is_mendable and (is_untouched or not _serves(resolver, file, statement, now))):
            yield Occurrence(file, path, *path.byte_range, Role.IMPORT, reads=modules.missing(name), entry=path)


def _stem_from(importer: str, relative: str) -> str:
    name = relative.lstrip(".")
    steps = [".."] * (len(relative) - len(name)) + name.split(".")
    return stem_of(posixpath.normpath(posixpath.join(importer, *steps))).removesuffix(".")


def _is_as_committed(file: ParsedFile, origin: str) -> bool:
    """`from .config import x` may work in the new package too. Then only git knows which of the two is meant."""
    may_matter = _RELATIVE.search(file.text) and not file.project.moves
    committed = file.project.repository.committed(origin) if may_matter else None
    return committed is not None and _RELATIVE.findall(committed.text) == _RELATIVE.findall(file.text)


def _serves(resolver: Resolver, file: ParsedFile, statement: Node, module: Symbol) -> bool:
    if not module.is_readable or statement in scopes.star_imports(file):
        return module.is_readable
    names = (file.spelling(field(entry, "name") or entry) for entry in statement.children_by_field_name("name"))
    return all(resolver.bindings(symbol) or resolver.aliased(symbol) for symbol in map(module.child, names))
