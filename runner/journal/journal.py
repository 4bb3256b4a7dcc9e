"""An open journal. Bytes reach the work tree only through it, after it holds both the old and the new ones."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from discover.workspace.location import Location
from runner import files
from runner.changes import ChangeSet
from runner.journal import displaced, heartbeat, store, tree
from runner.journal.backup import Backup
from runner.journal.blobs import append_blobs, load_blobs
from runner.journal.folders import folders_above
from runner.journal.ledger import Ledger
from runner.journal.operations import bytes_of, introduced_by, operations_of
from runner.journal.record import (
    BY_VERIFY,
    VERSION,
    Adoption,
    Event,
    Goal,
    Operation,
    Record,
    append_event,
    contents_after,
    goal_event,
    trial_event,
)
from runner.journal.versions import Contents, File, Version, same_content, version_of
from runner.safeguards import VerifyCommand, VerifyResult


class Journal:
    def __init__(self, location: Location, run: store.StoredRun) -> None:
        self.location = location
        self.run = run
        self.ledger = Ledger()
        self.commit: str | None = None
        self.has_written = False  # in this process
        self.side_effects: dict[str, str] = {}  # the paths that the run leaves as a command made them, and which did
        self.displaced: dict[str, str] = {}  # the paths whose adopted versions were overwritten, and who made those
        self._baseline: Contents = {}
        self._left_alone: set[str] = set()
        self._blobs: dict[str, Sequence[int]] = {}
        self._folders: dict[str, int | None] = {}
        self._backup: Backup | None = None

    @classmethod
    def begin(cls, location: Location, command: str, verify: VerifyCommand | None) -> Journal:
        journal = cls(location, store.new_run(location))
        started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        journal._log(
            {"version": VERSION, "command": command, "started": started, "verify": verify._asdict() if verify else None}
        )
        return journal

    @classmethod
    def reopen(cls, location: Location, run: store.StoredRun, record: Record) -> Journal:
        journal = cls(location, run)
        journal.commit, journal._baseline = record.commit, record.baseline
        journal.side_effects = dict(record.side_effects)
        journal._blobs.update(record.blobs)
        journal._folders.update(record.folders)
        for event in record.history:
            journal.ledger.learn(event)
        if record.was_finished:  # the files that it only tried are no longer its business
            journal.ledger.forget(journal.ledger.before.keys() - record.outcome.keys())
        return journal

    def record_goal(self, result: ChangeSet, commit_message: str | None, verified_as: Contents | None = None) -> Goal:
        """Make this what `migrate resume` heads for. `verified_as` is what the verify command made of it."""
        goal = Goal(
            operations_of(result, self._mode_of),
            len(result.remaining),
            result.stop,
            result.notes,
            is_verified=verified_as is not None,
            side_effects=verified_as or {},
            introduced=introduced_by(result),
            commit_message=commit_message,
        )
        self._record(goal_event(goal), goal.operations, bytes_of(result))
        self.side_effects = dict.fromkeys([*self._baseline, *goal.side_effects], BY_VERIFY)
        if self.run.state == "draft":
            files.sync_folder(self.run.folder)
            self.mark("unfinished")
        return goal

    def record_trial(self, result: ChangeSet) -> Contents:
        operations = operations_of(result, self._mode_of)
        self._record(trial_event(operations), operations, bytes_of(result))
        return contents_after(operations)

    def record_verification(self, tried: str, outcome: VerifyResult) -> None:
        self._log_evidence({"event": "verdict", "tried": tried, **outcome._asdict()})

    def record_commit(self, commit: str) -> None:
        self.commit = commit
        self._log_evidence({"event": "committed", "commit": commit})

    def record_passed_over(self) -> None:
        self._log_evidence({"event": "passed-over"})

    @contextlib.contextmanager
    def adopting(self, by: str) -> Iterator[dict[str, Version | None]]:
        """What changes in the work tree during the block belongs to the run. Afterwards the result holds it."""
        self._backup = self._backup or Backup(self.location)
        self._backup.refresh()
        changed: dict[str, Version | None] = {}
        with heartbeat.beating(self.run.folder, by):
            try:
                yield changed
            finally:
                originals = self._backup.originals()
                changed.update(self._adopt(by, {*originals, *self.ledger.current} - self._left_alone, originals))
                if self.run.state == "draft":
                    self._baseline = changed

    def adopt_after_kill(self) -> None:
        """If the run died under a command, adopt what that did to the run's own files. Others' old bytes are lost."""
        if command := heartbeat.cut_short(self.run.folder):
            edited = [path for path in self.edited_files() if tree.changed_at(self.location, path) <= command.until]
            self._adopt(command.by, edited, {})

    def _adopt(self, by: str, paths: Iterable[str], originals: Mapping[str, File | None]) -> Contents:
        earlier = {path: version_of(file) for path, file in originals.items()} | self.ledger.current
        on_disk = tree.versions_on_disk(self.location, paths)
        now = {
            path: tree.read(self.location, path) for path in sorted(on_disk) if _differ(earlier[path], on_disk[path])
        }
        adoption = Adoption(by, {path: earlier[path] for path in now}, {path: version_of(now[path]) for path in now})
        if now:
            contents = [file.data for path in now for file in (originals.get(path), now[path]) if file]
            self._record({"event": "adopted", **adoption._asdict()}, adoption, contents)
            self.ledger.current |= adoption.after
            self.side_effects |= dict.fromkeys(adoption.after, by)
        return adoption.after

    def edited_files(self) -> list[str]:
        """Look at the disk again. Returns the files that hold something that the run neither found nor made."""
        return self.ledger.recognise(tree.versions_on_disk(self.location, self.ledger.before))

    def leave_alone(self, paths: Collection[str]) -> None:
        self._left_alone.update(paths)
        self.ledger.forget(paths)

    def sweep(self) -> None:
        tree.sweep(self.location, self.ledger.before)

    def put(self, contents: Contents) -> None:
        """Give these paths these contents, in this order, and the run's other paths what the plan started from."""
        others = {path: self._start_of(path) for path in reversed(self.ledger.before) if path not in contents}
        wanted = {path: version for path, version in {**others, **contents}.items() if path in self.ledger.current}
        changing = {path: version for path, version in wanted.items() if version != self.ledger.current[path]}
        if changing:
            self._keep_displaced(changing)
            tree.write_all(self.location, self._writes(changing), self._folders, self._checkpoint)
        tree.remove_empty_folders(self.location, self._folders_to_go(wanted))

    def restore(self) -> None:
        """Make every path as it was before the run."""
        self._baseline, self.side_effects = {}, {}
        self.put({})

    def mark(self, state: store.State) -> None:
        self.run = store.moved_to(self.run, state)

    def close(self, state: store.State) -> None:
        if state == "finished":
            self._log({"event": "finished"}, durable=True)
        self.mark(state)
        if self._backup:
            self._backup.close()
        with contextlib.suppress(OSError):
            store.prune(self.location)
            displaced.prune(self.location)

    def _start_of(self, path: str) -> Version | None:
        return self._baseline.get(path, self.ledger.before[path])

    def _mode_of(self, path: str) -> int | None:
        if path in self.ledger.before and (start := self._start_of(path)):
            return start.mode
        return tree.mode_on_disk(self.location, path)

    def _writes(self, changing: Contents) -> list[tree.Write]:
        data = self._load(changing.values())
        writes = []
        for path, version in changing.items():
            expected = self.ledger.current[path]
            file = File(data[version.sha256], version.mode) if version else None
            writes.append(tree.Write(path, expected, file, path if expected else self.ledger.other_end.get(path, path)))
        return writes

    def _checkpoint(self, write: tree.Write) -> None:
        version = self.ledger.current[write.path] = version_of(write.file)
        self.has_written = True
        self._log_evidence({"event": "wrote", "path": write.path, "sha256": version.sha256 if version else None})

    def _keep_displaced(self, changing: Contents) -> None:
        for path, wanted in changing.items():
            for version, by in self.ledger.adopted.get(path, {}).items():
                if version and version not in (wanted, self._baseline.get(path)):
                    folder = displaced.folder_for(self.location, self.run.number)
                    displaced.keep(folder, path, self._load([version])[version.sha256])
                    self.displaced[path] = by

    def _folders_to_go(self, wanted: Contents) -> set[str]:
        """If they are empty: those that the run made, and those that it took a file out of."""
        return {
            folder
            for path, version in wanted.items()
            if version is None
            for folder in folders_above(path)
            if path in self.ledger.vacated or self._folders.get(folder) is None
        }

    def _record(self, event: Event, meaning: Sequence[Operation] | Adoption, contents: Iterable[bytes]) -> None:
        paths = meaning.after if isinstance(meaning, Adoption) else contents_after(meaning)
        unseen = {folder for path in paths for folder in folders_above(path)} - self._folders.keys()
        folders = {folder: tree.mode_on_disk(self.location, folder) for folder in sorted(unseen)}
        blobs = append_blobs(self.run.folder, self._blobs, contents)
        self._log({**event, "blobs": blobs, "folders": folders}, durable=True)
        self._blobs |= blobs
        self._folders |= folders
        self.ledger.learn(meaning)

    def _load(self, versions: Iterable[Version | None]) -> dict[str, bytes]:
        return load_blobs(self.run.folder, self._blobs, {version.sha256 for version in versions if version})

    def _log(self, event: Event, durable: bool = False) -> None:
        with files.naming(self.run.folder):
            append_event(self.run.folder, event, durable)

    def _log_evidence(self, event: Event) -> None:
        """Recovery goes by the files' hashes, so it must not fail for lack of room to log."""
        with contextlib.suppress(OSError):
            self._log(event)


def _differ(earlier: Version | None, now: Version | None) -> bool:
    if earlier and earlier.mode is None:  # format 1
        return not same_content(earlier, now)
    return earlier != now
