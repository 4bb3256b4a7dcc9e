"""From a path as an import spells it to the file that is there: endings, folders, links and built files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from discover.graphs import unique
from discover.javascript.resolution import maps
from discover.javascript.resolution.manifests import Manifest, all_manifests, manifest_in
from discover.javascript.resolution.paths import (
    CODE,
    COMPONENTS,
    DECLARATION_FILES,
    below,
    ending_of,
    folders_above,
    is_typescript_source,
    join,
    real_path,
    without_ending,
)
from discover.javascript.resolution.settings import strings_in
from discover.javascript.resolution.tsconfig import Config, all_configs, configs_above
from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.project import Project

_NODE_ORDER = (".js", ".json", ".jsx", ".ts", ".tsx", ".d.ts")
_TYPESCRIPT_ORDER = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
_BUNDLER_ORDER = (".mjs", ".mts", ".cjs", ".cts", *COMPONENTS)  # Node and TypeScript go to a folder instead
_SOURCES = {
    ".js": (".ts", ".tsx", ".d.ts", ".js", ".jsx"),
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx", ".js"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
}
_FORMATS = {".mjs": ".mjs", ".d.mts": ".mjs", ".cjs": ".cjs", ".d.cts": ".cjs"}
_PLATFORMS = (".ios", ".android", ".native")
USUAL_OUTPUTS = ("dist", "lib", "build", "out", "es", "esm", "cjs")
_MORE_PLATFORMS = (".web", ".windows", ".macos")  # elsewhere than in React Native, these are parts of a name
_BUILD_FORMAT = regex(r"_?(?:esm?\d*|[cm]js|umd|commonjs|module|types|dts|lib|src|node|modern|legacy)")
_BUILD_FOLDER = regex(r"(?:^|/)(?:dist|build|out)/")


def file_at(project: Project, path: str, is_typed: bool) -> str | None:
    """`is_typed`: the importer is TypeScript, where `./auth.js` means auth.ts even if auth.js is there too."""
    return _file_at(project, path, is_typed)


@memoized
def _file_at(project: Project, path: str, is_typed: bool) -> str | None:
    folder, name = posixpath.split(path)
    if not name:
        return None
    folder = real_path(project, folder)
    if folder not in _folders(project):
        return None
    for candidate in _candidates(project, posixpath.join(folder, name), is_typed):
        path = real_path(project, candidate) if candidate in project.repository.listing.links else candidate
        if project.has(path):
            return path
    return None


@memoized
def _folders(project: Project) -> set[str]:
    return {path.rpartition("/")[0] for path in project.files}


def _candidates(project: Project, path: str, is_typed: bool) -> Iterator[str]:
    stem, ending = without_ending(path), ending_of(path)
    if not is_typed or path.endswith(COMPONENTS) or (ending and ending not in _SOURCES):
        yield path
    options = [(stem, source) for source in _SOURCES.get(ending, ())]
    options += [(path, added) for added in (_TYPESCRIPT_ORDER if is_typed else _NODE_ORDER)]
    for start, end in options:
        yield from (start + suffix + end for suffix in ("", *platform_suffixes(project)))
    yield path
    if not _is_module_folder(project, path):
        yield from (path + ending for ending in _BUNDLER_ORDER)


def _is_module_folder(project: Project, path: str) -> bool:
    folder = real_path(project, path)
    return any(
        join(folder, name) in project.files for name in ("package.json", *(f"index{end}" for end in _NODE_ORDER))
    )


@memoized
def platform_suffixes(project: Project) -> list[str]:
    """With `.ios` among them, `./auth` means auth.ios.ts on one platform."""
    configured = (suffix for config in all_configs(project) for suffix in strings_in(config.value("moduleSuffixes")))
    is_native = any({"react-native", "expo"} & manifest.dependencies.keys() for manifest in all_manifests(project))
    return unique(filter(None, (*configured, *_PLATFORMS, *(_MORE_PLATFORMS if is_native else ()))))


def module_file(project: Project, path: str, is_typed: bool) -> str | None:
    """A file, or a folder's entry, or the source that either is built from."""
    if is_typed and (source := source_file(project, path)):
        return source
    return file_at(project, path, is_typed) or folder_entry(project, path, is_typed) or source_file(project, path)


def folder_entry(project: Project, folder: str, is_typed: bool) -> str | None:
    manifest = manifest_in(project, real_path(project, folder))
    entries = entry_files(project, manifest, "", is_typed) if manifest else []
    return entries[0] if entries else file_at(project, join(folder, "index"), is_typed)


def entry_files(project: Project, manifest: Manifest, subpath: str, is_typed: bool) -> list[str]:
    """What each kind of tool gets for a subpath, where `exports` is not read."""
    targets = [subpath] if subpath else manifest.entries
    typed = [path for table in manifest.types_versions for path in maps.path_targets(table, join(targets[-1]))]
    nested = manifest_in(project, join(manifest.folder, subpath))
    if subpath and nested and not file_at(project, nested.folder, is_typed):
        targets = [join(subpath, entry) for entry in (*nested.entries, "index")]
    return target_files(project, manifest, [*targets, *typed], is_typed)


def target_files(project: Project, manifest: Manifest, targets: Iterable[str], is_typed: bool) -> list[str]:
    """The files behind a package's targets. Where it offers its source too, its builds are left out."""
    paths: list[str] = []
    for target in sorted(map(join, targets), key=lambda target: target.endswith(DECLARATION_FILES)):
        path = _target_file(project, join(manifest.folder, target), is_typed)
        # The dist/types/index.d.ts beside a dist/index.js is no build of src/types/index.ts.
        is_spare = bool(paths) and target.endswith(DECLARATION_FILES)
        if path is None and not is_spare and _may_be_built(project, manifest, target):
            path = _first_file(project, [*conventional_sources(manifest.folder, target), *_bundled(manifest, target)])
        if path and path not in paths:
            paths.append(path)
    paths = [path for path in paths if path.endswith(CODE)] or paths  # beside code, there may be a `style` or a `sass`
    if any(map(is_typescript_source, paths)):
        return [path for path in paths if is_typescript_source(path) or _is_in_src(manifest, path)]
    if any(_is_in_src(manifest, path) for path in paths):
        return [path for path in paths if not _BUILD_FOLDER.search(below(manifest.folder, path) or "")]
    return paths


def _bundled(manifest: Manifest, target: str) -> list[str]:
    """A package's main bundle is named after it: dist/acme-ui.cjs.js comes from the src/index of @acme/ui."""
    own, stem = manifest.name.rpartition("/")[2], posixpath.basename(target).partition(".")[0].removesuffix("-src")
    is_named = stem in (own, manifest.name.lstrip("@").replace("/", "-"))
    is_main = is_named or (stem == "index" and target in map(join, manifest.entries))
    return [join(manifest.folder, "src", entry) for entry in ("index", own, own.capitalize())] if is_main else []


def _may_be_built(project: Project, manifest: Manifest, target: str) -> bool:
    """For a target that is not there. A folder that holds sources is no build's output."""
    top, *inner = posixpath.dirname(target).split("/")
    for part in (part for part in inner if not _BUILD_FORMAT.fullmatch(part)):
        beside, in_src = (join(manifest.folder, root, part) in _code_folders(project) for root in ("", "src"))
        if beside and not in_src:
            return False  # `"./*": "./esm/*.js"` does not make tests/utils a build of src/utils
    is_usual = top.lstrip("._") in USUAL_OUTPUTS and join(manifest.folder, top) not in _code_folders(project)
    return is_usual or "scripts" in manifest.fields


@memoized
def _code_folders(project: Project) -> set[str]:
    folders = {posixpath.dirname(path) for path in project.files if path.endswith(CODE)}
    return folders.union(*map(folders_above, folders))


def origin_of(project: Project, manifest: Manifest, target: str) -> str:
    """The same for the builds of one source that are not there, as for dist/esm/auth.js and dist/dts/auth.d.ts."""
    top, *rest = without_ending(target).split("/")
    if top not in USUAL_OUTPUTS or join(manifest.folder, top) in _code_folders(project):
        return target
    return "/".join(part for part in rest if not _BUILD_FORMAT.fullmatch(part))


def _is_in_src(manifest: Manifest, path: str) -> bool:
    return below(join(manifest.folder, "src"), path) is not None


def _target_file(project: Project, path: str, is_typed: bool) -> str | None:
    if is_typed and (source := source_file(project, path)):
        return source
    return _file_or_index(project, path, is_typed) or source_file(project, path)


def _file_or_index(project: Project, path: str, is_typed: bool) -> str | None:
    return file_at(project, path, is_typed) or file_at(project, join(path, "index"), is_typed)


def _first_file(project: Project, stems: Iterable[str]) -> str | None:
    return next(filter(None, (_file_or_index(project, stem, is_typed=True) for stem in stems)), None)


@memoized
def source_file(project: Project, path: str) -> str | None:
    stems = configured_sources(project, path)
    ending = _FORMATS.get(ending_of(path))  # dist/auth.mjs comes from auth.mts, even with an auth.ts beside that
    return _first_file(project, [*(stem + ending for stem in stems if ending), *stems])


def configured_sources(project: Project, path: str) -> list[str]:
    """What the compiler would build this from: with `outDir: "dist"`, dist/auth.js comes from src/auth."""
    sources = []
    for output, roots in _outputs(project, posixpath.dirname(path)):
        if (rest := below(output, without_ending(path))) is not None:
            sources += [join(root, rest) for root in roots]
    return sources


@memoized
def _outputs(project: Project, folder: str) -> list[tuple[str, list[str]]]:
    """The output folders of the configs around a folder, the deepest first, each with where its sources may be."""
    outputs = [
        (output, _source_roots(config))
        for config in configs_above(project, join(folder, "index"))
        for output in (*config.paths_in("outDir"), *config.paths_in("declarationDir"))
        if below(output, config.folder) is None
    ]
    return sorted(outputs, key=lambda entry: -len(entry[0]))


def output_folders(project: Project, source_folder: str) -> list[str]:
    """Where the index of a source folder may be built to."""
    return [output for output, roots in _outputs(project, source_folder) if source_folder in roots]


def _source_roots(config: Config) -> list[str]:
    """Without `rootDir` it is the folder that all sources share, which is at or above what is included."""
    if roots := config.paths_in("rootDir"):
        return roots
    listed = [*config.paths_in("include"), *config.paths_in("files"), join(config.folder, "src")]
    starts = (join(pattern.partition("*")[0], "index") for pattern in listed)
    folders = (folder for start in starts for folder in folders_above(start))
    return sorted({folder for folder in folders if below(config.folder, folder) is not None}, reverse=True)


def conventional_sources(folder: str, target: str) -> list[str]:
    """What a bundler, whose settings are code, is likely to build a package's dist/esm/auth.js from: src/auth."""
    parts = without_ending(target).split("/")
    if parts[-1] == "index" and len(parts) > 2 and not _BUILD_FORMAT.fullmatch(parts[-2]):
        parts.pop()  # dist/auth/index.js does not come from src/index
    return [join(folder, "src", *parts[depth:]) for depth in range(len(parts))]
