"""What the build's settings say of a package, and would have to say after it has moved."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from codemods.fix import PlaceBound, Relocation
from discover.python import folders, modules
from discover.python.folders import stem_of
from discover.python.imports import imports_of
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.workspace.project import Project

_GUESSING_BACKEND = regex(rb"build-backend.*(?:flit|hatchling|poetry|uv_build)")
_NAMES_PACKAGES = regex(rb"(?m)^(?:packages|only-include|module-name) *=")
_BUILD_FILES = ("setup.py", "setup.cfg", "pyproject.toml")
_SELECTS_PACKAGES = regex(rb"\b(?:packages|py.modules) *=")
_LISTS_PACKAGE = rb"""\b(?:packages|include) *= *\[[^\]]*["'/]%s[/*]*["']"""
_BY_SETUPTOOLS = regex(rb"\bsetup\(|\bsetuptools[\].]")
_EXTENDS_PATH = regex(rb"(?m)^sys\.path\.(?:insert|append)\(")
_GOES_BY_PATHS = regex(rb"package[-_]dir|\[tool\.hatch\.build")


def tied_to_build(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    yield from _found_by_the_build(resolver.project, relocation)
    yield from _unlisted_packages(resolver.project, relocation)
    yield from _leaves_its_root(resolver, relocation)


def _found_by_the_build(project: Project, relocation: Relocation) -> Iterator[PlaceBound]:
    """Unless they are told otherwise, these backends pack the module that has the distribution's name."""
    name = modules.dotted_name(project, f"{stem_of(relocation.old)}.py")
    own_name = re.compile(rb"""(?mi)^name *= *["']%s["']""" % re.escape(name.encode()).replace(b"_", b"[-_.]"))
    if "." in name or name == modules.dotted_name(project, f"{stem_of(relocation.new)}.py"):
        return
    for folder in folders.upwards(posixpath.dirname(relocation.old)):
        source = project.source(posixpath.join(folder, "pyproject.toml"))
        if source is None or not _GUESSING_BACKEND.search(source.text) or _NAMES_PACKAGES.search(source.text):
            continue
        if setting := own_name.search(source.text):
            yield PlaceBound(source, setting.start(), f"the build finds {name} by the distribution's name")


def _unlisted_packages(project: Project, relocation: Relocation) -> Iterator[PlaceBound]:
    """setuptools packs the packages in its list, and none below them. Other backends pack those below too."""
    folder = posixpath.dirname(relocation.old)
    paths = (posixpath.join(above, name) for above in folders.upwards(folder) for name in _BUILD_FILES)
    name = modules.dotted_name(project, f"{stem_of(relocation.old)}.py")
    own_top = re.compile(_LISTS_PACKAGE % re.escape(name.partition(".")[0].encode()))
    for source in filter(None, map(project.source, paths)) if relocation.created else ():
        added = posixpath.dirname(relocation.created[0])
        is_new_top = "." in name and not any(folders.has_init(project, above) for above in folders.upwards(added))
        for setting in own_top.finditer(source.text):
            if is_new_top or (_BY_SETUPTOOLS.search(source.text) and setting[0].startswith(b"packages")):
                yield PlaceBound(source, setting.start(), f"the build's list of packages has to name {added}/")
                break


def _leaves_its_root(resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
    """After `shop/: src/shop/:` every import is as it was, and the build has to look in another folder."""
    project = resolver.project
    before, after = map(posixpath.dirname, (relocation.old, relocation.new))
    if not folders.has_init(project, relocation.old):
        return
    if before == after or relocation.created or folders.has_init(project, before) or folders.has_init(project, after):
        return
    for source in filter(None, (project.source(posixpath.join(before, name)) for name in _BUILD_FILES)):
        if (setting := _SELECTS_PACKAGES.search(source.text)) and not _GOES_BY_PATHS.search(source.text):
            yield PlaceBound(source, setting.start(), f"the build has to be told to look in {after or '.'}/")
    for file in resolver.files_holding(["sys.path"], code_only=True):
        added = _EXTENDS_PATH.search(file.text)
        is_imported = any(load.module and load.module.module in relocation.files for load in imports_of(file))
        if added and file.path not in relocation.files and (is_imported or file.path.endswith("/conf.py")):
            yield PlaceBound(file.source, added.start(), f"the search path may have to lead to {after or '.'}/")
