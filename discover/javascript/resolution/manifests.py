"""What one package.json says."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from discover.javascript.resolution.paths import folders_above, join
from discover.javascript.resolution.settings import files_named, read_json, read_text, strings_in, table_in
from discover.memo import memoized
from discover.workspace.project import Project

_DEPENDENCIES = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_ENTRY_FIELDS = ("main", "module", "browser", "react-native", "svelte", "source", "types", "typings")


class Manifest:
    def __init__(self, folder: str, fields: dict[str, Any], is_broken: bool) -> None:
        self.folder = folder
        self.fields = fields
        self.is_broken = is_broken

    @property
    def name(self) -> str:
        return "".join(strings_in(self.fields.get("name")))

    @property
    def version(self) -> str:
        return "".join(strings_in(self.fields.get("version")))

    @property
    def is_es_module(self) -> bool:
        return self.fields.get("type") == "module"

    @cached_property
    def dependencies(self) -> dict[str, str]:
        tables = (table_in(self.fields.get(field)) for field in _DEPENDENCIES)
        return {name: str(wanted) for table in tables for name, wanted in table.items()}

    @cached_property
    def exports(self) -> dict[str, Any] | None:
        """By subpath, such as `.` or `./token`."""
        exports = self.fields.get("exports")
        if exports is None:
            return None
        has_subpaths = any(key.startswith(".") for key in table_in(exports))
        return exports if has_subpaths else {".": exports}

    @property
    def imports(self) -> dict[str, Any]:
        return table_in(self.fields.get("imports"))

    @property
    def entries(self) -> list[str]:
        """What the package's name leads to where `exports` is not read, for each kind of tool."""
        named = {field: self.fields[field] for field in _ENTRY_FIELDS if isinstance(self.fields.get(field), str)}
        return list({"main": "index", **named}.values())

    @property
    def types_versions(self) -> list[dict[str, Any]]:
        """A table like `paths` for each range of TypeScript's versions."""
        return [table_in(table) for table in table_in(self.fields.get("typesVersions")).values()]

    @property
    def replacements(self) -> list[tuple[str, str]]:
        """What a bundler swaps for one platform: `"browser": {"./node.js": "./browser.js"}`."""
        tables = (table_in(self.fields.get(field)) for field in ("browser", "react-native"))
        return [(old, new) for table in tables for old, new in table.items() if isinstance(new, str)]


@memoized
def manifest_in(project: Project, folder: str) -> Manifest | None:
    path = join(folder, "package.json")
    if path not in project.files:
        return None
    fields = read_json(project, path)
    if fields is not None:
        return Manifest(folder, fields, is_broken=False)
    # With conflict markers in it, its name still tells which imports are meant for it.
    name = re.search(r'"name"\s*:\s*"([^"]+)"', read_text(project, path) or "")
    return Manifest(folder, {"name": name[1]} if name else {}, is_broken=True)


def manifests_above(project: Project, path: str) -> list[Manifest]:
    """The nearest first."""
    return [manifest for folder in folders_above(path) if (manifest := manifest_in(project, folder))]


def nearest_manifest(project: Project, path: str) -> Manifest | None:
    return next(iter(manifests_above(project, path)), None)


@memoized
def all_manifests(project: Project) -> list[Manifest]:
    folders = files_named(project, r"package\.json")
    return [manifest for folder in folders if (manifest := manifest_in(project, folder))]
