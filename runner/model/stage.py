"""The model as a stage of a run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from runner.job import Job
from runner.loop import Stage
from runner.model.asking import Asker
from runner.model.session import Session
from runner.model.settings import ModelSettings
from runner.plan.answering import Answering, Witness
from runner.planning import Revision, StageMaker
from runner.reports.terminal import say


@contextmanager
def model_stage(
    job: Job, settings: ModelSettings, allow_restructure: bool, dry_run: bool, witness: Witness | None
) -> Iterator[StageMaker]:
    with closing(Session(settings, Path(job.repository.location.state_dir, "answers"), say)) as session:
        asker = Asker(session, settings.concurrency, allow_restructure, dry_run)

        def make(revision: Revision) -> Stage:
            asker.blame(revision.failures)
            return Answering(asker.answer, witness)

        try:
            yield make
        finally:
            if session.spent.requests:
                say(f"Model: {session.spent}.")
