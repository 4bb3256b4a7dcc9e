"""Hints after a result: an unfinished run, or an OLD with no use, which was perhaps mistyped."""

from __future__ import annotations

import re
from collections import Counter

from codemods.rules import nearest
from discover.languages import CODE_SUFFIXES, LANGUAGES
from discover.workspace.repository import Repository
from runner.changes import ChangeSet
from runner.journal.store import unfinished_hint

_MAX_FILES = 300


def hints_after(repository: Repository, result: ChangeSet) -> list[str]:
    """What to add when a command has shown its result without writing."""
    unfinished = unfinished_hint(repository.location)
    return [*([unfinished] if unfinished else []), *no_use_hints(repository, result)]


def no_use_hints(repository: Repository, result: ChangeSet) -> list[str]:
    used = {result.rules[site.rule].old for site in result.sites if site.status in ("migrated", "remaining")}
    unused = [rule for rule in result.rules if rule.old not in used and not (rule.pack or rule.deprecation)]
    # A site counts for one rule only, and where callees hand an argument to each other, it may be another's.
    arguments = {old.argument for old in used if old.argument}
    members = {old.name for old in used if len(old.path) > 1}  # so may a key that two types share
    unused = [rule for rule in unused if rule.old.argument not in arguments]
    unused = [rule for rule in unused if len(rule.old.path) < 2 or rule.old.argument or rule.old.name not in members]
    if not used and not any(rule.pack or not rule.deprecation for rule in result.rules):
        return ["No use of a deprecated API was found."]
    if not used and not unused:
        return ["No use of an API that the pack retires was found."]
    if len(result.rules) > 1:
        names = list(dict.fromkeys(str(rule.old) for rule in unused))
        listed = ", ".join(names) if len(names) <= 3 else f"{len(names)} of the rules' APIs"
        return [f"No use of {listed} was found."] if names else []
    if not unused:
        return []
    old = unused[0].old
    if any(site.status == "kept" for site in result.sites):
        return [f"No use of {old} is left to migrate."]
    new = unused[0].new
    if not old.path and new and any(f"{path}/".startswith(f"{old.module}/") for path in repository.listing.files):
        return [f"No use of {old} was found, and {new} was taken for a package. To move the files, write ./{new}"]
    receiver = ".".join(old.path[:-1])
    if not result.choices and receiver and any(site.receiver == receiver for site in result.sites):
        return [
            f"No use of {old} was found, since {receiver} is not a class or a module. Name its class in its place,"
            f" as in Class.{old.name}, and pass --receiver {receiver} if its type is not known."
        ]
    is_plain = old.is_bare and not old.argument
    if is_plain and (form := _as_argument(repository, result, old.name)):
        return [f"No use of {old} was found. To migrate a named argument, write '{form}'."]
    if is_plain and any(site.reason.startswith("a member of") for site in result.sites):
        return [f"No use of {old} was found. To migrate a method of that name, write Class.{old}."]
    return [f"No use of {old} was found.{_near(repository, old.argument or old.name) if not result.sites else ''}"]


def _as_argument(repository: Repository, result: ChangeSet, name: str) -> str | None:
    """`fetch(timeout=)`, for the function that is most often given the name, or that takes it."""
    if not any(site.kind in ("keyword", "key", "parameter", "import") for site in result.sites):
        return None
    from discover.resolve.callees import takers_of
    from discover.resolve.resolver import Resolvers
    from discover.workspace.snapshot import Snapshot

    resolvers = Resolvers(Snapshot.of(repository, {name}))
    takers = Counter(taker for language in LANGUAGES for taker in takers_of(resolvers[language], name))
    return f"{takers.most_common(1)[0][0]}({name}=)" if takers else None


def _near(repository: Repository, name: str) -> str:
    if len(name) < 4:
        return ""
    # A typo leaves one end of the name intact.
    size = max(3, len(name) // 3)
    paths = repository.holding([name[:size], name[-size:]], CODE_SUFFIXES)[:_MAX_FILES]
    pattern = re.compile(
        rb"[\w$]*(?:%s|%s)[\w$]*" % (re.escape(name[:size].encode()), re.escape(name[-size:].encode()))
    )
    sources = filter(None, map(repository.source, paths))
    words = {
        word.decode(errors="replace")
        for source in sources
        if not source.problem
        for word in pattern.findall(source.text)
    }
    return nearest(name, sorted(words - {name}))
