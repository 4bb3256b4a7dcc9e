"""The part that one appearance of a name plays in Python code."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.bindings import Import
from discover.model.expressions import Attr, Either, Loaded, Vague
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import dynamic, grammar, lazy, scopes
from discover.python.annotations import annotation
from discover.python.binders import Declaration, binder, is_parameter
from discover.python.dynamic import patches
from discover.python.embedded import settings
from discover.python.embedded.annotations import is_annotation, quoted
from discover.python.embedded.doctests import doctest_in
from discover.python.expressions import expression
from discover.python.grammar import parent_of
from discover.python.imports import imported
from discover.python.names import attribute, named, named_in_text, named_up_to
from discover.python.roles import role_of
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import contains, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

_LOADING = ("call", "subscript")  # the latter for `sys.modules[name]`
_TYPE_COMMENT = regex(rb"#\s*type:\s*(?!\s|ignore)[^#]*")
_FIXTURE = Doubt(Cause.CONVENTION, "it is a pytest fixture, which tests ask for by a parameter's name")
_SPECIAL = Doubt(Cause.CONVENTION, "the interpreter, or a library, looks for it under this very name")
_VALUE_FROM_NAME = Doubt(Cause.CONVENTION, "its value is made from its name")
_EITHER_SCOPE = Doubt(Cause.SYNTAX, "it means the class's own name in some runs, and the module's in others")
_BOTH_SCOPES = Doubt(Cause.SYNTAX, "it reads the module's name and binds the class's")


def occurrence(file: ParsedFile, start: int, end: int) -> Occurrence:
    node = file.at(start, end)
    here = Occurrence(file, node, start, end, Role.UNKNOWN)
    if file.form is Form.SETTINGS:
        return settings.occurrence(here)
    if node.type == "identifier":
        return _identifier(here) if node.byte_range == (start, end) else here
    if node.type == "comment" or _is_in_blanked_comment(here):
        return _in_comment(here)
    if string := node if node.type == "string" else enclosing(node, ("string",)):
        return _in_embedded_code(here, string) or dynamic.in_string(here, string)
    # `match`, `type` and `print` are names in one line and words of the syntax in the next.
    return here._replace(role=Role.LABEL) if node.byte_range == (start, end) and not node.is_error else here


def unnamed(file: ParsedFile) -> Iterator[Occurrence]:
    if file.form is not Form.SETTINGS:
        yield from dynamic.computed(file)
        yield from patches.whole_modules(file)


def load_call(file: ParsedFile, load: Import) -> Occurrence | None:
    node = file.at(*load.span)
    call = node if node.type in _LOADING else enclosing(node, _LOADING)
    reads = expression(file, call)
    if call is None or not (isinstance(reads, Loaded) or reads is Vague.MODULE):
        return None
    return _read(Occurrence(file, call, *call.byte_range, Role.UNKNOWN, reads), call)


def subclass_at(occurrence: Occurrence) -> Symbol | None:
    cls = enclosing(occurrence.node, ("class_definition",))
    if cls is None or not contains(field(cls, "superclasses"), occurrence.node):
        return None
    return scopes.defined(occurrence.file, cls)


# Identifiers


def _identifier(here: Occurrence) -> Occurrence:
    file, node = here.file, here.node
    outer = parent_of(node)
    is_first = node == outer.named_child(0)
    match outer.type:
        case "attribute" if not is_first:
            receiver = field(outer, "object")
            reads = attribute(file, expression(file, receiver), node)
            return _read(here._replace(reads=reads, receiver=receiver), outer)
        case "member_type" if not is_first:
            return here._replace(role=Role.ANNOTATION, reads=named(file, outer))
        case "keyword_argument" if is_first:
            return dynamic.keyword(here)
        case "keyword_pattern" if is_first:
            return _field_in_pattern(here)
        case "global_statement" | "nonlocal_statement":
            return here._replace(role=Role.REDIRECTION, binds=scopes.lookup(file, node, here.word))
        case "dotted_name" | "aliased_import" if statement := enclosing(node, grammar.IMPORTS):
            return _in_import(here, statement)
    if construct := binder(node):
        return _binder(here, construct)
    return _in_pattern(here) if outer.type == "dotted_name" else _variable(here)


def _variable(here: Occurrence) -> Occurrence:
    symbol = scopes.lookup(here.file, here.node, here.word)
    if rival := scopes.rival(here.file, here.node, here.word):
        return _read(here._replace(reads=Either((symbol, rival)), doubt=_EITHER_SCOPE), here.node)
    return _read(here._replace(reads=symbol), here.node)


def _read(here: Occurrence, whole: Node) -> Occurrence:
    if binder(whole):  # auth.old = f, auth.old += 1, del auth.old
        return here._replace(role=Role.ASSIGNMENT)
    if alias := _alias_made_of(here.file, whole):
        return here._replace(role=Role.REFERENCE, whole=whole, assigned_to=alias, entry=parent_of(whole).parent)
    return here._replace(role=role_of(here.file, whole), whole=whole)


def _alias_made_of(file: ParsedFile, value: Node) -> Symbol | None:
    """`login` in `login = auth.old`. A class's attribute is data, and no alias."""
    assignment = parent_of(value)
    target = field(assignment, "left")
    if assignment.type != "assignment" or target is None or target.type != "identifier":
        return None
    if parent_of(assignment).type == "assignment":  # a = b = old
        return None
    symbol = scopes.declared(Declaration(file, target, assignment))
    return symbol if len(symbol.path) == 1 else None


def _binder(here: Occurrence, construct: Node) -> Occurrence:
    file, node = here.file, here.node
    symbol = scopes.declared(Declaration(file, node, construct))
    here = here._replace(binds=symbol)
    if construct.type == "augmented_assignment":
        read = scopes.rival(file, node, here.word) or scopes.lookup(file, node, here.word)
        if len(symbol.path) > 1 and read != symbol:  # `count += 1` in a class body
            return here._replace(role=Role.BINDING, reads=read, doubt=_BOTH_SCOPES)
    if construct.type in ("augmented_assignment", "delete_statement"):
        return here._replace(role=Role.BINDING)
    if is_parameter(construct):
        return here._replace(role=Role.PARAMETER)
    return here._replace(role=Role.DEFINITION, doubt=_found_by_name(here, construct))


def _found_by_name(here: Occurrence, definition: Node) -> Doubt | None:
    if "fixture" in grammar.decorators(here.file, definition):
        return _FIXTURE
    cls = grammar.class_around(definition)
    if cls and "StrEnum" in grammar.base_names(here.file, cls) and here.file.spelling(definition).endswith("auto()"):
        return _VALUE_FROM_NAME
    is_of_mapping = here.word == "keys" and cls is not None and "def __getitem__" in here.file.spelling(cls)
    is_special = is_of_mapping or (here.word.startswith("__") and here.word.endswith("__"))
    return _SPECIAL if is_special and scopes.scope_of(here.file, definition).type == "class_definition" else None


def _in_pattern(here: Occurrence) -> Occurrence:
    """`case colors.RED` or `case shapes.Circle()`."""
    path = parent_of(here.node)
    here = here._replace(role=Role.REFERENCE, reads=named_up_to(here.file, here.node))
    return here._replace(role=role_of(here.file, path), whole=path) if here.node == items(path)[-1] else here


def _field_in_pattern(here: Occurrence) -> Occurrence:
    """`case User(name=n)` reads the subject's `name`."""
    pattern = enclosing(here.node, ("class_pattern",))
    if pattern is None:
        return here
    return here._replace(role=Role.REFERENCE, reads=Attr(annotation(here.file, items(pattern)[0]), here.word))


def _in_import(here: Occurrence, statement: Node) -> Occurrence:
    file, node = here.file, here.node
    entry = grammar.child_holding(statement, node)
    if entry == field(statement, "module_name"):
        return here._replace(role=Role.MODULE)
    alias = field(entry, "alias")
    declaration = Declaration(file, alias or items(entry)[0], statement)
    symbol = scopes.declared(declaration)
    binds = symbol if node == declaration.node else None
    if statement.type == "import_statement":
        return here._replace(role=Role.MODULE, binds=binds)
    if node == alias:
        return here._replace(role=Role.ALIAS, binds=binds, entry=entry)
    here = here._replace(doubt=lazy.doubt_about_import(file, symbol.name))
    return here._replace(role=Role.IMPORT, reads=imported(declaration), binds=binds, assigned_to=symbol, entry=entry)


# Comments and strings


def _is_in_blanked_comment(here: Occurrence) -> bool:
    """A repair may have joined the lines inside brackets, and the parser then saw none of their comments."""
    file = here.file
    if not file.parse.is_repaired or not here.node.child_count or here.node.type in ("string", "string_content"):
        return False
    is_hidden = any(start <= here.start < end for start, end in file.parse.hidden)
    return not is_hidden and b"#" in file.text[file.text.rfind(b"\n", 0, here.start) + 1 : here.start]


def _in_comment(here: Occurrence) -> Occurrence:
    """A type comment is code; any other comment is a mention."""
    if _TYPE_COMMENT.fullmatch(here.file.text, here.node.start_byte, here.start):
        return here._replace(role=Role.ANNOTATION, reads=named_in_text(here.file, here.node, here.start, here.end))
    return here._replace(role=Role.COMMENT)


def _in_embedded_code(here: Occurrence, string: Node) -> Occurrence | None:
    code = doctest_in(here.file, string)
    if code is None and is_annotation(here.file, string):
        code = quoted(here.file, string)
    start = code.injection.offset_of(here.start) if code and code.injection else None
    if code is None or start is None:
        return None
    inner = occurrence(code, start, start + here.end - here.start)
    # An example whose name comes from nowhere cannot be run as it stands.
    is_free = isinstance(inner.reads, Symbol) and inner.reads.is_global
    return here._replace(role=Role.TEXT) if is_free and code.form is Form.DOCTEST else inner
