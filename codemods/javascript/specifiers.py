"""How a file should spell the specifier of a module."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from discover.javascript import modules, packages
from discover.javascript.imports import imports_of
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

_BUILT = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}


def specifier_for(resolver: Resolver, file: ParsedFile, module: Symbol, like: str = "", name: str | None = None) -> str:
    """`like` is the specifier that it replaces; `name` may be taken from any module that passes it on."""
    existing = [(load.specifier, load.module) for load in imports_of(file)]
    if same := [text for text, found in existing if found == module]:
        return same[0]
    if not module.is_readable:
        return f"node:{module.module}" if like.startswith("node:") and "-" not in module.module else module.module
    project = file.project
    is_foreign = _package_of(file, module.module) != _package_of(file, file.path)
    if is_foreign or (like and not modules.is_relative(like) and modules.resolve(project, like, file.path).is_readable):
        options = [(text, modules.resolve(project, text, file.path)) for text in _by_alias(file, module.module, like)]
        exact = (text for text, found in options if found == module)
        passing = (
            text
            for text, found in options
            if name and found.is_readable and resolver.reaches(found.child(name), {module.child(name)})
        )
        if found_text := next(exact, None) or next(passing, None):
            return found_text
    samples = [
        text
        for text in (like, *(text for text, _ in existing))
        if modules.is_relative(text) and not text.endswith((".json", ".css", ".vue", ".svelte"))
    ]
    return _relative(file, module.module, samples[0] if samples else None)


def _package_of(file: ParsedFile, path: str) -> str | None:
    return packages.nearest(file.project, posixpath.dirname(path), "package.json")


def is_in_es_package(file: ParsedFile) -> bool:
    manifest = _package_of(file, file.path)
    return manifest is not None and packages.read_json(file.project, manifest).get("type") == "module"


def _with_ending(file: ParsedFile, path: str, sample: str | None) -> str:
    stem = modules.without_ending(path)
    ending = path[len(stem) :].removeprefix(".d")
    is_esm = file.path.endswith((".mjs", ".mts")) or is_in_es_package(file)
    sample_ending = sample[len(modules.without_ending(sample)) :] if sample is not None else ".js" if is_esm else ""
    if not sample_ending and ending not in (".mjs", ".cjs", ".mts", ".cts"):
        return stem if (sample or "").endswith("/index") else re.sub(r"/index$", "", stem)
    return stem + (ending if sample_ending in _BUILT else _BUILT.get(ending, ending))


def _relative(file: ParsedFile, path: str, sample: str | None) -> str:
    relative = posixpath.relpath(path, posixpath.dirname(file.path) or ".")
    return _with_ending(file, relative if relative.startswith("../") else f"./{relative}", sample)


def _by_alias(file: ParsedFile, path: str, like: str) -> Iterator[str]:
    """Specifiers that are not relative and may lead to the file. The caller tries each."""
    parts = _with_ending(file, path, like or None).split("/")
    tails = ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
    manifest = _package_of(file, path)
    data = packages.read_json(file.project, manifest) if manifest else {}
    if isinstance(name := data.get("name"), str) and manifest != _package_of(file, file.path):
        exports = data.get("exports")
        yield name
        yield from (
            name + key[1:]
            for key in (exports if isinstance(exports, dict) else ())
            if key.startswith("./") and "*" not in key
        )
        yield from (f"{name}/{tail}" for tail in tails if exports is None or "*" in str(exports))
    prefixes = [like[: match.end()] for match in re.finditer("/", like)] if not modules.is_relative(like) else []
    for aliases in packages.aliases(file.project, posixpath.dirname(file.path)):
        yield from (key for key in aliases.paths if "*" not in key)
        prefixes += [key.partition("*")[0] for key in aliases.paths if "*" in key]
    yield from (prefix + tail for prefix in (*prefixes, "") for tail in tails)
