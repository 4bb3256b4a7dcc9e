"""The model as a stage of a run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from discover.errors import Refusal
from runner.job import Job
from runner.loop import Stage
from runner.model.asking import Asker
from runner.model.session import Session
from runner.model.settings import ModelSettings
from runner.pipeline import Revision, StageMaker
from runner.plan.answering import Answering, Witness
from runner.reports.terminal import say


@contextmanager
def model_stage(
    job: Job,
    model: str,
    base_url: str | None,
    limits: Mapping[str, Any],
    use_cache: bool,
    allow_restructure: bool,
    dry_run: bool = False,
    witness: Witness | None = None,
) -> Iterator[StageMaker]:
    """`limits` holds further fields of `ModelSettings`."""
    try:
        settings = ModelSettings(model, base_url, use_cache=use_cache, **limits)
    except ValueError as error:
        raise Refusal(f"{error}.") from None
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
