"""Which file a specifier means."""

from __future__ import annotations

import posixpath
import re

from discover.javascript import packages
from discover.javascript.packages import join
from discover.memo import memoized
from discover.model.expressions import Manner
from discover.symbols import GLOBALS, Symbol, outside_module
from discover.workspace.project import Project

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".d.ts", ".vue", ".svelte")
_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_STUBS = {".d.ts": (".js", ".jsx", ".ts", ".tsx"), ".d.mts": (".mjs",), ".d.cts": (".cjs",), ".js.flow": (".js",)}
# Bundlers define these in config files that are code, which is never run here.
_BUNDLER_ALIAS = re.compile(r"(?:[@~#]|~~|@@)/|\$(?=lib\b)|[@~#](?=\w)")


def without_ending(path: str) -> str:
    return _ENDING.sub("", path)


@memoized
def module_of(project: Project, path: str) -> Symbol:
    """A declaration file or a manual mock belongs to the module that it stands for."""
    files = project.files
    for stub, endings in _STUBS.items():
        if path.endswith(stub):
            beside = (path.removesuffix(stub) + ending for ending in endings)
            return Symbol(next((candidate for candidate in beside if candidate in files), path))
    mocked = re.sub(r"(^|/)__mocks__/", r"\1", path)
    return (mocked != path and _file(project, without_ending(mocked))) or Symbol(path)


@memoized
def files_of(project: Project, module: str) -> list[str]:
    stem = without_ending(module)
    folder, name = posixpath.split(stem)
    twins = [*(stem + stub for stub in _STUBS), *(join(folder, "__mocks__", name + ending) for ending in _ENDINGS)]
    present = (path for path in twins if path != module and path in project.files)
    return [module, *(path for path in present if module_of(project, path).module == module)]


def _file(project: Project, path: str) -> Symbol | None:
    stem, ending = posixpath.splitext(path)
    candidates = [
        *(stem + source for source in _SOURCES.get(ending, ())),
        *([path] if path.endswith(_ENDINGS) else []),
        *(path + ending for ending in _ENDINGS),
        *(without_ending(path) + ending for ending in _ENDINGS if path != without_ending(path)),
    ]
    if path in project.files and path.endswith(_ENDINGS):
        candidates.insert(0, path)
    found = next((candidate for candidate in candidates if candidate in project.files), None)
    return Symbol(found) if found and "__mocks__" in found else (found and module_of(project, found)) or None


def module_at(project: Project, path: str) -> Symbol | None:
    if found := _file(project, path):
        return found
    has_manifest = join(path, "package.json") in project.files
    entries = packages.entry_points(project, path, "") if has_manifest else []
    return _first_file(project, [*entries, join(path, "index")])


def _first_file(project: Project, paths: list[str]) -> Symbol | None:
    return next(filter(None, (_file(project, p) or _file(project, join(p, "index")) for p in paths)), None)


def is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../")) or specifier in (".", "..")


def resolve(project: Project, specifier: str, importer: str, manner: Manner = Manner.STATEMENT) -> Symbol:
    return _resolve(project, specifier.partition("?")[0], posixpath.dirname(importer))


@memoized
def _resolve(project: Project, specifier: str, folder: str) -> Symbol:
    if is_relative(specifier):
        path = join(folder, specifier)
        names_folder = specifier.endswith(("/", "."))
        found = (names_folder and _file(project, join(path, "index"))) or module_at(project, path)
        return found or outside_module(f"./{path}")
    found = _first_file(project, _candidates(project, specifier, folder))
    return found or outside_module(specifier.removeprefix("node:"))


def _candidates(project: Project, specifier: str, folder: str) -> list[str]:
    paths = []
    for aliases in packages.aliases(project, folder):
        base = aliases.paths_folder if aliases.base_url is None else aliases.base_url
        paths += [join(base, target) for target in packages.mapped(aliases.paths, specifier)]
        paths += [] if aliases.base_url is None else [join(aliases.base_url, specifier)]
    manifest = packages.nearest(project, folder, "package.json")
    home = posixpath.dirname(manifest or "")
    if manifest and isinstance(imports := packages.read_json(project, manifest).get("imports"), dict):
        paths += [join(home, target) for target in packages.mapped(imports, specifier)]
    package, subpath = packages.split_package(specifier)
    if package in packages.workspaces(project):
        paths += packages.entry_points(project, packages.workspaces(project)[package], subpath)
    if (alias := _BUNDLER_ALIAS.match(specifier)) and not _is_dependency(project, manifest, package):
        paths += [join(home, root, specifier[alias.end() :]) for root in ("src", "app", "")]
    return paths


def _is_dependency(project: Project, manifest: str | None, package: str) -> bool:
    data = packages.read_json(project, manifest) if manifest else {}
    return any(
        isinstance(table, dict) and package in table for key, table in data.items() if key.endswith("ependencies")
    )


def modules_named(project: Project, typed: str) -> list[Symbol]:
    if typed == "globalThis":
        return [GLOBALS]
    if typed.endswith((".py", ".pyi")):
        return []
    is_path = "/" in typed or typed.endswith(_ENDINGS)
    if is_path and (found := module_at(project, join(typed))):
        return [found]
    found = resolve(project, typed, "")
    beside = None if found.is_readable else _file(project, typed)
    return [found, beside] if beside else [found]


def describe(project: Project, symbol: Symbol) -> str:
    return f"{symbol.module or 'globalThis'}:{'.'.join(symbol.path)}"
