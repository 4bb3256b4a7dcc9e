"""Whether a new name is enough for a use; and if not, which template applies, or why none does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.calls import inlining, receivers, sorts
from codemods.calls.arrangement import Arrangement
from codemods.calls.captures import Captures, NoMatch, capture
from codemods.calls.compatibility import as_called, call_taking, signatures
from codemods.calls.fitness import Fitness
from codemods.calls.forms import Forms
from codemods.calls.matching import NOT_A_CALL
from codemods.calls.rewrite import Rewrite
from codemods.calls.safety import hazard
from codemods.calls.variables import is_reassigned
from codemods.language import editor_for
from codemods.resolved import ResolvedRule, Variant
from codemods.sites import PASSED_OVER, Outcome, kept, needs_refactor
from codemods.skips import NEW_BODY
from codemods.templates import MATCH, SELF, is_rest
from codemods.texts import is_for
from discover.model.findings import Finding
from discover.model.occurrences import Doubt, Occurrence, Role
from discover.model.signatures import Call
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, field

ALREADY_NEW = Outcome("unrelated", None, "it is not a call in the old form")
_SECOND_HAND = Outcome("unrelated", None, "it reads a variable that was given the old value elsewhere")
_OWN_METHOD = kept("it defines a method of that name, and a switch leaves definitions")
_OWN = frozenset({"self", "cls", "this"})
_ON_NAME = regex(r"(?<![\w$.])([\w$]+)\.([\w$]+)")
_NO_FORM = "it has none of the forms that the pack rewrites"
_THROUGH_CLASS = NoMatch("it calls the method through its class; a pattern for that is `(Class).name(...)`", True)
_IF_MEANT_TO_STAY = "If uses of another shape are to stay, pass --only-matches, or `only_matches = true` in a rule"
_NO_REPLACEMENT = needs_refactor("the rule names no replacement")


class Unsure(NamedTuple):
    """The use has the pattern's shape, and it cannot be told whether the rule's conditions hold."""

    doubt: Doubt
    if_they_do: Rewrite | Outcome


def _for_each_rule(failures: Sequence[tuple[Variant, NoMatch]]) -> str:
    if len({failure.reason for _, failure in failures}) == 1:
        return failures[0][1].reason
    return "; ".join(f"for `{variant.rule.old_text}`, {failure.reason}" for variant, failure in failures)


class Selection:
    def __init__(self, resolver: Resolver, rule: ResolvedRule, refactor_all: bool) -> None:
        self.resolver, self.rule, self.refactor_all = resolver, rule, refactor_all
        self.told: sorts.Told = {}
        self.grammar = editor_for(resolver).GRAMMAR
        self.old = next(reversed(signatures(resolver, rule.target.root)), None)
        self.fitness = {variant.number: Fitness(resolver, rule.target, variant) for variant in rule.variants}
        self.forms = {
            variant.number: Forms(resolver, variant, self.old, keeps_old=variant.new in rule.target.symbols)
            for variant in rule.variants
            if variant.pattern
        }
        self.replaces_value = any(variant.pattern and not variant.pattern.call for variant in rule.variants)

    def ask_checker(self, uses: Sequence[Finding]) -> None:
        """About the arguments that leave a condition open: in one batch, and once more for each further condition."""
        while any(variant.rule.where for variant in self.rule.variants):
            judged = ((use.occurrence.file, self.judge(use)) for use in uses)
            spans = ((file, result.doubt.span) for file, result in judged if isinstance(result, Unsure))
            unasked = [(file, span) for file, span in spans if span and (file, span) not in self.told]
            if not unasked:
                return
            from discover.types.values import types_of

            self.told |= types_of(self.resolver, unasked)

    def judge(self, use: Finding) -> Rewrite | Unsure | Outcome | None:
        """The template that applies, or why the use stays; None where a new name is enough."""
        rule, occurrence = self.rule, use.occurrence
        if self._only_names_it(use):
            return ALREADY_NEW if rule.keeps_head else None
        if self._is_stray_definition(use):
            return _OWN_METHOD
        if use.role is Role.PATCH and self._mock_can_follow():
            return None
        call = self.resolver.call_of(occurrence)
        if self.refactor_all and (call or use.role.is_value):
            return needs_refactor("--refactor-all tags every call" if call else "--refactor-all tags it, as a value")
        failures = []
        for variant in (variant for variant in rule.variants if is_for(variant.rule, occurrence.file.path)):
            if variant.rule.template is None:
                return self._plain(occurrence, variant)
            match self._match(use, variant):
                case NoMatch() as failure:
                    failures.append((variant, failure))
                case decided:
                    return decided
        return self._unmatched(use, call, failures) if failures else ALREADY_NEW

    def _only_names_it(self, use: Finding) -> bool:
        if use.role.passes_on or use.role.declares or (use.reads is None and use.binds is not None):
            return True
        # `old = auth.old` passes a function on, but `PY3 = six.PY3` can take a value's replacement.
        names = (self.rule.target.name, self.resolver.default)
        return use.assigned_to is not None and use.assigned_to.name in names and not self.replaces_value

    def _is_stray_definition(self, use: Finding) -> bool:
        """`{ toList: () => items }` under `collect($SELF)`. In a test it is a fake, which has to meet the calls."""
        is_unsure_method = self.rule.target.is_member and use.reads is None and use.role.may_implement
        leaves_receiver = all(variant.new and len(variant.new.path) == 1 for variant in self.rule.variants)
        return is_unsure_method and leaves_receiver and not is_test(use.occurrence.file.path)

    def _mock_can_follow(self) -> bool:
        """A mock has to follow the calls, or it would catch none. It can if one call becomes one other call."""
        variant, *others = self.rule.variants
        if others or variant.new is None or self.rule.keeps_head:
            return False
        pattern, replacement = variant.pattern, variant.parsed
        return variant.rule.template is None or bool(
            pattern and pattern.is_one_call and replacement and replacement.call
        )

    def _plain(self, use: Occurrence, variant: Variant) -> Outcome | None:
        if variant.new is None:
            return _NO_REPLACEMENT
        if variant.new != self.rule.new:
            return needs_refactor(
                "its rule leads elsewhere than the first rule for this API; write that rule as a template"
            )
        reason = self.fitness[variant.number].of_name(use)
        if reason is None and not variant.rule.pack and (use.role is Role.CALL or use.role.is_value):
            reason = inlining.why_not_plain(self.resolver, self.rule.target.root, variant.new)
        return needs_refactor(reason) if reason else None

    # Uses that no pattern matches

    def _unmatched(self, use: Finding, call: Call | None, failures: list[tuple[Variant, NoMatch]]) -> Outcome | None:
        rule, first = self.rule, self.rule.variants[0]
        if rule.keeps_head or (rule.mode == "ban" and not first.rule.codemod):  # only some calls are retired
            reasons = (self._why_old(use.occurrence, call, *failure) for failure in failures)
            reason = next(filter(None, reasons), None)
            is_passed_over = call is not None and first.rule.only_matches and not first.rule.pack
            return needs_refactor(reason) if reason else PASSED_OVER if is_passed_over else ALREADY_NEW
        if use.role is Role.ANNOTATION and self.fitness[first.number].is_class:
            return None
        if hidden := next((failure for _, failure in failures if failure.is_hidden), None):
            return needs_refactor(hidden.reason)
        if first.rule.pack:
            is_intricate = call and (len(failures) > 1 or first.rule.where)
            return needs_refactor(_NO_FORM if is_intricate else failures[-1][1].reason)
        outcome = needs_refactor(_for_each_rule(failures))
        return outcome._replace(advice=f"{outcome.advice}. {_IF_MEANT_TO_STAY}")

    def _why_old(self, use: Occurrence, call: Call | None, variant: Variant, failure: NoMatch) -> str | None:
        forms = self.forms.get(variant.number)
        if forms is None or use.whole is None:
            return None
        if variant.rule.only_matches:
            wanted = {own.keyword for own in forms.pattern.call.arguments} - {""} if forms.pattern.call else set()
            has_keywords = call is not None and wanted <= {own.keyword for own in call.arguments}
            may_match = (failure is _THROUGH_CLASS and has_keywords) or (call and failure.reason == call.unusual)
            return failure.reason if may_match and not variant.rule.pack else None
        if call is None:
            return self._why_old_value(use, forms)
        # No `new Buffer(...)` is left by a rule that leads from it to `Buffer.from(...)`.
        retires_new = forms.pattern.call and forms.pattern.call.constructs and not forms.keeps_old
        if call.constructs and retires_new and self.rule.mode != "ban":
            return failure.reason
        return forms.why_old(use.file, use.whole, call, failure)

    def _why_old_value(self, use: Occurrence, forms: Forms) -> str | None:
        assert use.whole is not None
        is_applied = self.grammar.is_loose and self.grammar.member_of(use.file, use.whole) in ("call", "apply", "bind")
        if is_applied and forms.variant.passes_receiver and forms.variant.new not in self.rule.target.symbols:
            return None  # that is what the template writes
        if forms.pattern.call and (is_applied or use.role is Role.CALL):
            return "it is called in a way that hides its arguments"
        taker = call_taking(self.resolver, use)
        key = forms.retired_beside(use.file, taker) if taker else None
        return key and f"it is passed on together with `{key}`"

    # Uses that a pattern matches

    def _match(self, use: Finding, variant: Variant) -> Rewrite | Unsure | Outcome | NoMatch:
        occurrence, forms = use.occurrence, self.forms.get(variant.number)
        if forms is None:
            return NoMatch(f"the pattern is not a valid {self.resolver.registration.title} expression")
        if occurrence.whole is None or self._is_no_expression(occurrence):
            return NOT_A_CALL if forms.pattern.call else NoMatch("no expression can stand where it does")
        other_class = receivers.outside_named_class(self.resolver, variant.rule.old, occurrence)
        if isinstance(other_class, Outcome):
            return other_class
        if self.old is not None and as_called(self.resolver, self.old, occurrence) != self.old:
            return _THROUGH_CLASS
        matcher = forms.matcher(occurrence.file, occurrence.whole)
        result = matcher.result()
        captures = (isinstance(result, NoMatch) and forms.pattern.is_one_call and result.but_for_call) or result
        if isinstance(captures, NoMatch):
            return captures
        if self.rule.target.is_member and occurrence.receiver:
            captures += capture(SELF, occurrence.receiver)
        tested = captures + capture(MATCH, matcher.top)
        doubt = sorts.check(self.resolver, occurrence.file, variant.rule.where, tested, self.told)
        if isinstance(doubt, NoMatch):
            return doubt
        if isinstance(result, NoMatch):
            return result
        if forms.is_new(occurrence.file, occurrence.whole, captures, doubt):
            return ALREADY_NEW
        decided = self._decided(use, variant, self._with_omitted(occurrence, variant, captures))
        doubt = doubt or other_class
        return Unsure(doubt, decided) if doubt else decided

    def _is_no_expression(self, use: Occurrence) -> bool:
        return use.role is Role.TAG or (use.role is Role.ANNOTATION and self.grammar.is_loose)

    def _with_omitted(self, use: Occurrence, variant: Variant, captures: Captures) -> Captures:
        """An explicit `undefined` gets the wrapper's default too."""
        defaults = dict(variant.rule.template.defaults) if variant.rule.template else {}
        omitted = {
            name: defaults[name]
            for name, taken in captures.taken.items()
            if name in defaults and use.file.spelling(taken[0].value) == self.grammar.omitted
        }
        taken = {name: arguments for name, arguments in captures.taken.items() if name not in omitted}
        return captures._replace(taken=taken, defaults={**captures.defaults, **omitted})

    def _decided(self, use: Finding, variant: Variant, captures: Captures) -> Rewrite | Outcome:
        occurrence, template, forms = use.occurrence, variant.parsed, self.forms[variant.number]
        assert occurrence.whole is not None
        if variant.rule.new_text is None:
            return _NO_REPLACEMENT._replace(rule=variant.number)
        if template is None:
            return needs_refactor(f"the template is not a valid {self.resolver.registration.title} expression")
        if self._would_call_itself(occurrence, variant.rule.new_text, captures):
            return NEW_BODY
        if variable := self._variable_behind(use):
            if forms.pattern.top == forms.pattern.head:
                return _SECOND_HAND
            if is_reassigned(self.resolver, variable):
                return needs_refactor(f"{variable.name} is also set to something else, which the template may not fit")
        keeps_receiver = receivers.keeps_receiver(self.resolver, self.rule, variant, use)
        replaced = forms.matcher(occurrence.file, occurrence.whole).top
        around = self.grammar.holder_of(replaced)
        if around is not None and around.type == template.top.type == self.grammar.awaiting:
            replaced = around  # it is awaited once, and not twice
        arrangement = Arrangement(self.grammar, template, captures, keeps_receiver)
        rewrite = Rewrite(self.resolver, variant, occurrence.file, replaced, arrangement)
        reason = (
            receivers.why_unfit(self.rule, variant, occurrence, keeps_receiver)
            or hazard(rewrite)
            or inlining.unsafe_default(self.resolver, self.rule.target.root, captures)
            or self.fitness[variant.number].of_template(rewrite, occurrence)
            or self._why_unsettled(occurrence, forms, captures)
        )
        return needs_refactor(reason) if reason else rewrite

    def _would_call_itself(self, use: Occurrence, new: str, captures: Captures) -> bool:
        """`self.width()`, in the method `width`. So is `$BOX.width()`, if that stands for `self`."""

        def is_own(receiver: str) -> bool:
            taken = [use.file.spelling(own.value) for own in captures.of(receiver)] if receiver != SELF else []
            return not _OWN.isdisjoint([receiver, *taken])

        called = {member[2] for member in _ON_NAME.finditer(new) if is_own(member[1])}
        names = (field(parent, "name") for _, parent in climb(use.node) if parent.type in self.grammar.functions)
        return not called.isdisjoint(map(use.file.spelling, names))

    def _variable_behind(self, use: Finding) -> Symbol | None:
        """`login`, for a use after `login = old`."""
        steps = self.resolver.chain(use.reads) if use.reads else []
        for step in steps:
            if step in self.rule.target.symbols:
                break
            if self.resolver.kind(step) is Kind.VARIABLE:
                return step
        return None

    def _why_unsettled(self, use: Occurrence, forms: Forms, captures: Captures) -> str | None:
        texts = {
            name: ", ".join(use.file.spelling(taken.node if is_rest(name) else taken.value) for taken in own)
            for name, own in captures.taken.items()
        }
        if forms.would_match_again(texts):
            return "the result might match the pattern again"
        return forms.may_have_added_key(captures)
