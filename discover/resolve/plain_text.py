"""Hits that no parser has seen: docs, data, pages, other languages, and files that cannot be read as code.

Such a hit may be a use only if the file has some way to get at OLD. Otherwise it is a mention.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from discover.languages import LANGUAGES, language_of
from discover.memo import memoized
from discover.regexes import regex
from discover.resolve import pages
from discover.resolve.reach import Reach
from discover.workspace.generated import is_bundle, is_tool, why_generated
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source, word_offsets

_FOREIGN = """
.java .kt .kts .scala .groovy .go .rs .c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .swift .rb .php .pl .pm .lua .r .jl .dart
.ex .exs .erl .hs .clj .elm .zig .nim .sh .bash .zsh .ps1 .bat .qmd .rmd .robot
"""
_PAGES = (".html", ".htm", ".xhtml", ".ejs", ".hbs", ".jinja", ".jinja2", ".j2", ".njk", ".erb", ".mako", ".pug")
_TEMPLATES = regex(
    r"(?:^|/)(?:templates?|views|layouts|partials)/"
    r"|\.(?:tpl|tmpl|template|twig|liquid|mustache|handlebars|nunjucks|jst|def|dot|mjml|edge|eta|swig|dust|djhtml)$"
)
_SETTINGS = regex(
    r"\.(?:ya?ml|json[c5]?|toml|ini|cfg|conf|env|xml|tf|properties|service|zcml|sql)$"
    r"|(?:^|/)(?:Procfile|Dockerfile[\w.-]*|Makefile|entry_points\.txt)$"
)
_FILE_PATH = regex(rb"[\w./-]*/[\w.-]*\.\w+")
_ANY_PATH = regex(rb"[\w./*!-]+")
_PROSE = regex(r"(?i)\.(?:md|rst|txt|adoc|snap|log|lock|patch|diff)$|-lock\.\w+$|(?:^|/)(?:changelog|readme)$")
_COMMENT_LINE = regex(rb"\s*(?://|/\*|\* |#(?: |$)|-- |;)")
_PATH_BEFORE = regex(rb"""(?:^|[\s"'=:,\[(>!])((?:[\w-]+[./])*\w+(?::(?:\w+\.)*|\.))$""")
_HANDLER_BEFORE = regex(rb"""(?i)handler["']?\s*[:=]\s*["']?(?:[\w.-]*[./])*?([\w-]+)\.\Z""")
_LOADED_BEFORE = regex(rb"""\s-[cep]\s.*?\b(?:from|import|require)\b[\s("'\\]+(?:[\w.-]*/)*([\w.-]+)""")
_PATH_END = regex(rb"""["'](?!\s*[=:])|[\s,\])<(]|$""")  # of a value, and not of a key
_HELD = regex(rb"""(?<=[.$])|(?<=\w:)|(?<=[^"']["'])\w+["']""")  # np.int, np$int, numpy:int or "int"
_MOST_HITS_OF_UNREAD_FILE = 100
_UNSUPPORTED = "its language is not supported"
IN_SCRIPT = "code inside a page is not supported"
IN_TAG = "a template's tag may reach it"
AS_REGISTERED = "a template may know it by the name under which its decorator saw it"
AS_PATH = "it is the full path, in a file of settings"
AS_PROP = "it is given to the component, in a language that is not supported"
_ONLY_FOR: dict[str | None, str] = {IN_SCRIPT: "javascript"}

Why: TypeAlias = Callable[[int], str | None]  # why the hit at an offset may be a use


class Hit(NamedTuple):
    source: Source
    start: int
    reason: str
    may_be_use: bool
    editable: bool = True
    language: str | None = None  # the only one whose API it could be using
    is_unrelated: bool = False  # it is code, and no mention


def hits(snapshot: Snapshot, name: str, reach: Reach, wanted: Callable[[Source], bool] = bool) -> Iterator[Hit]:
    """Every hit of the word in the wanted files, each as it would be judged if no language claimed it."""
    holding = filter(wanted, snapshot.holding([name]))
    for source in filter(None, map(snapshot.source, snapshot.repository.unreadable)):
        # What cannot be opened may hold any name.
        if wanted(source) and (language_of(source) or source.path.endswith("/")):
            yield Hit(source, 0, source.problem, may_be_use=True, editable=False)
    for source in holding:
        if offsets := word_offsets(source.text, name.encode()):
            yield from _hits_in(source, name, offsets, reach)


@memoized
def is_plain_code(source: Source) -> bool:
    """Whether all of the file is for a resolver to judge."""
    language = language_of(source)
    is_code = language is not None and source.path.endswith(LANGUAGES[language].suffixes)
    return is_code and not (source.problem or is_bundle(source) or is_tool(source))


def _hits_in(source: Source, name: str, offsets: list[int], reach: Reach) -> list[Hit]:
    language = language_of(source)
    if is_tool(source):
        return [Hit(source, offsets[0], "in a tool that is checked in", may_be_use=False, editable=False)]
    if language and is_bundle(source):
        return _in_bundle(source, offsets[:_MOST_HITS_OF_UNREAD_FILE], language, reach)
    if language and source.problem:
        first = offsets[:_MOST_HITS_OF_UNREAD_FILE]
        return [Hit(source, at, source.problem, may_be_use=True, editable=False) for at in first]
    if not language and b"\0" in source.text[:8000]:
        return [Hit(source, offsets[0], "in a binary file", may_be_use=False, editable=False)]
    why = _reader_of(source, name, reach)
    reasons = ((at, why(at)) for at in offsets)
    return [
        Hit(source, at, reason or "in text or data", bool(reason), not source.problem, _ONLY_FOR.get(reason))
        for at, reason in reasons
    ]


def _in_bundle(source: Source, offsets: list[int], language: str, reach: Reach) -> list[Hit]:
    if reach.is_in(language) and (reach.is_global(language) or reach.is_imported_by(source)):
        return [Hit(source, at, why_generated(source), may_be_use=True, editable=not source.problem) for at in offsets]
    return [Hit(source, offsets[0], "in a bundle that does not import it", may_be_use=False, editable=False)]


def _reader_of(source: Source, name: str, reach: Reach) -> Why:
    path = source.path.lower()
    host = next((host for host, language in LANGUAGES.items() if path.endswith(language.dialects)), None)
    is_template = _TEMPLATES.search(path) and pages.tags(source.text) and not language_of(source)
    if path.endswith(_PAGES) or is_template:
        return _page(source, name, reach)
    if path.endswith(".mdx") and reach.is_in("javascript"):
        return _mdx(source, name, reach)
    if path.endswith(".json") and reach.is_loaded_as_object(source):
        key = re.compile(rb'(?<=")' + re.escape(name.encode()) + rb'"\s*:')
        return lambda at: "it is a key of data that the code loads" if key.match(source.text, at) else None
    if _SETTINGS.search(source.path) and not language_of(source):
        return partial(_in_settings, source, name, reach)
    is_foreign = path.endswith(tuple(_FOREIGN.split())) or (source.shebang and not language_of(source))
    if (host and reach.is_in(host)) or (is_foreign and reach.is_spelled_in(source)):
        return _other_language(source, name, reach)
    return lambda at: None


def _other_language(source: Source, name: str, reach: Reach) -> Why:
    """C's `int` is not NumPy's. A Python library's name has to be imported, quoted, or read from its module."""
    imports = rb"from ([\w.]+) c?import +(?:\*|(?:\([^)]*|[^\n]*)\b%b\b)" % re.escape(name.encode())
    needs_holder = reach.is_in_python_library and not any(map(reach.is_offered_by, re.findall(imports, source.text)))

    def why(at: int) -> str | None:
        is_bare = needs_holder and not _HELD.match(source.text, at)
        return None if is_bare or is_commented(source, at) else _UNSUPPORTED

    return why


def _page(source: Source, name: str, reach: Reach) -> Why:
    """A page's scripts are JS. Its template tags see the objects that they are given, and what is registered."""
    sees_js = reach.is_in("javascript") and (
        reach.is_member or reach.is_global("javascript") or reach.is_imported_by(source)
    )
    scripts, tags = pages.scripts(source.text), pages.tags(source.text)

    def why(at: int) -> str | None:
        is_attribute = source.text[at - 1 : at] == b"."
        if not pages.is_inside(at, tags):
            # A bare OLD also means a global of that name, in any language.
            calls_global = reach.is_bare and not is_attribute and source.text.startswith(f"{name}(".encode(), at)
            is_code = pages.is_inside(at, scripts) or (is_attribute and source.path.endswith(".pug"))
            return IN_SCRIPT if is_code and (sees_js or calls_global) else None
        if source.text[at - 1 : at] == b"/":
            return None  # {% static "css/old.css" %}
        if reach.is_member:  # Angular and Handlebars look a bare name up in an object too
            return IN_TAG if is_attribute or reach.is_in("javascript") else None
        return AS_REGISTERED if reach.is_registered else None

    return why


def _mdx(source: Source, name: str, reach: Reach) -> Why:
    """Most of an MDX page is prose. A provider can give it components that it does not import."""
    code = pages.code_in_mdx(source.text)
    has_it = reach.is_member or reach.is_global("javascript") or reach.is_imported_by(source)
    is_listed = re.search(rb"(?m)^import\s[^;'\"]*\b" + re.escape(name.encode()) + rb"\b", source.text)

    def why(at: int) -> str | None:
        is_tag = source.text[at - 1 : at] in (b"<", b"/")
        is_read = pages.is_inside(at, code) and (has_it or is_listed or is_tag)
        return _UNSUPPORTED if is_read or (reach.is_member and pages.component_in_mdx(source.text, at)) else None

    return why


def is_prose(source: Source) -> bool:
    """Or a record of the past, such as a lock file."""
    return _PROSE.search(source.path) is not None


def may_name_paths(source: Source) -> bool:
    """Whether a path or a module's name in it has to follow a move."""
    if source.problem or why_generated(source) or b"\0" in source.text[:8000]:
        return False
    return not is_prose(source) or (source.path.endswith(".txt") and _lists_paths(source))


def _lists_paths(source: Source) -> bool:
    """A text file with one path a line, such as a list of files for a checker to pass over."""
    lines = [line for line in source.text.split(b"\n", 50)[:50] if line.strip() and not line.startswith(b"#")]
    paths = [line.strip() for line in lines]
    return all(map(_ANY_PATH.fullmatch, paths)) and any(map(_FILE_PATH.fullmatch, paths))


def is_commented(source: Source, at: int) -> bool:
    return _COMMENT_LINE.match(source.line(source.position(at)[0])) is not None


def _in_settings(source: Source, name: str, reach: Reach, at: int) -> str | None:
    """`class: app.logs.OldHandler`, which some program is going to import, or `python -c "from auth import old"`."""
    before = _line_before(source, at)
    owner = _PATH_BEFORE.search(before) if _PATH_END.match(source.text, at + len(name.encode())) else None
    loaded = _LOADED_BEFORE.search(before)
    if not (owner or loaded) or is_commented(source, at) or names_a_rule(source, at):
        return None
    if owner and (reach.is_named_by(owner[1].decode() + name) or reach.is_offered_by(handler_module(before))):
        return AS_PATH
    return "it is in a command that loads its module" if loaded and reach.is_offered_by(loaded[1]) else None


def handler_module(before: bytes) -> bytes:
    """`app`, given `handler: dist/app.`. A cloud function's path starts wherever its build does."""
    path = _HANDLER_BEFORE.search(before)
    return path[1] if path else b""


def _line_before(source: Source, offset: int) -> bytes:
    start = max(offset - 200, 0)
    return source.text[start:offset].rpartition(b"\n")[2]


def names_a_rule(source: Source, offset: int) -> bool:
    """Whether the hit is in migrate's own settings, baselines, plans or reports, where the old name has to stay."""
    before = _line_before(source, offset)
    is_own = source.path.endswith((".toml", ".json"))
    is_value = is_own and re.search(rb"""\b(?:old|new|note|api|rule|reason)"?\s*[=:]\s*["']""", before)
    return bool(is_value or re.search(rb"""(?:--ban[\s=,"']+|\bmigrate (?:\w+ )?)[\w.:/@-]*$""", before))
