"""Accepted answers on disk, one file each, so that a repeated run writes the same diff and pays nothing."""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

VERSION = 1


@dataclass(frozen=True)
class ReplayStore:
    directory: Path
    model: str
    url: str

    def load(self, key: str) -> dict[str, object]:
        """A damaged entry, or one of another version, is empty: the question is just asked again."""
        try:
            entry = json.loads(self._path(key).read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return entry if isinstance(entry, dict) and entry.get("version") == VERSION else {}

    def save(self, key: str, entry: dict[str, object]) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=self.directory, suffix=".tmp")
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                json.dump({"version": VERSION, **entry}, file, indent=1)
            os.replace(draft, self._path(key))
        finally:
            Path(draft).unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        digest = hashlib.sha256(json.dumps([self.model, self.url, key]).encode()).hexdigest()
        return self.directory / f"{digest}.json"
