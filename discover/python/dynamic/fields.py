"""Records as keywords and keys: `replace(user, name="ada")`, `asdict(user)["name"]`, `User(**row)`."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.expressions import Attr, Vague
from discover.model.occurrences import Access, Occurrence, Role
from discover.python import grammar, scopes
from discover.python.dynamic import namespaces
from discover.python.expressions import expression
from discover.python.names import called_word, copied_by
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

MARKERS: tuple[str, ...] = ()  # a dump that is not looked into on the spot counts as a whole

# They turn a record into a dictionary or a text, or make one from it.
_DUMPERS = ("asdict", "model_to_dict")
_DUMPING_METHODS = ("_asdict", "model_dump", "model_dump_json")
_LOADING_METHODS = ("model_validate", "model_validate_json", "parse_obj", "parse_raw", "model_copy")
_SPREAD = regex(rb"[(,\s](\*\*)")


def keyword(here: Occurrence, call: Node) -> Occurrence:
    role, owner = _filled_by(here.file, call)
    receiver = owner if role is Role.FIELD else None
    return here._replace(role=role, reads=Attr(expression(here.file, owner), here.word), receiver=receiver)


def _filled_by(file: ParsedFile, call: Node) -> tuple[Role, Node | None]:
    """The object whose fields the call's keywords are; or else whatever is called with them."""
    function, word = field(call, "function"), called_word(file, call)
    if original := copied_by(file, call):
        return Role.FIELD, original
    if word == "partial":
        return Role.KEYWORD, grammar.argument(file, call, 0)
    return Role.KEYWORD, grammar.callee_object(call) if word == "__init__" else function


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    """`User(**{"name": "ada"})`"""
    if not (here.is_quoted and grammar.is_field(string, "pair", "key")):
        return None
    spread = grammar.parent_of(grammar.parent_of(string)).parent
    call = grammar.call_given(spread) if spread and spread.type == "dictionary_splat" else None
    return keyword(here, call) if call else None


def access(file: ParsedFile, construct: Node) -> Access | None:
    table, key = namespaces.table_and_key(file, construct)
    record = _dumped_by(file, table) if table else None
    return Access(Role.FIELD, expression(file, record), record, key) if record and key else None


def _dumped_by(file: ParsedFile, call: Node) -> Node | None:
    word = called_word(file, call)
    if word in _DUMPERS:
        return grammar.argument(file, call, 0)
    return grammar.callee_object(call) if word in _DUMPING_METHODS else None


def wholesale(file: ParsedFile) -> Iterator[Occurrence]:
    """Where all the fields go by their names at once, so that the data on the other side depends on each."""
    for stars in _SPREAD.finditer(file.text):
        spread = file.at(*stars.span(1)).parent
        if spread is None or spread.type != "dictionary_splat" or spread.named_children[-1].type == "dictionary":
            continue
        if call := grammar.call_given(spread):
            yield _by_any_key(file, spread, *_filled_by(file, call))
    words = (*_DUMPERS, *_DUMPING_METHODS, *_LOADING_METHODS)
    for name in (name for word in words for name in scopes.identifiers(file, word)):
        callee = grammar.path_ending_in(name)
        call = grammar.parent_of(callee)
        if grammar.is_field(callee, "call", "function") and not _is_looked_into(file, call):
            yield _by_any_key(file, name, Role.FIELD, _dumped_by(file, call) or grammar.callee_object(call))


def _is_looked_into(file: ParsedFile, dump: Node) -> bool:
    construct = enclosing(dump, ("subscript", "call", "comparison_operator"))
    table, key = namespaces.table_and_key(file, construct) if construct else (None, None)
    return table == dump and key is not None and key.type == "string"


def _by_any_key(file: ParsedFile, node: Node, role: Role, owner: Node | None) -> Occurrence:
    return Occurrence(file, node, *node.byte_range, role, expression(file, owner), key=Vague.UNKNOWN)
