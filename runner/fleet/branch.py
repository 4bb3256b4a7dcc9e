"""A real run: where it starts, its commit, and the push. An earlier run may have done any of these, or half."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from runner.fleet.clone import Clone, Remote
from runner.fleet.ordinary import Ended
from runner.fleet.task import Commit, Failed, Outcome, Report, Task, sites_of

VERSION = 1


class Record(NamedTuple):
    """The last run in this clone."""

    fingerprint: str  # empty if the same run may get further next time
    topic: str
    branch: str
    start: str
    head: str
    code: int
    report: Report

    def holds_for(self, start: str, default: str) -> bool:
        """Once its commit is merged, its report speaks of uses that are gone."""
        return start == self.start or start == self.head != default


def migrate(clone: Clone, remote: Remote, default: str, task: Task, run: Callable[[], Ended]) -> Outcome:
    """`default` is the tip of the default branch."""
    assert task.commit
    commit, file = task.commit, clone.root.with_name("last-run.json")
    ref, tracking = f"refs/heads/{commit.branch}", f"refs/remotes/origin/{commit.branch}"
    last = _recalled(file, commit, clone)
    unpushed = _unpushed(clone, ref, tracking, last)
    pushed = clone.fetch(ref, tracking) if ref in remote.tips else ""
    start = _start(clone, default, [unpushed, pushed], commit)

    is_done = last is not None and last.fingerprint == task.fingerprint and last.holds_for(start, default)
    if last is None or not is_done:
        clone.require_author()
        clone.check_out(start)
        ended = run()
        head = _committed(clone, commit, ended.report, start, last)
        fingerprint = task.fingerprint if _is_final(ended, task) else ""
        last = Record(fingerprint, commit.topic, commit.branch, start, head, ended.code, ended.report)
        file.write_text(json.dumps({"version": VERSION, **last._asdict()}))

    outcome = Outcome("remaining" if last.code else "clean", report=last.report, is_skipped=is_done)
    if last.head == default:
        clone.git("update-ref", "-d", ref)
        return outcome
    if pushed not in ("", default) and not _is_ours(clone, pushed, default):
        raise Failed(f"it has a branch {commit.branch} that migrate did not make. Name another with --branch")
    clone.git("checkout", "--quiet", "--force", "-B", commit.branch, last.head)
    outcome = outcome._replace(
        status="remaining" if last.code else "migrated",
        migrated=sum(clone.uses_in(f"{default}..{last.head}")),
        commit=last.head,
        is_pushed=pushed == last.head,
    )
    if not clone.contains(last.head, default):
        outcome = outcome._replace(reason="the default branch has moved on, and its new commits were not looked at")
    return _pushed(clone, outcome, ref, tracking) if commit.push and not outcome.is_pushed else outcome


def _recalled(file: Path, commit: Commit, clone: Clone) -> Record | None:
    try:
        fields = json.loads(file.read_bytes())
        last = Record(**{name: fields[name] for name in Record._fields}) if fields["version"] == VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if last is None or (last.topic, last.branch) != (commit.topic, commit.branch):
        return None
    return last if clone.tip(last.head) else None  # the clone may have been deleted since


def _unpushed(clone: Clone, ref: str, tracking: str, last: Record | None) -> str:
    """The work that only this clone has, less the last commit for this topic: that is made again, on today's code."""
    own, known = clone.tip(ref), clone.tip(tracking)
    if own and own != known and last and own == last.head:
        own = last.start
    return "" if own == known else own


def _start(clone: Clone, default: str, tips: list[str], commit: Commit) -> str:
    ours = [tip for tip in tips if tip and clone.uses_in(f"{default}..{tip}")]
    for tip in ours:
        if all(clone.contains(tip, other) for other in ours):
            return tip
    if ours:
        raise Failed(
            f"someone else has moved {commit.branch}, and the clone has commits of its own on it."
            f" Merge the two in {clone.root}, or delete that folder"
        )
    return default


def _is_ours(clone: Clone, tip: str, default: str) -> bool:
    """It may have been merged since."""
    return bool(clone.uses_in(f"{default}..{tip}") or clone.uses_in(f"{tip}^!"))


def _committed(clone: Clone, commit: Commit, report: Report, start: str, last: Record | None) -> str:
    if not report["changed"]:
        return start
    clone.stage(report["changed"])
    if last and last.start == start and clone.git("write-tree") == clone.git("rev-parse", f"{last.head}^{{tree}}"):
        return last.head
    return clone.commit(commit.message, len(sites_of(report, "migrated")))


def _is_final(ended: Ended, task: Task) -> bool:
    """A model and a verify command may do better the next time. The rules will not."""
    may_do_better = task.allowance is not None or ended.report["stop"] == "verify-failed"
    return "--no-cache" not in task.words and not (ended.code and may_do_better)


def _pushed(clone: Clone, outcome: Outcome, ref: str, tracking: str) -> Outcome:
    try:
        clone.push(outcome.commit, ref)
    except Failed as failure:
        return outcome._replace(status="failed", reason=str(failure))
    clone.git("update-ref", tracking, outcome.commit)
    return outcome._replace(is_pushed=True, is_skipped=False)
