"""Telling from the text alone that files are clean, so that most commits never load a parser.

A file reaches an API by its name, by a name that another file gave it, by a default import, or by a
computed key. Each test here may say "perhaps" too often, which only costs time.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from discover.names import ApiName
from discover.registry import language_of
from discover.snapshot import Snapshot
from discover.source import Source, word_offsets

_DEFAULT = "default"
_MAX_ALIAS_DEPTH = 3
_REACH = 300  # how far from a name its alias is looked for, in bytes
_WORD = r"[\w$]+"
_LOOKUPS = {
    "python": rb"attr\b|attrgetter|methodcaller|vars\(|globals\(|__dict__|__getattribute__|patch|import_module",
    "javascript": rb"[\w$)\].]\[(?![\]\d])|Reflect|spyOn|\]\s*:",
}


def may_use(snapshot: Snapshot, files: Collection[str], apis: Sequence[ApiName]) -> bool:
    sources = [source for path in files if (source := snapshot.source(path))]
    if any(source.problem for source in sources):
        return True
    words = {api.name or api.module_word for api in apis}
    if "" in words or _spell(sources, words - {_DEFAULT}):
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
    owners = {word for api in apis for word in (api.module_word, *api.path[:-1]) if word}
    fresh = names - {_DEFAULT}
    for _ in range(_MAX_ALIAS_DEPTH):
        holders = [source for source in snapshot.holding(fresh) if language_of(source)]
        owners.update(_module_word(source.path) for source in holders)
        aliases = {alias for source in holders for name in fresh for alias in _aliases(source.text, name)}
        fresh = aliases - names - {_DEFAULT}
        names |= aliases
        if _spell(code, fresh):
            return True
    if fresh or (_DEFAULT in names and any(language_of(source) == "javascript" for source in code)):
        return True
    return any(_may_compute(source, owners, apis) for source in code)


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
    """Whether it looks something up by a key, and names either where the API lives or the start of its name."""
    lookups = _LOOKUPS.get(language_of(source) or "")
    if lookups and not re.search(lookups, source.text):
        return False
    if _spell([source], owners) or re.search(
        rb"""from \.+ import|["']\.\.?/?(?:index[.\w]*)?["']\)?;?\r?\n""", source.text
    ):
        return True
    starts = {api.name[:length].encode() for api in apis for length in range(1, len(api.name))}
    return any(piece in starts for piece in re.findall(rb"""["'`](\w+)(?=["'`{$%])""", source.text))
