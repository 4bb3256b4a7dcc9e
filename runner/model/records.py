"""What the reports and a plan say of a change by the model. All is read off the overlay before the change is made."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codemods.gate.judging import Verdict
from codemods.gate.rewrites import Rewrite, placed_text
from codemods.gate.units import Use, with_plain_line_ends
from codemods.sites import needs_refactor, site_at
from discover.workspace.source import Source
from runner.loop import Migration
from runner.model.drafts import Draft, Part, overlap
from runner.plan.document import PlannedUnit
from runner.plan.submitting import place_of


class Record(NamedTuple):
    notes: list[str]
    units: list[tuple[str, PlannedUnit]]  # each with its file


def record_of(migration: Migration, draft: Draft) -> Record:
    noted = (part for part in draft.parts if part.answer.note)
    return Record(
        [f"{place_of(migration, part.unit)}: the model says: {part.answer.note}" for part in noted],
        [(one.path, _planned(migration, part, one)) for part in draft.parts for one in part.rewrites],
    )


def with_every_place(migration: Migration, draft: Draft, verdict: Verdict) -> Verdict:
    """An edited caller or handler holds no use of OLD. It gets a site all the same, so that no edit goes unlisted."""
    moved = [*verdict.moved, *_further_uses(migration, draft, verdict)]
    return verdict._replace(moved=tuple(moved))


def _further_uses(migration: Migration, draft: Draft, verdict: Verdict) -> Iterator[Use]:
    first = draft.unit.uses[0]
    for part in draft.parts:
        for rewrite in part.rewrites:
            sites = (use.site for use in verdict.moved if use.site.path == rewrite.path)
            if any(rewrite.start <= site.start < rewrite.end for site in sites):
                continue
            if rewrite is part.rewrites[0]:
                yield from part.unit.uses
            elif any(overlap(rewrite, excerpt) for excerpt in part.context.related):
                source, outcome = _source(migration, rewrite), needs_refactor(_why(part, rewrite))
                yield Use(first.found, site_at(source, rewrite.start, "reference", outcome, first.site.rule))


def _why(part: Part, rewrite: Rewrite) -> str:
    if rewrite is part.rewrites[0]:
        return "; ".join(filter(None, dict.fromkeys([*(use.site.reason for use in part.unit.uses), part.answer.note])))
    reasons = (excerpt.why for excerpt in part.context.related if overlap(rewrite, excerpt))
    return next(reasons, "it changes with a use of the API")


def _source(migration: Migration, rewrite: Rewrite) -> Source:
    source = migration.resolvers.snapshot.source(rewrite.path)
    assert source is not None
    return source


def _planned(migration: Migration, part: Part, rewrite: Rewrite) -> PlannedUnit:
    source, origin = _source(migration, rewrite), migration.on_disk(rewrite.path, rewrite.start)
    after = placed_text(source, rewrite)
    indent = after.removesuffix(after.lstrip(" \t"))
    before = indent + with_plain_line_ends(source.text[rewrite.start : rewrite.end].decode(errors="replace"))
    line = (migration.start.source(origin.path) or source).position(origin.offset)[0]
    return PlannedUnit(line, before, after, rewrite.imports, _why(part, rewrite), "model")
