"""Move: NEW's module lacks the name, so OLD's definition goes there. A use that stays gets a forwarding import."""

from __future__ import annotations

from functools import cache, partial
from itertools import takewhile

from codemods import skips
from codemods.fix import Fix, Importable, Unfixable, combined
from codemods.imports.plan import ImportPlan
from codemods.imports.rewriter import Rewriter
from codemods.language import editor_for
from codemods.moving import mover_for
from codemods.refactorings import mocks
from codemods.refactorings.moving import effects, helpers, loggers
from codemods.refactorings.moving.carrying import carried, passed_on
from codemods.refactorings.moving.destination import require_in_scope
from codemods.refactorings.moving.passages import passages_of
from codemods.refactorings.moving.uses import Ends
from codemods.refactorings.planning import Batch, Refactoring, Task, Use, Uses, batch_of, skipping, with_fixes
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome, Policy, waiting
from codemods.skips import SkipReason
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Role
from discover.resolve import import_graph, name_lists
from discover.resolve.doubles import replaces
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.generated import why_generated


def resolve(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    assert rule.new is not None
    new = rule.new.as_export()
    homes = frozenset(home for home in rule.homes if resolver.reaches(home, rule.target.symbols))
    variant = rule.variants[0]._replace(new=new, importable=Importable(new.whole_module, new.name))
    rule = rule._replace(variants=(variant,), importable=variant.importable, new_name=new.name, homes=homes)
    arrivals, warning = frozenset({new, new.as_private()}), effects.loaded_earlier(resolver, new.whole_module)
    return Refactoring(rule._replace(arrivals=arrivals, relocates=True, warning=warning), plan)


def plan(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    if not task.policy.partial:
        require_in_scope(resolver, rule, task.policy)
    uses = skipping(
        task.findings,
        _spelled_the_same(resolver, rule),
        _looked_up_in_an_importer(task),
        _taken_from_new_module(resolver, rule),
        skips.by_policy(resolver, task.policy, task.findings),
    )
    try:
        return _moved(task, uses)
    except Unfixable as reason:
        outcome = waiting(f"the definition cannot be moved: {reason}", "move it by hand, and run again")
        return batch_of(task, *with_fixes(task, skipping(uses, lambda use: outcome)))


def _spelled_the_same(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """`client._Client__key`, `visit_Old` and `url_for("old")` go by the name, and not by the module."""
    outcome = Outcome("unrelated", None, "it is made of the name, which stays as it is")

    def reason(use: Finding) -> Outcome | None:
        is_label = use.doubt is not None and use.doubt.cause is Cause.SPELLING and use.symbol is None
        if not (use.role is Role.DERIVED or is_label) or rule.new_name != rule.target.name:
            return None
        is_looked_up = name_lists.as_listed(resolver, rule.target, use.occurrence).role is Role.STRING
        return None if is_looked_up else outcome

    return reason


def _looked_up_in_an_importer(task: Task) -> SkipReason:
    """`getattr(package, key)` finds the same object under the same name, once the package's import is repointed."""
    resolver, rule = task.resolver, task.rule
    outcome = Outcome("unrelated", None, "it can only look into a module that goes on importing the name")
    starred = cache(lambda: {file.module for file in _stars(task) if not _held(task, file.path)})

    def goes_on_offering(symbol: Symbol) -> bool:
        steps = list(takewhile(lambda step: step not in rule.homes, resolver.chain(symbol)))
        is_by_name = bool(steps) and any(own.kind is Kind.IMPORT for own in resolver.bindings(steps[-1]))
        return is_by_name or any(step.whole_module in starred() for step in steps)

    def reason(use: Finding) -> Outcome | None:
        if not use.doubt or rule.new_name != rule.target.name or replaces(use.occurrence):
            return None
        looked_up = [use.reads] if use.reads and use.occurrence.key is not None else []
        looked_up = looked_up or [module.child(rule.target.name) for module in use.doubt.through]
        return outcome if looked_up and all(map(goes_on_offering, looked_up)) else None

    return reason


def _taken_from_new_module(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """That module only imports it so far, and is going to have it."""
    outcome = Outcome("unrelated", None, "it is taken from the new module already")

    def reason(use: Finding) -> Outcome | None:
        is_elsewhere = rule.new is not None and use.occurrence.file.module != rule.new.whole_module
        return outcome if is_elsewhere and resolver.reaches(use.reads, rule.arrivals) else None

    return reason


def _moved(task: Task, uses: Uses) -> Batch:
    resolver = task.resolver
    barrels = _stars(task)
    stars = {file: needs_line for file, needs_line in barrels.items() if not _held(task, file.path)}
    rule = task.rule._replace(starred=frozenset(file.module for file in stars))
    task = task._replace(rule=rule)
    ends = Ends(task, passages_of(resolver, rule))
    swaps = loggers.swaps(ends, task.findings)
    old_names = {old.name for old in task.policy.successors}
    offers = helpers.offer(ends, old_names), helpers.offer_for_keys(ends, task.findings)
    warnings = (rule.warning, "it will log by its new module's logger" if swaps else "", *offers)
    task = task._replace(rule=rule._replace(warning="; ".join(filter(None, warnings))))
    _require_free(task, ends, uses)
    effects.require_no_setup(ends, task.findings)
    effects.require_same_ground(ends)
    uses = skipping(
        uses,
        lambda use: skips.DEFINITION if ends.is_inside(use) or ends.exported(use) else None,
        mocks.under_mocked_module(resolver, rule, task.findings),
        mocks.hiding_other_exports(resolver, rule),
    )
    uses, imports = with_fixes(task, uses, ends.fix)
    is_passed_on = any(needs_line for file, needs_line in barrels.items() if file not in stars)
    forwarded = set(rule.homes) if is_passed_on else _forwarded(ends, task.policy, imports, uses)
    uses = [_as_definition(ends, imports, use, forwarded) if use.skip is skips.DEFINITION else use for use in uses]
    lines = (passed_on(resolver, ends, file) for file, needs_line in stars.items() if needs_line)
    passages = (carried(task, ends, passage, uses, forwarded, swaps) for passage in ends.passages)
    batch = batch_of(task, uses, imports, combined([*passages, *lines]))
    assert batch.claim is not None
    # An export that goes leaves nothing in its place.
    arriving = [use for use in batch.claim.moved if not ends.exported(use)]
    repointed = batch.claim.repointed | {swap.old for swap in swaps}
    claim = batch.claim._replace(moved=arriving, repointed=repointed, first_steps=partial(helpers.first_steps, ends))
    return batch._replace(claim=claim)


def _require_free(task: Task, ends: Ends, uses: Uses) -> None:
    """Nothing may hold the definition in its place, or keep it from the new one."""
    for finding, skip, *_ in uses:
        is_in_the_way = finding.assigned_to in task.rule.arrivals
        is_mangled = finding.role is Role.DERIVED and not finding.doubt and ends.name != task.rule.target.name
        if (
            skip
            and skip.status != "unrelated"
            and (is_mangled or (finding.symbol and (ends.is_inside(finding) or is_in_the_way)))
        ):
            raise Unfixable(f"{finding.occurrence.where} has to stay: {skip.reason}")
    for path in (passage.destination.path for passage in ends.passages):
        if held := _held(task, path):
            raise Unfixable(f"{path} has to stay as it is: {held.reason}")
        source = task.resolver.snapshot.source(path)
        if source and why_generated(source) and not task.policy.takes(source, 0):
            raise Unfixable(f"{path} is generated, and the next build would drop it")


def _held(task: Task, path: str) -> Outcome | None:
    source = task.resolver.snapshot.source(path)
    return task.policy.skip_reason(source, len(source.text)) if source else None


def _stars(task: Task) -> dict[ParsedFile, bool]:
    """`export * from "./old"` passes it on without naming it. Each such file, and whether it has to name NEW."""
    resolver, root, new = task.resolver, task.rule.target.root.as_export(), task.rule.new
    assert new is not None
    stars: dict[ParsedFile, bool] = {}
    for file in import_graph.importers(resolver, [root.whole_module]):
        loads = {load.module: load for load in resolver.language.imports_of(file) if load.is_star}
        entry = mover_for(resolver).star_entry(file, loads[root.whole_module]) if root.whole_module in loads else None
        offered = file.module.child(root.name)
        has_it = root in resolver.chain(offered) and all(own.file is not file for own in resolver.bindings(offered))
        if entry and has_it and file.module != new.whole_module:
            stars[file] = new.whole_module not in loads or not resolver.registration.has_export_table
    return stars


def _forwarded(ends: Ends, policy: Policy, imports: ImportPlan, uses: Uses) -> set[Symbol]:
    """The old module's names for it that have to go on working."""
    homes = ends.rule.homes
    if effects.registers_itself(ends) or effects.is_taken_as_a_whole(ends) or _leaves_an_entry(ends, policy):
        return set(homes)
    # A default export that no file imports is there for a framework, which finds it by the file's path.
    unread = (home for home in homes if ends.resolver.is_default(home) and home not in imports.liveness.read)
    kept = filter(None, (ends.exported(use.finding) for use in uses if use.skip is not skips.DEFINITION))
    is_spare = policy.remove_old and not policy.deprecate and imports.liveness.is_served_by_barrels
    return {*homes.intersection(() if is_spare else imports.liveness.needs_old), *unread, *kept}


def _leaves_an_entry(ends: Ends, policy: Policy) -> bool:
    """A package's users could no longer get at it."""
    is_published, passage = mover_for(ends.resolver).is_published, ends.passages[0]
    is_kept = ends.name == ends.rule.target.name and not policy.remove_old
    return is_kept and is_published(passage.source) and not is_published(passage.destination)


def _as_definition(ends: Ends, imports: ImportPlan, use: Use, forwarded: set[Symbol]) -> Use:
    """A name in the moved code, or in the old module's exports."""
    finding, occurrence = use.finding, use.finding.occurrence
    if ends.is_inside(finding):
        return Use(finding, fix=ends.inner_fix(Rewriter(imports), finding))
    if ends.exported(finding) in forwarded:
        return Use(finding)
    if finding.reads is None:
        return Use(finding, fix=Fix())  # `exports.old = old` goes as a whole
    entry = occurrence.entry or editor_for(ends.resolver).GRAMMAR.statement_of(occurrence.node)
    return Use(finding, fix=Fix(drops=((occurrence.file, entry),)))
