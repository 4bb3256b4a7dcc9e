"""Where one specifier leads: by the rules, or else by a convention, or else out of the repository or nowhere."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover.javascript.resolution import bundlers, files, maps, packages
from discover.javascript.resolution.formats import condition_of
from discover.javascript.resolution.manifests import Manifest, manifest_in, manifests_above, nearest_manifest
from discover.javascript.resolution.paths import (
    CODE,
    COMPONENTS,
    NEVER_ADDED,
    TYPED,
    below,
    ending_of,
    folders_above,
    is_relative,
    join,
    names_folder,
    real_path,
    split_package,
    without_ending,
)
from discover.javascript.resolution.settings import read_text
from discover.javascript.resolution.tsconfig import Config, all_configs, config_of, configs_above
from discover.memo import memoized
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.symbols import Origin, Symbol, outside_module
from discover.workspace.project import Project

_CUSTOMARY_ALIAS = regex(r"(?:[@~#]|~~|@@)?/|\$(?=lib\b)|[@~#](?=\w)")
_NO_PACKAGE = regex(r"@/|[~#$/]")  # no name in a registry starts so


class Importer(NamedTuple):
    """All about an importing file that bears on where its specifiers lead."""

    folder: str
    is_typed: bool
    condition: str
    config: Config | None

    @property
    def place(self) -> str:
        """A path in its folder."""
        return join(self.folder, "index")


@memoized
def importer_at(project: Project, path: str, manner: Manner) -> Importer:
    is_typed = path.endswith((*TYPED, *COMPONENTS))
    return Importer(posixpath.dirname(path), is_typed, condition_of(project, path, manner), config_of(project, path))


@memoized
def locate(project: Project, specifier: str, importer: Importer) -> Symbol:
    """A file by its path; or a package by its name; or, as missing, what was looked for."""
    if module := by_rule(project, specifier, importer):
        return module
    if path := next(filter(None, _guesses(project, specifier, importer)), None):
        return Symbol(path)
    return _unresolved(project, specifier, importer)


def by_rule(project: Project, specifier: str, importer: Importer) -> Symbol | None:
    """What the settings vouch for. Only such a specifier may be written into code."""
    if is_relative(specifier):
        path = _relative(project, specifier, importer)
        return Symbol(path) if path else None
    if specifier.startswith("node:"):
        return _builtin(specifier)
    configured = importer.config.targets(specifier) if importer.config else []
    bundled = maps.path_targets(bundlers.aliases_for(project, importer.folder, with_tests=False), specifier)
    if path := _first_module(project, [*configured, *bundled], importer):
        return Symbol(path)
    if specifier.startswith("#"):
        return _private_import(project, specifier, importer)
    return _in_package(project, specifier, importer)


def _builtin(specifier: str) -> Symbol:
    """`node:fs` is `fs`, but `node:test` is not the package `test`."""
    bare = specifier.removeprefix("node:")
    return outside_module(bare if split_package(bare)[0] in packages.BUILTINS else specifier)


def _first_module(project: Project, paths: Iterable[str], importer: Importer) -> str | None:
    return next(filter(None, (files.module_file(project, path, importer.is_typed) for path in paths)), None)


def _relative(project: Project, specifier: str, importer: Importer) -> str | None:
    path = join(importer.folder, specifier)
    paths = [path, *_in_other_roots(path, importer.config)]
    if names_folder(specifier):
        return next(filter(None, (files.folder_entry(project, path, importer.is_typed) for path in paths)), None)
    return _first_module(project, paths, importer)


def _in_other_roots(path: str, config: Config | None) -> list[str]:
    """`rootDirs` lays folders over each other."""
    roots = config.paths_in("rootDirs") if config else []
    rests = [rest for root in roots if (rest := below(root, path)) is not None]
    return [join(root, min(rests, key=len)) for root in roots] if rests else []


def _private_import(project: Project, specifier: str, importer: Importer) -> Symbol | None:
    manifest = nearest_manifest(project, importer.place)
    if manifest is None:
        return None
    targets = maps.package_targets(manifest.imports, specifier, importer.condition)
    if paths := files.target_files(project, manifest, filter(is_relative, targets), importer.is_typed):
        return Symbol(paths[0])
    package = next((target for target in targets if not is_relative(target)), None)
    if package is None:
        return None
    return _in_package(project, package, importer) or _builtin(package)


def _in_package(project: Project, specifier: str, importer: Importer) -> Symbol | None:
    name, subpath = split_package(specifier)
    if name in packages.BUILTINS:
        return outside_module(specifier)
    package = _package(project, name, importer)
    if package is None:
        return None
    if package.folder is None:
        return outside_module(package.name + specifier.removeprefix(name))
    manifest = manifest_in(project, package.folder) or Manifest(package.folder, {}, is_broken=False)
    paths = offered(project, manifest, subpath, importer.condition, importer.is_typed)
    return Symbol(paths[0]) if paths else None


def _package(project: Project, name: str, importer: Importer) -> packages.Package | None:
    own = nearest_manifest(project, importer.place)
    if own and own.name == name and own.exports is not None:
        return packages.Package(name, own.folder)
    return packages.package_named(project, name, importer.folder) if name else None


def offered(project: Project, manifest: Manifest, subpath: str, condition: str, is_typed: bool) -> list[str]:
    """The files that a package's subpath is, in one environment or another."""
    if manifest.exports is None:
        paths = files.entry_files(project, manifest, subpath, is_typed)
    else:
        targets = maps.package_targets(manifest.exports, maps.export_key(subpath), condition)
        paths = files.target_files(project, manifest, targets, is_typed)
        if not targets:
            return []
    if paths or subpath:
        return paths
    # Node falls back on the index, and a bundle such as dist/acme.min.js is built from one.
    return files.target_files(project, manifest, ["index"], is_typed)


def mapped(project: Project, specifier: str, importer: Importer) -> list[str] | None:
    """Its targets in its package's `exports` or `imports`. None if there is no such table."""
    name, subpath = split_package(specifier)
    if specifier.startswith("#"):
        manifest = nearest_manifest(project, importer.place)
        table, key = manifest.imports if manifest else None, specifier
    else:
        manifest = _likely_package(project, name, importer)
        table, key = manifest.exports if manifest else None, maps.export_key(subpath)
    return maps.package_targets(table, key, importer.condition) if table else None


def needs_bundler(project: Project, specifier: str, importer: Importer, path: str) -> bool:
    """Whether a package's specifier leads to the file only with an ending that Node and TypeScript would not add."""
    if (targets := mapped(project, specifier, importer)) is not None:  # they are whole paths
        endings = (ending_of(target) for target in targets if not ending_of(without_ending(target)))
        return bool(targets) and bool(ending_of(path)) and not any(endings)
    name, subpath = split_package(specifier)
    is_private = specifier.startswith("#")
    manifest = nearest_manifest(project, importer.place) if is_private else _likely_package(project, name, importer)
    named = [subpath] if subpath or manifest is None else manifest.entries
    is_spelled = any(ending_of(target) and (ending_of(target) != ".js" or path.endswith(TYPED)) for target in named)
    return manifest is not None and path.endswith(NEVER_ADDED) and not is_spelled


def _guesses(project: Project, specifier: str, importer: Importer) -> Iterator[str | None]:
    """The program does run, so a setting that is not read here makes the import work."""
    if is_relative(specifier):
        yield _first_module(project, _sources_of_ignored(project, join(importer.folder, specifier)), importer)
        return
    name, subpath = split_package(specifier)
    if manifest := _likely_package(project, name, importer):
        for condition in (importer.condition, maps.IMPORT, maps.REQUIRE):
            yield from offered(project, manifest, subpath, condition, importer.is_typed)
        yield from files.entry_files(project, manifest, subpath, importer.is_typed)
    targets = maps.path_targets(bundlers.aliases_for(project, importer.folder, with_tests=True), specifier)
    targets += (target for config in configs_above(project, importer.place) for target in config.targets(specifier))
    yield _first_module(project, targets, importer)
    if (alias := _CUSTOMARY_ALIAS.match(specifier)) and not packages.is_known(project, specifier):
        own = nearest_manifest(project, importer.place)
        roots = (join(own.folder if own else "", root) for root in ("src", "app", ""))
        yield _first_module(project, (join(root, specifier[alias.end() :]) for root in roots), importer)


def _likely_package(project: Project, name: str, importer: Importer) -> Manifest | None:
    """One whose `exports` hide the file, or a workspace that is not declared, or the importer's own."""
    package = _package(project, name, importer) or packages.any_workspace(project, name, importer.folder)
    if package and package.folder is not None:
        return manifest_in(project, package.folder)
    return next((own for own in manifests_above(project, importer.place) if name and own.name == name), None)


def _sources_of_ignored(project: Project, path: str) -> list[str]:
    """A test loads `../lib/auth`, git ignores lib/, and there is a src/auth."""
    manifest = nearest_manifest(project, path)
    target = below(manifest.folder, path) if manifest else None
    output = (target or "").partition("/")[0]
    if manifest is None or target is None or output not in files.USUAL_OUTPUTS:
        return []
    rules = "\n".join(read_text(project, join(folder, ".gitignore")) or "" for folder in folders_above(path))
    is_ignored = re.search(rf"(?m)(?:^|/){output}(?:/\**)?\s*$", rules) is not None
    entry = f"{output}/index" if target == output else target
    return files.conventional_sources(manifest.folder, entry) if is_ignored else []


def _unresolved(project: Project, specifier: str, importer: Importer) -> Symbol:
    if is_relative(specifier):
        path = real_path(project, join(importer.folder, specifier))
        if "node_modules/" in path or path.startswith("../"):
            return outside_module(path.rpartition("node_modules/")[2])
        return Symbol(f"./{path}", origin=Origin.MISSING)
    settings: list[Config | Manifest] = [
        *configs_above(project, importer.place),
        *manifests_above(project, importer.place),
    ]
    is_unreadable = any(file.is_broken for file in settings) and not packages.is_known(project, specifier)
    is_own_package = _package(project, split_package(specifier)[0], importer) is not None
    if is_own_package or (is_unreadable and ":" not in specifier):
        return Symbol(specifier, origin=Origin.MISSING)
    return unplaced(project, specifier)


@memoized
def unplaced(project: Project, specifier: str) -> Symbol:
    """A name that leads to no file. It is missing if it may be an alias, and that is the same for every importer."""
    is_builtin = split_package(specifier)[0] in packages.BUILTINS
    if is_builtin or ":" in specifier or packages.is_known(project, specifier) or not _may_be_alias(project, specifier):
        return _builtin(specifier)
    return Symbol(specifier, origin=Origin.MISSING)


def _may_be_alias(project: Project, specifier: str) -> bool:
    if _NO_PACKAGE.match(specifier) or packages.namesakes(project, split_package(specifier)[0]):
        return True
    keys = [key for config in all_configs(project) for key in config.aliases]
    keys += (alias.key for alias in bundlers.bundler_aliases(project))
    if any(
        key in (specifier, bundlers.ANY) or (key != "*" and maps.star_in(key, specifier) is not None) for key in keys
    ):
        return True
    # `core/lib/auth` may well be src/lib/auth.ts.
    tail = without_ending(specifier.partition("/")[2] or specifier)
    return f"/{tail}\n" in _module_paths(project)


@memoized
def _module_paths(project: Project) -> str:
    """The path of each module, without its ending or `/index`, on a line of its own."""
    code = (path for path in project.files if path.endswith(CODE) and "__mocks__/" not in path)
    return "".join(f"/{without_ending(path).removesuffix('/index')}\n" for path in code if "node_modules/" not in path)
