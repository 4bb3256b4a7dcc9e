"""A file, or the code embedded in one, with its syntax tree. It is parsed when the tree is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from tree_sitter import Node, Tree

from discover.memo import memoized
from discover.symbols import Symbol
from discover.syntax.injections import Injection
from discover.workspace.project import Project
from discover.workspace.source import Source, word_offsets

if TYPE_CHECKING:
    from concurrent.futures import Future


class Form(Enum):
    MODULE = auto()
    COMPONENT = auto()  # Vue or Svelte
    NOTEBOOK = auto()
    DOCTEST = auto()
    ANNOTATION = auto()  # a type in quotes
    SETTINGS = auto()  # no code, but strings that name some


class StandIn(NamedTuple):
    """What the parser is given in the place of as many bytes of valid code that it rejects."""

    start: int
    text: bytes


class Parse(NamedTuple):
    tree: Tree
    is_repaired: bool = False  # the parser was given other bytes than the file has
    hidden: tuple[tuple[int, int], ...] = ()  # the stretches that it did not see
    stand_ins: tuple[StandIn, ...] = ()  # if they are all that it takes to parse the file so again


class Anchor(NamedTuple):
    """The string or comment that holds embedded code."""

    file: ParsedFile
    node: Node


class ParsedFile:
    def __init__(
        self,
        source: Source,
        project: Project,
        module: Symbol,
        parser: Callable[[ParsedFile], Parse],
        form: Form = Form.MODULE,
        injection: Injection | None = None,
        anchor: Anchor | None = None,
    ) -> None:
        self.source = source
        self.path = source.path
        self.project = project
        self.module = module  # a stub or a manual mock has the module that it stands for
        self.form = form
        self.injection = injection
        self.anchor = anchor
        self.text = source.text if injection is None else bytes(injection.text)
        self.memo: dict[Hashable, Any] = {}
        self.earlier: Parse | None = None  # edited to match the text, so that the parser can reuse it
        self.parser = parser
        self.ahead: Future[Parse] | None = None  # another thread has been asked to parse it

    def embedded(self, node: Node, injection: Injection, form: Form) -> ParsedFile:
        """The code that one of this file's strings holds."""
        return ParsedFile(self.source, self.project, self.module, self.parser, form, injection, Anchor(self, node))

    @cached_property
    def parse(self) -> Parse:
        return self.parser(self) if self.ahead is None or self.ahead.cancel() else self.ahead.result()

    @property
    def is_parsed(self) -> bool:
        return "parse" in vars(self)

    @cached_property
    def root(self) -> Node:
        return self.parse.tree.root_node

    @property
    def outermost(self) -> ParsedFile:
        return self.anchor.file.outermost if self.anchor else self

    @memoized
    def offsets(self, name: str) -> list[int]:
        return word_offsets(self.text, name.encode())

    @memoized
    def spells(self, sign: bytes) -> bool:
        """For a question that is asked at each call or name, which in a big file would take quadratic time."""
        return sign in self.text

    @cached_property
    def usual_quote(self) -> str:
        return "'" if self.text.count(b"'") > self.text.count(b'"') else '"'

    def at(self, start: int, end: int) -> Node:
        return self.root.descendant_for_byte_range(start, end) or self.root

    def bytes_of(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def spelling(self, node: Node | None) -> str:
        return "" if node is None else self.text[node.start_byte : node.end_byte].decode(errors="replace")

    def file_span(self, start: int, end: int) -> tuple[int, int]:
        """Where these bytes of the parsed text are in the file itself."""
        if self.injection is None:
            return start, end
        span = self.injection.host_span(start, end)
        return self.anchor.file.file_span(*span) if self.anchor else span

    def span_of(self, node: Node) -> tuple[int, int]:
        return self.file_span(node.start_byte, node.end_byte)

    def escaped(self, text: bytes, at: int) -> bytes:
        """New code as it has to be written into the file at this offset of the parsed text."""
        if self.injection is None:
            return text
        text = self.injection.escaped(text, at)
        if self.anchor is None:
            return text
        return self.anchor.file.escaped(text, self.injection.host_span(at, at)[0])
