"""Which file takes the place of which, in a rule for a whole file or folder."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from discover.javascript import modules
from discover.javascript.resolution import files, packages
from discover.javascript.resolution.paths import (
    DECLARATION_FILES,
    below,
    ending_of,
    join,
    split_package,
    without_ending,
)
from discover.memo import memoized
from discover.workspace.project import Project
from discover.workspace.source import Source


class Move(NamedTuple):
    old: str  # a file or a folder
    new: str | None
    earlier: Project  # has each of OLD's files, so it tells what an import meant before `git mv`
    destinations: dict[str, str | None]  # for each of OLD's files; None where NEW has no such file
    origins: dict[str, str]  # the files that are moved already, and where they were

    @property
    def entry(self) -> str | None:
        """The file that OLD itself means."""
        return modules.file_typed(self.earlier, self.old)


@memoized
def move_for(project: Project, old: str, new: str | None) -> Move | None:
    """None if OLD is a package's name, which stands for the imports by that name and not for files."""
    package = split_package(old)[0]
    paths = [old, *([new] if new and split_package(new)[0] == package else [])]
    if packages.is_workspace(project, package) and not any(
        _is_there(project, one, names_package=True) for one in paths
    ):
        return None
    old_path = path_named(project, old)
    new_path = None if new is None else path_named(project, new)
    if old_path is None:
        may_be_gone = new_path is not None or "/" in old or bool(ending_of(old))
        if not may_be_gone or (is_package(project, old) and not project.moves):
            return None
        old_path = path_like(old, new or "", new_path or "")
    return move_between(project, old_path, new_path)


def is_package(project: Project, typed: str) -> bool:
    return split_package(typed.removeprefix("node:"))[0] in packages.BUILTINS or packages.is_known(project, typed)


def _is_there(project: Project, typed: str, names_package: bool) -> bool:
    """`names_package`: it is a package's name too, so `auth` is the package, and only `auth/token.js` may be a path."""
    path = join(typed)
    if names_package and split_package(typed)[0] == typed:
        return False
    is_file = project.has(path) or (bool(ending_of(path)) and modules.file_typed(project, path) is not None)
    return is_file or bool(files_below(project, path))


@memoized
def path_named(project: Project, typed: str) -> str | None:
    """The file or the folder that the user means by a path or an alias."""
    if _is_there(project, typed, names_package=is_package(project, typed)):
        return join(typed)
    named = [symbol.module for symbol in modules.files_named(project, typed) if symbol.is_readable]
    if not named or (is_package(project, typed) and not packages.is_workspace(project, split_package(typed)[0])):
        return None
    is_folder = posixpath.basename(without_ending(named[0])) == "index" and "index" not in typed
    return posixpath.dirname(named[0]) if is_folder else named[0]


def path_like(typed: str, other: str, other_path: str) -> str:
    """Of a module that is not there. If `@/net/http` is src/net/http.ts, then `@/legacy` is src/legacy."""
    alias, _, rest = without_ending(other).partition("/")
    if rest and typed.startswith(f"{alias}/") and without_ending(other_path).endswith(rest):
        return join(without_ending(other_path).removesuffix(rest), typed.removeprefix(f"{alias}/"))
    return join(typed)


def move_between(project: Project, old: str, new: str | None) -> Move:
    """Both are paths, and OLD need not exist any more. `new` is None for a package, and in a ban."""
    destinations: dict[str, str | None] = {**project.moves} or _destinations(project, old, new)
    gone = {path: destination for path, destination in destinations.items() if not project.has(path)}
    if not gone:
        return Move(old, new, project, destinations, {})
    origins = {destination: path for path, destination in reversed(gone.items()) if destination}
    restored = {path: _restored(project, path, destination) for path, destination in gone.items()}
    return Move(old, new, project.changed({**dict.fromkeys(origins), **restored}), destinations, origins)


def _restored(project: Project, path: str, destination: str | None) -> Source:
    """Only a settings file's text bears on where imports lead."""
    source = project.source(destination) if destination and destination.endswith(".json") else None
    return Source(path, source.raw if source else b"")


def _destinations(project: Project, old: str, new: str | None) -> dict[str, str | None]:
    entry = None if new is None else modules.file_typed(project, new)
    old_file = files.file_at(project, old, is_typed=not ending_of(old))
    if old_file and old_file.endswith(DECLARATION_FILES) and ending_of(old) and old_file != old:
        return {old: entry}  # only its declarations are left
    if old_file and old_file != entry:
        return {old_file: entry}
    if old_file or ending_of(old):
        return {old: entry}  # after `git mv auth.js auth.ts`, the path auth.js still leads to a file
    staying = files_below(project, old)
    arrived = files_below(project, new) if new else []
    if new and below(old, new) is not None:  # `src: src/core:`
        staying = [path for path in staying if below(new, path) is None]
    else:  # `src/core: src:`
        arrived = [path for path in arrived if below(old, path) is None]
    if not (staying or arrived):
        return dict.fromkeys(_likely_paths(old, entry), entry)
    moved = {join(old, below(new or "", path) or ""): path for path in arrived}
    return {**moved, **{path: _counterpart(project, old, new, path) for path in staying}}


def _likely_paths(old: str, new_file: str | None) -> list[str]:
    """Nothing says which ending OLD had, nor whether it was a folder."""
    if new_file and not ending_of(new_file) and posixpath.splitext(old)[1]:
        return [old]  # a component or an asset
    ending = posixpath.splitext(new_file or "")[1] or ".js"
    return [old + ending, f"{old}/index{ending}"]


def _counterpart(project: Project, old: str, new: str | None, path: str) -> str | None:
    if new is None:
        return None
    if path == files.folder_entry(project, old, is_typed=True):
        return modules.file_typed(project, new)
    rest = below(old, path) or ""
    return files.file_at(project, join(new, rest), is_typed=False)


def files_below(project: Project, folder: str) -> list[str]:
    start = f"{folder}/"
    return sorted(path for path in project.files if path.startswith(start) and project.has(path))
