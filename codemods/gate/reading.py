"""What the gate needs from a language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

if TYPE_CHECKING:
    from tree_sitter import Node


class Reading(Protocol):
    NAMES: frozenset[str]  # the node types that spell a variable or a member
    TEXTS: frozenset[str]  # the node types that are one token, whatever is below them
    DANGEROUS: re.Pattern[str]  # dotted names that run text, start a process or reach the network
    CARRIERS: frozenset[str]  # expressions whose value is one of their operands
    CONTAINERS: frozenset[str]  # expressions that hold their operands
    ARGUMENTS: str
    SUBSCRIPT: str
    SCOPES: frozenset[str]  # functions and classes
    EXITS: Mapping[str, str]  # the ways to leave a block, each with its keyword
    HANDLERS: frozenset[str]  # `except` and `catch`
    CLASSES: frozenset[str]
    LITERALS: Mapping[str, str]  # each with its sort: text, number or flag
    HOLES: frozenset[str]  # the parts of a text that are filled in
    IMPATIENT: re.Pattern[str]  # callees that do not wait for the function that they are given; group 1 is the name

    def is_docstring(self, node: Node) -> bool: ...

    def condition(self, node: Node) -> Node | None:
        """What the node tests, if it is a branch, a loop or an assertion."""

    def deals_with_failure(self, file: ParsedFile, node: Node) -> bool:
        """Whether it catches an error, or tidies up after one."""

    def is_blanket(self, file: ParsedFile, node: Node) -> bool:
        """Whether it is a handler that swallows every error."""

    def is_waiter(self, file: ParsedFile, child: Node, parent: Node) -> bool:
        """Whether the parent waits for the child's value other than by `await`."""

    def can_become_async(self, file: ParsedFile, function: Node) -> bool:
        """Not so a constructor, a property or an operator."""

    def record_keys(self, file: ParsedFile, value: Node) -> set[str] | None:
        """All the members of a literal object; none for a null, and None for anything else."""

    def is_standard(self, specifier: str) -> bool:
        """Whether the module is in the standard library."""

    def newer_syntax_error(self, file: ParsedFile) -> str | None:
        """What is wrong with a file that is too new for `Editor.syntax_error`."""

    def is_statement(self, node: Node) -> bool:
        """A clause such as `else`, a decorator and a member of a class count too."""

    def name_of(self, scope: Node) -> Node | None:
        """The name under which a function or a class is defined or stored."""

    def parameters(self, function: Node) -> list[Node]:
        """What each parameter binds: a name or a pattern."""

    def receiver(self, value: Node, parent: Node) -> Node | None:
        """What the parent assigns the value to, or its items in a loop."""

    def decorated(self, decorator: Node) -> list[Node]:
        """The definition, and then all its decorators."""

    def package_of(self, project: Project, module: Symbol) -> str:
        """The installed package, or the module of the repository."""

    def declared_version(self, project: Project, path: str) -> str:
        """Of the language, as the project that holds the file declares it."""

    def around(self, file: ParsedFile, node: Node) -> list[Node]:
        """The statements that could be the node's unit, innermost first. There is at least one."""

    def documented_heading_end(self, file: ParsedFile, definition: Node) -> int:
        """Where a function's or a class's signature ends, with any documentation that stands inside it."""

    def is_noise(self, token: Node) -> bool:
        """Whether two spellings of the same code may differ in this token."""

    def faults(self, file: ParsedFile, node: Node) -> Iterator[str]:
        """What is wrong at this node although it parses."""

    def is_import(self, file: ParsedFile, node: Node) -> bool: ...


def reading_for(language: str) -> Reading:
    return cast("Reading", import_module(f"codemods.{language}.units"))
