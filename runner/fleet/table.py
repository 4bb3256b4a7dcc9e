"""Where each repository stands: as text, as JSON or as one page."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from runner.fleet.task import Outcome, Task
from runner.reports.terminal import counted, printable, say, styled

VERSION = 1
# In the order of the table, which ends with what needs a person.
_STYLES = {"clean": "dim", "migrated": "green", "remaining": "yellow", "failed": "red"}
_APIS_SHOWN = 3
_SITES_SHOWN = 50


class Row(NamedTuple):
    name: str
    outcome: Outcome
    branch: str
    patch: str  # its file

    @property
    def note(self) -> str:
        outcome = self.outcome
        apis = Counter(site["rule"] for site in outcome.left)
        left = [f"{api} ({count})" for api, count in apis.most_common(_APIS_SHOWN)]
        if len(apis) > _APIS_SHOWN:
            left.append(f"and {len(apis) - _APIS_SHOWN} more")
        stop = outcome.report["stop"] if outcome.report else ""
        parts = (
            " ".join(outcome.reason.split()),
            "done before" if outcome.is_skipped and outcome.commit else "",
            self.branch and ("pushed" if outcome.is_pushed else "not pushed"),
            os.path.basename(self.patch),
            f"stopped: {stop}" if stop in ("budget", "verify-failed", "max-passes") else "",
            ", ".join(left),
        )
        return "; ".join(filter(None, parts))


def show(rows: Sequence[Row], task: Task, output: str) -> None:
    by_status = sorted(rows, key=lambda row: list(_STYLES).index(row.outcome.status))
    if output == "json":
        print(json.dumps({"version": VERSION, "repos": list(map(_fields, rows))}))
    elif output == "html":
        sys.stdout.buffer.write(_page(by_status[::-1], task))
    else:
        sys.stdout.writelines(f"{line}\n" for line in _lines(by_status))
    sys.stdout.flush()
    print(_total(rows, task), file=sys.stdout if output == "text" else sys.stderr, flush=True)
    for hint in _hints(rows, output):
        say(hint)


def _fields(row: Row) -> dict[str, Any]:
    outcome = row.outcome
    return {
        "repo": row.name,
        "status": outcome.status,
        "reason": outcome.reason or None,
        "migrated": outcome.migrated,
        "left": len(outcome.left),
        "branch": row.branch or None,
        "commit": outcome.commit or None,
        "pushed": outcome.is_pushed,
        "skipped": outcome.is_skipped,
        "clone": outcome.clone or None,
        "patch": row.patch or None,
        "report": outcome.report,
    }


def _lines(rows: Sequence[Row]) -> Iterator[str]:
    width = max(len("repository"), *(len(printable(row.name)) for row in rows))
    yield styled(f"{'status':<9}  {'repository':<{width}}  migrated   left", "bold", sys.stdout)
    for row in rows:
        outcome = row.outcome
        status = styled(f"{outcome.status:<9}", _STYLES[outcome.status], sys.stdout)
        migrated, left = (outcome.migrated, len(outcome.left)) if outcome.report else ("-", "-")
        yield f"{status}  {printable(row.name):<{width}}  {migrated:>8}  {left:>5}  {printable(row.note)}".rstrip()


def _counts(rows: Sequence[Row]) -> list[tuple[str, int]]:
    tally: Counter[str] = Counter(row.outcome.status for row in rows)
    return [(status, tally[status]) for status in _STYLES if tally[status]]


def _total(rows: Sequence[Row], task: Task) -> str:
    repositories = "1 repository" if len(rows) == 1 else f"{len(rows)} repositories"
    statuses = ", ".join(f"{count} {status}" for status, count in _counts(rows))
    migrated, left = sum(row.outcome.migrated for row in rows), sum(len(row.outcome.left) for row in rows)
    if not (task.commit or task.wants_patch):
        return f"{repositories}: {statuses}. {counted(left, 'use')} found."
    verb = "would be migrated" if task.wants_patch else "migrated"
    return f"{repositories}: {statuses}. {counted(migrated, 'use')} {verb}, {left} left."


def _hints(rows: Sequence[Row], output: str) -> Iterator[str]:
    if patch := next((row.patch for row in rows if row.patch), None):
        yield f"Nothing was committed. The patches are in {os.path.dirname(patch)}."
    committed = [row for row in rows if row.branch and row.outcome.status != "failed"]
    if unpushed := next((row for row in committed if not row.outcome.is_pushed), None):
        clones = os.path.dirname(os.path.dirname(unpushed.outcome.clone))
        yield f"The commits are on {unpushed.branch}, in the clones under {clones}. --push sends them."
    elif committed:
        yield f"The commits are on {committed[0].branch}."
    if output == "text" and any(row.outcome.left for row in rows):
        yield "--format json lists each use that is left, with its reason."


def _page(rows: Sequence[Row], task: Task) -> bytes:
    from runner.reports.page import rendered

    return rendered("fleet.html", rows=rows, counts=_counts(rows), total=_total(rows, task), max_sites=_SITES_SHOWN)
