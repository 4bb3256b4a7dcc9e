"""What on disk forbids a move of files, whatever their language."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from codemods.fix import Relocation
from codemods.sites import Policy
from discover.errors import Refusal
from discover.workspace.project import Project

_DISPOSABLE = (".pyc", ".DS_Store")


def require_movable(project: Project, relocation: Relocation, policy: Policy) -> None:
    for check in (_destination, _sources, _links):
        if problem := next(check(project, relocation), None):
            raise Refusal(f"{relocation.old} cannot move to {relocation.new}: {problem}.")
    if not policy.partial and all(map(policy.in_scope, relocation.files)):
        for path in (path for path in relocation.arrivals if not policy.in_scope(path)):
            raise Refusal(f"{path} would be outside the scope of this run. Add a folder above it with --path.")


def _destination(project: Project, relocation: Relocation) -> Iterator[str]:
    old, new, repository = relocation.old, relocation.new, project.repository
    if posixpath.isabs(new) or new.partition("/")[0] == ".." or ".git" in new.lower().split("/"):
        yield "that is outside the work tree. Give a path from the repository's root"
    if old.lower() == new.lower() and os.path.lexists(repository.absolute(new)):
        yield "to this file system the two are one name. Move it to a third name first, and commit that"
    if new.startswith(f"{old}/"):
        yield "that is inside it. Move it to a third name first"
    for path in (new, *relocation.arrivals):
        if _is_taken(project, path):
            yield f"{path} is there already. Remove it, or name another place"
    for folder in _folders_above(new):
        is_borrowed = os.path.islink(repository.absolute(folder)) or folder in repository.listing.nested
        if is_borrowed or project.has(folder) or os.path.isfile(repository.absolute(folder)):
            yield f"{folder} is not a plain folder of this repository. Name another place"
    for path in repository.ignored_among(relocation.arrivals):
        yield f"git would ignore {path}. Change .gitignore, or name another place"


def _is_taken(project: Project, path: str) -> bool:
    """An empty folder is in nobody's way, and nor is a file that this run has moved."""
    absolute = project.repository.absolute(path)
    if path in project.repository.listing.files or path in project.files:
        return project.has(path)
    return os.path.islink(absolute) or os.path.isfile(absolute)


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def _sources(project: Project, relocation: Relocation) -> Iterator[str]:
    repository = project.repository
    listing = repository.listing
    for path in (path for path in (*listing.nested, *listing.closed) if _is_in(relocation.old, path)):
        yield f"{path} is a repository of its own, or cannot be read. Move it with `git mv`, and run again"
    for path in relocation.files:
        project.source(path)
        if path in listing.absent or path in repository.unreadable:
            yield f"{path} cannot be read. Make it available, and run again"
    for path in (path for path in repository.ignored_below(relocation.old) if not path.endswith(_DISPOSABLE)):
        yield f"git ignores {path}, which would be left behind. Remove it, or move the folder with `git mv` first"


def _links(project: Project, relocation: Relocation) -> Iterator[str]:
    """A link moves as it is, so it has to lead to the same file afterwards."""
    repository = project.repository
    for link in sorted(filter(project.has, repository.listing.links)):
        text = os.readlink(repository.absolute(link))
        was, now = (
            os.path.relpath(repository.absolute(posixpath.join(posixpath.dirname(path), text)), repository.root)
            for path in (link, relocation.moved(link))
        )
        if now != relocation.moved(was):
            yield f"the link {link} would no longer lead to {was}. Move it with `git mv`, mend the link, and run again"


def _is_in(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
