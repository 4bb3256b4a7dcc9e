"""The repository's folders as Python's importer sees them: packages, links, and the roots that imports start from."""

from __future__ import annotations

import glob
import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from discover.memo import memoized
from discover.python import packaging
from discover.regexes import regex
from discover.symbols import Symbol
from discover.workspace.project import Project

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")
_EXTENDS_PATH = regex(rb"extend_path|declare_namespace")


def stem_of(module: str) -> str:
    """The module's path without its ending: `a/b` for `a/b.py`, `a/b/__init__.py` and the namespace `a/b/`."""
    stem, dot, ending = module.rpartition(".")
    if not dot or ending not in ("py", "pyi", "pyw"):
        return module.removesuffix("/")
    return "" if stem == "__init__" else stem.removesuffix("/__init__")


def is_package(module: str) -> bool:
    return module.endswith(("__init__.py", "__init__.pyi", "/"))


@memoized
def is_namespace(project: Project, package: str) -> bool:
    """Whether the package may go on in another folder: it has no `__init__.py`, or one that says so."""
    source = None if package.endswith("/") else project.source(package)
    return source is None or _EXTENDS_PATH.search(source.text) is not None


def is_below(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def moved(path: str, folder: str, other: str) -> str:
    """The path, which is below the folder, as it would be below the other."""
    return posixpath.join(other, path[len(folder) :].lstrip("/")).rstrip("/")


def upwards(folder: str) -> Iterator[str]:
    """The folder and those above it, ending with the repository's root."""
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def has_init(project: Project, folder: str) -> bool:
    return posixpath.join(folder, "__init__.py") in project.files


def is_project_root(project: Project, folder: str) -> bool:
    if not folder or posixpath.basename(folder) == "src" or folder in packaging.declared_roots(project):
        return True
    return any(f"{folder}/{name}" in project.files for name in _PROJECT_FILES)


def import_roots(project: Project) -> list[str]:
    """The folders from which absolute imports may start, the repository's root first."""
    roots = (folder for folder in sorted(_index(project).folders) if is_project_root(project, folder))
    return [folder for folder in roots if not (folder and has_init(project, folder))]


@memoized
def links(project: Project) -> dict[str, str]:
    """The paths that stand for another path of the repository."""
    repository = project.repository
    present = sorted(filter(project.has, repository.listing.links))
    targets = {link: os.path.realpath(repository.absolute(link)) for link in present}
    relative = {link: os.path.relpath(target, repository.root) for link, target in targets.items()}
    inside = {link: "" if path == "." else path for link, path in relative.items() if not path.startswith("..")}
    return inside | packaging.renamed_packages(project)


class _Index(NamedTuple):
    holders: dict[str, set[str]]  # for each name, the folders that hold a module or a package of that name
    folders: dict[str, str]  # those with Python below them, each with one such file


@memoized
def _index(project: Project) -> _Index:
    index = _Index({}, {"": ""})
    for path in (*(path for path in project.files if path.endswith((".py", ".pyi"))), *links(project)):
        folder, _, name = path.rpartition("/")
        index.holders.setdefault(name.partition(".")[0], set()).add(folder)
        while folder not in index.folders:
            index.folders[folder] = path
            folder, _, name = folder.rpartition("/")
            index.holders.setdefault(name, set()).add(folder)
    return index


def holders_of(project: Project, name: str) -> list[str]:
    return sorted(_index(project).holders.get(name, ()))


@memoized
def module_at(project: Project, stem: str) -> Symbol | None:
    """A package wins over a module of its name, and both win over a bare folder."""
    linked = links(project)
    if link := next((folder for folder in upwards(stem) if folder in linked), None):
        stem = moved(stem, link, linked[link])
    init = posixpath.join(stem, "__init__")
    for path in (f"{init}.py", f"{stem}.py", f"{init}.pyi", f"{stem}.pyi"):
        if project.has(path):
            target = linked.get(path, path)
            return Symbol(target if target in project.files else path)
    return Symbol(f"{stem}/") if stem in _index(project).folders and _has_python(project, stem) else None


@memoized
def _has_python(project: Project, folder: str) -> bool:
    """Until a move is staged, git lists the files in their old folder too."""
    sample = _index(project).folders[folder]
    if not folder or project.has(sample) or sample in links(project):
        return True
    return any(is_below(path, folder) and project.has(path) for path in project.files if path.endswith(".py"))


def stems_through_links(project: Project, module: str) -> list[str]:
    """The other paths under which the module can be imported, without their endings."""
    stem = stem_of(module)
    linked = ((stem_of(link), stem_of(target)) for link, target in links(project).items())
    return [moved(stem, target, link) for link, target in linked if is_below(stem, target)]


def is_built(project: Project, stem: str) -> bool:
    """Whether a module that git does not have is compiled or generated: `_speedups.c`, an ignored `_version.py`."""
    repository = project.repository
    paths = glob.glob(f"{glob.escape(stem)}.*", root_dir=repository.root)
    is_listed = f"{stem}.py" in repository.listing.files  # then this run is deleting it
    return not is_listed and any(path.endswith((".py", ".pyx", ".c", ".cpp", ".so", ".pyd")) for path in paths)
