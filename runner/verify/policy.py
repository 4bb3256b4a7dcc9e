"""What happens when the verify command fails after the write. The whole policy is in `verified`.

A trial is never a mere subset of the edits. It is the run planned again with some files held, so that the uses in
those files keep working through forwarding aliases.
"""

from __future__ import annotations

from contextlib import suppress

from runner.changes import ChangeSet
from runner.verify.search import Search
from runner.verify.trials import OutOfTries, Trials

MODEL_RETRIES = 2


def verified(whole: ChangeSet, trials: Trials) -> ChangeSet:
    """The largest part of the run that was found to pass."""
    first = trials.outcome(whole)
    if not first.failure:
        return whole

    # Retry: the command may be flaky.
    if not trials.outcome(whole, again=True).failure:
        flaky = f"`{trials.command}` {first.failure} once and then passed, so it may be flaky"
        return whole._replace(notes=(*whole.notes, flaky))

    search = Search(whole, trials)
    with suppress(OutOfTries):
        while suspect := search.first_failing_file():
            # Replan: the model, told what failed, may do better.
            if search.ask_model_again(suspect, MODEL_RETRIES):
                continue
            # Fall back: the file may be fine, and only have been the last reason to keep the old name.
            if search.keep_old_name(suspect):
                continue
            # Replan: leave the guilty file out, and go on with the rest.
            search.leave_out(suspect)
            search.clear_others(suspect)

    # Stop: this is the untouched tree if no part passed.
    return search.largest_passing()
