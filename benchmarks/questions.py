"""What asking a type checker adds to a scan and to a dry run: the same command with and without `--types off`."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import downloads
from benchmarks.downloads import MIGRATE, BenchmarkError
from benchmarks.table import print_table
from benchmarks.timing import Command, Cost, interleave

WORKLOADS = (
    (downloads.wheel_repository, "Django==5.1.4", "django.contrib.sessions.backends.base:SessionBase.items", "pairs"),
    (downloads.npm_repository, "rxjs@7.8.1", "src/internal/Subscriber.ts:Subscriber.next", "emit"),
)
HEADING = ("package", "command", "questions", "added time", "added CPU time", "peak without", "peak with")
_ROUNDS = 3
_WITH_TSGO = {"PATH": f"{MIGRATE.parent}{os.pathsep}{os.environ['PATH']}"}


def questions(root: Path, old: str) -> int:
    """The sites that are unsure without types."""
    words = [MIGRATE, "scan", old, "--no-cache", "--types", "off", "--format", "json"]
    sites = json.loads(subprocess.run(words, cwd=root, capture_output=True).stdout)["sites"]
    return sum(site["action"] == "review" and bool(site["receiver"]) for site in sites)


def costs(root: Path, words: list[str]) -> tuple[Cost, Cost]:
    def command(types: str, evidence: str) -> Command:
        line = [MIGRATE, *words, "--format", "json", "--types", types]
        return Command(f"--types {types}", line, root, evidence, at_least=1, exits=(0, 1), env=_WITH_TSGO)

    without, asking = interleave([command("off", "sites"), command("on", "types were asked")], _ROUNDS)
    if isinstance(without, Cost) and isinstance(asking, Cost):
        return without, asking
    raise without if isinstance(without, BenchmarkError) else asking


def main() -> int:
    rows = []
    try:
        for fetch, requirement, old, new in WORKLOADS:
            root = fetch(requirement)
            count = str(questions(root, old))
            for words in (["scan", old, "--no-cache"], ["run", old, new, "--dry-run"]):
                without, asking = costs(root, words)
                added = (f"{asking.wall - without.wall:.2f} s", f"{asking.cpu - without.cpu:.2f} s")
                peaks = (f"{cost.megabytes:.0f} MB" for cost in (without, asking))
                rows.append((requirement, words[0], count, *added, *peaks))
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    print_table(HEADING, rows)
    print("\nMedians. The peak is that of the largest process, so it is at least the checker's.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
