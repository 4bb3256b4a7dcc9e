"""Whether a package's name means a folder of the repository, or something that is installed."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from discover.graphs import grouped
from discover.javascript.resolution import globs
from discover.javascript.resolution.manifests import Manifest, all_manifests, manifest_in, nearest_manifest
from discover.javascript.resolution.paths import below, folders_above, is_relative, join, real_path, split_package
from discover.javascript.resolution.settings import read_json, read_text, strings_in, table_in
from discover.memo import memoized
from discover.regexes import regex
from discover.symbols import Symbol
from discover.workspace.project import Project

_BUILTINS = """
assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events fs
http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib
"""
BUILTINS = frozenset(_BUILTINS.split())  # those that load without `node:` too, which `node:test` does not

_LOCAL = regex(r"(?:file|link|portal):(?!.*\.(?:tgz|tar\.gz)$)(.*)|(?:workspace:)?(\.\.?(?:/.*)?)")
_OTHER_NAME = regex(r"(?:npm|workspace):(?!\d|[~^<>=*.])(@?[^@]+)(?:@.*)?")
_RANGE = regex(r"(\^|~|>=|=?)\s*v?(\d+(?:\.\d+){0,2})")


class Package(NamedTuple):
    name: str  # its own, which a dependency may give another
    folder: str | None  # None unless the repository has its code


@memoized
def package_named(project: Project, name: str, folder: str) -> Package | None:
    """As seen from a folder. None if nothing there declares or installs it."""
    folders = [folder, *folders_above(folder)]
    manifests = (manifest for above in folders if (manifest := manifest_in(project, above)))
    dependent = next((manifest for manifest in manifests if name in manifest.dependencies), None)
    declared = _declared(project, dependent, name) if dependent else None
    installed = next(filter(None, (_installed(project, above, name) for above in folders)), None)
    if installed is None:
        return declared or _workspace(project, name, folders)
    # Yarn and pnpm install a `file:` dependency as a copy, which the next install makes again.
    is_copy = installed.folder is None and dependent is not None and _is_local(dependent.dependencies[name])
    if declared and (is_copy or installed.folder == declared.folder):
        return declared
    return installed


def _installed(project: Project, folder: str, name: str) -> Package | None:
    path = join(folder, "node_modules", name)
    if not os.path.isdir(project.repository.absolute(path)):
        return None
    target = real_path(project, path)
    is_own = not target.startswith("..") and "node_modules" not in target.split("/")
    return Package(name, target if is_own else None)


def _is_local(wanted: str) -> bool:
    return wanted.startswith("workspace:") or is_folder(wanted)


def is_folder(wanted: str) -> bool:
    return _LOCAL.fullmatch(wanted) is not None


def _declared(project: Project, dependent: Manifest, name: str) -> Package:
    wanted = dependent.dependencies[name]
    if local := _LOCAL.fullmatch(wanted):
        folder = real_path(project, join(dependent.folder, local[1] or local[2] or ""))
        return Package(name, None if folder.startswith("..") else folder)
    own_name = other_name(wanted) or name
    member = _member(project, own_name, [dependent.folder, *folders_above(dependent.folder)])
    if wanted.startswith("workspace:"):
        member = member or next(iter(namesakes(project, own_name)), None)
        return Package(own_name, member.folder if member else None)
    if member and _accepts(wanted, member.version):
        return Package(name, member.folder)
    # Beside `"vue": "3"`, `"vue2": "npm:vue@2"` is a package of its own.
    return Package(name if own_name in dependent.dependencies else own_name, None)


def other_name(wanted: str) -> str | None:
    """The package behind `npm:old-http@1` or `workspace:@acme/auth@*`."""
    match = _OTHER_NAME.fullmatch(wanted)
    return match[1] if match else None


def _accepts(wanted: str, version: str) -> bool:
    """Whether a package manager links the workspace. For a version out of range it goes to the registry."""
    if ":" in wanted or "/" in wanted:
        return False  # an address, or another name
    ranges, own = _RANGE.findall(wanted), _RANGE.match(version)
    if not ranges or own is None or re.search(r"<|>(?!=)| - ", wanted):  # those are written to be wide
        return True
    return any(_is_in_range(_numbers(own[2]), operator, _numbers(lowest)) for operator, lowest in ranges)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _is_in_range(version: list[int], operator: str, lowest: list[int]) -> bool:
    first_nonzero = next((index for index, number in enumerate(lowest) if number), len(lowest))
    fixed = min({">=": 0, "^": first_nonzero + 1, "~": 2}.get(operator, 3), len(lowest))
    return version >= lowest and version[:fixed] == lowest[:fixed]


def _workspace(project: Project, name: str, folders: list[str]) -> Package | None:
    """npm and Yarn link every workspace at the root, whoever depends on it. pnpm links only what is declared."""
    member = _member(project, name, [folder for folder in folders if not _pnpm_globs(project, folder)])
    return Package(name, member.folder) if member else None


def any_workspace(project: Project, name: str, folder: str) -> Package | None:
    member = _member(project, name, [folder, *folders_above(folder)])
    return Package(name, member.folder) if member else None


def _member(project: Project, name: str, roots: list[str]) -> Manifest | None:
    for root in roots:
        patterns = _workspace_globs(project, root)
        for manifest in namesakes(project, name) if patterns else ():
            path = below(root, manifest.folder)
            if path is not None and globs.selects_folder(patterns, path):
                return manifest
    return None


@memoized
def _workspace_globs(project: Project, root: str) -> list[str]:
    manifest = manifest_in(project, root)
    listed = manifest.fields.get("workspaces") if manifest else None
    patterns = [*strings_in(listed), *strings_in(table_in(listed).get("packages")), *_pnpm_globs(project, root)]
    if join(root, "lerna.json") in project.files:
        lerna = read_json(project, join(root, "lerna.json")) or {}
        patterns += strings_in(lerna.get("packages")) or patterns or ["packages/*"]
    return patterns


@memoized
def _pnpm_globs(project: Project, root: str) -> list[str]:
    path = join(root, "pnpm-workspace.yaml")
    if path not in project.files:
        return []
    import yaml

    try:
        return strings_in(table_in(yaml.safe_load(read_text(project, path) or "")).get("packages"))
    except yaml.YAMLError:
        return ["**"]


def is_workspace(project: Project, name: str) -> bool:
    """Whether the name may be that of a folder in the repository, to some part of it."""
    declared = (manifest.dependencies.get(name, "") for manifest in all_manifests(project))
    return bool(namesakes(project, name)) or any(map(_is_local, declared))


def namesakes(project: Project, name: str) -> list[Manifest]:
    """The repository's packages that call themselves so, workspaces or not."""
    return _by_name(project).get(name, [])


@memoized
def _by_name(project: Project) -> dict[str, list[Manifest]]:
    return grouped((manifest.name or None, manifest) for manifest in all_manifests(project))


def package_names(project: Project) -> set[str]:
    return {*BUILTINS, *(name for manifest in all_manifests(project) for name in manifest.dependencies)}


def lacking_sibling(project: Project, importer: str, specifier: str) -> str | None:
    name, own = split_package(specifier)[0], nearest_manifest(project, importer)
    is_sibling = not is_relative(specifier) and any(other.name == name for other in all_manifests(project))
    return name if is_sibling and own and own.folder and name not in (own.name, *own.dependencies) else None


def is_undeclared(project: Project, module: Symbol) -> bool:
    is_core = module.module.startswith("node:") or split_package(module.module)[0] in BUILTINS
    return bool(all_manifests(project)) and not is_core and not is_known(project, module.module)


@memoized
def is_known(project: Project, specifier: str) -> bool:
    """Whether any part of the repository depends on the specifier's package, or has it installed."""
    if is_relative(specifier):
        return False
    name = split_package(specifier)[0]
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    manifests = all_manifests(project)
    if name == "vitest":  # it answers to its name in the files that it runs, whatever the settings say
        return True
    if any(name in manifest.dependencies or types in manifest.dependencies for manifest in manifests):
        return True
    return any(_installed(project, folder, name) for folder in {"", *(manifest.folder for manifest in manifests)})
