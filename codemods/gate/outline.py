"""The edited part of a file, before or after, as a list of statements. A compound one stands for its first line."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from codemods.gate.marks import HANDLER, Code
from codemods.gate.reading import Reading
from codemods.gate.slices import Slice
from discover.model.occurrences import Occurrence
from discover.syntax.nodes import climb, contains
from discover.syntax.parsed_file import ParsedFile

Words = tuple[str, ...]


@dataclass(eq=False)
class Statement:
    node: Node
    parent: Statement | None
    scope: Words  # the named functions and classes around it
    nodes: list[Node] = field(default_factory=list)  # its own, and not those of the statements in it
    leaves: list[Node] = field(default_factory=list)
    children: list[Statement] = field(default_factory=list)
    tokens: Words = ()
    why: str = ""  # it is in the slice; empty if nothing of its own is

    @property
    def ancestors(self) -> Iterator[Statement]:
        """Those in the same function, innermost first."""
        outer = self.parent
        while outer is not None and outer.scope == self.scope:
            yield outer
            outer = outer.parent

    @property
    def is_clause(self) -> bool:
        return self.node.type.endswith("_clause")

    @property
    def is_case(self) -> bool:
        return self.node.type in ("switch_case", "case_clause")

    @property
    def is_endless_loop(self) -> bool:
        """`while True` tests nothing."""
        return [token.lower() for token in self.tokens if token.isalnum()] == ["while", "true"]

    @property
    def is_for_each(self) -> bool:
        """A loop over items, in either form. `forEach` cannot wait, so it may have to take the other."""
        return self.node.type == "for_in_statement" or "forEach" in self.tokens

    @property
    def heading(self) -> Words:
        """What tells it from others: an `else` is known by its `if`."""
        is_bare = self.node.type == "else_clause" and self.parent is not None
        return (*self.parent.tokens, *self.tokens) if is_bare and self.parent else self.tokens


def members(reading: Reading, holder: Node) -> Iterator[Node]:
    """The top-level statements, and those of top-level classes."""
    for node in holder.named_children:
        if reading.is_statement(node):
            yield node
        if (
            node.type in ("block", "class_body", "export_statement", "decorated_definition")
            or node.type in reading.CLASSES
        ):
            yield from members(reading, node)


class Outline:
    def __init__(self, found: Slice, file: ParsedFile, untouched: Collection[Node]) -> None:
        self.slice, self.file = found, file
        self.resolver, self.reading, self.grammar = found.resolver, found.reading, found.grammar
        self.statements: list[Statement] = []  # without imports
        self.comments: list[tuple[Statement, Node]] = []  # docstrings too
        self.functions: dict[Words, Node] = {}  # the named ones
        self._untouched = untouched
        self._read(file.root, Statement(file.root, None, ("",)), ())
        marks = {node: why for (host, node), why in found.marks.items() if host is file}
        for statement in self.statements:
            statement.why = next((marks[node] for node in statement.nodes if node in marks), "")
            if statement.is_case and statement.parent:
                statement.why = statement.why or statement.parent.why
            waits = any(contains(statement.node, node) for node in marks)  # so it may have become async
            words = ("if" if leaf.type == "elif" else file.spelling(leaf) for leaf in statement.leaves)
            statement.tokens = tuple(word for word in words if not (waits and word == "async"))

    def _read(self, node: Node, owner: Statement, scope: Words) -> None:
        reading = self.reading
        if node in self._untouched or (reading.is_import(self.file, node) and reading.is_statement(node)):
            return
        if node.is_extra or reading.is_docstring(node):
            self.comments += [(owner, node)] * (node.type != "line_continuation")
            return
        if node.is_named and reading.is_statement(node):
            owner = Statement(node, owner, scope)
            self.statements.append(owner)
            if owner.parent:
                owner.parent.children.append(owner)
        if node.is_named:
            owner.nodes.append(node)
        if node.type in reading.SCOPES and (name := reading.name_of(node)):
            scope = (*scope, self.file.spelling(name))
            if node.type in self.grammar.functions:
                self.functions[scope] = node
        if node.child_count and node.type not in reading.TEXTS:
            for child in node.children:
                self._read(child, owner, scope)
        elif node.end_byte > node.start_byte and not reading.is_noise(node):
            owner.leaves.append(node)

    @cached_property
    def results(self) -> list[Node]:
        return [node for file, node in self.slice.results if file is self.file]

    @cached_property
    def inputs(self) -> list[Node]:
        return [node for file, node in self.slice.inputs if file is self.file]

    def has_result(self, node: Node) -> bool:
        return any(contains(node, result) for result in self.results)

    def is_input(self, node: Node) -> bool:
        return any(contains(argument, node) for argument in self.inputs)

    def is_handler(self, statement: Statement) -> bool:
        """Of what the API raises: the `try` itself, or one of its clauses."""
        return self.slice.marks.get(Code(self.file, statement.node)) == HANDLER

    def tests_result(self, statement: Statement) -> bool:
        condition = self.reading.condition(statement.node)
        return condition is not None and self.has_result(condition)

    def in_callback(self, node: Node) -> bool:
        """Whether the node is in a function that is given to the API, or to a method of its result."""
        functions = (parent for _, parent in climb(node) if parent.type in self.grammar.functions)
        return any((self.file, function) in self.slice.callbacks for function in functions)

    def names(self, statement: Statement) -> list[Occurrence]:
        spelled = (node for node in statement.nodes if node.type in self.reading.NAMES)
        return [part for node in spelled for part in self.resolver.occurrence_at(self.file, node).parts]

    def quoted(self, node: Node) -> str:
        """Its first line, for a message."""
        return f"`{(self.file.spelling(node).strip().splitlines() or [''])[0][:80]}`"
