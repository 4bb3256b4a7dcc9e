"""Files that are one module, because one specifier means either of them. They have to keep the same exports."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from discover.graphs import grouped, reachable, unique
from discover.javascript.resolution import files, locating, maps, spellings
from discover.javascript.resolution.manifests import Manifest, manifests_above
from discover.javascript.resolution.paths import (
    CODE,
    DECLARATION_FILES,
    ending_of,
    is_relative,
    is_typescript_source,
    join,
    without_ending,
)
from discover.javascript.resolution.tsconfig import Config, all_configs
from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.project import Project

_DECLARED = {".d.ts": (".js", ".jsx", ".ts", ".tsx"), ".d.mts": (".mjs",), ".d.cts": (".cjs",), ".js.flow": (".js",)}
_IMPLEMENTATIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts")
_MOCKS = regex(r"(^|/)__mocks__/(?=[^/]+$)")


@memoized
def twins_of(project: Project, path: str) -> list[str]:
    """The file and its twins. The first stands for them all."""
    if not path.endswith(CODE):
        return [path]
    group = reachable([path], lambda current: _neighbours(project, current))
    return sorted(group, key=lambda twin: _rank(project, twin))


def _rank(project: Project, path: str) -> tuple[bool, bool, bool, int, str]:
    is_special = without_platform(project, path) != without_ending(path) or "browser" in path
    return is_mock(path), path.endswith(DECLARATION_FILES), is_special, len(path), path


def is_mock(path: str) -> bool:
    return "__mocks__/" in path


@memoized
def package_mocks(project: Project) -> dict[str, list[str]]:
    """The manual mocks that have no file of their name beside their folder, by the module that they are named for."""
    mocks = sorted(path for path in project.files if is_mock(path) and path.endswith(CODE))
    unpaired = (path for path in mocks if _original(project, path) is None and "node_modules/" not in path)
    return grouped((without_ending(path.partition("__mocks__/")[2]).removesuffix("/index"), path) for path in unpaired)


def without_platform(project: Project, path: str) -> str:
    """src/auth for src/auth.ios.ts."""
    stem = without_ending(path)
    suffix = next((suffix for suffix in files.platform_suffixes(project) if stem.endswith(suffix)), "")
    return stem.removesuffix(suffix)


def _neighbours(project: Project, path: str) -> Iterator[str]:
    """Each of these has the path among its own neighbours too."""
    folder, name = posixpath.split(without_ending(path))
    stand_ins = [join(folder, name + ending) for ending in DECLARATION_FILES]
    stand_ins += [posixpath.join(folder, "__mocks__", name + ending) for ending in _IMPLEMENTATIONS]
    yield from (other for other in stand_ins if other in project.files and _original(project, other) == path)
    yield from filter(None, [_original(project, path)])
    yield from _platforms(project, path)
    for group in _declared_groups(project, path):
        if path in group:
            yield from (twin for twin in group if twin.endswith(CODE))


def _original(project: Project, path: str) -> str | None:
    """What a declaration file or a manual mock stands for."""
    if path.endswith(DECLARATION_FILES):
        options = [without_ending(path) + ending for ending in _DECLARED.get(ending_of(path), ())]
    elif _MOCKS.search(path):
        stem = without_ending(_MOCKS.sub(r"\1", path))
        options = [stem + ending for ending in (ending_of(path), *_IMPLEMENTATIONS, "")]
    else:
        return None
    return next((option for option in options if option in project.files), None)


def _platforms(project: Project, path: str) -> list[str]:
    """auth.ts, auth.ios.ts and auth.android.tsx."""
    stem = without_platform(project, path)
    endings = (".ts", ".tsx", ".js", ".jsx")
    variants = (stem + suffix + ending for suffix in files.platform_suffixes(project) for ending in endings)
    present = [variant for variant in variants if variant in project.files]
    if not present or ending_of(path) not in (*endings, ".d.ts"):
        return []
    return [*present, *(stem + ending for ending in (*endings, ".d.ts") if stem + ending in project.files)]


def _declared_groups(project: Project, path: str) -> Iterator[list[str]]:
    for manifest in manifests_above(project, path):
        yield from _replacements(project, manifest).get(path, ())
        has_choices = _offers_choices(project, manifest)
        for key in spellings.package_keys(project, manifest, path).leading_to(path) if has_choices else ():
            yield from _environments(project, manifest, key)
    for key in spellings.alias_keys(project).leading_to(path):
        yield from _by_config(project, key)


@memoized
def _offers_choices(project: Project, manifest: Manifest) -> bool:
    """Whether a subpath may be one file here and another there. Most only list the builds of one source."""
    values = (*(manifest.exports or {}).values(), *manifest.imports.values())
    choices = ({files.origin_of(project, manifest, join(path)) for path in maps.every_target(own)} for own in values)
    return manifest.exports is None or any(len(origins) > 1 for origins in choices)


@memoized
def _by_config(project: Project, specifier: str) -> list[list[str]]:
    """tsconfig.web.json and tsconfig.node.json compile the same files, and give an alias different targets."""
    groups = []
    for configs in _rivals(project):
        importers = (locating.Importer(config.folder, True, maps.IMPORT, config) for config in configs)
        modules = (locating.by_rule(project, specifier, importer) for importer in importers)
        paths = unique(module.module for module in modules if module and module.is_editable)
        groups.append(list(filter(is_typescript_source, paths)) or paths)
    return groups


@memoized
def _rivals(project: Project) -> list[list[Config]]:
    aliasing = (config for config in all_configs(project) if config.aliases)
    by_include = grouped(((config.folder, pattern), config) for config in aliasing for pattern in config.included)
    return [configs for configs in by_include.values() if any(other.aliases != configs[0].aliases for other in configs)]


@memoized
def _replacements(project: Project, manifest: Manifest) -> dict[str, list[list[str]]]:
    pairs = (pair for pair in manifest.replacements if all(map(_names_file, pair)))
    groups = [files.target_files(project, manifest, pair, is_typed=False) for pair in pairs]
    return grouped((path, group) for group in groups for path in group)


def _names_file(target: str) -> bool:
    return is_relative(target) or target.endswith(CODE)


@memoized
def _environments(project: Project, manifest: Manifest, key: str) -> list[list[str]]:
    """`import` and `require` are told apart by the code, so their files are no twins."""
    groups = []
    for condition in (maps.IMPORT, maps.REQUIRE):
        if is_relative(key):
            groups.append(locating.offered(project, manifest, key[2:], condition, is_typed=False))
        else:
            targets = filter(is_relative, maps.package_targets(manifest.imports, key, condition))
            groups.append(files.target_files(project, manifest, targets, is_typed=False))
    return groups
