"""Which module a specifier, a file or a user's words mean."""

from __future__ import annotations

import posixpath

from discover.graphs import unique
from discover.javascript.resolution import files, installed, locating, packages
from discover.javascript.resolution.manifests import all_manifests
from discover.javascript.resolution.paths import CODE, is_relative, join, split_package
from discover.javascript.resolution.tsconfig import all_configs
from discover.javascript.resolution.twins import package_mocks, twins_of
from discover.languages import language_of
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.symbols import GLOBALS, Symbol, is_library_path, library_module
from discover.workspace.project import Project

_QUERY = regex(r"(?<=.)[?#].*")
_WEBPACK_LOADERS = regex(r".*!")


def path_span(specifier: str) -> tuple[int, int]:
    """Where `./logo.svg` is in `url-loader!./logo.svg?inline`."""
    loaders = _WEBPACK_LOADERS.match(specifier)
    start = loaders.end() if loaders else 0
    query = _QUERY.search(specifier, start + 1)
    return start, query.start() if query else len(specifier)


def locate(project: Project, specifier: str, importer: str, manner: Manner = Manner.STATEMENT) -> Symbol:
    """The very file, where `resolve` gives the module that it is part of."""
    start, end = path_span(specifier)
    if is_library_path(importer):
        return installed.locate(project, specifier[start:end], importer)
    return locating.locate(project, specifier[start:end], locating.importer_at(project, importer, manner))


def resolve(project: Project, specifier: str, importer: str, manner: Manner = Manner.STATEMENT) -> Symbol:
    located = locate(project, specifier, importer, manner)
    return module_of(project, located.module) if located.is_readable else located


def module_of(project: Project, path: str) -> Symbol:
    """A declaration file, a manual mock or a platform's file belongs to the module that it stands for."""
    return library_module(path) if is_library_path(path) else Symbol(twins_of(project, path)[0])


def files_of(project: Project, module: str) -> list[str]:
    """None for an asset, such as a style sheet."""
    if is_library_path(module):
        return [module]
    if module.endswith(CODE):
        return twins_of(project, module)
    script = None if posixpath.splitext(module)[1] else project.source(module)
    return [module] if script and language_of(script) == "javascript" else []


def modules_named(project: Project, typed: str) -> list[Symbol]:
    named = files_named(project, typed)
    return unique(module_of(project, symbol.module) if symbol.is_readable else symbol for symbol in named)


def files_named(project: Project, typed: str) -> list[Symbol]:
    """A path from the root, or a specifier as any part of the repository would write it."""
    if typed == "globalThis":
        return [GLOBALS]
    if typed.endswith((".py", ".pyi")):
        return []
    if ("/" in typed or typed.endswith(CODE)) and (path := file_typed(project, typed)):
        return [Symbol(path)]
    imported = _as_specifier(project, typed)
    if imported[0].is_readable:
        return imported
    beside = files.file_at(project, join(typed), is_typed=False)  # `auth` for auth.js
    if beside is None or not files_of(project, beside):
        return imported
    return [Symbol(beside)] if imported[0].is_missing else [*imported, Symbol(beside)]


def file_typed(project: Project, typed: str) -> str | None:
    return files.module_file(project, join(typed), is_typed=not typed.endswith(CODE))


def _as_specifier(project: Project, typed: str) -> list[Symbol]:
    """The root decides if it can. In a monorepo, an alias or a dependency may hold in one package alone."""
    at_root = _located_from(project, typed, [""])
    if is_relative(typed) or at_root[0].is_readable:
        return at_root
    if package := packages.package_named(project, split_package(typed)[0], ""):
        return at_root if package.folder is None else [Symbol(typed, origin=at_root[0].origin)]
    folders = [manifest.folder for manifest in all_manifests(project)]
    folders += (config.folder for config in all_configs(project))
    anywhere = _located_from(project, typed, unique(folders))
    readable = [symbol for symbol in anywhere if symbol.is_readable]
    installed = [symbol for symbol in anywhere if symbol.is_outside and symbol.module != typed]
    return readable or installed[:1] or [locating.unplaced(project, typed)]


def _located_from(project: Project, specifier: str, folders: list[str]) -> list[Symbol]:
    importers = (join(folder, "index.js") for folder in folders)
    manners = (Manner.STATEMENT, Manner.REQUIRE)
    located = unique(locate(project, specifier, importer, manner) for importer in importers for manner in manners)
    return [symbol for symbol in located if symbol.is_readable] or located


def manual_mocks(project: Project, module: Symbol) -> list[Symbol]:
    """Jest gives each test __mocks__/old-http.js for the package `old-http`."""
    return [Symbol(path) for path in package_mocks(project).get(module.module, ())] if module.is_outside else []


def describe(project: Project, symbol: Symbol) -> str:
    module = installed.package_of(symbol.module) if symbol.is_library else symbol.module
    return f"{module or 'globalThis'}:{'.'.join(symbol.path)}"
