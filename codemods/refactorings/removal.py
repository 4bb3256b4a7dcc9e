"""`--remove-old`: once nothing uses OLD, its definition goes, with its exports and the imports that only it used."""

from __future__ import annotations

from functools import partial

from codemods.fix import Fix, editing
from codemods.language import editor_for, variables_in
from codemods.moving import mover_for
from codemods.refactorings.planning import Batch, Task, Uses, batch_of, reported, with_fixes
from codemods.sites import renamed, review
from codemods.skips import DEFINITION, OWN_BODY
from discover.graphs import grouped
from discover.model.expressions import Called
from discover.model.occurrences import Role
from discover.resolve import import_graph
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile

_REMOVED = renamed("removed with the old definition")


def removal(task: Task, uses: Uses) -> Batch | None:
    """None unless that was asked for, and the definition is all that is left."""
    resolver, rule, editor = task.resolver, task.rule, editor_for(task.resolver)
    is_unused = all(use.skip in (DEFINITION, OWN_BODY) for use in uses) and not task.is_blind and not rule.keeps_head
    if not (task.policy.remove_old and is_unused):
        return None
    occurrences = [use.finding.occurrence for use in uses]
    if any(task.policy.skip_reason(occurrence.file.source, occurrence.span[0]) for occurrence in occurrences):
        return None
    homes = [home for home in sorted(rule.homes) if home.is_editable and resolver.reaches(home, rule.target.symbols)]
    if _defines_new(task, homes):
        return None
    bindings = [binding for home in homes for binding in resolver.bindings(home)]
    if reason := next(filter(None, (_why_it_runs(resolver, home) for home in homes)), None):
        outcome = review(f"the definition is not removed, because {reason}", "remove it by hand if that is safe")
        return reported(task, uses, [outcome if use.skip is DEFINITION else OWN_BODY for use in uses], Fix())
    by_file = grouped((binding.file, binding) for binding in bindings)
    edits = tuple(edit for file, own in by_file.items() for edit in editor.remove_definitions(file, own))
    if not edits:
        return None
    listings = (occurrence for occurrence in occurrences if occurrence.role is Role.LISTING)
    released = {
        (binding.file.path, variable.word)
        for binding in bindings
        for variable in variables_in(resolver, binding.file, editor.GRAMMAR.statement_of(binding.node))
    }
    drops = tuple((listing.file, listing.entry) for listing in listings if listing.entry)
    has_table = resolver.registration.has_export_table
    later = tuple(partial(_still_a_module, resolver.name, file) for file in by_file if has_table)
    fix = Fix(edits, drops=drops, released=tuple(sorted(released)), later=later)
    return reported(task, uses, [_REMOVED] * len(uses), fix)


def _still_a_module(language: str, earlier: ParsedFile, after: Resolvers) -> Fix:
    """To TypeScript a file that has lost its last export cannot be imported, and its names are global."""
    resolver = after[language]
    file = resolver.file(earlier.path)
    if file is None or not (items(file.root) or import_graph.importers(resolver, [file.module])):
        return Fix()
    return editing(*mover_for(resolver).import_edits(resolver, file, [], earlier))


def _defines_new(task: Task, homes: list[Symbol]) -> bool:
    """`export default class Old` is one statement for both."""
    return any(task.resolver.reaches(new, homes) for new in task.rule.arrivals)


def succession(task: Task, uses: Uses) -> Batch | None:
    """NEW has OLD's name. If the definition goes in the same pass, the import of NEW needs no other name there."""
    rule = task.rule
    if not task.policy.remove_old or rule.new_name != rule.target.name:
        return None
    task = task._replace(rule=rule._replace(vacated=rule.homes))
    uses, imports = with_fixes(task, uses)
    moving = [use for use in uses if use.skip is None]
    removed = removal(task, [use for use in uses if use.skip])
    if not moving or any(use.fix is None for use in moving) or removed is None or not removed.fix.edits:
        return None
    moved = batch_of(task, moving, imports, removed.fix)
    return moved._replace(sites=moved.sites + removed.sites, uses=[*moved.uses, *removed.uses])


def _why_it_runs(resolver: Resolver, home: Symbol) -> str | None:
    """`@route("/login")` and `old = register(view)` do something, even if nobody names the result."""
    if decorator := registering_decorator(resolver, home):
        return f"@{decorator} may have registered it"
    for binding in resolver.bindings(home):
        callees = resolver.symbols(binding.value.callee) if isinstance(binding.value, Called) else []
        if any(
            resolver.kind(step) is Kind.FUNCTION and "deprecat" not in step.name.lower()
            for callee in callees
            for step in resolver.chain(callee)
        ):
            return "its value comes from a call, which may have side effects"
    return None
