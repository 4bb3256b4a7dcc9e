"""Which file a specifier means."""

from __future__ import annotations

import posixpath
import re

from discover.javascript import packages
from discover.javascript.packages import join
from discover.repository import Repository, per_repository
from discover.values import GLOBALS, OUTSIDE, Symbol

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".d.ts", ".vue", ".svelte")
_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_STUBS = {".d.ts": (".js", ".jsx", ".ts", ".tsx"), ".d.mts": (".mjs",), ".d.cts": (".cjs",), ".js.flow": (".js",)}
# Bundlers define these in config files that are code, which is never run here.
_BUNDLER_ALIAS = re.compile(r"(?:[@~#]|~~|@@)/|\$(?=lib\b)|[@~#](?=\w)")


def without_ending(path: str) -> str:
    return _ENDING.sub("", path)


@per_repository
def module_of(repository: Repository, path: str) -> Symbol:
    """A declaration file or a manual mock belongs to the module that it stands for."""
    files = repository.listing.files
    for stub, endings in _STUBS.items():
        if path.endswith(stub):
            beside = (path.removesuffix(stub) + ending for ending in endings)
            return Symbol(next((candidate for candidate in beside if candidate in files), path))
    mocked = re.sub(r"(^|/)__mocks__/", r"\1", path)
    return (mocked != path and _file(repository, without_ending(mocked))) or Symbol(path)


@per_repository
def files_of(repository: Repository, module: str) -> list[str]:
    stem = without_ending(module)
    folder, name = posixpath.split(stem)
    twins = [*(stem + stub for stub in _STUBS), *(join(folder, "__mocks__", name + ending) for ending in _ENDINGS)]
    present = (path for path in twins if path != module and path in repository.listing.files)
    return [module, *(path for path in present if module_of(repository, path).module == module)]


def _file(repository: Repository, path: str) -> Symbol | None:
    stem, ending = posixpath.splitext(path)
    candidates = [
        *(stem + source for source in _SOURCES.get(ending, ())),
        *([path] if path.endswith(_ENDINGS) else []),
        *(path + ending for ending in _ENDINGS),
        *(without_ending(path) + ending for ending in _ENDINGS if path != without_ending(path)),
    ]
    if path in repository.listing.files and path.endswith(_ENDINGS):
        candidates.insert(0, path)
    found = next((candidate for candidate in candidates if candidate in repository.listing.files), None)
    return Symbol(found) if found and "__mocks__" in found else (found and module_of(repository, found)) or None


def module_at(repository: Repository, path: str) -> Symbol | None:
    if found := _file(repository, path):
        return found
    has_manifest = join(path, "package.json") in repository.listing.files
    entries = packages.entry_points(repository, path, "") if has_manifest else []
    return _first_file(repository, [*entries, join(path, "index")])


def _first_file(repository: Repository, paths: list[str]) -> Symbol | None:
    return next(filter(None, (_file(repository, p) or _file(repository, join(p, "index")) for p in paths)), None)


def is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../")) or specifier in (".", "..")


def resolve(repository: Repository, specifier: str, importer: str) -> Symbol:
    return _resolve(repository, specifier.partition("?")[0], posixpath.dirname(importer))


@per_repository
def _resolve(repository: Repository, specifier: str, folder: str) -> Symbol:
    if is_relative(specifier):
        path = join(folder, specifier)
        names_folder = specifier.endswith(("/", "."))
        found = (names_folder and _file(repository, join(path, "index"))) or module_at(repository, path)
        return found or Symbol(f"./{path}", (), OUTSIDE)
    found = _first_file(repository, _candidates(repository, specifier, folder))
    return found or Symbol(specifier.removeprefix("node:"), (), OUTSIDE)


def _candidates(repository: Repository, specifier: str, folder: str) -> list[str]:
    paths = []
    for aliases in packages.aliases(repository, folder):
        base = aliases.paths_folder if aliases.base_url is None else aliases.base_url
        paths += [join(base, target) for target in packages.mapped(aliases.paths, specifier)]
        paths += [] if aliases.base_url is None else [join(aliases.base_url, specifier)]
    manifest = packages.nearest(repository, folder, "package.json")
    home = posixpath.dirname(manifest or "")
    if manifest and isinstance(imports := packages.read_json(repository, manifest).get("imports"), dict):
        paths += [join(home, target) for target in packages.mapped(imports, specifier)]
    package, subpath = packages.split_package(specifier)
    if package in packages.workspaces(repository):
        paths += packages.entry_points(repository, packages.workspaces(repository)[package], subpath)
    if (alias := _BUNDLER_ALIAS.match(specifier)) and not _is_dependency(repository, manifest, package):
        paths += [join(home, root, specifier[alias.end() :]) for root in ("src", "app", "")]
    return paths


def _is_dependency(repository: Repository, manifest: str | None, package: str) -> bool:
    data = packages.read_json(repository, manifest) if manifest else {}
    return any(
        isinstance(table, dict) and package in table for key, table in data.items() if key.endswith("ependencies")
    )


def modules_named(repository: Repository, typed: str) -> list[Symbol]:
    if typed == "globalThis":
        return [GLOBALS]
    if typed.endswith((".py", ".pyi")):
        return []
    is_path = "/" in typed or typed.endswith(_ENDINGS)
    if is_path and (found := module_at(repository, join(typed))):
        return [found]
    found = resolve(repository, typed, "")
    beside = None if found.in_repository else _file(repository, typed)
    return [found, beside] if beside else [found]


def describe(repository: Repository, symbol: Symbol) -> str:
    return f"{symbol.module or 'globalThis'}:{'.'.join(symbol.path)}"
