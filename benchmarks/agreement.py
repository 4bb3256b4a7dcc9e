"""Rename a sample of the module-level names of real packages, and compare the places with an oracle's.

Exits 1 if a run fails or a rename and its reverse do not restore every byte. A disagreement is printed for reading
and is no failure: the oracles miss uses too, and rename some text that is a mention to migrate.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import downloads, oracles
from benchmarks.downloads import BenchmarkError
from benchmarks.oracles import Answer, Oracle
from benchmarks.places import Place, changed_places
from benchmarks.table import print_table


@dataclass(frozen=True)
class Package:
    requirement: str
    fetch: Callable[[str], Path]
    module_of: Callable[[str], str]
    oracle: Oracle
    sample_size: int


def dotted_module(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


PACKAGES = {
    "click": Package("click==8.1.7", downloads.wheel_repository, dotted_module, oracles.ROPE, 60),
    "toolz": Package("toolz==0.12.1", downloads.wheel_repository, dotted_module, oracles.ROPE, 60),
    "jinja2": Package("jinja2==3.1.4", downloads.wheel_repository, dotted_module, oracles.ROPE, 60),
    "rxjs": Package("rxjs@7.8.1", downloads.npm_repository, str, oracles.TYPESCRIPT, 100),
    "query-core": Package("@tanstack/query-core@5.59.0", downloads.npm_repository, str, oracles.TYPESCRIPT, 60),
}
NAME_COLUMNS = ("names", "same places", "oracle refused", "waited", "failed")
PLACE_COLUMNS = ("places in both", "only migrate", "only oracle")
ROUND_TRIP_COLUMNS = ("restored", "not restored", "left an alias")
COLUMNS = (*NAME_COLUMNS, *PLACE_COLUMNS, *ROUND_TRIP_COLUMNS)


@dataclass(frozen=True)
class Trial:
    """One name, renamed in a scratch copy of its package."""

    package: Package
    answer: Answer
    original: Path
    copy: Path

    @property
    def new_name(self) -> str:
        return f"{self.answer.name}_renamed"

    def qualified(self, name: str) -> str:
        if self.answer.parameter:
            return self.answer.parameter.api(name)
        return f"{self.package.module_of(self.answer.path)}:{name}"

    def say(self, message: str) -> None:
        print(f"{self.qualified(self.answer.name)}: {message}", flush=True)


def migrate(repository: Path, old: str, new: str) -> list[dict[str, Any]]:
    """The sites in the run's report."""
    command = [str(downloads.MIGRATE), "run", old, new, "--format", "json"]
    done = subprocess.run(command, cwd=repository, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1) or not done.stdout.startswith("{"):
        raise BenchmarkError(f"`migrate run {old} {new}` exited {done.returncode}\n{done.stderr[-600:].rstrip()}")
    return list(json.loads(done.stdout)["sites"])


def read(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig")


def changed_files(repository: Path) -> list[str]:
    status = downloads.run("git", "status", "--porcelain", "-z", "--untracked-files=all", cwd=repository)
    return [entry[3:] for entry in status.split("\0") if entry]


def compare_places(trial: Trial, ours: set[Place], sites: list[dict[str, Any]]) -> Counter[str]:
    theirs = trial.answer.places
    if theirs is None:
        return Counter(["oracle refused"])
    verdicts = {Place(s["path"], s["line"], s["column"]): f"{s['status']}: {s['reason']}" for s in sites}
    for place in sorted(ours ^ theirs):
        who = "migrate" if place in ours else trial.package.oracle.title
        source = read(trial.original / place.path).split("\n")[place.line - 1].strip()
        trial.say(f"only {who} changes {place} ({verdicts.get(place, 'not in the report')})\n    {source[:160]}")
    counts = (len(ours & theirs), len(ours - theirs), len(theirs - ours))
    return Counter({"same places": int(ours == theirs), **dict(zip(PLACE_COLUMNS, counts, strict=True))})


def round_trip(trial: Trial) -> str:
    # Qualified, because a namesake in another module would turn the way back into a switch.
    migrate(trial.copy, trial.qualified(trial.new_name), trial.qualified(trial.answer.name))
    if not changed_files(trial.copy):
        return "restored"
    difference = downloads.run("git", "diff", "--no-color", "--unified=0", cwd=trial.copy)
    trial.say(f"there and back leaves a difference\n{difference[:1500]}")
    return "not restored"


def attempt(trial: Trial) -> Counter[str]:
    tally = Counter(["names"])
    name = trial.answer.name
    try:
        sites = migrate(trial.copy, trial.qualified(name), trial.new_name)
        texts = {path: (read(trial.original / path), read(trial.copy / path)) for path in changed_files(trial.copy)}
        if not texts and trial.answer.parameter and (left := [s for s in sites if s["status"] == "remaining"]):
            trial.say(f"waits: {left[0]['reason']}")
            return tally + Counter(["waited"])
        if not texts:
            raise BenchmarkError("the rename changed nothing")
        ours = {place for path, pair in texts.items() for place in changed_places(path, *pair, name, trial.new_name)}
        tally += compare_places(trial, ours, sites)
        use_stayed = any(site["status"] in ("kept", "remaining") for site in sites)
        gained_lines = any(after.count("\n") > before.count("\n") for before, after in texts.values())
        tally["left an alias" if use_stayed and gained_lines else round_trip(trial)] += 1
    except BenchmarkError as error:
        trial.say(str(error))
        tally["failed"] += 1
    downloads.run("git", "restore", ".", cwd=trial.copy)
    return tally


def survey(package: Package, seed: int, only: list[str], parameters: int) -> Counter[str]:
    original = package.fetch(package.requirement)
    sample = oracles.sample_of_parameters if parameters else oracles.sample
    answers = sample(package.oracle, original, parameters or package.sample_size, seed)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(original, Path(scratch, "repository"))
        trials = [Trial(package, answer, original, copy) for answer in answers if not only or answer.name in only]
        return sum(map(attempt, trials), Counter())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=f"of {', '.join(PACKAGES)} (default: all)")
    parser.add_argument("--seed", type=int, default=1, help="picks the sample")
    parser.add_argument("--name", action="append", default=[], help="try only this name of the sample")
    parser.add_argument("--parameters", type=int, default=0, metavar="N", help="sample N named arguments instead")
    options = parser.parse_args()
    if unknown := set(options.packages) - PACKAGES.keys():
        parser.error(f"no package named {', '.join(sorted(unknown))}")
    try:
        tallies = {
            name: survey(PACKAGES[name], options.seed, options.name, options.parameters)
            for name in options.packages or PACKAGES
        }
    except BenchmarkError as error:
        sys.exit(str(error))
    total = tallies["total"] = sum(tallies.values(), Counter())
    if not total["names"]:
        parser.error("the sample holds no such name")
    print_table(("package", *COLUMNS), [(name, *(str(t[column]) for column in COLUMNS)) for name, t in tallies.items()])
    return int(total["failed"] + total["not restored"] > 0)


if __name__ == "__main__":
    sys.exit(main())
