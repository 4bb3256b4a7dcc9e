"""One page that shows a whole run, and needs neither a server nor the network."""

from __future__ import annotations

import base64
import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from codemods.sites import Site
from discover.workspace.snapshot import Snapshot
from runner.changes import Change, ChangeSet
from runner.job import Job
from runner.reports.excerpts import Line, Sides, changed_lines, clipped, sides_of, unchanged_line
from runner.reports.groups import groups_of, how_to_decide
from runner.reports.inventory import Entry, total_of
from runner.reports.risk import RENAME, Risk, risk_of, why
from runner.reports.summary import outcome_of
from runner.reports.terminal import counted, printable
from runner.results import as_on_disk

_STATUSES = ("migrated", "remaining", "kept", "mention", "unrelated")
_CONTEXT = 2
_MAX_ROWS = 40  # the browser lays out only the excerpts in view, which helps only if they are short
_MAX_FOLDERS = 12


class Row(NamedTuple):
    lines: list[Line]
    sites: Sequence[Site] = ()
    statuses: frozenset[str] = frozenset()  # none for context


class Excerpt(NamedTuple):
    rows: list[Row]
    follows_gap: bool


class File(NamedTuple):
    path: str
    operation: str
    risk: Risk
    has_definition: bool
    counts: list[tuple[str, int]]
    excerpts: list[Excerpt]


def as_html(job: Job, result: ChangeSet, written: bool, entries: Sequence[Entry] | None = None) -> bytes:
    """`entries` are those of `scan --deprecated`."""
    if job.is_deprecated:  # there is no end to the look-alikes of `get` and `copy`
        result = result._replace(sites=tuple(site for site in result.sites if site.status not in _STATUSES[3:]))
    script = _asset("page.js")
    folders = Counter(posixpath.dirname(site.path) for site in result.remaining)
    return rendered(
        "page.html",
        result=result,
        outcome=outcome_of(result, written) if entries is None else total_of(entries).replace("`", "").rstrip("."),
        title="Deprecated APIs" if job.is_deprecated else "",
        entries=entries or (),
        counts=_counts(result.sites),
        folders=sorted(folders.items(), key=lambda item: (-item[1], item[0])),
        groups=groups_of((as_on_disk(job.repository, site) for site in result.remaining), result.rules),
        max_folders=_MAX_FOLDERS,
        files=sorted(_files(job.snapshot, result), key=lambda file: (file.risk, not file.has_definition, file.path)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def rendered(template: str, **values: object) -> bytes:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_visible
    )
    environment.filters.update(counted=counted, risk=risk_of, clipped=clipped, why=why, how_to_decide=how_to_decide)
    return environment.from_string(_asset(template)).render(style=Markup(_asset("page.css")), **values).encode()


def _asset(name: str) -> str:
    return (files("runner.reports") / "templates" / name).read_text("utf-8")


def _visible(value: object) -> object:
    """Control characters are spelled out, since they can reorder what a reviewer reads."""
    return printable(value) if type(value) is str else value


def _counts(sites: Sequence[Site]) -> list[tuple[str, int]]:
    tally: Counter[str] = Counter(site.status for site in sites)
    return [(status, tally[status]) for status in _STATUSES if tally[status]]


def _files(snapshot: Snapshot, result: ChangeSet) -> Iterator[File]:
    changes = {change.path: change for change in result.changes}
    by_path: dict[str, list[Site]] = {path: [] for path in changes}
    for site in result.sites:
        by_path.setdefault(site.path, []).append(site)
    for path, sites in by_path.items():
        change = changes.get(path) or _unchanged(snapshot, path)
        sides = sides_of(change)
        excerpts = _excerpts(sides, sites) if sides.old or not sites else []
        if not excerpts:  # it has no lines to show, as when it only moves
            statuses = frozenset(site.status for site in sites) or frozenset({"migrated"})
            excerpts = [Excerpt([Row([], sites, statuses)], False)]
        has_definition = any(site.kind == "definition" and site.status == "migrated" for site in sites)
        risk = min(map(risk_of, sites), default=RENAME)
        yield File(path, change.file_operation, risk, has_definition, _counts(sites), excerpts)


def _unchanged(snapshot: Snapshot, path: str) -> Change:
    source = snapshot.source(path)
    raw = source.raw if source and not source.problem else b""
    return Change(path, raw, raw)


def _excerpts(sides: Sides, sites: Sequence[Site]) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    shown = 0
    anchors = _anchors(sides, sites)
    for position, (start, end, row) in enumerate(anchors):
        # A mention may stand in any data file, whose other lines have no place in a page that gets passed around.
        context = 0 if row.statuses <= {"mention", "unrelated"} else _CONTEXT
        first = max(start - context, shown)
        if not excerpts or first > shown or len(excerpts[-1].rows) >= _MAX_ROWS:
            excerpts.append(Excerpt([], bool(excerpts) and first > shown))
        next_start = anchors[position + 1][0] if position + 1 < len(anchors) else len(sides.old)
        shown = min(end + context, next_start)
        excerpts[-1].rows.extend([*_context(sides, range(first, start)), row, *_context(sides, range(end, shown))])
    return excerpts


def _context(sides: Sides, indexes: range) -> list[Row]:
    return [Row([unchanged_line(sides, index) for index in indexes])] if indexes else []


def _anchors(sides: Sides, sites: Sequence[Site]) -> list[tuple[int, int, Row]]:
    """The rows that hold a change or a site, in order, each with the range of old lines that it covers."""
    by_line: dict[int, list[Site]] = {}
    for site in sites:
        line, column = sides.source.position(site.origin) if site.origin else (site.line, site.column)
        by_line.setdefault(min(line, len(sides.old)) - 1, []).append(site._replace(line=line, column=column))
    anchors = []
    for piece in sides.pieces:
        inside = [site for index in range(piece.old_start, piece.old_end) for site in by_line.pop(index, ())]
        statuses = frozenset({"migrated", *(site.status for site in inside)})
        anchors.append((piece.old_start, piece.old_end, Row(changed_lines(sides, piece), inside, statuses)))
    for index, inside in by_line.items():
        lines = [unchanged_line(sides, index, [site.column for site in inside])]
        anchors.append((index, index + 1, Row(lines, inside, frozenset(site.status for site in inside))))
    return sorted(anchors, key=lambda anchor: anchor[:2])
