"""Uses for which a new name is not enough: which template applies, or why none does."""

from __future__ import annotations

import re
from typing import NamedTuple

from codemods import fit, templates
from codemods.calls import Argument, Call, Signature, as_called, signatures, syntax_for
from codemods.moves import Move, Variant
from codemods.rules import SELF
from codemods.sites import Outcome, needs_refactor
from codemods.templates import Filling, Parsed
from discover.language import Occurrence
from discover.resolver import Resolver
from discover.search import Finding

_NOT_CALLS = ("import", "export", "listing", "alias", "binding", "definition")
NAMED_CONSTANT = re.compile(r"([A-Za-z_$][\w$]*)((?:\.[\w$]+)*)")
ALREADY_NEW = Outcome("unrelated", None, "it is not a call in the old form")


class Matched(NamedTuple):
    variant: Variant
    call: Call
    filling: Filling


class Refactors:
    def __init__(self, resolver: Resolver, move: Move, refactor_all: bool) -> None:
        self.resolver, self.move, self.refactor_all = resolver, move, refactor_all
        self.syntax = syntax_for(resolver.name)
        self.olds = signatures(resolver, move.target.roots[0])
        self.news: dict[int, list[Signature]] = {
            one.number: signatures(resolver, one.new) if one.new else [] for one in move.variants
        }

    def judge(self, use: Finding) -> Matched | Outcome | None:
        """The template that applies, or why the use stays; None where a new name is enough."""
        found, move = use.occurrence, self.move
        passes_it_on = use.feeds is not None and use.feeds.name in (move.target.name, self.resolver.default)
        if found.kind in _NOT_CALLS or passes_it_on or (use.reads is None and use.binds):
            return ALREADY_NEW if move.keeps_head else None
        if found.kind == "patch" and move.new and not move.keeps_head and len(move.variants) == 1:
            return None  # a mock has to follow the calls, or it would catch none
        call = self.syntax.call_at(found.code, found.whole) if found.whole else None
        if self.refactor_all and (call or found.kind in ("reference", "argument", "decorator")):
            return needs_refactor("--refactor-all tags every call" if call else "--refactor-all tags it, as a value")
        reasons = []
        for variant in move.variants:
            if variant.rule.template is None:
                return self._plain(use, variant)
            result = self._match(use, variant, call) if call else ""
            if not isinstance(result, str):
                return result
            reasons.append(result)
        if move.keeps_head or (move.mode == "ban" and not move.variants[0].rule.codemod):
            pattern = move.variants[0].rule.template
            unknown = call and pattern and ("spread" in reasons[0] or (call.constructs and pattern.constructs))
            return needs_refactor(reasons[0]) if unknown else ALREADY_NEW
        if (
            found.kind == "annotation"
            and move.new
            and self.news[move.variants[0].number][:1]
            and self.news[move.variants[0].number][0].is_class
        ):
            return None
        return needs_refactor(reasons[-1] or "it is used as a value, so there are no arguments to rewrite")

    def _plain(self, use: Finding, variant: Variant) -> Outcome | None:
        if variant.new is None:
            return needs_refactor("the rule names no replacement")
        if variant.new != self.move.new:
            return needs_refactor(
                "its rule leads elsewhere than the first rule for this API; write that rule as a template"
            )
        reason = fit.why_not_enough(
            self.resolver, use.occurrence, self.olds, self.news[variant.number], variant.new.name
        )
        return needs_refactor(reason) if reason else None

    def _match(self, use: Finding, variant: Variant, call: Call) -> Matched | Outcome | str:
        found, template, parsed = use.occurrence, variant.rule.template, variant.parsed
        assert template is not None
        old = self.olds[-1] if self.olds else None
        if old is not None and as_called(self.resolver, old, found) != old:
            return "it calls the method through its class"
        filling = (
            templates.match_call(self.syntax, found.code, template, call, old)
            if call.brackets
            else "it has no arguments in brackets"
        )
        if isinstance(filling, str):
            return filling
        if variant.rule.new_text is None:
            return needs_refactor("the rule names no replacement")
        if parsed is None:
            return needs_refactor(f"the template is not a valid {self.resolver.language.TITLE} expression")
        keeps_receiver = variant.new is not None and len(variant.new.path) > 1 and not templates.uses_receiver(parsed)
        if self.move.target.is_member and not keeps_receiver:
            if found.receiver is None or found.code.spelling(found.receiver).startswith("super"):
                return needs_refactor("it has no receiver that could stand for $SELF")
            filling[SELF] = [Argument(found.receiver, found.receiver)]
        name = variant.new.name if variant.new else ""
        reason = (
            templates.hazard(self.syntax, found.code, parsed, filling, call)
            or templates.template_misfit(self.syntax, parsed, filling, self.news[variant.number], name)
            or self._read_too_late(found, parsed, filling)
            or self._shared_default(filling)
            or self._unawaited(variant, call)
        )
        if reason:
            return needs_refactor(reason)
        matched = Matched(variant, call, filling)
        return ALREADY_NEW if variant.new in self.move.target.symbols and self._is_settled(found, matched) else matched

    def _read_too_late(self, found: Occurrence, parsed: Parsed, filling: Filling) -> str:
        """An argument that moves into a closure has to have the same value whenever that runs."""
        code, deferred = found.code, (filling[name] for hole, name in parsed.holes if self.syntax.is_deferred(hole))
        for value in (one.value for given in deferred if not isinstance(given, str) for one in given):
            place = self.resolver.language.lookup(code, value, code.spelling(value)) if not value.child_count else None
            bindings = self.resolver.bindings(place) if place else []
            rebound = (
                [one for one in self.resolver.occurrences(code, place.name) if one.binds == place] if place else []
            )
            is_steady = len(bindings) == 1 and len(rebound) <= 1 and bindings[0].kind != "other"
            if not (is_steady or self.syntax.is_constant(code, value)):
                return f"the template would read `{templates.brief(code, value)}` later, when it may have changed"
        return ""

    def _shared_default(self, filling: Filling) -> str:
        for text in (value for value in filling.values() if isinstance(value, str)):
            parsed = self.syntax.expression_code(text, self.resolver.snapshot.repository)
            if parsed is None or not (self.syntax.is_constant(*parsed) or NAMED_CONSTANT.fullmatch(text)):
                return f"it leaves out an argument whose default, `{text}`, is not a constant"
        return ""

    def _unawaited(self, variant: Variant, call: Call) -> str:
        news, parsed, template = self.news[variant.number], variant.parsed, variant.rule.template
        if not (parsed and parsed.head and template and news and self.olds) or template.inferred:
            return ""
        alone = (new_call := self.syntax.call_at(parsed.code, parsed.head)) and new_call.node == parsed.top
        is_lost = alone and all(one.is_async for one in news) and not self.olds[-1].is_async and not call.awaited
        return "NEW is async, and the template does not await it" if is_lost else ""

    def _is_settled(self, found: Occurrence, matched: Matched) -> bool:
        """Whether the call already has the template's form."""
        parsed, call = matched.variant.parsed, matched.call
        assert parsed is not None and parsed.head is not None
        new_call = self.syntax.call_at(parsed.code, parsed.head)
        wanted = {one.keyword for one in new_call.arguments} - {""} if new_call else set()
        return wanted <= {one.keyword for one in call.arguments} and (not parsed.awaits or call.awaited is not None)
