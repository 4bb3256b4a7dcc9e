"""The ordinary run, in a process of its own, on what the clone has checked out."""

from __future__ import annotations

import json
import signal
import sys
from pathlib import Path
from typing import NamedTuple

from runner.fleet.processes import Processes
from runner.fleet.task import RULE_FILE, Failed, Report, Task
from runner.formatters import OWN_FOLDERS
from runner.safeguards import PATCH_VARIABLE

# With -E and -P, neither PYTHONPATH nor the current directory leads to the repository's modules.
_MIGRATE = (sys.executable, "-E", "-P", "-c", "import cst_migrate; cst_migrate.main()")
_REASON_LINES = 12


class Ended(NamedTuple):
    code: int
    report: Report
    patch: bytes  # of a dry run


def run_in(root: Path, task: Task, processes: Processes) -> Ended:
    for program in (f"{folder}/{name}" for name in task.formatters for folder in OWN_FOLDERS):
        if (root / program).exists():
            raise Failed(f"--formatter would run {program}, which is the repository's own code. Leave it out")
    for name, content in task.files.items():
        root.with_name(name).write_bytes(content)
    # There always is a rule file, if an empty one, so that the repository's own is never read.
    command, *words = task.words
    options = [f"--config={root.with_name(RULE_FILE)}", "--format=json", *_budget(task)]
    patch = root.with_name("patch")
    variables = {PATCH_VARIABLE: str(patch)} if task.wants_patch else {}
    done = processes.run([*_MIGRATE, command, *options, *words], root, "the run", **variables)
    if done.returncode < 0:
        raise Failed(f"the run died of signal {-done.returncode} ({signal.strsignal(-done.returncode)})")
    if done.returncode in (0, 1) and done.stdout:
        return Ended(done.returncode, json.loads(done.stdout), patch.read_bytes() if task.wants_patch else b"")
    said = "\n" + done.stderr.decode(errors="replace")
    lines = said.split("\nerror: ", 1)[-1].strip().splitlines()
    if len(lines) > _REASON_LINES:
        lines[1:-_REASON_LINES] = ["..."]
    raise Failed("\n".join(lines) or f"the run exited {done.returncode}")


def _budget(task: Task) -> list[str]:
    if task.allowance is None:
        return []
    usd, tokens = task.allowance
    return [f"--max-usd={usd:.9f}", *([] if tokens is None else [f"--max-tokens={tokens}"])]
