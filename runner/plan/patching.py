"""The stage that takes a patch through the gate. The rules keep out of its files until it has had its turn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from codemods.analysis import Analysis
from codemods.edits.differences import edits_between
from codemods.fix import Edit, Fix
from codemods.gate.judging import Verdict
from codemods.gate.reasons import Reason, listed
from codemods.gate.units import movable_uses
from codemods.sites import Outcome, Policy, kept, needs_refactor
from runner.job import Job
from runner.loop import Migration
from runner.plan.submitting import reject, submit

_WAITING = kept("the patch has yet to be applied to its file")
NOTHING_PASSED = "nothing passed the gate: the patch was rejected as a whole"


def waiting_for(job: Job, texts: Mapping[str, bytes]) -> Job:
    return job._replace(
        policy=job.policy._replace(held_files=dict.fromkeys(texts, _WAITING) | dict(job.policy.held_files))
    )


class Patching:
    def __init__(self, texts: Mapping[str, bytes], allow_restructure: bool) -> None:
        self._texts, self._allow_restructure = texts, allow_restructure
        self._policy: Policy | None = None  # without the hold on the patch's files
        self._is_done = False

    def __call__(self, migration: Migration, analysis: Analysis) -> bool:
        if self._is_done:
            return False
        if self._policy is None:
            held = {path: why for path, why in migration.policy.held_files.items() if why is not _WAITING}
            self._policy = migration.policy = migration.policy._replace(held_files=held)
            if self._rename_first(migration):
                return True
        self._is_done, migration.policy = True, self._policy
        if blamed := sorted(self._texts.keys() & self._policy.held_files):  # by a verification
            self._hold(migration, needs_refactor(f"the patch is left out, since {blamed[0]} has to stay as it is"))
            return True
        verdict = self._submit(migration)
        if verdict.reasons:
            migration.notes.append(NOTHING_PASSED)
            self._hold(migration, needs_refactor(f"the patch was rejected: {listed(verdict.reasons)}"))
        return True

    def _rename_first(self, migration: Migration) -> bool:
        """NEW has to exist before the patch can call it, so a definition is renamed even in one of its files."""
        uses = (use for use in movable_uses(migration.analyse()) if use.site.path in self._texts)
        definitions = {use.site.position for use in uses if use.move and use.found.binds in use.move.renamed}
        held_site = migration.policy.held_site

        def is_held(path: str, at: int) -> bool:
            return path in self._texts and migration.on_disk(path, at) not in definitions

        if definitions:
            migration.policy = migration.policy._replace(
                held_site=lambda path, at: _WAITING if is_held(path, at) else held_site(path, at)
            )
        return bool(definitions)

    def _submit(self, migration: Migration) -> Verdict:
        edits = {path: list(_edits(migration, path, text)) for path, text in self._texts.items()}
        if clashes := [path for path, own in edits.items() if None in own]:
            reasons = tuple(Reason("edits", f"it edits what the rules rename in {path}", path) for path in clashes)
            reject(migration, reasons)
            return Verdict(reasons)
        fix = Fix(tuple(edit for own in edits.values() for edit in own if edit))
        return submit(migration, migration.analyse(), fix, "person", "the patch", (), self._allow_restructure)

    def _hold(self, migration: Migration, outcome: Outcome) -> None:
        """The patch's files stay as they are, so that a corrected patch still fits them."""
        held = dict.fromkeys(self._texts, outcome) | dict(migration.policy.held_files)
        migration.policy = migration.policy._replace(held_files=held)


def _edits(migration: Migration, path: str, text: bytes) -> Iterator[Edit | None]:
    """For the file as the overlay has it. None stands for one that runs into an edit by the rules."""
    start, now = migration.start.source(path), migration.resolvers.snapshot.source(path)
    if start is None or now is None:
        yield None
        return
    made = edits_between(path, start.text, now.text)
    for edit in (edit for edit in edits_between(path, start.text, text) if edit not in made):
        shift = sum(_growth(other) for other in made if other.end <= edit.start)
        is_clear = not any(other.start < edit.end and edit.start < other.end for other in made)
        yield edit._replace(start=edit.start + shift, end=edit.end + shift) if is_clear else None


def _growth(edit: Edit) -> int:
    return sum(len(piece) for piece in edit.pieces) - (edit.end - edit.start)
