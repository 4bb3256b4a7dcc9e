"""`migrate check`."""

from enum import StrEnum
from typing import Annotated

from discover.errors import Refusal
from runner.check.checking import CheckOptions, carry_out
from runner.check.selection import open_check
from runner.cli import options
from runner.cli.declare import Argument, Exit, Option
from runner.cli.groups import FleetOptions, NarrowingOptions, TypeOptions, list_packs_if

_SCOPE = "Scope"
_BASELINE = "Baseline"


class CheckFormat(StrEnum):
    text = "text"
    json = "json"
    sarif = "sarif"
    github = "github"


def check(
    typing: TypeOptions,
    narrowing: NarrowingOptions,
    fleet: FleetOptions,
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", show_default=False, help="Files or folders. Default: the current directory."),
    ] = None,
    ban: Annotated[
        list[str] | None, Option("--ban", metavar="OLD", help="Ban this API, besides the config's rules. Repeatable.")
    ] = None,
    deprecated: options.Deprecated = False,
    pack: options.Packs = None,
    list_packs: options.ListPacks = False,
    strict: Annotated[bool, Option("--strict", help="Fail on unsure sites too.")] = False,
    fix: Annotated[bool, Option("--fix", help="Apply the rules to these files, and exit 1 if one changed.")] = False,
    output: Annotated[CheckFormat, Option("--format", help="How to print the result.")] = CheckFormat.text,
    staged: Annotated[
        bool, Option("--staged", rich_help_panel=_SCOPE, help="Judge what is staged, not the work tree.")
    ] = False,
    since: Annotated[
        str | None,
        Option("--since", metavar="REF", rich_help_panel=_SCOPE, help="Judge the files changed since branching off."),
    ] = None,
    path: Annotated[
        list[str] | None,
        Option("--path", "-p", metavar="PATH", rich_help_panel=_SCOPE, help="Judge only below this path. Repeatable."),
    ] = None,
    exclude: options.Exclude = None,
    config: options.ConfigFile = None,
    baseline: Annotated[
        str | None,
        Option("--baseline", metavar="FILE", rich_help_panel=_BASELINE, help="Let the uses counted in it pass."),
    ] = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", rich_help_panel=_BASELINE, help="Write the present counts to that file.")
    ] = False,
    jobs: options.Jobs = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Has no effect: check keeps no cache.")] = False,
) -> None:
    """Fail if an old API is used: the pre-commit hook."""
    list_packs_if(list_packs)
    fleet.take_over(check, locals())
    if fix and staged:
        raise Refusal("--fix edits the work tree, and --staged judges the index. Leave one of them out.")
    if update_baseline and baseline is None:
        raise Refusal("--update-baseline needs a file to write. Add --baseline migrate-baseline.toml.")
    if update_baseline and fix:
        raise Refusal("--fix and --update-baseline do not go together. Run --fix first, then --update-baseline.")
    selection = open_check(
        files or (),
        ban or (),
        pack or (),
        path or (),
        exclude or (),
        config,
        jobs,
        staged,
        since,
        typing.chosen,
        narrowing.chosen,
        deprecated,
    )
    raise Exit(carry_out(selection, CheckOptions(strict, fix, output.value, baseline, update_baseline)))
