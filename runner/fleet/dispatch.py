"""Handing the repositories out, and collecting what became of them."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path

from discover import progress
from discover.errors import Refusal
from runner.exits import after_writing
from runner.fleet import table
from runner.fleet.cluster import cluster_pool
from runner.fleet.listing import Listed
from runner.fleet.pool import Pool, local_pool
from runner.fleet.task import Allowance, Outcome, Task, workdir_of
from runner.reports.progress import showing_progress
from runner.reports.terminal import say

_LOOK_SECONDS = 2
_LOST = Outcome("failed", "the cluster has no worker left, or its scheduler is gone. Start it, and run again")


def carry_out(repositories: Sequence[Listed], task: Task, scheduler: str | None, jobs: int | None, output: str) -> int:
    workdir = workdir_of(task)
    _require_apart(workdir, repositories)
    rows: dict[Listed, table.Row] = {}
    progress.current.label, progress.current.total = "Repositories", len(repositories)
    with local_pool(jobs) if scheduler is None else cluster_pool(scheduler, jobs) as pool, showing_progress():
        for listed, outcome in _outcomes(pool, repositories, task):
            patch = _saved_patch(workdir, listed, outcome) if task.wants_patch else ""
            branch = task.commit.branch if task.commit and outcome.commit else ""
            rows[listed] = table.Row(listed.name, outcome._replace(patch=b""), branch, patch)
            progress.current.done = len(rows)
            if not sys.stderr.isatty():
                say(f"[{len(rows)}/{len(repositories)}] {listed.name}: {outcome.status}")
    in_order = [rows[listed] for listed in repositories]
    with after_writing("Each repository was visited. The same command skips those that are done."):
        table.show(in_order, task, output)
    return 0 if all(row.outcome.status in ("clean", "migrated") for row in in_order) else 1


def _require_apart(workdir: Path, repositories: Sequence[Listed]) -> None:
    for listed in repositories:
        path = listed.local_path
        if path and workdir.resolve().is_relative_to(path) and _is_repository(Path(path)):
            raise Refusal(f"{workdir} is inside {listed.name}, which is never written to. Give another --workdir.")


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or (folder / "HEAD").exists()


def _outcomes(pool: Pool, repositories: Sequence[Listed], task: Task) -> Iterator[tuple[Listed, Outcome]]:
    """As they end. With a model they go one at a time, each with what the others have left of the budget."""
    waiting = deque(repositories)
    running: dict[Future[Outcome], Listed] = {}
    width = pool.width if task.allowance is None else 1
    while waiting or running:
        while waiting and len(running) < width:
            listed = waiting.popleft()
            running[_submitted(pool, listed, task)] = listed
        ended, _ = wait(running, _LOOK_SECONDS, FIRST_COMPLETED)
        if not ended and not pool.is_alive():
            yield from ((listed, _LOST) for listed in (*running.values(), *waiting))
            return
        for future in ended:
            outcome = _outcome_of(future)
            if task.allowance is not None:
                task = replace(task, allowance=outcome.allowance or Allowance(0, 0))
            yield running.pop(future), outcome


def _submitted(pool: Pool, listed: Listed, task: Task) -> Future[Outcome]:
    try:
        return pool.submit(listed, task)
    except Exception:  # a client whose scheduler is gone
        lost: Future[Outcome] = Future()
        lost.set_result(_LOST)
        return lost


def _outcome_of(future: Future[Outcome]) -> Outcome:
    if future.cancelled():
        return _LOST
    if error := future.exception():
        return Outcome("failed", f"no worker could finish it ({type(error).__name__}). See their logs")
    return future.result()


def _saved_patch(workdir: Path, listed: Listed, outcome: Outcome) -> str:
    file = workdir / "patches" / f"{listed.folder}.patch"
    file.unlink(missing_ok=True)
    if not outcome.patch:
        return ""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(outcome.patch)
    return str(file)
