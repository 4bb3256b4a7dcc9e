"""Whether a specifier ends in `.js`, in `.ts`, or in nothing."""

from __future__ import annotations

import posixpath

from discover.javascript import modules
from discover.javascript.loads import real_loads
from discover.javascript.resolution.formats import is_native_esm
from discover.javascript.resolution.paths import (
    CODE,
    COMPONENTS,
    DECLARATION_FILES,
    NEVER_ADDED,
    TYPED,
    ending_of,
    is_relative,
    is_typescript_source,
    with_built_ending,
    without_ending,
)
from discover.javascript.resolution.tsconfig import config_of
from discover.javascript.resolution.twins import without_platform
from discover.model.expressions import Manner
from discover.syntax.parsed_file import ParsedFile


def in_style(file: ParsedFile, path: str, manner: Manner, like: str) -> str:
    """The path with the ending that the file's specifiers have, `like` before the others."""
    if not ending_of(path):
        is_left_out = path.endswith(".json") and _names_own_file(file, like) and not like.endswith(".json")
        return path.removesuffix(".json") if is_left_out and manner is Manner.REQUIRE else path
    sample = _sample(file, path, manner, like)
    ending = _default_ending(file, manner) if sample is None else ending_of(sample)
    if ending.endswith(TYPED) and path.endswith(DECLARATION_FILES) == ending.endswith(DECLARATION_FILES):
        return path
    if ending or path.endswith(NEVER_ADDED):
        return with_built_ending(path)
    names_platform = without_platform(file.project, like) != without_ending(like)
    stem = without_ending(path) if names_platform else without_platform(file.project, path)
    is_beside = posixpath.dirname(path) == posixpath.dirname(file.path) and like not in (".", "./")
    keeps_index = posixpath.basename(sample or "") == "index" or is_beside
    return posixpath.dirname(stem) if posixpath.basename(stem) == "index" and not keeps_index else stem


def _names_own_file(file: ParsedFile, specifier: str) -> bool:
    return bool(specifier) and not modules.resolve(file.project, specifier, file.path).is_outside


def _sample(file: ParsedFile, path: str, manner: Manner, like: str) -> str | None:
    """A specifier that shows the style. One for `.mjs` or `.cjs` shows none, since those endings are a must."""
    others = (load.written.specifier for load in real_loads(file) if load.manner is manner and not load.is_computed)
    specifiers = [like, *(specifier for specifier in others if is_relative(specifier))]
    samples = [specifier for specifier in specifiers if _shows_style(file, specifier, manner)]
    if is_typescript_source(path):  # `./legacy.js` does not say whether auth.ts is written `./auth.js`
        typed = [text for text in samples if not _is_plain_js(file, text)]
        samples = typed or [text for text in samples if not ending_of(text) or not _allows_ts_endings(file)]
    return next(iter(samples), None)


def _is_plain_js(file: ParsedFile, specifier: str) -> bool:
    located = modules.locate(file.project, specifier, file.path)
    return located.is_readable and located.module.endswith(".js")


def _shows_style(file: ParsedFile, specifier: str, manner: Manner) -> bool:
    if not _names_own_file(file, specifier) or specifier.endswith((".mjs", ".cjs", *COMPONENTS)):
        return False
    if ending_of(specifier):
        return True
    located = modules.locate(file.project, specifier, file.path, manner)
    if not is_relative(specifier) and _default_ending(file, manner):
        return False  # `#auth` and `@acme/auth` have their ending in a table
    return located.module.endswith(CODE) or (located.is_missing and not posixpath.splitext(specifier)[1])


def _default_ending(file: ParsedFile, manner: Manner) -> str:
    is_plain_import_call = manner is Manner.DYNAMIC and file.path.endswith((".cjs", ".cts", ".js"))
    if manner is Manner.REQUIRE or not (is_native_esm(file.project, file.path) or is_plain_import_call):
        return ""
    return ".ts" if _allows_ts_endings(file) else ".js"


def _allows_ts_endings(file: ParsedFile) -> bool:
    config = config_of(file.project, file.path)
    options = ("allowImportingTsExtensions", "rewriteRelativeImportExtensions")
    return config is not None and any(map(config.value, options))
