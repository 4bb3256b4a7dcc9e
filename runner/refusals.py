"""The parts of a run that failed a postcondition, and have to stay as they are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from codemods.postconditions.claims import Violation
from codemods.sites import NEEDED, Outcome, Site, needs_refactor, review, waiting
from discover.errors import Refusal
from discover.model.api_names import ApiName
from discover.workspace.source import Position

Part: TypeAlias = Position | str | None  # one use, one file, or all that a rule does

_MOST_STEPS = 10  # with more, it is the module that should move


class Refusals:
    """As little as possible stays: the use; if that does not help, its file; and in the end the whole rule."""

    def __init__(self) -> None:
        self._parts: dict[ApiName, dict[Part, Outcome]] = {}
        self.cycles: dict[ApiName, Refusal] = {}  # each ends the run, unless another rule's pass clears the way
        self._unsure: set[Position] = set()  # these keep their own reasons, since the user's word on them is the way on

    @property
    def await_a_word(self) -> bool:
        """A move that waits for unsure sites may be the one that clears the way for the others."""
        return bool(self._unsure)

    def concern(self, old: ApiName) -> bool:
        return old in self._parts

    def of(self, old: ApiName, position: Position) -> Outcome | None:
        parts = self._parts[old]
        held = parts.get(position) or parts.get(position.path) or parts.get(None)
        return None if position in self._unsure else held

    def add(
        self,
        old: ApiName,
        violations: Sequence[Violation],
        sites: Sequence[Site],
        on_disk: Callable[[str, int], Position],
    ) -> None:
        parts = self._parts.setdefault(old, {})
        earlier = set(parts)
        migrated = {site.position for site in sites if site.status == "migrated"}
        for violation in violations:
            reason, path, offset = violation[:3]
            if violation.refuses:
                self._hold_move(old, violation, sites, on_disk)
                return
            position = on_disk(path, offset or 0)
            choices: list[Part] = [position.path, None]
            if (path, offset) in migrated:
                choices.insert(0, position)
            untried = [part for part in choices if part not in earlier]
            if not untried:
                raise Refusal(f"{path} cannot be edited safely: {reason}. Leave it out with --exclude.")
            outcome = review(f"the edit was not made, because {reason}", "change it by hand")
            misfit = needs_refactor(reason)._replace(message=violation.message)
            parts.setdefault(untried[0], misfit if violation.is_misfit else outcome)

    def _hold_move(
        self, old: ApiName, cycle: Violation, sites: Sequence[Site], on_disk: Callable[[str, int], Position]
    ) -> None:
        refusal = Refusal(f"{old} stays, because {cycle.reason}. {_way_out(sites, cycle.first_steps)}")
        if None in self._parts[old]:
            raise refusal
        unsure = [on_disk(*site.position) for site in sites if site.guess or site.hangs_on_receiver]
        self._unsure.update(unsure)
        if not unsure:
            self.cycles[old] = refusal
        cause = f"with an import for the unsure sites, {cycle.reason}" if unsure else cycle.reason
        self._parts[old][None] = waiting(cause, "settle that first")

    def unmentioned(self, sites: Sequence[Site]) -> list[str]:
        """The reasons that no site gives, as when it was the removal of a definition that failed."""
        given = {site.reason for site in sites}
        reasons = {outcome.reason: None for parts in self._parts.values() for outcome in parts.values()}
        return [reason for reason in reasons if not any(reason in text for text in given)]


def _way_out(sites: Sequence[Site], first_steps: Sequence[str]) -> str:
    """Of a move that would make a cycle."""
    uses = (site for site in sites if site.status in ("remaining", "kept") and site.reason != NEEDED.reason)
    if staying := next(uses, None):
        return (
            f"The old module has to import it for {staying.path}:{staying.line} ({staying.reason}). Settle that first."
        )
    if 0 < len(first_steps) <= _MOST_STEPS:
        return "Move what it needs first, and then run this again:\n  " + " && ".join(first_steps)
    needed = ", ".join(step.rpartition(":")[2] for step in first_steps)
    return f"Move what the two modules share first, or in one rule file with it{needed and ': '}{needed}."
