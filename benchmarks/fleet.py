"""A hundred repositories on a Dask cluster on this machine: one worker against two.

Each is a bare copy of a small published package. It is cloned, migrated with the pack for six, committed and pushed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import psutil
from distributed import Client

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.table import print_table
from benchmarks.timing import Command, measure

PACKAGES = ("docker-pycreds==0.4.0", "rfc3339-validator==0.1.4", "retrying==1.3.4", "cycler==0.10.0")
TARGET = 0.6
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_NAME": "Benchmark" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "benchmark@example.org" for role in ("AUTHOR", "COMMITTER")},
}


def listed_copies(folder: Path, count: int) -> Path:
    originals = [folder / f"{package}.git" for package in PACKAGES]
    for package, original in zip(PACKAGES, originals, strict=True):
        downloads.run("git", "clone", "--bare", "--template=", downloads.wheel_repository(package), original)
    pairs = zip(range(count), cycle(originals))
    copies = [shutil.copytree(original, folder / f"{number:03}.git") for number, original in pairs]
    file = folder / "repos.txt"
    file.write_text("".join(f"{copy}\n" for copy in copies))
    return file


@contextmanager
def cluster(folder: Path, size: int) -> Iterator[tuple[str, list[psutil.Process]]]:
    """The scheduler's address, and all its processes. Each worker takes one repository at a time."""
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*words: str) -> psutil.Process:
            command = [downloads.MIGRATE.with_name("dask"), *words, *_LOOPBACK, "--scheduler-file", file]
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(command, cwd=folder, env=os.environ | _ENVIRONMENT, stdout=quiet, stderr=quiet)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(size)]
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(size, timeout=60)
        yield json.loads(file.read_text())["address"], processes


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """With the children that have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def timed(count: int, workers: int) -> tuple[float, float]:
    """Wall and CPU seconds, from empty clones."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        words = ["run", "--pack", "six", "--push", "--repos", listed_copies(folder, count), "--workdir", "work"]
        with cluster(folder, workers) as (address, processes):
            command = Command(
                f"migrate with {workers} workers",
                [downloads.MIGRATE, *words, "--scheduler", address, "--format", "json"],
                folder,
                evidence='"pushed": true',
                at_least=count,
                exits=(0, 1),
            )
            before = cpu_seconds(processes)
            cost = measure(command)
            return cost.wall, cost.cpu + cpu_seconds(processes) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=int, default=100)
    count = parser.parse_args().repositories
    try:
        times = {workers: timed(count, workers) for workers in (1, 2)}
    except BenchmarkError as error:
        sys.exit(str(error))
    rows = [
        [str(workers), f"{wall:.1f} s", f"{wall / times[1][0]:.2f}", f"{cpu / count:.2f} s"]
        for workers, (wall, cpu) in times.items()
    ]
    print_table(["workers", f"{count} repositories", "of one worker's time", "CPU for each repository"], rows)
    ratio = times[2][0] / times[1][0]
    print(f"\nTwo workers take {ratio:.2f} of the time of one. The target is at most {TARGET}, on two idle cores.")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
