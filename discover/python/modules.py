"""Which file a dotted module name means, and which dotted name a file has."""

from __future__ import annotations

import posixpath
import re
import sys

from discover.repository import Repository, per_repository
from discover.values import GLOBALS, OUTSIDE, Symbol

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")


def module_of(repository: Repository, path: str) -> Symbol:
    """A stub belongs to the module beside it."""
    return Symbol(path[:-1] if path.endswith(".pyi") and path[:-1] in repository.listing.files else path)


def files_of(repository: Repository, module: str) -> list[str]:
    return [path for path in (module, module + "i") if path in repository.listing.files]


def stem_of(module: str) -> str:
    """The module's path without its ending: `a/b` for `a/b.py`, `a/b/__init__.py` and the namespace `a/b/`."""
    return re.sub(r"(?:(?:^|/)__init__)?\.py[iw]?$|/$", "", module)


def is_package(module: str) -> bool:
    return module.endswith(("__init__.py", "__init__.pyi", "/"))


@per_repository
def _index(repository: Repository) -> tuple[dict[str, list[str]], set[str]]:
    """For each name, the folders that hold a module or package of that name; and every folder with Python below."""
    holders: dict[str, list[str]] = {}
    folders = {""}
    for path in repository.listing.files:
        if path.endswith((".py", ".pyi")):
            folder, _, name = path.rpartition("/")
            holders.setdefault(name.partition(".")[0], []).append(folder)
            while folder not in folders:
                folders.add(folder)
                folder, _, name = folder.rpartition("/")
                holders.setdefault(name, []).append(folder)
    return holders, folders


def module_at(repository: Repository, stem: str) -> Symbol | None:
    prefix = f"{stem}/" if stem else ""
    for path in (f"{prefix}__init__.py", f"{stem}.py", f"{prefix}__init__.pyi", f"{stem}.pyi"):
        if path in repository.listing.files:
            return Symbol(path)
    return Symbol(f"{stem}/") if stem in _index(repository)[1] else None


def _has_init(repository: Repository, folder: str) -> bool:
    return posixpath.join(folder, "__init__.py") in repository.listing.files


def _is_project_root(repository: Repository, folder: str) -> bool:
    return (
        not folder
        or posixpath.basename(folder) == "src"
        or any(f"{folder}/{name}" in repository.listing.files for name in _PROJECT_FILES)
    )


@per_repository
def _candidates(repository: Repository, dotted: str) -> list[tuple[str, Symbol]]:
    """Each (import root, module) that the name could mean."""
    roots = sorted(set(_index(repository)[0].get(dotted.partition(".")[0], ())))
    modules = ((root, module_at(repository, posixpath.join(root, *dotted.split(".")))) for root in roots)
    return [(root, module) for root, module in modules if module]


@per_repository
def _dependencies(repository: Repository) -> frozenset[str]:
    pattern = re.compile(r"(?:^|/)(?:requirements[^/]*\.txt|pyproject\.toml|setup\.(?:py|cfg)|Pipfile)$")
    paths = [path for path in repository.listing.files if path.endswith(("txt", "toml", "cfg", "setup.py", "file"))]
    text = b"\n".join(source.text for path in paths if pattern.search(path) and (source := repository.source(path)))
    names = re.findall(rb"""(?m)(?:^\s*|["'])([\w.-]+)(?:\[[\w,-]*\])?\s*(?:[<>~!=]=|[<>]|$)""", text)
    return frozenset(name.decode().lower().replace("-", "_") for name in names)


def _may_be_installed(repository: Repository, top: str, module: Symbol) -> bool:
    """Whether a file found in an unlikely place is only named after an installed package."""
    if top in sys.stdlib_module_names or top.lower() in _dependencies(repository):
        return True
    source = repository.source(module.module)
    wraps_it = rb"(?m)^(?:import|from) " + re.escape(top.encode()) + rb"\b"
    return module.module.endswith(f"{top}.py") and source is not None and re.search(wraps_it, source.text) is not None


@per_repository
def _find(repository: Repository, dotted: str, folder: str) -> tuple[str, Symbol] | None:
    top = dotted.partition(".")[0]
    ranked = []
    for root, module in _candidates(repository, dotted):
        above = not root or f"{folder}/".startswith(f"{root}/")
        in_package = _has_init(repository, root) and not _is_project_root(repository, root)
        likely = not in_package and (above or _is_project_root(repository, root))
        if top in sys.stdlib_module_names and (not above or module.module.endswith("/")):
            continue
        if in_package and root != folder:
            continue
        if not likely and _may_be_installed(repository, top, module):
            continue
        shared = len(posixpath.commonprefix([f"{root}/", f"{folder}/"]))
        ranked.append((not likely, module.module.endswith("/"), not above, -shared, len(root), root, module))
    return min(ranked)[-2:] if ranked else None


def outside(dotted: str) -> Symbol:
    """Outside the repository nothing shows where the module ends, so all but the first name count as members."""
    top, *rest = dotted.split(".")
    return GLOBALS.child(*rest) if top == "builtins" else Symbol(top, tuple(rest), OUTSIDE)


def resolve(repository: Repository, dotted: str, importer: str) -> Symbol:
    """The module that an import of this name, absolute or relative, loads."""
    folder = posixpath.dirname(importer)
    name = dotted.lstrip(".")
    if name != dotted:
        base = "/".join(folder.split("/")[: max(len(folder.split("/")) + 1 - len(dotted) + len(name), 0)])
        stem = posixpath.join(base, *name.split(".")) if name else base
        return module_at(repository, stem) or Symbol(f"{stem}.py")
    found = _find(repository, dotted, folder)
    # A file that imports its own name at the top is wrapping the installed package of that name.
    wraps = found is not None and found[1].module == importer and _may_be_installed(repository, dotted, found[1])
    return found[1] if found and not (wraps and "." not in dotted and not is_package(importer)) else outside(dotted)


def import_root(repository: Repository, dotted: str, importer: str) -> str | None:
    found = None if dotted.startswith(".") else _find(repository, dotted, posixpath.dirname(importer))
    return found[0] if found else None


def submodule(repository: Repository, package: str, name: str) -> Symbol | None:
    if not is_package(package):
        return None
    if beside := module_at(repository, posixpath.join(stem_of(package), name)):
        return beside
    if not package.endswith("/"):
        return None
    # A namespace package may go on under another root, or in an installed distribution.
    return resolve(repository, f"{dotted_name(repository, package)}.{name}", "")


def dotted_name(repository: Repository, module: str, root: str | None = None) -> str:
    """The module's importable name, from `root` if it is below that."""
    parts = stem_of(module).split("/")
    if root is not None and (not root or module.startswith(f"{root}/")):
        return ".".join(parts[len(root.split("/")) if root else 0 :])
    for depth in reversed(range(len(parts))):
        folder = "/".join(parts[:depth])
        if not parts[depth - 1].isidentifier() or (
            _is_project_root(repository, folder) and (not folder or not _has_init(repository, folder))
        ):
            return ".".join(parts[depth:])
    return ".".join(parts)


def modules_named(repository: Repository, typed: str) -> list[Symbol]:
    if typed.endswith((".py", ".pyi")) and typed in repository.listing.files:
        return [module_of(repository, typed)]
    if not all(part.isidentifier() for part in typed.split(".")) or typed in repository.listing.files:
        return []
    top = typed.partition(".")[0]
    candidates = _candidates(repository, typed)
    usable = [(root, module) for root, module in candidates if _find(repository, typed, root) == (root, module)]
    likely = [
        module
        for root, module in usable
        if _is_project_root(repository, root) and (not root or top not in sys.stdlib_module_names)
    ]
    others = [
        module
        for root, module in usable
        if not _has_init(repository, root) and not _may_be_installed(repository, top, module)
    ]
    return likely or others or [outside(typed)]


def module_depth(symbol: Symbol) -> int:
    """How many names of an outside path are modules. A class has a capital, or is named after its module."""
    if symbol.scope != OUTSIDE:
        return 0
    above = (symbol.module, *symbol.path)
    classes = (depth for depth, name in enumerate(symbol.path) if name[:1].isupper() or name == above[depth])
    return next(classes, max(len(symbol.path) - 1, 0))


def describe(repository: Repository, symbol: Symbol) -> str:
    depth = module_depth(symbol)
    return f"{'.'.join([_module_name(repository, symbol), *symbol.path[:depth]])}:{'.'.join(symbol.path[depth:])}"


def _module_name(repository: Repository, symbol: Symbol) -> str:
    if not symbol.in_repository:
        return symbol.module or "builtins"
    dotted = dotted_name(repository, symbol.module)
    return dotted if modules_named(repository, dotted) == [Symbol(symbol.module)] else symbol.module
