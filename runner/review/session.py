"""`-i`: a question for each change, with the keys of `git add -p`."""

from __future__ import annotations

import sys
from collections import deque
from functools import cache

from discover.errors import Refusal
from runner.changes import ChangeSet
from runner.job import Job
from runner.planning import Replan, Revision
from runner.reports.risk import UNSURE
from runner.review import screen
from runner.review.editing import HandEdit, edit, with_edits
from runner.review.proposals import Key, Proposal, key_of, proposals_of


def review(job: Job, replan: Replan) -> tuple[ChangeSet, Revision]:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise Refusal("-i asks questions, and there is no terminal. Run it in one, or review with --dry-run.")

    @cache
    def planned(declined: frozenset[Key], confirmed: frozenset[Key]) -> ChangeSet:
        return replan(Revision(declined=declined, confirmed=confirmed))

    doubts = [site for site in planned(frozenset(), frozenset()).remaining if site.action == "review"]
    unsure = frozenset(map(key_of, doubts))
    preview = planned(frozenset(), unsure)
    waiting = deque(proposals_of(job.snapshot, preview, doubts))
    _tell_of_consequences(preview, waiting)
    accepted: set[Key] = set()
    declined: set[Key] = set()
    edits: list[HandEdit] = []
    number = 0
    while waiting:
        number += 1
        proposal = waiting[0]
        screen.show(proposal, number, number + len(waiting) - 1)
        answer, by_hand = _answer(job, proposal)
        if answer == "q":
            # An unsure site that nobody judged is still unsure, so it stays on the list.
            declined.update(key for later in waiting for key in later.keys - unsure)
            break
        settled = [later for later in waiting if later.path == proposal.path] if answer in "ad" else [waiting.popleft()]
        if answer in "ad":
            waiting = deque(later for later in waiting if later.path != proposal.path)
            number += len(settled) - 1
        (declined if answer in "nd" else accepted).update(key for one in settled for key in one.keys)
        edits += [by_hand] if by_hand else []
        if answer in "nd" and any(one.renames_definition for one in settled):
            waiting = _still_open(waiting, planned(frozenset(declined), unsure))
    revision = Revision(declined=frozenset(declined), confirmed=unsure & accepted)
    result = planned(revision.declined, revision.confirmed)
    print(file=sys.stderr)
    if not edits:
        return result, revision
    # A failed verification plans again without these edits, and must not bring back what they replaced.
    replaced = frozenset(key for one in edits for key in one.proposal.keys)
    return with_edits(job, result, edits), revision._replace(declined=revision.declined | replaced)


def _answer(job: Job, proposal: Proposal) -> tuple[str, HandEdit | None]:
    while (answer := screen.ask(proposal)) == "e":
        if by_hand := edit(job, proposal):
            return "y", by_hand
    return answer, None


def _still_open(waiting: deque[Proposal], result: ChangeSet) -> deque[Proposal]:
    moving = {key_of(site) for site in result.sites if site.status == "migrated"}
    remaining = deque(
        proposal
        for proposal in waiting
        if proposal.keys & moving or (proposal.risk == UNSURE and not proposal.is_change)
    )
    screen.tell(
        f"That definition stays, so its rename is off. Questions that fall away: {len(waiting) - len(remaining)}."
    )
    return remaining


def _tell_of_consequences(preview: ChangeSet, proposals: deque[Proposal]) -> None:
    asked = {proposal.path for proposal in proposals if proposal.is_change}
    if others := [change.path for change in preview.changes if change.path not in asked]:
        screen.tell(f"These files hold no use, and change only along with one that you accept: {', '.join(others)}")
