"""What has to be true of a result before it counts, whoever made the edits.

These checks know nothing of how a fix was planned. They resolve the code before and after it, and hold it to what the
report is going to say. So a fault in a planner ends as a listed refusal, and not as a broken program.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from codemods.edits.apply import Applied
from codemods.language import editor_for
from codemods.postconditions.catching import slips
from codemods.postconditions.claims import Claim, Violation, blamed, reads
from codemods.postconditions.comparison import Comparison
from codemods.postconditions.effects import effects_still_run
from codemods.postconditions.linking import (
    imports_link,
    imports_resolve,
    loads_follow_moved_files,
    modules_still_load,
    names_are_defined,
    switched_modules_load,
)
from discover import progress
from discover.graphs import grouped, unique
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import misfit
from discover.resolve import libraries
from discover.resolve.fields import signatures_of
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import enclosing, field
from discover.syntax.parser import syntax_errors
from discover.syntax.threads import parsing_ahead
from discover.workspace.source import Position

Check = Callable[[Comparison, Sequence[Claim]], Iterator[Violation]]


def violations(applied: Applied, claims: Sequence[Claim] = ()) -> list[Violation]:
    """Those of the first check that fails: later ones would only repeat them in other words."""
    if applied.failed:
        return [Violation(reason, path) for path, reason in applied.failed.items()]
    by_language = grouped((claim.language, claim) for claim in claims)
    comparisons = [_compared(applied, language, by_language.get(language, [])) for language in applied.languages]
    with parsing_ahead(new for code, _ in comparisons for _, new in code.edited):
        for check in CHECKS:
            if failures := [violation for code, own in comparisons for violation in check(code, own)]:
                return unique(failures)
    return []


def _compared(applied: Applied, language: str, claims: list[Claim]) -> tuple[Comparison, list[Claim]]:
    with_uses = frozenset(use.occurrence.file.path for claim in claims for use in claim.staying)
    return Comparison(applied, language, with_uses), claims


def still_parses(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    editor = editor_for(code.after)
    for old, new in progress.counted("Checking the edits", code.edited):
        path = code.history.old_path(new.path)
        if len(syntax_errors(new)) > (len(syntax_errors(old)) if old else 0):
            yield Violation("it would no longer parse", path)
        elif code.only_renames(new):
            continue
        elif (error := editor.syntax_error(new)) and not (old and editor.syntax_error(old)):
            yield Violation(f"it would no longer parse ({error})", path)


def new_exists(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for claim in claims:
        absent = [new for new in sorted(claim.named) if _is_absent(code.after, new)]
        for use in claim.moved if absent else ():
            yield Violation(f"{code.after.describe(absent[0])} would not exist", *use.occurrence.position)
        for new in sorted(new for new in claim.new if new.is_export and code.before.bindings(new)):
            if _is_absent(code.after, new):
                yield Violation(f"{code.after.describe(new)} would be gone", new.module)


def _is_absent(resolver: Resolver, symbol: Symbol) -> bool:
    if not symbol.is_editable:
        return libraries.surely_lacks(resolver, symbol)
    if symbol.is_local or resolver.exists(symbol) or resolver.exists(symbol.as_export()):
        return False
    return all(cls.is_editable for cls in resolver.ancestors(symbol.parent))  # or else it may be inherited


def moved_uses_reach_new(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for claim in (claim for claim in claims if claim.new):
        uses = [use for use in reads(claim.moved) if use.position not in claim.headless]
        arrived = code.counterparts(uses, claim.new)
        by_checker = {use.occurrence.position for use in claim.moved if use.is_by_checker} - arrived.keys()
        if unseen := [use for use in uses if use.position in by_checker]:
            arrived |= code.counterparts(unseen, claim.new, asks_checker=True)
        for use in (use for use in uses if use.position not in arrived):
            yield Violation(f"the use at {use.where} would not lead to NEW", *use.position)


def staying_uses_keep_their_meaning(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    moved = {use.occurrence.position for claim in claims for use in claim.moved}
    staying = {use.occurrence.position for claim in claims for use in claim.staying}
    repointed = {symbol for claim in claims for symbol in claim.repointed}
    news = {new for claim in claims for new in claim.new}
    for pair in code.reads:
        if pair.old is None or pair.old.position in moved or code.keeps_meaning(pair):
            continue
        if pair.new.role.is_prose and any(claim.relocates for claim in claims):
            continue
        if pair.old.position not in staying:
            # A name follows the import that gives it, a member follows its object, and NEW is still NEW.
            follows = code.before.reaches(pair.old.reads, repointed) or not code.keeps_receiver(pair)
            follows = follows or _is_set_by(code.before, pair.old, moved)
            if follows or (code.before.reaches(pair.old.reads, news) and code.after.reaches(pair.new.reads, news)):
                continue
        yield blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would change its meaning")


def _is_set_by(resolver: Resolver, read: Occurrence, moved: set[Position]) -> bool:
    """After `version = old().version`, the variable follows the call."""
    steps = (step for symbol in resolver.symbols(read.reads) for step in resolver.chain(symbol))
    bindings = ((step, binding) for step in steps for binding in resolver.bindings(step))
    variables = (
        own
        for step, own in bindings
        if own.kind is Kind.VARIABLE
        or (step.is_local and own.kind is Kind.IMPORT and own.node.type.startswith("shorthand"))
    )
    spans = ((binding.file.path, *binding.file.span_of(binding.declaration)) for binding in variables)
    return any(use.path == path and start <= use.offset < end for path, start, end in spans for use in moved)


def unsure_uses_find_old(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A use that cannot be resolved may be any of OLD's names, so they all have to stay."""
    for claim in claims:
        needed = {use.reads for use in claim.staying if use.reads and use.occurrence.key}
        if claim.is_blind or any(use.symbol is None for use in claim.staying):
            needed |= {old for old in claim.old if not old.is_private or old.as_export() not in claim.old}
        for symbol in sorted(symbol for symbol in needed if not symbol.is_local):
            bindings = code.before.bindings(symbol)
            if bindings and not code.after.exists(symbol):
                reason = f"{code.before.describe(symbol)} would be gone, and a use that stays may need it"
                yield Violation(reason, bindings[0].file.path)


def doubles_catch_the_same_uses(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for claim in (claim for claim in claims if claim.new):
        uses = [use for use in reads([*claim.moved, *claim.staying]) if use.role is not Role.ANNOTATION]
        arrived = code.counterparts(uses, claim.new | claim.old)
        moved = {use.occurrence.position for use in claim.moved}
        pairs = [(use, arrived[use.position]) for use in uses if use.position in arrived]
        for double, use, is_lost in slips(code, pairs, claim.old | claim.new):
            is_of_new = not is_lost and double.position not in moved
            if is_of_new and claim.is_meant(double):
                continue
            change = "no longer catch" if is_lost else "begin to catch"
            word = f". If it is meant to, pass --receiver {double.where}" if is_of_new else ""
            culprit = use if use.position in moved else double
            yield Violation(
                f"what {double.where} puts in its place would {change} the use at {use.where}{word}", *culprit.position
            )


def types_still_fit(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`load(url).json()` fails if what NEW returns has no `json`."""
    if not any(claim.is_switch for claim in claims) or code.after.snapshot.repository.environment is None:
        return
    from codemods.postconditions import type_errors

    switched = type_errors.switched_reads(code, claims)
    for failure in type_errors.new_failures(code, switched):
        fate = "fail" if failure.is_fatal else "not compile"
        reason = f"{type_errors.place(code, failure)} would {fate}, says {failure.checker}: {failure.message}"
        for use in type_errors.culprits(code, failure, switched):
            yield Violation(reason, *use.position, failure.message, is_misfit=True)


def keys_still_compile(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A compiler follows types that the resolver cannot, and so knows of a key that was missed."""
    for claim in (claim for claim in claims if claim.keys and claim.moved and not claim.staying):
        from codemods.postconditions import type_errors

        if failures := type_errors.naming(code, claim.keys):
            places = ", ".join(unique(type_errors.place(code, failure) for failure in failures))
            reason = f"{places} would not compile, says {failures[0].checker}: {failures[0].message}"
            yield Violation(reason, *claim.moved[0].occurrence.position, failures[0].message)


def results_still_fit(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`if authorize(user):` is never true if NEW returns nothing, and no checker minds that."""
    for claim in (claim for claim in claims if claim.is_switch and claim.moved):
        from codemods.postconditions.results import why_unfit

        calls = [use for use in reads(claim.moved) if use.role is Role.CALL]
        arrived = code.counterparts(calls, claim.new)
        for use in (use for use in calls if use.position in arrived):
            if reason := why_unfit(code.before, use, code.after, arrived[use.position]):
                yield Violation(reason, *use.position, is_misfit=True)


def keywords_are_taken(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A call that fitted its function still does, whichever of the two was edited."""
    for claim in (claim for claim in claims if claim.keywords and claim.moved):
        for keyword in (found for name in claim.keywords for found in code.after.everywhere(name)):
            if not (faults := _faults_of_call(code.after, keyword)):
                continue
            traced = code.history.trace(keyword.position)
            old = code.before.file(traced.path)
            earlier = code.words_before(old, traced.start, max(traced.end, traced.start + 1)) if old else []
            earlier = [word for word in earlier if word.span[0] <= traced.position.offset < word.span[1]] or earlier
            if all(len(_faults_of_call(code.before, word)) < len(faults) for word in earlier):
                place = claim.moved[0].occurrence.position if traced.is_copy else (traced.path, traced.start)
                yield Violation(f"the call at {code.where(keyword)} would {faults[0]}", *place)


def _faults_of_call(resolver: Resolver, keyword: Occurrence) -> list[str]:
    callees = resolver.values(keyword.base) if keyword.role is Role.KEYWORD and keyword.base else []
    signatures = [signature for callee in callees for signature in signatures_of(resolver, callee)]
    names = {parameter.name for signature in signatures for parameter in signature.parameters if parameter.by_keyword}
    is_unknown = bool(signatures) and keyword.word not in names and not any(one.rest_keywords for one in signatures)
    callee = field(enclosing(keyword.node, ("call",)), "function") if signatures else None
    call = resolver.language.call_at(keyword.file, callee) if callee else None
    reasons = [misfit(call.arguments, signature, "it") for signature in signatures] if call else []
    faults = [f"not take `{keyword.word}`"] if is_unknown else []
    return [*faults, f"not fit: {reasons[0]}"] if reasons and all(reasons) else faults


CHECKS: tuple[Check, ...] = (
    still_parses,
    new_exists,
    imports_resolve,
    loads_follow_moved_files,
    imports_link,
    switched_modules_load,
    names_are_defined,
    moved_uses_reach_new,
    staying_uses_keep_their_meaning,
    unsure_uses_find_old,
    doubles_catch_the_same_uses,
    modules_still_load,
    effects_still_run,
    types_still_fit,
    results_still_fit,
    keywords_are_taken,
    keys_still_compile,
)
