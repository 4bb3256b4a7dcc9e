"""The diff of a dry run, for a terminal or a pipe."""

from __future__ import annotations

import sys

from runner.changes import ChangeSet
from runner.reports.diff import unified_diff
from runner.reports.terminal import printable, styled


def show_changes(result: ChangeSet, stat: bool) -> None:
    diff = unified_diff(result.changes)
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(diff)
        return
    for line in diff.decode(errors="replace").replace("\r\n", "\n").split("\n")[:-1]:
        style = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}.get(line[:1])
        print(styled(printable(line), style, sys.stdout) if style else printable(line))
