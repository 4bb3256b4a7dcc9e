"""Which files exist: all that decides where an import leads."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

from discover.workspace.repository import Repository
from discover.workspace.source import Source


class Project:
    """Snapshots share one for as long as no file comes or goes, and with it all that is known about imports."""

    def __init__(
        self, repository: Repository, overlay: Mapping[str, Source | None], moves: Mapping[str, str] | None = None
    ) -> None:
        self.repository = repository
        self.moves = moves or {}  # where files have just gone, with nothing mended yet. After `git mv` it is a guess
        self.memo: dict[Hashable, Any] = {}
        self._overlay = overlay

    @cached_property
    def files(self) -> frozenset[str]:
        listed = self.repository.listing.files
        if not self._overlay:
            return listed
        deleted = {path for path, source in self._overlay.items() if source is None}
        return listed.union(self._overlay) - deleted

    def has(self, path: str) -> bool:
        """git still lists a file that was deleted or moved without it."""
        return path in self.files and (path in self._overlay or self.repository.has(path))

    def changed(self, overlay: Mapping[str, Source | None]) -> Project:
        return Project(self.repository, {**self._overlay, **overlay})

    def source(self, path: str) -> Source | None:
        """For settings such as package.json. Code is read through the snapshot, which has the latest edits."""
        return self._overlay[path] if path in self._overlay else self.repository.source(path)
