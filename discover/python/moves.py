"""Which file has taken the place of which, once a Python module or package has been moved."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from discover.memo import memoized
from discover.python import folders, installed, modules, packaging, search_path
from discover.python.folders import is_package, stem_of
from discover.symbols import Symbol
from discover.workspace.project import Project
from discover.workspace.source import Source


class Move(NamedTuple):
    old: str  # a path without its ending
    new: str
    earlier: Project  # has the files where they were, so it tells what an import meant
    origins: dict[str, str]  # where each file was

    @property
    def old_name(self) -> str:
        return modules.dotted_name(self.earlier, f"{self.old}.py")

    def moved(self, stem: str) -> str:
        return folders.moved(stem, self.old, self.new) if folders.is_below(stem, self.old) else stem

    def is_old(self, module: Symbol) -> bool:
        return module.is_editable and stem_of(module.module) == self.old

    def meant(self, specifier: str, importer: str) -> Symbol:
        """What an import loaded before the move."""
        return modules.resolve(self.earlier, specifier, self.origins.get(importer, importer))


def is_path(typed: str) -> bool:
    return "/" in typed or typed.endswith((".py", ".pyi"))


def stem_typed(typed: str) -> str:
    return stem_of(posixpath.normpath(typed))


def is_reshaped(old: str, new: str) -> bool:
    """`shop/cart.py` and `shop/cart/__init__.py` are one module."""
    are_files = old.endswith(".py") and new.endswith(".py") and posixpath.normpath(old) != posixpath.normpath(new)
    return are_files and stem_typed(old) == stem_typed(new)


def is_outside(project: Project, dotted: str) -> bool:
    top = dotted.partition(".")[0]
    return search_path.is_declared(project, top) or installed.module_named(project, top) is not None


def stems_named(project: Project, typed: str) -> list[str]:
    """The repository's modules that a user means by a dotted name or a path."""
    if is_path(typed):
        return [stem_typed(typed)] if folders.module_at(project, stem_typed(typed)) else []
    return [stem_of(module.module) for module in modules.modules_named(project, typed) if module.is_editable]


def library_hidden_by(project: Project, path: str) -> str | None:
    """A new `types.py` at the top is what every `import types` gets, also those of the standard library."""
    top = modules.dotted_name(project, path).partition(".")[0]
    return top if top in packaging.package_names(project) and not stems_named(project, top) else None


def stem_like(project: Project, typed: str, other: str, other_stem: str) -> str:
    """Where a module that is not there would be. If `shop.cart` is src/shop/cart, `shop.till` is src/shop/till."""
    if is_path(typed):
        return stem_typed(typed)
    package, _, name = typed.rpartition(".")
    if package and len(homes := stems_named(project, package)) == 1:
        return posixpath.join(homes[0], name)
    if package:
        return posixpath.join(stem_like(project, package, other, other_stem), name)
    known = modules.dotted_name(project, f"{other_stem}.py") if is_path(other) else other
    return posixpath.join(*other_stem.split("/")[: -len(known.split("."))], name)


def files_at(project: Project, stem: str) -> list[str]:
    """A package's files, data too, or else a module and its stub."""
    module = folders.module_at(project, stem)
    if module and is_package(module.module):
        return sorted(path for path in project.files if path.startswith(f"{stem}/") and project.has(path))
    return [path for path in (f"{stem}.py", f"{stem}.pyi") if project.has(path)]


@memoized
def move_for(project: Project, old: str, new: str) -> Move | None:
    """None unless NEW is in the repository, and OLD may have been but is no longer."""
    arrivals = stems_named(project, new)
    is_there = project.has(posixpath.normpath(old)) if is_reshaped(old, new) else stems_named(project, old)
    is_gone = (not is_there and _may_have_been_there(project, old)) or _has_made_way(project, old, arrivals)
    if not arrivals or not (project.moves or is_gone):
        return None
    before, after = stem_like(project, old, new, arrivals[0]), arrivals[0]
    before = next(iter(stems_named(project, old)), before) if is_there and not project.moves else before
    guessed = {path: before + path[len(after) :] for path in files_at(project, after)}
    if is_reshaped(old, new) or (old.endswith(".py") and is_package(new) and not is_package(old)):
        guessed = {posixpath.normpath(new): posixpath.normpath(old)}
    origins = {path: origin for origin, path in project.moves.items()} or guessed
    restored = {origin: _restored(project, path, origin) for path, origin in origins.items()}
    return Move(before, after, project.changed({**dict.fromkeys(origins), **restored}), origins)


def _has_made_way(project: Project, old: str, arrivals: list[str]) -> bool:
    """After `git mv cart.py cart/core.py`, the name means a package. Only git knows that it was a module."""
    stems = (stem for stem in stems_named(project, old) if any(own.startswith(f"{stem}/") for own in arrivals))
    return any(not project.has(f"{stem}.py") and project.repository.committed(f"{stem}.py") for stem in stems)


def _may_have_been_there(project: Project, typed: str) -> bool:
    if is_path(typed) or stems_named(project, typed.partition(".")[0]):
        return True
    return all(map(str.isidentifier, typed.split("."))) and not is_outside(project, typed)


def _restored(project: Project, path: str, origin: str) -> Source:
    source = project.source(path) if path.endswith((".py", ".toml", ".cfg")) else None
    return Source(origin, source.raw if source else b"")
