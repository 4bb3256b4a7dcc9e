"""The work tree with some files replaced in memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from discover.code import Code
from discover.errors import blaming
from discover.registry import language_named, language_of
from discover.repository import Repository
from discover.source import Source


class Snapshot:
    def __init__(
        self,
        repository: Repository,
        overlay: Mapping[str, Source] | None = None,
        codes: dict[Source, Code | None] | None = None,
        focus: tuple[bytes, ...] = (),
    ) -> None:
        self.repository = repository
        self.focus = focus
        self.overlay = dict(overlay or {})
        self._codes = {} if codes is None else codes  # shared between snapshots, so a file is parsed once

    def replacing(self, sources: Iterable[Source]) -> Snapshot:
        return Snapshot(
            self.repository, self.overlay | {source.path: source for source in sources}, self._codes, self.focus
        )

    def focused_on(self, words: Iterable[str]) -> Snapshot:
        """The same files, of which a language may parse just the parts that bear on these words."""
        return Snapshot(self.repository, self.overlay, None, tuple(word.encode() for word in words))

    def source(self, path: str) -> Source | None:
        return self.overlay.get(path) or self.repository.source(path)

    def code(self, path: str) -> Code | None:
        source = self.source(path)
        if source is None:
            return None
        if source not in self._codes:
            name = None if source.problem and source.path not in self.repository.listing.absent else language_of(source)
            with blaming(path):
                self._codes[source] = language_named(name).code_of(source, self.repository) if name else None
            if (code := self._codes[source]) and self.focus:
                code.focus = self.focus
        return self._codes[source]

    def giving_up_on(self, path: str, reason: str) -> Snapshot:
        """The same files, with one of them no longer read as code."""
        source = self.source(path)
        return self.replacing([Source(path, source.raw if source else b"", reason)])

    def holding(self, words: Iterable[str], suffixes: tuple[str, ...] = ()) -> list[Source]:
        words = list(words)
        needles = [word.encode() for word in words]
        paths = set(self.repository.holding(words, suffixes)).difference(self.overlay)
        paths.update(path for path, source in self.overlay.items() if any(needle in source.text for needle in needles))
        return [source for path in sorted(paths) if (source := self.source(path))]

    def codes_holding(self, language: str, words: Iterable[str], suffixes: tuple[str, ...] = ()) -> list[Code]:
        sources = (source for source in self.holding(words, suffixes) if language_of(source) == language)
        return [code for source in sources if (code := self.code(source.path))]
