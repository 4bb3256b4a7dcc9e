"""What became of one occurrence, and what a run may touch."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from discover.memo import memoized
from discover.model.api_names import ApiName
from discover.regexes import regex
from discover.workspace.source import Position, Source

Status: TypeAlias = Literal["migrated", "remaining", "kept", "mention", "unrelated"]
Action: TypeAlias = Literal["rename", "refactor", "review"] | None
Verdict: TypeAlias = Literal["use", "unrelated"] | None  # on an unsure site

_IGNORE = regex(rb"(?:#|//|/\*|<!--).*\bmigrate: *ignore\b")
_BY_RECEIVER = "decide it by its receiver, with --receiver or --not-receiver"
_BY_HAND = "change it by hand, mark its line `migrate: ignore`, or pass --unsure rewrite|ignore"
_EXCERPT_BYTES = 90  # on each side of the site


class Outcome(NamedTuple):
    status: Status
    action: Action
    reason: str
    advice: str = ""  # what the user can do about a use that remains
    message: str = ""  # a type checker's
    rule: int | None = None  # of the rules that share an API, the one that gave it
    waits: bool = False  # nothing is wrong with the site itself: the reason names what holds it up
    guess: Verdict = None  # the likelier one, if the user's word would settle the site


def review(reason: str, advice: str) -> Outcome:
    return Outcome("remaining", "review", reason, advice)


def waiting(reason: str, advice: str) -> Outcome:
    return review(reason, advice)._replace(waits=True)


def kept(reason: str) -> Outcome:
    return Outcome("kept", None, reason)


def renamed(reason: str) -> Outcome:
    return Outcome("migrated", "rename", reason)


def needs_refactor(reason: str) -> Outcome:
    return Outcome("remaining", "refactor", reason, "rewrite it by hand, with a template, or with --model")


NEEDED = kept("a use that stays needs it")
OUT_OF_SCOPE = kept("outside the scope of this run")
RULED_OUT = Outcome("unrelated", None, "its place was ruled out")
PASSED_OVER = Outcome("unrelated", None, "it does not match, and only the matches are uses")
IGNORED = kept("its line is marked `migrate: ignore`")


class Site(NamedTuple):
    path: str
    start: int  # bytes into the file's UTF-8 text, as it was when the site was judged
    line: int
    column: int
    kind: str
    action: Action
    status: Status
    reason: str
    advice: str = ""
    rule: int = 0  # an index into the run's rules
    owner: str = ""  # what rewrote it: rename, template, codemod, model or person
    origin: int = 0  # `start` in the file as it is on disk
    receiver: str = ""  # its text, on one line
    excerpt: str = ""  # the source line of a site that is up for review
    message: str = ""  # a type checker's
    waits: bool = False  # only for another site
    guess: Verdict = None

    @property
    def hangs_on_receiver(self) -> bool:
        """Whether it is unsure, and the user's word on its receiver would decide it."""
        return self.advice == _BY_RECEIVER

    @property
    def position(self) -> Position:
        return Position(self.path, self.start)


def site_at(source: Source, start: int, kind: str, outcome: Outcome, rule: int, receiver: str = "") -> Site:
    line, column = source.position(start)
    status, action, reason, advice, message, own_rule, waits, guess = outcome
    rule = rule if own_rule is None else own_rule
    site = Site(
        source.path, start, line, column, kind, action, status, reason, advice, rule, receiver=receiver, message=message
    )
    if action == "review":
        return site._replace(excerpt=excerpt_at(source, start), waits=waits, guess=guess)
    if status != "migrated":
        return site
    return site._replace(owner="template" if action == "refactor" else "rename")


def excerpt_at(source: Source, start: int) -> str:
    """The line, without its far ends if it is long."""
    if source.problem or b"\0" in source.text[:8000]:
        return ""
    first, last = max(start - _EXCERPT_BYTES, 0), start + _EXCERPT_BYTES
    before, after = re.split(rb"[\r\n]", source.text[first:start]), re.split(rb"[\r\n]", source.text[start:last])
    opening = "..." if len(before) == 1 and first else ""
    closing = "..." if len(after) == 1 and last < len(source.text) else ""
    return opening + (before[-1] + after[0]).decode(errors="ignore").strip() + closing


@memoized
def _ignored_lines(source: Source) -> frozenset[int]:
    lines = source.text.splitlines() if b"migrate:" in source.text else []
    return frozenset(number for number, line in enumerate(lines, 1) if b"migrate:" in line and _IGNORE.search(line))


def is_ignored(source: Source, start: int) -> bool:
    lines = _ignored_lines(source)
    return bool(lines) and source.position(start)[0] in lines


class Policy(NamedTuple):
    in_scope: Callable[[str], bool] = lambda path: True
    unsure: str = "review"  # or rewrite, or ignore
    mentions: bool = False
    lists_all: bool = False  # the occurrences in files that cannot get at OLD are wanted too, each with its reason
    remove_old: bool = False
    deprecate: bool = False
    refactor_all: bool = False
    take_all: bool = False
    partial: bool = False  # the scope is whatever files a hook was given, so it may well leave out the definition
    successors: Mapping[ApiName, ApiName | None] = {}  # of all the run's rules, NEW by OLD
    held_files: Mapping[str, Outcome] = {}  # files whose uses have to stay
    held_site: Callable[[str, int], Outcome | None] = lambda path, start: None
    confirmed: Callable[[str, int], bool] = lambda path, start: False  # unsure sites that a reviewer said yes to
    verdict: Callable[[Source, int], Verdict] = lambda source, start: None  # the user's, on the unsure sites of a place

    def skip_reason(self, source: Source, start: int) -> Outcome | None:
        """Why the use at this offset has to stay, whatever it is."""
        if not self.in_scope(source.path):
            return OUT_OF_SCOPE
        if is_ignored(source, start):
            return IGNORED
        return self.held_site(source.path, start) or self.held_files.get(source.path)

    def takes(self, source: Source, start: int) -> bool:
        """Whether an unsure site there is a use, on the user's word."""
        verdict = self.verdict(source, start)
        return verdict == "use" or (verdict is None and self.unsure == "rewrite")

    def unsure_outcome(self, reason: str, by_receiver: bool = False, guess: Verdict = None) -> Outcome:
        if self.unsure == "ignore":
            return kept(f"{reason}; passed over by --unsure ignore")
        return review(reason, _BY_RECEIVER if by_receiver else _BY_HAND)._replace(guess=guess)
