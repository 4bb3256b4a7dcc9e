"""The convergence loop: scan, edit the overlay, and scan again until no use is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from codemods.applying import Applied, apply_fix
from codemods.edits import Rendered
from codemods.importer import Fix, combined
from codemods.rules import Rule
from codemods.sites import Policy, Site, review
from codemods.survey import Batch, Pinned, Survey, merged, survey
from discover.errors import BeyondLimit, Refusal
from discover.limits import DEFAULT_PASSES
from discover.resolver import Resolvers
from discover.snapshot import Snapshot
from runner.changes import Change, ChangeSet, Choice, Stop
from runner.choices import choices_in
from runner.dependencies import Dependencies

_OUT_OF_PASSES = review("the run stopped at --max-passes", "run again")
_NO_EDIT = review("no edit could be found for it", "change it by hand")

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
        self.choices: list[tuple[int, Choice]] = []
        self.notes: list[str] = []
        self.evidence: dict[tuple[str, int], str] = {}  # what a stage tried for a site, by (path, origin)
        self.stop: Stop | None = None  # set by a stage that had to give up
        self._say = say
        self._held_files = dict(policy.held_files)
        self._history: list[dict[str, Rendered]] = []
        self._pinned: Pinned = {}
        self._unsure: dict[tuple[str, int], Site] = {}
        self._dependencies = Dependencies()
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

    def survey(self) -> Survey:
        while True:
            try:
                found = survey(self.resolvers, self.rules, self.policy, self._pinned)
                break
            except BeyondLimit as limit:
                self._give_up(limit)
        # Later passes see a finished rename as a switch, so only the first word on a rule counts.
        known = {(number, choice.language) for number, choice in self.choices}
        for number, choice in choices_in(found, self.rules):
            if (number, choice.language) not in known:
                self.choices.append((number, choice))
                if self._say:
                    self._say(choice)
        return found

    def _give_up(self, limit: BeyondLimit) -> None:
        source = self.resolvers.snapshot.source(limit.path)
        if source is None or source.problem:
            raise Refusal(f"{limit.path or 'A file'} cannot be analysed: {limit}. Leave it out with .gitignore.")
        self.resolvers = Resolvers(self.resolvers.snapshot.giving_up_on(limit.path, str(limit)))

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
                if all(choice.mode == "rename" for _, choice in self.choices):
                    # All that is left of OLD is this run's own alias, which can go with its last use.
                    self.policy = self.policy._replace(remove_old=True)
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
            self._held_files[path] = review(f"the edit was not made, because {reason}", "change it by hand")
        if not applied.rejected:
            for batch in batches:
                unsure = (self._on_disk(site) for site in batch.sites if site.action == "review")
                self._unsure |= {(site.path, site.origin): site for site in unsure}
                if batch.planned:
                    self._dependencies.note(self.resolvers[batch.language], batch.planned)
            self.accept(applied, [site for batch in batches for site in batch.sites if site.status == "migrated"])
        return not applied.rejected

    def _result(self, found: Survey, stop: Stop) -> ChangeSet:
        """What the last, fresh scan found is what is left."""
        unfinished = _OUT_OF_PASSES if stop == "max-passes" else _NO_EDIT
        done = {(site.path, site.origin) for site in self.migrated}
        sites = list(self.migrated)
        for site in self._sites(found):
            if site.status == "migrated":
                site = site._replace(status="remaining", owner="", reason=unfinished.reason, advice=unfinished.advice)
            if site.status == "remaining" and (evidence := self.evidence.get((site.path, site.origin))):
                site = site._replace(reason=f"{site.reason}; {evidence}")
            if site.status in ("remaining", "kept") or (site.path, site.origin) not in done:
                sites.append(site)
        # An edit can hide why a site was unsure, without making it any surer.
        settled = {(site.path, site.origin) for site in sites if site.status != "unrelated"}
        rewritten = {site.path for site in self.migrated if site.owner not in ("rename", "template")}
        lost = {key: site for key, site in self._unsure.items() if key not in settled and site.path not in rewritten}
        sites = [*(site for site in sites if (site.path, site.origin) not in lost), *lost.values()]
        sites.sort(key=lambda site: (site.path, site.origin, site.line, site.column))
        return self._change_set(sites, self.stop or stop)

    def scan(self) -> ChangeSet:
        """The sites as they are, with every use that a run would move counted as remaining."""
        sites = self._sites(self.survey())
        pending = [site._replace(status="remaining", owner="") if site.status == "migrated" else site for site in sites]
        return self._change_set(pending, "no-progress")

    def _sites(self, found: Survey) -> list[Site]:
        sites = merged(site for batch in found.batches for site in batch.sites)
        return [site._replace(origin=self.origin(site.path, site.start)) for site in sites]

    def _change_set(self, sites: list[Site], stop: Stop) -> ChangeSet:
        """`stop` is the reason to give if a use remains."""
        contents = {
            path: (before.raw, after.raw)
            for path, after in sorted(self.resolvers.snapshot.overlay.items())
            if (before := self.start.source(path)) and before.raw != after.raw
        }
        changes = tuple(Change(path, *contents[path], self._dependencies.of(path, contents)) for path in contents)
        nested = filter(self.policy.in_scope, self.start.repository.listing.nested)
        notes = (
            *self.notes,
            *(f"{path} is a submodule or a repository of its own, and was left alone" for path in nested),
        )
        stop = stop if any(site.status == "remaining" for site in sites) else "converged"
        choices = tuple(choice for _, choice in self.choices)
        return ChangeSet(self.rules, choices, changes, tuple(sites), self.passes, stop, notes)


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
