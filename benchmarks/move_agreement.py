"""Move a sample of definitions, with migrate and with rope or the TypeScript language service, and compare the results.

The two agree if they change the same files, and the package's tests or tsc say the same of both. Each disagreement is
printed for reading, and so is each program that migrate breaks. Then it exits 1.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks import downloads, oracles
from benchmarks.agreement import changed_files
from benchmarks.downloads import BenchmarkError
from benchmarks.migrations import definitions, move
from benchmarks.subjects import SUBJECTS, Subject, checked_out, failure
from benchmarks.table import print_table

PACKAGES = ("click", "jinja2", "marshmallow", "rxjs", "query-core")
COLUMNS = ("moves", "same", "migrate left it", "migrate broke it", "peer left it", "peer broke it")


class Result(NamedTuple):
    files: list[str]
    problem: str | None
    output: str

    @property
    def verdict(self) -> str:
        if not self.files:
            return "left it"
        return "broke it" if self.problem else "moved it"


def result_of(subject: Subject, root: Path, command: list[str], env: dict[str, str]) -> Result:
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    files = sorted(changed_files(root)) if done.returncode == 0 or not env else []
    result = Result(files, failure(subject, root) if files else None, done.stdout + done.stderr)
    downloads.run("git", "reset", "--quiet", "--hard", cwd=root)
    downloads.run("git", "clean", "--quiet", "-df", cwd=root)
    return result


def compared(subject: Subject, root: Path, path: str, name: str, destination: str) -> Counter[str]:
    oracle = oracles.ROPE if subject.is_python else oracles.TYPESCRIPT
    script = downloads.PEER_SCRIPTS / ("rope_move.py" if subject.is_python else "typescript_move.cjs")
    arguments = [f"{path}:{name}", f"{destination}:{name}"]
    ours = result_of(subject, root, [str(downloads.MIGRATE), "run", *arguments], {})
    env = {oracle.path_variable: str(oracle.install(oracle.requirement))}
    theirs = result_of(subject, root, [oracle.interpreter, str(script), path, name, destination], env)
    is_same = (ours.files, ours.verdict) == (theirs.files, theirs.verdict)
    if ours.problem or not is_same:
        print(f"migrate {' '.join(arguments)}")
        for title, own, other in (("migrate", ours, theirs), (oracle.title, theirs, ours)):
            alone = [file for file in own.files if file not in other.files]
            why = own.problem or ("" if own.files else own.output)
            print(f"  {title} {own.verdict}, and alone changed {alone}\n{why[-500:]}".rstrip(), flush=True)
    return Counter({"moves": 1, "same": is_same, f"migrate {ours.verdict}": 1, f"peer {theirs.verdict}": 1})


def survey(subject: Subject, count: int, seed: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        root = checked_out(subject, Path(scratch))
        movable = [old for old in definitions(subject, root) if not old.owner]
        for old in random.Random(seed).sample(movable, count):
            destination = move(subject, root, old)[1].partition(":")[0]
            tally += compared(subject, root, old.path, old.name, destination)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", action="append", choices=PACKAGES)
    parser.add_argument("--count", type=int, default=6, help="moves in each package")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        tallies = {name: survey(SUBJECTS[name], options.count, options.seed) for name in options.package or PACKAGES}
    except BenchmarkError as error:
        sys.exit(str(error))
    total = tallies["all"] = sum(tallies.values(), Counter())
    print_table(("package", *COLUMNS), [(name, *(str(t[column]) for column in COLUMNS)) for name, t in tallies.items()])
    return int(total["migrate broke it"] > 0)


if __name__ == "__main__":
    sys.exit(main())
