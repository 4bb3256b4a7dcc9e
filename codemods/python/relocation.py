"""Which files a move of a Python module takes along."""

from __future__ import annotations

import keyword
import posixpath
from collections.abc import Collection

from codemods.fix import Relocation
from discover.errors import Refusal
from discover.python import folders, modules, moves
from discover.python.folders import stem_of
from discover.resolve.packages import is_package
from discover.resolve.resolver import Resolver
from discover.workspace.project import Project


def relocation(resolver: Resolver, old: str, new: str) -> Relocation | None:
    project = resolver.project
    if moves.is_reshaped(old, new):
        return _reshaped(project, posixpath.normpath(old), posixpath.normpath(new))
    stems = moves.stems_named(project, old)
    _refuse_own_package(project, stems, new)
    if not stems or not _is_python(project, stems[0], old):
        return None
    if not _is_free(resolver, old, new):
        _refuse_merge(project, stems[0], old, new)
        return None
    if len(stems) > 1:
        raise Refusal(f"{old} may be {' or '.join(stems)}. Name it and NEW by their paths.")
    before, after = stems[0], moves.stem_like(project, new, old, stems[0])
    files = {path: after + path[len(before) :] for path in moves.files_at(project, before)}
    if not files:
        return None
    if after == before or (after.startswith(f"{before}/") and not _can_make_way(resolver, before, after)):
        third = f"{before}_moving{'.py' if f'{before}.py' in files else ''}"
        raise Refusal(
            f"{old} cannot move into itself. Move it to a third name first:\n"
            f"  migrate {old}: {third}: && migrate {third}: {new}:"
        )
    ending = next((ending for ending in (".py", ".pyi") if before + ending in files), "")
    is_imported = ending or folders.has_init(project, before)
    if is_imported and _is_name(posixpath.basename(before)) and not _is_name(posixpath.basename(after)):
        raise Refusal(f"Python cannot import {new}. Give it a name that is an identifier.")
    needs_packages = not moves.is_path(new) or folders.has_init(project, posixpath.dirname(before))
    created = _new_packages(project, before, after) if needs_packages or folders.has_init(project, before) else ()
    _refuse_module_above(project, after, leaving=files)
    as_package = f"{after}/__init__.py" if ending else ""
    if ending and new.endswith("/__init__.py"):
        after = f"{after}/__init__"
        files = {path: after + path[len(before) :] for path in files}
    return Relocation(before + ending, after + ending, files, created, as_package)


def _can_make_way(resolver: Resolver, before: str, after: str) -> bool:
    """A module can, for a package of its name. Not if `cli.main` is its function, and is going to be the module."""
    file = resolver.file(f"{before}.py")
    return file is not None and not resolver.exists(
        file.module.child(after.removeprefix(f"{before}/").partition("/")[0])
    )


def _refuse_merge(project: Project, stem: str, old: str, new: str) -> None:
    """A folder's path means its files. A switch goes by the names in imports."""
    if moves.is_path(old) and not old.endswith((".py", ".pyi")):
        stems = (stem, *(moves.stems_named(project, new) or [moves.stem_typed(new)]))
        before, after, *_ = (modules.dotted_name(project, f"{own}.py") for own in stems)
        raise Refusal(
            f"{old} cannot move to {new}, which names another module. Move what is in it one by one, or only repoint "
            f"its imports:\n  migrate {before}: {after}:"
        )


def _refuse_module_above(project: Project, stem: str, leaving: Collection[str]) -> None:
    """`finders.py` would hide the folder `finders/`."""
    for folder in filter(None, folders.upwards(posixpath.dirname(stem))):
        module = f"{folder}.py"
        if project.has(module) and module not in leaving and not folders.has_init(project, folder):
            raise Refusal(
                f"{module} is a module, so {folder}/ cannot be a package. Make it one first, or move it there:\n"
                f"  migrate {module}: {folder}/__init__.py:"
            )


def _reshaped(project: Project, old: str, new: str) -> Relocation | None:
    """A module becomes the `__init__.py` of a package of its name, or the other way round."""
    files = {old + ending: new + ending for ending in ("", "i") if project.has(old + ending)}
    if others := [path for path in moves.files_at(project, stem_of(old)) if path not in files and files]:
        raise Refusal(f"{old} cannot become {new}, since its package also holds {others[0]}. Move that out first.")
    return Relocation(old, new, files) if files else None


def _refuse_own_package(project: Project, stems: list[str], new: str) -> None:
    stem = moves.stem_typed(new)
    if stems and new.endswith(".py") and not project.has(posixpath.normpath(new)) and folders.has_init(project, stem):
        raise Refusal(
            f"The package {stem}/ would hide {new}. Move the code to its __init__.py, or give the package another name."
        )


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _is_python(project: Project, stem: str, typed: str) -> bool:
    """A folder with a script somewhere below it is no Python package."""
    is_beside = (posixpath.dirname(path) == stem or stem_of(path) == stem for path in project.files if ".py" in path)
    return "." in typed or any(is_beside)


def _is_free(resolver: Resolver, old: str, new: str) -> bool:
    """`app.vendor.six: six:` is a switch to an outside module, installed or not."""
    project, top = resolver.project, new.partition(".")[0]
    if moves.stems_named(project, new):
        return False
    if moves.is_path(new):
        return not any(path.startswith(f"{moves.stem_typed(new)}/") for path in project.files)
    if not all(map(str.isidentifier, new.split("."))):
        return False
    if moves.stems_named(project, top):
        return True
    return not (is_package(resolver, top) or old.endswith(f".{new}"))


def _new_packages(project: Project, before: str, after: str) -> tuple[str, ...]:
    """Where a project does without `__init__.py`, the new folders do too."""
    parent = posixpath.dirname(before)
    if "." in modules.dotted_name(project, f"{before}.py") and not folders.has_init(project, parent):
        return ()
    above = (
        folder
        for folder in folders.upwards(posixpath.dirname(after))
        if folder == before or not folders.module_at(project, folder)
    )
    packages = (folder for folder in above if _is_name(posixpath.basename(folder)))
    return tuple(f"{folder}/__init__.py" for folder in packages if not folders.is_project_root(project, folder))
