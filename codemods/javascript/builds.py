"""A moved file has to stay within what is compiled and published, for as long as that imports it."""

from __future__ import annotations

import posixpath

from codemods.fix import Relocation
from discover.javascript.resolution.globs import covers
from discover.javascript.resolution.manifests import Manifest, nearest_manifest
from discover.javascript.resolution.paths import DECLARATION_FILES, TYPED, below, join
from discover.javascript.resolution.settings import strings_in, table_in
from discover.javascript.resolution.tsconfig import config_of
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.plain_text import is_commented
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

_DECLARES_FOR_ALL = regex(rb"(?m)^declare (?:global|module)\b")
_IS_MODULE = regex(rb"(?m)^(?:import|export)\b")
_TEST_CASE = regex(r"\.(?:test|spec)\.\w+$")
_RUNNER_SETTINGS = regex(r"(?:^|/)(?:vite|vitest|jest|playwright)\.config\.\w+$")
_TEST_FOLDERS = regex(
    rb"""(?x) (?: \btest:\ *\{ (?:[^{}]|\{[^{}]*\})*? \b(?:dir|include) | \b(?:roots|testMatch|testDir) )
    ["']?:\ * ( \[ (?:"[^"]*"|'[^']*'|[^\]"'])* | \S+ )"""
)
_LEADING_FOLDER = regex(r"""(?<![\w*}])["'](?:<rootDir>/?|\./)?((?:[\w-]+(?:/|(?=["'])))*)""")
_BUILT_FOLDER = regex(r"\b(?:babel|swc) +([\w./-]+)[^&|;]* (?:-d|--out-dir)\b")


def why_lost_to_build(resolver: Resolver, file: ParsedFile, relocation: Relocation) -> str | None:
    if posixpath.dirname(file.path) == posixpath.dirname(relocation.files[file.path]):
        return None
    importers = [relocation.moved(importer.path) for importer in import_graph.importers(resolver, [file.module])]
    reason = _leaves_its_project(file, relocation, importers) or _leaves_its_package(file, relocation, importers)
    return reason or _leaves_its_runner(file, relocation)


def _leaves_its_runner(file: ParsedFile, relocation: Relocation) -> str | None:
    """`test: { dir: "./src" }` and `roots: ["<rootDir>/src"]` say where the tests are looked for."""
    project, destination = file.project, relocation.files[file.path]
    paths = (path for path in project.files if _RUNNER_SETTINGS.search(path)) if _TEST_CASE.search(file.path) else ()
    for source in filter(None, map(project.source, sorted(paths))):
        for setting in (own for own in _TEST_FOLDERS.finditer(source.text) if not is_commented(source, own.start(1))):
            named = _LEADING_FOLDER.findall(setting[1].decode(errors="replace"))
            folders = [join(posixpath.dirname(source.path), folder) for folder in named]
            follows = any(below(relocation.old, folder) is not None for folder in folders)
            is_before, is_after = (
                any(below(own, path) is not None for own in folders) for path in (file.path, destination)
            )
            if is_before and not (is_after or follows or source.path in relocation.files):
                return f"{source.where(setting.start())} would no longer find it among the tests"
    return None


def _leaves_its_project(file: ParsedFile, relocation: Relocation, importers: list[str]) -> str | None:
    """A path in the settings follows only if all that it names moves."""
    config, destination = config_of(file.project, file.path), relocation.files[file.path]
    if config is None or not file.path.endswith(TYPED) or config.path in relocation.files:
        return None
    roots = config.paths_in("rootDir")
    follows = any(below(relocation.old, path) is not None for path in (*config.included, *roots))
    if follows or not config.includes(file.path):
        return None
    is_script = file.path.endswith(DECLARATION_FILES) and not _IS_MODULE.search(file.text)
    if is_script or _DECLARES_FOR_ALL.search(file.text):
        return None if config.includes(destination) else f"{config.path} would no longer include its declarations"
    if not roots or covers(roots, destination) or file.path.endswith(DECLARATION_FILES):
        return None
    is_compiled = any(map(config.includes, (destination, *importers)))
    return f"it would leave the rootDir of {config.path}" if is_compiled else None


def _leaves_its_package(file: ParsedFile, relocation: Relocation, importers: list[str]) -> str | None:
    project, destination = file.project, relocation.files[file.path]
    own, other = (nearest_manifest(project, path) for path in (file.path, destination))
    if own is None or join(own.folder, "package.json") in relocation.files:
        return None
    staying = [path for path in importers if nearest_manifest(project, path) is own and not is_test(path)]
    if staying and (reason := _why_backwards(project, staying[0], destination)):
        return f"{staying[0]} imports it, and {reason}"
    for folders in _shipped(own) if other is own else ():
        follows = any(below(relocation.old, folder) is not None for folder in folders)
        inside = [path for path in staying if covers(folders, path)]
        if inside and covers(folders, file.path) and not (follows or covers(folders, destination)):
            return f"{inside[0]} imports it, and it would leave what the package builds or publishes"
    return None


def why_out_of_build(importer: ParsedFile, path: str) -> str | None:
    """Why the one file cannot begin to import the other."""
    ends = (importer.project, importer.path, path)
    return _why_backwards(*ends) or _why_not_compiled(*ends)


def _why_not_compiled(project: Project, importer: str, path: str) -> str | None:
    """An import pulls a file into the build. One of another project or package is built there."""
    config = config_of(project, importer) if importer.endswith(TYPED) and path.endswith(TYPED) else None
    roots = config.paths_in("rootDir") if config and config.includes(importer) and not config.references else []
    if config is None or not covers(roots, importer) or covers(roots, path) or path.endswith(DECLARATION_FILES):
        return None
    is_same_package = nearest_manifest(project, importer) is nearest_manifest(project, path)
    return f"{path} is outside the rootDir of {config.path}" if is_same_package else None


def _why_backwards(project: Project, importer: str, path: str) -> str | None:
    own, other = (nearest_manifest(project, one) for one in (importer, path))
    if own is None or other is None or own is other or is_test(importer):
        return None
    is_backwards = own.name in other.dependencies and other.name not in own.dependencies
    return f"the package {other.name} depends on {own.name}, and not the other way round" if is_backwards else None


def _shipped(manifest: Manifest) -> list[list[str]]:
    """What `files` lists, and what its scripts compile."""
    scripts = " ; ".join(map(str, table_in(manifest.fields.get("scripts")).values()))
    lists = (strings_in(manifest.fields.get("files")), _BUILT_FOLDER.findall(scripts))
    return [[join(manifest.folder, path.lstrip("/")) for path in paths] for paths in lists]
