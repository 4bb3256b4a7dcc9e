"""Score a model on the refactor tasks: right, rejected by the gate, wrong but accepted, and tokens.

    python -m benchmarks.model_score --model NAME [--base-url URL] [--task GLOB] [--keep DIR] [other options of migrate]

Each task's program runs the code that the model wrote, with your rights.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests import txtar
from tests.repository import SEARCH_PATH

TASKS = Path(__file__).parent / "tasks"
RIGHT, REJECTED, WRONG, UNANSWERED = "right", "rejected by the gate", "wrong but accepted", "no answer"
PROGRAM_SECONDS = 60


class Score(NamedTuple):
    outcome: str
    tokens: int
    log: str


def score(task: Path, options: list[str], home: Path) -> Score:
    case = txtar.load(task)
    repo = txtar.lay_out(case, home)
    keys = {name: value for name, value in os.environ.items() if name.startswith(("OPENAI_", "ANTHROPIC_"))}
    run = repo.migrate(*case.args, *options, env=keys, timeout=0)
    spent = re.search(r"^Model: .*?([\d,]+) tokens", run.stderr, re.MULTILINE)
    tokens = int(spent[1].replace(",", "")) if spent else 0
    log = run.stderr + run.stdout + repo.git("diff")
    if run.code == 2:
        raise SystemExit(f"{task.stem}: {run.stderr}")
    if run.code:
        is_rejected = "answer was rejected" in run.stdout or "the rewrite makes" in run.stdout
        return Score(REJECTED if is_rejected else UNANSWERED, tokens, log)
    try:
        proof = subprocess.run(
            shlex.split(case.headers["run"]), cwd=repo.root, env=repo.env, capture_output=True, timeout=PROGRAM_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Score(WRONG, tokens, log)
    return Score(RIGHT if (proof.returncode, proof.stdout.decode()) == (0, case.stdout) else WRONG, tokens, log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--task", action="append", help="only the tasks whose names match; repeatable")
    parser.add_argument("--keep", type=Path, help="save each task's output and diff in this folder")
    arguments, options = parser.parse_known_args()
    tasks = sorted({task for pattern in arguments.task or ["*"] for task in TASKS.glob(f"{pattern}.txtar")})
    programs = {txtar.load(task).headers["run"].split()[0] for task in tasks}
    if missing := sorted(name for name in programs if not shutil.which(name, path=SEARCH_PATH)):
        raise SystemExit(f"{missing[0]} is not on the PATH. Install it, or choose other tasks with --task.")
    outcomes, tokens = Counter[str](), 0
    for task in tasks:
        with tempfile.TemporaryDirectory() as home:
            result = score(task, ["--model", arguments.model, *options], Path(home))
        outcomes[result.outcome] += 1
        tokens += result.tokens
        print(f"{task.stem:34} {result.outcome:22} {result.tokens:7,} tokens", flush=True)
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            (arguments.keep / f"{task.stem}.log").write_text(result.log)
    counts = ", ".join(f"{outcomes[outcome]} {outcome}" for outcome in (RIGHT, REJECTED, WRONG, UNANSWERED))
    print(f"{len(tasks)} tasks: {counts}; {tokens:,} tokens")


if __name__ == "__main__":
    main()
