"""Accepted answers on disk, one file each, so that a repeated run writes the same diff and pays nothing."""

import hashlib
import json
import os
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from runner.model.exchange import Answer
from runner.model.parsing import read_answer

VERSION = 1


@dataclass(frozen=True)
class ReplayStore:
    directory: Path
    model: str
    url: str

    def load(self, key: str) -> Answer | None:
        """A damaged entry, or one of another version, is a miss: the question is just asked again."""
        try:
            entry = json.loads(self._path(key).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        if not isinstance(entry, dict) or entry.get("version") != VERSION:
            return None
        answer = read_answer(entry)
        return answer if isinstance(answer, Answer) else None

    def save(self, key: str, answer: Answer) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=self.directory, suffix=".tmp")
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                json.dump({"version": VERSION, **asdict(answer)}, file, indent=1)
            os.replace(draft, self._path(key))
        finally:
            Path(draft).unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        digest = hashlib.sha256(json.dumps([self.model, self.url, key]).encode()).hexdigest()
        return self.directory / f"{digest}.json"
