"""The convergence loop: scan, edit the overlay, and scan again until no use is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from codemods.applying import Applied, apply_fix
from codemods.edits import Rendered
from codemods.importer import Fix, combined
from codemods.moves import Move
from codemods.rules import Rule
from codemods.sites import Outcome, Policy, Site, review
from codemods.survey import Batch, Pinned, Survey, merged, survey
from discover.errors import BeyondLimit, Refusal
from discover.limits import DEFAULT_PASSES
from discover.resolver import Resolvers
from discover.snapshot import Snapshot
from runner.changes import Change, ChangeSet, Choice, Stop

# What gets a turn when the rules can do no more: a user's codemod, or the answers for a plan's units.
# It returns whether it changed the overlay.
Stage: TypeAlias = Callable[["Migration", Survey], bool]


class Migration:
    """One run's overlay, and the record of how it came about. Nothing here touches the disk."""

    def __init__(
        self, snapshot: Snapshot, rules: Sequence[Rule], policy: Policy, say: Callable[[Choice], None] | None = None
    ) -> None:
        self.start = snapshot
        self.rules = tuple(rules)
        self.resolvers = Resolvers(snapshot)
        self.passes = 0
        self.migrated: list[Site] = []
        self.choices: dict[tuple[int, str, str], Choice] = {}
        self.notes: list[str] = []
        self.evidence: dict[tuple[str, int], str] = {}  # what a stage tried for a site, by (path, origin)
        self.stop: Stop | None = None  # set by a stage that had to give up
        self._say = say
        self._held_files = dict(policy.held_files)
        self._history: list[dict[str, Rendered]] = []
        self._pinned: Pinned = {}
        self._reads: dict[str, set[str]] = {}
        self._depth: dict[str, int] = {}  # how many places lie between a file and the definition
        # The caller names sites by where they are on disk, whatever earlier passes have moved.
        self.policy = policy._replace(
            held_files=self._held_files,
            held_site=lambda path, at: policy.held_site(path, self.origin(path, at)),
            confirmed=lambda path, at: policy.confirmed(path, self.origin(path, at)),
        )

    def origin(self, path: str, offset: int) -> int:
        """Where a byte of the overlay was when the run began."""
        for edits in reversed(self._history):
            offset = edits[path].origin(offset)[0] if path in edits else offset
        return offset

    def hold_file(self, path: str, outcome: Outcome) -> None:
        self._held_files[path] = outcome

    def survey(self) -> Survey:
        while True:
            try:
                found = survey(self.resolvers, self.rules, self.policy, self._pinned)
                break
            except BeyondLimit as limit:
                self._give_up(limit)
        for batch in found.batches:
            if batch.planned and batch.sites:
                self._announce(batch.planned.move)
            elif batch.language and batch.sites:
                rule = self.rules[batch.sites[0].rule]
                choice = Choice(
                    self.resolvers[batch.language].language.TITLE,
                    "switch" if rule.new else "ban",
                    rule.old_text,
                    rule.new_text or "",
                )
                self._record((batch.sites[0].rule, batch.language, ""), choice)
        return found

    def _give_up(self, limit: BeyondLimit) -> None:
        source = self.resolvers.snapshot.source(limit.path)
        if source is None or source.problem:
            raise Refusal(f"{limit.path or 'A file'} cannot be analysed: {limit}. Leave it out with .gitignore.")
        self.resolvers = Resolvers(self.resolvers.snapshot.giving_up_on(limit.path, str(limit)))

    def _announce(self, move: Move) -> None:
        resolver, first = self.resolvers[move.language], move.variants[0]
        if any(key[:2] == (first.number, move.language) for key in self.choices) and self.passes:
            return
        old = ", ".join(map(resolver.describe, move.target.roots))
        new = (
            first.rule.new_text or ""
            if move.new is None
            else move.new.name
            if move.mode == "rename"
            else resolver.describe(move.new)
        )
        inferred = first.rule.template is not None and first.rule.template.inferred
        template = f"{first.rule.old_text} -> {first.rule.new_text}" if inferred else ""
        self._record(
            (first.number, move.language, old),
            Choice(resolver.language.TITLE, move.mode, old, new, template, move.warning),
        )

    def _record(self, key: tuple[int, str, str], choice: Choice) -> None:
        if key not in self.choices:
            self.choices[key] = choice
            if self._say:
                self._say(choice)

    def attempt(self, fix: Fix) -> Applied | None:
        """Apply the fix to a copy of the overlay. None if a file proved to be beyond a limit."""
        try:
            return apply_fix(self.resolvers, fix)
        except BeyondLimit as limit:
            self._give_up(limit)
            return None

    def accept(self, applied: Applied, sites: Sequence[Site]) -> None:
        """Make an attempt the overlay. `sites` are the ones that it migrated, as the last survey had them."""
        self.migrated += [self._on_disk(site) for site in sites]
        self.resolvers = applied.resolvers
        self._history += applied.history

    def _on_disk(self, site: Site) -> Site:
        origin, source = self.origin(site.path, site.start), self.start.source(site.path)
        if (origin == site.start and not self._history) or source is None:
            return site._replace(origin=origin)
        line, column = source.position(origin)
        return site._replace(origin=origin, line=line, column=column)

    def converge(self, max_passes: int = DEFAULT_PASSES, stages: Sequence[Stage] = ()) -> ChangeSet:
        while True:
            found = self.survey()
            batches = _compatible(
                [batch for batch in found.batches if batch.fix.edits or batch.fix.wants or batch.fix.drops]
            )
            if self.passes >= max_passes:
                return self._result(found, "max-passes" if batches else "no-progress")
            if batches:
                self.passes += self._apply(batches)
            elif any(stage(self, found) for stage in stages):
                self.passes += 1
            else:
                return self._result(found, "no-progress")

    def _apply(self, batches: list[Batch]) -> bool:
        applied = self.attempt(combined(*(batch.fix for batch in batches)))
        if applied is not None and applied.rejected and len(batches) > 1:  # perhaps they only got in each other's way
            batches = batches[:1]
            applied = self.attempt(batches[0].fix)
        if applied is None:
            return False
        for path, reason in applied.rejected.items():
            if path in self._held_files:
                raise Refusal(f"{path} cannot be edited safely: {reason}. Leave it out with --exclude.")
            self.hold_file(path, review(f"the edit was not made, because {reason}", "change it by hand"))
        if not applied.rejected:
            self._note_reads(batches)
            self.accept(applied, [site for batch in batches for site in batch.sites if site.status == "migrated"])
        return not applied.rejected

    def _result(self, found: Survey, stop: Stop) -> ChangeSet:
        """What the last, fresh scan found is what is left."""
        unfinished = (
            ("the run stopped at --max-passes", "run again")
            if stop == "max-passes"
            else ("no edit could be found for it", "change it by hand")
        )
        done = {(site.path, site.origin) for site in self.migrated}
        left = []
        for site in merged(site for batch in found.batches for site in batch.sites):
            site = site._replace(origin=self.origin(site.path, site.start))
            if site.status == "migrated":
                site = site._replace(status="remaining", owner="", reason=unfinished[0], advice=unfinished[1])
            if site.status == "remaining" and (evidence := self.evidence.get((site.path, site.origin))):
                site = site._replace(reason=f"{site.reason}; {evidence}")
            if site.status == "remaining" or (site.path, site.origin) not in done or site.status == "kept":
                left.append(site)
        sites = sorted([*self.migrated, *left], key=lambda site: (site.path, site.origin, site.line, site.column))
        changes = [
            Change(path, before.raw, after.raw)
            for path, after in sorted(self.resolvers.snapshot.overlay.items())
            if (before := self.start.source(path)) and before.raw != after.raw
        ]
        has_remaining = any(site.status == "remaining" for site in sites)
        stop = (self.stop or stop) if has_remaining else "converged"
        return ChangeSet(
            self.rules,
            tuple(self.choices.values()),
            self._with_dependencies(changes),
            tuple(sites),
            self.passes,
            stop,
            (*self.notes, *self._unseen()),
        )

    def _with_dependencies(self, changes: list[Change]) -> tuple[Change, ...]:
        changed = {change.path for change in changes}

        def sources(path: str) -> tuple[str, ...]:
            # A file depends only on files that are nearer to the definition, which rules out a cycle.
            nearer = (
                other
                for other in self._reads.get(path, ())
                if other in changed and self._depth.get(other, 0) < self._depth[path]
            )
            return tuple(sorted(nearer))

        return tuple(change._replace(depends_on=sources(change.path)) for change in changes)

    def _note_reads(self, batches: list[Batch]) -> None:
        for batch in batches:
            for use, site in batch.planned.uses if batch.planned else ():
                if use.reads and site.status == "migrated":
                    depth = len(self.resolvers[batch.language].chain(use.reads)) - (use.reads.module == site.path)
                    self._depth[site.path] = min(depth, self._depth.get(site.path, depth))
                    self._reads.setdefault(site.path, set()).add(use.reads.module)

    def scan(self) -> ChangeSet:
        """The sites as they are, with every use that a run would move counted as remaining."""
        found = self.survey()
        sites = [
            site._replace(status="remaining", owner="", origin=site.start)
            if site.status == "migrated"
            else site._replace(origin=site.start)
            for site in merged(site for batch in found.batches for site in batch.sites)
        ]
        stop: Stop = "no-progress" if any(site.status == "remaining" for site in sites) else "converged"
        return ChangeSet(self.rules, tuple(self.choices.values()), (), tuple(sites), 0, stop, self._unseen())

    def _unseen(self) -> tuple[str, ...]:
        repository = self.start.repository
        nested = [
            f"{path} is a submodule or a repository of its own, and was left alone"
            for path in repository.listing.nested
            if self.policy.in_scope(path)
        ]
        return tuple(nested)


def _compatible(batches: list[Batch]) -> list[Batch]:
    """The batches that can go in one pass. One that binds a name that another binds in the same file waits."""
    chosen: list[Batch] = []
    bound: dict[tuple[str, str], object] = {}
    moved: set[object] = set()
    for batch in batches:
        names: dict[tuple[str, str], object] = {(code.path, want.local): want.what for code, want in batch.fix.wants}
        names |= dict.fromkeys(batch.fix.introduced, id(batch))
        move = batch.planned.move if batch.planned else None
        leads_to_moved = move is not None and any(variant.new in moved for variant in move.variants)
        if not leads_to_moved and all(bound.get(key, meaning) == meaning for key, meaning in names.items()):
            chosen.append(batch)
            bound |= names
            moved |= move.target.symbols if move and move.renames_definitions else set()
    return chosen
