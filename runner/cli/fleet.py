"""`--repos`: from the command line to the task that each repository gets."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from codemods.rules import parse_rule
from codemods.templates import parse_where
from discover.errors import Refusal
from discover.workspace import git
from discover.workspace.location import locate
from runner.cli.declare import Argument, Command, parameters_of
from runner.cli.options import FLEET
from runner.config import Config, load_config, read_config
from runner.fleet.dispatch import carry_out
from runner.fleet.listing import Listed, read_list
from runner.fleet.rules import rule_files, without_listed_verify
from runner.fleet.task import Allowance, Commit, Task, tool_version
from runner.packs import with_packs
from runner.writing.committing import message_for

Values = Mapping[str, Any]  # by the name of the parameter

_DEFAULT_SECONDS = 1800
# The fleet sees to these itself.
_NOT_HANDED_ON = ("config", "output", "jobs", "commit", "max_usd", "max_tokens", "stat", "why_stale")
_FOR_ONE_REPOSITORY = {
    "interactive": "Review the patches of --dry-run instead",
    "fix": "Use `migrate run --repos` instead",
    "staged": "Leave it out",
    "since": "Leave it out",
    "update_baseline": "Leave it out",
}


def across_repositories(command: Command, given: Values) -> int:
    _require_fit(given)
    repositories = read_list(given["repos"])
    config = _config(given, repositories)
    is_run, is_dry = command.__name__ == "run", bool(given.get("dry_run"))
    task = Task(
        (command.__name__, *_words(command, _for_a_clone(given, config))),
        rule_files(config),
        given["workdir"] and os.path.abspath(given["workdir"]),
        given["repo_timeout"] or _DEFAULT_SECONDS,
        tool_version(),
        commit=_commit(given, config) if is_run and not is_dry else None,
        wants_patch=is_dry,
        formatters=tuple(map(str, given.get("formatter") or ())),
        allowance=_allowance(given),
    )
    return carry_out(repositories, task, given["scheduler"], given["jobs"], given["output"].value)


def _require_fit(given: Values) -> None:
    for name, advice in _FOR_ONE_REPOSITORY.items():
        if given.get(name):
            raise Refusal(f"--{name.replace('_', '-')} is for one repository, not for --repos. {advice}.")
    if given["output"] in ("sarif", "github"):
        raise Refusal(f"--format {given['output']} is for one repository. With --repos, use text or json.")
    if "prettier" in (given.get("formatter") or ()):
        raise Refusal("prettier would run each repository's settings and plugins, which are code. Leave it out.")


def _config(given: Values, repositories: Sequence[Listed]) -> Config:
    """The nearest rule file counts only if no rule is given otherwise. A rule that fits nowhere is refused now."""
    olds = [given["old"]] if given.get("old") is not None else given.get("ban") or []
    typed = [parse_rule(old, given.get("new"), where=parse_where(given.get("where") or ())) for old in olds]
    has_rules = bool(with_packs(typed, given["pack"] or ()) or given["deprecated"])
    if given["config"] is not None:
        config = read_config(os.path.abspath(given["config"]))
    elif has_rules:
        config = Config()
    else:
        directory = os.path.realpath(os.getcwd())
        root = locate(directory).root
        config = without_listed_verify(load_config(root, directory), root, repositories)
    if not (has_rules or with_packs(config.rules, config.packs)):
        raise Refusal(
            "There are no rules, and with --repos a repository's own are not read."
            " Name the API, or pass --pack, --deprecated or --config FILE."
        )
    return config


def _for_a_clone(given: Values, config: Config) -> Values:
    return {
        **given,
        "path": given["path"] or list(config.paths),
        "exclude": given["exclude"] or list(config.exclude),
        "verify": given.get("verify") or config.verify,
        "python": given["python"] and os.path.abspath(given["python"]),
    }


def _words(command: Command, values: Values) -> Iterator[str]:
    """The options, then the arguments."""
    arguments = []
    for name, (_, declared, default) in parameters_of(command).items():
        value = values[name]
        if value == default or name in _NOT_HANDED_ON or declared.settings.get("rich_help_panel") == FLEET:
            continue
        items = value if isinstance(value, list) else [value]
        if isinstance(declared, Argument):
            arguments += items
        else:
            yield from (declared.names[0] if item is True else f"{declared.names[0]}={item}" for item in items)
    if any(argument.startswith("-") for argument in arguments):
        yield "--"
    yield from arguments


def _commit(given: Values, config: Config) -> Commit:
    packs = given["pack"] or []
    if given["old"] is not None:
        topic, message = given["old"], f"Migrate {given['old']} to {given['new']}"
    elif packs:
        topic, message = " ".join(packs), f"Migrate by the rules for {' and '.join(packs)}"
    elif given["deprecated"]:
        topic, message = "deprecated", "Migrate deprecated APIs"
    else:
        topic = "rules" if given["config"] is None else Path(config.file).stem
        message = (
            message_for(config.rules) if config.rules else f"Migrate by the rules for {' and '.join(config.packs)}"
        )
    branch = given["branch"]
    if branch is None:
        branch = "-".join(["migrate", *re.findall(r"\w+", topic.partition("(")[0])])
    elif branch.startswith("refs/") or not _is_a_branch_name(branch):
        raise Refusal(f"--branch {branch} is no name for a branch. Give one such as retire-legacy-auth.")
    return Commit(branch, message, topic, given["push"])


def _is_a_branch_name(name: str) -> bool:
    return git.run(os.sep, ["check-ref-format", "--branch", name], ok=(0, 128)).strip() == os.fsencode(name) != b""


def _allowance(given: Values) -> Allowance | None:
    if given.get("model") is None:
        return None
    from runner.model.settings import ModelSettings

    try:
        ModelSettings(given["model"], max_usd=given["max_usd"], max_tokens=given["max_tokens"])
    except ValueError as error:
        raise Refusal(f"{error}.") from None
    return Allowance(given["max_usd"], given["max_tokens"])
