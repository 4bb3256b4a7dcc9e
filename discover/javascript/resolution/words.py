"""The words of which a specifier must hold one to lead to a module. A search for them finds every importer."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from discover.javascript.resolution import files, spellings
from discover.javascript.resolution.manifests import manifests_above
from discover.javascript.resolution.paths import COMPONENTS, real_path, split_package, without_ending
from discover.javascript.resolution.twins import twins_of, without_platform
from discover.memo import memoized
from discover.symbols import Symbol
from discover.workspace.project import Project

_FOLDER_ONLY = tuple(end + quote for end in (".", "./") for quote in "\"'`")


@memoized
def module_words(project: Project, module: Symbol) -> set[str]:
    if module.is_readable:
        words = {word for path in twins_of(project, module.module) for word in _file_words(project, path)}
    elif module.is_missing:
        words = {posixpath.basename(module.module), *_FOLDER_ONLY}
    else:
        words = {module.module, *spellings.other_names(project, module.module)}
    return words - {""}


def _file_words(project: Project, path: str) -> Iterator[str]:
    folder, stem = posixpath.split(without_platform(project, path))
    if stem.endswith((".json", *COMPONENTS)):
        stem = posixpath.splitext(stem)[0]
    yield stem
    yield from _link_names(project, path)
    yield from map(_word_in, spellings.alias_keys(project).leading_to(path))
    if stem == "index":
        yield from _folder_words(project, folder)
    for manifest in manifests_above(project, path):
        keys = spellings.package_keys(project, manifest, path).leading_to(path)
        specifiers = spellings.as_specifiers(project, manifest, keys)
        yield from map(_word_in, (*specifiers, *spellings.private_names(project, specifiers)))
        if "." in keys:
            yield from _folder_words(project, manifest.folder)
        yield from (_word_in(key) for key in keys if not manifest.name and key != ".")


def _word_in(specifier: str) -> str:
    """Its last part, unless it is a package's whole name."""
    fixed = without_ending(specifier.partition("*")[0]).rstrip("/")
    return posixpath.basename(fixed) if split_package(fixed)[1] else fixed


def _folder_words(project: Project, folder: str) -> Iterator[str]:
    """For a file that a specifier gets by naming its folder."""
    yield posixpath.basename(folder)
    yield from _FOLDER_ONLY
    yield from _link_names(project, folder)
    yield from spellings.keys_of_folder(project, folder)
    yield from map(posixpath.basename, files.output_folders(project, folder))
    if posixpath.basename(folder) == "src":
        yield from (f"/{output}" for output in files.USUAL_OUTPUTS)


def _link_names(project: Project, path: str) -> Iterator[str]:
    for link in project.repository.listing.links:
        if real_path(project, link) == path:
            folder, stem = posixpath.split(without_ending(link))
            yield from (posixpath.basename(folder), *_FOLDER_ONLY, stem) if stem == "index" else (stem,)
