"""The diff of a dry run, for a terminal or a pipe."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator

from discover.workspace.location import Location
from runner.changes import Change, ChangeSet
from runner.reports.diff import hunks, with_context
from runner.reports.patch import hunk_heading, patch_of
from runner.reports.terminal import has_colour, styled


def show_changes(location: Location, result: ChangeSet, stat: bool) -> None:
    if not stat and not sys.stdout.isatty():
        sys.stdout.buffer.write(patch_of(location, result.changes))
        return
    lines = _counts(result) if stat else (line for change in result.changes for line in _diff(change))
    text = "".join(f"{line}\n" for line in lines)
    if text and sys.stdout.isatty():
        from runner.reports.pager import page

        page(text)
    else:
        sys.stdout.write(text)


def _diff(change: Change) -> Iterator[str]:
    from runner.reports.excerpts import changed_lines, sides_of, unchanged_line
    from runner.reports.painting import one_line, painted

    sides, colour = sides_of(change), has_colour(sys.stdout)
    old_name = "/dev/null" if change.before is None else f"a/{change.path}"
    new_name = "/dev/null" if change.after is None else f"b/{change.paths[-1]}"
    yield styled(f"--- {one_line(old_name)}", "bold", sys.stdout)
    yield styled(f"+++ {one_line(new_name)}", "bold", sys.stdout)
    if change.file_operation:
        yield styled(one_line(change.file_operation), "cyan", sys.stdout)
    for group in hunks(sides.pieces):
        covered = with_context(group, len(sides.old))
        yield styled(hunk_heading(covered), "cyan", sys.stdout)
        lines, at = [], covered.old_start
        for piece in group:
            lines += [unchanged_line(sides, index) for index in range(at, piece.old_start)]
            lines += changed_lines(sides, piece)
            at = piece.old_end
        lines += [unchanged_line(sides, index) for index in range(at, covered.old_end)]
        yield from (painted(line.sign, line.words, colour) for line in lines)


def _counts(result: ChangeSet) -> Iterator[str]:
    from runner.reports.excerpts import sides_of
    from runner.reports.painting import one_line

    pieces = {change.path: sides_of(change).pieces for change in result.changes}
    operations = {change.path: change.file_operation for change in result.changes}
    tally = Counter((site.path, site.status) for site in result.sites)
    names = {path: one_line(path) for path in sorted({*pieces, *(site.path for site in result.remaining)})}
    width = max(map(len, names.values()), default=0)
    for path, name in names.items():
        added = sum(piece.new_end - piece.new_start for piece in pieces.get(path, ()))
        removed = sum(piece.old_end - piece.old_start for piece in pieces.get(path, ()))
        parts = [
            f"{name:<{width}} | {tally[path, 'migrated']:>3} migrated",
            f"{styled(f'+{added}', 'green', sys.stdout)} {styled(f'-{removed}', 'red', sys.stdout)}",
        ]
        if operation := operations.get(path):
            parts.append(styled(one_line(operation), "cyan", sys.stdout))
        if left := tally[path, "remaining"]:
            parts.append(styled(f"{left} remaining", "yellow", sys.stdout))
        yield "  ".join(parts)
