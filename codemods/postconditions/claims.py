"""What a report is going to say, and how a result may fail to bear it out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from codemods.postconditions.comparison import Comparison, Pair
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence
from discover.symbols import Symbol
from discover.workspace.source import Position


class Claim(NamedTuple):
    """What the report will say of one rule in one language."""

    language: str
    moved: Sequence[Finding] = ()
    staying: Sequence[Finding] = ()
    old: frozenset[Symbol] = frozenset()
    new: frozenset[Symbol] = frozenset()  # what counts as reaching NEW
    named: frozenset[Symbol] = frozenset()  # NEW as the rule names it
    headless: frozenset[Position] = frozenset()  # moved uses that become an expression which need not call anything
    repointed: frozenset[Symbol] = frozenset()  # the names that a moved import binds
    is_blind: bool = False  # the name also stays in code that no resolver can read
    relocates: bool = False  # OLD's definition goes to NEW's module
    is_switch: bool = False  # NEW is another thing than OLD, and may have other types
    keywords: tuple[str, ...] = ()  # the old and the new name of an argument
    keys: tuple[str, ...] = ()  # those of a key or a field whose definition is renamed
    is_meant: Callable[[Occurrence], bool] = lambda double: False  # the user's word that it may catch the moved uses
    first_steps: Callable[[], list[str]] = list  # the commands that move what a moved definition needs of its module


class Violation(NamedTuple):
    reason: str
    path: str  # the edited file that is to blame, as it was called before
    offset: int | None = None  # the use in it, if one alone is to blame
    message: str = ""  # a type checker's
    is_misfit: bool = False  # a new name is not enough for the use
    refuses: bool = False  # leaving a part out would not help
    first_steps: tuple[str, ...] = ()  # the commands that would


def reads(uses: Iterable[Finding]) -> list[Occurrence]:
    """The uses that are known to read the API. Imports have a check of their own."""
    return [use.occurrence for use in uses if use.reads and not (use.role.passes_on or use.doubt)]


def blamed(code: Comparison, pair: Pair, reason: str) -> Violation:
    """The edit that wrote the name is to blame; or else the nearest edited file on its way to its definition."""
    traced = code.history.trace(pair.new.position)
    if pair.old is None:
        return Violation(reason, traced.path, traced.start)
    edited = {code.history.old_path(path) for path in code.applied.paths}.union(code.applied.deleted)
    ways = ((code.before, pair.old.reads), (code.after, pair.new.reads))
    for resolver, expr in ways:
        steps = (step for symbol in resolver.symbols(expr) for step in resolver.chain(symbol))
        paths = (binding.file.path for step in steps for binding in resolver.bindings(step))
        if culprit := next((path for path in paths if path in edited), None):
            return Violation(reason, culprit)
    return Violation(reason, traced.path)
