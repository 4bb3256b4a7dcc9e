"""Unsure sites by the text of their receiver, so that one flag or one answer decides many."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from codemods.rules import Rule
from codemods.sites import Site
from discover.graphs import grouped
from runner.reports.terminal import counted, place, printable, styled

_SHOWN_WHOLE = 30  # so many sites are listed with no cut
_MOST_GROUPS = 15
_MOST_SITES = 3


class Group(NamedTuple):
    receiver: str
    rule: Rule | None  # where the run has several APIs, since a flag would speak for them all
    sites: Sequence[Site]

    @property
    def is_in_file(self) -> bool:
        """Whether its rule is the place to decide it. A discovered rule is in no file."""
        return self.rule is not None and self.rule.deprecation is None

    @property
    def to_paste(self) -> str:
        if self.is_in_file:
            return f"receivers = [{json.dumps(self.receiver, ensure_ascii=False)}]"
        return f"--receiver {shlex.quote(self.receiver)}"

    @property
    def size(self) -> str:
        files = len({site.path for site in self.sites})
        api = f" of {self.rule.old}" if self.rule else ""
        return f"{counted(len(self.sites), 'site')}{api}" + (f" in {files} files" if files > 1 else "")

    @property
    def reason(self) -> str:
        return "; ".join(list(dict.fromkeys(site.reason for site in self.sites))[:_MOST_SITES])


def groups_of(sites: Iterable[Site], rules: Sequence[Rule]) -> list[Group]:
    """The largest first."""
    has_several = len({rule.old for rule in rules}) > 1
    by_receiver = grouped(((site.receiver, rules[site.rule].old), site) for site in sites if site.hangs_on_receiver)
    groups = [Group(own[0].receiver, rules[own[0].rule] if has_several else None, own) for own in by_receiver.values()]
    return sorted(groups, key=lambda group: (-len(group.sites), group.receiver))


def how_to_decide(groups: Sequence[Group]) -> str:
    if groups[0].is_in_file:
        return "In its rule, `receivers` takes a group as uses, and `not_receivers` rules it out."
    return "--receiver takes a group as uses, and --not-receiver rules it out."


def lines_of(groups: Sequence[Group], stream: TextIO, are_listed: bool = False) -> Iterator[str]:
    """`are_listed`: the sites have been printed already, so a line for each group will do."""
    if not groups:
        return
    total = sum(len(group.sites) for group in groups)
    shown = groups if total <= _SHOWN_WHOLE else groups[:_MOST_GROUPS]
    yield f"{counted(total, 'unsure site')}, by receiver. {how_to_decide(groups)}"
    width = min(max(len(group.to_paste) for group in shown), 40) if are_listed else 0
    for group in shown:
        size = group.size if are_listed else f"{group.size}: {group.reason}"
        yield f"  {styled(printable(group.to_paste).ljust(width), 'yellow', stream)}  # {printable(size)}"
        if not are_listed:
            yield from site_lines(group, _SHOWN_WHOLE if total <= _SHOWN_WHOLE else _MOST_SITES, stream)
    if rest := groups[len(shown) :]:
        size = counted(sum(len(group.sites) for group in rest), "site")
        yield styled(f"  and {counted(len(rest), 'smaller group')}, with {size}", "dim", stream)
    if total > _SHOWN_WHOLE and not are_listed:
        yield styled("  -> `migrate scan` lists them all, and --unsure rewrite|ignore decides the rest", "dim", stream)


def site_lines(group: Group, most: int, stream: TextIO) -> Iterator[str]:
    shown = group.sites if len(group.sites) <= most + 1 else group.sites[:most]
    for site in shown:
        yield f"    {styled(place(site), 'bold', stream)}: {printable(site.excerpt)}"
    if rest := len(group.sites) - len(shown):
        yield styled(f"    and {rest} more", "dim", stream)
