"""All that happens to one repository, on whichever machine it is sent to."""

from __future__ import annotations

from functools import partial

from runner.fleet import branch
from runner.fleet.clone import Clone
from runner.fleet.listing import Listed
from runner.fleet.ordinary import run_in
from runner.fleet.processes import Processes, processes_for
from runner.fleet.task import Allowance, Failed, Outcome, Status, Task, sites_of, tool_version, workdir_of
from runner.model.spending import SPENDING_FILE, Spending, read_spending


def visit(listed: Listed, task: Task) -> Outcome:
    """It raises nothing, since an executor would log the error with any password in it."""
    folder = workdir_of(task) / "clones" / listed.folder
    try:
        if task.version != tool_version():
            raise Failed(f"its worker has migrate {tool_version()}, not {task.version}. Install the same on each")
        if listed.address.startswith("-"):
            raise Failed("it cannot be cloned: this is no git URL or path")
        folder.mkdir(parents=True, exist_ok=True)
        with processes_for(folder, task.seconds) as processes:
            outcome = _accounted(Clone(folder / "clone", listed, processes), task, processes)
    except Exception as error:
        outcome = _failure(error)._replace(allowance=task.allowance)
    return outcome._replace(reason=listed.without_secrets(outcome.reason))


def _accounted(clone: Clone, task: Task, processes: Processes) -> Outcome:
    """What a run has spent counts even if it fails."""
    file = clone.state_dir / SPENDING_FILE
    file.unlink(missing_ok=True)
    try:
        outcome = _work(clone, task, processes)
    except Exception as error:
        outcome = _failure(error)
    allowance = task.allowance and _less(task.allowance, read_spending(file))
    return outcome._replace(clone=str(clone.root), allowance=allowance)


def _work(clone: Clone, task: Task, processes: Processes) -> Outcome:
    remote = clone.open()
    if not remote.tips:
        return Outcome("clean", "it has no commit")
    if "HEAD" not in remote.tips:
        raise Failed("its default branch does not exist. Point its HEAD at one of its branches")
    if task.commit and f"refs/heads/{task.commit.branch}".casefold() in map(str.casefold, remote.defaults):
        raise Failed(f"{task.commit.branch} is its default branch, which is never written to. Name another --branch")
    default = clone.fetch("HEAD", "refs/remotes/origin/HEAD")
    run = partial(run_in, clone.root, task, processes)
    if task.commit:
        return branch.migrate(clone, remote, default, task, run)
    clone.check_out(default)
    code, report, patch = run()
    finished: Status = "migrated" if patch else "clean"
    return Outcome("remaining" if code else finished, "", report, len(sites_of(report, "migrated")), patch=patch)


def _less(allowance: Allowance, spending: Spending) -> Allowance:
    limit = spending.token_limit if allowance.tokens is None else allowance.tokens
    tokens = None if limit is None else max(limit - spending.tokens, 0)
    return Allowance(max(allowance.usd - spending.usd, 0), tokens)


def _failure(error: Exception) -> Outcome:
    if isinstance(error, Failed):
        return Outcome("failed", str(error))
    if isinstance(error, OSError):
        return Outcome("failed", f"{error.filename or 'a file'}: {error.strerror or error}")
    return Outcome("failed", f"migrate has a fault ({type(error).__name__}: {error}). Please report it")
