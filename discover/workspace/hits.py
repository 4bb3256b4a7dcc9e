"""Which of the files that one search has found hold which of its words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from discover.graphs import grouped
from discover.regexes import regex
from discover.workspace.source import Source

_NAME = regex(r"[A-Za-z0-9_]+")
_ONLY_NAMES = bytes(byte if _NAME.match(chr(byte)) else ord(" ") for byte in range(256))
_FEW_WORDS = 20  # splitting a text into its names takes about as long as looking for so many


def by_word(sources: Sequence[Source], words: Sequence[str]) -> dict[str, list[str]]:
    """A word may be a part of a longer name."""
    names = [word for word in words if _NAME.fullmatch(word)]
    hits = _by_name(sources, names) if sources and len(names) > _FEW_WORDS else {}
    for word in (word for word in words if word not in hits):
        needle = word.encode()
        hits[word] = [source.path for source in sources if needle in source.text]
    return hits


def _by_name(sources: Sequence[Source], words: Sequence[str]) -> dict[str, list[str]]:
    """Each word is looked for once, among the distinct names of all the files."""
    names_in = {source.path: set(source.text.translate(_ONLY_NAMES).split()) for source in sources}
    listed = b" ".join(set[bytes]().union(*names_in.values())) + b" "

    def names_with(word: str) -> set[bytes]:
        starts = (listed.rfind(b" ", 0, match.start()) + 1 for match in re.finditer(word.encode(), listed))
        return {listed[start : listed.index(b" ", start)] for start in starts}

    longer = {word: names_with(word) for word in words}
    wanted = set[bytes]().union(*longer.values())
    paths = grouped((name, path) for path, names in names_in.items() for name in names & wanted)
    return {word: sorted({path for name in names for path in paths[name]}) for word, names in longer.items()}
