"""What `require` and a default import give, which depends on how the other module exports."""

from __future__ import annotations

from enum import Enum, auto

from discover.javascript import modules
from discover.javascript.resolution import files
from discover.memo import memoized
from discover.model.expressions import Either, Expr, Loaded, Manner, Text, Vague
from discover.regexes import regex
from discover.symbols import DEFAULT, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

# A bundler gives the file's text, its address or a worker for these, and none of its exports.
_NOT_THE_MODULE = regex(r"[?&](?:raw|url|inline|worker|sharedworker)\b")
_REPLACES_EXPORTS = regex(rb"(?:\bmodule\.exports|\bexport)\s*=\s*[^\s{=]")
_DECLARES_DEFAULT = regex(rb"\bexport\s+default\b|\bas\s+default\b|\bexport\s*\{[^{}]*?\bdefault\s*[,}]")
_ASSIGNS_DEFAULT = regex(rb"""\bexports(?:\.default\s*=|\[["']default["']\]\s*=|,\s*["']default["'])""")


class ExportStyle(Enum):
    """Of a module with several files, the first of these that any has."""

    WHOLE = auto()  # module.exports = login
    DEFAULT = auto()  # export default login
    COMPILED_DEFAULT = auto()  # exports.default = login
    NAMED = auto()


def required(file: ParsedFile, specifier: str) -> Expr:
    return Loaded(Text(specifier), file.path, Manner.REQUIRE)


def default_of(file: ParsedFile, specifier: str) -> Expr:
    return Loaded(Text(specifier), file.path, Manner.DEFAULT)


def load(snapshot: Snapshot, specifier: str, importer: str, manner: Manner) -> Expr:
    if _NOT_THE_MODULE.search(specifier):
        return Vague.OPAQUE
    module = modules.resolve(snapshot.project, specifier, importer, manner)
    if manner in (Manner.STATEMENT, Manner.DYNAMIC):
        return with_source(snapshot.project, module, importer)
    style = export_style(snapshot, module)
    if manner is Manner.DEFAULT and style is ExportStyle.DEFAULT:
        return module.child(DEFAULT)
    # Node's default import of a compiled module is all its exports, and a bundler's is the one called `default`.
    is_either = manner is Manner.DEFAULT and style is ExportStyle.COMPILED_DEFAULT
    if is_either or style is ExportStyle.WHOLE:
        return Either((module.child(DEFAULT), module))
    return with_source(snapshot.project, module, importer)


def with_source(project: Project, module: Symbol, importer: str) -> Expr:
    """A checked-in dist/auth.js has its own names until the next build, and then those of src/auth.ts."""
    source = files.source_file(project, module.module) if module.is_editable else None
    if source is None or files.source_file(project, importer):
        return module
    return Either((module, modules.module_of(project, source)))


def export_style(snapshot: Snapshot, module: Symbol) -> ExportStyle:
    if not module.is_readable:
        return ExportStyle.WHOLE
    sources = map(snapshot.source, modules.files_of(snapshot.project, module.module))
    styles = {_style_of(source) for source in sources if source}
    return next((style for style in ExportStyle if style in styles), ExportStyle.NAMED)


@memoized
def _style_of(source: Source) -> ExportStyle:
    if source.path.endswith((".vue", ".svelte")):
        return ExportStyle.DEFAULT
    if any(not _is_commented_out(source, match.start()) for match in _REPLACES_EXPORTS.finditer(source.text)):
        return ExportStyle.WHOLE
    if _DECLARES_DEFAULT.search(source.text):
        return ExportStyle.DEFAULT
    return ExportStyle.COMPILED_DEFAULT if _ASSIGNS_DEFAULT.search(source.text) else ExportStyle.NAMED


def _is_commented_out(source: Source, offset: int) -> bool:
    return source.line(source.position(offset)[0]).lstrip().startswith((b"//", b"*"))
