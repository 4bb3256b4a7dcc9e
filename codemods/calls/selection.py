"""Whether a new name is enough for a use; and if not, which template applies, or why none does."""

from __future__ import annotations

from typing import NamedTuple

from codemods.calls.compatibility import as_called, signatures, why_not_enough
from codemods.calls.matching import Filling, NoMatch, match_call
from codemods.calls.safety import hazard, template_misfit
from codemods.language import editor_for
from codemods.resolved import ResolvedRule, Variant
from codemods.rules import SELF
from codemods.sites import Outcome, needs_refactor
from discover.errors import Refusal
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Argument, Call
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

ALREADY_NEW = Outcome("unrelated", None, "it is not a call in the old form")
_NO_REPLACEMENT = needs_refactor("the rule names no replacement")
_NOT_A_CALL = NoMatch("it is used as a value, so there are no arguments to rewrite")


class Matched(NamedTuple):
    variant: Variant
    call: Call
    filling: Filling


class Selection:
    def __init__(self, resolver: Resolver, rule: ResolvedRule, refactor_all: bool) -> None:
        self.resolver, self.rule, self.refactor_all = resolver, rule, refactor_all
        self.olds = signatures(resolver, rule.target.root)
        self.news = {
            variant.number: signatures(resolver, variant.new) if variant.new else [] for variant in rule.variants
        }

    def judge(self, use: Finding) -> Matched | Outcome | None:
        """The template that applies, or why the use stays; None where a new name is enough."""
        rule, occurrence = self.rule, use.occurrence
        if self._only_names_it(use):
            return ALREADY_NEW if rule.keeps_head else None
        if use.role is Role.PATCH and rule.new and not rule.keeps_head and len(rule.variants) == 1:
            return None  # a mock has to follow the calls, or it would catch none
        call = self.resolver.call_of(occurrence)
        if self.refactor_all and (call or use.role.is_value):
            return needs_refactor("--refactor-all tags every call" if call else "--refactor-all tags it, as a value")
        failures = []
        for variant in rule.variants:
            if variant.rule.template is None:
                return self._plain(occurrence, variant)
            match self._match(occurrence, variant, call) if call else _NOT_A_CALL:
                case NoMatch() as failure:
                    failures.append(failure)
                case decided:
                    return decided
        return self._unmatched(use, call, failures)

    def _only_names_it(self, use: Finding) -> bool:
        passes_it_on = use.assigned_to is not None and use.assigned_to.name in (
            self.rule.target.name,
            self.resolver.default,
        )
        return use.role.passes_on or use.role.declares or passes_it_on or (use.reads is None and use.binds is not None)

    def _unmatched(self, use: Finding, call: Call | None, failures: list[NoMatch]) -> Outcome | None:
        rule, first = self.rule, self.rule.variants[0]
        retires_some_calls = rule.keeps_head or (rule.mode == "ban" and not first.rule.codemod)
        if retires_some_calls:
            is_retired_new = call and call.constructs and first.rule.template and first.rule.template.constructs
            return needs_refactor(failures[0].reason) if failures[0].is_hidden or is_retired_new else ALREADY_NEW
        if use.role is Role.ANNOTATION and any(new.is_class for new in self.news[first.number]):
            return None
        return needs_refactor(failures[-1].reason)

    def _plain(self, use: Occurrence, variant: Variant) -> Outcome | None:
        if variant.new is None:
            return _NO_REPLACEMENT
        if variant.new != self.rule.new:
            return needs_refactor(
                "its rule leads elsewhere than the first rule for this API; write that rule as a template"
            )
        reason = why_not_enough(self.resolver, use, self.olds, self.news[variant.number], variant.new.name)
        return needs_refactor(reason) if reason else None

    def _match(self, use: Occurrence, variant: Variant, call: Call) -> Matched | Outcome | NoMatch:
        assert variant.rule.template is not None
        old = self.olds[-1] if self.olds else None
        if old is not None and as_called(self.resolver, old, use) != old:
            return NoMatch("it calls the method through its class")
        if call.brackets is None:
            return NoMatch("it has no arguments in brackets")
        filling = match_call(use.file, variant.rule.template, call, old, editor_for(self.resolver).GRAMMAR.omitted)
        if isinstance(filling, NoMatch):
            return filling
        return self._if_safe(use, Matched(variant, call, filling))

    def _if_safe(self, use: Occurrence, matched: Matched) -> Matched | Outcome:
        variant, call, filling = matched
        parsed, new = variant.parsed, variant.new
        if variant.rule.new_text is None:
            return _NO_REPLACEMENT
        if parsed is None:
            return needs_refactor(f"the template is not a valid {self.resolver.registration.title} expression")
        keeps_receiver = new is not None and len(new.path) > 1 and not parsed.uses_receiver
        if self.rule.target.is_member and not keeps_receiver:
            if use.receiver is None or use.file.spelling(use.receiver).startswith("super"):
                return needs_refactor("it has no receiver that could stand for $SELF")
            filling = {**filling, SELF: [Argument(use.receiver, use.receiver)]}
        reason = (
            hazard(self.resolver, use.file, parsed, filling, call)
            or template_misfit(parsed, filling, self.news[variant.number], new.name if new else "")
            or self._unawaited(variant, call)
        )
        if reason:
            return needs_refactor(reason)
        is_settled = new in self.rule.target.symbols and _has_new_form(variant, call)
        return ALREADY_NEW if is_settled else Matched(variant, call, filling)

    def _unawaited(self, variant: Variant, call: Call) -> str | None:
        news, parsed, template = self.news[variant.number], variant.parsed, variant.rule.template
        if not (parsed and parsed.call and template and news and self.olds) or template.inferred:
            return None
        turns_async = all(new.is_async for new in news) and not self.olds[-1].is_async
        if turns_async and parsed.call.node == parsed.top and not call.awaited:
            return "NEW is async, and the template does not await it"
        return None


def _has_new_form(variant: Variant, call: Call) -> bool:
    parsed = variant.parsed
    assert parsed is not None
    wanted = {argument.keyword for argument in parsed.call.arguments if argument.keyword} if parsed.call else set()
    return wanted <= {argument.keyword for argument in call.arguments} and (not parsed.awaits or bool(call.awaited))


def refuse_endless(resolver: Resolver, variant: Variant, root: Symbol) -> None:
    """A template whose result matches its own pattern would be applied again by every pass."""
    parsed, template = variant.parsed, variant.rule.template
    if parsed is None or parsed.call is None or template is None:
        return
    old = next(reversed(signatures(resolver, root)), None)
    filling = match_call(parsed.file, template, parsed.call, old, editor_for(resolver).GRAMMAR.omitted)
    if isinstance(filling, NoMatch):
        return
    holes = dict(parsed.holes)
    settles = all(
        not isinstance(given, str) and [holes.get(argument.value) for argument in given] == [name]
        for name, given in filling.items()
    )
    if not settles or (parsed.call.node != parsed.top and not parsed.call.awaited):
        raise Refusal(
            f"{variant.rule.new_text!r} matches {variant.rule.old_text!r} again, so a migrated call could not be told"
            " from an old one. Move the calls to a function with another name, then rename that."
        )
