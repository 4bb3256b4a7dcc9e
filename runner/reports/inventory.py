"""What `scan --deprecated` shows: by package and API, how many uses there are, and what would migrate them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TextIO

from codemods.rules import Rule
from codemods.sites import Site
from discover.graphs import grouped
from discover.languages import LANGUAGES
from discover.model.deprecations import Deprecation
from discover.workspace.source import Position
from runner.changes import ChangeSet
from runner.reports.terminal import counted, place, printable, styled

RUN = "run --deprecated"
_MOST_PLACES = 3
_WIDTH = 110


class Entry(NamedTuple):
    """One API, by however many paths it is imported."""

    deprecation: Deprecation
    new: str
    uses: Sequence[Site]
    unsure: Sequence[Site]
    by_run: int
    by_pack: Mapping[str, int]

    @property
    def package(self) -> str:
        return self.deprecation.package or "this repository"

    @property
    def size(self) -> str:
        uses = f"{counted(len(self.uses), 'use')} in {counted(len({site.path for site in self.uses}), 'file')}"
        return ", ".join([*([uses] if self.uses else []), *([f"{len(self.unsure)} unsure"] if self.unsure else [])])

    @property
    def remedies(self) -> list[str]:
        by_run = [f"`{RUN}` migrates {self.by_run} to {self.new}"] if self.by_run else []
        return [*by_run, *(f"`run --pack {pack}` migrates {count}" for pack, count in self.by_pack.items())]


def entries_of(result: ChangeSet, ways: Mapping[Position, Sequence[str]]) -> list[Entry]:
    """`ways` has `RUN` and the packs, at each site that they would migrate. Packages with the most uses come first."""
    sites = ((result.rules[site.rule].deprecation, site) for site in result.remaining)
    by_api = grouped((api and (api.language, api.name), site) for api, site in sites)
    entries = [_entry(result.rules, own, ways) for own in by_api.values()]
    totals: Counter[str] = Counter()
    for entry in entries:
        totals[entry.package] += len(entry.uses)

    def rank(one: Entry) -> tuple[int, str, str, int, str]:
        return -totals[one.package], one.package, one.deprecation.language, -len(one.uses), one.deprecation.name

    return sorted(entries, key=rank)


def _entry(rules: Sequence[Rule], sites: Sequence[Site], ways: Mapping[Position, Sequence[str]]) -> Entry:
    rule = rules[sites[0].rule]
    assert rule.deprecation is not None
    uses = [site for site in sites if site.action != "review"]
    counts = Counter(way for site in uses for way in ways.get(site.position, ()))
    unsure = [site for site in sites if site.action == "review"]
    return Entry(rule.deprecation, str(rule.new or ""), uses, unsure, counts.pop(RUN, 0), dict(sorted(counts.items())))


def entry_fields(entry: Entry) -> dict[str, Any]:
    return {
        "language": entry.deprecation.language,
        "package": entry.deprecation.package or None,
        "api": entry.deprecation.name,
        "message": entry.deprecation.message,
        "new": entry.new or None,
        "uses": len(entry.uses),
        "unsure": len(entry.unsure),
        "migratable": entry.by_run,
        "packs": entry.by_pack,
    }


def lines_of(entries: Sequence[Entry], stream: TextIO) -> Iterator[str]:
    for (package, language), own in groupby(entries, key=lambda entry: (entry.package, entry.deprecation.language)):
        yield styled(printable(f"{package} ({LANGUAGES[language].title})"), "bold", stream)
        for entry in own:
            yield f"  {styled(printable(entry.deprecation.name), 'yellow', stream)}  {entry.size}"
            yield from (
                f"    {line}"
                for line in textwrap.wrap(
                    printable(entry.deprecation.message), _WIDTH, break_long_words=False, break_on_hyphens=False
                )
            )
            yield styled(f"    {_places(entry.uses or entry.unsure)}", "dim", stream)
            yield from (styled(f"    -> {printable(remedy)}", "green", stream) for remedy in entry.remedies)
        yield ""


def _places(sites: Sequence[Site]) -> str:
    more = f" and {len(sites) - _MOST_PLACES} more" if len(sites) > _MOST_PLACES else ""
    return ", ".join(map(place, sites[:_MOST_PLACES])) + more


def total_of(entries: Sequence[Entry]) -> str:
    if not entries:
        return "No use of a deprecated API was found."
    uses, unsure = (
        sum(len(sites) for sites in own) for own in zip(*((e.uses, e.unsure) for e in entries), strict=True)
    )
    apis = counted(sum(bool(entry.uses) for entry in entries), "deprecated API")
    found = f"{counted(uses, 'use')} of {apis}" + (f", and {counted(unsure, 'unsure site')}" if unsure else "")
    by_pack = sum((Counter(entry.by_pack) for entry in entries), Counter[str]())
    packs = "".join(f", and `--pack {pack}` {count}" for pack, count in by_pack.most_common())
    return f"{found}. `migrate {RUN}` would migrate {sum(entry.by_run for entry in entries)}{packs}."
