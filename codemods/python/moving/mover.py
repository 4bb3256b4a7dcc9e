"""Python, as the `Mover` protocol wants it."""

from codemods.python.moving.choices import can_repeat_choice
from codemods.python.moving.files import is_published, is_stub, last_place, may_be_entry, new_files, stub_of
from codemods.python.moving.lifting import adapted, always_runs_one, implied, lifted, only_chooses, preamble
from codemods.python.moving.linking import (
    binds_late,
    can_copy,
    export_edits,
    import_edits,
    is_for_types,
    is_own_logger,
    is_unevaluated,
    may_be_unset,
    runs,
    star_entry,
    tidied,
    unexported,
)
from codemods.python.moving.side_effects import bare_import_edits
from discover.python.imports import packages_above

GAP = "\n\n\n"

__all__ = [
    "GAP",
    "adapted",
    "always_runs_one",
    "bare_import_edits",
    "binds_late",
    "can_copy",
    "can_repeat_choice",
    "export_edits",
    "implied",
    "import_edits",
    "is_for_types",
    "is_own_logger",
    "is_published",
    "is_stub",
    "is_unevaluated",
    "last_place",
    "lifted",
    "may_be_entry",
    "may_be_unset",
    "new_files",
    "only_chooses",
    "packages_above",
    "preamble",
    "runs",
    "star_entry",
    "stub_of",
    "tidied",
    "unexported",
]
