"""The programs that run for one repository. They end at its time limit, and with the process that started them."""

from __future__ import annotations

import fcntl
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from runner.fleet.task import Failed

# It is told of each process group, and ends the last one when its pipe closes, as it does if we are killed.
# TERM comes first, so that a run can end its verify command.
_WATCHDOG = """
while read -r line; do group=$line; done
[ -n "$group" ] && kill -TERM "-$group" || exit
for _ in $(seq 30); do kill -0 "-$group" || exit; sleep 0.1; done
kill -KILL "-$group"
"""
# A hook that starts migrate has these, and they would lead git to the hook's repository.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")

_running: set[Processes] = set()


class Processes:
    def __init__(self, lock: IO[bytes], seconds: float) -> None:
        self._seconds = seconds
        self._telling = threading.Lock()
        quiet = subprocess.DEVNULL
        # It shares the lock, so the next worker waits until the programs of a killed one have ended.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
        assert self._watchdog.stdin
        self._pipe = self._watchdog.stdin

    def run(
        self, command: Sequence[str], directory: Path, doing: str, **variables: str
    ) -> subprocess.CompletedProcess[bytes]:
        # Files, unlike pipes, do not wait for a daemon that the program leaves behind.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            with self._telling:
                self._require_time(doing)
                process = subprocess.Popen(
                    command,
                    cwd=directory,
                    env=_environment() | variables,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
                self._pipe.write(b"%d\n" % process.pid)
            code = process.wait()
            with self._telling:
                self._require_time(doing)
                self._pipe.write(b"\n")
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(command, code, stdout.read(), stderr.read())

    def stop(self) -> None:
        with self._telling:
            self._pipe.close()

    def close(self) -> None:
        self.stop()
        self._watchdog.wait()

    def _require_time(self, doing: str) -> None:
        if self._pipe.closed:
            raise Failed(f"it timed out after {self._seconds:g} s, in {doing}. --repo-timeout allows more")


@contextmanager
def processes_for(folder: Path, seconds: float) -> Iterator[Processes]:
    """Nobody else works in the folder meanwhile."""
    with open(folder / "lock", "wb") as lock:
        _take(lock, seconds)
        processes = Processes(lock, seconds)
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), processes.stop)
        timer.daemon = True
        timer.start()
        _running.add(processes)
        try:
            yield processes
        finally:
            _running.discard(processes)
            timer.cancel()
            processes.close()


def stop_all() -> None:
    """They are in sessions of their own, which Ctrl-C does not reach."""
    for processes in list(_running):
        processes.stop()


def _take(lock: IO[bytes], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.1)
    raise Failed("another migrate is at work in its clone. Wait for that to end, or give another --workdir")


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    # A relative folder on the PATH would be the repository's.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return inherited | {"PATH": path, "GIT_TERMINAL_PROMPT": "0"}
