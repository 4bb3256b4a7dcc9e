"""Which root an absolute import starts from. `sys.path` is known only at run time, so the roots are ranked."""

from __future__ import annotations

import posixpath
import re
import sys
from typing import NamedTuple

from discover.memo import memoized
from discover.python import folders, packaging
from discover.regexes import regex
from discover.symbols import Symbol
from discover.workspace.project import Project

_ADDS_ROOT = regex(rb"(?:sys\.path\.(?:insert|append|extend)\(|sys\.path[ \t]*[\[+=]|addsitedir\().*")
_QUOTED = regex(rb"""["']([\w./-]+)["']""")


class Candidate(NamedTuple):
    root: str
    module: Symbol


class _Rank(NamedTuple):
    """The lowest wins."""

    is_not_added: bool  # by the importer, to `sys.path`
    is_unlikely: bool
    is_namespace: bool
    is_elsewhere: bool  # not at or above the importer
    distance: int  # how many folders up from the importer the two paths meet
    depth: int


@memoized
def candidates(project: Project, dotted: str) -> list[Candidate]:
    parts = dotted.split(".")
    roots = folders.holders_of(project, parts[0])
    modules = ((root, folders.module_at(project, posixpath.join(root, *parts))) for root in roots)
    return [Candidate(root, module) for root, module in modules if module]


def search(project: Project, dotted: str, importer: str) -> list[Candidate]:
    """The best candidate; or several, where nothing speaks for one of them."""
    options = candidates(project, dotted)
    is_plain = len(options) == 1 and not options[0].root and dotted.partition(".")[0] not in sys.stdlib_module_names
    if is_plain or not options:
        return options  # there is nothing to rank
    return search_from(project, dotted, posixpath.dirname(importer), _added_for(project, importer))


@memoized
def _added_for(project: Project, importer: str) -> tuple[str, ...]:
    above = folders.upwards(posixpath.dirname(importer))
    scripts = (importer, *(posixpath.join(folder, "conftest.py") for folder in above))
    return tuple(ending for script in scripts if script in project.files for ending in _added_by(project, script))


def added_root(project: Project, module: str, importer: str) -> str | None:
    """The folder above the module that the importer puts on `sys.path`."""
    above = folders.upwards(posixpath.dirname(module))
    return next((root for root in above if f"/{root}".endswith(_added_for(project, importer))), None)


@memoized
def search_from(project: Project, dotted: str, folder: str, added: tuple[str, ...]) -> list[Candidate]:
    top = dotted.partition(".")[0]
    ranks = {candidate: _rank(project, top, candidate, folder, added) for candidate in candidates(project, dotted)}
    best = min(filter(None, ranks.values()), default=None)
    winners = [candidate for candidate, rank in ranks.items() if rank and rank == best]
    # The portions of a namespace package are one package, and so is a folder with a link to it.
    is_one = best is not None and (best.is_namespace or len({winner.module for winner in winners}) == 1)
    return winners[:1] if is_one else winners


@memoized
def _added_by(project: Project, script: str) -> list[str]:
    """How the added roots end: `/tools/lib` for `sys.path.insert(0, os.path.join(HERE, "..", "tools", "lib"))`."""
    source = project.source(script)
    endings = []
    for line in _ADDS_ROOT.findall(source.text) if source and b"sys" in source.text else ():
        parts = b"/".join(_QUOTED.findall(line)).decode().split("/")
        endings.append("".join(f"/{part}" for part in parts if part.strip(".")))
    return list(filter(None, endings))


def _rank(project: Project, top: str, candidate: Candidate, folder: str, added: tuple[str, ...]) -> _Rank | None:
    """None for a file that the import cannot mean."""
    root, module = candidate
    is_added = f"/{root}".endswith(added)
    is_above = folders.is_below(folder, root)
    is_namespace = module.module.endswith("/")
    is_project_root = folders.is_project_root(project, root)
    is_in_package = folders.has_init(project, root) and not is_project_root
    is_likely = is_added or is_project_root or (is_above and not is_in_package)
    if top in sys.stdlib_module_names and (is_namespace or not (is_above or is_added)):
        return None
    # A package's folder is on the path only when a file in it is run as a script.
    if is_in_package and root != folder and not is_added:
        return None
    if not is_likely and may_be_installed(project, top, module):
        return None
    distance = next(steps for steps, above in enumerate(folders.upwards(folder)) if folders.is_below(root, above))
    return _Rank(not is_added, not is_likely, is_namespace, not is_above, distance, len(list(folders.upwards(root))))


def is_declared(project: Project, top: str) -> bool:
    return top in sys.stdlib_module_names or top.lower() in packaging.dependencies(project)


def may_be_installed(project: Project, top: str, module: Symbol) -> bool:
    """Whether a file is only named after an installed package, as a `redis.py` that says `import redis` is."""
    return is_declared(project, top) or (module.module.endswith(f"{top}.py") and imports_package(project, module, top))


def imports_package(project: Project, module: Symbol, top: str) -> bool:
    source = project.source(module.module)
    statement = rb"(?m)^[ \t]*(?:import|from) " + re.escape(top.encode()) + rb"\b"
    return source is not None and re.search(statement, source.text) is not None
