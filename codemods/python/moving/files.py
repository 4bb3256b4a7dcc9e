"""The file that a definition moves to."""

from __future__ import annotations

import posixpath

from tree_sitter import Node

from discover.python import folders, modules
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


def new_files(resolver: Resolver, typed: str, source: ParsedFile) -> list[str]:
    """A bare `security` is taken for an installed package. As a new module it is typed `security.py`."""
    project = resolver.project
    path = posixpath.normpath(typed) if typed.endswith(".py") else _path_in_package(resolver, typed, source)
    if path is None or path in project.files or not posixpath.basename(path).removesuffix(".py").isidentifier():
        return []
    above = [folder for folder in folders.upwards(posixpath.dirname(path)) if folder]
    new = [folder for folder in above if not any(file.startswith(f"{folder}/") for file in project.files)]
    return list(dict.fromkeys([path, *(f"{folder}/__init__.py" for folder in new)]))


def _path_in_package(resolver: Resolver, typed: str, source: ParsedFile) -> str | None:
    project, names = resolver.project, typed.split(".")
    for length in range(len(names), 0, -1):
        named = [module for module in modules.modules_named(project, ".".join(names[:length])) if module.is_editable]
        if not named:
            continue
        package, rest = named[0], names[length:]
        if not rest or len(named) > 1 or not folders.is_package(package.module):
            return None
        folder = folders.stem_of(package.module)
        # The rest of a namespace package may be installed, and a module may be built.
        is_open = folders.is_namespace(project, package.module) and posixpath.dirname(source.path) != folder
        if is_open or resolver.exists(package.child(rest[0])) or folders.is_built(project, f"{folder}/{rest[0]}"):
            return None
        return posixpath.join(folder, *rest) + ".py" if all(map(str.isidentifier, rest)) else None
    return None


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


def stub_of(path: str) -> str:
    return path if is_stub(path) else f"{path}i"


def last_place(file: ParsedFile) -> Node | None:
    guards = (statement for statement in items(file.root) if statement.type == "if_statement")
    return next((guard for guard in guards if "__main__" in file.spelling(field(guard, "condition"))), None)
