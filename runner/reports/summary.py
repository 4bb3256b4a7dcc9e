"""The one screen that a person reads after a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TextIO

from codemods.sites import Site, Status
from runner.changes import ChangeSet, Choice
from runner.reports.terminal import printable, say, styled

_MAX_LISTED = 50
_STATUSES: dict[Status, str] = {
    "migrated": "green",
    "remaining": "yellow",
    "kept": "cyan",
    "mention": "dim",
    "unrelated": "dim",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def indented(output: str) -> str:
    """A command's output as lines to put after a sentence."""
    return "".join(f"\n     | {line}".rstrip() for line in output.splitlines())


@cache
def announce(choice: Choice) -> None:
    """Once, however often the run is planned."""
    say(f"{choice.mode} ({choice.language}): {choice.old}" + (f" -> {choice.new}" if choice.new else ""))
    if choice.template:
        say(f"  template, inferred from the wrapper: {choice.template}")
    if choice.warning:
        say(f"  warning: {choice.warning}")


def place(site: Site) -> str:
    return printable(f"{site.path}:{site.line}:{site.column}").replace("\n", "\\n")


def _remaining(result: ChangeSet, stream: TextIO) -> Iterator[str]:
    by_advice: dict[str, list[Site]] = {}
    for site in result.remaining:
        by_advice.setdefault(site.advice, []).append(site)
    for advice, sites in by_advice.items():
        for site in sites:
            action = styled(site.action or "use", "yellow", stream)
            yield f"{styled(place(site), 'bold', stream)}: {action}: {printable(site.reason)}"
        if advice:
            yield styled(f"  -> {printable(advice)}", "dim", stream)


def counts(result: ChangeSet, stream: TextIO) -> str:
    tally = Counter(site.status for site in result.sites)
    shown = [status for status in _STATUSES if tally[status] or status == "remaining"]
    return ", ".join(styled(f"{tally[status]} {status}", _STATUSES[status], stream) for status in shown)


def outcome_of(result: ChangeSet, written: bool) -> str:
    if not result.changes:
        return "No file changed"
    tally = Counter(change.file_operation.partition(" ")[0] for change in result.changes if change.file_operation)
    operations = ", ".join(f"{number} {operation}" for operation, number in sorted(tally.items()))
    outcome = f"{'Changed' if written else 'Would change'} {counted(len(result.changes), 'file')}"
    return f"{outcome} ({operations})" if operations else outcome


def print_summary(result: ChangeSet, stream: TextIO, written: bool) -> None:
    lines = [f"{outcome_of(result, written)}: {counts(result, stream)}."]
    reasons = Counter(site.reason for site in result.sites if site.status == "kept")
    lines += [
        styled(f"  {number} kept: {printable(reason)}", "dim", stream) for reason, number in reasons.most_common(5)
    ]
    lines += [*_remaining(result, stream), *(f"note: {printable(note)}" for note in result.notes)]
    print("\n".join(lines), file=stream)


def print_sites(result: ChangeSet, stream: TextIO) -> None:
    for site in result.sites:
        label = (site.action or "use") if site.status == "remaining" else site.status
        print(
            f"{place(site)}: {styled(label, _STATUSES[site.status], stream)} {site.kind}: {printable(site.reason)}",
            file=stream,
        )
