"""One writer to a work tree at a time. The operating system drops the lock when its process dies."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from discover.errors import Refusal
from discover.workspace.location import Location

# Long enough to outlast `migrate status`, which takes the lock to see whether it is free.
_PATIENCE_SECONDS = 0.2


class Busy(Refusal):
    pass


@contextmanager
def locked(location: Location) -> Iterator[None]:
    from filelock import FileLock, Timeout

    os.makedirs(location.state_dir, exist_ok=True)
    lock = FileLock(os.path.join(location.state_dir, "lock"))
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS)
    except Timeout:
        raise Busy(f"Another migrate is running in {location.root}. Wait for it to end, and run again.") from None
    try:
        with _termination_as_interrupt():
            yield
    finally:
        lock.release()


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A plain `kill` or a closed terminal gets the same cleaning up as Ctrl-C."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # not under nohup
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
