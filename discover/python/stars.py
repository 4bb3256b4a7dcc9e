"""What `from module import *` brings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from discover.graphs import reachable
from discover.languages import parsed_file
from discover.memo import memoized
from discover.python import grammar, modules, scopes
from discover.python.binders import binding_offsets
from discover.python.expressions import literal
from discover.python.flow import Bound
from discover.python.imports import imported_module, imports_spelling, module_bound_by
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot


class Star(NamedTuple):
    """A star import that may bring a name."""

    file: ParsedFile
    statement: Node
    source: Symbol
    is_proved: bool  # the name is bound in a module that can be read


def files_of(snapshot: Snapshot, module: str) -> list[ParsedFile]:
    """The module's own file and its stub."""
    return [file for path in modules.files_of(snapshot.project, module) if (file := parsed_file(snapshot, path))]


def bringing(snapshot: Snapshot, module: str, name: str) -> list[Star]:
    """The stars that may be the last to bring the name. Those of unreadable modules count only if no other does."""
    return _bringing(snapshot, module, name, set())


def _bringing(snapshot: Snapshot, module: str, name: str, seen: set[str]) -> list[Star]:
    seen.add(module)
    stars = []
    for file in files_of(snapshot, module):
        for statement in reversed(scopes.star_imports(file)):
            source = imported_module(file, statement)
            if not _may_bring(snapshot, source, name):
                continue
            is_public = _is_public(snapshot, source, name, frozenset())
            if is_public is Bound.NOT or (star := _star(snapshot, file, statement, source.child(name), seen)) is None:
                continue
            stars.append(star)
            # A star under `try` or `if` leaves the earlier ones a chance.
            if star.is_proved and is_public is Bound.SURELY and statement.parent == file.root:
                break
    return [star for star in stars if star.is_proved] or stars


def _may_bring(snapshot: Snapshot, module: Symbol, name: str) -> bool:
    """From the text alone: a package may star thousands of modules, and few of them spell the name."""

    def starred(current: Symbol) -> Iterator[Symbol]:
        loads = (load for file in files_of(snapshot, current.module) for load in imports_spelling(file, "*"))
        return (load.module for load in loads if load.is_star and load.module)

    return any(
        not source.is_readable or any(binding_offsets(file, name) for file in files_of(snapshot, source.module))
        for source in reachable([module], starred)
    )


def _star(snapshot: Snapshot, file: ParsedFile, statement: Node, source: Symbol, seen: set[str]) -> Star | None:
    name = source.name
    if not source.is_readable:
        return None if name in scopes.BUILTINS else Star(file, statement, source, is_proved=False)
    if source.module in seen:
        return None
    spelling = (other for other in files_of(snapshot, source.module) if binding_offsets(other, name))
    if any(scopes.module_level(other, name) or name in _all_of(other).names for other in spelling):
        return Star(file, statement, source, is_proved=True)
    behind = _bringing(snapshot, source.module, name, seen)
    return Star(file, statement, source, behind[0].is_proved) if behind else None


def lists(snapshot: Snapshot, module: Symbol, name: str) -> bool | None:
    """Whether the module's `__all__` has the name. None if it has no `__all__`, or one that is computed."""
    file = parsed_file(snapshot, module.module)
    verdict = _is_public(snapshot, module, name, frozenset())
    return None if file is None or _all_of(file) is _NO_ALL or verdict is Bound.MAYBE else verdict is Bound.SURELY


def _is_public(snapshot: Snapshot, module: Symbol, name: str, seen: frozenset[Symbol]) -> Bound:
    if not module.is_readable or module in seen:
        return Bound.MAYBE
    file = parsed_file(snapshot, module.module)
    listed = _all_of(file) if file else _NO_ALL
    if listed is _NO_ALL:
        return Bound.NOT if name.startswith("_") else Bound.SURELY
    verdicts = {_is_public(snapshot, other, name, seen | {module}) for other in listed.borrowed}
    if name in listed.names or Bound.SURELY in verdicts:
        return Bound.SURELY
    return Bound.MAYBE if listed.is_open or Bound.MAYBE in verdicts else Bound.NOT


class _All(NamedTuple):
    """A module's `__all__`, which may be built in steps."""

    names: frozenset[str]
    borrowed: tuple[Symbol, ...]  # `__all__ += auth.__all__`
    is_open: bool  # a part of it is computed


_NO_ALL = _All(frozenset(), (), is_open=False)


@memoized
def _all_of(file: ParsedFile) -> _All:
    steps = [step for node in scopes.identifiers(file, "__all__") if (step := _step(file, node))]
    if not steps:
        return _NO_ALL
    names: set[str] = set()
    borrowed, is_open = [], False
    for verb, value in steps:
        for part in _parts(file, value):
            if (name := literal(file, part)) is not None:
                (names.discard if verb == "remove" else names.add)(name)
            elif lender := _lender(file, part):
                borrowed.append(lender)
            elif file.spelling(part) != "__all__":
                is_open = True
    return _All(frozenset(names), tuple(borrowed), is_open)


def _step(file: ParsedFile, name: Node) -> tuple[str, Node] | None:
    """How this `__all__` is changed, and by what: `= [...]`, `+= [...]`, `.append("x")`, `.remove("x")`."""
    outer = grammar.parent_of(name)
    if enclosing(name, grammar.IMPORTS):
        return "import", outer
    if name == field(outer, "left") and outer.type in ("assignment", "augmented_assignment"):
        return "assign", field(outer, "right") or name
    if grammar.is_field(name, "attribute", "object") and grammar.is_field(outer, "call", "function"):
        arguments = grammar.positional(grammar.parent_of(outer))
        return file.spelling(field(outer, "attribute")), arguments[-1] if arguments else name
    return None


def _parts(file: ParsedFile, value: Node) -> Iterator[Node]:
    """The strings and other operands of a sum of lists."""
    if value.type in (*grammar.SEQUENCES, "binary_operator", "parenthesized_expression", "list_splat"):
        operands = items(value)
    elif value.type == "call" and file.spelling(field(value, "function")) in ("list", "tuple", "sorted", "set"):
        operands = grammar.positional(value)
    else:
        yield value
        return
    for operand in operands:
        yield from _parts(file, operand)


def _lender(file: ParsedFile, part: Node) -> Symbol | None:
    """The module in `auth.__all__`."""
    holder, _, name = file.spelling(part).partition(".")
    declarations = scopes.module_level(file, holder) if name == "__all__" else []
    return module_bound_by(declarations[0]) if len(declarations) == 1 else None
