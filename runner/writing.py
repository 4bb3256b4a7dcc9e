"""Writing a change set to the work tree."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from runner.changes import ChangeSet
from runner.files import replace_atomically
from runner.job import Job
from runner.pipeline import Replan, Request


def exclusive(job: Job, request: Request) -> AbstractContextManager[object]:
    return nullcontext()


def write(job: Job, request: Request, result: ChangeSet, replan: Replan) -> ChangeSet:
    for change in result.changes:
        replace_atomically(job.repository.absolute(change.path), change.after)
    return result
