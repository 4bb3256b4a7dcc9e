"""A rule, resolved in one language: which symbols go, and what takes their place."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from tree_sitter import Node

from codemods.fix import Importable, ImportRequest
from codemods.rules import Rule
from codemods.templates import HEAD, SELF
from discover.model.api_names import ApiName
from discover.model.expressions import Instance
from discover.model.findings import Finding, Target
from discover.model.occurrences import Role
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_beside
from discover.symbols import Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

Mode: TypeAlias = Literal["rename", "switch", "move", "ban"]


class Imported(NamedTuple):
    """A dotted name that begins with what one of a rule's imports brings in."""

    request: ImportRequest
    members: tuple[str, ...]


class ParsedTemplate(NamedTuple):
    """Either side of a template as code. A name stands in for the head, each placeholder and each `module:name`."""

    file: ParsedFile
    top: Node
    head: Node | None
    call: Call | None  # of the head
    holes: dict[Node, str]
    names: list[Node]  # the other variables
    apis: dict[str, ApiName]  # by the name that stands in
    awaits: bool

    @property
    def uses_receiver(self) -> bool:
        return SELF in self.holes.values()

    @property
    def has_type_arguments(self) -> bool:
        return self.call is not None and field(self.call.node, "type_arguments") is not None

    @property
    def is_one_call(self) -> bool:
        """Whether the head's call, awaited or not, is all there is to it."""
        return self.call is not None and self.top in (self.call.node, self.call.awaited)

    def spelling(self, node: Node) -> str:
        """As the user wrote it."""
        text = self.file.spelling(node)
        written = {self.file.spelling(hole): name for hole, name in self.holes.items()}
        for stand_in, original in sorted((written | self.apis).items(), reverse=True):
            text = text.replace(stand_in, str(original))
        return text.replace(HEAD, "...")


class Variant(NamedTuple):
    """One of the rules that share an API."""

    number: int  # its index among the run's rules
    rule: Rule
    new: Symbol | None  # None in a ban, and in a template with no head
    importable: Importable | None = None  # the way to NEW
    spelled_by: Imported | None = None  # the rule's import, where the template calls NEW by a name that this gives
    pattern: ParsedTemplate | None = None  # OLD's side of a template, if it is valid in this language
    parsed: ParsedTemplate | None = None  # and NEW's

    @property
    def passes_receiver(self) -> bool:
        """Whether the receiver becomes an argument, as in `Array.from($SELF)`, and so is not what NEW is called on."""
        template = self.rule.template
        return bool(template and self.parsed and self.parsed.uses_receiver and not template.on_receiver)


class ResolvedRule(NamedTuple):
    """The shared parts go by these facts, and never ask which refactoring they serve."""

    target: Target
    variants: tuple[Variant, ...]
    mode: Mode  # the word that the user is told
    homes: frozenset[Symbol]  # OLD's definitions, and its module's exports of it
    arrivals: frozenset[Symbol] = frozenset()  # what counts as reaching NEW
    importable: Importable | None = None
    new_name: str | None = None  # None where NEW is more than a name, such as a member of what has to be imported
    renamed: Mapping[Symbol, str] = {}  # the homes that take another name
    siblings: Mapping[Symbol, str] = {}  # the homes that stay, with NEW in the same class
    warning: str = ""
    vacated: frozenset[Symbol] = frozenset()  # the homes that go in the pass in which their uses move
    relocates: bool = False  # the definition goes to NEW's module, so OLD and NEW are one object
    starred: frozenset[Symbol] = frozenset()  # the modules that have OLD by a star, and are going to have NEW

    @property
    def new(self) -> Symbol | None:
        """Where imports are pointed."""
        return next((variant.new for variant in self.variants if variant.new), None)

    @property
    def keeps_head(self) -> bool:
        """Whether NEW is OLD itself or a member of it, so that only certain calls are retired."""
        return all(variant.rule.only_matches or self.within_old(variant.new) for variant in self.variants)

    @property
    def only_respells(self) -> bool:
        """Whether NEW's name in the place of OLD's is all that a use needs."""
        root, new = self.target.root, self.new
        is_at_hand = new is not None and (self.target.is_member or is_beside(new, root))
        return is_at_hand and not any(variant.rule.template for variant in self.variants)

    def receiver_has(self, resolver: Resolver, use: Finding, new: Symbol) -> bool:
        """Whether NEW is a member of OLD's class, or else of the subclass that the use's receiver is of."""
        if not self.target.is_member:
            return False
        if new.parent in resolver.ancestors((use.reads or self.target.root).parent):
            return True
        receivers = resolver.values(use.occurrence.base) if use.occurrence.base else []
        heirs = (isinstance(own, Instance) and new.parent in resolver.ancestors(own.cls) for own in receivers)
        return bool(receivers) and all(heirs)

    def within_old(self, new: Symbol | None) -> Symbol | None:
        """The symbol of OLD's that NEW is, or is a member of: `Buffer` for `Buffer.from`."""
        return next((old for old in sorted(self.target.symbols) if new and new.is_within(old)), None)

    def defined_by(self, use: Finding) -> Symbol | None:
        """The home that the token declares, exports or implements."""
        if use.binds in self.homes:
            return use.binds
        if use.assigned_to in self.homes:
            return use.assigned_to
        if use.reads in self.homes and use.role in (Role.LISTING, Role.TABLE):
            return use.assigned_to or use.reads
        return None
