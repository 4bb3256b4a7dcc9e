"""Rename a random sample of each tree's functions, as dry runs with no cache, and time each beside ast-grep."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.samples import NEW, TREES, Tree
from benchmarks.table import print_table
from benchmarks.timing import Command, Cost, measure

HEADING = ("tree", "files", "seed", "ast-grep", "median", "worst", "peak", "exit 0", "target", "result", "the slowest")
BIG = 2000  # files. In a smaller tree, starting Python counts
MEGABYTES = 500
_NAMES_PER_PEER_RUN = 4  # its time depends on the machine's load, and hardly on the name


class Run(NamedTuple):
    old: str
    cost: Cost
    peer: Cost

    @property
    def ratio(self) -> float:
        return self.cost.wall / self.peer.wall


def dry_run(tree: Tree, old: str) -> Command:
    """A run that has to leave a use may rename nothing, so only one that exits 0 owes a diff."""
    words = [downloads.MIGRATE, old, NEW, "--dry-run", "--no-cache"]
    return Command(f"migrate {old}", words, tree.root, rf"^\+.*\b{NEW}\b", at_least=1, exits=(0, 1), may_wait=True)


def runs(tree: Tree, seed: int, count: int) -> Iterator[Run]:
    ast_grep = downloads.python_tool(downloads.AST_GREP) / "bin/ast-grep"
    for number, old in enumerate(tree.functions(seed, count)):
        ours = dry_run(tree, old)
        if number == 0:
            measure(ours)  # only to warm the disk's cache
        if number % _NAMES_PER_PEER_RUN == 0:
            words = [ast_grep, "run", "-p", old.partition(":")[2], "-r", NEW, "-l", tree.language]
            peer = measure(replace(ours, title="ast-grep", words=words, evidence=NEW, exits=(0,)))
        yield Run(old, measure(ours), peer)


def row(name: str, seed: int, count: int) -> tuple[str, ...]:
    tree = TREES[name]
    print(f"Timing {name}, seed {seed}", file=sys.stderr)
    timed = sorted(runs(tree, seed, count), key=lambda run: run.ratio)
    files, slowest = len(tree.paths), timed[-1]
    middle, peak = median(run.ratio for run in timed), max(run.cost.megabytes for run in timed)
    most_median, most_worst = (0.25, 1) if files > BIG else (0.75, 2)
    limits = {"median": middle <= most_median, "worst": slowest.ratio <= most_worst, "memory": peak < MEGABYTES}
    missed = " and ".join(limit for limit, holds in limits.items() if not holds)
    return (
        *(name, f"{files:,}", str(seed), f"{median(run.peer.wall for run in timed):.2f} s"),
        *(f"{middle:.2f}x", f"{slowest.ratio:.2f}x", f"{peak:.0f} MB"),
        f"{sum(run.cost.code == 0 for run in timed)} of {count}",
        *(f"{most_median}x, {most_worst}x", f"{missed} missed" if missed else "met", slowest.old),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", action="append", choices=TREES, help="repeatable (default: all)")
    parser.add_argument("--seed", action="append", type=int, help="repeatable (default: 1)")
    parser.add_argument("--names", type=int, default=20)
    options = parser.parse_args()
    try:
        rows = [row(name, seed, options.names) for name in options.tree or TREES for seed in options.seed or [1]]
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 1
    print_table(HEADING, rows)
    return 0


if __name__ == "__main__":
    sys.exit(main())
