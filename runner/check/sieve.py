"""Telling from the text alone that files are clean, so that most commits never load a parser.

A file reaches an API by its name, by a name that another file gave it, by a default import, or by a
computed key. Each test here may say "perhaps" too often, which only costs time.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from discover.names import ApiName
from discover.registry import LANGUAGES, language_of
from discover.snapshot import Snapshot
from discover.source import Source, word_offsets

_DEFAULT = "default"
_MAX_ALIAS_DEPTH = 3
_MAX_ALIASES = 20  # beyond that, guessing from the text is slower than parsing
_REACH = 300  # how far from a name its alias is looked for, in bytes
_WORD = r"[\w$]+"
_OWN_FOLDER = rb"""(?:from|require\(|import\() ?["']\.\.?/?(?:index[.\w]*)?["']"""  # an import that names no module
_CLASS = rb"(?m)^[ \t]*(?:(?:export|default|abstract|declare) )*(?:class|interface) +(\w+)"
_LOOKED_INTO = rb"(?:attr|vars|object|spyOn|get)\(\s*(?:[\w$]+\.)*([\w$]+)|([\w$]+)(?:\.__dict__|\[)"
_LOADS = rb"(?m)^.*\b(?:import|import_module|require)\b.*$"
_STAR = rb"(?:import|export)\s*\*|(?:exports\s*=\s*|\.\.\.|Star\()require\("
_LOOKUPS = {
    "python": rb"attr\b|attrgetter|methodcaller|vars\(|globals\(|__dict__|__getattribute__|\bpatch\b|import_module",
    "javascript": rb"[\w$)\].]\[(?![\]\d])|Reflect|spyOn|\]\s*:",
}


def may_use(snapshot: Snapshot, files: Collection[str], apis: Sequence[ApiName]) -> bool:
    sources = [source for path in files if (source := snapshot.source(path))]
    if any(source.problem for source in sources):
        return True
    words = {api.name or api.module_word for api in apis}
    if words & {"", _DEFAULT} or _spell(sources, words):
        return True
    code = [source for source in sources if language_of(source)]
    if not code:
        return False
    # A module of the repository can be imported by a relative path that leaves its name out.
    modules = [api.module_word for api in apis if not api.path]
    if any(word in path for word in modules for path in snapshot.repository.listing.files):
        return True
    return _reach_indirectly(snapshot, code, [api for api in apis if api.path])


def _spell(sources: Sequence[Source], words: Collection[str]) -> bool:
    return any(word_offsets(source.text, word.encode()) for word in words for source in sources)


def _reach_indirectly(snapshot: Snapshot, code: Sequence[Source], apis: Sequence[ApiName]) -> bool:
    names = {api.name for api in apis}
    owners = {word for api in apis for word in (api.module_word, *api.path[-2:-1]) if word}
    fresh = set(names)
    spelling: list[tuple[Source, str]] = []
    for _ in range(_MAX_ALIAS_DEPTH):
        holders = [source for source in snapshot.holding(fresh) if language_of(source)]
        pairs = [(source, name) for source in holders for name in fresh]
        spelling += pairs
        aliases = {alias for source, name in pairs for alias in _aliases(source.text, name)}
        fresh = aliases - names - {_DEFAULT}
        names |= aliases
        if len(fresh) > _MAX_ALIASES or _spell(code, fresh):
            return True
    if fresh or (_DEFAULT in names and any(language_of(source) == "javascript" for source in code)):
        return True
    looking_up = [source for source in code if re.search(_LOOKUPS.get(language_of(source) or "", b""), source.text)]
    if looking_up:
        owners.update(owner for source, name in spelling for owner in _owners(source, name))
    return any(_may_compute(source, owners, apis) or _holds_a_barrel(snapshot, source) for source in looking_up)


def _holds_a_barrel(snapshot: Snapshot, source: Source) -> bool:
    """Whether the file may look into a module that takes names from others by a star, without spelling them."""
    looked_into = {b"".join(groups) for groups in re.findall(_LOOKED_INTO, source.text)}
    words: set[str] = set()
    for line in re.findall(_LOADS, source.text):
        named = set(re.findall(rb"[\w$-]+", line))
        # Where the line gives the module a name of its own choosing, any of its words may be the module's.
        is_renamed = named & looked_into and re.search(rb"""\bas\b|["']""", line)
        words.update(word.decode() for word in (named if is_renamed else named & looked_into))
    endings = tuple(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
    files = snapshot.repository.listing.files if words else ()
    paths = (path for path in files if path.endswith(endings) and _module_word(path) in words)
    return any(re.search(_STAR, other.text) for other in map(snapshot.source, paths) if other)


def _owners(source: Source, name: str) -> Iterator[str]:
    """The modules and classes that the file shows to offer the name. A module that merely calls it offers nothing."""
    text, word = source.text, name.encode()
    offsets = word_offsets(text, word)
    befores = [text[max(at - _REACH, 0) : at] for at in offsets]
    leads = [before.rpartition(b"\n")[2] for before in befores]
    is_called = any(
        lead.endswith(b"@") or text.startswith(b"(", at + len(word)) for lead, at in zip(leads, offsets, strict=True)
    )
    imported_from = [
        found[1].decode(errors="replace").rpartition(".")[2]
        for before in befores
        if b" import" in before and (found := re.search(rb"(?m)^[ \t]*from (\S+) import (?:\([^)]*|.*)\Z", before))
    ]
    yield from filter(None, imported_from)
    is_defined = any(lead.endswith((b"def ", b"class ")) for lead in leads)
    is_listed = b"__all__" in text and any(lead.endswith((b"'", b'"')) for lead in leads)
    if is_defined or is_listed or not (is_called and imported_from):
        yield _module_word(source.path)
        if any(re.fullmatch(rb"[ \t]+(?:[a-z]+ )*\*?", lead) for lead in leads):  # it may be a method
            yield from (found.decode() for found in re.findall(_CLASS, text))


def _module_word(path: str) -> str:
    *folders, file = path.split("/")
    stem = file.partition(".")[0]
    return folders[-1] if folders and stem in ("index", "__init__") else stem


def _aliases(text: bytes, name: str) -> Iterator[str]:
    """The words to which the text may bind the name's value."""
    for at in word_offsets(text, name.encode()):
        end = at + len(name.encode())
        lines = text[max(at - _REACH, 0) : at].decode(errors="replace").split("\n")
        before = lines[-1] if lines[-1].strip() or len(lines) < 2 else lines[-2]
        after = text[end : end + _REACH].decode(errors="replace")
        if re.search(r"\bdefault\s[\w$.*\s]*$|\bexports?\s*=[\w$.*\s]*$", before):
            yield _DEFAULT
        if after.startswith("(") or lines[-1].lstrip().startswith(("#", "//", "* ")):
            continue
        yield from re.findall(rf"""(?<![\w$])({_WORD})["'\]]*\s*(?::|=(?![=>]))""", before)
        if renamed := re.match(rf"""["']?\s*(?:as\s|:)\s*["']?({_WORD})""", after):
            yield renamed[1]


def _may_compute(source: Source, owners: Collection[str], apis: Sequence[ApiName]) -> bool:
    """Whether a file that looks something up by a key names where the API lives, or the start of its name."""
    # `from a import b` gives no hold on the module a, so only the rest of the file can name an owner.
    rest = Source(source.path, re.sub(rb"(?m)^from \S+ import (?!\*)", b"", source.text))
    if _spell([rest], owners) or re.search(_OWN_FOLDER, source.text):
        return True
    starts = {api.name[:length].encode() for api in apis for length in range(1, len(api.name))}
    return any(piece in starts for piece in re.findall(rb"""["'`](\w+)(?=["'`{$%])""", source.text))
