"""What a JavaScript file loads, from a scan of its text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from discover.javascript import modules
from discover.memo import memoized
from discover.model.bindings import Import
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.symbols import DEFAULT
from discover.syntax.parsed_file import ParsedFile

_PIECES = {
    b"_": rb"(?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+",  # a gap
    b"NAME": rb"[\w$\x80-\xff]++",
    b"LIST": rb"(?:[^{}/]|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/|/)*+",
    b"STRING": rb"""(?P<quote>["'`])(?P<specifier>(?:[^"'`\n]++|(?!(?P=quote))["'`])*+)(?P=quote)""",
}


def _pattern(text: bytes) -> re.Pattern[bytes]:
    """`<NAME>` and the like stand for the pieces above. A pattern starts with plain text, which is quick to find."""
    return regex(re.sub(rb"(?<!\?P)<([A-Z_]+)>", lambda piece: _PIECES[piece[1]], text), re.VERBOSE)


_STATEMENT = _pattern(rb"""
    port\b (?<=import|export) (?<![\w$.]......) <_>
    (?:
        (?: (?P<types>type|typeof)\b (?!\s*from\s*["']) <_> | (?:defer|source)\b <_> )?
        (?: (?P<default><NAME>) <_> ,? <_> )??
        (?: (?P<star>\*) <_> (?: as\b <_> ["']?(?P<namespace><NAME>)["']? )? | \{ (?P<names><LIST>) \} )?
        <_> (?:\*\s+)? from <_>
    )?
    (?!`) <STRING>
""")
_CALLED = rb"""(?:\s*<[^;\n]{0,200}?>)? \s*\( <_> (?!import\() (?: <STRING> (?P<end><_> (?:[,)]|as\b))? | (?=[\w$]) )"""
# `require`, `import()`, `require.resolve`, `jest.mock`, `vi.importActual`, `proxyquire`, `rewire` and the like
_LOADERS = (
    rb"quire\w*(?:\.\w+)?",
    rb"import\w*(?:\.meta\.\w+)?",
    rb"ock\w*(?:\.module)?",
    rb"rewire",
    rb"td\.replace\w*",
    rb"getBuiltinModule",
)
_CALLS = [_pattern(loader + _CALLED) for loader in _LOADERS]
_BY_SPECIFIER = [
    _pattern(rb"declare \s+ module \s* <STRING>"),
    _pattern(rb"/// \s* <reference \s+ types \s*=\s* <STRING>"),
]
_BY_PATH = [
    _pattern(rb"/// \s* <reference \s+ path \s*=\s* <STRING>"),
    _pattern(rb"URL\( <_> <STRING> <_> , <_> import\.meta\.url"),
]
_WITH_LIST = rb"""\s*\( \s* (?:["'][^"'\n]*["']\s*,\s*)? \[ (?P<list>[^\]]*)"""
_AMD_LISTS = [_pattern(loader + _WITH_LIST) for loader in (rb"define(?<![\w$.]define)", rb"require(?:js)?")]
_STRING = _pattern(rb"<STRING>")
_STUBBED_PACKAGE = _pattern(rb"""[{,] <_> (?=["'][\w@]) <STRING> \s* :""")
_MADE_REQUIRE = _pattern(rb"createRequire\w* \s* \(")
_COMMENTS = regex(rb"/\*.*?\*/|//[^\n]*|^\s*\*", re.DOTALL | re.MULTILINE)
_ASSIGNED = regex(rb"(?P<owner>exports\.|export\s+\w+\s+)?(?<![\w$])(?P<name>[\w$]+)\s*(?P<sign>[=:])[\s\w$.(]*$")
_SPREAD = rb"(?:exports\s*=\s*|\.\.\.|__exportStar\(|__export\(|exports,\s*)"
_IS_SPREAD = regex(_SPREAD + rb"[\w$.]*$")
_SPREAD_NAMES = regex(_SPREAD + rb"([\w$]+)\s*[,});\r\n]")
_EXPORT_LIST = _pattern(rb"export(?:s \s*=|\s+default)? \s* \{ (<LIST>)")
_EXPORTED_NAME = _pattern(rb"export(?: s\.(<NAME>)\s*= | \s+\w+\s+(<NAME>)\s*= | \s+(default) ) \s* (<NAME>)")
_DEFERS = regex(rb"^[\s/*]|=>|\bfunction\b")
_IN_COMMENT = regex(rb"^\s*(?://|\*(?!.*\*/|/))|@..$")  # an example, or JSDoc's `@import`
_LONGEST_LEAD = 200


class Load(NamedTuple):
    """An import as it is written, before it is resolved."""

    written: Import
    manner: Manner
    is_computed: bool = False


@memoized
def imports_of(file: ParsedFile) -> list[Import]:
    return [_resolved(file, load) for load in loads_of(file)]


@memoized
def imports_spelling(file: ParsedFile, word: str) -> list[Import]:
    """Only a statement shows which names it binds."""
    needle = word.encode()
    wanted = (match for match in _statements(file) if needle in match[0] or (match["star"] and not match["namespace"]))
    return [_resolved(file, load) for load in _with_other_loads(file, wanted)]


@memoized
def _resolved(file: ParsedFile, load: Load) -> Import:
    if load.is_computed:
        return load.written
    return load.written._replace(module=modules.resolve(file.project, load.written.specifier, file.path, load.manner))


@memoized
def loads_of(file: ParsedFile) -> list[Load]:
    return _with_other_loads(file, _statements(file))


def _with_other_loads(file: ParsedFile, statements: Iterable[re.Match[bytes]]) -> list[Load]:
    loads = (*_other_loads(file), *(_statement(file, match) for match in statements))
    by_span = {load.written.span: load for load in loads}
    return [by_span[span] for span in sorted(by_span)]


@memoized
def _statements(file: ParsedFile) -> list[re.Match[bytes]]:
    return list(_STATEMENT.finditer(file.text))


@memoized
def _other_loads(file: ParsedFile) -> list[Load]:
    loaders = [*_CALLS, *_made_requires(file)]
    calls = (_call(file, match) for pattern in loaders for match in pattern.finditer(file.text))
    forms = (*_BY_SPECIFIER, *_BY_PATH)
    others = (_other_form(match, form in _BY_PATH) for form in forms for match in form.finditer(file.text))
    return [*others, *_listed(file), *filter(None, calls)]


def _listed(file: ParsedFile) -> Iterator[Load]:
    """`define(["./auth"], ...)`, and `proxyquire("./views", { "old-http": fake })`."""
    lists = (listed for pattern in _AMD_LISTS for listed in pattern.finditer(file.text))
    strings = [string for listed in lists for string in _STRING.finditer(file.text, *listed.span("list"))]
    if b"proxyquire" in file.text or b"esmock" in file.text:
        strings += _STUBBED_PACKAGE.finditer(file.text)
    return (Load(_unresolved(string)._replace(holds_module=True, at_load=False), Manner.REQUIRE) for string in strings)


def _unresolved(match: re.Match[bytes]) -> Import:
    if match["specifier"] is None:
        return Import(None, "", (match.end(), match.end()))
    return Import(None, _decoded(match["specifier"]), match.span("specifier"))


def _decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


@memoized
def _statement(file: ParsedFile, match: re.Match[bytes]) -> Load:
    entries = [_decoded(entry).split() for entry in _COMMENTS.sub(b" ", match["names"] or b"").split(b",")]
    entries = [_without_modifier(words) for words in entries if words]
    names = tuple(words[0].strip("\"'") for words in entries)
    defaults = (words[-1] for words in entries if words[0] == DEFAULT)
    local = _decoded(match["namespace"] or match["default"]) or next(defaults, "")
    is_export = file.text.startswith(b"export", match.start() - 2)
    written = _unresolved(match)._replace(
        names=names,
        holds_module=bool(match["star"] or local),
        namespace="" if is_export or match["default"] else _decoded(match["namespace"]),
        is_star=bool(match["star"]) and not local,
        exported_as=local if is_export else _exported_as(file, local),
        at_load=match["types"] is None and not _IN_COMMENT.search(_line_before(file, match.start())),
        is_eager=False,
        is_passed_on=is_export and bool(match["star"]),
        extent=match.span(),
    )
    return Load(written, Manner.STATEMENT)


def _without_modifier(words: list[str]) -> list[str]:
    """`type A` and `type A as B` have one; `type` and `type as B` import a name `type`."""
    return words[1:] if len(words) % 2 == 0 else words


def _call(file: ParsedFile, match: re.Match[bytes]) -> Load | None:
    lead = _line_before(file, match.start())
    callee = re.split(rb"[^\w$.]", lead)[-1] + re.split(rb"[^\w$.]", match[0])[0]
    written = _unresolved(match)
    is_computed = match["end"] is None or "${" in written.specifier or callee.endswith((b".context", b".glob"))
    if is_computed and not re.search(rb"(?:^|\.)(?:require|import)(?:\.context|\.meta\.glob)?$", callee):
        return None  # `mockReturnValue(x)` or `lock(x)`
    is_mock = b"ock" in callee
    if is_mock and not re.search(rb"(?:jest|vi)\.|mock\.module|^(?:es)?mock$|Mock$", callee):
        return None  # `block("text")`
    assigned = _ASSIGNED.search(lead)
    name = _decoded(assigned["name"]) if assigned else ""
    is_exported = assigned is not None and bool(assigned["owner"] or assigned["sign"] == b":")
    written = written._replace(
        holds_module=True,
        is_star=bool(_IS_SPREAD.search(lead)) or (bool(name) and name in _spread_names(file)),
        exported_as=name if is_exported else _exported_as(file, name),
        at_load=callee.lstrip(b".") == b"require" and not _DEFERS.search(lead),
    )
    return Load(written, _manner_of(file, _decoded(callee)), is_computed)


def manner_at(file: ParsedFile, offset: int) -> Manner:
    """How the specifier that starts here is loaded."""
    return _manners(file).get(offset, Manner.STATEMENT)


@memoized
def _manners(file: ParsedFile) -> dict[int, Manner]:
    return {load.written.span[0]: load.manner for load in loads_of(file)}


def _manner_of(file: ParsedFile, callee: str) -> Manner:
    """How a function loads. A mock is of the file that the test's own imports get."""
    if callee.startswith(("import", "vi.")):
        return Manner.DYNAMIC
    if "ock" in callee or callee.startswith("jest."):
        return Manner.STATEMENT if _statements(file) else Manner.REQUIRE
    return Manner.REQUIRE


def _line_before(file: ParsedFile, offset: int) -> bytes:
    return file.text[max(offset - _LONGEST_LEAD, 0) : offset].rpartition(b"\n")[2]


def _made_requires(file: ParsedFile) -> Iterator[re.Pattern[bytes]]:
    """After `const load = createRequire(import.meta.url)`, for `load("./auth")`; or for its result called at once."""
    for match in _MADE_REQUIRE.finditer(file.text):
        assigned = _ASSIGNED.search(_line_before(file, match.start()))
        callee = re.escape(assigned["name"]) + rb"(?:\.resolve)?" if assigned else rb"createRequire\([^()]*\)"
        yield _pattern(callee + _CALLED)


def _other_form(match: re.Match[bytes], is_path: bool) -> Load:
    written = _unresolved(match)._replace(is_eager=False)
    if is_path and not re.match(r"[./]|\w+:", written.specifier):
        written = written._replace(specifier=f"./{written.specifier}")
    return Load(written, Manner.STATEMENT)


@memoized
def _spread_names(file: ParsedFile) -> set[str]:
    """The variables that may be spread into the exports, as in `module.exports = { ...auth }`."""
    return set(map(_decoded, _SPREAD_NAMES.findall(file.text))) if b"exports" in file.text else set()


def _exported_as(file: ParsedFile, local: str) -> str:
    return _export_names(file).get(local, "") if local else ""


@memoized
def _export_names(file: ParsedFile) -> dict[str, str]:
    """The name under which each variable is exported."""
    names = {}
    for listed in _EXPORT_LIST.findall(file.text):
        for entry in _decoded(_COMMENTS.sub(b" ", listed)).split(","):
            if words := re.findall(r"[\w$]+", entry):
                local, exported = (words[-1], words[0]) if ":" in entry else (words[0], words[-1])
                names[local] = exported
    for *exported_names, variable in _EXPORTED_NAME.findall(file.text):
        names[_decoded(variable)] = _decoded(b"".join(exported_names))
    return names
