"""What has to be true of a result before it counts, whoever made the edits.

These checks know nothing of how a fix was planned. They resolve the code before and after it, and hold it to what the
report is going to say. So a fault in a planner ends as a listed refusal, and not as a broken program.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from codemods.edits.apply import Applied
from codemods.edits.catching import slips
from codemods.edits.comparison import Comparison, Pair
from codemods.edits.meanings import meaning
from codemods.language import editor_for
from discover import progress
from discover.graphs import grouped, unique
from discover.model.bindings import Import
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.resolve import import_graph, libraries
from discover.resolve.fields import signatures_of
from discover.resolve.resolver import Resolver
from discover.resolve.targets import with_global
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import syntax_errors
from discover.syntax.threads import parsing_ahead
from discover.workspace.source import Position


class Claim(NamedTuple):
    """What the report will say of one rule in one language."""

    language: str
    moved: Sequence[Finding] = ()
    staying: Sequence[Finding] = ()
    old: frozenset[Symbol] = frozenset()
    new: frozenset[Symbol] = frozenset()  # what counts as reaching NEW
    named: frozenset[Symbol] = frozenset()  # NEW as the rule names it
    headless: frozenset[Position] = frozenset()  # moved uses that become an expression which need not call anything
    repointed: frozenset[Symbol] = frozenset()  # the names that a moved import binds
    is_blind: bool = False  # the name also stays in code that no resolver can read
    relocates: bool = False  # OLD's definition goes to NEW's module
    is_switch: bool = False  # NEW is another thing than OLD, and may have other types
    keywords: tuple[str, ...] = ()  # the old and the new name of an argument
    first_steps: Callable[[], list[str]] = list  # the commands that move what a moved definition needs of its module


class Violation(NamedTuple):
    reason: str
    path: str  # the edited file that is to blame, as it was called before
    offset: int | None = None  # the use in it, if one alone is to blame
    message: str = ""  # a type checker's
    is_misfit: bool = False  # a new name is not enough for the use
    refuses: bool = False  # leaving a part out would not help
    first_steps: tuple[str, ...] = ()  # the commands that would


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


def _is_absent(resolver: Resolver, symbol: Symbol) -> bool:
    if not symbol.is_editable:
        return libraries.surely_lacks(resolver, symbol)
    if symbol.is_local or resolver.exists(symbol) or resolver.exists(symbol.as_export()):
        return False
    return all(cls.is_editable for cls in resolver.ancestors(symbol.parent))  # or else it may be inherited


def imports_resolve(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for pair in code.reads:
        if pair.new.role.is_entry and _is_lost(code, pair, claims):
            yield _blamed(code, pair, f"the import of `{pair.new.word}` at {code.where(pair.new)} would fail")
    gone = {file.module: file.path for file in code.gone}
    for old in unique([*(old for old, _ in code.edited if old), *import_graph.importers(code.before, gone)]):
        yield from _lost_modules(code, old, gone)


def _lost_modules(code: Comparison, old: ParsedFile, gone: Mapping[Symbol, str]) -> Iterator[Violation]:
    new = code.new_file(old.path)
    if new is None:
        return
    before, after = code.imports(old, new)
    earlier = {load.specifier: load.module for load in before}
    for load in after:
        was = earlier.get(load.specifier)
        if load.module is None or (was is not None and code.before.leads_nowhere(was)):
            continue
        has_left = was is not None and was in gone and not load.module.is_readable
        if (has_left or code.after.leads_nowhere(load.module)) and not _is_quoted(new, load):
            culprit = gone[was] if was and was in gone else old.path
            yield Violation(f"the import of {load.specifier} in {old.path} would lead nowhere", culprit)


def _is_quoted(file: ParsedFile, load: Import) -> bool:
    """A scan of the text also finds the imports in a comment, and in the middle of a string."""
    node = file.at(*load.span)
    return node.type == "comment" or (node.type.startswith("string_") and node.start_byte < load.span[0] - 1)


def loads_follow_moved_files(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`import "./setup"` binds no name by which it could be seen to lead to another file now."""
    moved = {old.module: old.path for old, new in code.edited if old and old.path != new.path}
    own = (old for old, new in code.edited if old and old.path != new.path)
    for old in unique([*own, *import_graph.importers(code.before, moved)]) if moved else ():
        new = code.new_file(old.path)
        loaded = (load.module for load in (code.after.language.imports_of(new) if new else ()))
        reached = {code.history.old_path(module.module) for module in loaded if module}
        for load in code.before.language.imports_of(old) if new else ():
            is_nameless = load.is_star or (not load.names and old.text[slice(*load.span)] == load.specifier.encode())
            was = load.module.module if load.module and is_nameless else ""
            if was in code.before.project.files and was not in reached and not _is_quoted(old, load):
                yield Violation(f"the import of {load.specifier} in {old.path} would no longer load {was}", old.path)


def imports_link(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A file whose old use should have failed in the same way is run by a tool that does not mind."""
    editor = editor_for(code.after)
    moved = grouped((use.occurrence.file.path, use.occurrence) for claim in claims for use in claim.moved)
    for pair in code.reads:
        if error := editor.link_error(code.after, pair.new):
            earlier = [pair.old] if pair.old else moved.get(code.history.old_path(pair.new.file.path), [])
            if not any(editor.link_error(code.before, use) for use in earlier):
                yield _blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would fail: {error}")


def names_are_defined(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for pair in code.reads:
        if _is_lost(code, pair, claims):
            yield _blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would not be defined")


def _is_lost(code: Comparison, pair: Pair, claims: Sequence[Claim]) -> bool:
    now = meaning(code.after, pair.new.reads)
    if pair.new.role.is_prose and any(claim.relocates for claim in claims):
        return False  # a `{@link}` in moved code gets no import
    if now.is_known or not now.missing or pair.new.role.may_implement or pair.new.doubt:
        return False
    # The user may name a global that no list has, and an edit may repeat one that the file relied on already.
    named = [own for claim in claims for new in claim.named for own in with_global(new)]
    is_named = any(new.is_within(symbol) for new in named for symbol in now.missing)
    if is_named and all(symbol.is_global for symbol in now.missing):
        return False
    if pair.old is not None:
        return meaning(code.before, pair.old.reads).must_be_kept
    sources = {old.module for claim in claims if claim.relocates for old in claim.old}  # a move repeats their imports
    paths = (code.history.old_path(pair.new.file.path), *sorted(sources))
    return not any(_was_missing(code, path, pair.new) for path in paths)


def _was_missing(code: Comparison, path: str, written: Occurrence) -> bool:
    old = code.before.file(path)
    earlier = code.before.occurrences(old, written.word) if old else []
    return any(meaning(code.before, occurrence.reads).missing for occurrence in earlier)


def moved_uses_reach_new(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for claim in (claim for claim in claims if claim.new):
        uses = [use for use in _reads(claim.moved) if use.position not in claim.headless]
        arrived = code.counterparts(uses, claim.new)
        by_checker = {use.occurrence.position for use in claim.moved if use.is_by_checker} - arrived.keys()
        if unseen := [use for use in uses if use.position in by_checker]:
            arrived |= code.counterparts(unseen, claim.new, asks_checker=True)
        for use in (use for use in uses if use.position not in arrived):
            yield Violation(f"the use at {use.where} would not lead to NEW", *use.position)


def _reads(uses: Iterable[Finding]) -> list[Occurrence]:
    """The uses that are known to read the API. Imports have a check of their own."""
    return [use.occurrence for use in uses if use.reads and not (use.role.passes_on or use.doubt)]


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
        yield _blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would change its meaning")


def _is_set_by(resolver: Resolver, read: Occurrence, moved: set[Position]) -> bool:
    """After `version = old().version`, the variable follows the call."""
    steps = (step for symbol in resolver.symbols(read.reads) for step in resolver.chain(symbol))
    variables = (binding for step in steps for binding in resolver.bindings(step) if binding.kind is Kind.VARIABLE)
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
        uses = [use for use in _reads([*claim.moved, *claim.staying]) if use.role is not Role.ANNOTATION]
        arrived = code.counterparts(uses, claim.new | claim.old)
        moved = {use.occurrence.position for use in claim.moved}
        pairs = [(use, arrived[use.position]) for use in uses if use.position in arrived]
        for double, use, is_lost in slips(code, pairs, claim.old | claim.new):
            change = "no longer catch" if is_lost else "begin to catch"
            culprit = use if use.position in moved else double
            yield Violation(
                f"what {double.where} puts in its place would {change} the use at {use.where}", *culprit.position
            )


def types_still_fit(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`load(url).json()` fails if what NEW returns has no `json`."""
    switches = [claim for claim in claims if claim.is_switch]
    if not switches or code.after.snapshot.repository.environment is None:
        return
    from codemods.edits import type_errors
    from discover.types.failures import may_tell

    switched = [use for claim in switches if may_tell(code.after, claim.named) for use in _reads(claim.moved)]
    for failure in type_errors.new_failures(code, switched):
        path, start, _ = type_errors.origin(code, failure)
        source = code.before.snapshot.source(path)
        reason = f"{source.where(start) if source else path} would fail, says {failure.checker}: {failure.message}"
        for use in type_errors.culprits(code, failure, switched):
            yield Violation(reason, *use.position, failure.message, is_misfit=True)


def results_still_fit(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`if authorize(user):` is never true if NEW returns nothing, and no checker minds that."""
    for claim in (claim for claim in claims if claim.is_switch and claim.moved):
        from codemods.edits.results import why_unfit

        calls = [use for use in _reads(claim.moved) if use.role is Role.CALL]
        arrived = code.counterparts(calls, claim.new)
        for use in (use for use in calls if use.position in arrived):
            if (reason := why_unfit(code.after, arrived[use.position])) and not why_unfit(code.before, use):
                yield Violation(reason, *use.position, is_misfit=True)


def keywords_are_taken(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A call that fitted its function still does, whichever of the two was edited."""
    for claim in (claim for claim in claims if claim.keywords and claim.moved):
        for keyword in (found for name in claim.keywords for found in code.after.everywhere(name)):
            if not _is_rejected(code.after, keyword):
                continue
            traced = code.history.trace(keyword.position)
            old = code.before.file(traced.path)
            earlier = code.words_before(old, traced.start, max(traced.end, traced.start + 1)) if old else []
            earlier = [word for word in earlier if word.span[0] <= traced.position.offset < word.span[1]] or earlier
            if not any(_is_rejected(code.before, word) for word in earlier):
                place = claim.moved[0].occurrence.position if traced.is_copy else (traced.path, traced.start)
                yield Violation(f"the call at {code.where(keyword)} would not take `{keyword.word}`", *place)


def _is_rejected(resolver: Resolver, keyword: Occurrence) -> bool:
    callees = resolver.values(keyword.base) if keyword.role is Role.KEYWORD and keyword.base else []
    signatures = [signature for callee in callees for signature in signatures_of(resolver, callee)]
    names = {parameter.name for signature in signatures for parameter in signature.parameters if parameter.by_keyword}
    return bool(signatures) and keyword.word not in names and not any(one.rest_keywords for one in signatures)


def modules_still_load(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A definition that changes its module changes the order in which code runs."""
    olds = {old.whole_module for claim in claims if claim.relocates for old in claim.old}
    news = {new.whole_module for claim in claims if claim.relocates for new in claim.named}
    if not olds:
        return
    from codemods.edits import loading

    for read, circle in loading.new_failures(code, olds, news):
        if not circle:
            yield Violation(f"`{read.word}` at {code.where(read)} would be read before it is defined", read.file.path)
            continue
        names = " -> ".join(module.module for module in (*circle, circle[0]))
        reason = f"the move would make an import cycle, {names}, in which `{read.word}` is read too early"
        is_between_the_two = {*circle} <= olds | news
        steps = tuple(step for claim in claims if is_between_the_two for step in claim.first_steps())
        yield Violation(reason, circle[-1].module, refuses=True, first_steps=steps)


CHECKS: tuple[Check, ...] = (
    still_parses,
    new_exists,
    imports_resolve,
    loads_follow_moved_files,
    imports_link,
    names_are_defined,
    moved_uses_reach_new,
    staying_uses_keep_their_meaning,
    unsure_uses_find_old,
    doubles_catch_the_same_uses,
    modules_still_load,
    types_still_fit,
    results_still_fit,
    keywords_are_taken,
)


def _blamed(code: Comparison, pair: Pair, reason: str) -> Violation:
    """The edit that wrote the name is to blame; or else the nearest edited file on its way to its definition."""
    traced = code.history.trace(pair.new.position)
    if pair.old is None:
        return Violation(reason, traced.path, traced.start)
    edited = {code.history.old_path(path) for path in code.applied.paths}.union(code.applied.deleted)
    ways = ((code.before, pair.old.reads), (code.after, pair.new.reads))
    for resolver, expr in ways:
        steps = (step for symbol in resolver.symbols(expr) for step in resolver.chain(symbol))
        paths = (binding.file.path for step in steps for binding in resolver.bindings(step))
        if culprit := next((path for path in paths if path in edited), None):
            return Violation(reason, culprit)
    return Violation(reason, traced.path)
