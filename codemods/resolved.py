"""A rule, resolved in one language: which symbols go, and what takes their place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from codemods.fix import Importable
from codemods.rules import SELF, Rule
from discover.model.findings import Finding, Target
from discover.model.occurrences import Role
from discover.model.signatures import Call
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

Mode: TypeAlias = Literal["rename", "switch", "ban"]


class ParsedTemplate(NamedTuple):
    """NEW's side of a template as code. An identifier stands in for the head and for each placeholder."""

    file: ParsedFile
    top: Node
    head: Node | None
    call: Call | None  # of the head
    holes: list[tuple[Node, str]]  # in the order in which they are evaluated
    names: list[Node]  # the other variables, which the site has to provide
    awaits: bool

    @property
    def uses_receiver(self) -> bool:
        return any(name == SELF for _, name in self.holes)


class Variant(NamedTuple):
    """One of the rules that share an API."""

    number: int  # its index among the run's rules
    rule: Rule
    new: Symbol | None  # None in a ban, and in a template with no head
    parsed: ParsedTemplate | None = None


@dataclass(frozen=True, eq=False)
class ResolvedRule:
    """The shared parts go by these facts, and never ask which refactoring they serve."""

    target: Target
    variants: tuple[Variant, ...]
    mode: Mode  # the word that the user is told
    homes: frozenset[Symbol]  # OLD's definitions, and its module's exports of it
    arrivals: frozenset[Symbol] = frozenset()  # what counts as reaching NEW
    importable: Importable | None = None
    new_name: str | None = None  # None where NEW is more than a name, such as a member of what has to be imported
    renamed: Mapping[Symbol, str] = field(default_factory=dict)  # the homes that take another name
    siblings: Mapping[Symbol, str] = field(default_factory=dict)  # the homes that stay, with NEW in the same class
    warning: str = ""

    @property
    def new(self) -> Symbol | None:
        """Where imports are pointed."""
        return next((variant.new for variant in self.variants if variant.new), None)

    @property
    def keeps_head(self) -> bool:
        """Whether NEW is OLD itself or a member of it, so that only certain calls are retired."""
        return all(self.within_old(variant.new) for variant in self.variants)

    def within_old(self, new: Symbol | None) -> Symbol | None:
        """The symbol of OLD's that NEW is, or is a member of: `Buffer` for `Buffer.from`."""
        return next((old for old in sorted(self.target.symbols) if new and new.is_within(old)), None)

    def defined_by(self, use: Finding) -> Symbol | None:
        """The home that the token declares, exports or implements."""
        if use.binds in self.homes:
            return use.binds
        if use.assigned_to in self.homes:
            return use.assigned_to
        if use.reads in self.homes and use.role is Role.LISTING:
            return use.assigned_to or use.reads
        return None
