"""What the shared rewriting needs from a language, beyond what `discover.languages` reads."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from tree_sitter import Node

from codemods.fix import Demands, Edit, Fix, Importable, ImportRequest, Piece, PlaceBound, Relocation, Retired
from codemods.templates import Sort, Trait
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.findings import StalePath
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call, Signature
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project


class Grammar(NamedTuple):
    """A language's node types, by what they mean for a rewrite. Shared code asks its questions of this table."""

    blocks: Collection[str]  # their children are statements or members
    functions: Collection[str]
    deferring: Collection[str]  # what stands in these is evaluated later
    lists: Collection[str]  # items between brackets
    enclosures: Collection[str]  # besides lists, any expression can stand in these without parentheses
    operations: Collection[str]  # expressions that may need parentheses
    effects: Collection[str]  # operators too
    constants: Collection[str]  # the leaves that a constant is made of
    variables: Collection[str]
    awaiting: str
    attribute: str  # `a.b`
    mapping: str  # the one of the lists that has entries
    strings: Collection[str]
    transparent: Collection[str]  # these mean what the expression in them means
    spreads: Collection[str]
    spread_items: str  # the token that begins a spread
    spread_entries: str
    assignments: Collection[str]
    targets: Collection[str]  # besides the left of an assignment, what stands in these is not simply read
    mutables: Collection[str]  # literals that make a new object each time
    loops: Collection[str]
    literal_sorts: Mapping[str, Collection[Sort]]
    type_sorts: Mapping[str, Collection[Sort]]  # by the name of a type, or of a builtin that gives one
    synonyms: Mapping[str, str] = {}  # what the grammar calls an expression where it stands in an annotation
    groupings: Collection[str] = ()  # nodes that only an annotation has, whose children are their parent's elsewhere
    omitted: str | None = None  # what a parameter holds when its argument is left out
    is_loose: bool = False  # any value can be awaited, and a class is called with `new`

    def statement_of(self, node: Node) -> Node:
        """The statement, or the member of a class or a literal, that the node is part of."""
        return next((child for child, parent in climb(node) if parent.type in self.blocks), node)

    def has_effects(self, node: Node) -> bool:
        parts = descendants(node, stop=self.functions)
        return any(part.type in self.effects or _operator(part) in self.effects for part in parts)

    def is_constant(self, node: Node) -> bool:
        parts = descendants(node, stop=self.functions)
        leaves = (part for part in parts if not part.named_child_count and part.type not in self.functions)
        return all(leaf.type in self.constants for leaf in leaves)

    def is_deferred(self, node: Node) -> bool:
        return enclosing(node, self.deferring) is not None

    def is_operand(self, place: Node) -> bool:
        """Whether some expressions would need parentheses to stand here."""
        return place.parent is not None and place.parent.type not in (*self.lists, *self.enclosures)

    def unwrapped(self, node: Node) -> Node:
        while node.type in self.transparent and items(node):
            node = items(node)[0]
        return node

    def holder_of(self, node: Node) -> Node | None:
        """The parent, past any parentheses."""
        skipped = (*self.transparent, *self.groupings)
        return next((parent for _, parent in climb(node) if parent.type not in skipped), None)

    def kind_of(self, node: Node) -> str:
        return self.synonyms.get(node.type, node.type)

    def parts_of(self, node: Node) -> list[Node]:
        """Its children and tokens, without comments and a trailing comma."""
        children = (child for child in node.children if not child.is_extra)
        parts = [
            part for child in children for part in (self.parts_of(child) if child.type in self.groupings else [child])
        ]
        if len(parts) > 2 and parts[-2].type == "," and sum(part.type == "," for part in parts) > 1:
            del parts[-2]  # `rows[key,]` needs its only comma
        return parts

    def member_of(self, file: ParsedFile, node: Node) -> str | None:
        """`name`, where the code goes on to read `node.name`."""
        holder = self.holder_of(node)
        if holder is None or holder.type != self.attribute or self.is_target(holder):
            return None
        return file.spelling(items(holder)[-1]) if contains(items(holder)[0], node) else None

    def is_target(self, node: Node) -> bool:
        holder = self.holder_of(node)
        if holder is None:
            return False
        if holder.type in (*self.assignments, *self.loops):
            return contains(field(holder, "left"), node)
        return holder.type in self.targets or _operator(holder) in self.targets

    def is_fresh_object(self, node: Node) -> bool:
        return any(part.type in self.mutables for part in descendants(node, stop=self.functions))

    def is_set_in_loop(self, name: Node) -> bool:
        """With one variable for all rounds, which `let` and `const` do not have."""
        around = enclosing(name, (*self.loops, *self.functions, "lexical_declaration"))
        return around is not None and around.type in self.loops


def _operator(node: Node) -> str | None:
    operator = field(node, "operator")
    return operator.type if operator else None


class Editor(Protocol):
    """`codemods/NAME/editor.py` has these names."""

    GRAMMAR: Grammar

    # Imports

    def importable(self, resolver: Resolver, symbol: Symbol, typed: ApiName | None) -> Importable | None:
        """What to import to get at the symbol; None if its module does not export it."""

    def parse_import(self, resolver: Resolver, statement: str, importer: str = "") -> list[ImportRequest]:
        """What an import statement would bring in at that path; nothing if it is not one in this language."""

    def import_entry(self, binding: Binding) -> Node | None:
        """The binding's entry in its import statement, if it is an import."""

    def entry_text(self, occurrence: Occurrence, source: str, local: str) -> list[Piece] | None:
        """An import or export list's entry with other names, or None if the statement has to change too."""

    def import_edits(
        self, resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
    ) -> list[Edit]: ...

    def unused_imports(
        self, resolver: Resolver, file: ParsedFile, paths: Collection[str]
    ) -> list[tuple[ParsedFile, Node]]:
        """The entries that brought in these dotted names, where nothing reads them any more."""

    def left_empty(self, file: ParsedFile, earlier: ParsedFile) -> Fix:
        """Remove a block that was there only for imports, which have gone."""

    def module_local(self, file: ParsedFile, module: Symbol, like: Node | None) -> str:
        """The name under which a module would be imported."""

    def import_problem(self, resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> str | None:
        """Why importing the module here would break something."""

    def link_error(self, resolver: Resolver, read: Occurrence) -> str | None:
        """Why a read of another module's name fails, though that name is there."""

    def respecify(self, resolver: Resolver, use: Occurrence, what: Importable) -> Edit | None:
        """Point the use elsewhere, if it names its module in a string: `"auth.old"`, `require("./auth").old`."""

    def star_would_clash(self, resolver: Resolver, symbol: Symbol, twin: Symbol) -> bool:
        """Whether the twin would lose its meaning if the star that brings the symbol brought the twin's name."""

    # Definitions

    def is_ready(self, binding: Binding, node: Node) -> bool:
        """Whether the binding has its value by the time that the node, in the same file, is evaluated."""

    def alias(self, binding: Binding, alias: Symbol, name: str, deprecated: bool, demands: Demands) -> Edit | None:
        """Make the symbol another name for a definition that is, or is about to be, called `name`."""

    def mark_deprecated(self, resolver: Resolver, old: Retired) -> Fix:
        """In a form that `--deprecated` can migrate. Nothing, if it is marked already."""

    def export_as(self, bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
        """Export under `name` a definition that declares itself exported, and has to be called `local`."""

    def remove_definitions(self, file: ParsedFile, bindings: Sequence[Binding]) -> list[Edit]: ...

    def returned_call(self, binding: Binding) -> Call | None:
        """The call that the function returns, if it does nothing else but warn."""

    def made_constructor(self, lineage: Sequence[Binding]) -> Signature | None:
        """What a class takes that has no constructor written out, if the language is strict about that."""

    # Expressions

    def spelled(self, occurrence: Occurrence, new: Symbol) -> str:
        """The text for a token that is to name this symbol."""

    def parse_expression(self, text: str, project: Project) -> tuple[ParsedFile, Node] | None: ...

    def needs_parentheses(self, inner: Node, place: Node) -> bool:
        """Whether `inner` needs them to stand where `place` stands."""

    def fitted(self, pieces: list[Piece], text: str, file: ParsedFile, place: Node) -> list[Piece] | None:
        """An expression with the quotes and separators that the place needs; None if `text`, its whole, is invalid."""

    def statement_edits(self, file: ParsedFile, place: Node, top: Node, pieces: list[Piece]) -> list[Edit]:
        """For a template whose `top` is no expression, and so may not simply take the place; otherwise none."""

    def is_conditional(self, node: Node) -> bool:
        """Whether evaluating the expression around the node may skip it, or put it off."""

    def has_trait(self, resolver: Resolver, file: ParsedFile, node: Node, trait: Trait) -> bool | None:
        """None if it cannot be told."""

    def can_await(self, file: ParsedFile, node: Node) -> bool: ...

    def syntax_error(self, file: ParsedFile) -> str | None:
        """What a real parser says is wrong, where tree-sitter is too forgiving."""


class ModuleEditor(Protocol):
    """`codemods/NAME/module_editor.py` has these names: what it takes to switch or move a whole module."""

    def module_uses(self, resolver: Resolver, old: str, new: str | None) -> Iterator[Occurrence]:
        """Each place that loads the module, or one below it. An import that `git mv` broke reads a missing module."""

    def stale_paths(self, resolver: Resolver, old: str, new: str) -> Sequence[StalePath]:
        """The paths outside imports that lead nowhere since the module's files were moved."""

    def repoint_module(self, resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str) -> Fix:
        """The fix for one file's uses of a whole module."""

    def relocation(self, resolver: Resolver, old: str, new: str) -> Relocation | None:
        """None unless OLD is this language's, in the repository, and NEW is a place there that is still free."""

    def tied_to_place(self, resolver: Resolver, relocation: Relocation) -> Iterator[PlaceBound]:
        """Asked before the files move."""


def module_editor_for(resolver: Resolver) -> ModuleEditor:
    return cast("ModuleEditor", import_module(f"codemods.{resolver.name}.module_editor"))


def editor_for(language: Resolver | str) -> Editor:
    name = language if isinstance(language, str) else language.name
    return cast("Editor", import_module(f"codemods.{name}.editor"))


def variables_in(resolver: Resolver, file: ParsedFile, node: Node) -> list[Occurrence]:
    """The names below the node that are looked up in scopes, or declared in one."""
    types = editor_for(resolver).GRAMMAR.variables
    names = (resolver.occurrence_at(file, leaf) for leaf in descendants(node) if leaf.type in types)
    return [name for name in names if name.variable or name.binds]
