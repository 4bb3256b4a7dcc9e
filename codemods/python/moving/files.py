"""The file that a definition moves to."""

from __future__ import annotations

import posixpath

from tree_sitter import Node

from codemods.moving import Passage
from discover.errors import Refusal
from discover.python import folders, modules, moves, packaging
from discover.resolve.packages import is_package
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


def new_files(resolver: Resolver, typed: str, source: ParsedFile, kept_name: str) -> list[str]:
    project = resolver.project
    if typed.endswith(".py"):
        path: str | None = posixpath.normpath(typed)
    else:
        path = _path_in_package(resolver, typed, source, kept_name)
        path = path or (_beside(resolver, typed, source) if kept_name else None)
    if path is None or path in project.files or not posixpath.basename(path).removesuffix(".py").isidentifier():
        return []
    if name := moves.library_hidden_by(project, path):
        raise Refusal(f"{path} would take the name of the library {name}. Name another module for NEW.")
    above = [folder for folder in folders.upwards(posixpath.dirname(path)) if folder]
    new = [folder for folder in above if not any(file.startswith(f"{folder}/") for file in project.files)]
    return list(dict.fromkeys([path, *(f"{folder}/__init__.py" for folder in new)]))


def _beside(resolver: Resolver, typed: str, source: ParsedFile) -> str | None:
    """From `auth`, a bare `security` is a new module of the top level too, unless a package may have that name."""
    project = resolver.project
    is_top_level = "." not in modules.dotted_name(project, source.path) and not folders.is_package(source.path)
    if not is_top_level or not typed.isidentifier() or moves.stems_named(project, typed):
        return None
    is_built = folders.is_built(project, stem := posixpath.join(posixpath.dirname(source.path), typed))
    return None if is_built or is_package(resolver, typed) else f"{stem}.py"


def _path_in_package(resolver: Resolver, typed: str, source: ParsedFile, kept_name: str) -> str | None:
    project, names = resolver.project, typed.split(".")
    for length in range(len(names), 0, -1):
        named = [module for module in modules.modules_named(project, ".".join(names[:length])) if module.is_editable]
        if not named:
            continue
        package, rest = named[0], names[length:]
        if rest and not folders.is_package(package.module) and not resolver.exists(package.child(rest[0])):
            stem = folders.stem_of(package.module)
            raise Refusal(
                f"{package.module} is a module, so there can be no {typed}. Make it a package first:\n"
                f"  migrate {package.module}: {stem}/__init__.py:"
            )
        if not rest or len(named) > 1 or not folders.is_package(package.module):
            return None
        folder = folders.stem_of(package.module)
        # The rest of a namespace package may be installed, and a module may be built.
        is_open = folders.is_namespace(project, package.module) and posixpath.dirname(source.path) != folder
        # The package may offer the very definition that the module is named after.
        is_own = rest == [kept_name] and resolver.reaches(package.child(kept_name), {source.module.child(kept_name)})
        is_taken = resolver.exists(package.child(rest[0])) and not is_own
        if is_open or is_taken or folders.is_built(project, f"{folder}/{rest[0]}"):
            return None
        return posixpath.join(folder, *rest) + ".py" if all(map(str.isidentifier, rest)) else None
    return None


def is_stub(path: str) -> bool:
    return path.endswith(".pyi")


def stub_of(path: str) -> str:
    return path if is_stub(path) else f"{path}i"


def last_place(passage: Passage) -> Node | None:
    file = passage.destination
    guards = (statement for statement in items(file.root) if statement.type == "if_statement")
    return next((guard for guard in guards if "__main__" in file.spelling(field(guard, "condition"))), None)


def is_published(file: ParsedFile) -> bool:
    """The package that has the distribution's name. Other modules may or may not be for its users."""
    name = modules.dotted_name(file.project, file.path).lower().replace("_", "")
    return folders.is_package(file.path) and "." not in name and name in packaging.distributions(file.project)


def may_be_entry(file: ParsedFile) -> bool:
    return True  # each module can be imported by its name
