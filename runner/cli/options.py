"""The arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

from discover.limits import MAX_PASSES
from runner.cli.declare import Argument, Option


class Format(StrEnum):
    text = "text"
    json = "json"
    html = "html"


class ListFormat(StrEnum):
    text = "text"
    json = "json"


class Unsure(StrEnum):
    review = "review"
    rewrite = "rewrite"
    ignore = "ignore"


class FormatterName(StrEnum):
    ruff = "ruff"
    black = "black"
    prettier = "prettier"
    biome = "biome"


class Language(StrEnum):
    python = "python"
    javascript = "javascript"


class TypesMode(StrEnum):
    on = "on"
    off = "off"


_SCOPE = "Scope"
_TYPES = "Libraries and types"
_RULE = "What to change"
_REVIEW = "Review"
_SAFETY = "Safety"
_MODEL = "Model"
FLEET = "Many repositories"

Old = Annotated[
    str | None,
    Argument(
        metavar="OLD",
        show_default=False,
        help="The API to retire: name, module:name, Class.method, function(argument=), module: or a pattern.",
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
Packs = Annotated[
    list[str] | None,
    Option("--pack", metavar="NAME", rich_help_panel=_RULE, help="Take the rules of a well-known upgrade. Repeatable."),
]
Deprecated = Annotated[
    bool,
    Option("--deprecated", rich_help_panel=_RULE, help="Take what the repository or its libraries mark deprecated."),
]
ListPacks = Annotated[bool, Option("--list-packs", rich_help_panel=_RULE, help="List the packs, and do nothing else.")]
TakeAll = Annotated[bool, Option("--all", rich_help_panel=_RULE, help="If OLD fits several things, take them all.")]
RemoveOld = Annotated[
    bool, Option("--remove-old", rich_help_panel=_RULE, help="In a switch, delete OLD once nothing uses it.")
]
Deprecate = Annotated[
    bool, Option("--deprecate", rich_help_panel=_RULE, help="For a library: keep the old name, marked as deprecated.")
]
Mentions = Annotated[bool, Option("--mentions", rich_help_panel=_RULE, help="Also rewrite comments, prose and docs.")]
UnsureMode = Annotated[
    Unsure, Option("--unsure", rich_help_panel=_RULE, help="What to do with uses that cannot be proved.")
]
OnlyLanguage = Annotated[
    Language | None,
    Option("--language", show_default=False, rich_help_panel=_SCOPE, help="Look only here. javascript has TypeScript."),
]
Receivers = Annotated[
    list[str] | None,
    Option(
        "--receiver",
        metavar="TEXT",
        rich_help_panel=_RULE,
        help="Take as uses the unsure sites with this receiver (self.log) or place (app.js, app.js:12). Repeatable.",
    ),
]
NotReceivers = Annotated[
    list[str] | None,
    Option(
        "--not-receiver",
        metavar="TEXT",
        rich_help_panel=_RULE,
        help="Rule out the unsure sites with this receiver, or at this place. Repeatable.",
    ),
]
Imports = Annotated[
    list[str] | None,
    Option(
        "--import", metavar="STATEMENT", rich_help_panel=_RULE, help="An import that the template needs. Repeatable."
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        "--where",
        metavar="KEY=SORT",
        rich_help_panel=_RULE,
        help="Match only if $KEY is a string, number, list, object or function, or `not` one. Repeatable.",
    ),
]
AllowReorder = Annotated[
    bool, Option("--allow-reorder", rich_help_panel=_RULE, help="Let a template change the order of evaluation.")
]
OnlyMatches = Annotated[
    bool, Option("--only-matches", rich_help_panel=_RULE, help="Take a call of another shape for no use.")
]
Python = Annotated[
    str | None,
    Option(
        "--python",
        metavar="PATH",
        rich_help_panel=_TYPES,
        help="The project's virtual environment, or its interpreter. Default: .venv, venv or VIRTUAL_ENV.",
    ),
]
UseTypes = Annotated[
    TypesMode,
    Option("--types", rich_help_panel=_TYPES, help="off: read no installed package, and ask no type checker."),
]
Formatters = Annotated[
    list[FormatterName] | None,
    Option("--formatter", rich_help_panel=_RULE, help="Keep formatted files formatted. One for each language."),
]
MaxPasses = Annotated[
    int, Option("--max-passes", metavar="N", min=1, max=MAX_PASSES, help="Stop after this many rounds of edits.")
]
DryRun = Annotated[bool, Option("--dry-run", "-n", rich_help_panel=_REVIEW, help="Write nothing; print the diff.")]
OutputFormat = Annotated[Format, Option("--format", rich_help_panel=_REVIEW, help="How to print the result.")]
ListingFormat = Annotated[ListFormat, Option("--format", help="How to print the result.")]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        show_default=False,
        help="How many threads search and parse. With --repos, how many repositories at a time.",
    ),
]
NoCache = Annotated[bool, Option("--no-cache", help="Use nothing that earlier runs stored.")]
AllowCodemods = Annotated[
    bool,
    Option(
        "--allow-codemods", rich_help_panel=_RULE, help="Run the LibCST codemods that the rules name. They are code."
    ),
]
Interactive = Annotated[
    bool, Option("--interactive", "-i", rich_help_panel=_REVIEW, help="Step through the changes, as in git add -p.")
]
Stat = Annotated[bool, Option("--stat", rich_help_panel=_REVIEW, help="Show only counts by file.")]
Verify = Annotated[
    str | None,
    Option("--verify", metavar="COMMAND", rich_help_panel=_SAFETY, help="Keep only what passes this shell command."),
]
NoVerify = Annotated[
    bool, Option("--no-verify", rich_help_panel=_SAFETY, help="Run no verify command, whatever the config says.")
]
VerifyTimeout = Annotated[
    float | None,
    Option(
        "--verify-timeout",
        metavar="SECONDS",
        min=0.1,
        rich_help_panel=_SAFETY,
        help="Count a longer run of it as failed.",
    ),
]
Commit = Annotated[bool, Option("--commit", rich_help_panel=_SAFETY, help="Commit the changed files, and no others.")]
Model = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME",
        rich_help_panel=_MODEL,
        help="Ask this model about sites tagged refactor: NAME or anthropic:NAME.",
    ),
]
ReviewModel = Annotated[
    str | None,
    Option(
        "--review-model",
        metavar="NAME",
        rich_help_panel=_MODEL,
        help="Show each of the model's edits to this model too, which may block it.",
    ),
]
BaseUrl = Annotated[
    str | None, Option("--base-url", metavar="URL", rich_help_panel=_MODEL, help="The model's endpoint.")
]
Note = Annotated[
    str, Option("--note", metavar="TEXT", show_default=False, rich_help_panel=_MODEL, help="How NEW differs from OLD.")
]
RefactorAll = Annotated[
    bool,
    Option(
        "--refactor-all", rich_help_panel=_MODEL, help="Tag every call refactor, for a change that no signature shows."
    ),
]
AllowRestructure = Annotated[
    bool,
    Option(
        "--allow-restructure",
        rich_help_panel=_MODEL,
        help="Let an edit drop a branch that only served OLD's way of failing.",
    ),
]
MaxUsd = Annotated[float, Option("--max-usd", metavar="DOLLARS", rich_help_panel=_MODEL, help="Spend at most this.")]
MaxTokens = Annotated[
    int | None, Option("--max-tokens", metavar="N", rich_help_panel=_MODEL, help="Use at most this many tokens.")
]
Concurrency = Annotated[
    int, Option("--concurrency", metavar="N", min=1, max=16, rich_help_panel=_MODEL, help="Requests at a time.")
]
ModelTimeout = Annotated[
    float, Option("--model-timeout", metavar="SECONDS", rich_help_panel=_MODEL, help="How long to wait for a reply.")
]
Repos = Annotated[
    str | None,
    Option("--repos", metavar="FILE", rich_help_panel=FLEET, help="Do this in each git URL or path that FILE lists."),
]
Workdir = Annotated[
    str | None,
    Option("--workdir", metavar="FOLDER", rich_help_panel=FLEET, help="Where the clones go. Default: your cache."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", rich_help_panel=FLEET, help="Send the work to a Dask cluster.")
]
RepoTimeout = Annotated[
    float | None,
    Option(
        "--repo-timeout",
        metavar="SECONDS",
        min=0.1,
        rich_help_panel=FLEET,
        help="Count a repository that takes longer as failed. Default: 1800.",
    ),
]
Branch = Annotated[
    str | None,
    Option("--branch", metavar="NAME", rich_help_panel=FLEET, help="Commit on this branch. Default: migrate-OLD."),
]
Push = Annotated[bool, Option("--push", rich_help_panel=FLEET, help="Push that branch. A push is never forced.")]
