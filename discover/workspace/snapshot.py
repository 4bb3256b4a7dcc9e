"""The work tree as a run has changed it so far, in memory."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.hits import by_word
from discover.workspace.project import Project
from discover.workspace.repository import Repository
from discover.workspace.source import Source

_SETTINGS = regex(r"\.json$|\.config\.\w+$")  # these may say where imports lead


class Snapshot:
    def __init__(
        self, project: Project, words: frozenset[str], overlay: Mapping[str, Source | None] | None = None
    ) -> None:
        self.project = project
        self.words = words  # the names that the run is about: only such a global is worth a search
        self.overlay = overlay or {}  # None for a file that is deleted
        self.memo: dict[Hashable, Any] = {}
        self._overlay_hits: dict[str, list[str]] = {}

    @classmethod
    def of(cls, repository: Repository, words: Iterable[str] = ()) -> Snapshot:
        return cls(Project(repository, {}), frozenset(words))

    @property
    def repository(self) -> Repository:
        return self.project.repository

    def source(self, path: str) -> Source | None:
        return self.overlay[path] if path in self.overlay else self.repository.source(path)

    def replacing(self, sources: Iterable[Source], deleted: Iterable[str] = ()) -> Snapshot:
        """The same files, with these written over or created, and those deleted."""
        changed: dict[str, Source | None] = dict.fromkeys(deleted)
        changed.update((source.path, source) for source in sources)
        overlay = {**self.overlay, **changed}
        is_same_listing = all(source is not None and path in self.project.files for path, source in changed.items())
        if is_same_listing and not any(map(_SETTINGS.search, changed)):
            return Snapshot(self.project, self.words, overlay)
        return Snapshot(Project(self.repository, overlay), self.words, overlay)

    def moving(self, moves: Mapping[str, str], created: Iterable[str]) -> Snapshot:
        """As after `git mv`, but it is known which file went where. The created files are empty."""
        leaving = (self.source(path) or Source(path, b"") for path in moves)
        arrivals = [Source(moves[source.path], source.raw, source.problem) for source in leaving]
        overlay = self.replacing([*arrivals, *(Source(path, b"") for path in created)], deleted=moves).overlay
        return Snapshot(Project(self.repository, overlay, moves), self.words, overlay)

    def giving_up_on(self, path: str, reason: str) -> Snapshot:
        """The same files, with one of them no longer read as code."""
        source = self.source(path)
        return self.replacing([Source(path, source.raw if source else b"", reason)])

    def holding(self, words: Iterable[str], suffixes: tuple[str, ...] = ()) -> tuple[Source, ...]:
        """The files that hold any of the words. `suffixes` is a hint that others are of no interest."""
        return self._holding(frozenset(words), suffixes)

    @memoized
    def _holding(self, words: frozenset[str], suffixes: tuple[str, ...]) -> tuple[Source, ...]:
        if not self._overlay_hits.keys() >= words:
            unsearched = sorted(self.words.union(words) - self._overlay_hits.keys())
            self._overlay_hits.update(by_word(list(filter(None, self.overlay.values())), unsearched))
        paths = set(self.repository.holding(words, suffixes)).difference(self.overlay)
        paths.update(*(self._overlay_hits[word] for word in words))
        return tuple(source for path in sorted(paths) if (source := self.source(path)))
