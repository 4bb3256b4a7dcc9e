"""The one screen that a person reads after a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from codemods.sites import Site, Status
from runner.changes import ChangeSet, Choice
from runner.reports.terminal import printable, say, styled

_STATUSES: dict[Status, str] = {
    "migrated": "green",
    "remaining": "yellow",
    "kept": "cyan",
    "mention": "dim",
    "unrelated": "dim",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def announce(choice: Choice) -> None:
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


def print_summary(result: ChangeSet, stream: TextIO, written: bool) -> None:
    files = counted(len(result.changes), "file")
    outcome = "No file changed" if not result.changes else f"Changed {files}" if written else f"Would change {files}"
    lines = [f"{outcome}: {counts(result, stream)}."]
    reasons = Counter(site.reason for site in result.sites if site.status == "kept")
    lines += [
        styled(f"  {number} kept: {printable(reason)}", "dim", stream) for reason, number in reasons.most_common(5)
    ]
    lines += [*_remaining(result, stream), *(f"note: {printable(note)}" for note in result.notes)]
    print("\n".join(lines), file=stream)


def print_sites(result: ChangeSet, stream: TextIO) -> None:
    for site in result.sites:
        label = site.action or "use" if site.status == "remaining" else site.status
        print(
            f"{place(site)}: {styled(label, _STATUSES[site.status], stream)} {site.kind}: {printable(site.reason)}",
            file=stream,
        )
