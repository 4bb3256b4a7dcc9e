"""Python expressions and annotations, in the resolver's terms."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, View, enclosing, field, items, per_code
from discover.python import grammar, modules
from discover.python.scopes import binder, defined, lookup, module_level
from discover.values import (
    Attr,
    Called,
    Either,
    Expr,
    Item,
    Joined,
    Loaded,
    Many,
    Super,
    Symbol,
    Text,
    Typed,
    Vague,
    attribute_path,
)

_LITERALS = frozenset({"integer", "float", "true", "false", "dictionary", "dictionary_comprehension", "lambda"})
_TRANSPARENT_TYPES = frozenset(
    {"Optional", "Union", "Final", "ClassVar", "Required", "NotRequired", "Awaitable", "Mapped", "InitVar"}
)
_CONTAINER_TYPES = frozenset(
    {"list", "List", "set", "Set", "frozenset", "tuple", "Tuple", "deque", "Sequence", "Iterable", "Iterator"}
    | {"Collection", "AsyncIterator", "AsyncIterable", "dict", "Dict", "Mapping", "MutableMapping"}
)
NOTHING = Either(())


def expression(code: Code, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    kind = node.type
    if kind == "identifier":
        name = code.spelling(node)
        if name in ("__name__", "__package__"):
            dotted = modules.dotted_name(code.repository, code.path)
            return Text(dotted if name == "__name__" or modules.is_package(code.path) else dotted.rpartition(".")[0])
        return lookup(code, node, name)
    if kind == "attribute":
        base, name = expression(code, field(node, "object")), code.spelling(field(node, "attribute"))
        return base if name == "__class__" else Attr(base, name)
    if kind == "call":
        return _call(code, node)
    if kind in ("parenthesized_expression", "await", "type") and items(node):
        return expression(code, items(node)[0])
    if kind in ("assignment", "named_expression"):
        return expression(code, field(node, "right") or field(node, "value"))
    if kind in ("boolean_operator", "conditional_expression"):
        return Either((expression(code, items(node)[0]), expression(code, items(node)[-1])))
    if kind in grammar.STRINGS or kind == "binary_operator":
        return _string(code, node)
    if kind == "subscript":
        if code.spelling(field(node, "value")) == "sys.modules":
            return _loaded(code, field(node, "subscript"))
        return Item(expression(code, field(node, "value")))
    if kind in ("list", "tuple", "set") and node.named_child_count < 50:
        return Many(
            Either(tuple(expression(code, element) for element in items(node))) if items(node) else Vague.UNKNOWN
        )
    if kind == "none":
        return NOTHING
    return Vague.OPAQUE if kind in _LITERALS else Vague.UNKNOWN


def called_name(code: Code, call: Node) -> str:
    """The callee's dotted name, with a module-level import alias undone."""
    function = field(call, "function")
    if function is None or function.type not in ("identifier", "attribute"):
        return ""
    head, dot, rest = code.spelling(function).partition(".")
    if b" as " in code.outermost.text and head.isidentifier():
        for declared in module_level(code.outermost, head):
            if declared.node.parent and declared.node.parent.type == "aliased_import":
                head = declared.code.spelling(field(declared.node.parent, "name"))
    return head + dot + rest


def _call(code: Code, call: Node) -> Expr:
    full = called_name(code, call)
    name = full.rpartition(".")[2]
    given = grammar.positional(call)
    if name in ("import_module", "importorskip") or full == "sys.modules.get":
        package = grammar.argument(code, call, 1, "package") if name == "import_module" else None
        target = grammar.argument(code, call, 0, "name")
        if package is not None and isinstance(relative := expression(code, target), Text) and relative.text[:1] == ".":
            anchor = expression(code, package)
            return Loaded(Joined((anchor, relative)) if relative.text[1:2] != "." else relative, code.path)
        return _loaded(code, target)
    if full == "__import__" and given:
        named = expression(code, given[0])
        if isinstance(named, Text) and grammar.argument(code, call, 3, "fromlist") is None:
            return Loaded(Text(named.text.partition(".")[0]), code.path)
        return _loaded(code, given[0])
    if full == "getattr" and len(given) > 1 and isinstance(key := expression(code, given[1]), Text):
        return Attr(expression(code, given[0]), key.text)
    if full == "super" and (cls := enclosing(call, ("class_definition",))):
        return Super(defined(code, cls))
    if len(given) == 1 and (full in ("type", "importlib.reload", "reload") or name in ("copy", "deepcopy")):
        return expression(code, given[0])
    if name == "cast" and len(given) == 2:
        return annotation(code, given[0])
    if name in ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec"):
        spec = grammar.argument(code, call, 0, "spec") or grammar.argument(code, call, 9, "spec_set")
        return Typed(expression(code, spec)) if spec else Vague.UNKNOWN
    function = field(call, "function")
    if name == "format" and isinstance(text := expression(code, field(function, "object")), Text):
        return _formatted(text.text, r"\{\}", [expression(code, node) for node in given], r"\{[^{}]*\}")
    if function is not None and function.type == "subscript":  # a generic class with its arguments
        function = field(function, "value") if code.spelling(function)[:1].isupper() else function
    return Called(expression(code, function))


def _loaded(code: Code, name: Node | None) -> Expr:
    if code.spelling(name) == "__name__":
        return modules.module_of(code.repository, code.path)
    return Loaded(expression(code, name), code.path)


def _string(code: Code, node: Node) -> Expr:
    if node.type == "binary_operator":
        operator, left, right = code.spelling(field(node, "operator")), field(node, "left"), field(node, "right")
        if operator == "+":
            return Joined((expression(code, left), expression(code, right)))
        if operator == "%" and right is not None and isinstance(text := expression(code, left), Text):
            values = items(right) if right.type == "tuple" else [right]
            return _formatted(text.text, "%s", [expression(code, value) for value in values], r"%(?:\(\w+\))?[\d.]*\w")
        return Vague.UNKNOWN
    parts: list[Expr] = []
    for child in items(node):
        if child.type == "string":
            parts.append(_string(code, child))
        elif child.type == "string_content":
            parts.append(Text(code.spelling(child)))
        elif child.type == "interpolation":
            plain = child.named_child_count == 1
            parts.append(expression(code, field(child, "expression")) if plain else Vague.UNKNOWN)
    texts = [part.text for part in parts if isinstance(part, Text)]
    return Text("".join(texts)) if len(texts) == len(parts) else Joined(tuple(parts))


def _formatted(template: str, plain: str, values: list[Expr], placeholder: str) -> Expr:
    pieces = re.split(f"({placeholder})", template)
    fillers = values if [re.fullmatch(plain, hole) is not None for hole in pieces[1::2]] == [True] * len(values) else []
    holes = iter(fillers)
    return Joined(tuple(next(holes, Vague.UNKNOWN) if i % 2 else Text(piece) for i, piece in enumerate(pieces)))


def annotation(code: Code, node: Node | None) -> Expr:
    """The value that a type annotation promises."""
    if node is None:
        return Vague.UNKNOWN
    kind, parts = node.type, items(node)
    if kind in ("type", "parenthesized_expression") and parts:
        return annotation(code, parts[0])
    if kind == "string":
        inner = quoted(code, node)
        statements = items(inner.root)
        return annotation(inner, items(statements[0])[0]) if statements and items(statements[0]) else Vague.UNKNOWN
    if kind in ("union_type", "binary_operator"):
        return Either(tuple(annotation(code, part) for part in parts))
    if kind in ("generic_type", "subscript"):
        head = code.spelling(parts[0]).rpartition(".")[2]
        arguments = items(parts[1]) if kind == "generic_type" else parts[1:]
        if head in _TRANSPARENT_TYPES or head in ("type", "Type"):
            return Either(tuple(annotation(code, argument) for argument in arguments))
        if head == "Annotated" and arguments:
            return annotation(code, arguments[0])
        if head in _CONTAINER_TYPES and arguments:
            return Many(annotation(code, arguments[-1 if head.endswith(("ict", "Mapping")) else 0]))
        return annotation(code, parts[0])
    if kind == "none":
        return NOTHING
    name = code.spelling(node).rpartition(".")[2]
    if name == "Self" and (cls := enclosing(code.anchor[1] if code.anchor else node, ("class_definition",))):
        return Typed(defined(code.outermost, cls))
    return Vague.UNKNOWN if name in ("Any", "object", "ModuleType") else Typed(expression(code, node))


@per_code
def quoted(code: Code, string: Node) -> Code:
    """The code inside a quoted annotation."""
    view = View(code.text)
    view.glue(b"(")
    view.copy(string.children[0].end_byte, string.children[-1].start_byte)
    view.glue(b")")
    return Code(code.source, code.repository, grammar.parse, view, (code, string), "annotation")


def imported_module(code: Code, statement: Node) -> Symbol:
    """The module of a `from` import."""
    name = re.sub(r"[\s\\]", "", code.spelling(field(statement, "module_name"))) or "__future__"
    return modules.resolve(code.repository, name, code.path)


def imported(code: Code, name: Node) -> Expr:
    """What an import binds to this identifier."""
    statement, entry = binder(name), name.parent
    assert statement is not None and entry is not None
    dotted = code.spelling(field(entry, "name") if entry.type == "aliased_import" else name)
    if statement.type == "import_statement":
        return modules.resolve(code.repository, dotted, code.path)
    module = imported_module(code, statement)
    # In a package's own __init__, `from . import x` can only mean the submodule.
    own = module == modules.module_of(code.repository, code.path)
    return (own and modules.submodule(code.repository, module.module, dotted)) or attribute_path(module, [dotted])
