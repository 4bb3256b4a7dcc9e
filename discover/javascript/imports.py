"""What a JavaScript file loads, from a scan of its text."""

from __future__ import annotations

import posixpath
import re

from discover.javascript import modules, packages
from discover.memo import memoized
from discover.model.bindings import Import
from discover.symbols import DEFAULT, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

_SPECIFIER = re.compile(rb"""["'`](?<=[\s(mt].)([\w@.#~$/-][^"'`\n]*)["'`]""")
_LOADER = re.compile(rb"(?:require|import|mock|resolve)\w*(?:<[^>]*>)?\s*\($", re.IGNORECASE)
_CLAUSE = re.compile(
    rb"(?P<keyword>import|export)\s*(?P<types>type\b(?!\s*(?:,|from\b)))?"
    rb"(?P<whole>[^{}]*?)(?:\{(?P<names>[^}]*)\})?\s*(?:from)?"
)
_COMMENTS = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)
_SPREADS = re.compile(rb"(?:exports\s*=\s*|\.\.\.|__exportStar\(|exports,\s*)require\($")
_AT_TOP = re.compile(rb"(?:var|let|const|\}|module\.exports)[^\n(]*=\s*require\($")
_KEYWORD = re.compile(rb"(?<![\w$])(?:import|export)(?![\w$])")
_FOLDER_ONLY = ('."', ".'", './"', "./'")
_LONGEST_CLAUSE = 50_000


@memoized
def imports_of(file: ParsedFile) -> list[Import]:
    imports = []
    for string in _SPECIFIER.finditer(file.text):
        before = file.text[max(string.start() - 80, 0) : string.start()].rstrip()
        is_statement = before.endswith((b"from", b"import"))
        if is_statement or (before.endswith(b"(") and _LOADER.search(before)):
            specifier = string[1].decode(errors="replace")
            load = Import(modules.resolve(file.project, specifier, file.path), specifier, string.span(1))
            imports.append(_by_statement(file, load) if is_statement else _by_call(file, load))
    return imports


def _by_statement(file: ParsedFile, load: Import) -> Import:
    quote = load.span[0] - 1
    start = max(file.text.rfind(word, max(quote - _LONGEST_CLAUSE, 0), quote) for word in (b"import", b"export"))
    statement = _COMMENTS.sub(b"", file.text[max(start, 0) : quote]).rstrip()
    clause = _CLAUSE.fullmatch(statement) if _KEYWORD.match(file.text, max(start, 0)) else None
    if clause is None:
        return load._replace(holds_module=True)
    entries = (entry.decode(errors="replace").split() for entry in (clause["names"] or b"").split(b","))
    names = tuple(words[1] if words[0] == "type" and len(words) % 2 == 0 else words[0] for words in entries if words)
    whole = clause["whole"].decode(errors="replace").replace("*", " * ").split()
    local = whole[-1] if "as" in whole else ""
    is_exported = clause["keyword"] == b"export" or _is_exported(file, local)
    return load._replace(
        names=names,
        holds_module=bool(whole) or DEFAULT in names,
        is_star=whole == ["*"],
        exported_as=local if is_exported else "",
        at_load=clause["types"] is None,
        is_eager=False,
    )


def _is_exported(file: ParsedFile, name: str) -> bool:
    listed = rb"export\s*\{[^}]*(?<![\w$])" + re.escape(name.encode()) + rb"(?![\w$])"
    return bool(name) and re.search(listed, file.text) is not None


def _by_call(file: ParsedFile, load: Import) -> Import:
    quote = load.span[0] - 1
    line = file.text[file.text.rfind(b"\n", 0, quote) + 1 : quote].rstrip()[-500:]
    return load._replace(holds_module=True, is_star=bool(_SPREADS.search(line)), at_load=bool(_AT_TOP.match(line)))


def module_words(project: Project, module: Symbol) -> set[str]:
    if not module.is_readable:
        return {module.module} - {""}
    folder, stem = posixpath.split(modules.without_ending(module.module))
    words = {stem, posixpath.basename(folder), *_FOLDER_ONLY} if stem == "index" else {stem}
    if manifest := packages.nearest(project, folder, "package.json"):
        data = packages.read_json(project, manifest)
        words.add(str(data.get("name") or ""))
        words.update(key.partition("*")[0] for key in data.get("imports") or () if isinstance(key, str))
    for aliases in packages.aliases(project, folder):
        words.update(key for key in aliases.paths if "*" not in key)
    return words - {""}
