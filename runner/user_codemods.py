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

        def stage(migration: Migration, found: Analysis) -> bool:
            changed = False
            for planned in (batch for batch in found.batches if batch.rule):
                for name in dict.fromkeys(
                    one.rule.codemod for one in (planned.rule.variants if planned.rule else ()) if one.rule.codemod
                ):
                    for path, sites in _tagged(planned).items():
                        if (name, path) not in tried:
                            tried.add((name, path))
                            changed |= _run(migration, planned, transforms[name], path, sites)
                    if changed:  # the other rules' sites have moved
                        return True
            return False

        return stage

    return make


def _tagged(planned: Batch) -> dict[str, list[Site]]:
    files: dict[str, list[Site]] = {}
    for site in planned.sites:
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


def _run(migration: Migration, planned: Batch, transform: Transform, path: str, sites: list[Site]) -> bool:
    source = migration.resolvers.snapshot.source(path)
    assert source is not None
    old = lines_of(source.text)
    try:
        new = lines_of(transform(source))
    except Exception as error:
        return _failed(migration, sites, f"the codemod raised {type(error).__name__}: {error}")
    starts = [0, *accumulate(map(len, old))]
    edits = tuple(
        Edit(path, starts[block.old_start], starts[block.old_end], (b"".join(new[block.new_start : block.new_end]),))
        for block in changed_blocks(old, new)
    )
    if not edits:
        return _failed(migration, sites, "the codemod left it as it was")
    others = [site for site in planned.sites if site.path == path and site.status == "kept" and site.kind == "call"]
    if any(edit.start <= site.start < edit.end for edit in edits for site in others):
        return _failed(migration, sites, "the codemod also changed a use that has to stay")
    name = migration.rules[sites[0].rule].old.name
    attempt = migration.attempt(Fix(edits, released=((path, name),)))
    if attempt is None or attempt.rejected:
        reason = attempt.violations[0].reason if attempt else "it cannot be analysed"
        return _failed(migration, sites, f"the codemod's result was not used, because {reason}")
    left = {
        (edit.start, edit.end)
        for edit in edits
        if any(name.encode() + b"(" in text for text in edit.pieces if isinstance(text, bytes))
    }
    gone = [site for site in sites if any(one.start <= site.start < one.end and one[1:3] not in left for one in edits)]
    migration.accept(
        attempt,
        [
            site._replace(status="migrated", owner="codemod", advice="", reason="rewritten by the rule's codemod")
            for site in gone
        ],
    )
    return True


def _failed(migration: Migration, sites: list[Site], reason: str) -> bool:
    for site in sites:
        migration.evidence[migration.on_disk(site.path, site.start)] = reason
    return False
