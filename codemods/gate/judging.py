"""The gate: whether a change may be made, whoever wrote it. Its edits stand or fall together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from codemods.analysis import Analysis
from codemods.edits.apply import Applied, apply_fix
from codemods.fix import Fix
from codemods.gate.change import Change
from codemods.gate.checks import (
    calls,
    guards,
    handlers,
    keeping,
    literals,
    names,
    outside,
    postconditions,
    results,
    syntax,
    values,
    waiting,
)
from codemods.gate.doubles import following
from codemods.gate.reasons import Reason, Rejected
from codemods.gate.rewrites import Rewrite, fix_for
from codemods.gate.units import Use, movable_uses
from codemods.postconditions.comparison import Comparison
from codemods.sites import Policy, needs_refactor, site_at
from discover.errors import BeyondLimit
from discover.graphs import unique
from discover.languages import language_of
from discover.workspace.source import Position

Check = Callable[[Change], Iterator[Reason]]

# In rounds: a later one would only repeat an earlier one's reasons in other words, or is too slow to run in vain.
CHECKS: tuple[tuple[Check, ...], ...] = (
    (syntax.parses,),
    (
        syntax.compiles,
        calls.old_is_gone,
        names.names_are_defined,
        names.imports_are_allowed,
        names.nothing_dangerous_is_added,
        calls.new_has_come,
        calls.calls_fit,
        calls.arguments_keep_their_parameters,
        waiting.calls_are_awaited,
        waiting.other_calls_are_awaited,
        waiting.nothing_plain_is_awaited,
        outside.definitions_stay,
        guards.guards_stay,
        guards.failures_stay_failures,
        guards.operators_stay,
        guards.calls_stay_behind_guards,
        handlers.none_is_blanket,
        handlers.none_is_stale,
        handlers.none_is_widened,
        handlers.no_test_is_stale,
        handlers.failures_are_read,
        keeping.comments_stay,
        keeping.exits_stay,
        keeping.returned_keys_stay,
        values.values_stay,
        values.results_still_arrive,
        keeping.steps_stay,
        literals.literals_stay,
        results.members_exist,
        results.no_member_is_stale,
        results.commands_stay,
        outside.stays_as_it_is,
    ),
    (postconditions.postconditions_hold, postconditions.names_keep_their_meaning),
    (postconditions.types_still_fit,),
)


class Verdict(NamedTuple):
    reasons: tuple[Reason, ...] = ()  # with none, it has passed
    warnings: tuple[Reason, ...] = ()
    fix: Fix = Fix()
    moved: tuple[Use, ...] = ()  # the uses that it takes away, and the calls that it makes wait
    only_renames: bool = False


def judge(
    analysis: Analysis,
    policy: Policy,
    change: Fix | Sequence[Rewrite],
    required: Sequence[Use] = (),
    allow_restructure: bool = False,
) -> Verdict:
    """`required` are the uses that it has to move. It may move others, and leave the rest."""
    uses = movable_uses(analysis)

    def changes_by(fix: Fix) -> list[Change]:
        applied = apply_fix(analysis.resolvers, fix)
        if faults := tuple(_about_files(applied, fix, policy, uses)):
            raise Rejected(*faults)
        return [Change(Comparison(applied, one), uses, required, allow_restructure) for one in applied.languages]

    try:
        fix = change if isinstance(change, Fix) else fix_for(analysis.resolvers, uses, change)
        changes = changes_by(fix)
        if mocks := tuple(edit for one in changes for edit in following(one)):
            fix += Fix(mocks)
            changes = changes_by(fix)
        return _verdict(changes, fix)
    except Rejected as rejected:
        return Verdict(rejected.reasons)
    except (BeyondLimit, RecursionError):
        return Verdict((Reason("syntax", "it is nested too deeply to be checked"),))


def _about_files(applied: Applied, fix: Fix, policy: Policy, uses: Sequence[Use]) -> Iterator[Reason]:
    yield from (Reason("edits", reason, path) for path, reason in applied.failed.items())
    if not fix.edits:
        yield Reason("edits", "it is the same as before, so it still uses the old API")
    for edit in fix.edits:
        source = applied.before.snapshot.source(edit.path)
        if source is None or source.problem:
            yield Reason("edits", f"{edit.path} cannot be edited", edit.path)
        elif held := policy.skip_reason(source, min(edit.start, len(source.text))):
            line = source.position(edit.start)[0]
            if edit.end > edit.start or source.line_start(line) < edit.start or not policy.in_scope(edit.path):
                yield Reason("edits", f"it edits a line that has to stay: {held.reason}", edit.path, line)
        elif language_of(source) is None and not _only_follows(source.text[edit.start : edit.end], edit.pieces, uses):
            yield Reason("outside", f"{edit.path} is not code, so only the API's name may change in it", edit.path)


def _only_follows(old: bytes, new: Sequence[object], uses: Sequence[Use]) -> bool:
    moves = (use.move for use in uses if use.move)
    return any(move.new and (old, *new) == (move.target.name.encode(), move.new.name.encode()) for move in moves)


def _verdict(changes: Sequence[Change], fix: Fix) -> Verdict:
    moved = tuple(use for change in changes for use in change.moved)
    found: list[Reason] = []
    for checks in CHECKS:
        found = unique([*found, *(reason for check in checks for change in changes for reason in check(change))])
        if reasons := tuple(reason for reason in found if not reason.is_warning):
            return Verdict(reasons, moved=moved)
    if not moved:
        return Verdict((Reason("calls", "it moves no use of the old API"),))
    waiting_calls = (use for change in changes for use in _made_to_wait(change))
    return Verdict((), tuple(found), fix, (*moved, *waiting_calls), all(map(_only_renames, changes)))


def _made_to_wait(change: Change) -> Iterator[Use]:
    gone = {
        Position(sides.old.file.path, node.start_byte)
        for sides in change.sides
        for one in sides.gone
        for node in one.nodes
    }
    for found in (one for one in change.earlier_callers if Position(one.file.path, one.start) in gone):
        outcome = needs_refactor(f"{found.word} has become async, so this call has to await it")
        yield Use(found, site_at(found.file.source, found.span[0], "call", outcome, change.moved[0].site.rule))


def _only_renames(change: Change) -> bool:
    olds = [use.found.file.spelling(use.found.whole or use.found.node) for use in change.calls]
    news = [found.file.spelling(found.whole or found.node) for _, found in change.news]

    def without(names: list[str], tokens: Iterator[str]) -> str:
        text = "".join(tokens)
        for name in names:
            text = text.replace(name, "")
        return text

    return all(
        without(olds, (token for one in sides.gone for token in one.tokens))
        == without(news, (token for one in sides.came for token in one.tokens))
        for sides in change.sides
    )
