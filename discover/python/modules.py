"""Which file a dotted module name means, and which dotted name a file has."""

from __future__ import annotations

import posixpath
import re
import sys

from discover.memo import memoized
from discover.symbols import GLOBALS, Origin, Symbol, is_class_by_convention
from discover.workspace.project import Project

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")


def module_of(project: Project, path: str) -> Symbol:
    """A stub belongs to the module beside it."""
    return Symbol(path[:-1] if path.endswith(".pyi") and path[:-1] in project.files else path)


def files_of(project: Project, module: str) -> list[str]:
    return [path for path in (module, module + "i") if path in project.files]


def stem_of(module: str) -> str:
    """The module's path without its ending: `a/b` for `a/b.py`, `a/b/__init__.py` and the namespace `a/b/`."""
    return re.sub(r"(?:(?:^|/)__init__)?\.py[iw]?$|/$", "", module)


def is_package(module: str) -> bool:
    return module.endswith(("__init__.py", "__init__.pyi", "/"))


@memoized
def _index(project: Project) -> tuple[dict[str, list[str]], set[str]]:
    """For each name, the folders that hold a module or package of that name; and every folder with Python below."""
    holders: dict[str, list[str]] = {}
    folders = {""}
    for path in project.files:
        if path.endswith((".py", ".pyi")):
            folder, _, name = path.rpartition("/")
            holders.setdefault(name.partition(".")[0], []).append(folder)
            while folder not in folders:
                folders.add(folder)
                folder, _, name = folder.rpartition("/")
                holders.setdefault(name, []).append(folder)
    return holders, folders


def module_at(project: Project, stem: str) -> Symbol | None:
    prefix = f"{stem}/" if stem else ""
    for path in (f"{prefix}__init__.py", f"{stem}.py", f"{prefix}__init__.pyi", f"{stem}.pyi"):
        if path in project.files:
            return Symbol(path)
    return Symbol(f"{stem}/") if stem in _index(project)[1] else None


def _has_init(project: Project, folder: str) -> bool:
    return posixpath.join(folder, "__init__.py") in project.files


def _is_project_root(project: Project, folder: str) -> bool:
    return (
        not folder
        or posixpath.basename(folder) == "src"
        or any(f"{folder}/{name}" in project.files for name in _PROJECT_FILES)
    )


@memoized
def _candidates(project: Project, dotted: str) -> list[tuple[str, Symbol]]:
    """Each (import root, module) that the name could mean."""
    roots = sorted(set(_index(project)[0].get(dotted.partition(".")[0], ())))
    modules = ((root, module_at(project, posixpath.join(root, *dotted.split(".")))) for root in roots)
    return [(root, module) for root, module in modules if module]


@memoized
def _dependencies(project: Project) -> frozenset[str]:
    pattern = re.compile(r"(?:^|/)(?:requirements[^/]*\.txt|pyproject\.toml|setup\.(?:py|cfg)|Pipfile)$")
    paths = [path for path in project.files if path.endswith(("txt", "toml", "cfg", "setup.py", "file"))]
    text = b"\n".join(source.text for path in paths if pattern.search(path) and (source := project.source(path)))
    names = re.findall(rb"""(?m)(?:^\s*|["'])([\w.-]+)(?:\[[\w,-]*\])?\s*(?:[<>~!=]=|[<>]|$)""", text)
    return frozenset(name.decode().lower().replace("-", "_") for name in names)


def _may_be_installed(project: Project, top: str, module: Symbol) -> bool:
    """Whether a file found in an unlikely place is only named after an installed package."""
    if top in sys.stdlib_module_names or top.lower() in _dependencies(project):
        return True
    source = project.source(module.module)
    wraps_it = rb"(?m)^(?:import|from) " + re.escape(top.encode()) + rb"\b"
    return module.module.endswith(f"{top}.py") and source is not None and re.search(wraps_it, source.text) is not None


@memoized
def _find(project: Project, dotted: str, folder: str) -> tuple[str, Symbol] | None:
    top = dotted.partition(".")[0]
    ranked = []
    for root, module in _candidates(project, dotted):
        above = not root or f"{folder}/".startswith(f"{root}/")
        in_package = _has_init(project, root) and not _is_project_root(project, root)
        likely = not in_package and (above or _is_project_root(project, root))
        if top in sys.stdlib_module_names and (not above or module.module.endswith("/")):
            continue
        if in_package and root != folder:
            continue
        if not likely and _may_be_installed(project, top, module):
            continue
        shared = len(posixpath.commonprefix([f"{root}/", f"{folder}/"]))
        ranked.append((not likely, module.module.endswith("/"), not above, -shared, len(root), root, module))
    return min(ranked)[-2:] if ranked else None


def outside(dotted: str) -> Symbol:
    """Outside the repository nothing shows where the module ends, so all but the first name count as members."""
    top, *rest = dotted.split(".")
    return GLOBALS.child(*rest) if top == "builtins" else Symbol(top, tuple(rest), Origin.OUTSIDE)


def resolve(project: Project, dotted: str, importer: str) -> Symbol:
    """The module that an import of this name, absolute or relative, loads."""
    folder = posixpath.dirname(importer)
    name = dotted.lstrip(".")
    if name != dotted:
        base = "/".join(folder.split("/")[: max(len(folder.split("/")) + 1 - len(dotted) + len(name), 0)])
        stem = posixpath.join(base, *name.split(".")) if name else base
        return module_at(project, stem) or Symbol(f"{stem}.py")
    found = _find(project, dotted, folder)
    # A file that imports its own name at the top is wrapping the installed package of that name.
    wraps = found is not None and found[1].module == importer and _may_be_installed(project, dotted, found[1])
    return found[1] if found and not (wraps and "." not in dotted and not is_package(importer)) else outside(dotted)


def import_root(project: Project, dotted: str, importer: str) -> str | None:
    found = None if dotted.startswith(".") else _find(project, dotted, posixpath.dirname(importer))
    return found[0] if found else None


def submodule(project: Project, package: str, name: str) -> Symbol | None:
    if not is_package(package):
        return None
    if beside := module_at(project, posixpath.join(stem_of(package), name)):
        return beside
    if not package.endswith("/"):
        return None
    # A namespace package may go on under another root, or in an installed distribution.
    return resolve(project, f"{dotted_name(project, package)}.{name}", "")


def dotted_name(project: Project, module: str, root: str | None = None) -> str:
    """The module's importable name, from `root` if it is below that."""
    parts = stem_of(module).split("/")
    if root is not None and (not root or module.startswith(f"{root}/")):
        return ".".join(parts[len(root.split("/")) if root else 0 :])
    for depth in reversed(range(len(parts))):
        folder = "/".join(parts[:depth])
        if not parts[depth - 1].isidentifier() or (
            _is_project_root(project, folder) and (not folder or not _has_init(project, folder))
        ):
            return ".".join(parts[depth:])
    return ".".join(parts)


def modules_named(project: Project, typed: str) -> list[Symbol]:
    if typed.endswith((".py", ".pyi")) and typed in project.files:
        return [module_of(project, typed)]
    if not all(part.isidentifier() for part in typed.split(".")) or typed in project.files:
        return []
    top = typed.partition(".")[0]
    candidates = _candidates(project, typed)
    usable = [(root, module) for root, module in candidates if _find(project, typed, root) == (root, module)]
    likely = [
        module
        for root, module in usable
        if _is_project_root(project, root) and (not root or top not in sys.stdlib_module_names)
    ]
    others = [
        module
        for root, module in usable
        if not _has_init(project, root) and not _may_be_installed(project, top, module)
    ]
    return likely or others or [outside(typed)]


def module_depth(symbol: Symbol) -> int:
    """How many names of an outside path are modules."""
    if not symbol.is_outside:
        return 0
    depths = range(len(symbol.path))
    classes = (depth for depth in depths if is_class_by_convention(symbol.with_path(symbol.path[: depth + 1])))
    return next(classes, max(len(symbol.path) - 1, 0))


def describe(project: Project, symbol: Symbol) -> str:
    depth = module_depth(symbol)
    return f"{'.'.join([_module_name(project, symbol), *symbol.path[:depth]])}:{'.'.join(symbol.path[depth:])}"


def _module_name(project: Project, symbol: Symbol) -> str:
    if not symbol.is_readable:
        return symbol.module or "builtins"
    dotted = dotted_name(project, symbol.module)
    return dotted if modules_named(project, dotted) == [Symbol(symbol.module)] else symbol.module
