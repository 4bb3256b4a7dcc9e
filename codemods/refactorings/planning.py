"""The steps that the refactorings share: decide which uses stay, fix the others, and say what became of each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from codemods import receivers
from codemods.fix import Fix, HeldUp, Unfixable, combined
from codemods.imports.fixes import plain_fix
from codemods.imports.liveness import Liveness
from codemods.imports.plan import ImportPlan
from codemods.imports.rewriter import Rewriter
from codemods.postconditions.claims import Claim
from codemods.refactorings.ties import Tie, catches_any, ties
from codemods.resolved import ResolvedRule
from codemods.sites import NEEDED, Outcome, Policy, Site, needs_refactor, renamed, site_at, waiting
from codemods.skips import DEFINITION, SkipReason, by_policy, is_inner
from codemods.templates import is_statement
from discover.errors import blaming
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Doubt, Role
from discover.resolve.fields import is_field
from discover.resolve.libraries import is_read
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

if TYPE_CHECKING:
    from codemods.calls.rewrite import Rewrite

_BYPASSED = Doubt(Cause.CONVENTION, "it stands in for calls that the rule takes elsewhere", is_shared=True)


class Task(NamedTuple):
    """What a refactoring is given."""

    resolver: Resolver
    rule: ResolvedRule
    findings: Sequence[Finding]  # the uses, and what may be one
    policy: Policy
    is_blind: bool  # the name also stands in code that no resolver can read, such as a library's consumers


class Batch(NamedTuple):
    """What one rule does in one language. It is applied whole, in this pass or a later one."""

    language: str
    sites: list[Site]
    fix: Fix
    claim: Claim | None = None
    rule: ResolvedRule | None = None  # None for a whole module, and for mentions
    uses: Sequence[tuple[Finding, Site]] = ()
    unread: Sequence[Symbol] = ()  # imports move to these modules, which cannot be read
    mode: str = ""  # for a whole module, if it is neither a switch nor a ban
    unlisted: Collection[str] = ()  # the files that spell the name, cannot get at OLD, and have no sites

    def has_unchecked_calls(self, resolver: Resolver) -> bool:
        """Whether calls move to a NEW whose signature cannot be read."""
        is_unread = self.claim is not None and not all(
            new.is_editable or is_read(resolver, new) for new in self.claim.named
        )
        moves_calls = any(site.status == "migrated" and use.role is Role.CALL for use, site in self.uses)
        return bool(self.unread) or (is_unread and moves_calls)

    def missing_modules(self, resolver: Resolver) -> list[str]:
        """Those that the result imports, and that are neither installed nor among the project's dependencies."""
        named = (new.whole_module for new in (self.claim.named if self.claim else ()) if not new.is_global)
        is_switch = self.rule is not None and self.rule.mode == "switch" and not self.rule.target.is_member
        unread = (new for new in named if is_switch and new.is_outside and not resolver.installed(new.child("any")))
        modules = (*self.unread, *unread)
        return [module.module for module in modules if resolver.language.is_undeclared(resolver.project, module)]


class Refactoring(NamedTuple):
    rule: ResolvedRule
    plan: Callable[[Task], Batch]


class Use(NamedTuple):
    """A finding, with what has been decided about it so far."""

    finding: Finding
    skip: Outcome | None = None  # why it stays
    matched: Rewrite | None = None  # the template that rewrites it
    fix: Fix | None = None  # None in the end, if it stays for the sake of another use


Uses: TypeAlias = list[Use]
Fixer: TypeAlias = Callable[[Rewriter, Finding], Fix | None]


def skipping(uses: Iterable[Use | Finding], *reasons: SkipReason) -> Uses:
    """Give each use that may still move the first reason to stay that applies to it."""

    def decided(use: Use) -> Use:
        if use.skip:
            return use
        with blaming(use.finding.occurrence.file.path):
            return use._replace(skip=next(filter(None, (reason(use.finding) for reason in reasons)), None))

    return [decided(use if isinstance(use, Use) else Use(use)) for use in uses]


def with_templates(task: Task, uses: Uses) -> Uses:
    """Give each use its template, and skip those that neither a template nor a new name can rewrite."""
    if all(use.skip for use in uses) and not task.rule.keeps_head:
        return uses
    from codemods.calls.selection import Selection, Unsure

    selection = Selection(task.resolver, task.rule, task.policy.refactor_all)
    selection.ask_checker([use.finding for use in uses if not use.skip])

    def decided(use: Use) -> Use:
        # Where only some calls are retired, even a use that stays may turn out to be none of them.
        if use.skip and not task.rule.keeps_head:
            return use
        with blaming(use.finding.occurrence.file.path):
            result = selection.judge(use.finding)
        if isinstance(result, Unsure):
            use, result = _in_doubt(task, use, result.doubt), result.if_they_do
        if not isinstance(result, Outcome):
            return use._replace(matched=result)
        return use._replace(skip=result) if use.skip is None or result.status == "unrelated" else use

    return _with_bypassed_doubles(task, [decided(use) for use in uses])


def _with_bypassed_doubles(task: Task, uses: Uses) -> Uses:
    """A double has no pattern's shape, and would yet miss the calls that leave OLD."""
    matched = (use for use in uses if use.matched and not use.skip and not use.matched.variant.rule.pack)
    leaving = [use.finding for use in matched if use.matched and not task.rule.within_old(use.matched.variant.new)]

    def decided(use: Use) -> Use:
        if not (_is_unrelated(use) and catches_any(task.resolver, task.rule, use.finding, leaving)):
            return use
        doubted = _in_doubt(task, Use(use.finding), _BYPASSED)
        return doubted._replace(skip=doubted.skip or needs_refactor(_BYPASSED.reason))

    return list(map(decided, uses))


def _in_doubt(task: Task, use: Use, doubt: Doubt) -> Use:
    """The user's word on its receiver or its place counts for this doubt too."""
    finding = use.finding.doubted(doubt)
    judged = receivers.decided(finding, [variant.rule for variant in task.rule.variants], task.policy)
    if not judged.may_be_use:
        return Use(finding, Outcome("unrelated", None, judged.reason))
    return Use(judged, use.skip or by_policy(task.resolver, task.policy, [judged])(judged))


def liveness_of(task: Task, uses: Uses) -> Liveness:
    moving = [use.finding for use in uses if use.skip is None]
    definitions = [use.finding for use in uses if use.skip is DEFINITION]
    staying = [use.finding for use in uses if _stays(use) and use.skip is not DEFINITION]
    return Liveness(task.resolver, task.rule, moving, staying, definitions, task.is_blind)


def _stays(use: Use) -> bool:
    return use.skip is not None and not _is_unrelated(use)


def _is_unrelated(use: Use) -> bool:
    return use.skip is not None and use.skip.status == "unrelated"


def with_fixes(task: Task, uses: Uses, fixer: Fixer = plain_fix) -> tuple[Uses, ImportPlan]:
    """Find each use's fix. One that turns out to be stuck changes what its imports keep, so then all start over."""
    tied = ties(
        task.resolver, task.rule, [use.finding for use in uses if not is_inner(use.skip) and not _is_unrelated(use)]
    )
    while True:
        uses = _staying_together(uses, tied)
        rewriter = Rewriter(ImportPlan(liveness_of(task, uses)))
        tried = [use if use.skip else _fixed(rewriter, use, fixer) for use in uses]
        stuck = [new for old, new in zip(uses, tried, strict=True) if new.skip and not old.skip]
        if not stuck:
            return tried, rewriter.plan
        uses = skipping(tried, _reading_stuck_import(stuck))


def _staying_together(uses: Uses, tied: Sequence[Tie]) -> Uses:
    skips = {use.finding.occurrence.position: use.skip for use in uses}
    has_spread = bool(tied)
    while has_spread:
        has_spread = False
        for leaders, followers, outcome_for in tied:
            staying = ((leader, skips[leader.occurrence.position]) for leader in leaders)
            outcome = next(filter(None, (outcome_for(leader, why) for leader, why in staying if why)), None)
            for position in (follower.occurrence.position for follower in followers) if outcome else ():
                if skips[position] is None:
                    skips[position], has_spread = outcome, True
    return [use._replace(skip=skips[use.finding.occurrence.position]) for use in uses]


def _fixed(rewriter: Rewriter, use: Use, fixer: Fixer) -> Use:
    try:
        with blaming(use.finding.occurrence.file.path):
            if use.matched:
                from codemods.calls.filling import template_fix

                return use._replace(fix=template_fix(rewriter, use.finding, use.matched))
            return use._replace(fix=fixer(rewriter, use.finding))
    except HeldUp as reason:
        return use._replace(skip=waiting(str(reason), "settle that use, and run again"))
    except Unfixable as reason:
        return use._replace(skip=needs_refactor(str(reason)))


def _reading_stuck_import(stuck: Uses) -> SkipReason:
    """Where an import is stuck, what reads it in the same file is stuck for the same reason."""
    reasons = {(use.finding.assigned_to, use.finding.occurrence.file): use.skip for use in stuck}
    return lambda finding: reasons.get((finding.reads, finding.occurrence.file)) if finding.reads else None


def batch_of(task: Task, uses: Uses, plan: ImportPlan, extra: Fix | None = None) -> Batch:
    """`extra` is what the refactoring does besides fixing uses."""
    fixes = [use.fix for use in uses if use.fix and not use.skip]
    return reported(task, uses, [_outcome(use, plan) for use in uses], combined([*fixes, extra or Fix()]))


def _outcome(use: Use, plan: ImportPlan) -> Outcome:
    reason, symbol = use.finding.reason, use.finding.symbol
    if use.skip or use.fix is None:
        return use.skip or NEEDED
    if use.matched:
        return Outcome("migrated", "refactor", f"{reason}; rewritten by the template")
    if symbol is not None and not plan.liveness.follows(symbol):
        return renamed(f"{reason}, under a name that stays")
    return renamed(reason)


def reported(task: Task, uses: Uses, outcomes: Sequence[Outcome], fix: Fix) -> Batch:
    sites = [_site(task.rule, use, outcome) for use, outcome in zip(uses, outcomes, strict=True)]
    judged = [(use.finding, site) for use, site in zip(uses, sites, strict=True)]
    return Batch(task.resolver.name, sites, fix, _claim(task, uses, sites), task.rule, judged)


def _site(rule: ResolvedRule, use: Use, outcome: Outcome) -> Site:
    occurrence = use.finding.occurrence
    by_name = (own for own in rule.variants if outcome.status == "migrated" and own.rule.template is None)
    variant = use.matched.variant if use.matched else next(by_name, rule.variants[0])
    source, start = occurrence.file.source, occurrence.span[0]
    return site_at(source, start, occurrence.role.value, outcome, variant.number, receivers.receiver_of(occurrence))


def _claim(task: Task, uses: Uses, sites: Sequence[Site]) -> Claim:
    moved = [use for use, site in zip(uses, sites, strict=True) if site.status == "migrated" and use.fix]
    staying = [use for use, site in zip(uses, sites, strict=True) if site.status in ("remaining", "kept")]
    headless = (use for use in moved if use.matched and use.matched.variant.new is None)
    named: set[Symbol | None] = {use.matched.variant.new if use.matched else task.rule.new for use in moved}
    # A class's new header, or a pack's other name for the same thing, only shows a checker what was true before.
    rules = [variant.rule for variant in task.rule.variants]
    is_same = all(is_statement(rule.new_text or "") or (rule.pack and not task.rule.target.is_member) for rule in rules)
    return Claim(
        language=task.resolver.name,
        moved=[use.finding for use in moved],
        staying=[use.finding for use in staying],
        old=task.rule.target.symbols,
        new=task.rule.arrivals | {old for variant in task.rule.variants if (old := task.rule.within_old(variant.new))},
        named=frozenset(symbol for symbol in named if symbol),
        headless=frozenset(use.finding.occurrence.position for use in headless),
        repointed=frozenset(use.finding.assigned_to for use in moved if use.finding.assigned_to),
        is_blind=task.is_blind,
        is_meant=lambda double: task.policy.takes(double.file.source, double.span[0]),
        keys=_keys(task),
        relocates=task.rule.relocates,
        is_switch=(task.rule.mode == "switch" or not task.rule.target.root.is_editable) and not is_same,
    )


def _keys(task: Task) -> tuple[str, ...]:
    target, new = task.rule.target, task.rule.new_name
    is_renamed = task.rule.mode == "rename" and target.root.is_editable
    return (target.name, new) if new and is_renamed and is_field(task.resolver, target) else ()
