"""Carrying a passage across. It is cut and pasted first, and imports and exports are written into what that leaves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from codemods.edits import layout
from codemods.fix import Edit, Fix, Importable, ImportRequest, Unfixable, combined, editing
from codemods.imports.cycles import CYCLE, loads_any
from codemods.language import editor_for
from codemods.moving import Need, Passage, mover_for
from codemods.refactorings.moving import effects, settings, type_imports
from codemods.refactorings.moving.loggers import Swap
from codemods.refactorings.moving.needs import Supplier
from codemods.refactorings.moving.passages import transfer
from codemods.refactorings.moving.uses import Ends
from codemods.refactorings.planning import Task, Use, Uses
from discover.model.occurrences import Role
from discover.resolve.doubles import replaces
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import ParsedFile


def carried(task: Task, ends: Ends, passage: Passage, uses: Uses, forwarded: set[Symbol], swaps: Sequence[Swap]) -> Fix:
    resolver, mover = task.resolver, mover_for(task.resolver)
    source, destination = passage.source, passage.destination
    adapted = editing(*mover.adapted(resolver, passage))
    supplies = Supplier(task, passage).supplies(swaps)
    own = [use for use in uses if use.finding.occurrence.file.path == source.path]
    is_listed = resolver.registration.has_export_table or any(use.finding.role is Role.LISTING for use in own)
    needs = [supply.need for supply in supplies if supply.need]
    back = _imported_back(ends, own, forwarded)
    problem = editor_for(resolver).import_problem(resolver, source, ends.new, None) if back else None
    if problem not in (None, CYCLE):  # whether a cycle fails shows in the result
        raise Unfixable(f"{source.path} has to import it, and {problem}")
    is_patched = any(replaces(use.occurrence) and use.reads in ends.rule.homes for use in task.findings)
    if not forwarded and not is_patched and _is_needed_back_for_types(ends, own, needs):
        back = [need._replace(is_for_types=True) for need in back]
    shared = [supply.exported for supply in supplies if supply.exported]
    is_cut_off = effects.is_cut_off(ends, task.findings, needs)
    if is_cut_off:
        settings.require_none_left_behind(resolver, task.policy, passage, needs)

    def bare_imports(now: Resolver, file: ParsedFile) -> list[Edit]:
        return mover.bare_import_edits(now, file, passage) if is_cut_off else []

    step = partial(_step, resolver.name)
    later = (
        step(source, lambda now, file: mover.tidied(file, source)),
        step(destination, lambda now, file: mover.tidied(file, destination)),
        step(source, lambda now, file: mover.export_edits(now, file, shared, source)),
        step(destination, lambda now, file: mover.export_edits(now, file, [ends.name] if is_listed else [], source)),
        step(destination, lambda now, file: _above(bare_imports(now, file), file, destination)),
        step(destination, lambda now, file: _above(mover.import_edits(now, file, needs, source), file, destination)),
        step(source, lambda now, file: _above(mover.import_edits(now, file, back, source), file, source)),
    )
    fixes = (supply.fix for supply in supplies)
    return combined([transfer(resolver, task.rule, passage), adapted, *fixes, Fix(later=later)])


def passed_on(resolver: Resolver, ends: Ends, barrel: ParsedFile) -> Fix:
    """Beside its star from the old module. Whether NEW is only a type shows once it is there."""
    if (problem := editor_for(resolver).import_problem(resolver, barrel, ends.new, None)) not in (None, CYCLE):
        raise Unfixable(f"{barrel.path} has to pass it on, and {problem}")

    def request(now: Resolver, file: ParsedFile) -> Fix:
        star = next(load for load in now.language.imports_of(file) if load.is_star and load.module == ends.old)
        like = mover_for(now).star_entry(file, star)
        return Fix(requests=((file, ImportRequest(Importable(ends.new, ends.name), ends.name, like)),))

    return Fix(later=(_step(resolver.name, barrel, request),))


def _step(
    language: str, file: ParsedFile, edit: Callable[[Resolver, ParsedFile], Fix | list[Edit]]
) -> Callable[[Resolvers], Fix]:
    """An edit of the file as the steps before have left it."""

    def fix(resolvers: Resolvers) -> Fix:
        now = resolvers[language].file(file.path)
        made = edit(resolvers[language], now) if now else []
        if isinstance(made, Fix):
            return made
        has_lost_line_ends = now is not None and not now.text and b"\r\n" in file.text
        return editing(*map(_with_carriage_returns, made) if has_lost_line_ends else made)

    return fix


def _with_carriage_returns(edit: Edit) -> Edit:
    pieces = (piece.replace(b"\n", b"\r\n") if isinstance(piece, bytes) else piece for piece in edit.pieces)
    return edit._replace(pieces=tuple(pieces))


def _above(edits: list[Edit], file: ParsedFile, earlier: ParsedFile) -> list[Edit]:
    """A comment that only the move has brought to the top is not the file's header, so the imports go above it."""
    first = next(iter(items(file.root)), None)
    if first is None or layout.with_comments_above(file, first) > 0:
        return edits
    if earlier.text.startswith(file.text[: first.start_byte]):
        return edits
    return [edit._replace(start=0, end=0) if edit.end <= first.start_byte else edit for edit in edits]


def _is_needed_back_for_types(ends: Ends, uses: Sequence[Use], needs: Sequence[Need]) -> bool:
    outside = (use.finding for use in uses if not ends.is_inside(use.finding) and not ends.exported(use.finding))
    return type_imports.need_no_value(ends.resolver, [use.occurrence for use in outside]) and (
        effects.loads_old(needs) or loads_any(ends.resolver, ends.new, {ends.old})
    )


def _imported_back(ends: Ends, uses: Sequence[Use], forwarded: set[Symbol]) -> list[Need]:
    """For the uses in one of the old module's files, and for those that go on asking it for OLD."""
    what, old_name = Importable(ends.new, ends.name), ends.rule.target.name
    outside = [use for use in uses if not ends.is_inside(use.finding) and use.finding.role is not Role.DERIVED]
    staying = [use.finding for use in outside if use.fix is None or use.skip]
    names = [ends.local] if any(use.fix and not use.skip and ends.reads_at_home(use.finding) for use in outside) else []
    has_table = ends.resolver.registration.has_export_table
    if any(use.symbol is None or use.occurrence.variable for use in staying) and forwarded:
        names.append(old_name)
    needs = [Need(what, name) for name in dict.fromkeys(names)]
    exported = {ends.exported(use) for use in staying} if has_table else set()
    lacking = [
        home for home in sorted(forwarded - exported) if home.is_export and (has_table or home.name not in names)
    ]
    return needs + [Need(what, home.name, is_forward=True) for home in lacking]
