"""From the findings of one move to an outcome for each, and the fixes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.editor import Editor, editor_for
from codemods.edits import Edit
from codemods.holds import DEFINITION, OWN_BODY, Holds
from codemods.importer import Fix, Unreachable, combined
from codemods.moves import Move
from codemods.offers import Fate, Offers
from codemods.rewrite import Rewriter
from codemods.sites import Outcome, Policy, Site, kept, needs_refactor, site_at
from discover.code import descendants
from discover.errors import blaming
from discover.language import Binding
from discover.resolver import Resolver
from discover.search import Finding, Verdict
from discover.values import PRIVATE

if TYPE_CHECKING:
    from codemods.refactor import Matched, Refactors

NEEDED = kept("a use that stays needs it")


class Planned(NamedTuple):
    move: Move
    sites: list[Site]
    fix: Fix
    uses: list[tuple[Finding, Site]]


def plan_move(resolver: Resolver, move: Move, findings: Sequence[Finding], policy: Policy, blind: bool) -> Planned:
    """`blind`: the name also stands in code that no resolver can read."""
    editor, index = editor_for(resolver.name), move.variants[0].number
    uses = [finding for finding in findings if finding.verdict in (Verdict.USE, Verdict.UNSURE)]
    generated = resolver.snapshot.repository.marked_generated(sorted({use.occurrence.code.path for use in uses}))
    rules = Holds(resolver, move, policy, generated)
    held = {i: outcome for i, use in enumerate(uses) if (outcome := rules.outcome(use))}
    if blocked := rules.blocked_rename(uses, held):
        held = {i: held.get(i, blocked) for i in range(len(uses))}
    refactors, matches = _refactors(resolver, move, policy, uses, held)
    settled = {i: held.pop(i) for i in list(held) if held[i].status == "unrelated"}
    live = [i for i in range(len(uses)) if i not in settled]
    outcomes, fix = _rewrite(
        editor,
        rules,
        [uses[i] for i in live],
        {at: held[i] for at, i in enumerate(live) if i in held},
        {at: matches[i] for at, i in enumerate(live) if i in matches},
        refactors,
        blind,
    )
    by_use = settled | dict(zip(live, outcomes, strict=True))
    if (
        policy.remove_old
        and move.mode == "switch"
        and not (blind or move.keeps_head)
        and set(by_use.values()) <= {DEFINITION, OWN_BODY}
    ):
        if removal := _removal(editor, rules, uses):
            fix, by_use = (
                removal,
                dict.fromkeys(by_use, Outcome("migrated", "rename", "removed with the old definition")),
            )
    pairs = [
        (
            use,
            site_at(
                use.occurrence.code.source,
                use.occurrence.span[0],
                use.occurrence.kind,
                by_use[i],
                matches[i].variant.number if i in matches else index,
            ),
        )
        for i, use in enumerate(uses)
    ]
    return Planned(move, [site for _, site in pairs], fix, pairs)


def _refactors(
    resolver: Resolver, move: Move, policy: Policy, uses: list[Finding], held: dict[int, Outcome]
) -> tuple[Refactors | None, dict[int, Matched]]:
    """Match each use against the templates and signatures, adding to `held` those that no rule can rewrite."""
    has_template = any(variant.rule.template for variant in move.variants)
    if not (has_template or policy.refactor_all) and (move.renames_definitions or move.mode == "ban"):
        return None, {}
    from codemods.refactor import Matched, Refactors

    refactors, matches = Refactors(resolver, move, policy.refactor_all), {}
    for i, use in enumerate(uses):
        with blaming(use.occurrence.code.path):
            result = refactors.judge(use) if i not in held or move.keeps_head else None
        if isinstance(result, Matched) and i not in held:
            matches[i] = result
        elif isinstance(result, Outcome) and (i not in held or result.status == "unrelated"):
            held[i] = result
    return refactors, matches


def _rewrite(
    editor: Editor,
    rules: Holds,
    uses: list[Finding],
    held: dict[int, Outcome],
    matches: dict[int, Matched],
    refactors: Refactors | None,
    blind: bool,
) -> tuple[list[Outcome], Fix]:
    resolver, move = rules.resolver, rules.move
    what = editor.importable(resolver, move.new, move.variants[0].rule.new) if move.new else None
    while True:  # a use that turns out to be stuck changes what its imports have to keep
        offers = Offers(editor, rules, what, uses, held, blind)
        rewriter = Rewriter(editor, offers, what)
        fixes: dict[int, Fix | None] = {}
        stuck: dict[int, Outcome] = {}
        for i, use in enumerate(uses):
            try:
                if i in held:
                    continue
                if move.mode == "ban":
                    fixes[i] = (
                        None if (use.feeds or use.binds) in offers.needed and use.occurrence.kind != "call" else Fix()
                    )
                else:
                    with blaming(use.occurrence.code.path):
                        fixes[i] = (
                            refactors.fix(rewriter, use, matches[i])
                            if refactors and i in matches
                            else rewriter.fix(use)
                        )
            except Unreachable as reason:
                stuck[i] = needs_refactor(str(reason))
        if not stuck:
            break
        held = held | stuck | _readers_of(uses, stuck, held)
    outcomes = [held.get(i) or _outcome(move, use, fixes[i], matches.get(i), offers) for i, use in enumerate(uses)]
    return outcomes, combined(*filter(None, fixes.values()), _aliases(editor, offers, uses, held))


def _readers_of(uses: list[Finding], stuck: dict[int, Outcome], held: dict[int, Outcome]) -> dict[int, Outcome]:
    """Where an import is stuck, the uses that read it in its own file are stuck for the same reason."""
    imports = {
        uses[i].feeds: (uses[i].occurrence.code.path, stuck[i]) for i in stuck if uses[i].occurrence.kind == "import"
    }
    return {
        i: imports[use.reads][1]
        for i, use in enumerate(uses)
        if i not in held and use.reads in imports and imports[use.reads][0] == use.occurrence.code.path
    }


def _outcome(move: Move, use: Finding, fix: Fix | None, matched: Matched | None, offers: Offers) -> Outcome:
    if fix is None:
        return NEEDED
    if move.mode == "ban":
        return Outcome(
            "remaining",
            "refactor" if move.variants[0].rule.codemod else None,
            use.reason,
            "it is banned; remove the use",
        )
    if matched:
        return Outcome("migrated", "refactor", f"{use.reason}; rewritten by the template")
    place = use.reads or use.binds
    return Outcome(
        "migrated",
        "rename",
        use.reason if place is None or offers.follows(place) else f"{use.reason}, under a name that stays",
    )


def _aliases(editor: Editor, offers: Offers, uses: list[Finding], held: dict[int, Outcome]) -> Fix:
    """The forwarding aliases of a rename."""
    move, resolver = offers.move, offers.resolver
    if not move.renames_definitions or move.new is None or all(i in held for i in range(len(uses))):
        return Fix()
    edits: list[Edit | None] = []
    for place in sorted(offers.needed & offers.homes):
        if offers.rules.is_renamed(place) and offers.fate(place) is not Fate.KEEP:
            for binding in _last_of_each_block(editor, resolver.bindings(place)):
                edits.append(
                    editor.forward(binding, place, offers.stand_ins.get(place._replace(scope=PRIVATE), move.new.name))
                )
    for place, local in offers.stand_ins.items():
        edits += editor.export_as(resolver.bindings(place), local, move.new.name)
    for i, use in enumerate(uses):  # an object literal that implements the interface
        found = use.occurrence
        if (
            i not in held
            and found.kind in ("key", "definition")
            and use.reads in offers.needed
            and not use.binds
            and found.entry
            and use.reads
        ):
            edits.append(
                editor.forward(Binding(found.code, found.node, "function", found.entry), use.reads, move.new.name)
            )
    return Fix(tuple(filter(None, edits)))


def _last_of_each_block(editor: Editor, bindings: list[Binding]) -> list[Binding]:
    """Overloads and the like stand together, and need one alias after the last."""
    return list({(binding.code, editor.statement_of(binding.node).parent): binding for binding in bindings}.values())


def _removal(editor: Editor, rules: Holds, uses: list[Finding]) -> Fix | None:
    """Delete OLD's definition, with its exports."""
    resolver = rules.resolver
    places = [place for place in sorted(rules.homes) if resolver.reaches(place, rules.move.target.symbols)]
    bindings = [binding for place in places for binding in resolver.bindings(place)]
    if not bindings or any(rules.policy.hold(use.occurrence.code.source, use.occurrence.span[0]) for use in uses):
        return None
    codes = dict.fromkeys(binding.code for binding in bindings)
    edits = [
        edit
        for code in codes
        for edit in editor.remove_definitions(code, [one for one in bindings if one.code is code])
    ]
    listings = tuple(
        (use.occurrence.code, use.occurrence.entry)
        for use in uses
        if use.occurrence.kind == "listing" and use.occurrence.entry
    )
    released = {
        (binding.code.path, binding.code.spelling(node))
        for binding in bindings
        for node in descendants(editor.statement_of(binding.node))
        if node.child_count == 0 and resolver.language.is_identifier(binding.code.spelling(node))
    }
    return Fix(tuple(edits), drops=listings, released=tuple(sorted(released))) if edits else None
