"""An open journal. Bytes reach the work tree only through it, after it holds both the old and the new ones."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from discover.workspace.location import Location
from runner import files
from runner.changes import Change, ChangeSet
from runner.journal import store, tree
from runner.journal.record import BLOBS, VERSION, Event, Plan, Record, Step, append_event, damaged, digest
from runner.safeguards import VerifyCommand
from runner.verify.command import VerifyResult


def in_dependency_order(changes: Iterable[Change]) -> list[Change]:
    """A file comes after those that it takes NEW from. Files that become ready together go by path."""
    by_path = {change.path: change for change in changes}
    graph = TopologicalSorter({path: by_path.keys() & change.depends_on for path, change in by_path.items()})
    graph.prepare()
    order: list[str] = []
    while graph.is_active():
        ready = sorted(graph.get_ready())
        order += ready
        graph.done(*ready)
    return [by_path[path] for path in order]


class Journal:
    def __init__(self, location: Location, entry: store.StoredRun) -> None:
        self.location = location
        self.entry = entry
        self._blobs: dict[str, Sequence[int]] = {}
        self._before: dict[str, str] = {}  # in the order of writing
        self._versions: dict[str, set[str]] = {}  # what the run may have put at each path, or found there
        self._current: dict[str, str] = {}  # what is there now, unless someone else has been at it

    @classmethod
    def begin(
        cls, location: Location, command: str, check: VerifyCommand | None, commit_message: str | None
    ) -> Journal:
        journal = cls(location, store.new_entry(location))
        started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        verify = check._asdict() if check else None
        journal._log(
            {"version": VERSION, "command": command, "started": started, "verify": verify, "commit": commit_message}
        )
        return journal

    @classmethod
    def reopen(cls, location: Location, entry: store.StoredRun, record: Record) -> Journal:
        journal = cls(location, entry)
        journal._blobs.update(record.blobs)
        # Once a run has ended, the files that it only tried are no longer its business.
        journal._learn(record.plan.steps if record.was_finished else record.steps)
        return journal

    def _learn(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._before.setdefault(step.path, step.before)
            self._current.setdefault(step.path, step.before)
            self._versions.setdefault(step.path, {step.before}).add(step.after)

    def _log(self, event: Event, durable: bool = False) -> None:
        with files.naming(self.entry.folder):
            append_event(self.entry.folder, event, durable)

    def _log_evidence(self, event: Event) -> None:
        """Recovery goes by the files' hashes, so it must not fail for lack of room to log."""
        with contextlib.suppress(OSError):
            self._log(event)

    def record_plan(self, result: ChangeSet, verified: bool) -> Plan:
        """Make this what `migrate resume` heads for."""
        outcome = {"remaining": len(result.remaining), "stop": result.stop, "notes": result.notes}
        steps = self._record(result, {"event": "plan", "verified": verified, **outcome})
        if self.entry.state == "draft":
            files.sync_folder(self.entry.folder)
            self.mark("unfinished")
        return Plan(steps, len(result.remaining), result.stop, result.notes)

    def record_trial(self, result: ChangeSet) -> dict[str, str]:
        return {step.path: step.after for step in self._record(result, {"event": "trial"})}

    def record_verdict(self, tried: str, verdict: VerifyResult) -> None:
        self._log_evidence({"event": "verdict", "tried": tried, **verdict._asdict()})

    def record_commit(self, commit: str) -> None:
        self._log_evidence({"event": "committed", "commit": commit})

    def _record(self, result: ChangeSet, event: Event) -> list[Step]:
        owners: dict[str, list[str]] = {}
        for site in result.sites:
            if site.status == "migrated":
                owners.setdefault(site.path, []).append(site.owner)
        steps = []
        contents: dict[str, bytes] = {}
        for change in in_dependency_order(result.changes):
            before, after, by = digest(change.before), digest(change.after), owners.get(change.path, [])
            contents |= {before: change.before, after: change.after}
            steps.append(Step(change.path, before, after, change.depends_on, len(by), sorted(set(by) - {""})))
        added = self._store(contents)
        self._log({**event, "steps": [step._asdict() for step in steps], "blobs": added}, durable=True)
        self._blobs |= added
        self._learn(steps)
        return steps

    def _store(self, contents: Mapping[str, bytes]) -> dict[str, Sequence[int]]:
        added: dict[str, Sequence[int]] = {}
        with files.naming(self.entry.folder), open(os.path.join(self.entry.folder, BLOBS), "ab") as blobs:
            for name, data in contents.items():
                if name not in self._blobs:
                    added[name] = (blobs.tell(), len(data))
                    blobs.write(data)
            blobs.flush()
            os.fsync(blobs.fileno())
        return added

    def _load(self, names: Collection[str]) -> dict[str, bytes]:
        contents = {}
        try:
            with open(os.path.join(self.entry.folder, BLOBS), "rb") as blobs:
                for name in names:
                    offset, length = self._blobs[name]
                    blobs.seek(offset)
                    contents[name] = blobs.read(length)
        except (FileNotFoundError, KeyError):
            raise damaged(self.entry.folder, "a file's saved bytes are missing") from None
        if any(digest(data) != name for name, data in contents.items()):
            raise damaged(self.entry.folder, "a file's saved bytes do not match their hash")
        return contents

    def edited_files(self) -> list[str]:
        """Look at the disk again. Returns the files that hold something that the run neither found nor wrote."""
        found = tree.digests_on_disk(self.location, list(self._before))
        known = {path: name for path, name in found.items() if name and name in self._versions[path]}
        self._current |= known
        return [path for path in found if path not in known]

    def has_written(self, path: str) -> bool:
        return self._current.get(path) != self._before.get(path)

    def sweep(self, leave: Collection[str]) -> None:
        tree.sweep(self.location, [path for path in self._before if path not in leave])

    def put(self, contents: Mapping[str, str], leave: Collection[str] = ()) -> None:
        """Give these files these contents, in this order, and every other file of the run its old bytes."""
        restored = {path: name for path, name in reversed(self._before.items()) if path not in contents}
        wanted = {
            path: name
            for path, name in (*restored.items(), *contents.items())
            if name != self._current[path] and path not in leave
        }
        if wanted:
            data = self._load(set(wanted.values()))
            writes = [tree.Write(path, self._current[path], data[name]) for path, name in wanted.items()]
            tree.replace_all(self.location, writes, lambda write: self._checkpoint(write.path, wanted[write.path]))

    def _checkpoint(self, path: str, name: str) -> None:
        self._current[path] = name
        self._log_evidence({"event": "wrote", "path": path, "sha256": name})

    def mark(self, state: store.State) -> None:
        self.entry = store.moved_to(self.entry, state)

    def close(self, state: store.State) -> None:
        if state == "finished":
            self._log({"event": "finished"}, durable=True)
        self.mark(state)
        with contextlib.suppress(OSError):
            store.prune(self.location)
