"""`-i`: a question for each change, with the keys of `git add -p`."""

from __future__ import annotations

import sys
from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from codemods.sites import Outcome, Site
from codemods.sites import review as for_review
from discover.errors import Refusal
from runner.changes import ChangeSet
from runner.job import Job
from runner.planning import DECLINED, Replan, Revision, RuledOut
from runner.reports.groups import Group, groups_of
from runner.reports.risk import UNSURE
from runner.results import as_on_disk
from runner.review import screen
from runner.review.editing import HandEdit, edit, rejected_files, up_to_date, with_edits
from runner.review.proposals import Key, Proposal, key_of, proposals_of

_NOT_REVIEWED = for_review("its file was written during the review", "run again")


class Answers(NamedTuple):
    revision: Revision
    edits: Sequence[HandEdit]

    def except_in(self, paths: Collection[str]) -> Answers:
        """The reviewer has not seen these files as they are now, so their uses stay and are listed."""
        return self._holding(dict.fromkeys(paths, _NOT_REVIEWED))

    def _holding(self, paths: Mapping[str, Outcome]) -> Answers:
        revision = self.revision._replace(
            held_files={**self.revision.held_files, **paths},
            declined=frozenset(key for key in self.revision.declined if key[0] not in paths),
            confirmed=frozenset(key for key in self.revision.confirmed if key[0] not in paths),
        )
        return Answers(revision, [by_hand for by_hand in self.edits if by_hand.proposal.path not in paths])

    def applied(self, job: Job, replan: Replan) -> ChangeSet:
        result = replan(self.revision)
        edits = up_to_date(job, result, self.edits)
        if rejected := rejected_files(job, edits):
            return self._replace(edits=edits)._holding(rejected).applied(job, replan)
        return with_edits(job, result, edits) if edits else result

    @property
    def without_edits(self) -> Revision:
        """A failed verification plans again without the edits, and must not bring back what they replaced."""
        replaced = frozenset(key for by_hand in self.edits for key in by_hand.proposal.keys)
        return self.revision._replace(declined=self.revision.declined | replaced)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise Refusal("-i asks questions, and there is no terminal. Run it in one, or review with --dry-run.")


def review(job: Job, replan: Replan, whole: ChangeSet) -> Answers:
    """`whole` is the run as it would be without a review."""
    held = _review_file_operations(whole)

    @cache
    def planned(declined: frozenset[Key], confirmed: frozenset[Key], ruled_out: RuledOut = frozenset()) -> ChangeSet:
        is_revised = held or declined or confirmed or ruled_out
        return replan(Revision(held, declined, confirmed, ruled_out=ruled_out)) if is_revised else whole

    first = planned(frozenset(), frozenset())
    if held and any(change.file_operation for change in first.changes):
        raise Refusal("The run cannot go on without creating, moving or deleting those files. Nothing was written.")
    doubts = [site for site in first.remaining if site.action == "review"]
    unsure = frozenset(map(key_of, doubts))
    by_group, has_quit = _review_groups(job, doubts)
    accepted, declined, ruled_out = set(by_group.confirmed), set(by_group.declined), by_group.ruled_out
    preview = planned(by_group.declined, unsure, ruled_out)
    undecided = preview._replace(sites=tuple(site for site in preview.sites if key_of(site) not in accepted))
    waiting = deque(proposals_of(job.snapshot, undecided, doubts))
    _tell_of_consequences(preview, {*(path for path, _ in accepted), *(one.path for one in waiting if one.is_change)})
    edits: list[HandEdit] = []
    answered = 0
    while waiting:
        if not has_quit:
            screen.show(waiting[0], answered + 1, answered + len(waiting))
        answer = "q" if has_quit else _answer(job, waiting[0], edits)
        if answer == "q":
            # An unsure site that nobody judged is still unsure, so it stays on the list.
            declined.update(key for later in waiting for key in later.keys - unsure)
            break
        settled = _take_settled(waiting, whole_file=answer in "ad")
        answered += len(settled)
        (declined if answer in "nd" else accepted).update(key for proposal in settled for key in proposal.keys)
        if answer in "nd" and any(proposal.renames_definition for proposal in settled):
            waiting = _still_open(waiting, planned(frozenset(declined), unsure, ruled_out))
    print(file=sys.stderr)
    return Answers(Revision(held, frozenset(declined), unsure & accepted, ruled_out=ruled_out), edits)


def _review_groups(job: Job, doubts: Sequence[Site]) -> tuple[Revision, bool]:
    """One question for the sites that share a receiver. Returns the answers, and whether the reviewer has quit."""
    groups = [group for group in groups_of(doubts, job.rules) if len(group.sites) > 1]
    answers: dict[str, list[Site]] = defaultdict(list)
    for number, group in enumerate(groups, 1):
        answers[screen.ask_about_group(_as_on_disk(job, group), number, len(groups))] += group.sites
        if "q" in answers:
            break
    declined, confirmed = (frozenset(map(key_of, answers[key])) for key in "ny")
    ruled_out = frozenset((job.rules[site.rule].old, site.receiver) for site in answers["u"])
    return Revision({}, declined, confirmed, ruled_out=ruled_out), "q" in answers


def _as_on_disk(job: Job, group: Group) -> Group:
    return group._replace(sites=[as_on_disk(job.repository, site) for site in group.sites])


def _review_file_operations(whole: ChangeSet) -> Mapping[str, Outcome]:
    """One question for all of them, since half a package cannot move. Returns the files that have to stay."""
    operations = [change for change in whole.changes if change.file_operation]
    if not operations or screen.confirm_file_operations(operations):
        return {}
    return {change.path: DECLINED for change in operations}


def _answer(job: Job, proposal: Proposal, edits: list[HandEdit]) -> str:
    """An edit by hand is added to `edits`, and counts as a yes."""
    while (answer := screen.ask_about(proposal)) == "e":
        if by_hand := edit(job, proposal, edits):
            edits.append(by_hand)
            return "y"
    return answer


def _take_settled(waiting: deque[Proposal], whole_file: bool) -> list[Proposal]:
    first = waiting.popleft()
    if not whole_file:
        return [first]
    rest = list(waiting)
    waiting.clear()
    waiting.extend(proposal for proposal in rest if proposal.path != first.path)
    return [first, *(proposal for proposal in rest if proposal.path == first.path)]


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


def _tell_of_consequences(preview: ChangeSet, asked: Collection[str]) -> None:
    if others := [change.path for change in preview.changes if change.path not in asked and not change.file_operation]:
        screen.tell(f"These files hold no use, and change only along with one that you accept: {', '.join(others)}")
