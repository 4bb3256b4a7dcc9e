"""Which rules' edits can be made in one pass."""

from __future__ import annotations

from codemods.imports.names import is_made_up
from codemods.refactorings.planning import Batch


def moves_definition(batch: Batch) -> bool:
    """And does not merely repoint some of its uses."""
    return batch.claim is not None and batch.claim.relocates and bool(batch.fix.later)


def compatible(batches: list[Batch]) -> list[Batch]:
    """The batches that can go in one pass. One that binds a name that another binds in the same file waits."""
    # A move of files changes how every import is spelled, so it goes last, and alone.
    batches = [batch for batch in batches if not batch.fix.renamed] or batches[:1]
    # A name that is taken now may be free, or mean the very thing, once the other rules have been through the file.
    edited = {path for batch in batches if not _with_made_up_names(batch) for path in batch.fix.paths}
    batches = [batch for batch in batches if edited.isdisjoint(_with_made_up_names(batch))]
    chosen: list[Batch] = []
    bound: dict[tuple[str, str], object] = {}
    renamed: set[object] = set()
    for batch in batches:
        names: dict[tuple[str, str], object] = dict.fromkeys(batch.fix.introduced, id(batch))
        names = {(file.path, own.local): own.what._replace(members=()) for file, own in batch.fix.requests} | names
        leads_to_renamed = batch.rule is not None and any(variant.new in renamed for variant in batch.rule.variants)
        # A move writes imports for the code as it finds it, so no other rule may edit its files in the same pass.
        sharing = (other for other in chosen if other.fix.later or batch.fix.later)
        if any(not other.fix.paths.isdisjoint(batch.fix.paths) for other in sharing):
            continue
        if not leads_to_renamed and all(bound.get(key, meaning) == meaning for key, meaning in names.items()):
            chosen.append(batch)
            bound |= names
            renamed.update(batch.rule.renamed if batch.rule else ())
    return chosen


def _with_made_up_names(batch: Batch) -> set[str]:
    """The files in which it would import NEW under another name."""
    aliased = ((file.path, own.local) for file, own in batch.fix.requests if own.local != own.what.name)
    return {path for path, name in (*aliased, *batch.fix.introduced) if is_made_up(name)}
