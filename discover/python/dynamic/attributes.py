"""`getattr` and its kin, and the getters of `operator`."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Vague, attribute_path
from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar
from discover.python.expressions import expression
from discover.python.names import called_name, called_word
from discover.syntax.parsed_file import ParsedFile

_FUNCTIONS = ("getattr", "hasattr", "setattr", "delattr", "getattr_static")
# With the number of arguments that each takes after its receiver.
_METHODS = {"__getattribute__": 1, "__getattr__": 1, "__delattr__": 1, "__setattr__": 2}
_GETTERS = ("attrgetter", "methodcaller")
MARKERS: tuple[str, ...] = (*_FUNCTIONS, *_METHODS, *_GETTERS)


def access(file: ParsedFile, construct: Node) -> Access | None:
    if construct.type != "call":
        return None
    name, given = called_name(file, construct), grammar.positional(construct)
    word = name.rpartition(".")[2]
    if name.removeprefix("builtins.").removeprefix("inspect.") in _FUNCTIONS and len(given) > 1:
        role = Role.PATCH if word == "setattr" else Role.LOOKUP
        return _lookup(file, given[0], given[1])._replace(role=role, whole=construct if name == "getattr" else None)
    if word in _METHODS and len(given) > _METHODS[word]:  # object.__setattr__(self, "name", value)
        return _lookup(file, given[0], given[1])
    if word in _METHODS and given:
        return _lookup(file, grammar.callee_object(construct), given[0])
    if word in _GETTERS and given:
        return _lookup(file, applied_to(construct), given[0])
    return None


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    """Any name of any path in `attrgetter("id", "address.city")`."""
    file, call = here.file, grammar.call_given(string)
    if call is None or called_word(file, call) != "attrgetter":
        return None
    path = file.text[grammar.inside_quotes(string)[0] : here.end].decode(errors="replace")
    return here._replace(role=Role.LOOKUP, reads=attribute_path(expression(file, applied_to(call)), path.split(".")))


def _lookup(file: ParsedFile, receiver: Node | None, key: Node) -> Access:
    return Access(Role.LOOKUP, expression(file, receiver) if receiver else Vague.UNKNOWN, receiver, key)


def applied_to(getter: Node) -> Node | None:
    """`user` in `attrgetter("name")(user)`."""
    is_called = grammar.is_field(getter, "call", "function")
    return next(iter(grammar.positional(grammar.parent_of(getter))), None) if is_called else None
