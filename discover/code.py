"""A parsed view of a file, or of the code embedded in one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, TypeVarTuple

from discover.errors import BeyondLimit, NeedsWholeFile
from discover.limits import MAX_NESTING
from discover.source import Source, word_offsets

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

    from discover.repository import Repository

T = TypeVar("T")
Args = TypeVarTuple("Args")


class Segment(NamedTuple):
    """A stretch of a view, and the bytes of the host that it came from."""

    start: int
    end: int
    host_start: int
    host_end: int
    escape: Callable[[bytes], bytes] | None = None


class View:
    """Collects embedded code, remembering where each piece came from."""

    def __init__(self, host: bytes) -> None:
        self.host = host
        self.text = bytearray()
        self.segments: list[Segment] = []

    def copy(self, start: int, end: int, escape: Callable[[bytes], bytes] | None = None) -> None:
        self.stand_in(self.host[start:end], start, end, escape)

    def stand_in(self, text: bytes, start: int, end: int, escape: Callable[[bytes], bytes] | None = None) -> None:
        if text:
            self.segments.append(Segment(len(self.text), len(self.text) + len(text), start, end, escape))
            self.text += text

    def glue(self, text: bytes) -> None:
        """Add syntax that holds the pieces together and has no place in the host."""
        self.text += text


class Code:
    def __init__(
        self,
        source: Source,
        repository: Repository,
        parse: Callable[[Code], Tree],
        view: View | None = None,
        anchor: tuple[Code, Node] | None = None,
        role: str = "module",
    ) -> None:
        self.source = source
        self.path = source.path
        self.repository = repository
        self.text = source.text if view is None else bytes(view.text)
        self.segments = None if view is None else view.segments
        self.anchor = anchor  # the string or comment that holds this code
        self.role = role
        self.memo: dict[Hashable, Any] = {}
        self.previous_tree: Tree | None = None  # edited to match, so that parsing can reuse it
        self.focus: tuple[bytes, ...] = ()  # if set, the parser may leave out what holds none of these
        self.gaps: list[int] = []  # the starts and ends of what it left out
        self.blanks: list[tuple[int, int]] = []  # what had to be hidden from the parser
        self._parse = parse

    @cached_property
    def tree(self) -> Tree:
        return self._parse(self)

    @cached_property
    def root(self) -> Node:
        return self.tree.root_node

    @property
    def outermost(self) -> Code:
        return self.anchor[0].outermost if self.anchor else self

    def offsets(self, name: str) -> list[int]:
        return word_offsets(self.text, name.encode())

    def is_parsed(self, offset: int) -> bool:
        return self.root is not None and bisect_right(self.gaps, offset) % 2 == 0

    def at(self, start: int, end: int) -> Node:
        root = self.root
        if self.gaps and not self.is_parsed(start):
            raise NeedsWholeFile
        return root.descendant_for_byte_range(start, end) or root

    def bytes_of(self, node: Node) -> bytes:
        return self.text[node.start_byte : node.end_byte]

    def spelling(self, node: Node | None) -> str:
        return "" if node is None else self.text[node.start_byte : node.end_byte].decode(errors="replace")

    def _segment(self, offset: int) -> Segment | None:
        assert self.segments is not None
        index = bisect_right(self.segments, offset, key=lambda segment: segment.start) - 1
        return self.segments[index] if index >= 0 else None

    def host_span(self, start: int, end: int) -> tuple[int, int]:
        if not self.segments:
            return start, end
        first = self._segment(start) or self.segments[0]
        host_start = first.host_end if start >= first.end else first.host_start + max(start - first.start, 0)
        if end <= start:
            return host_start, host_start
        last = self._segment(end - 1) or first
        return host_start, last.host_end if end >= last.end else last.host_start + end - last.start

    def file_span(self, start: int, end: int) -> tuple[int, int]:
        span = self.host_span(start, end)
        return self.anchor[0].file_span(*span) if self.anchor else span

    def escaped(self, text: bytes, at: int) -> bytes:
        """New code as it has to be written into the file at this offset of the view."""
        segment = self._segment(at) if self.segments else None
        if segment and segment.escape:
            text = segment.escape(text)
        return self.anchor[0].escaped(text, self.host_span(at, at)[0]) if self.anchor else text

    def view_offset(self, host_offset: int) -> int | None:
        assert self.segments is not None
        index = bisect_right(self.segments, host_offset, key=lambda segment: segment.host_start) - 1
        if index < 0 or host_offset >= self.segments[index].host_end:
            return None
        return self.segments[index].start + host_offset - self.segments[index].host_start


def per_code(function: Callable[[Code, *Args], T]) -> Callable[[Code, *Args], T]:
    """Remember a fact about one piece of code for as long as that code lives."""

    @wraps(function)
    def remembered(code: Code, *args: *Args) -> T:
        key = (function, args)
        if key not in code.memo:
            code.memo[key] = function(code, *args)
        result: T = code.memo[key]
        return result

    return remembered


def climb(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each step to the root, as (child, parent)."""
    for _ in range(MAX_NESTING):
        parent = node.parent
        if parent is None:
            return
        yield node, parent
        node = parent
    raise BeyondLimit(f"it is nested more than {MAX_NESTING} levels deep")


def enclosing(node: Node, types: frozenset[str] | tuple[str, ...]) -> Node | None:
    return next((parent for _, parent in climb(node) if parent.type in types), None)


def descendants(node: Node, stop: frozenset[str] | tuple[str, ...] = ()) -> Iterator[Node]:
    """The node and what is below it, in source order, without entering the `stop` types."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.type not in stop:
            pending.extend(reversed(current.named_children))


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def items(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra or child.is_error]


def holds(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


@per_code
def syntax_errors(code: Code) -> list[Node]:
    errors = []
    pending = [code.root] if code.root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or not broken:
            errors.append(node)
        pending.extend(broken)
    return errors


def is_broken(code: Code, node: Node) -> bool:
    """Whether a syntax error is so close that the tree around the node cannot be trusted."""
    row = node.start_point.row
    for error in syntax_errors(code):
        if error == code.root:
            # Recovery gave up on the file, but the statements before the first stray token are whole.
            stray = next((child for child in error.children if not child.is_named or child.has_error), error)
            if row >= stray.start_point.row:
                return True
        elif holds(error, node) or row in (error.start_point.row, error.end_point.row):
            return True
    return False
