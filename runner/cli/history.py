"""`migrate status`, `migrate resume` and `migrate undo`."""

import os
from typing import Annotated

from discover.workspace.location import locate
from runner.cli import options
from runner.cli.declare import Exit, Option
from runner.cli.options import ListFormat

KeepEdited = Annotated[
    bool, Option("--keep-edited", help="Leave files that were written since the run as they are, and do the rest.")
]


def status(output: options.ListingFormat = ListFormat.text) -> None:
    """Show the last run: its steps and their evidence. Exits 1 if it is unfinished."""
    from runner.journal.status import show_status

    raise Exit(show_status(locate(os.getcwd()), as_json=output is ListFormat.json))


def resume(keep_edited: KeepEdited = False) -> None:
    """Finish a run that was cut short."""
    from runner.writing.resume import resume_run

    raise Exit(resume_run(locate(os.getcwd()), keep_edited))


def undo(keep_edited: KeepEdited = False) -> None:
    """Take back the last run, byte for byte. Repeat it to go further back."""
    from runner.writing.undo import undo_last_run

    undo_last_run(locate(os.getcwd()), keep_edited)
