"""The modules outside the repository that can be read: the standard library's stubs, and the environment's packages.

Their symbols have absolute paths. Where a module has a stub, the stub alone stands for it, as for a type checker.
"""

from __future__ import annotations

import builtins
import os
import posixpath
import sys
from collections import abc
from importlib.util import find_spec
from pathlib import Path

from discover.memo import memoized
from discover.python.folders import is_below, stem_of
from discover.symbols import Symbol, library_module
from discover.workspace.environment import Environment
from discover.workspace.project import Project

# The resolver knows these by name, and their stubs say less than it knows.
_VOCABULARY = ("builtins", "typing", "typing_extensions", "abc")
_STUBS, _SOURCES = ("/__init__.pyi", ".pyi"), ("/__init__.py", ".py")


def module_named(project: Project, dotted: str) -> Symbol | None:
    environment = project.repository.environment
    return _module_named(environment, dotted) if environment else None


@memoized
def _module_named(environment: Environment, dotted: str) -> Symbol | None:
    top, *rest = dotted.split(".")
    if top in _VOCABULARY or not all(map(str.isidentifier, (top, *rest))):
        return None
    roots = _roots(environment, top)
    stems = [posixpath.join(root, folder, *rest) for folder in (f"{top}-stubs", top) for root in roots]
    files = (stem + ending for stem in stems for ending in (_STUBS[0], _SOURCES[0], _STUBS[1], _SOURCES[1]))
    path = next(filter(os.path.isfile, files), None) or next(
        (f"{stem}/" for stem in stems if os.path.isdir(stem)), None
    )
    return library_module(path) if path else None


def _roots(environment: Environment, top: str) -> list[str]:
    return [_typeshed(environment)] if is_standard(top) else _site_folders(environment)


def is_standard(top: str) -> bool:
    return top in sys.stdlib_module_names or top == "_typeshed"


@memoized
def _typeshed(environment: Environment) -> str:
    """Only the package's data is needed, so it is not imported."""
    spec = find_spec("typeshed_client")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("typeshed").as_posix()


@memoized
def _site_folders(environment: Environment) -> list[str]:
    """A `.pth` file adds folders. An editable install of the repository itself is no library."""
    if environment.virtualenv is None:
        return []
    site = environment.virtualenv.site
    lines = (line for file in sorted(site.glob("*.pth")) for line in _lines_of(file))
    added = (Path(os.path.normpath(site / line)) for line in lines if not line.startswith(("#", "import")))
    outside = (folder for folder in added if folder.is_relative_to(site) or not folder.is_relative_to(environment.root))
    return [folder.as_posix() for folder in (site, *outside) if os.path.isdir(folder)]


def _lines_of(file: Path) -> list[str]:
    try:
        return [line for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines() if line.strip()]
    except OSError:
        return []


def dotted_name(project: Project, path: str) -> str:
    environment = project.repository.environment
    assert environment is not None
    roots = [_typeshed(environment), _standard_code(environment)]
    if not is_below(path, roots[0]) and (not is_below(path, roots[1]) or "site-packages" in path):
        roots = _site_folders(environment)
    root = max((root for root in roots if is_below(path, root)), key=len)
    top, *rest = stem_of(path)[len(root) + 1 :].split("/")
    return ".".join([top.removesuffix("-stubs"), *rest])


def implementation(project: Project, module: Symbol) -> Symbol | None:
    if not module.module.endswith(".pyi"):
        return module
    environment = project.repository.environment
    assert environment is not None
    top, *rest = dotted_name(project, module.module).split(".")
    roots = [_standard_code(environment)] if top in sys.stdlib_module_names else _site_folders(environment)
    files = (posixpath.join(root, top, *rest) + ending for root in roots for ending in _SOURCES)
    return next(map(library_module, filter(os.path.isfile, files)), None)


@memoized
def _standard_code(environment: Environment) -> str:
    """That of the interpreter which runs the tool, unless the project's is another version and can be found."""
    virtualenv = environment.virtualenv
    if virtualenv and virtualenv.version != sys.version_info[:2]:
        settings = (line.partition("=") for line in _lines_of(virtualenv.prefix / "pyvenv.cfg"))
        homes = [Path(value.strip()).parent for key, _, value in settings if key.strip() == "home"]
        for folder in (home / "lib" / virtualenv.site.parent.name for home in (*homes, virtualenv.prefix)):
            if os.path.isfile(folder / "os.py"):
                return folder.as_posix()
    return Path(os.__file__).parent.as_posix()


def is_core_member(member: Symbol) -> bool:
    """The stubs of `dict` and `MutableSet` are not read, so this interpreter says which members they have."""
    *owner, name = [*member.module.split("."), *member.path]
    homes = {("builtins",): builtins, ("typing",): abc, ("collections", "abc"): abc}
    home = builtins if member.is_global else homes.get(tuple(owner[:-1]))
    return hasattr(home, owner[-1]) and name in dir(getattr(home, owner[-1]))
