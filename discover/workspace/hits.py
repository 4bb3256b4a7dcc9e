"""One search for many words: its pattern, and which of the files that it has found hold which word."""

from __future__ import annotations

import os
import re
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
    """The words are looked for once in each distinct name, however many files have it."""
    has_any = re.compile(any_of([word.encode() for word in words]).encode()).search
    seen: set[bytes] = set()
    words_in: dict[bytes, list[str]] = {}
    hits: dict[str, list[str]] = {word: [] for word in words}
    for source in sources:
        names = set(source.text.translate(_ONLY_NAMES).split())
        fresh = names - seen
        seen |= fresh
        for name in filter(has_any, fresh):
            words_in[name] = list(filter(name.decode().__contains__, words))
        for word in {word for name in words_in.keys() & names for word in words_in[name]}:
            hits[word].append(source.path)
    return hits


def any_of(texts: Collection[bytes]) -> str:
    """A pattern in which texts that start alike share their start, since each choice is tried at each byte."""
    start = os.path.commonprefix(list(texts))  # noqa: RUF071 - these are no paths
    rests = [text[len(start) :] for text in texts]
    escaped = "".join(f"\\x{byte:02x}" for byte in start)
    if not all(rests):
        return escaped  # whatever has a longer text has this one too
    choices = grouped((rest[0], rest) for rest in rests).values()
    return f"{escaped}(?:{'|'.join(map(any_of, choices))})"
