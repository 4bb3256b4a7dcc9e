"""Time whole processes, and refuse the time of any that did not do its work."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.downloads import BenchmarkError

_MAXRSS_PER_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Command:
    title: str
    words: Sequence[str | Path]
    cwd: Path
    # The proof of work: stdout matches this pattern at least so many times.
    evidence: str = ""
    at_least: int = 0
    exits: tuple[int, ...] = (0,)
    env: Mapping[str, str] = field(default_factory=dict)
    may_wait: bool = False  # with exit 1 it needs no proof


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of the process and its children
    megabytes: float  # the peak of the largest of them
    code: int = 0


def measure(command: Command) -> Cost:
    # Installed programs have their bytecode, so the checkout must be allowed to write its own.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "NO_COLOR": "1", **command.env}
    # Files, because reading a pipe would compete with the command for a core.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.words, cwd=command.cwd, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        # Line by line: Linux counts our own peak memory into that of each process we start later.
        found = sum(1 for line in stdout for _ in re.finditer(command.evidence.encode(), line))
        complaint = stderr.read().decode(errors="replace")
    if process.returncode not in command.exits or "Traceback (most recent call last)" in complaint:
        raise BenchmarkError(f"{command.title} exited {process.returncode}\n{complaint[-600:].rstrip()}")
    if found < command.at_least and not (command.may_wait and process.returncode):
        raise BenchmarkError(f"{command.title} printed /{command.evidence}/ {found} times, not {command.at_least}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MAXRSS_PER_MEGABYTE, process.returncode)


def interleave(commands: Sequence[Command], rounds: int) -> list[Cost | BenchmarkError]:
    """Each command's median times and highest peak, or why it has none. A first round only warms the caches."""
    costs: list[list[Cost]] = [[] for _ in commands]
    errors: dict[int, BenchmarkError] = {}
    for _ in range(rounds + 1):
        for index, command in enumerate(commands):
            if index not in errors:
                try:
                    costs[index].append(measure(command))
                except BenchmarkError as error:
                    errors[index] = error
    return [errors.get(index) or _summarise(runs[1:]) for index, runs in enumerate(costs)]


def _summarise(runs: Sequence[Cost]) -> Cost:
    return Cost(median(run.wall for run in runs), median(run.cpu for run in runs), max(run.megabytes for run in runs))
