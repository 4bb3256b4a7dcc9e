"""The one screen that a person reads after a run."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TextIO

from codemods.rules import Rule
from codemods.sites import Site, Status
from discover.graphs import grouped
from runner.changes import ChangeSet, Choice
from runner.reports.finishing import finishing
from runner.reports.groups import groups_of, lines_of
from runner.reports.terminal import counted, place, printable, say, styled

_MAX_LISTED = 50
_MOST_WAITING_FILES = 8
_STATUSES: dict[Status, str] = {
    "migrated": "green",
    "remaining": "yellow",
    "kept": "cyan",
    "mention": "dim",
    "unrelated": "dim",
}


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


def _marked(rule: Rule) -> str:
    return f"{rule.deprecation.name} is deprecated: {rule.deprecation.message}".rstrip(": ") if rule.deprecation else ""


def _remaining(result: ChangeSet, stream: TextIO) -> Iterator[str]:
    by_advice: dict[tuple[str, str], list[Site]] = {}
    for site in result.remaining:
        if not site.hangs_on_receiver and not site.waits:
            by_advice.setdefault((_marked(result.rules[site.rule]), site.advice), []).append(site)
    for (marked, advice), sites in by_advice.items():
        if marked:
            yield printable(marked)
        for site in sites:
            action = styled(site.action or "use", "yellow", stream)
            yield f"{styled(place(site), 'bold', stream)}: {action}: {printable(site.reason)}"
            if site.excerpt:
                yield f"    {printable(site.excerpt)}"
        if advice:
            yield styled(f"  -> {printable(advice)}", "dim", stream)
    yield from lines_of(groups_of(result.remaining, result.rules), stream)
    yield from _waiting([site for site in result.remaining if site.waits], stream)
    yield from finishing(sys.argv[1:], result)


def _waiting(sites: Sequence[Site], stream: TextIO) -> Iterator[str]:
    """These come last and are folded, since there is nothing to do at them."""
    for (reason, advice), own in grouped(((site.reason, site.advice), site) for site in sites).items():
        yield f"{counted(len(own), 'site')} held up: {printable(reason)}"
        files = list(grouped((site.path, site) for site in own).values())
        for first, *others in files[:_MOST_WAITING_FILES]:
            yield f"    {place(first)}" + (f" and {len(others)} more" if others else "")
        if rest := files[_MOST_WAITING_FILES:]:
            yield f"    and {sum(map(len, rest))} in {counted(len(rest), 'other file')}, which --format json lists"
        yield styled(f"  -> {printable(advice)}", "dim", stream)


def source_of(site: Site, stream: TextIO) -> str:
    """What follows an unsure site in a listing, which has one line for each site."""
    return f"  {styled('|', 'dim', stream)} {printable(site.excerpt)}" if site.excerpt else ""


def print_groups(sites: Sequence[Site], rules: Sequence[Rule]) -> None:
    """After a listing."""
    for line in lines_of(groups_of(sites, rules), sys.stderr, are_listed=True):
        print(line, file=sys.stderr)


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
    """In the order of the files, and then the unsure sites group by group. Of a pack, only the uses."""
    in_groups = [site for group in groups_of(result.sites, result.rules) for site in group.sites]
    for site in [*(site for site in result.sites if not site.hangs_on_receiver), *in_groups]:
        if site.status in ("mention", "unrelated") and result.rules[site.rule].pack:
            continue
        label = (site.action or "use") if site.status == "remaining" else site.status
        verdict = f"{styled(label, _STATUSES[site.status], stream)} {site.kind}: {printable(site.reason)}"
        print(f"{place(site)}: {verdict}{source_of(site, stream)}", file=stream)
