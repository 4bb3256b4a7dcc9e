"""What a reviewer sees. All of it goes to stderr, so that stdout can still carry a diff or a report."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from runner.changes import Change
from runner.reports.excerpts import Line, changed_lines, clipped, unchanged_line
from runner.reports.groups import Group, site_lines
from runner.reports.painting import one_line, painted
from runner.reports.risk import RENAME, why
from runner.reports.terminal import has_colour, place, printable, styled
from runner.review.proposals import Proposal

_KEYS = "ynadeq"
_CONTEXT = 3
_HELP = """y - make this change
n - leave this use as it is; the old name keeps working for it
a - make this change and all the later ones in this file
d - leave this use and all the later ones in this file
e - edit the new lines by hand
q - quit: make the changes accepted so far, and leave the rest
? - print this help
Ctrl-C stops, and writes nothing."""
_GROUP_HELP = """y - these are all uses: change them
n - leave them as they are; the old name keeps working for them
u - these are unrelated: the old name need not keep working for them
s - split the group, and ask about each site
q - quit: make the changes accepted so far, and leave the rest
Ctrl-C stops, and writes nothing."""
_MOST_OF_GROUP = 12
_FILES_HELP = """y - do all of this, and go on to the changes inside files
n - leave these files where they are
Ctrl-C stops, and writes nothing."""


def tell(text: str, style: str = "yellow") -> None:
    print(styled(printable(text), style, sys.stderr), file=sys.stderr)


def show(proposal: Proposal, number: int, total: int) -> None:
    label = styled(proposal.risk.label, "dim" if proposal.risk == RENAME else "yellow", sys.stderr)
    rows = ["", f"{styled(f'({number}/{total}) {place(proposal.sites[0])}', 'bold', sys.stderr)}  {label}"]
    width, colour = len(str(len(proposal.sides.old))), has_colour(sys.stderr)
    for line in _lines(proposal):
        if line is None:
            rows.append(styled(":".rjust(width + 1), "dim", sys.stderr))
        else:
            gutter = styled(str(line.number or "").rjust(width + 1), "dim", sys.stderr)
            rows.append(f"{gutter} {painted(line.sign, clipped(line.words), colour)}")
    reasons = dict.fromkeys(map(why, proposal.sites))
    rows += [f"{styled('why:', 'cyan', sys.stderr)} {one_line(reason)}" for reason in reasons]
    print("\n".join(rows), file=sys.stderr)
    if proposal.renames_definition:
        tell("This is a definition. If it stays, the whole rename is off, and none of its uses changes.")


def _lines(proposal: Proposal) -> Iterator[Line | None]:
    """None stands for lines left out."""
    sides, shown = proposal.sides, 0
    pieces = sorted([proposal.piece, *proposal.companions])
    for position, piece in enumerate(pieces):
        start = max(piece.old_start - _CONTEXT, shown)
        if position and start > shown:
            yield None
        yield from (unchanged_line(sides, index) for index in range(start, piece.old_start))
        if proposal.is_change:
            yield from changed_lines(sides, piece)
        else:
            for index in range(piece.old_start, piece.old_end):
                columns = [site.column for site in proposal.sites if site.line == index + 1]
                yield unchanged_line(sides, index, columns)._replace(sign=">")
        limit = pieces[position + 1].old_start if position + 1 < len(pieces) else len(sides.old)
        shown = min(piece.old_end + _CONTEXT, limit)
        yield from (unchanged_line(sides, index) for index in range(piece.old_end, shown))


def confirm_file_operations(changes: Sequence[Change]) -> bool:
    for change in changes:
        tell(one_line(f"{change.path}: {change.file_operation}"), "cyan")
    return _ask("Create, move or delete these files", "yn", _FILES_HELP) == "y"


def ask_about_group(group: Group, number: int, total: int) -> str:
    title = styled(printable(f"(group {number}/{total}) {group.receiver}"), "bold", sys.stderr)
    rows = ["", f"{title}  {styled(printable(f'unsure, {group.size}'), 'yellow', sys.stderr)}"]
    rows += site_lines(group, _MOST_OF_GROUP, sys.stderr)
    rows.append(f"{styled('why:', 'cyan', sys.stderr)} {one_line(group.reason)}")
    print("\n".join(rows), file=sys.stderr)
    return _ask("Change them all", "ynusq", _GROUP_HELP)


def ask_about(proposal: Proposal) -> str:
    question = "Make this change" if proposal.is_change else "No rewrite is known. List it as a use that remains"
    return _ask(question, _KEYS, _HELP)


def _ask(question: str, keys: str, help_text: str) -> str:
    """One of the keys. The end of input counts as q, as in git."""
    while True:
        print(styled(f"{question} [{','.join(keys)},?]? ", "bold", sys.stderr), end="", file=sys.stderr, flush=True)
        typed = sys.stdin.buffer.readline()
        if not typed:
            print(file=sys.stderr)
            return "q"
        key = typed.decode(errors="replace").strip()[:1].lower()
        if key and key in keys:
            return key
        tell(help_text, "cyan")
