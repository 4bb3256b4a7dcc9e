"""From a plan to the job and the stage that carry it out."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.analysis import Analysis
from codemods.gate.units import Unit, with_plain_line_ends
from codemods.gate.verdict import judge, listed
from codemods.sites import kept
from discover.errors import Refusal
from discover.workspace.environment import Types
from runner.job import Job, open_job
from runner.loop import Migration, Stage
from runner.plan.answering import Answering, Settled, line_on_disk, place_of
from runner.plan.document import Blocked, Plan, PlannedUnit
from runner.plan.gate import block_reasons
from runner.plan.making import apart_from, files_with_steps
from runner.planning import Revision
from runner.scope import scope_of

NO_STEP = kept("the plan has no step for its file")


def gated_job(plan: Plan, plan_file: str, paths: Sequence[str], max_passes: int, types: Types) -> Job:
    """The plan's rules, with every file that has no step held. Raises `Blocked`."""
    first, imports = plan.rules[0], [statement for rule in plan.rules for statement in rule.imports]
    try:
        # The config's paths have had their say if the plan records a scope.
        paths = paths or ([] if plan.paths is None else ["."])
        opened = open_job(first.old_text, first.new_text, paths=paths, imports=imports, types=types)
        planned = scope_of(("",) if plan.paths is None else plan.paths, plan.exclude)
        policy = plan.policy._replace(in_scope=lambda path: opened.policy.in_scope(path) and planned(path))
        job = apart_from(opened._replace(rules=plan.rules, policy=policy), plan_file)
        if reasons := block_reasons(job, plan.steps):
            raise Blocked(*reasons)
        unheld = Migration(job.snapshot, job.rules, job.policy).converge(max_passes)
    except Refusal as refusal:
        raise Blocked(str(refusal).rstrip(".")) from None
    held = files_with_steps(unheld, job.policy) - {step.path for step in plan.steps}
    return job._replace(policy=job.policy._replace(held_files=dict.fromkeys(sorted(held), NO_STEP)))


class PlanAnswers:
    """Makes the stage that puts each filled-in unit in its place."""

    def __init__(self, plan: Plan, allow_restructure: bool) -> None:
        self._units = {step.path: step.units for step in plan.steps}
        self._allow_restructure = allow_restructure
        self._used: set[tuple[str, PlannedUnit]] = set()
        self.rejected: dict[str, str] = {}  # by place, in the latest run of the stage

    def __call__(self, revision: Revision) -> Stage:
        self._used, self.rejected = set(), {}
        answering = Answering(self._answer, self._witness)

        def stage(migration: Migration, analysis: Analysis) -> bool:
            has_changed = answering(migration, analysis)
            if not has_changed:
                self._note_unused(migration)
            return has_changed

        return stage

    def _answer(self, migration: Migration, units: Sequence[Unit]) -> list[Settled]:
        return [self._settled(migration, unit) for unit in units]

    def _settled(self, migration: Migration, unit: Unit) -> Settled:
        planned, after = self._filled_in(migration, unit)
        if planned is None:
            return Settled()
        self._used.add((unit.file.path, planned))
        verdict = judge(migration.resolvers, unit, after, planned.imports, self._allow_restructure)
        if verdict.problems:
            return Settled(evidence=f"the plan's `after` was rejected: {listed(verdict.problems)}")
        return Settled(verdict, owner=planned.owner)

    def _filled_in(self, migration: Migration, unit: Unit) -> tuple[PlannedUnit | None, str]:
        """The plan's entry for the unit, and the whole unit as that entry would have it."""
        path, start = unit.place
        first = line_on_disk(migration, unit)
        end = migration.on_disk(path, start + unit.node.end_byte - unit.node.start_byte).offset
        source = migration.start.source(path) or unit.file.source
        on_disk = source.text[migration.on_disk(path, start).offset : end].decode(errors="replace")
        spellings = (_trimmed(unit.text), _trimmed(on_disk))
        is_unique = source.text.count(on_disk.encode()) == 1
        for planned in self._units.get(path, ()):
            if planned.after is None or not (is_unique or first <= planned.line <= source.position(end)[0]):
                continue
            if _trimmed(planned.before) in spellings:
                return planned, planned.after
            # Another program may draw the unit smaller, without its decorators or its `export`.
            inner = with_plain_line_ends(planned.before).rstrip()
            if unit.text.count(inner) == 1 and first <= planned.line <= source.position(end)[0]:
                return planned, unit.text.replace(inner, planned.after.rstrip())
        return None, ""

    def _witness(self, migration: Migration, unit: Unit, settled: Settled) -> None:
        self.rejected.pop(place_of(migration, unit), None)
        if settled.evidence:
            self.rejected[place_of(migration, unit)] = settled.evidence

    def _note_unused(self, migration: Migration) -> None:
        for path, units in self._units.items():
            for planned in units:
                if (
                    planned.after is not None
                    and (path, planned) not in self._used
                    and path not in migration.policy.held_files
                ):
                    reason = "the plan's `after` was not used, because its `before` is not the text of an open unit"
                    self.rejected[f"{path}:{planned.line}"] = reason
                    migration.notes.append(f"{path}:{planned.line}: {reason}")


def _trimmed(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]
