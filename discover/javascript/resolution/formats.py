"""Whether a file runs as an ES module or as CommonJS, as far as its name and the settings tell."""

from __future__ import annotations

from discover.javascript.resolution.manifests import nearest_manifest
from discover.javascript.resolution.maps import IMPORT, REQUIRE
from discover.javascript.resolution.paths import COMPONENTS, TYPED
from discover.javascript.resolution.tsconfig import config_of
from discover.model.expressions import Manner
from discover.workspace.project import Project


def is_native_esm(project: Project, path: str) -> bool:
    """Whether Node itself takes it for an ES module, so that endings are needed and CommonJS is foreign."""
    if path.endswith((".mjs", ".mts", ".cjs", ".cts", *COMPONENTS)):
        return path.endswith((".mjs", ".mts"))
    manifest = nearest_manifest(project, path)
    return manifest is not None and manifest.is_es_module


def compiles_to_commonjs(project: Project, path: str) -> bool:
    """Whether TypeScript turns the file's import statements into requires."""
    if not path.endswith(TYPED) or path.endswith((".mts", ".cts")):
        return path.endswith(".cts")
    module = _module_setting(project, path)
    if not module or module.startswith("node"):
        return not is_native_esm(project, path)
    return module == "commonjs"


def condition_of(project: Project, path: str, manner: Manner) -> str:
    """Which of `import` and `require` a package's `exports` are asked for."""
    if manner is Manner.REQUIRE:
        return REQUIRE
    if manner is Manner.DYNAMIC and _module_setting(project, path) != "commonjs":
        return IMPORT
    return REQUIRE if path.endswith(".cjs") or compiles_to_commonjs(project, path) else IMPORT


def _module_setting(project: Project, path: str) -> str:
    config = config_of(project, path)
    return str(config.value("module") or "").lower() if config else ""
