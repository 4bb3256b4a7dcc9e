"""A rule's `library` and `since`, held against what is installed. What cannot be told holds no rule back."""

from __future__ import annotations

import re

from codemods.rules import Rule
from discover.errors import Refusal
from discover.workspace.snapshot import Snapshot

PYTHON = "python"  # the library that every environment has


def parse_version(text: str) -> tuple[int, ...]:
    numbers = re.match(r"\d+(?:\.\d+)*", text)
    return tuple(map(int, re.sub(r"(?:\.0)+$", "", numbers[0]).split("."))) if numbers else ()


def with_version(rule: Rule, library: str, since: str) -> Rule:
    if since and not (library and parse_version(since)):
        raise Refusal('`since` is a version of a Python `library`. Write library = "django" and since = "4.2".')
    return rule._replace(library=library, since=since)


def installed_version(snapshot: Snapshot, library: str) -> str | None:
    environment = snapshot.repository.environment
    virtualenv = environment.virtualenv if environment else None
    if virtualenv is None:
        return None
    return ".".join(map(str, virtualenv.version)) if library == PYTHON else virtualenv.version_of(library)


def _older_version(snapshot: Snapshot, rule: Rule) -> str | None:
    """The installed version of the rule's library, if the rule is for a later one."""
    installed = installed_version(snapshot, rule.library) if rule.since else None
    return installed if installed and parse_version(installed) < parse_version(rule.since) else None


def is_premature(snapshot: Snapshot, rule: Rule) -> bool:
    """Whether it only lists something that the installed version has not retired yet."""
    older = None if rule.new_text else _older_version(snapshot, rule)
    if older and (environment := snapshot.repository.environment):
        environment.say(f"{rule.library} is at {older}, so what only later versions retire is not all listed")
    return older is not None


def require_version(snapshot: Snapshot, rule: Rule) -> None:
    if not (rule.since and rule.new_text):
        return
    if older := _older_version(snapshot, rule):
        raise Refusal(
            f"The installed version of {rule.library} is {older}, and what replaces {rule.old} needs {rule.since}."
            " Install a later one first, or pass --types off."
        )
    has_old = installed_version(snapshot, (rule.old.module or "").partition(".")[0]) is not None
    if has_old and installed_version(snapshot, rule.library) is None:
        raise Refusal(
            f"The package {rule.library} is not installed, and has what replaces {rule.old}."
            " Add it to the project's dependencies, and run again."
        )
