"""The arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from runner.loop import MAX_PASSES


class Format(StrEnum):
    text = "text"
    json = "json"


class Unsure(StrEnum):
    review = "review"
    rewrite = "rewrite"
    ignore = "ignore"


_SCOPE = "Scope"
_RULE = "What to change"

Old = Annotated[
    str | None,
    Argument(
        metavar="OLD",
        show_default=False,
        help="The API to retire: name, module:name, Class.method, module: or a call template.",
    ),
]
New = Annotated[str | None, Argument(metavar="NEW", show_default=False, help="What replaces it, in the same forms.")]
Paths = Annotated[
    list[str] | None,
    Option(
        "--path",
        "-p",
        metavar="PATH",
        rich_help_panel=_SCOPE,
        help="Edit only below this path. Repeatable. Default: the current directory.",
    ),
]
Exclude = Annotated[
    list[str] | None,
    Option(
        "--exclude",
        metavar="GLOB",
        rich_help_panel=_SCOPE,
        help="Leave out what this .gitignore-style pattern matches. Repeatable.",
    ),
]
ConfigFile = Annotated[
    str | None, Option("--config", metavar="FILE", rich_help_panel=_SCOPE, help="Read rules from this file.")
]
TakeAll = Annotated[bool, Option("--all", rich_help_panel=_RULE, help="If OLD fits several things, take them all.")]
RemoveOld = Annotated[
    bool, Option("--remove-old", rich_help_panel=_RULE, help="In a switch, delete OLD once nothing uses it.")
]
Mentions = Annotated[bool, Option("--mentions", rich_help_panel=_RULE, help="Also rewrite comments, prose and docs.")]
UnsureMode = Annotated[
    Unsure, Option("--unsure", rich_help_panel=_RULE, help="What to do with uses that cannot be proved.")
]
Imports = Annotated[
    list[str] | None,
    Option(
        "--import", metavar="STATEMENT", rich_help_panel=_RULE, help="An import that the template needs. Repeatable."
    ),
]
MaxPasses = Annotated[int, Option("--max-passes", min=1, max=MAX_PASSES, help="Stop after this many rounds of edits.")]
DryRun = Annotated[bool, Option("--dry-run", "-n", help="Write nothing; print the diff.")]
OutputFormat = Annotated[Format, Option("--format", help="How to print the result.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, show_default=False, help="How many cores to use. Default: all.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Use nothing that earlier runs stored.")]
