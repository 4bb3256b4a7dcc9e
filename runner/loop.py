"""The convergence loop: analyse, edit the overlay, check the result, and analyse again until no use is left."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from codemods.analysis import Analysis, Pinned, analyse, merged
from codemods.edits.apply import Applied, apply_fix
from codemods.edits.splicing import History
from codemods.fix import Fix, combined
from codemods.gate.reasons import Reason
from codemods.moving import NeedsFiles
from codemods.postconditions.checks import violations
from codemods.postconditions.claims import Claim, Violation
from codemods.refactorings.planning import Batch
from codemods.rules import Rule
from codemods.sites import Outcome, Policy, Site, review
from discover.errors import BeyondLimit, Refusal
from discover.limits import DEFAULT_PASSES
from discover.model.api_names import ApiName
from discover.resolve.resolver import Resolvers
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Position, Source
from runner import notes
from runner.batching import compatible, moves_definition
from runner.changes import Change, ChangeSet, Choice, Stop
from runner.choices import choices_in
from runner.dependencies import Dependencies
from runner.packs import notices
from runner.refusals import Refusals
from runner.results import changes_between, final_sites, without_unfilled

# What gets a turn when the rules can do no more: a user's codemod, or the answers for a plan's units.
# It returns whether it changed the overlay.
Stage: TypeAlias = Callable[["Migration", Analysis], bool]
# What lays out the changed files in the end: its edits, and notes for the report.
Tidy: TypeAlias = Callable[[Sequence[Change]], tuple[Fix, list[str]]]

_OUT_OF_PASSES = review("the run stopped at --max-passes", "run again")
_NO_EDIT = review("no edit could be found for it", "change it by hand")


class Attempt(NamedTuple):
    applied: Applied
    violations: list[Violation]

    @property
    def rejected(self) -> dict[str, str]:
        """The files that are to blame, each with a reason."""
        return {violation.path: violation.reason for violation in reversed(self.violations)}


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
        self.movable: list[Position] = []  # the sites of a scan that a run would move
        self.choices: list[tuple[int, Choice]] = []
        self.notes: list[str] = []
        self.evidence: dict[Position, str] = {}  # what a stage tried for a site, by where that is on disk
        self.reasons: list[Reason] = []  # what the gate said of a plan's units or a patch
        self.stop: Stop | None = None  # set by a stage that had to give up
        self._say = say
        self._moves = 0  # the passes with a move. Each rule makes one at most, so they need no limit
        self._partial = 0  # the passes in which some rules had to wait for others. One a rule is free
        self._history = History()
        self._pinned: Pinned = {}
        self._unsure: list[Site] = []
        self._made: list[Sequence[str]] = []  # for each new module of a move, its files, which begin empty
        self._moved: list[Claim] = []  # of the definitions that have moved
        self._refusals = Refusals()
        self._dependencies = Dependencies()
        # The caller names sites by where they are on disk, whatever earlier passes have moved.
        self.policy = policy._replace(
            successors={rule.old: rule.new for rule in rules},
            held_site=lambda path, at: policy.held_site(*self.on_disk(path, at)),
            confirmed=lambda path, at: policy.confirmed(*self.on_disk(path, at)),
        )

    def on_disk(self, path: str, offset: int) -> Position:
        """Where a byte of the overlay was when the run began."""
        return self._history.trace(Position(path, offset)).position

    def analyse(self, only: ApiName | None = None) -> Analysis:
        while True:
            try:
                analysis = analyse(self.resolvers, self.rules, self._policy_for, self._pinned, only)
                break
            except BeyondLimit as limit:
                self._give_up(limit)
            except NeedsFiles as needed:
                self._made.append(needed.paths)
                self.resolvers = Resolvers(
                    self.resolvers.snapshot.replacing(Source(path, b"") for path in needed.paths)
                )
        # Later passes see a finished rename as a switch, so only the first word on a rule counts.
        known = {(number, choice.language) for number, choice in self.choices}
        for number, choice in choices_in(analysis, self.rules):
            if (number, choice.language) not in known:
                self.choices.append((number, choice))
                if self._say:
                    self._say(choice)
        return analysis

    def _policy_for(self, old: ApiName) -> Policy:
        def held_site(path: str, at: int) -> Outcome | None:
            return self.policy.held_site(path, at) or self._refusals.of(old, self.on_disk(path, at))

        return self.policy._replace(held_site=held_site) if self._refusals.concern(old) else self.policy

    def _give_up(self, limit: BeyondLimit) -> None:
        source = self.resolvers.snapshot.source(limit.path)
        if source is None or source.problem:
            raise Refusal(f"{limit.path or 'A file'} cannot be analysed: {limit}. Leave it out with .gitignore.")
        self.resolvers = Resolvers(self.resolvers.snapshot.giving_up_on(limit.path, str(limit)))

    def attempt(self, fix: Fix, claims: Sequence[Claim] = ()) -> Attempt | None:
        """Apply the fix to a copy of the overlay, and check it. None if a file proved to be beyond a limit."""
        try:
            applied = apply_fix(self.resolvers, fix)
            return Attempt(applied, violations(applied, claims))
        except BeyondLimit as limit:
            self._give_up(limit)
            return None

    def accept(self, attempt: Attempt, sites: Sequence[Site]) -> None:
        """Make an attempt the overlay. `sites` are the ones that it migrated, as the last analysis had them."""
        assert not attempt.violations
        self.migrated += map(self._as_on_disk, sites)
        self._advance(attempt.applied)
        self._refusals = Refusals()  # they were about the code as it stood, and a second run would not know them

    def _advance(self, applied: Applied) -> None:
        self.resolvers = applied.after
        self._history = self._history.then(applied.history)

    def _as_on_disk(self, site: Site) -> Site:
        path, origin = self.on_disk(site.path, site.start)
        source = self.start.source(path)
        line, column = source.position(origin) if source else (site.line, site.column)
        return site._replace(path=path, origin=origin, line=line, column=column)

    def converge(
        self, max_passes: int = DEFAULT_PASSES, stages: Sequence[Stage] = (), tidy: Tidy | None = None
    ) -> ChangeSet:
        analysis, stop = self._passes(max_passes, stages)
        if len(self._moved) > 1 and self._restore_privacy():
            analysis = self.analyse()
        if tidy:
            fix, said = tidy(self._changes())
            self.notes += said
            if fix.edits:  # they change the layout alone, so the refusals still hold
                self._advance(apply_fix(self.resolvers, fix))
                analysis = self.analyse()
        return self._result(analysis, stop)

    def _restore_privacy(self) -> bool:
        from codemods.refactorings.moving.privacy import without_needless_exports

        fix = without_needless_exports(Resolvers(self.start), self.resolvers, self._moved)
        attempt = self.attempt(fix) if fix.paths else None
        if attempt is None or attempt.violations:
            return False
        self._advance(attempt.applied)
        return True

    def _passes(self, max_passes: int, stages: Sequence[Stage]) -> tuple[Analysis, Stop]:
        while True:
            analysis = self.analyse()
            batches = compatible(analysis.with_edits)
            if self.passes - self._moves - self._partial >= max_passes:
                return analysis, "max-passes" if batches else "no-progress"
            if batches:
                self._apply(batches)
                self._make_further_moves(analysis, batches)
            elif self._refusals.cycles and not self._refusals.await_a_word:
                self._move_together(self._refusals.cycles)
            elif any(stage(self, analysis) for stage in stages):
                self.passes += 1
                if all(choice.mode == "rename" for _, choice in self.choices):
                    # All that is left of OLD is this run's own alias, which can go with its last use.
                    self.policy = self.policy._replace(remove_old=True)
            else:
                return analysis, "no-progress"

    def _make_further_moves(self, analysis: Analysis, tried: list[Batch]) -> None:
        """Moves that share a file take a pass each, and planning all of them for each would take quadratic time."""
        moves_files = bool(tried[0].fix.renamed)
        others = (batch for batch in analysis.batches if all(batch is not own for own in tried))
        for move in [batch for batch in others if (batch.fix.renamed if moves_files else moves_definition(batch))]:
            planned = self.analyse(only=self.rules[move.sites[0].rule].old)
            if batches := compatible(planned.with_edits):
                self._apply(batches)

    def _move_together(self, refused: Mapping[ApiName, Refusal]) -> None:
        """Definitions that need each other make a cycle only until the last of them has moved."""
        from codemods.postconditions import loading

        refusal, start = next(iter(refused.values())), self.resolvers
        claims: list[Claim] = []
        self._refusals = Refusals()
        for old in refused if len(refused) > 1 else ():
            batches = self.analyse(only=old).with_edits
            own = [batch.claim for batch in batches if batch.claim]
            attempt = self.attempt(combined(batch.fix for batch in batches), own) if own else None
            if attempt is None or not all(violation.refuses for violation in attempt.violations):
                raise refusal
            self._record(attempt._replace(violations=[]), batches)
            claims += own
        if not claims or any(loading.fails_anew(start, self.resolvers, claim) for claim in claims):
            raise refusal

    def _apply(self, batches: list[Batch], is_part: bool = False) -> None:
        """Make the pass; or else note which parts have to stay, so that the next analysis plans without them."""
        claims = [batch.claim for batch in batches if batch.claim]
        attempt = self.attempt(combined(batch.fix for batch in batches), claims)
        if attempt is None:
            return
        if not attempt.violations:
            self._record(attempt, batches)
            self._partial = min(self._partial + is_part, len(self.rules))
            return
        suspects = [batch for batch in batches if not batch.fix.paths.isdisjoint(attempt.rejected)] or batches
        if any(violation.refuses for violation in attempt.violations):
            suspects = batches  # a cycle is blamed on whichever of its files loads last
        if len(suspects) > 1:  # perhaps they only got in each other's way
            # A member goes first: another rule may give its receiver another type.
            suspects = sorted(suspects, key=lambda batch: not (batch.rule and batch.rule.target.is_member))
            postponed = {id(batch) for batch in suspects[len(suspects) // 2 :]}
            self._apply([batch for batch in batches if id(batch) not in postponed], is_part=True)
            return
        sites = suspects[0].sites
        self._refusals.add(self.rules[sites[0].rule].old, attempt.violations, sites, self.on_disk)

    def _record(self, attempt: Attempt, batches: list[Batch]) -> None:
        sites = [site for batch in batches for site in batch.sites]
        # A sure use that waits for another is judged anew by each pass.
        sure = {site.position for batch in batches for use, site in batch.uses if use.doubt is None}
        self._unsure += (
            self._as_on_disk(site) for site in sites if site.action == "review" and site.position not in sure
        )
        for batch in (batch for batch in batches if batch.uses):
            self._dependencies.note(self.resolvers[batch.language], batch.uses)
        said = notes.on_pass(batches, attempt.applied)
        self.notes += [note for note in said if note not in self.notes]
        self.accept(attempt, [site for site in sites if site.status == "migrated"])
        self._moves += any(batch.fix.renamed or moves_definition(batch) for batch in batches)
        self._moved += (batch.claim for batch in batches if batch.claim and moves_definition(batch))
        if moves := dict(batches[0].fix.renamed):
            self._pinned = {key: [target.moved(moves) for target in own] for key, own in self._pinned.items()}
        self.passes += 1

    def _result(self, analysis: Analysis, stop: Stop) -> ChangeSet:
        """What the last, fresh analysis found is what is left."""
        unfinished = _OUT_OF_PASSES if stop == "max-passes" else _NO_EDIT
        left = [(self.on_disk(site.path, site.start), site) for site in self._sites(analysis)]
        sites = final_sites(self.migrated, left, self._unsure, self.evidence, unfinished)
        self.notes += [*self._refusals.unmentioned(sites), *notes.on_unlisted(analysis.batches, sites, self.policy)]
        self.notes += notes.on_passed_over(sites)
        return self._change_set(sites, self.stop or stop)

    def scan(self) -> ChangeSet:
        """The sites as they are, with every use that a run would move counted as remaining."""
        sites = self._sites(self.analyse())
        self.movable = [site.position for site in sites if site.status == "migrated"]
        pending = [site._replace(status="remaining", owner="") if site.status == "migrated" else site for site in sites]
        return self._change_set(pending, "no-progress")

    def _sites(self, analysis: Analysis) -> list[Site]:
        sites = merged(site for batch in analysis.batches for site in batch.sites)
        return [site._replace(origin=self.on_disk(site.path, site.start).offset) for site in sites]

    def _changes(self) -> tuple[Change, ...]:
        end = without_unfilled(self.resolvers.snapshot, self._made)
        return changes_between(self.start, end, self._history, self._dependencies)

    def _change_set(self, sites: list[Site], stop: Stop) -> ChangeSet:
        """`stop` is the reason to give if a use remains."""
        if not any(site.status == "remaining" for site in sites):
            stop = "converged"
        choices = tuple(choice for _, choice in self.choices)
        return ChangeSet(
            self.rules,
            choices,
            self._changes(),
            tuple(sites),
            self.passes,
            stop,
            (*self.notes, *notes.on_repository(self.start.repository, self.policy), *notices(self.rules)),
            reasons=tuple(self.reasons),
        )
