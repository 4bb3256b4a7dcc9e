"""How a file should spell a module's name: from which root, and whether relative."""

from __future__ import annotations

import posixpath

from tree_sitter import Node

from codemods.edits.edit import replace, splice
from codemods.fix import Edit, Importable
from discover.model.api_names import ApiName
from discover.model.occurrences import Occurrence
from discover.python import folders, grammar, modules, search_path
from discover.python.names import called_word
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project


def importable(resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
    path = symbol.path
    if not path or symbol.is_local:
        return None
    depth = modules.module_depth(symbol)
    # In `os:path.join` the user has said where the module ends, which nothing else shows for an outside one.
    if typed and typed.module is not None and symbol.is_outside and path[-len(typed.path) :] == typed.path:
        depth = len(path) - len(typed.path)
    return Importable(symbol.with_path(path[:depth]).as_export(), path[depth], path[depth + 1 :])


def dotted(project: Project, module: Symbol, importer: str = "", like: str = "") -> str:
    """The module's absolute name. `like`, another import of the same file, shows the root and the link to go by."""
    if not module.is_readable:
        return modules.name_of(project, module)
    own_root = modules.import_root(project, like, importer) if like else None
    if own_root is None:
        own_root = search_path.added_root(project, module.module, importer)
    roots = (own_root, None, posixpath.dirname(importer))
    linked = (f"{stem}.py" for stem in folders.stems_through_links(project, module.module))
    names = [modules.dotted_name(project, path, root) for path in (module.module, *linked) for root in roots]
    working = [name for name in names if modules.resolve(project, name, importer) == module] or names
    alike = (name for name in working if name.partition(".")[0] == like.partition(".")[0])
    return next(alike, working[0])


def spelled(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    """The module's name for a `from` import: relative, if the import that it stands in for was."""
    return spelled_like(file, module, _written_module(file, like))


def spelled_like(file: ParsedFile, module: Symbol, written: str) -> str:
    absolute = dotted(file.project, module, file.path, written)
    if not written.startswith(".") or not module.is_readable:
        return absolute
    here = posixpath.dirname(file.path).split("/")
    there = folders.stem_of(module.module).split("/")
    shared = len(posixpath.commonprefix([here, there]))
    if shared <= len(there) - len(absolute.split(".")):
        return absolute  # the two have no package in common
    return "." * (len(here) - shared + 1) + ".".join(there[shared:])


def _written_module(file: ParsedFile, entry: Node | None) -> str:
    if entry is None:
        return ""
    return file.spelling(field(entry.parent, "module_name") or field(entry, "name") or entry)


def is_plain_import(entry: Node | None) -> bool:
    """Whether the entry is in an `import a.b`, as against a `from a import b`."""
    return entry is not None and grammar.parent_of(entry).type == "import_statement"


def module_local(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    name = spelled(file, module, like)
    if like is None or (is_plain_import(like) and not field(like, "alias")):
        return name
    return name.rpartition(".")[2] or dotted(file.project, module).rpartition(".")[2]


def respecify(resolver: Resolver, use: Occurrence, what: Importable) -> Edit | None:
    file, receiver = use.file, use.receiver
    if use.path_start is not None:  # "auth.old", or "auth:old"
        written = file.text[use.path_start : use.end].decode()
        joint = ":" if ":" in written else "."
        module = dotted(file.project, what.module, like=written.rpartition(joint)[0])
        return splice(file, use.path_start, use.end, module + joint + ".".join([what.name or "", *what.members]))
    if receiver is None or called_word(file, receiver) != "import_module":
        return None
    match grammar.positional(receiver):
        case [name] if name.type == "string":  # import_module("auth").old
            return replace(file, name.children[1], dotted(file.project, what.module, file.path))
    return None
