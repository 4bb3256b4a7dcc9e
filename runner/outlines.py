"""Trying a run on outlines of the files first, where those are likely to be enough."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from codemods.rules import Rule
from discover.errors import NeedsWholeFile
from discover.snapshot import Snapshot

T = TypeVar("T")


def on_outlines(snapshot: Snapshot, rules: Sequence[Rule], work: Callable[[Snapshot], T]) -> T:
    """The result is the same either way. A switch or a method needs the function bodies, so those do not try."""
    olds, news = {rule.old.name for rule in rules}, {rule.new.name for rule in rules if rule.new}
    names_method = any(part[:1].isupper() for rule in rules for part in rule.old.path[:-1])
    if all(rule.old.path and not rule.template for rule in rules) and not names_method and not snapshot.holding(news):
        with suppress(NeedsWholeFile):
            return work(snapshot.focused_on(olds | news))
    return work(snapshot)
