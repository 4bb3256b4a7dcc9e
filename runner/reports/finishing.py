"""The one command that gives the user's word on every unsure site of a run."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from codemods.rules import Rule
from codemods.sites import Site, Verdict
from codemods.skips import DEFINITION
from discover.graphs import grouped
from discover.regexes import regex
from runner.changes import ChangeSet
from runner.reports.terminal import counted, printable

_WITHOUT_FLAGS = ("apply", "check", "resume")
_JOBS = regex(r"--jobs(?:=\d+)?|-j\d*")
_MOST_FLAGS = 30  # nobody checks more
_MOST_LINES = 3  # of one file, before the file is named as a whole


def finishing(words: Sequence[str], result: ChangeSet) -> Iterator[str]:
    """`words`: the command line of this run. A receiver speaks for every API, so it must not be in doubt for two."""
    remaining, rules = result.remaining, result.rules
    unsure = [site for site in remaining if site.guess]
    flags = list(_flags(unsure))
    takes_flags = bool(words) and words[0] not in _WITHOUT_FLAGS and "--" not in words
    subjects = {(site.receiver, _subject(rules[site.rule])) for site in unsure if site.hangs_on_receiver}
    is_ambiguous = len(subjects) > len(dict(subjects))
    if not takes_flags or not 0 < len(flags) <= _MOST_FLAGS or is_ambiguous:
        return
    others = sum(not site.guess and not site.waits for site in remaining)
    goal = f"To settle all but {counted(others, 'site')}" if others else "To finish"
    yield f"{goal}, check these guesses and run it. --receiver takes sites as uses, and --not-receiver rules them out:"
    further = [*(word for flag in flags for word in flag), *(["--remove-old"] if _left_alias(words, result) else [])]
    yield "  " + printable(shlex.join(["migrate", *_without_jobs(words), *further]))


def _left_alias(words: Sequence[str], result: ChangeSet) -> bool:
    """To the next run a rename's alias, or a move's forwarding import, is like any other, and would stay."""
    is_said = not {"--remove-old", "--deprecate", "--dry-run"}.isdisjoint(words) or words[0] in ("scan", "plan")
    is_own = bool(result.changes) and all(choice.mode in ("rename", "move") for choice in result.choices)
    return is_own and not is_said and any(site.reason == DEFINITION.reason for site in result.sites)


def _subject(rule: Rule) -> object:
    """What a receiver is does not depend on which method of one class is called on it."""
    old = rule.old
    return (old.module, old.path[:-1]) if len(old.path) > 1 else old


def _without_jobs(words: Sequence[str]) -> list[str]:
    """The output does not depend on it."""
    counts = {index + 1 for index, word in enumerate(words) if word in ("--jobs", "-j")}
    return [word for index, word in enumerate(words) if index not in counts and not _JOBS.fullmatch(word)]


def _flags(sites: Sequence[Site]) -> Iterator[tuple[str, str]]:
    guesses = grouped((site.receiver, site.guess) for site in sites if site.hangs_on_receiver)
    agreed = {receiver: own[0] for receiver, own in guesses.items() if len(set(own)) == 1}
    yield from ((_flag(guess), receiver) for receiver, guess in agreed.items())
    placed = (site for site in sites if not (site.hangs_on_receiver and site.receiver in agreed))
    for path, own in grouped((site.path, site) for site in placed).items():
        lines = {site.line: site.guess for site in own}
        if len(lines) > _MOST_LINES:
            usual = Counter(lines.values()).most_common(1)[0][0]
            lines = {line: guess for line, guess in lines.items() if guess != usual}
            yield _flag(usual), path
        yield from ((_flag(guess), f"{path}:{line}") for line, guess in lines.items())


def _flag(guess: Verdict) -> str:
    return "--receiver" if guess == "use" else "--not-receiver"
