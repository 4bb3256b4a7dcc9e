"""Time migrate beside its peers: whole processes, interleaved, medians. Exits 1 if a command did not do its work."""

import argparse
import os
import platform
import sys

from benchmarks.downloads import BenchmarkError
from benchmarks.table import print_table
from benchmarks.timing import Cost, interleave, measure
from benchmarks.workloads import ROWS, Comparison

HEADING = ("row", "work", "migrate", "against", "its cost", "ratio", "target", "result")
FAILED = "failed"


def describe_cost(cost: Cost | BenchmarkError) -> str:
    if isinstance(cost, BenchmarkError):
        return FAILED
    return f"{cost.wall:.3f} s ({cost.cpu:.3f}), {cost.megabytes:.0f} MB"


def describe_target(comparison: Comparison) -> str:
    ratio = comparison.max_ratio
    time = f"at most {ratio:g}x" if ratio >= 0.5 else f"{1 / ratio:g}x faster"
    return f"{time}, {comparison.max_megabytes} MB" if comparison.max_megabytes else time


def judge(comparison: Comparison, ours: Cost, peer: Cost) -> tuple[str, str]:
    """The ratio, put the way its target is, and whether the target is met."""
    ratio = ours.wall / peer.wall
    fits = comparison.max_megabytes is None or ours.megabytes < comparison.max_megabytes
    text = f"{ratio:.2f}x ({ours.cpu / peer.cpu:.2f}x)"
    if comparison.max_ratio < 0.5:
        text = f"{1 / ratio:.1f}x faster ({peer.cpu / ours.cpu:.1f}x)"
    return text, "met" if ratio <= comparison.max_ratio and fits else "missed"


def time_row(name: str, rounds: int | None) -> tuple[str, ...]:
    work, prepare = ROWS[name]
    print(f"Timing {name}", file=sys.stderr)
    try:
        comparison = prepare()
        if comparison.control:
            measure(comparison.control)
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return name, work, "", "", "", "", "", FAILED
    ours, peer = interleave([comparison.ours, comparison.peer], rounds or comparison.rounds)
    if isinstance(ours, Cost) and isinstance(peer, Cost):
        ratio, result = judge(comparison, ours, peer)
    else:
        print(*(side for side in (ours, peer) if isinstance(side, BenchmarkError)), sep="\n", file=sys.stderr)
        ratio, result = "", FAILED
    costs = describe_cost(ours), comparison.peer.title, describe_cost(peer)
    return name, work, *costs, ratio, describe_target(comparison), result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--rounds", type=int, help="timed runs of each command (default: 5 to 15, by row)")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"no row named {', '.join(sorted(unknown))}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    rows = [time_row(name, options.rounds) for name in options.rows or ROWS]
    print_table(HEADING, rows)
    print("\nMedian wall time, CPU time in brackets, and the peak memory of the largest process.")
    print(f"{os.cpu_count()} cores, {platform.machine()} {platform.system()}, Python {platform.python_version()}.")
    return int(any(row[-1] == FAILED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
