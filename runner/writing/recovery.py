"""What `migrate resume` and `migrate undo` share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from discover.errors import Refusal
from runner.exits import FailedAfterWriting, after_writing
from runner.journal.journal import Journal
from runner.journal.store import unfinished_hint
from runner.reports.terminal import printable, say
from runner.writing.ending import explained
from runner.writing.side_effects import displaced_notes


def refuse_edited(journal: Journal, edited: Iterable[str], command: str) -> None:
    """A file that only a hook or the verify command touched, such as a coverage report, stands in nobody's way."""
    if in_the_way := sorted(journal.ledger.planned.intersection(edited)):
        raise Refusal(
            f"{', '.join(in_the_way)} changed after the run, and {command} would overwrite that. Nothing was"
            f" written. Take the edit back, or run `migrate {command} --keep-edited` to do only the other files."
        )


@contextmanager
def staying_open_on_failure(journal: Journal) -> Iterator[None]:
    def state() -> str:
        notes = (f"note: {note}" for note in displaced_notes(journal))
        return "\n".join([unfinished_hint(journal.location), *notes]).strip()

    try:
        yield
    except (OSError, Refusal) as error:
        if journal.has_written:
            raise FailedAfterWriting(explained(error), state()) from error
        raise Refusal(f"{explained(error)}\n{state()}".rstrip()) from None
    except KeyboardInterrupt:
        say(state())
        raise


def left_alone_notes(edited: Iterable[str]) -> list[str]:
    return [f"{path} was edited, and is left as it is" for path in edited]


def tell(outcome: str, notes: Iterable[str]) -> None:
    with after_writing(outcome):
        print(printable("\n".join([outcome, *(f"note: {note}" for note in notes)])))
