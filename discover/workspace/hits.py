"""One search for many words: its pattern, and which of the files that it has found hold which word."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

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
    paths: defaultdict[bytes, list[str]] = defaultdict(list)
    for source in sources:
        for name in set(source.text.translate(_ONLY_NAMES).split()):
            paths[name].append(source.path)
    listed = b" ".join(paths) + b" "

    def names_with(word: str) -> set[bytes]:
        starts = (listed.rfind(b" ", 0, match.start()) + 1 for match in re.finditer(word.encode(), listed))
        return {listed[start : listed.index(b" ", start)] for start in starts}

    return {word: sorted({path for name in names_with(word) for path in paths[name]}) for word in words}


def any_of(texts: Collection[bytes]) -> str:
    """A pattern for git. Texts that start alike share their start, since PCRE tries each choice at each byte."""
    start = os.path.commonprefix(list(texts))  # noqa: RUF071 - these are no paths
    rests = [text[len(start) :] for text in texts]
    escaped = "".join(f"\\x{byte:02x}" for byte in start)
    if not all(rests):
        return escaped  # whatever has a longer text has this one too
    choices = grouped((rest[0], rest) for rest in rests).values()
    return f"{escaped}(?:{'|'.join(map(any_of, choices))})"
