"""The packages in node_modules that can be read. Their symbols have absolute paths.

A package's declarations stand for it, be they its own or from @types; only a package without any is read as code.
"""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterator
from typing import Any

from discover.javascript.resolution import maps
from discover.javascript.resolution.manifests import Manifest, all_manifests
from discover.javascript.resolution.packages import BUILTINS
from discover.javascript.resolution.paths import TYPINGS, folders_above, is_relative, split_package, without_ending
from discover.javascript.resolution.settings import strings_in, table_in
from discover.memo import memoized
from discover.symbols import Symbol, library_module, outside_module
from discover.workspace.project import Project

_DECLARATIONS = (*TYPINGS, ".ts", ".tsx")
_CODE = (".js", ".mjs", ".cjs")


@memoized
def module_named(project: Project, specifier: str) -> Symbol | None:
    """None too if the repository has several copies, since a name does not tell which one it means."""
    environment = project.repository.environment
    if environment is None:
        return None
    folders = [*environment.folders, *(environment.root / manifest.folder for manifest in all_manifests(project))]
    copies = {path for folder in folders if (path := _in_node_modules(project, folder.as_posix(), specifier))}
    if len(copies) != 1:
        return None
    environment.say("JS/TS packages were read from node_modules")
    return library_module(copies.pop())


@memoized
def locate(project: Project, specifier: str, importer: str) -> Symbol:
    """For an import that is itself in a library."""
    if is_relative(specifier):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier))
        path = _file(target, _DECLARATIONS) or _file(target, _CODE)
        return library_module(path) if path else outside_module(target)
    paths = (_in_node_modules(project, folder, specifier) for folder in folders_above(importer))
    path = next(filter(None, paths), None)
    return library_module(path) if path else outside_module(specifier.removeprefix("node:"))


def _in_node_modules(project: Project, folder: str, specifier: str) -> str | None:
    name, subpath = split_package(specifier)
    if name in BUILTINS or ":" in name or ".." in specifier.split("/") or not name:
        return None
    own, typings = (f"{folder}/node_modules/{package}" for package in (name, _typings_of(name)))
    options = ((own, _DECLARATIONS), (typings, _DECLARATIONS), (own, _CODE))
    installed = ((package, endings) for package, endings in options if os.path.isdir(package))
    files = (
        _file(f"{package}/{target}", endings)
        for package, endings in installed
        for target in _targets(project, package, subpath)
    )
    return next(filter(None, files), None)


def _typings_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def _targets(project: Project, package: str, subpath: str) -> Iterator[str]:
    manifest = Manifest(package, _fields(project, f"{package}/package.json"), is_broken=False)
    for condition in (maps.IMPORT, maps.REQUIRE) if manifest.exports else ():
        targets = maps.package_targets(manifest.exports or {}, maps.export_key(subpath), condition)
        yield from sorted(targets, key=_is_source)
    if subpath:
        nested = _fields(project, f"{package}/{subpath}/package.json")
        yield from (f"{subpath}/{entry}" for entry in _entries(nested))
        yield subpath
    else:
        yield from (*_entries(manifest.fields), "index")


def _is_source(target: str) -> bool:
    """`"@kit/source": "./src/index.ts"` is for the package's own build. Its users get the declarations."""
    return target.endswith((".ts", ".tsx")) and not target.endswith(".d.ts")


def _entries(fields: dict[str, Any]) -> list[str]:
    return [entry for field in ("types", "typings", "main", "module") for entry in strings_in(fields.get(field))]


@memoized
def _fields(project: Project, path: str) -> dict[str, Any]:
    source = project.source(path)
    try:
        return table_in(json.loads(source.text)) if source else {}
    except (ValueError, RecursionError):
        return {}


def _file(path: str, endings: tuple[str, ...]) -> str | None:
    """With its links followed: pnpm keeps a package's own dependencies beside the real folder."""
    stems = (without_ending(path), f"{path}/index")
    files = [*([path] if path.endswith(endings) else []), *(stem + ending for stem in stems for ending in endings)]
    return next((os.path.realpath(file) for file in files if os.path.isfile(file)), None)


def implementation(project: Project, module: Symbol) -> Symbol | None:
    """The code beside a declaration file."""
    path = _file(module.module, _CODE)
    return library_module(path) if path else None


def entry_code(project: Project, specifier: str) -> Symbol | None:
    """The code that an import loads, which may be far from its declarations."""
    environment = project.repository.environment
    name, subpath = split_package(specifier)
    own = (environment.root / manifest.folder for manifest in all_manifests(project)) if environment else ()
    packages = (f"{folder}/node_modules/{name}" for folder in (*environment.folders, *own)) if environment else ()
    for package in filter(os.path.isdir, packages):
        files = (_file(f"{package}/{target}", _CODE) for target in _targets(project, package, subpath))
        return next(map(library_module, filter(None, files)), None)
    return None


def subpaths(project: Project, path: str) -> list[str]:
    """The specifiers, such as `kit/text`, that the `exports` of the file's package name one by one."""
    above, inside, rest = path.rpartition("/node_modules/")
    name = split_package(rest)[0]
    exports = table_in(_fields(project, f"{above}{inside}{name}/package.json").get("exports")) if inside else {}
    return [name + key[1:] for key in exports if key.startswith("./") and "*" not in key]


def package_of(path: str) -> str:
    name = split_package(path.rpartition("node_modules/")[2])[0]
    scope, is_scoped, rest = name.removeprefix("@types/").partition("__")
    return f"@{scope}/{rest}" if is_scoped else scope
