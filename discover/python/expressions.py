"""Python expressions and annotations, in the resolver's terms."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.memo import memoized
from discover.model.expressions import (
    NOTHING,
    Attr,
    Called,
    Either,
    Expr,
    Item,
    Joined,
    Loaded,
    Many,
    Super,
    Text,
    Typed,
    Vague,
    attribute_path,
)
from discover.python import grammar, modules
from discover.python.names import called_name
from discover.python.scopes import binder, defined, lookup
from discover.symbols import Symbol
from discover.syntax.injections import Injection
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile

_LITERALS = frozenset({"integer", "float", "true", "false", "dictionary", "dictionary_comprehension", "lambda"})
_TRANSPARENT_TYPES = frozenset(
    {"Optional", "Union", "Final", "ClassVar", "Required", "NotRequired", "Awaitable", "Mapped", "InitVar"}
)
_CONTAINER_TYPES = frozenset(
    {"list", "List", "set", "Set", "frozenset", "tuple", "Tuple", "deque", "Sequence", "Iterable", "Iterator"}
    | {"Collection", "AsyncIterator", "AsyncIterable", "dict", "Dict", "Mapping", "MutableMapping"}
)


def expression(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    kind = node.type
    if kind == "identifier":
        name = file.spelling(node)
        if name in ("__name__", "__package__"):
            dotted = modules.dotted_name(file.project, file.path)
            return Text(dotted if name == "__name__" or modules.is_package(file.path) else dotted.rpartition(".")[0])
        return lookup(file, node, name)
    if kind == "attribute":
        base, name = expression(file, field(node, "object")), file.spelling(field(node, "attribute"))
        return base if name == "__class__" else Attr(base, name)
    if kind == "call":
        return _call(file, node)
    if kind in ("parenthesized_expression", "await", "type") and items(node):
        return expression(file, items(node)[0])
    if kind in ("assignment", "named_expression"):
        return expression(file, field(node, "right") or field(node, "value"))
    if kind in ("boolean_operator", "conditional_expression"):
        return Either((expression(file, items(node)[0]), expression(file, items(node)[-1])))
    if kind in grammar.STRINGS or kind == "binary_operator":
        return _string(file, node)
    if kind == "subscript":
        if file.spelling(field(node, "value")) == "sys.modules":
            return _loaded(file, field(node, "subscript"))
        return Item(expression(file, field(node, "value")))
    if kind in ("list", "tuple", "set") and node.named_child_count < 50:
        return Many(
            Either(tuple(expression(file, element) for element in items(node))) if items(node) else Vague.UNKNOWN
        )
    if kind == "none":
        return NOTHING
    return Vague.OPAQUE if kind in _LITERALS else Vague.UNKNOWN


def _call(file: ParsedFile, call: Node) -> Expr:
    full = called_name(file, call)
    name = full.rpartition(".")[2]
    given = grammar.positional(call)
    if name in ("import_module", "importorskip") or full == "sys.modules.get":
        package = grammar.argument(file, call, 1, "package") if name == "import_module" else None
        target = grammar.argument(file, call, 0, "name")
        if package is not None and isinstance(relative := expression(file, target), Text) and relative.text[:1] == ".":
            anchor = expression(file, package)
            return Loaded(Joined((anchor, relative)) if relative.text[1:2] != "." else relative, file.path)
        return _loaded(file, target)
    if full == "__import__" and given:
        named = expression(file, given[0])
        if isinstance(named, Text) and grammar.argument(file, call, 3, "fromlist") is None:
            return Loaded(Text(named.text.partition(".")[0]), file.path)
        return _loaded(file, given[0])
    if full == "getattr" and len(given) > 1 and isinstance(key := expression(file, given[1]), Text):
        return Attr(expression(file, given[0]), key.text)
    if full == "super" and (cls := enclosing(call, ("class_definition",))):
        return Super(defined(file, cls))
    if len(given) == 1 and (full in ("type", "importlib.reload", "reload") or name in ("copy", "deepcopy")):
        return expression(file, given[0])
    if name == "cast" and len(given) == 2:
        return annotation(file, given[0])
    if name in ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec"):
        spec = grammar.argument(file, call, 0, "spec") or grammar.argument(file, call, 9, "spec_set")
        return Typed(expression(file, spec)) if spec else Vague.UNKNOWN
    function = field(call, "function")
    if name == "format" and isinstance(text := expression(file, field(function, "object")), Text):
        return _formatted(text.text, r"\{\}", [expression(file, node) for node in given], r"\{[^{}]*\}")
    return Called(expression(file, function))


def _loaded(file: ParsedFile, name: Node | None) -> Expr:
    if file.spelling(name) == "__name__":
        return file.module
    return Loaded(expression(file, name), file.path)


def _string(file: ParsedFile, node: Node) -> Expr:
    if node.type == "binary_operator":
        operator, left, right = file.spelling(field(node, "operator")), field(node, "left"), field(node, "right")
        if operator == "+":
            return Joined((expression(file, left), expression(file, right)))
        if operator == "%" and right is not None and isinstance(text := expression(file, left), Text):
            values = items(right) if right.type == "tuple" else [right]
            return _formatted(text.text, "%s", [expression(file, value) for value in values], r"%(?:\(\w+\))?[\d.]*\w")
        return Vague.UNKNOWN
    parts: list[Expr] = []
    for child in items(node):
        if child.type == "string":
            parts.append(_string(file, child))
        elif child.type == "string_content":
            parts.append(Text(file.spelling(child)))
        elif child.type == "interpolation":
            plain = child.named_child_count == 1
            parts.append(expression(file, field(child, "expression")) if plain else Vague.UNKNOWN)
    texts = [part.text for part in parts if isinstance(part, Text)]
    return Text("".join(texts)) if len(texts) == len(parts) else Joined(tuple(parts))


def _formatted(template: str, plain: str, values: list[Expr], placeholder: str) -> Expr:
    pieces = re.split(f"({placeholder})", template)
    fillers = values if [re.fullmatch(plain, hole) is not None for hole in pieces[1::2]] == [True] * len(values) else []
    holes = iter(fillers)
    return Joined(tuple(next(holes, Vague.UNKNOWN) if i % 2 else Text(piece) for i, piece in enumerate(pieces)))


def annotation(file: ParsedFile, node: Node | None) -> Expr:
    """The value that a type annotation promises."""
    if node is None:
        return Vague.UNKNOWN
    kind, parts = node.type, items(node)
    if kind in ("type", "parenthesized_expression") and parts:
        return annotation(file, parts[0])
    if kind == "string":
        inner = quoted(file, node)
        statements = items(inner.root)
        return annotation(inner, items(statements[0])[0]) if statements and items(statements[0]) else Vague.UNKNOWN
    if kind in ("union_type", "binary_operator"):
        return Either(tuple(annotation(file, part) for part in parts))
    if kind in ("generic_type", "subscript"):
        head = file.spelling(parts[0]).rpartition(".")[2]
        arguments = items(parts[1]) if kind == "generic_type" else parts[1:]
        if head in _TRANSPARENT_TYPES or head in ("type", "Type"):
            return Either(tuple(annotation(file, argument) for argument in arguments))
        if head == "Annotated" and arguments:
            return annotation(file, arguments[0])
        if head in _CONTAINER_TYPES and arguments:
            return Many(annotation(file, arguments[-1 if head.endswith(("ict", "Mapping")) else 0]))
        return annotation(file, parts[0])
    if kind == "none":
        return NOTHING
    name = file.spelling(node).rpartition(".")[2]
    if name == "Self" and (cls := enclosing(file.anchor[1] if file.anchor else node, ("class_definition",))):
        return Typed(defined(file.outermost, cls))
    return Vague.UNKNOWN if name in ("Any", "object", "ModuleType") else Typed(expression(file, node))


@memoized
def quoted(file: ParsedFile, string: Node) -> ParsedFile:
    """The code inside a quoted annotation."""
    injection = Injection(file.text)
    injection.glue(b"(")
    injection.copy(string.children[0].end_byte, string.children[-1].start_byte)
    injection.glue(b")")
    return file.embedded(string, injection, Form.ANNOTATION)


def imported_module(file: ParsedFile, statement: Node) -> Symbol:
    """The module of a `from` import."""
    name = re.sub(r"[\s\\]", "", file.spelling(field(statement, "module_name"))) or "__future__"
    return modules.resolve(file.project, name, file.path)


def imported(file: ParsedFile, name: Node) -> Expr:
    """What an import binds to this identifier."""
    statement, entry = binder(name), name.parent
    assert statement is not None and entry is not None
    dotted = file.spelling(field(entry, "name") if entry.type == "aliased_import" else name)
    if statement.type == "import_statement":
        return modules.resolve(file.project, dotted, file.path)
    module = imported_module(file, statement)
    # In a package's own __init__, `from . import x` can only mean the submodule.
    own = module == file.module
    return (own and modules.submodule(file.project, module.module, dotted)) or attribute_path(module, [dotted])
