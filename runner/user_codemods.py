"""Running a rule's own LibCST codemod on the Python files that are still tagged `refactor`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from itertools import accumulate

from codemods.analysis import Analysis
from codemods.fix import Edit, Fix
from codemods.refactorings.planning import Batch
from codemods.sites import Site
from discover.errors import Refusal
from discover.workspace.source import Source
from runner.job import Job
from runner.loop import Migration, Stage
from runner.planning import Revision, StageMaker
from runner.reports.diff import changed_blocks, lines_of

Transform = Callable[[Source], bytes]


def codemod_stage(job: Job, allowed: bool) -> StageMaker:
    named = {rule.codemod for rule in job.rules if rule.codemod}
    if not allowed:
        raise Refusal(
            f"The rules name the codemod {min(named)}, and running it means running that code."
            " Read it, then pass --allow-codemods."
        )
    transforms = {name: _load(job, name) for name in sorted(named)}

    def make(revision: Revision) -> Stage:
        tried: set[tuple[str, str]] = set()

        def stage(migration: Migration, analysis: Analysis) -> bool:
            # One change is enough for a pass, since it moves the sites that the other rules have found.
            return any(
                _run_on_files(migration, batch, name, transforms[name], tried)
                for batch in analysis.batches
                for name in _codemods_of(batch)
            )

        return stage

    return make


def _codemods_of(batch: Batch) -> list[str]:
    variants = batch.rule.variants if batch.rule else ()
    return list(dict.fromkeys(variant.rule.codemod for variant in variants if variant.rule.codemod))


def _run_on_files(
    migration: Migration, batch: Batch, name: str, transform: Transform, tried: set[tuple[str, str]]
) -> bool:
    changed = False
    for path, sites in _tagged(batch).items():
        if (name, path) not in tried:
            tried.add((name, path))
            changed |= _run(migration, batch, transform, path, sites)
    return changed


def _tagged(batch: Batch) -> dict[str, list[Site]]:
    files: dict[str, list[Site]] = {}
    for site in batch.sites:
        if site.status == "remaining" and site.action == "refactor" and site.path.endswith((".py", ".pyi")):
            files.setdefault(site.path, []).append(site)
    return files


def _load(job: Job, name: str) -> Transform:
    import libcst
    from libcst.codemod import Codemod, CodemodContext

    file, _, attribute = name.rpartition(":")
    path = os.path.join(job.config.folder, file)
    spec = spec_from_file_location("migrate_user_codemod", path) if os.path.isfile(path) else None
    if spec is None or spec.loader is None:
        raise Refusal(f"The codemod {name} was not found. Write it as path/to/file.py:ClassName, from the config.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        with open(path, "rb") as source, redirect_stdout(sys.stderr):
            exec(compile(source.read(), path, "exec"), vars(module))  # the loader would leave a __pycache__
    except Exception as error:
        raise Refusal(f"The codemod {name} failed to load: {type(error).__name__}: {error}. Correct it.") from None
    command = getattr(module, attribute, None)
    if not (isinstance(command, type) and issubclass(command, Codemod)):
        raise Refusal(f"{file} has no LibCST CodemodCommand named {attribute!r}. Correct the rule's `codemod`.")

    def transform(source: Source) -> bytes:
        with redirect_stdout(sys.stderr):
            tree = libcst.parse_module(source.text.decode())
            return command(CodemodContext(filename=source.path)).transform_module(tree).code.encode()

    return transform


def _run(migration: Migration, batch: Batch, transform: Transform, path: str, sites: list[Site]) -> bool:
    source = migration.resolvers.snapshot.source(path)
    assert source is not None
    try:
        edits = _edits_to(source, transform(source))
    except Exception as error:
        return _failed(migration, sites, f"the codemod raised {type(error).__name__}: {error}")
    if not edits:
        return _failed(migration, sites, "the codemod left it as it was")
    others = [site for site in batch.sites if site.path == path and site.status == "kept" and site.kind == "call"]
    if any(edit.start <= site.start < edit.end for edit in edits for site in others):
        return _failed(migration, sites, "the codemod also changed a use that has to stay")
    name = migration.rules[sites[0].rule].old.name
    attempt = migration.attempt(Fix(edits, released=((path, name),)))
    if attempt is None or attempt.rejected:
        reason = attempt.violations[0].reason if attempt else "it cannot be analysed"
        return _failed(migration, sites, f"the codemod's result was not used, because {reason}")
    rewritten = [
        site._replace(status="migrated", owner="codemod", advice="", reason="rewritten by the rule's codemod")
        for site in sites
        if any(edit.start <= site.start < edit.end and not _still_calls(edit, name) for edit in edits)
    ]
    migration.accept(attempt, rewritten)
    return True


def _edits_to(source: Source, text: bytes) -> tuple[Edit, ...]:
    old, new = lines_of(source.text), lines_of(text)
    starts = [0, *accumulate(map(len, old))]
    edits = []
    for block in changed_blocks(old, new):
        replacement = b"".join(new[block.new_start : block.new_end])
        edits.append(Edit(source.path, starts[block.old_start], starts[block.old_end], (replacement,)))
    return tuple(edits)


def _still_calls(edit: Edit, name: str) -> bool:
    return any(name.encode() + b"(" in piece for piece in edit.pieces if isinstance(piece, bytes))


def _failed(migration: Migration, sites: list[Site], reason: str) -> bool:
    for site in sites:
        migration.evidence[migration.on_disk(site.path, site.start)] = reason
    return False
