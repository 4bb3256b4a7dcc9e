"""Resolution backwards: the aliases and package subpaths that may lead to a file. Resolving each tells if it does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover.graphs import grouped, unique
from discover.javascript.resolution import bundlers, files, maps, packages
from discover.javascript.resolution.manifests import Manifest, all_manifests
from discover.javascript.resolution.paths import below, is_relative, join, without_ending
from discover.javascript.resolution.tsconfig import all_configs
from discover.memo import memoized
from discover.workspace.project import Project


class Pattern(NamedTuple):
    key: str
    stem: str  # its target, as a source's path without an ending
    is_open: bool  # the target ends with its `*`


class Keys(NamedTuple):
    """The keys of a table, by their targets."""

    by_file: dict[str, list[str]]
    patterns: list[Pattern]

    def leading_to(self, path: str, written: str | None = None) -> list[str]:
        """`written` is the path with the ending that a specifier is to have, where a pattern leaves that open."""
        stem = without_ending(path)
        stems = unique([stem.removesuffix("/index"), stem])
        keys = list(self.by_file.get(path, ()))
        for pattern in self.patterns:
            forms = [written] if written and pattern.is_open else stems
            stars = filter(None, (maps.star_in(pattern.stem, form) for form in forms))
            keys += (pattern.key.replace("*", star) for star in stars)
        return unique(keys)


@memoized
def alias_keys(project: Project) -> Keys:
    """Of every `paths` table and every bundler, since an importer's settings need not be near what it imports."""
    entries = [entry for config in all_configs(project) for entry in config.aliases.items()]
    entries += ((alias.key, alias.targets) for alias in bundlers.bundler_aliases(project))
    pairs = unique((key, target) for key, targets in entries for target in targets)
    exact = (
        (files.module_file(project, target, is_typed), key)
        for key, target in pairs
        for is_typed in (True, False)
        if "*" not in target
    )
    patterns = [pattern for key, target in pairs if "*" in target for pattern in _patterns(project, key, target)]
    return Keys(grouped(exact), patterns)


def package_keys(project: Project, manifest: Manifest, path: str) -> Keys:
    """Subpaths such as `.` and `./token`, and private names such as `#token`: those that may lead to the path."""
    # A target has its file's name, unless that is an index. Resolving all targets of a big package takes long.
    is_any = _called(path) in ("index", "") or bool(project.repository.listing.links)
    return _package_keys(project, manifest, None if is_any else _called(path))


@memoized
def _package_keys(project: Project, manifest: Manifest, name: str | None) -> Keys:
    exact: list[tuple[str, str]] = []
    patterns = []
    entries = _entries_by_name(project, manifest)
    for key, target in unique(_package_entries(manifest)) if name is None else entries.get(name, []) + entries["*"]:
        if "*" in target:
            sources = files.conventional_sources(manifest.folder, target)
            patterns += _patterns(project, key, join(manifest.folder, target), sources)
        else:
            for is_typed in (True, False):
                exact += ((path, key) for path in files.target_files(project, manifest, [target], is_typed))
    return Keys(grouped(exact), patterns)


def _called(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


@memoized
def _entries_by_name(project: Project, manifest: Manifest) -> dict[str, list[tuple[str, str]]]:
    """By each part of the target. Those with a pattern are under `*`."""

    def names(target: str) -> list[str]:
        return ["*"] if "*" in target else unique(map(_called, target.split("/")))

    entries = unique(_package_entries(manifest))
    return {"*": [], **grouped((name, entry) for entry in entries for name in names(entry[1]))}


def _package_entries(manifest: Manifest) -> Iterator[tuple[str, str]]:
    for key, value in (*(manifest.exports or {}).items(), *manifest.imports.items()):
        yield from ((key, join(target)) for target in maps.every_target(value) if is_relative(target))
    yield from ((".", join(entry)) for entry in (*manifest.entries, "index"))
    for table in manifest.types_versions:
        yield from ((f"./{key}", join(target)) for key in table for target in maps.every_target(table[key]))
        yield from ((".", join(target)) for target in maps.path_targets(table, join(manifest.entries[-1])))
        yield "./*", "*"


def _patterns(project: Project, key: str, target: str, sources: Iterable[str] = ()) -> list[Pattern]:
    stems = [without_ending(target), *files.configured_sources(project, target), *sources]
    return [Pattern(key, stem, is_open=target.endswith("*")) for stem in stems]


@memoized
def package_names(project: Project, manifest: Manifest) -> list[str]:
    """Its own name, and those under which others depend on it."""
    names = [manifest.name] if manifest.name else []
    return unique([*names, *_dependency_keys(project).get(manifest.folder, ())])


def keys_of_folder(project: Project, folder: str) -> list[str]:
    """The names under which packages depend on a folder, which needs no package.json for that."""
    return _dependency_keys(project).get(folder, [])


@memoized
def _dependency_keys(project: Project) -> dict[str, list[str]]:
    renamed = _renamed_dependencies(project)
    return grouped((package.folder, key) for key, package in renamed)


def other_names(project: Project, name: str) -> list[str]:
    """What else the repository calls an outside module: the key of an `npm:` dependency, or of `imports`."""
    renamed = ((key, package.name) for key, package in _renamed_dependencies(project))
    names = [key + name.removeprefix(own) for key, own in renamed if below(own, name) is not None]
    return unique([*names, *private_names(project, [name, *names])])


def private_names(project: Project, specifiers: Iterable[str]) -> list[str]:
    """The keys of `imports` that stand for one of these packages' modules."""
    names = []
    for specifier in specifiers:
        for key, target in _private_packages(project):
            star = maps.star_in(target, specifier)
            if star or target.removeprefix("node:") == specifier:
                names.append(key.replace("*", star or ""))
    return names


@memoized
def _private_packages(project: Project) -> list[tuple[str, str]]:
    entries = (entry for manifest in all_manifests(project) for entry in manifest.imports.items())
    return [(key, target) for key, value in entries for target in maps.every_target(value) if not is_relative(target)]


@memoized
def _renamed_dependencies(project: Project) -> list[tuple[str, packages.Package]]:
    """Each dependency that is given as a folder or by another name."""
    return [
        (key, package)
        for manifest in all_manifests(project)
        for key, wanted in manifest.dependencies.items()
        if (packages.other_name(wanted) or packages.is_folder(wanted))
        and (package := packages.package_named(project, key, manifest.folder))
    ]


def as_specifiers(project: Project, manifest: Manifest, keys: Iterable[str]) -> list[str]:
    """`./token` with each of the package's names in front. A private name has none."""
    specifiers = []
    for key in keys:
        specifiers += [name + key[1:] for name in package_names(project, manifest)] if is_relative(key) else [key]
    return specifiers
