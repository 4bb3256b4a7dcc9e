"""Knowing, after `kill -9`, that a command was running and until when: what was written until then is the run's."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_FILE = "running"
_BEAT_SECONDS = 0.25


class CutShort(NamedTuple):
    by: str
    until: float


@contextmanager
def beating(folder: str, by: str) -> Iterator[None]:
    file, ended = Path(folder, _FILE), threading.Event()

    def beat() -> None:
        with suppress(OSError):
            while not ended.wait(_BEAT_SECONDS):
                os.utime(file)

    file.write_text(by)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        file.unlink(missing_ok=True)


def cut_short(folder: str) -> CutShort | None:
    file = Path(folder, _FILE)
    return CutShort(file.read_text(), file.stat().st_mtime + 2 * _BEAT_SECONDS) if file.exists() else None
