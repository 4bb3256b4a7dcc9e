"""The reasons for which a well-formed plan must not run in this repository."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from runner.job import Job
from runner.plan.document import Step

CHANGED = "the file has changed since planning"


def block_reasons(job: Job, steps: Sequence[Step]) -> list[str]:
    of_files = (
        f"{step.path}: {reason}" for step in steps if (reason := path_fault(job, step.path) or _about_bytes(job, step))
    )
    return [*of_files, *_about_graph(steps)]


def path_fault(job: Job, path: str) -> str:
    parts = re.split(r"[/\\]", path)
    if ".." in parts or not parts[0] or re.match(r"[A-Za-z]:[/\\]", path):
        return "the path is outside the repository, or is not given from its root"
    # Windows drops trailing dots and spaces, and several file systems ignore case.
    if any(part.lower().rstrip(". ") == ".git" for part in parts):
        return "the path is inside .git"
    if {"", "."} & set(parts) or "\0" in path:
        return "the path is not in its plain form, as `git ls-files` prints it"
    if any(os.path.islink(os.path.join(job.repository.root, *parts[:count])) for count in range(1, len(parts) + 1)):
        return "the path leads through a symlink"
    if path not in job.repository.listing.files:
        return "there is no such file, or it is outside the scope because git ignores it. Make the plan again"
    if not job.policy.in_scope(path):
        return "the path is outside the scope. Widen --path, or delete the step"
    return ""


def _about_bytes(job: Job, step: Step) -> str:
    source = job.repository.source(step.path)
    if source is None or hashlib.sha256(source.raw).hexdigest() != step.sha256:
        return f"{CHANGED} (its sha256 differs). Make the plan again"
    return ""


def _about_graph(steps: Sequence[Step]) -> Iterator[str]:
    ids = Counter(step.id for step in steps)
    repeated = (name for counts in (ids, Counter(step.path for step in steps)) for name in counts if counts[name] > 1)
    yield from (f"{name}: it has more than one step. Keep one" for name in dict.fromkeys(repeated))
    for step in steps:
        for unknown in (name for name in step.depends_on if name not in ids):
            yield f"{step.id}: it has an unknown dependency, {unknown}. Restore that step, or take it out of dependsOn"
    try:
        TopologicalSorter({step.id: step.depends_on for step in steps}).prepare()
    except CycleError as error:
        yield f"the steps form a cycle, so none could start: {' -> '.join(error.args[1])}. Remove one dependency"
