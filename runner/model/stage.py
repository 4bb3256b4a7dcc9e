"""The model as a stage of a run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from runner.job import Job
from runner.loop import Stage
from runner.model.asking import Asker
from runner.model.budget import Account
from runner.model.reviewing import Reviewer
from runner.model.rounds import Rounds
from runner.model.session import Session
from runner.model.settings import ModelSettings
from runner.model.spending import SPENDING_FILE
from runner.plan.making import UnitLog
from runner.planning import Revision, StageMaker
from runner.reports.terminal import say


@contextmanager
def model_stage(
    job: Job,
    settings: ModelSettings,
    review: ModelSettings | None,
    allow_restructure: bool,
    dry_run: bool,
    log: UnitLog | None,
) -> Iterator[StageMaker]:
    state_dir = Path(job.repository.location.state_dir)
    store, account = state_dir / "answers", Account(state_dir / SPENDING_FILE)
    with ExitStack() as stack:

        def session_with(model: ModelSettings) -> Session:
            return stack.enter_context(closing(Session(model, store, say, account)))

        reviewer = Reviewer(session_with(review), review.concurrency) if review else None
        asker = Asker(session_with(settings), settings.concurrency, allow_restructure, dry_run)

        def make(revision: Revision) -> Stage:
            asker.blame(revision.failures)
            return Rounds(asker, reviewer, log)

        try:
            yield make
        finally:
            if account.spent.requests:
                say(f"Model: {account.spent}.")
