"""Rename: NEW does not exist yet, so OLD's definition takes its name. A use that stays gets a forwarding alias."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from codemods import skips
from codemods.fix import Demands, Edit, Fix, Unfixable, editing
from codemods.imports.names import fresh_name
from codemods.imports.plan import ImportAction, ImportPlan
from codemods.refactorings.demands import demands_of
from codemods.refactorings.mocks import with_manual_mocks
from codemods.refactorings.planning import (
    Batch,
    Refactoring,
    Task,
    Uses,
    batch_of,
    skipping,
    with_fixes,
    with_templates,
)
from codemods.resolved import ResolvedRule
from codemods.sites import OUT_OF_SCOPE, waiting
from discover.errors import Refusal
from discover.graphs import unique
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Occurrence, Role
from discover.resolve.libraries import is_one_api, is_read
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol


def resolve(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    assert rule.new is not None
    name = rule.new.name
    rule = with_manual_mocks(resolver, rule, name)
    renamed = {home: home.name if home.is_editable and resolver.is_default(home) else name for home in rule.homes}
    # Another path to the same library function need not have NEW.
    renamed = {home: own for home, own in renamed.items() if _has_new(resolver, rule, home)}
    renamed |= _stand_ins(resolver, rule, name)
    return Refactoring(taking_names(rule, renamed), plan)


def _has_new(resolver: Resolver, rule: ResolvedRule, home: Symbol) -> bool:
    assert rule.new is not None
    return (
        not home.is_outside or home in rule.target.roots or is_one_api(resolver, home.renamed(rule.new.name), rule.new)
    )


def taking_names(rule: ResolvedRule, renamed: dict[Symbol, str]) -> ResolvedRule:
    assert rule.new is not None
    arrivals = {old.renamed(renamed.get(old, rule.new.name)) for old in rule.target.symbols}
    private = {symbol.as_private() for symbol in arrivals if symbol.is_export}
    return rule._replace(renamed=renamed, new_name=rule.new.name, arrivals=rule.arrivals | arrivals | private)


def plan(task: Task) -> Batch:
    uses = skipping(task.findings, skips.by_policy(task.resolver, task.policy, task.findings))
    uses = waiting_for_definitions(task, uses)
    return with_aliases(task, with_fitting_calls(task, uses), _beside_definitions)


def with_fitting_calls(task: Task, uses: Uses) -> Uses:
    """A definition that is renamed takes the calls that it took. A library's NEW is another function, and may not."""
    is_another = task.rule.new is not None and not task.rule.new.is_editable and is_read(task.resolver, task.rule.new)
    return with_templates(task, uses) if is_another or task.policy.refactor_all else uses


def with_aliases(task: Task, uses: Uses, aliases: Callable[[ImportPlan, Uses], Fix]) -> Batch:
    """An unsure site keeps its alias if it can have one. If not, the user's word lets the rename go on without."""
    batch = _with_aliases(task, uses, aliases)
    if not any(site.waits for site in batch.sites):
        return batch
    vouched, ignored = skips.vouched_key(task.policy), skips.ignored_receiver(task.policy)
    freed = [use._replace(skip=vouched(use.finding) or ignored(use.finding) or use.skip) for use in uses]
    return batch if freed == uses else _with_aliases(task, freed, aliases)


def _with_aliases(task: Task, uses: Uses, aliases: Callable[[ImportPlan, Uses], Fix]) -> Batch:
    """Where a use stays and no alias can forward to NEW, the whole rename waits."""
    uses, imports = with_fixes(task, uses)
    # A definition may have been stuck, or tied to a use that stays.
    if (held := waiting_for_definitions(task, uses)) is not uses:
        uses, imports = with_fixes(task, held)
    try:
        return batch_of(task, uses, imports, Fix() if all(use.skip for use in uses) else aliases(imports, uses))
    except Unfixable as reason:
        staying = next((use for use in uses if use.skip and not skips.is_inner(use.skip)), None)
        where = f"the use at {staying.finding.occurrence.where}" if staying else "a use"
        outcome = waiting(f"{where} stays, and no alias can serve it: {reason}", "settle that use, and run again")
        return batch_of(task, *with_fixes(task, skipping(uses, lambda use: outcome)))


def _beside_definitions(imports: ImportPlan, uses: Uses) -> Fix:
    return forwarding_aliases(imports, uses, imports.liveness.needs_old) + editing(*_exports_of_stand_ins(imports))


def waiting_for_definitions(task: Task, uses: Uses) -> Uses:
    """If one definition cannot be renamed, nothing is: NEW would not exist, or would skip an override."""
    for finding, skip, *_ in uses:
        if skip and finding.doubt and finding.doubt.cause is Cause.SPELLING and task.policy.unsure != "ignore":
            outcome = waiting(f"the code at {finding.occurrence.where} may need its name", "settle that site first")
            return [use._replace(skip=use.skip or outcome) for use in uses]
        if not _may_define(task, finding) or skip is None or skip is skips.DEFINITION:
            continue
        where = finding.occurrence.where
        if skip is OUT_OF_SCOPE and finding.binds in task.rule.target.roots and not task.policy.partial:
            raise Refusal(
                f"{task.rule.variants[0].rule.new} does not exist, and the definition to rename, {where}, is outside"
                " the scope. Add its folder with --path, or define NEW first."
            )
        what = "key" if finding.role is Role.KEY else "definition"
        outcome = waiting(f"the {what} at {where} cannot be renamed: {skip.reason}", f"free that {what}, and run again")
        return [use._replace(skip=use.skip or outcome) for use in uses]
    return uses


def _may_define(task: Task, finding: Finding) -> bool:
    """No alias helps an object that has only the old member, if it is given to code that reads the new one."""
    if finding.doubt is None or finding.doubt.cause is not Cause.OWNER or task.policy.unsure == "ignore":
        return finding.binds in task.rule.homes
    return finding.role.may_implement or finding.role in (Role.KEYWORD, Role.ASSIGNMENT)


def forwarding_aliases(imports: ImportPlan, uses: Uses, needed: set[Symbol], will_warn: bool = False) -> Fix:
    rule, editor = imports.rule, imports.editor
    demands = demands_of(imports.resolver, uses)._replace(will_warn=will_warn) if needed else Demands()
    edits: list[Edit | None] = []
    for home in sorted(needed.intersection(rule.renamed)):
        if imports.action(home) is ImportAction.KEEP:
            continue
        if demands.by_spelling:
            raise Unfixable("it goes by the name's spelling, as a keyword or a key does")
        # Overloads and the like stand together, and need one alias after the last.
        bindings = imports.resolver.bindings(home)
        last = {(binding.file, editor.GRAMMAR.statement_of(binding.node).parent): binding for binding in bindings}
        name = rule.renamed.get(home.as_private(), rule.renamed[home])
        edits += [editor.alias(binding, home, name, deprecated=True, demands=demands) for binding in last.values()]
    return editing(*unique(filter(None, edits)))


def _exports_of_stand_ins(imports: ImportPlan) -> Iterator[Edit]:
    name = imports.rule.new_name or ""
    for home, local in imports.rule.renamed.items():
        if local not in (name, home.name):
            yield from imports.editor.export_as(imports.resolver.bindings(home), local, name)


def _stand_ins(resolver: Resolver, rule: ResolvedRule, name: str) -> dict[Symbol, str]:
    """Other local names for definitions whose module has NEW's name taken, and can still export them as NEW."""
    olds, names = rule.target.symbols, {}
    for old in sorted(olds):
        if old.is_export and any(not source.path for source in resolver.aliased(old.renamed(name))):
            raise Refusal(f"{resolver.describe(old.renamed(name))} is a module already. Choose another name.")
        files = unique(binding.file for binding in resolver.bindings(old))
        occurrences = (occurrence for file in files for occurrence in resolver.occurrences(file, name))
        clash = next((occurrence for occurrence in occurrences if _clashes(resolver, rule, old, occurrence)), None)
        if clash is None:
            continue
        if not old.is_private or old.as_export() not in olds:
            raise name_is_taken(rule, clash)
        names[old] = fresh_name(clash.file, name)
    return names


def _clashes(resolver: Resolver, rule: ResolvedRule, old: Symbol, occurrence: Occurrence) -> bool:
    symbol = occurrence.binds or occurrence.reads
    if not isinstance(symbol, Symbol) or symbol.is_nested or resolver.reaches(symbol, rule.target.symbols):
        return False
    if occurrence.binds:
        return (symbol.origin, symbol.scope) == (old.origin, old.scope)
    if resolver.registration.has_export_table:  # a free name may be any of the host's globals
        return old.is_private and occurrence.role is not Role.ANNOTATION
    return symbol.name in resolver.language.BUILTINS  # any other free name is code written ahead of the rename


def name_is_taken(rule: ResolvedRule, clash: Occurrence) -> Refusal:
    name = clash.word
    return Refusal(
        f"{name} already means something else at {clash.where}, so {rule.target.name} cannot"
        f" take that name. Choose another, or, to switch to that {name}, name it as module:{name}."
    )
