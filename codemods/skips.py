"""Why a use has to stay as it is. Each function here gives a `SkipReason`, and a refactoring lists those that apply."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TypeAlias

from codemods.receivers import guessing, hangs_on_receiver
from codemods.resolved import ResolvedRule
from codemods.sites import OUT_OF_SCOPE, Outcome, Policy, excerpt_at, is_ignored, kept, review
from discover.graphs import grouped, reachable, unique
from discover.model.bindings import Binding
from discover.model.findings import Finding, Match
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve.callees import CONSTRUCTORS
from discover.resolve.overrides import in_subclasses
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field
from discover.workspace.generated import why_generated
from discover.workspace.source import Source

SkipReason: TypeAlias = Callable[[Finding], Outcome | None]

DEFINITION = kept("the old definition")
OWN_BODY = kept("inside the old definition")
NEW_BODY = kept("inside the new definition, which would call itself")
VOUCHED = Outcome("unrelated", None, "its key is computed, and on your word it does not need the old name")
_IGNORED_RECEIVER = Outcome("unrelated", None, "no alias can serve it, and by --unsure ignore it needs none")
_LET_GO = Outcome("unrelated", None, "it is out of scope, and on your word no test double has to catch it")

_COPIES_BY_KEY = regex(
    rb"\[([^\[\]]+)\]\s*=\s*[\w$.]+\[\1\]|setattr\([\w.]+, (\w+), (?:getattr\([\w.]+, \2\)|[\w.]+\[\2\])"
)
_SETS_MEMBER = regex(rb"(?:\.[\w$]+)+\s*=(?![=>])")
_CALL = regex(rb"([A-Za-z_$][\w$]*)\s*\(")
_WORD = regex(rb"[A-Za-z_$][\w$]*")
MOST_HELPERS = 50
_BY_PLACE = "decide it with --receiver FILE:LINE or --not-receiver FILE:LINE, or change it by hand"
_HOW_TO_VOUCH = "change it by hand, or if it needs no change, mark its line `migrate: ignore` or pass --unsure ignore"


def is_inner(outcome: Outcome | None) -> bool:
    """Whether the use stays as a part of OLD's definition, or of NEW's."""
    return outcome in (DEFINITION, OWN_BODY, NEW_BODY)


def by_policy(resolver: Resolver, policy: Policy, uses: Sequence[Finding]) -> SkipReason:
    """What holds in every refactoring: the scope, ignored lines, generated files, and doubt."""
    paths = sorted({use.occurrence.file.path for use in uses})
    marked = resolver.snapshot.repository.marked_generated(paths)

    guess = guessing(resolver, uses)

    def reason(use: Finding) -> Outcome | None:
        source, start = use.occurrence.file.source, use.occurrence.span[0]
        if skipped := policy.skip_reason(source, start):
            is_let_go = policy.verdict(source, start) == "unrelated" and may_be_let_go(resolver, use, skipped)
            return _LET_GO if is_let_go else skipped
        if source.problem:
            return review(source.problem, "make the file available, and run again")
        is_vouched_for = policy.unsure == "rewrite" or policy.confirmed(source.path, start)
        if not is_vouched_for and (generated := _why_generated(source, marked)):
            return policy.unsure_outcome(generated)._replace(advice="migrate what it is made from, then build it again")
        # Nobody's word can rewrite a key that is computed.
        if use.match is Match.UNSURE and use.occurrence.key is not None:
            return policy.unsure_outcome(use.reason, guess="unrelated")._replace(advice=_HOW_TO_VOUCH)
        if use.match is Match.UNSURE and not (is_vouched_for or use.is_confirmed):
            outcome = policy.unsure_outcome(use.reason, hangs_on_receiver(use), guess(use))
            is_open = outcome.status == "remaining" and not (outcome.guess or hangs_on_receiver(use))
            return outcome._replace(advice=_BY_PLACE) if is_open else outcome
        return None

    return reason


def may_be_let_go(resolver: Resolver, use: Finding, why: Outcome) -> bool:
    """A library's OLD goes on working for a call that is out of scope, so only a test double can depend on that."""
    is_of_library = use.symbol is not None and not resolver.chain(use.symbol)[-1].is_editable
    return why is OUT_OF_SCOPE and use.role is Role.CALL and is_of_library


def vouched_key(policy: Policy) -> SkipReason:
    """A computed key has nothing to rewrite. `--unsure rewrite` speaks only for a copy, which follows its source."""

    def reason(use: Finding) -> Outcome | None:
        found, source = use.occurrence, use.occurrence.file.source
        if use.match is not Match.UNSURE or found.key is None:
            return None
        is_copy = policy.unsure == "rewrite" and _COPIES_BY_KEY.search(excerpt_at(source, found.span[0]).encode())
        return VOUCHED if is_copy or policy.unsure == "ignore" or is_ignored(source, found.span[0]) else None

    return reason


def ignored_receiver(policy: Policy) -> SkipReason:
    return lambda use: _IGNORED_RECEIVER if policy.unsure == "ignore" and hangs_on_receiver(use) else None


def _why_generated(source: Source, marked: Collection[str]) -> str:
    return "the file is marked linguist-generated" if source.path in marked else why_generated(source)


def alias_on_ignored_line(resolver: Resolver, rule: ResolvedRule, uses: Sequence[Finding]) -> SkipReason:
    """After `pinned = old  # migrate: ignore`, whoever reads `pinned` wants the old one."""
    ignored = (use for use in uses if is_ignored(use.occurrence.file.source, use.occurrence.span[0]))
    pinned = {use.assigned_to for use in ignored if use.assigned_to and use.assigned_to.name != rule.target.name}
    outcome = kept("it reads a name that an ignored line binds")
    return lambda use: outcome if pinned and resolver.reaches(use.reads, pinned) else None


def staying_definition(rule: ResolvedRule) -> SkipReason:
    def reason(use: Finding) -> Outcome | None:
        home = rule.defined_by(use)
        return DEFINITION if home is not None and home not in rule.renamed else None

    return reason


def setting_up_definition(rule: ResolvedRule) -> SkipReason:
    """`old.__doc__ = ...` or `@old.register` beside the definition, which is part of defining it."""
    modules = {root.module for root in rule.target.roots}

    def reason(use: Finding) -> Outcome | None:
        occurrence, text = use.occurrence, use.occurrence.file.text
        if use.reads not in rule.homes or occurrence.file.path not in modules:
            return None
        registers = text[occurrence.start - 1 : occurrence.start] == b"@" and text.startswith(b".", occurrence.end)
        if registers and text.startswith((b".setter", b".deleter", b".getter"), occurrence.end):
            return OWN_BODY
        if registers or _SETS_MEMBER.match(text, occurrence.end):
            return kept("it sets something on the old definition")
        return None

    return reason


def inside_old(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """A class of which only certain uses are retired is not on its way out, so its plain methods follow."""
    staying = sorted(rule.target.symbols.difference(rule.renamed))
    # A subclass's constructor is no part of its base's, and an override's call of a method that stays has to follow.
    stays = all(f".{rule.target.name}(" in (variant.rule.new_text or "") for variant in rule.variants)
    if rule.target.name in CONSTRUCTORS or (rule.target.is_member and rule.keeps_head and stays):
        staying = [symbol for symbol in staying if symbol in rule.target.roots]
    if rule.keeps_head and any(resolver.kind(symbol) is Kind.CLASS for symbol in staying):
        staying = [symbol.child(name) for symbol in staying for name in CONSTRUCTORS]
    return _inside((binding, OWN_BODY) for symbol in staying for binding in resolver.bindings(symbol))


def inside_new(resolver: Resolver, rule: ResolvedRule, news: Iterable[Symbol]) -> SkipReason:
    """NEW is often written in terms of OLD, and would call itself. So would a function that NEW calls."""
    reason = cache(lambda: _inside_new(resolver, rule, news))  # the last pass has no use to ask about
    return lambda use: reason()(use) if use.match is Match.USE or use.is_confirmed else None


def _inside_new(resolver: Resolver, rule: ResolvedRule, news: Iterable[Symbol]) -> SkipReason:
    held = (own for new in news for own in (new, *resolver.values(new)) if isinstance(own, Symbol))  # `new = _impl`
    steps = unique(step for own in held for step in resolver.chain(own) if step not in rule.target.symbols)
    bindings = [binding for step in steps for binding in resolver.bindings(step)]
    # Where NEW is only `import old as new` so far, that import is its definition.
    bodies = [(binding, NEW_BODY) for binding in bindings if binding.kind is not Kind.IMPORT or rule.target.successors]
    functions = unique(binding for binding in bindings if binding.kind is Kind.FUNCTION)
    called = reachable(functions, lambda function: called_by(resolver, function, rule.homes))
    for helper in islice(called, len(functions), MOST_HELPERS):
        name = helper.file.spelling(helper.node)
        bodies.append((helper, kept(f"the new definition calls {name}, so it would call itself")))
    is_inside = _inside(bodies)
    is_in_part = _in_part_of_type(resolver, [binding for binding in bindings if binding.kind is Kind.TYPE], rule.homes)
    return lambda use: is_inside(use) or is_in_part(use)


def _in_part_of_type(resolver: Resolver, aliases: list[Binding], excepted: Collection[Symbol]) -> SkipReason:
    """With `type New = Old | Setup`, `interface Setup extends Old` would make a circle. Its members would not."""

    def head_of(binding: Binding) -> tuple[int, int]:
        body = field(binding.declaration, "body")
        return binding.declaration.start_byte, body.start_byte if body else binding.declaration.end_byte

    def parts_of(binding: Binding) -> Iterator[Binding]:
        for word in _WORD.finditer(binding.file.text, *head_of(binding)):
            symbols = resolver.symbols(resolver.language.occurrence(binding.file, *word.span()).reads)
            steps = (step for symbol in symbols for step in resolver.chain(symbol) if step not in excepted)
            named = (part for step in steps if step.is_editable for part in resolver.bindings(step))
            yield from (part for part in named if part.kind in (Kind.TYPE, Kind.CLASS))

    parts = list(islice(reachable(aliases, parts_of), MOST_HELPERS))

    def reason(use: Finding) -> Outcome | None:
        found = use.occurrence
        part = next((part for part in parts if part.file is found.file and found.start in range(*head_of(part))), None)
        if part is None:
            return None
        name = part.file.spelling(part.node)
        return review(f"the new type is made of {name}, and would refer to itself", "change it by hand")

    return reason


def called_by(resolver: Resolver, function: Binding, excepted: Collection[Symbol]) -> Iterator[Binding]:
    for call in _CALL.finditer(function.file.text, *function.declaration.byte_range):
        reads = resolver.language.occurrence(function.file, *call.span(1)).reads
        for callee in resolver.values(reads) if reads else ():
            if isinstance(callee, Symbol) and callee.is_editable and callee not in excepted:
                functions = (own for own in (callee, *in_subclasses(resolver, callee)) if own not in excepted)
                bindings = (binding for function in functions for binding in resolver.bindings(function))
                yield from (binding for binding in bindings if binding.kind is Kind.FUNCTION)


def _inside(bodies: Iterable[tuple[Binding, Outcome]]) -> SkipReason:
    spans = grouped((body.file.path, (body.file.span_of(body.declaration), outcome)) for body, outcome in bodies)

    def reason(use: Finding) -> Outcome | None:
        path, offset = use.occurrence.position
        return next((outcome for (start, end), outcome in spans.get(path, ()) if start <= offset < end), None)

    return reason
