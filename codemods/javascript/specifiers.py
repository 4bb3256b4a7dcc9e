"""How a file should spell the specifier of a module. Each candidate is resolved before it is written."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from codemods.fix import Importable
from codemods.javascript.endings import in_style
from discover.graphs import unique
from discover.javascript import modules
from discover.javascript.imports import Load
from discover.javascript.loads import real_loads
from discover.javascript.resolution import locating, packages, spellings
from discover.javascript.resolution.manifests import Manifest, manifests_above, nearest_manifest
from discover.javascript.resolution.paths import (
    CODE,
    DECLARATION_FILES,
    below,
    is_relative,
    join,
    relative_specifier,
    split_package,
    with_built_ending,
)
from discover.javascript.resolution.tsconfig import config_of
from discover.javascript.resolution.twins import is_mock, without_platform
from discover.memo import memoized
from discover.model.expressions import Manner
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def specifier_for(resolver: Resolver, file: ParsedFile, what: Importable, manner: Manner, like: str = "") -> str | None:
    """`like` is the specifier that it replaces. None if the module's package keeps it to itself."""
    module = what.module
    if same := next(_already_written(file, module, manner), None):
        return same
    if not module.is_readable:
        return _of_outside(file, what, manner, like)
    implementations = _implementations(file, module)
    typed = modules.file_typed(file.project, what.spelled) if what.spelled else None
    path = typed if typed in implementations else implementations[0]
    # Of `node.js` and `browser.js`, only the name that stands for both is right everywhere.
    is_conditional = len({without_platform(file.project, twin) for twin in implementations}) > 1
    if is_conditional or _prefers_alias(file, path, like):
        # The user's path from the root may happen to resolve by `baseUrl`, and is no specifier for that.
        aliases = [*([] if typed else [what.spelled]), *_aliases(file, path, manner, like)]
        exact = (alias for alias in aliases if _leads_to(file, alias, manner, like) == module)
        passing = (alias for alias in _entry_points(file, path) if _passes_on(resolver, file, alias, manner, what))
        if alias := next(exact, None) or next(passing, None):
            return alias
    return _relative(file, path, manner, like)


def specifier_of_file(file: ParsedFile, path: str, manner: Manner, like: str) -> str | None:
    """For this very file, and not for any of its twins."""
    for alias in _aliases(file, path, manner, like) if _prefers_alias(file, path, like) else ():
        if _leads_to(file, alias, manner, like) == modules.module_of(file.project, path):
            return alias
    return _relative(file, path, manner, like)


@memoized
def _plain_loads(file: ParsedFile) -> list[Load]:
    loads = (load for load in real_loads(file) if not load.is_computed)
    return [load for load in loads if modules.path_span(text := load.written.specifier) == (0, len(text))]


def _already_written(file: ParsedFile, module: Symbol, manner: Manner) -> Iterator[str]:
    # `require("./auth")` needs no ending, and `import()` in the same file does.
    alike = (load for load in _plain_loads(file) if load.manner is manner or not module.is_readable)
    specifiers = (load.written.specifier for load in alike if file.at(*load.written.span).type != "comment")
    return (text for text in specifiers if modules.resolve(file.project, text, file.path, manner) == module)


def _of_outside(file: ParsedFile, what: Importable, manner: Manner, like: str) -> str:
    name = what.module.module
    if name.startswith(("./", "../")):  # a file that git does not list
        return relative_specifier(file.path, name)
    if split_package(name)[0] in packages.BUILTINS:
        specifiers = (like, what.spelled, *(load.written.specifier for load in _plain_loads(file)))
        return f"node:{name}" if any(specifier.startswith("node:") for specifier in specifiers) else name
    keys = spellings.other_names(file.project, name)
    return next((key for key in (name, *keys) if _leads_to(file, key, manner) == what.module), name)


def _implementations(file: ParsedFile, module: Symbol) -> list[str]:
    paths = modules.files_of(file.project, module.module)
    return [path for path in paths if not path.endswith(DECLARATION_FILES) and not is_mock(path)] or [module.module]


def _prefers_alias(file: ParsedFile, path: str, like: str) -> bool:
    own = nearest_manifest(file.project, file.path)
    if nearest_manifest(file.project, path) != own:
        return not (is_relative(like) and _reaches_by_path(file, path, like))
    if not like or is_relative(like):
        return False
    reached = modules.resolve(file.project, like, file.path)
    is_other_package = reached.is_editable and nearest_manifest(file.project, reached.module) != own
    return not (reached.is_outside or is_other_package)


def _leads_to(file: ParsedFile, specifier: str, manner: Manner, like: str = "") -> Symbol | None:
    """By the rules; or by a convention that the specifier `like` shows to hold, such as `@/` for src/."""
    if not specifier or is_relative(specifier):
        return None
    project = file.project
    importer = locating.importer_at(project, file.path, manner)
    targets = None if specifier.startswith("#") else locating.mapped(project, specifier, importer)
    if targets == [] and not _goes_round_exports(file, specifier, manner):
        return None  # `paths` may lead to the file, and Node would still refuse it
    located = locating.by_rule(project, specifier, importer)
    if located and located.is_readable and locating.needs_bundler(project, specifier, importer, located.module):
        return None
    has_same_start = like.partition("/")[0] == specifier.partition("/")[0] and not packages.is_known(project, like)
    if located is None and not targets and has_same_start and locating.by_rule(project, like, importer) is None:
        located = locating.locate(project, specifier, importer)
    return modules.module_of(project, located.module) if located and located.is_readable else located


def _goes_round_exports(file: ParsedFile, specifier: str, manner: Manner) -> bool:
    """Whether the file already imports something of this package that its `exports` lack."""
    importer = locating.importer_at(file.project, file.path, manner)
    texts = (load.written.specifier for load in _plain_loads(file))
    own = (text for text in texts if split_package(text)[0] == split_package(specifier)[0])
    return any(locating.mapped(file.project, text, importer) == [] for text in own)


def _passes_on(resolver: Resolver, file: ParsedFile, alias: str, manner: Manner, what: Importable) -> bool:
    barrel = _leads_to(file, alias, manner)
    if what.name is None or barrel is None or not barrel.is_readable or barrel == file.module:
        return False
    return resolver.reaches(barrel.child(what.name), {what.imported}) is not None


def _aliases(file: ParsedFile, path: str, manner: Manner, like: str) -> list[str]:
    """Specifiers that are not relative and may lead to the file, those that start as `like` does first."""
    project, written = file.project, in_style(file, path, manner, like)
    aliases = []
    for manifest in manifests_above(project, path):
        keys = spellings.package_keys(project, manifest, path).leading_to(path, with_built_ending(path))
        if manifest.exports is None:
            keys += (f"./{tail}" for tail in _deep_paths(manifest, written))
        aliases += spellings.as_specifiers(project, manifest, keys)
    listed = spellings.alias_keys(project).leading_to(path, written)
    aliases += listed
    # An alias that no table lists, or `baseUrl`: the start of `like`, or nothing, before an end of the path.
    starts = [like[: index + 1] for index, letter in enumerate(like) if letter == "/" and not is_relative(like)]
    starts += [""] if (like and not is_relative(like)) or _goes_by_base(file) else []  # Node and Jest know no `baseUrl`
    aliases += (start + tail for start in starts for tail in _tails(written))
    closed = tuple(f"{own.name}/" for own in manifests_above(project, path) if _is_closed(file, own, path, like))
    usable = (alias for alias in aliases if alias in listed or not alias.startswith(closed))
    return sorted(unique(usable), key=lambda alias: alias.partition("/")[0] != like.partition("/")[0])


def _goes_by_base(file: ParsedFile) -> bool:
    """Whether it already imports one of the repository's files by the end of its path."""
    texts = (load.written.specifier for load in _plain_loads(file) if not is_relative(load.written.specifier))
    return any(
        (module := modules.resolve(file.project, text, file.path)).is_editable and f"/{text}" in f"/{module.module}"
        for text in texts
        if not packages.is_known(file.project, text)
    )


def _is_closed(file: ParsedFile, manifest: Manifest, path: str, like: str) -> bool:
    """To deep imports. A package does not know its own name, and one that is built does not publish its src/."""
    main, sources = join(manifest.entries[0]), join(manifest.folder, "src")
    is_unbuilt = below(sources, path) is not None and "/" in main and not main.startswith("src/")
    if manifest.exports is not None or not (is_unbuilt or manifest is nearest_manifest(file.project, file.path)):
        return False
    start = f"{manifest.name}/src/" if is_unbuilt else f"{manifest.name}/"
    return not any(text.startswith(start) for text in (like, *(own.written.specifier for own in _plain_loads(file))))


def _deep_paths(manifest: Manifest, written: str) -> list[str]:
    return [path for path in [below(manifest.folder, written)] if path]


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _entry_points(file: ParsedFile, path: str) -> list[str]:
    """The names of the modules that may pass the file's exports on."""
    manifest, config = nearest_manifest(file.project, path), config_of(file.project, file.path)
    names = list(config.aliases) if config else []
    if manifest and manifest != nearest_manifest(file.project, file.path):
        names[:0] = spellings.as_specifiers(file.project, manifest, [".", *(manifest.exports or ())])
    return [name for name in names if "*" not in name]


def _relative(file: ParsedFile, path: str, manner: Manner, like: str) -> str | None:
    if not _reaches_by_path(file, path, like):
        return None
    folder = posixpath.dirname(file.path) or "."
    forms = (in_style(file, path, manner, like), with_built_ending(path), path)
    specifiers = [_dotted(posixpath.relpath(form or ".", folder)) for form in forms]
    # `./auth` may mean a neighbour: auth.js before auth/index.js.
    module = modules.module_of(file.project, path)
    right = (text for text in specifiers if modules.resolve(file.project, text, file.path, manner) == module)
    return next(right, specifiers[0])


def _dotted(path: str) -> str:
    return path if is_relative(path) else f"./{path}"


def _reaches_by_path(file: ParsedFile, path: str, like: str) -> bool:
    """A path into a package beside the importer's own breaks once either is built or published."""
    project = file.project
    own, other = nearest_manifest(project, file.path), nearest_manifest(project, path)
    if own is None or other is None or not (own.name and other.name) or not path.endswith(CODE):
        return True
    if below(own.folder, path) is not None or below(other.folder, file.path) is not None:
        return True
    specifiers = [like, *(load.written.specifier for load in _plain_loads(file))]
    reached = (join(posixpath.dirname(file.path), text) for text in specifiers if is_relative(text))
    return any(below(own.folder, target) is None for target in reached)
