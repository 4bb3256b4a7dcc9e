"""A string that is just a name, and stands where code is likely to take it for a member's. These are all unsure."""

from __future__ import annotations

from itertools import takewhile

from tree_sitter import Node

from discover.model.expressions import Attr, Either, Expr, Item
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, modules, scopes
from discover.python.expressions import expression, literal
from discover.python.names import called_name
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

# These are given the names of attributes, or a dictionary of them.
_HOOKS = frozenset(
    {"__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__getstate__", "__setstate__", "__reduce__"}
)
_IN_SETTINGS = Doubt(Cause.STRING, "the class lists this string, which may name its member")
_AS_LISTED = Doubt(Cause.STRING, "the class also lists this string, and the two may have to agree")
_IN_HOOK = Doubt(Cause.STRING, "the method deals in the names of the object's attributes")
_BESIDE = Doubt(Cause.STRING, "the string is passed along with an object that has a member of this name")
_AFTER_MODULE = Doubt(Cause.STRING, "the string before it is the name of the module that has it")
_IN_NEW_CLASS = Doubt(Cause.STRING, "the key gives a member to a class that is made at run time")


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    if not here.is_quoted:
        return None
    for owner_of, role, doubt in (
        (_listing_class, Role.STRING, _IN_SETTINGS),
        (_hooked_class, Role.DERIVED, _IN_HOOK),
        (_bases_of_new_class, Role.PATCH, _IN_NEW_CLASS),
        (_module_before, Role.STRING, _AFTER_MODULE),
        (_argument_before, Role.STRING, _BESIDE),
        (_object_before, Role.STRING, _BESIDE),
        (_class_listing_it_too, Role.STRING, _AS_LISTED),
    ):
        if owner := owner_of(here.file, string):
            return here._replace(role=role, reads=Attr(owner, here.word), doubt=doubt)
    return None


def _listing_class(file: ParsedFile, string: Node) -> Expr | None:
    """`fields = ["name"]` or `@validator("name")`, in the class or in its `Meta`."""
    is_listed = grammar.parent_of(string).type in grammar.SEQUENCES or enclosing(string, ("decorator",))
    classes = list(takewhile(lambda scope: scope.type == "class_definition", scopes.scopes_around(file, string)))
    return scopes.defined(file, classes[-1]) if is_listed and classes else None


def _class_listing_it_too(file: ParsedFile, string: Node) -> Expr | None:
    """`data["name"]` in a method, below `fields = ["name"]`."""
    cls, word = grammar.class_around(string), file.spelling(string).strip("\"'")
    is_key = grammar.is_field(string, "pair", "key") or grammar.is_field(string, "subscript", "subscript")
    spelled = (
        file.at(at, at + 1) for at in file.offsets(word) if is_key and cls and cls.start_byte < at < cls.end_byte
    )
    alike = (
        grammar.parent_of(node) for node in spelled if node.type == "string_content" and file.spelling(node) == word
    )
    # `__slots__` and its kin are known to name attributes, and say nothing of keys.
    listed = (other for other in alike if not file.spelling(enclosing(other, ("assignment",))).startswith("__"))
    return next(filter(None, (_listing_class(file, other) for other in listed)), None)


def _hooked_class(file: ParsedFile, string: Node) -> Expr | None:
    cls, method = grammar.class_around(string), enclosing(string, ("function_definition",))
    return scopes.defined(file, cls) if cls and file.spelling(field(method, "name")) in _HOOKS else None


def _bases_of_new_class(file: ParsedFile, string: Node) -> Expr | None:
    """`type("Fake", (Client,), {"login": fake})`"""
    table = grammar.parent_of(string).parent if grammar.is_field(string, "pair", "key") else None
    call = grammar.call_given(table) if table else None
    if call is None or called_name(file, call) != "type":
        return None
    return Item(expression(file, grammar.argument(file, call, 1)))


def _module_before(file: ParsedFile, string: Node) -> Expr | None:
    """`load("app.auth", "login")` or `("app.auth", "login")`"""
    is_item = grammar.parent_of(string).type in ("argument_list", "tuple", "expression_list")
    dotted = literal(file, string.prev_named_sibling) if is_item else None
    is_dotted = dotted is not None and all(part.isidentifier() for part in dotted.split("."))
    module = modules.resolve(file.project, dotted, file.path) if dotted and is_dotted else None
    return module if module and module.is_readable else None


def _argument_before(file: ParsedFile, string: Node) -> Expr | None:
    """`dispatch(client, "login")`"""
    before = string.prev_named_sibling if grammar.parent_of(string).type == "argument_list" else None
    return expression(file, before) if before and before.type in ("identifier", "attribute", "call") else None


def _is_library(file: ParsedFile, name: Node) -> bool:
    """`np.dtype("int")` does not look for `np.int`."""
    declared = scopes.module_level(file, file.spelling(name)) if name.type == "identifier" else []
    entries = (grammar.child_holding(by, own) for _, own, by in declared if by.type == "import_statement")
    imported = (file.spelling(field(entry, "name") or entry) for entry in entries)
    return any(modules.resolve(file.project, dotted, file.path).is_outside for dotted in imported)


def _object_before(file: ParsedFile, string: Node) -> Expr | None:
    """`client.invoke("login")` or `stub(client).replacing("login")`"""
    call = grammar.call_given(string)
    receiver = grammar.callee_object(call) if call else None
    if call is None or receiver is None or _is_library(file, receiver):
        return None
    wrapped = (given for inner in grammar.calls_before(call) for given in grammar.positional(inner))
    return Either(tuple(expression(file, node) for node in (receiver, *wrapped)))
