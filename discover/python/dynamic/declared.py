"""Strings that a definition gives a name to: `Point = namedtuple("Point", ...)`, and an enum's `Color["RED"]`."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar, scopes
from discover.python.binders import Declaration
from discover.python.expressions import expression
from discover.python.names import called_word
from discover.regexes import regex
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ("__members__",)

# Pickle and type checkers need their first argument to be the name that the result is given.
_NAMERS = frozenset(
    {"namedtuple", "NamedTuple", "TypedDict", "make_dataclass", "type", "Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
    | {"NewType", "TypeVar", "ParamSpec", "TypeVarTuple", "TypeAliasType"}
)
_OFFSET = regex(r"[-+] ?\d+$")  # `Xs[i + 1]`
_CLASS_NAME = regex(r"[A-Z]+[a-z]\w*")
_BY_VARIABLE = regex(rb"\[(?=[a-z_])")
_CLASS_BEFORE = regex(rb"\w*[a-z][A-Z]+\b")  # read backwards
_LONGEST_NAME = 100


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file, call = here.file, grammar.call_given(string)
    if call is None or not here.is_quoted or not grammar.is_field(call, "assignment", "right"):
        return None
    assignment = grammar.parent_of(call)
    name = assignment.named_children[0]
    if file.spelling(name) != here.word or called_word(file, call) not in _NAMERS:
        return None
    is_first = string == grammar.argument(file, call, 0)
    symbol = scopes.declared(Declaration(file, name, assignment))
    return here._replace(role=Role.DEFINITION, binds=symbol) if is_first else None


def access(file: ParsedFile, construct: Node) -> Access | None:
    """A class that takes a string as its subscript is an enum."""
    cls, key = field(construct, "value"), field(construct, "subscript")
    if grammar.last_name(file, cls) == "__members__":
        cls = field(cls, "object")
    if cls is None or key is None or not _CLASS_NAME.fullmatch(grammar.last_name(file, cls)):
        return None
    return Access(Role.LOOKUP, expression(file, cls), cls, key)


def enum_lookups(file: ParsedFile) -> Iterator[Node]:
    """`Color[name]`, and not `Box[int]`."""
    for bracket in _BY_VARIABLE.finditer(file.text):
        if not _CLASS_BEFORE.match(file.text[max(bracket.start() - _LONGEST_NAME, 0) : bracket.start()][::-1]):
            continue
        subscript = file.at(*bracket.span()).parent
        if subscript is None or subscript.type != "subscript" or grammar.is_in_annotation(subscript):
            continue
        outer = grammar.parent_of(subscript).parent
        if outer is not None and outer.type == "class_definition" and subscript.parent == field(outer, "superclasses"):
            continue
        key = file.spelling(field(subscript, "subscript"))
        if _OFFSET.search(key):
            continue
        if key.partition("[")[0] not in scopes.BUILTINS and not _CLASS_NAME.fullmatch(key.rpartition(".")[2]):
            yield subscript
