"""Whether a file is an ES module, a CommonJS module or a script, told from its text."""

from __future__ import annotations

from discover.javascript.resolution.paths import TYPINGS
from discover.memo import memoized
from discover.regexes import regex
from discover.syntax.parsed_file import ParsedFile

_MODULE_SYNTAX = regex(rb"""(?m)(?:^|[;}])\s*(?:import\b\s*[\w{*"'$]|export\b\s*[\w{*=])""")
_COMMONJS = regex(rb"\brequire\s*\(|\bmodule\.exports\b|\bexports[.\[]")
_UNIVERSAL = regex(rb"typeof (?:module|exports)\b")
_ASSIGNS_EXPORT = regex(rb"export\s*=")
_EXPORT_ALIASES = (
    # module.exports = api;
    regex(rb"(?m)^\s*(?:module\.exports\s*=|export\s*=)\s*(?:exports\s*=\s*)?([\w$]+)\s*(?:;|\r?$)"),
    # const api = module.exports;
    regex(rb"\b(?:var|let|const)\s+([\w$]+)\s*=\s*\(?(?:exports\s*=\s*)?(?:module\.)?exports\s*(?:=|;|\r?\n)"),
)
_CLASS_NAME = regex(rb"\bclass\s+([\w$]+)|([\w$]+)\.prototype\b")


@memoized
def has_module_syntax(file: ParsedFile) -> bool:
    return file.path.endswith((".mjs", ".mts", ".vue", ".svelte")) or _MODULE_SYNTAX.search(file.text) is not None


@memoized
def is_script(file: ParsedFile) -> bool:
    """Whether the file's top level is the global scope."""
    if has_module_syntax(file) or file.path.endswith((".cjs", ".cts")):
        return False
    return not _COMMONJS.search(file.text) or _UNIVERSAL.search(file.text) is not None


def defines_globals(file: ParsedFile) -> bool:
    return is_script(file) or b"export as namespace" in file.text or b"declare global" in file.text


def is_declaration_file(file: ParsedFile) -> bool:
    return file.path.endswith(TYPINGS)


@memoized
def export_aliases(file: ParsedFile) -> frozenset[str]:
    """Top-level names for the exports object itself, whose members are therefore exports."""
    if b"exports" not in file.text and not _ASSIGNS_EXPORT.search(file.text):
        return frozenset()
    names = {match[1].decode() for pattern in _EXPORT_ALIASES for match in pattern.finditer(file.text)}
    if not names:
        return frozenset()
    # A class or a constructor function that is the whole export keeps its members as members.
    classes = {(match[1] or match[2]).decode() for match in _CLASS_NAME.finditer(file.text)}
    return frozenset(names - classes)
