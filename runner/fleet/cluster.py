"""`--scheduler`: the executor of a Dask cluster."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from discover.errors import Refusal
from runner.fleet.listing import Listed
from runner.fleet.pool import Pool
from runner.fleet.task import Outcome, Task, tool_version
from runner.fleet.visit import visit

_QUEUED = 1000  # repositories at a scheduler, unless --jobs says otherwise
_PATIENCE_SECONDS = 15
_PATIENCE_VARIABLE = "MIGRATE_SCHEDULER_TIMEOUT"
_LOADING_SECONDS = 60  # for every worker to import the tool


@contextmanager
def cluster_pool(address: str, jobs: int | None) -> Iterator[Pool]:
    seconds = _patience()
    client = _connected(address, seconds)
    try:
        is_alive = partial(_has_a_worker, client, seconds)
        if not is_alive():
            raise Refusal(f"The scheduler at {address} has no worker. Start one with `dask worker {address}`.")
        _require_same_version(client, seconds + _LOADING_SECONDS)
        submit = partial(client.get_executor(pure=False).submit, _visit_once)
        yield Pool(lambda listed, task: submit(listed, task, uuid4().hex), jobs or _QUEUED, is_alive)
    finally:
        with suppress(Exception):
            _within(seconds, client.close)


def _patience() -> float:
    try:
        return float(os.environ.get(_PATIENCE_VARIABLE) or _PATIENCE_SECONDS)
    except ValueError:
        raise Refusal(f"{_PATIENCE_VARIABLE} is no number. Set it to a number of seconds.") from None


def _within(seconds: float, call: Callable[[], Any]) -> Any:
    """Dask's own time limits do not hold against a server that accepts a connection and says nothing."""
    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(call())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(seconds)


def _connected(address: str, seconds: float) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise Refusal(
            "--scheduler needs Dask. Install migrate with its extra, as in pipx install '.[fleet]'."
        ) from None
    logging.disable()  # Dask and Tornado log tracebacks for what we put in words
    try:
        return _within(seconds, partial(Client, address, timeout=2 * seconds, set_as_default=False))
    except Exception as error:
        why = f"in {seconds:g} s" if isinstance(error, TimeoutError) else f"({error})"
        raise Refusal(
            f"The scheduler at {address} does not answer {why}. Check the address, and that `dask scheduler` runs."
        ) from None


def _has_a_worker(client: Any, seconds: float) -> bool:
    try:
        _within(seconds, partial(client.wait_for_workers, 1))
    except Exception:  # the scheduler may be gone too
        return False
    return True


def _require_same_version(client: Any, seconds: float) -> None:
    """A worker that joins later is caught by `visit`."""
    try:
        versions = _within(seconds, partial(client.run, tool_version, on_error="return"))
    except Exception as error:
        raise Refusal(f"The workers do not say which migrate they have ({error!r}). See their logs.") from None
    for worker, version in versions.items():
        if version != tool_version():
            has = f"migrate {version}" if isinstance(version, str) else "no migrate, or another version"
            raise Refusal(
                f"The worker {worker} has {has}, and this is {tool_version()}. Install the same version, or stop it."
            )


def _visit_once(listed: Listed, task: Task, ticket: str) -> Outcome:
    """Dask gives a lost worker's repository to another, which must not spend the same allowance again."""
    from distributed import Event

    if task.allowance is not None:
        begun = Event(ticket)
        if begun.is_set():
            return Outcome("failed", "its worker was lost, and may have spent the rest of the budget. Run again")
        begun.set()
    return visit(listed, task)
