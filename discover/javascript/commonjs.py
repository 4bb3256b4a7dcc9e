"""Which exports of a CommonJS module an ES module can import by name.

Node does not run the module to find out. It scans the text for a few forms, and these are the rules of that scan.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.graphs import reachable
from discover.javascript import grammar, modules
from discover.javascript.module_systems import has_module_syntax
from discover.javascript.resolution.formats import compiles_to_commonjs
from discover.javascript.resolution.paths import COMPONENTS, DECLARATION_FILES
from discover.javascript.resolution.twins import is_mock
from discover.languages import parsed_file
from discover.memo import memoized
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.symbols import DEFAULT, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot

_ASSIGNED = regex(rb"""(?<![\w$.])(?:module\s*\.\s*)?exports\s*(?:\.\s*([\w$]+)|\[\s*["']([^"']+)["']\s*\])\s*=""")
_DEFINED = regex(
    rb"""Object\.defineProperty\(\s*(?:module\.)?exports\s*,\s*["']([^"']+)["']\s*,\s*\{\s*(?:enumerable\s*:\s*true\s*,\s*)?"""
    rb"""(?:value\s*:|get\s*(?::\s*function\s*[\w$]*\s*)?\(\s*\)\s*\{\s*return\s+[\w$]+(?:\.[\w$]+|\[[^\]]*\])?\s*;?\s*\})"""
)
_REPLACED = regex(rb"(?<![\w$.])module\s*\.\s*exports\s*=(?!=)")
_COMPILED_STAR = regex(rb"""__export(?:Star)?\(require\(["']([^"']+)["']""")
_BABEL_STAR = regex(rb"""(\w+) = (?:_interop\w+\()?require\(["']([^"']+)["']\)+;\s*Object\.keys\(\1\)\.forEach""")
_REQUIRE = regex(r"""require\s*\(\s*["']([^"']+)["']""")
_WORD = regex(r"[A-Za-z_$][\w$]*")


def commonjs_files(snapshot: Snapshot, module: Symbol) -> list[ParsedFile]:
    paths = modules.files_of(snapshot.project, module.module) if module.is_readable else []
    files = (parsed_file(snapshot, path) for path in paths if not path.endswith((*DECLARATION_FILES, *COMPONENTS)))
    return [file for file in files if file and not is_mock(file.path) and _is_commonjs(file)]


def _is_commonjs(file: ParsedFile) -> bool:
    if grammar.is_typed(file):
        return compiles_to_commonjs(file.project, file.path) and re.search(rb"\bexport\s*=", file.text) is not None
    return not has_module_syntax(file) and b"exports" in file.text


def replaces_exports(snapshot: Snapshot, module: Symbol) -> bool:
    return any(_REPLACED.search(file.text) for file in commonjs_files(snapshot, module))


def is_hidden_from_esm(snapshot: Snapshot, module: Symbol, name: str) -> bool:
    """Whether `import { name }` would fail, where `import whole` and `whole.name` work."""
    if name == DEFAULT:  # the default import is all of `module.exports`, whatever `exports.default` is
        is_compiled = any(DEFAULT in _scan(file)[0] for file in commonjs_files(snapshot, module))
        return is_compiled and not replaces_exports(snapshot, module)

    def reexported(file: ParsedFile) -> list[ParsedFile]:
        sources = (modules.resolve(file.project, specifier, file.path, Manner.REQUIRE) for specifier in _scan(file)[1])
        return [other for source in sources for other in commonjs_files(snapshot, source)]

    def is_found(file: ParsedFile) -> bool:
        return any(name in _scan(other)[0] or _passes_on_unread(other) for other in reachable([file], reexported))

    return not all(map(is_found, commonjs_files(snapshot, module)))


def _passes_on_unread(file: ParsedFile) -> bool:
    sources = (modules.resolve(file.project, specifier, file.path, Manner.REQUIRE) for specifier in _scan(file)[1])
    return any(not source.is_readable for source in sources)


@memoized
def _scan(file: ParsedFile) -> tuple[set[str], list[str]]:
    """The names, and the specifiers of the modules whose names it has too."""
    matches = (match for pattern in (_ASSIGNED, _DEFINED) for match in pattern.finditer(file.text))
    names = {match[match.lastindex or 0].decode(errors="replace") for match in matches if _is_code(file, match.start())}
    specifiers: list[str] = []
    for value in _replacements(file):
        specifiers = []  # only the last `module.exports =` passes anything on
        if required := _REQUIRE.match(file.spelling(value)):
            specifiers = [required[1]]
        for entry in _read_entries(file, value):
            if entry.type != "spread_element":
                names.add(grammar.key_name(file, _key_of(entry)))
            elif required := _REQUIRE.match(file.spelling(entry), len("...")):
                specifiers.append(required[1])
    stars = [*_COMPILED_STAR.findall(file.text), *(specifier for _, specifier in _BABEL_STAR.findall(file.text))]
    return names, [*specifiers, *(specifier.decode(errors="replace") for specifier in stars)]


def _is_code(file: ParsedFile, offset: int) -> bool:
    return file.at(offset, offset + 1).type == "identifier"


def _replacements(file: ParsedFile) -> Iterator[Node]:
    for match in _REPLACED.finditer(file.text):
        assignment = enclosing(file.at(match.start(), match.start() + 1), ("assignment_expression",))
        if _is_code(file, match.start()) and (value := field(assignment, "right")):
            yield value


def _read_entries(file: ParsedFile, literal: Node) -> Iterator[Node]:
    """The scan ends at the first value that is more than a word.

    In `{ a, b: c.d, e }` it finds `a` and `b`; in `{ a, b: 2, e }` and `{ a, b: () => 2, e }`, only `a`.
    """
    for entry in items(literal) if literal.type == "object" else ():
        if _key_of(entry).type in ("computed_property_name", "number", "*"):
            return
        value = file.spelling(field(entry, "value") or entry).removeprefix("...")
        if not _WORD.match(value):
            return
        yield entry
        is_spread_require = entry.type == "spread_element" and re.fullmatch(_REQUIRE.pattern + r"\s*\)", value)
        if not (_WORD.fullmatch(value) or is_spread_require):
            return


def _key_of(entry: Node) -> Node:
    """Its first word, which of `async login() {}` is `async`."""
    return entry.children[0] if entry.child_count else entry
