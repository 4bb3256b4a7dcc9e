"""A change in the making: the answer for a unit, and those for the callers that it makes wait."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis import Analysis
from codemods.calls.compatibility import signatures
from codemods.edits.apply import apply_fix
from codemods.gate.callers import callers
from codemods.gate.context import Context, Excerpt
from codemods.gate.judging import Verdict, judge
from codemods.gate.reading import reading_for
from codemods.gate.reasons import Reason, Rejected
from codemods.gate.rewrites import Rewrite, fix_for, of_text, of_unit
from codemods.gate.units import Unit, Use, movable_uses, units_of, with_plain_line_ends
from codemods.language import editor_for
from codemods.sites import Policy
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains
from discover.workspace.snapshot import Snapshot
from runner.model.exchange import Answer, Edit

MAX_CHAIN = 5


class Part(NamedTuple):
    unit: Unit
    context: Context
    answer: Answer
    rewrites: tuple[Rewrite, ...]


class Stuck(Exception):
    """No other answer would help. The message is for the report."""


def overlap(one: Rewrite | Excerpt, other: Rewrite | Excerpt) -> bool:
    return one.path == other.path and one.start < other.end and other.start < one.end


def paths_shown(unit: Unit, context: Context) -> list[str]:
    return list(dict.fromkeys([unit.file.path, *(excerpt.path for excerpt in context.related)]))


def rewrites_in(snapshot: Snapshot, unit: Unit, context: Context, answer: Answer) -> tuple[Rewrite, ...]:
    """The unit's comes first. Raises `Rejected`."""
    assert answer.after is not None
    own = of_unit(unit, answer.after, answer.imports)
    rewritten: dict[Excerpt, Rewrite] = {}
    elsewhere = []
    for edit in answer.edits:
        if edit.path not in paths_shown(unit, context):
            raise Rejected(Reason("edits", f"it edits {edit.path}, which it was not shown"))
        # The model cannot know whether its `before` also stands in a part of the file that it has not seen.
        so_far = {one: rewritten.get(one) or Rewrite(one.path, one.start, one.end, one.text) for one in context.related}
        holders = [one for one, rewrite in so_far.items() if _holds(rewrite, edit)]
        if len(holders) == 1:
            rewritten[holders[0]] = _with_edit(so_far[holders[0]], edit)
        else:
            elsewhere.append(of_text(snapshot, edit.path, edit.before, edit.after, edit.imports))
    if any(overlap(own, other) for other in elsewhere):
        raise Rejected(Reason("edits", 'one of the edits lies in the unit, whose new text belongs in "after" alone'))
    return (own, *rewritten.values(), *elsewhere)


def _holds(rewrite: Rewrite, edit: Edit) -> bool:
    return rewrite.path == edit.path and rewrite.after.count(with_plain_line_ends(edit.before).strip("\n")) == 1


def _with_edit(rewrite: Rewrite, edit: Edit) -> Rewrite:
    before, after = (with_plain_line_ends(text).strip("\n") for text in (edit.before, edit.after))
    return rewrite._replace(after=rewrite.after.replace(before, after), imports=(*rewrite.imports, *edit.imports))


class Draft:
    def __init__(self, analysis: Analysis, policy: Policy, unit: Unit) -> None:
        self.unit = self.latest = unit
        self.parts: list[Part] = []
        self._analysis, self._policy = analysis, policy
        self._calls: list[Use] = []  # of the functions that have become async
        self._depths: dict[Symbol, int] = {}

    @property
    def rewrites(self) -> list[Rewrite]:
        return [rewrite for part in self.parts for rewrite in part.rewrites]

    @property
    def unanswered(self) -> list[Unit]:
        if not self.parts:
            return [self.unit]
        units = units_of((self.unit.language, call) for call in self._calls)
        return [unit for unit in units if not any(overlap(of_unit(unit, ""), one) for one in self.rewrites)]

    def add(self, unit: Unit, context: Context, answer: Answer) -> None:
        """Raises `Rejected` or `Stuck`."""
        resolver, self.latest = self._analysis.resolvers[unit.language], unit
        self.parts.append(Part(unit, context, answer, rewrites_in(resolver.snapshot, unit, context, answer)))
        depth = 1 + max((self._depths[function] for function in unit.awaits), default=0)
        for function in self._made_async(resolver, self.parts[-1]):
            self._depths[function] = depth
            calls = callers(resolver, function, self._policy, unit.uses[0].site.rule)
            if calls and depth > MAX_CHAIN:
                calls = f"its callers are more than {MAX_CHAIN} calls away from the API"
            if isinstance(calls, str):
                raise Stuck(f"the rewrite makes {function.name} async, but {calls}")
            self._calls += calls

    def verdict(self, allow_restructure: bool) -> Verdict:
        return judge(self._analysis, self._policy, self.rewrites, self.unit.uses, allow_restructure)

    def unit_to_blame(self, reason: Reason) -> Unit:
        for part in self.parts:
            first, last = (part.unit.file.source.position(at)[0] for at in part.unit.file.span_of(part.unit.node))
            if part.unit.file.path == reason.path and first <= reason.line <= last:
                return part.unit
        return self.unit

    def _made_async(self, before: Resolver, part: Part) -> list[Symbol]:
        if part.rewrites[0].after.count("async") <= part.unit.text.count("async"):
            return []
        resolvers = self._analysis.resolvers
        fix = fix_for(resolvers, movable_uses(self._analysis), part.rewrites)
        after = apply_fix(resolvers, fix).after[part.unit.language]
        functions = dict.fromkeys(_functions_around_uses(before, part.unit))
        return [one for one in functions if _is_async(after, one) and not _is_async(before, one)]


def _is_async(resolver: Resolver, function: Symbol) -> bool:
    return any(signature.is_async for signature in signatures(resolver, function))


def _functions_around_uses(resolver: Resolver, unit: Unit) -> Iterator[Symbol]:
    reading, kinds = reading_for(unit.language), editor_for(unit.language).GRAMMAR.functions
    for use in unit.uses:
        for node, _ in climb(use.found.node):
            name = reading.name_of(node) if node.type in kinds and contains(unit.node, node) else None
            if name and (function := resolver.occurrence_at(unit.file, name).binds):
                yield function
