"""Which module a dotted name means, and which dotted name a module has."""

from __future__ import annotations

import os
import posixpath
import sys

from discover.memo import memoized
from discover.model.expressions import Expr, Manner, attribute_path
from discover.python import folders, installed, packaging, search_path
from discover.python.folders import is_package, module_at, stem_of
from discover.symbols import GLOBALS, Origin, Symbol, is_class_by_convention, is_library_path, library_module
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_STANDARD_LIBRARY = os.path.dirname(posixpath.__file__)


def module_of(project: Project, path: str) -> Symbol:
    """A stub belongs to the module beside it."""
    if is_library_path(path):
        return library_module(path)
    return Symbol(path[:-1] if path.endswith(".pyi") and path[:-1] in project.files else path)


def files_of(project: Project, module: str) -> list[str]:
    if is_library_path(module):
        return [] if module.endswith("/") else [module]
    return [path for path in (module, module + "i") if path in project.files]


def outside(dotted: str) -> Symbol:
    """Outside the repository nothing shows where the module ends, so all but the first name count as members."""
    top, *rest = dotted.split(".")
    return GLOBALS.child(*rest) if top == "builtins" else Symbol(top, tuple(rest), Origin.OUTSIDE)


def missing(dotted: str) -> Symbol:
    return Symbol(dotted, (), Origin.MISSING)


# From a name to a module


def load(snapshot: Snapshot, specifier: str, importer: str, manner: Manner) -> Expr:
    return resolve(snapshot.project, specifier, importer)


@memoized
def resolve(project: Project, dotted: str, importer: str) -> Symbol:
    """The module that an import of this name, absolute or relative, loads."""
    if is_library_path(importer):
        return _from_library(project, dotted, importer)
    if dotted.startswith("."):
        return _relative(project, dotted, importer)
    match search_path.search(project, dotted, importer):
        case []:
            return _not_in_repository(project, dotted, importer)
        case [(_, module)]:
            return outside(dotted) if _wraps_namesake(project, module, dotted, importer) else module
    return missing(dotted)


def _from_library(project: Project, dotted: str, importer: str) -> Symbol:
    if level := len(dotted) - len(dotted.lstrip(".")):
        package = package_name(project, importer).split(".")
        dotted = ".".join(filter(None, [*package[: len(package) + 1 - level], dotted[level:]]))
    return installed.module_named(project, dotted) or outside(dotted)


def _wraps_namesake(project: Project, module: Symbol, dotted: str, importer: str) -> bool:
    """`import redis` in redis.py means the installed package."""
    is_itself = module.module == importer and "." not in dotted and not is_package(importer)
    return is_itself and search_path.may_be_installed(project, dotted, module)


def _relative(project: Project, dotted: str, importer: str) -> Symbol:
    name = dotted.lstrip(".")
    above = list(folders.upwards(posixpath.dirname(importer)))
    package = above[min(len(dotted) - len(name), len(above)) - 1]
    stem = posixpath.join(package, *name.split(".")) if name else package
    if module := module_at(project, stem):
        return module
    # It may be in another portion of a namespace package.
    absolute = dotted_name(project, f"{stem}.py")
    elsewhere = resolve(project, absolute, importer) if "." in absolute else missing(absolute)
    return elsewhere if elsewhere.is_readable or folders.is_built(project, stem) else missing(absolute)


def _not_in_repository(project: Project, dotted: str, importer: str) -> Symbol:
    """`shop.gone` leads nowhere if `shop` is the repository's, and is whole there."""
    parent, _, name = dotted.rpartition(".")
    package = resolve(project, parent, importer) if parent else outside(dotted)
    if package.is_missing:
        return missing(dotted)
    if not package.is_readable or not is_package(package.module) or folders.is_namespace(project, package.module):
        return outside(dotted)
    is_built = folders.is_built(project, posixpath.join(stem_of(package.module), name))
    return outside(dotted) if is_built else missing(dotted)


@memoized
def submodule(project: Project, package: str, name: str) -> Symbol | None:
    if not is_package(package):
        return None
    if is_library_path(package):
        return installed.module_named(project, f"{dotted_name(project, package)}.{name}")
    if beside := module_at(project, posixpath.join(stem_of(package), name)):
        return beside
    if not folders.is_namespace(project, package):
        return None
    # It may go on under another root, or in an installed distribution.
    elsewhere = resolve(project, f"{dotted_name(project, package)}.{name}".lstrip("."), "")
    return elsewhere if elsewhere.is_readable or package.endswith("/") else None


def full_path(project: Project, path: str, importer: str) -> Expr:
    """What `app.auth.Client.login` or `app.auth:Client.login` names. The longest start that is a module wins."""
    dotted, colon, _ = path.rpartition(":")
    names = path.replace(":", ".").split(".")
    longest = len(dotted.split(".")) if colon else len(names) - 1
    starts = [(resolve(project, ".".join(names[:length]), importer), length) for length in range(longest, 0, -1)]
    module, length = next((start for start in starts if start[0].is_readable), starts[-1])
    as_members = attribute_path(module, names[length:])
    # In `shop.gone.login`, `gone` is a name in the package, or else a module that is not there.
    lost = [attribute_path(start, names[length:]) for start, length in starts if start.is_missing]
    return lost[0] if lost and not _spells(project, module, names[length]) else as_members


def _spells(project: Project, module: Symbol, name: str) -> bool:
    source = project.source(module.module)
    return source is not None and (b"import *" in source.text or bool(word_offsets(source.text, name.encode())))


def modules_named(project: Project, typed: str) -> list[Symbol]:
    """A user's name for a module is seen from no file, so it may mean one in each project of the repository."""
    if typed.endswith((".py", ".pyi")) and typed in project.files:
        return [module_of(project, typed)]
    if not all(part.isidentifier() for part in typed.split(".")):
        return []
    if typed in project.files and typed not in folders.links(project):
        return []
    top = typed.partition(".")[0]
    likely, others = [], []
    for candidate in search_path.candidates(project, typed):
        root, module = candidate
        if search_path.search_from(project, typed, root, ()) != [candidate]:
            continue
        if folders.is_project_root(project, root) and not (root and top in sys.stdlib_module_names):
            likely.append(module)
        elif not folders.has_init(project, root) and not search_path.may_be_installed(project, top, module):
            others.append(module)
    return list(dict.fromkeys(likely or others)) or [_not_in_repository(project, typed, "")]


def import_root(project: Project, dotted: str, importer: str) -> str | None:
    winners = [] if dotted.startswith(".") else search_path.search(project, dotted, importer)
    return winners[0].root if winners else None


# From a module to a name


def dotted_name(project: Project, module: str, root: str | None = None) -> str:
    """The module's importable name, from `root` if it is below that."""
    if is_library_path(module):
        return installed.dotted_name(project, module)
    stem = stem_of(module)
    for name, folder in packaging.renamed_packages(project).items():
        if folders.is_below(stem, folder) and not folders.is_below(stem, name):
            stem = folders.moved(stem, folder, name)
            break
    if root is None or stem == root or not folders.is_below(stem, root):
        root = next(folder for folder in folders.upwards(posixpath.dirname(stem)) if _is_root(project, folder))
    return folders.moved(stem, root, "").replace("/", ".")


def _is_root(project: Project, folder: str) -> bool:
    if not posixpath.basename(folder).isidentifier():
        return True
    return folders.is_project_root(project, folder) and not folders.has_init(project, folder)


def package_name(project: Project, module: str) -> str:
    """Its `__package__`."""
    dotted = dotted_name(project, module)
    return dotted if is_package(module) else dotted.rpartition(".")[0]


def name_of(project: Project, module: Symbol) -> str:
    """The dotted name of a module of any origin."""
    if module.is_readable:
        return dotted_name(project, module.module)
    return ".".join([module.module or "builtins", *module.path])


def module_words(project: Project, module: Symbol) -> set[str]:
    if not module.is_editable:
        return {name_of(project, module).rpartition(".")[2]} if module != GLOBALS else set()
    stems = (stem_of(module.module), *folders.stems_through_links(project, module.module))
    return {posixpath.basename(stem) for stem in stems} - {""}


def module_depth(symbol: Symbol) -> int:
    """How many names of an outside path are modules: those before a class, or else all but the last."""
    if not symbol.is_outside or _has_no_submodules(symbol.module):
        return 0
    for depth in range(len(symbol.path)):
        if is_class_by_convention(symbol.with_path(symbol.path[: depth + 1])):
            return depth
    return max(len(symbol.path) - 1, 0)


def _has_no_submodules(top: str) -> bool:
    """`datetime` is one file, so `datetime.timezone` is no module. `os` is one file too, but registers `os.path`."""
    is_one_file = top in sys.builtin_module_names or os.path.isfile(os.path.join(_STANDARD_LIBRARY, f"{top}.py"))
    return is_one_file and top not in ("os", "pyexpat")


def manual_mocks(project: Project, module: Symbol) -> list[Symbol]:
    return []


def describe(project: Project, symbol: Symbol) -> str:
    depth = module_depth(symbol)
    module = symbol.whole_module.with_path(symbol.path[:depth])
    name = name_of(project, module)
    if module.is_editable and modules_named(project, name) != [module]:
        name = module.module  # only the file's path tells it from its namesakes
    return f"{name}:{'.'.join(symbol.path[depth:])}"
