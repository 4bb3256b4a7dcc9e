"""The questions of a review: one for each changed line or block, and for each unsure site, the riskiest first."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from codemods.sites import Site
from discover.workspace.snapshot import Snapshot
from runner.changes import Change, ChangeSet
from runner.reports.diff import Block
from runner.reports.excerpts import Sides, sides_of
from runner.reports.risk import RENAME, UNSURE, Risk, risk_of

Key: TypeAlias = tuple[str, int]  # a site's path and origin


class Proposal(NamedTuple):
    sides: Sides
    sites: tuple[Site, ...]
    piece: Block  # the lines of its sites, and what is proposed for them
    is_change: bool  # False where no rewrite is known
    risk: Risk
    companions: tuple[Block, ...] = ()  # changes with no site of their own, such as an added import

    @property
    def path(self) -> str:
        return self.sides.source.path

    @property
    def keys(self) -> frozenset[Key]:
        return frozenset(map(key_of, self.sites))

    @property
    def renames_definition(self) -> bool:
        return self.is_change and any(site.kind == "definition" for site in self.sites)


def key_of(site: Site) -> Key:
    return site.path, site.origin


def proposals_of(snapshot: Snapshot, preview: ChangeSet, doubts: Collection[Site]) -> list[Proposal]:
    """`preview` is the run with a yes to everything. `doubts` are the unsure sites, with their own reasons."""
    unsure = {key_of(site): site for site in doubts}
    by_path: dict[str, list[Site]] = {}
    for site in preview.sites:
        if site.status == "migrated":
            doubt = unsure.get(key_of(site))
            by_path.setdefault(site.path, []).append(site._replace(reason=doubt.reason) if doubt else site)
        elif site.status == "remaining" and site.action == "review":
            by_path.setdefault(site.path, []).append(site)
    changes = {change.path: change for change in preview.changes}
    proposals: list[Proposal] = []
    for path, sites in by_path.items():
        source = snapshot.source(path)
        if source and not source.problem:
            proposals += _in_file(sides_of(changes.get(path) or Change(path, source.raw, source.raw)), sites, unsure)
    # A no to a definition settles all its uses, so its file comes before theirs.
    defining = {proposal.path for proposal in proposals if proposal.renames_definition}
    return sorted(
        proposals, key=lambda proposal: (proposal.risk, proposal.path not in defining, proposal.path, proposal.piece)
    )


def _in_file(sides: Sides, sites: Sequence[Site], unsure: Collection[Key]) -> Iterator[Proposal]:
    groups: dict[tuple[Block, bool], list[Site]] = {}
    for site in sites:
        line, column = sides.source.position(site.origin)
        is_change = site.status == "migrated"
        piece = piece_at(sides, line - 1) or _unchanged(sides, line - 1)
        groups.setdefault((piece, is_change), []).append(site._replace(line=line, column=column))
    proposals = []
    for (piece, is_change), group in groups.items():
        risk = min(UNSURE if key_of(site) in unsure else risk_of(site) for site in group)
        proposals.append(Proposal(sides, tuple(group), piece, is_change, risk))
    return _with_companions(proposals, [piece for piece in sides.pieces if (piece, True) not in groups])


def _with_companions(proposals: Sequence[Proposal], pieces: Sequence[Block]) -> Iterator[Proposal]:
    """A change with no site, such as an added import, is shown with the nearest one that may have caused it."""
    changing = [proposal for proposal in proposals if proposal.is_change]
    hosts = [proposal for proposal in changing if proposal.risk != RENAME] or changing
    companions: dict[Block, list[Block]] = {}
    for piece in pieces if hosts else ():
        nearest = min(hosts, key=lambda proposal: abs(proposal.piece.old_start - piece.old_start))
        companions.setdefault(nearest.piece, []).append(piece)
    for proposal in proposals:
        yield (
            proposal._replace(companions=tuple(companions.get(proposal.piece, ()))) if proposal.is_change else proposal
        )


def piece_at(sides: Sides, index: int) -> Block | None:
    before = _last_from(sides, index)
    return before if before and index < before.old_end else None


def _last_from(sides: Sides, index: int) -> Block | None:
    following = bisect_right(sides.pieces, index, key=lambda piece: piece.old_start)
    return sides.pieces[following - 1] if following else None


def _unchanged(sides: Sides, index: int) -> Block:
    before = _last_from(sides, index)
    moved = index + (before.new_end - before.old_end if before else 0)
    return Block(index, index + 1, moved, moved + 1)


def covering(sides: Sides, start: int, end: int) -> Block:
    """What became of these old lines, widened to whole pieces."""
    first, last = (piece_at(sides, index) or _unchanged(sides, index) for index in (start, end - 1))
    return Block(first.old_start, last.old_end, first.new_start, last.new_end)
