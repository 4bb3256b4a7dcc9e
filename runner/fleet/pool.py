"""Where the work goes. By default that is threads, each of which waits for one repository's processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from runner.fleet.listing import Listed
from runner.fleet.processes import stop_all
from runner.fleet.task import Outcome, Task
from runner.fleet.visit import visit


class Pool(NamedTuple):
    submit: Callable[[Listed, Task], Future[Outcome]]
    width: int  # how many it is given at a time
    is_alive: Callable[[], bool]


@contextmanager
def local_pool(jobs: int | None) -> Iterator[Pool]:
    width = jobs or os.cpu_count() or 1
    with ThreadPoolExecutor(width) as executor:
        try:
            yield Pool(lambda listed, task: executor.submit(visit, listed, task), width, lambda: True)
        finally:
            stop_all()
