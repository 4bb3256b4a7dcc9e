"""What package.json and tsconfig.json say about where specifiers lead."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from discover.memo import memoized
from discover.workspace.project import Project

_CONDITIONS = ("source", "development", "import", "module", "default", "require", "node", "browser", "types")


class Aliases(NamedTuple):
    base_url: str | None = None
    paths: Mapping[str, Any] = {}
    paths_folder: str = ""


def join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


@memoized
def read_json(project: Project, path: str) -> dict[str, Any]:
    source = project.source(path) if not path.startswith(("..", "/")) else None
    if source is None:
        return {}
    try:
        data = json.loads(source.text)
    except ValueError:
        import json5

        try:
            data = json5.loads(source.text.decode(errors="replace"))
        except ValueError:
            return {}
    return data if isinstance(data, dict) else {}


def folders_above(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def nearest(project: Project, folder: str, *names: str) -> str | None:
    paths = (join(above, name) for above in folders_above(folder) for name in names)
    return next((path for path in paths if path in project.files), None)


@memoized
def workspaces(project: Project) -> dict[str, str]:
    """The folder of each package in the repository, by name."""
    manifests = sorted(path for path in project.files if path.endswith("package.json"))
    named = ((read_json(project, path).get("name"), path) for path in reversed(manifests))
    return {
        name: posixpath.dirname(path) for name, path in named if isinstance(name, str) and "node_modules/" not in path
    }


@memoized
def aliases(project: Project, folder: str) -> list[Aliases]:
    """The aliases of the nearest config, and of the projects that it refers to."""
    config = nearest(project, folder, "tsconfig.json", "jsconfig.json", "tsconfig.base.json")
    if config is None:
        return []
    references = read_json(project, config).get("references")
    listed = (
        [entry.get("path") for entry in references if isinstance(entry, dict)] if isinstance(references, list) else []
    )
    others = [join(posixpath.dirname(config), str(path)) for path in listed if str(path).endswith(".json")]
    return [_aliases(project, path, ()) for path in (config, *others)]


def _aliases(project: Project, config: str, seen: tuple[str, ...]) -> Aliases:
    data, folder = read_json(project, config), posixpath.dirname(config)
    result = Aliases()
    extends = data.get("extends")
    for parent in extends if isinstance(extends, list) else [extends]:
        path = _extended(project, parent, folder) if isinstance(parent, str) else None
        if path and path not in seen:
            inherited = _aliases(project, path, (*seen, config))
            base_url = result.base_url if inherited.base_url is None else inherited.base_url
            result = (inherited if inherited.paths else result)._replace(base_url=base_url)
    options = data.get("compilerOptions")
    if isinstance(options, dict):
        if isinstance(options.get("baseUrl"), str):
            result = result._replace(base_url=join(folder, options["baseUrl"]))
        if isinstance(options.get("paths"), dict):
            result = result._replace(paths=options["paths"], paths_folder=folder)
    return result


def _extended(project: Project, specifier: str, folder: str) -> str | None:
    package, rest = split_package(specifier)
    if specifier.startswith("."):
        base = join(folder, specifier)
    else:
        base = join(workspaces(project).get(package, f"node_modules/{package}"), rest)
    return next((path for path in (base, f"{base}.json", f"{base}/tsconfig.json") if read_json(project, path)), None)


def split_package(specifier: str) -> tuple[str, str]:
    parts = specifier.split("/")
    size = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:size]), "/".join(parts[size:])


def mapped(table: Mapping[str, Any], key: str) -> list[str]:
    """The targets of a `paths`, `exports` or `imports` table, where the longest matching pattern wins."""
    if key in table:
        return _targets(table[key])
    for pattern in sorted((pattern for pattern in table if "*" in pattern), key=lambda text: -text.index("*")):
        before, _, after = pattern.partition("*")
        if key.startswith(before) and key.endswith(after) and len(key) >= len(before) + len(after):
            return [
                target.replace("*", key[len(before) : len(key) - len(after)]) for target in _targets(table[pattern])
            ]
    return []


def _targets(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=lambda key: (*_CONDITIONS, key).index(key))]
    if isinstance(value, list):
        return [target for entry in value for target in _targets(entry)]
    return [value] if isinstance(value, str) else []


def entry_points(project: Project, folder: str, subpath: str) -> list[str]:
    """The paths that a package may serve for a subpath, the likeliest first."""
    manifest = read_json(project, join(folder, "package.json"))
    exports = manifest.get("exports")
    table = exports if isinstance(exports, dict) and any(key.startswith(".") for key in exports) else {".": exports}
    listed = mapped(table, f"./{subpath}" if subpath else ".")
    if not subpath:
        listed += _targets([manifest.get(key) for key in ("source", "module", "main", "types", "typings")])
    listed.append(subpath or "index")
    # The entry is often built, and its source is what the repository holds.
    sources = [
        posixpath.join("src", *parts[depth:])
        for target in listed
        for parts in [join(target).split("/")]
        for depth in range(len(parts))
    ]
    return [join(folder, target) for target in (*listed, *sources)]
