"""From the findings of one move to an outcome for each, and the fixes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods import definitions
from codemods.editor import editor_for
from codemods.holds import DEFINITION, OWN_BODY, Holds
from codemods.importer import Fix, Unreachable, combined
from codemods.links import plain_fix
from codemods.moves import Move
from codemods.offers import Offers
from codemods.rewrite import Rewriter
from codemods.sites import NEEDED, Outcome, Policy, Site, needs_refactor, site_at
from discover.errors import blaming
from discover.resolver import Resolver
from discover.search import Finding, Verdict

if TYPE_CHECKING:
    from codemods.refactor import Matched

_REMOVED = Outcome("migrated", "rename", "removed with the old definition")


class Planned(NamedTuple):
    move: Move
    sites: list[Site]
    fix: Fix
    uses: list[tuple[Finding, Site]]


class _Use:
    """A finding, while its fate is being decided."""

    def __init__(self, finding: Finding, held: Outcome | None) -> None:
        self.finding = finding
        self.held = held  # why it stays
        self.matched: Matched | None = None  # the template that rewrites it
        self.fix: Fix | None = None


def plan_move(resolver: Resolver, move: Move, findings: Sequence[Finding], policy: Policy, blind: bool) -> Planned:
    """`blind`: the name also stands in code that no resolver can read."""
    found = [finding for finding in findings if finding.verdict in (Verdict.USE, Verdict.UNSURE)]
    generated = resolver.snapshot.repository.marked_generated(sorted({one.occurrence.code.path for one in found}))
    holds = Holds(resolver, move, policy, generated)
    uses = [_Use(finding, holds.outcome(finding)) for finding in found]
    blocked = next(filter(None, (holds.blocks_rename(use.finding, use.held) for use in uses if use.held)), None)
    for use in uses:
        use.held = use.held or blocked
    _match_templates(holds, uses)
    offers = _settle(holds, [use for use in uses if not use.held or use.held.status != "unrelated"], blind)
    outcomes = [use.held or _outcome(use, offers) for use in uses]
    moving = [use for use in uses if not use.held]
    aliases = definitions.aliases(offers, [use.finding for use in moving])
    fix = combined(*(use.fix for use in moving if use.fix), aliases)
    is_unused = set(outcomes) <= {DEFINITION, OWN_BODY} and not (blind or move.keeps_head)
    if policy.remove_old and move.mode == "switch" and is_unused and (removal := definitions.removal(holds, found)):
        fix, outcomes = removal, [_REMOVED] * len(uses)
    sites = [_site(use, outcome, move) for use, outcome in zip(uses, outcomes, strict=True)]
    return Planned(move, sites, fix, list(zip(found, sites, strict=True)))


def _site(use: _Use, outcome: Outcome, move: Move) -> Site:
    found, variant = use.finding.occurrence, use.matched.variant if use.matched else move.variants[0]
    return site_at(found.code.source, found.span[0], found.kind, outcome, variant.number)


def _match_templates(holds: Holds, uses: list[_Use]) -> None:
    """Give each use its template, and hold those that neither a template nor a new name can rewrite."""
    move, refactor_all = holds.move, holds.policy.refactor_all
    has_template = any(variant.rule.template for variant in move.variants)
    if not (has_template or refactor_all) and (move.renames_definitions or move.mode == "ban"):
        return
    from codemods.refactor import Refactors

    refactors = Refactors(holds.resolver, move, refactor_all)
    # Where only some calls are retired, even a held use may turn out to be none of them.
    for use in (use for use in uses if not use.held or move.keeps_head):
        with blaming(use.finding.occurrence.code.path):
            result = refactors.judge(use.finding)
        if not isinstance(result, Outcome):
            use.matched = result
        elif not use.held or result.status == "unrelated":
            use.held = result


def _settle(holds: Holds, uses: list[_Use], blind: bool) -> Offers:
    """Find each use's fix. One that turns out to be stuck changes what its imports keep, so then all start over."""
    resolver, move = holds.resolver, holds.move
    editor = editor_for(resolver.name)
    what = editor.importable(resolver, move.new, move.variants[0].rule.new) if move.new else None
    while True:
        moving = [use for use in uses if not use.held]
        held = [(use.finding, use.held) for use in uses if use.held]
        offers = Offers(editor, holds, what, [use.finding for use in moving], held, blind)
        rewriter = Rewriter(editor, offers, what)
        for use in moving:
            try:
                with blaming(use.finding.occurrence.code.path):
                    use.fix = _fix(rewriter, use)
            except Unreachable as reason:
                use.held = needs_refactor(str(reason))
        stuck = [use for use in moving if use.held]
        if not stuck:
            return offers
        # Where an import is stuck, what reads it in the same file is stuck for the same reason.
        imports = {(use.finding.feeds, use.finding.occurrence.code): use.held for use in stuck if use.finding.feeds}
        for use in moving:
            if use.finding.reads and not use.held:
                use.held = imports.get((use.finding.reads, use.finding.occurrence.code))


def _fix(rewriter: Rewriter, use: _Use) -> Fix | None:
    finding = use.finding
    if rewriter.move.mode == "ban":
        serves_held_use = (finding.feeds or finding.binds) in rewriter.offers.needed
        return None if serves_held_use and finding.occurrence.kind != "call" else Fix()
    if use.matched is None:
        return plain_fix(rewriter, finding)
    from codemods.filling import template_fix

    return template_fix(rewriter, finding, use.matched)


def _outcome(use: _Use, offers: Offers) -> Outcome:
    move, reason = offers.move, use.finding.reason
    if use.fix is None:
        return NEEDED
    if move.mode == "ban":
        has_codemod = bool(move.variants[0].rule.codemod)
        return Outcome(
            "remaining", "refactor" if has_codemod else None, reason, move.warning or "it is banned; remove the use"
        )
    if use.matched:
        return Outcome("migrated", "refactor", f"{reason}; rewritten by the template")
    place = use.finding.reads or use.finding.binds
    is_alias = place is not None and not offers.follows(place)
    return Outcome("migrated", "rename", f"{reason}, under a name that stays" if is_alias else reason)
