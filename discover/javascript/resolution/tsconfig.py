"""What a tsconfig.json or jsconfig.json says with all that it extends, and which of them a file belongs to."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import Any, NamedTuple

from discover.graphs import reachable, unique
from discover.javascript.resolution import globs, maps
from discover.javascript.resolution.manifests import manifest_in
from discover.javascript.resolution.packages import package_named
from discover.javascript.resolution.paths import folders_above, is_relative, join, real_path, split_package
from discover.javascript.resolution.settings import files_named, read_json, strings_in, table_in
from discover.memo import memoized
from discover.workspace.project import Project

_NAMES = r"[tj]sconfig[^/\n]*\.json"
_CONFIG_DIR = "${configDir}"


class Option(NamedTuple):
    value: Any
    folder: str  # of the file that sets it, where its paths start


class Config:
    def __init__(self, path: str, options: dict[str, Option], references: list[str], is_broken: bool) -> None:
        self.path = path
        self.options = options  # the compiler's, with `files`, `include` and `exclude`
        self.references = references
        self.is_broken = is_broken  # it, or a file that it extends, is missing or does not parse

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def value(self, name: str) -> Any:
        return self.options[name].value if name in self.options else None

    def paths_in(self, name: str) -> list[str]:
        return [self._placed(self.options[name].folder, path) for path in strings_in(self.value(name))]

    def _placed(self, folder: str, path: str) -> str:
        path = path.replace("\\", "/")
        if path.startswith(_CONFIG_DIR):
            return join(self.folder, "." + path.removeprefix(_CONFIG_DIR))
        return join(folder, path)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """`paths`, with targets that start at the repository's root."""
        if "paths" not in self.options:
            return {}
        base = next(iter(self.paths_in("baseUrl")), self.options["paths"].folder)
        table = table_in(self.value("paths"))
        return {key: [self._placed(base, target) for target in strings_in(table[key])] for key in table}

    def targets(self, specifier: str) -> list[str]:
        """The paths to try for a specifier that is not relative."""
        from_base = [join(base, specifier) for base in self.paths_in("baseUrl")]
        return [*maps.path_targets(self.aliases, specifier), *from_base]

    @cached_property
    def included(self) -> list[str]:
        is_listed = "include" in self.options or "files" in self.options
        return [*self.paths_in("include"), *self.paths_in("files")] if is_listed else [self.folder]

    def includes(self, path: str) -> bool:
        if not globs.covers(self.included, path):
            return False
        return path in self.paths_in("files") or not globs.covers(self.paths_in("exclude"), path)


@memoized
def config_at(project: Project, path: str) -> Config:
    options, is_broken = _options(project, path, ())
    listed = (read_json(project, path) or {}).get("references")
    entries = listed if isinstance(listed, list) else []
    targets = [join(posixpath.dirname(path), str(table_in(entry).get("path"))) for entry in entries]
    references = [target if target.endswith(".json") else join(target, "tsconfig.json") for target in targets]
    return Config(path, options, references, is_broken)


def _options(project: Project, path: str, extending: tuple[str, ...]) -> tuple[dict[str, Option], bool]:
    data, folder = read_json(project, path), posixpath.dirname(path)
    if data is None or path in extending:
        return {}, True
    options: dict[str, Option] = {}
    is_broken = False
    for specifier in strings_in(data.get("extends")):
        if base := _extended(project, specifier, folder):
            inherited, is_base_broken = _options(project, base, (*extending, path))
            options |= inherited
            is_broken = is_broken or is_base_broken
    lists = {name: data[name] for name in ("files", "include", "exclude") if name in data}
    own = {name: Option(value, folder) for name, value in (table_in(data.get("compilerOptions")) | lists).items()}
    return {name: option for name, option in (options | own).items() if option.value is not None}, is_broken


def _extended(project: Project, specifier: str, folder: str) -> str | None:
    """None for a package that is not installed, whose settings cannot lead into the repository."""
    if is_relative(specifier):
        path = join(folder, specifier)
        return path if path.endswith(".json") or path in project.files else f"{path}.json"
    name, subpath = split_package(specifier)
    package = package_named(project, name, folder)
    if package and package.folder is not None:
        targets = _offered_by(project, package.folder, subpath)
    else:
        targets = [join(above, "node_modules", specifier) for above in (folder, *folders_above(folder))]
    candidates = (target + ending for target in targets for ending in ("", ".json", "/tsconfig.json"))
    return next((real_path(project, path) for path in candidates if read_json(project, path) is not None), None)


def _offered_by(project: Project, folder: str, subpath: str) -> list[str]:
    manifest = manifest_in(project, folder)
    targets = []
    if manifest:
        targets += maps.package_targets(manifest.exports or {}, maps.export_key(subpath), maps.REQUIRE)
        targets += [] if subpath else strings_in(manifest.fields.get("tsconfig"))
    return [join(folder, target) for target in (*targets, subpath)]


@memoized
def configs_in(project: Project, folder: str) -> list[Config]:
    """In the order in which an editor asks them: tsconfig.json, the projects that it refers to, then the rest."""
    paths = files_named(project, _NAMES).get(folder, [])
    main = [path for name in ("tsconfig.json", "jsconfig.json") if (path := join(folder, name)) in paths]
    referred = reachable(main, lambda path: config_at(project, path).references)
    return [config_at(project, path) for path in unique([*referred, *paths]) if path in project.files]


def configs_above(project: Project, path: str) -> list[Config]:
    return unique(config for folder in folders_above(path) for config in configs_in(project, folder))


@memoized
def all_configs(project: Project) -> list[Config]:
    return unique(config for folder in files_named(project, _NAMES) for config in configs_in(project, folder))


@memoized
def config_of(project: Project, path: str) -> Config | None:
    """The first that includes the file. A file that none includes may still be imported, so the nearest stands in."""
    near = configs_above(project, path)
    including = (config for config in (*near, *all_configs(project)) if config.includes(path))
    return next(including, next(iter(near), None))
