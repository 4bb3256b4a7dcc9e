"""What a run knows about each path that it touches: what was there, what is there, and what may be."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from runner.journal.record import Adoption, Operation, contents_after, contents_before
from runner.journal.versions import Contents, Version, same_content


class Ledger:
    def __init__(self) -> None:
        self.before: dict[str, Version | None] = {}  # in the order of writing
        self.current: dict[str, Version | None] = {}  # unless someone else has been at it
        self.planned: set[str] = set()  # the paths of operations. Only a hook or the verify command touched the rest
        self.vacated: set[str] = set()  # the paths that an operation deletes or moves away
        self.other_end: dict[str, str] = {}  # of each move, both ways
        self.adopted: dict[str, dict[Version | None, str]] = {}  # what commands made of a path, and which did
        self._versions: dict[str, list[Version | None]] = {}

    def learn(self, event: Sequence[Operation] | Adoption) -> None:
        if isinstance(event, Adoption):
            for path, version in event.after.items():
                if version != self.before.get(path, event.before[path]):
                    self.adopted.setdefault(path, {})[version] = event.by
            self._learn_versions(event.before, event.after)
            return
        after = contents_after(event)
        self._learn_versions(contents_before(event), after)
        self.planned.update(after)
        self.vacated.update(path for path, version in after.items() if version is None)
        for operation in event:
            if operation.new_path:
                self.other_end |= {operation.path: operation.new_path, operation.new_path: operation.path}

    def _learn_versions(self, before: Contents, after: Contents) -> None:
        for path, version in after.items():
            self.before.setdefault(path, before[path])
            self.current.setdefault(path, before[path])
            self._versions.setdefault(path, [before[path]]).append(version)

    def forget(self, paths: Collection[str]) -> None:
        """These paths are no longer the run's business."""
        for path in paths:
            del self.before[path], self.current[path]

    def recognise(self, on_disk: Contents) -> list[str]:
        """Note what is there now. Returns the paths that hold something that the run neither found nor made."""
        edited = []
        for path, version in on_disk.items():
            alike = [known for known in self._versions[path] if same_content(known, version)]
            if alike:
                self.current[path] = version if version in alike else alike[-1]
            else:
                edited.append(path)
        return edited

    @property
    def changed(self) -> list[str]:
        return [path for path, version in self.current.items() if version != self.before[path]]
