"""A progress bar on a terminal, for work that takes long enough to need one."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from discover import progress

_PATIENCE_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    finished = threading.Event()
    painter = threading.Thread(target=_paint_until, args=(finished,), daemon=True)
    painter.start()
    try:
        yield
    finally:
        finished.set()
        painter.join()


def _paint_until(finished: threading.Event) -> None:
    if finished.wait(_PATIENCE_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    if finished.is_set():
        return
    # While the bar is up, rich takes over sys.stderr and prints each line above it.
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True, highlight=False),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(progress.current.label, total=None, count="")
        while not finished.is_set():
            label, done, total = progress.current.label, progress.current.done, progress.current.total
            count = f"{done}/{total}" if total else ""
            bar.update(task, description=label, completed=done, total=total or None, count=count, refresh=True)
            finished.wait(_REFRESH_SECONDS)
