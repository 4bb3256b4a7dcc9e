"""Python expressions, in the resolver's terms."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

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
)
from discover.python import formats, grammar, modules, scopes
from discover.python.annotations import annotation
from discover.python.names import attribute, called_name, copied_by, named
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_LITERALS = frozenset({"integer", "float", "true", "false", "lambda"})
_MOST_ELEMENTS = 50


def expression(file: ParsedFile, node: Node | None) -> Expr:
    if node is None:
        return Vague.UNKNOWN
    match node.type:
        case "identifier":
            return _variable(file, node)
        case "attribute":
            return _attribute(file, node)
        case "call":
            return _call(file, node)
        case "subscript":
            return _subscript(file, node)
        case "parenthesized_expression" | "await" | "type" if items(node):
            return expression(file, items(node)[0])
        case "assignment" | "named_expression":
            return expression(file, field(node, "right") or field(node, "value"))
        case "boolean_operator" | "conditional_expression":
            return Either((expression(file, items(node)[0]), expression(file, items(node)[-1])))
        case "string" | "concatenated_string":
            return _string(file, node)
        case "binary_operator":
            return _operation(file, node)
        case "list" | "tuple" | "set":
            return _sequence(file, items(node))
        case "dictionary" | "dictionary_comprehension":
            return Vague.OPAQUE
        case "none":
            return NOTHING
    return Vague.OPAQUE if node.type in _LITERALS else Vague.UNKNOWN


def literal(file: ParsedFile, node: Node | None) -> str | None:
    """The text of a string that has nothing filled in."""
    value = _string(file, node) if node is not None and node.type in grammar.STRINGS else None
    return value.text if isinstance(value, Text) else None


def _variable(file: ParsedFile, name: Node) -> Expr:
    match file.spelling(name):
        case "__name__":
            return Text(modules.dotted_name(file.project, file.path))
        case "__package__":
            return Text(modules.package_name(file.project, file.path))
    return named(file, name)


def _attribute(file: ParsedFile, node: Node) -> Expr:
    owner, name = expression(file, field(node, "object")), items(node)[-1]
    # An instance stands in for its class, since it has all of the class's members.
    return owner if file.spelling(name) == "__class__" else attribute(file, owner, name)


def _subscript(file: ParsedFile, node: Node) -> Expr:
    container = field(node, "value")
    if file.spelling(container) == "sys.modules":
        return _loaded(file, field(node, "subscript"))
    if container is not None and grammar.last_name(file, container) in ("Union", "Optional", "Annotated"):
        return annotation(file, node)  # `Parsed = Union[Version, str]` is no class, but stands for its parts
    return Item(expression(file, container))


def _sequence(file: ParsedFile, elements: list[Node]) -> Expr:
    if not 0 < len(elements) < _MOST_ELEMENTS:
        return Many(Vague.UNKNOWN)
    return Many(Either(tuple(expression(file, element) for element in elements)))


# Strings


def _string(file: ParsedFile, node: Node) -> Expr:
    pieces = (child for child in items(node) if child.type not in ("string_start", "string_end"))
    parts = [_piece(file, piece) for piece in pieces]
    texts = [part.text for part in parts if isinstance(part, Text)]
    return Text("".join(texts)) if len(texts) == len(parts) else Joined(tuple(parts))


def _piece(file: ParsedFile, piece: Node) -> Expr:
    match piece.type:
        case "string":
            return _string(file, piece)
        case "string_content":
            return Text(file.spelling(piece))
        case "interpolation" if piece.named_child_count == 1:  # with no `!r` or `:>8`
            return expression(file, field(piece, "expression"))
    return Vague.UNKNOWN


def _operation(file: ParsedFile, node: Node) -> Expr:
    left, right = items(node)[0], items(node)[-1]
    match file.spelling(field(node, "operator")):
        case "+":
            return Joined((expression(file, left), expression(file, right)))
        case "%" if (template := literal(file, left)) is not None:
            values = items(right) if right.type == "tuple" else [right]
            return formats.percent_formatted(template, [expression(file, value) for value in values])
    return Vague.UNKNOWN


# Calls whose result is known. Each gives None for a call that is not of its form after all.


def _call(file: ParsedFile, call: Node) -> Expr:
    name = called_name(file, call)
    result_of = _BY_FULL_NAME.get(name) or _BY_LAST_NAME.get(name.rpartition(".")[2])
    known = result_of(file, call) if result_of else None
    return known or Called(expression(file, field(call, "function")))


def _loaded(file: ParsedFile, name: Node | None) -> Expr:
    return file.module if file.spelling(name) == "__name__" else Loaded(expression(file, name), file.path)


def _module_by_name(file: ParsedFile, call: Node) -> Expr:
    return _loaded(file, grammar.argument(file, call, 0, "name"))


def _import_module(file: ParsedFile, call: Node) -> Expr:
    """`import_module(".auth", "app")` loads `app.auth`, from whichever file it is called."""
    name = literal(file, grammar.argument(file, call, 0, "name")) or ""
    package = grammar.argument(file, call, 1, "package")
    if package is not None and name.startswith(".") and not name.startswith(".."):
        return Loaded(Joined((expression(file, package), Text(name))), file.path)
    return _module_by_name(file, call)


def _dunder_import(file: ParsedFile, call: Node) -> Expr:
    """`__import__("app.auth")` gives `app`, unless it is told which names are wanted."""
    name = literal(file, grammar.argument(file, call, 0, "name"))
    if name is not None and grammar.argument(file, call, 3, "fromlist") is None:
        return Loaded(Text(name.partition(".")[0]), file.path)
    return _module_by_name(file, call)


def _getattr(file: ParsedFile, call: Node) -> Expr | None:
    name = literal(file, grammar.argument(file, call, 1))
    return None if name is None else Attr(expression(file, grammar.argument(file, call, 0)), name)


def _super(file: ParsedFile, call: Node) -> Expr | None:
    cls = enclosing(call, ("class_definition",))
    return None if cls is None else Super(scopes.defined(file, cls))


def _its_argument(file: ParsedFile, call: Node) -> Expr | None:
    given = grammar.positional(call)
    return expression(file, given[0]) if len(given) == 1 else None


def _frozen(file: ParsedFile, call: Node) -> Expr | None:
    literal = grammar.argument(file, call, 0)
    return expression(file, literal) if literal is not None and literal.type in ("list", "tuple", "set") else None


def _changed_copy(file: ParsedFile, call: Node) -> Expr | None:
    original = copied_by(file, call)
    return expression(file, original) if original else None


def _cast(file: ParsedFile, call: Node) -> Expr | None:
    given = grammar.positional(call)
    if len(given) != 2:
        return None
    promised, inner = annotation(file, given[0]), expression(file, given[1])
    # It changes what the checker believes, not which module this is.
    return Either((promised, inner)) if isinstance(inner, Loaded) else promised


def _blank_instance(file: ParsedFile, call: Node) -> Expr | None:
    """`super().__new__(cls)`"""
    cls = grammar.argument(file, call, 0)
    return Typed(expression(file, cls)) if file.spelling(cls) == "cls" else None


def _new_type(file: ParsedFile, call: Node) -> Expr | None:
    """`UserId = NewType("UserId", int)` stands for int."""
    return annotation(file, grammar.argument(file, call, 1, "tp"))


def _mock(file: ParsedFile, call: Node) -> Expr:
    spec = grammar.argument(file, call, 0, "spec") or grammar.keyword_value(file, call, "spec_set")
    return Typed(expression(file, spec)) if spec else Vague.UNKNOWN


def _format(file: ParsedFile, call: Node) -> Expr | None:
    template = literal(file, grammar.callee_object(call))
    if template is None:
        return None
    values = {}
    for position, node in enumerate(items(field(call, "arguments"))):
        if node.type == "list_splat":
            break
        if node.type == "keyword_argument":
            values[file.spelling(field(node, "name"))] = expression(file, field(node, "value"))
        else:
            values[str(position)] = expression(file, node)
    return formats.brace_formatted(template, values)


_BY_FULL_NAME: dict[str, Callable[[ParsedFile, Node], Expr | None]] = {
    "__import__": _dunder_import,
    "sys.modules.get": _module_by_name,
    "getattr": _getattr,
    "super": _super,
    "frozenset": _frozen,
    **dict.fromkeys(("type", "reload", "importlib.reload"), _its_argument),
}
_BY_LAST_NAME: dict[str, Callable[[ParsedFile, Node], Expr | None]] = {
    "import_module": _import_module,
    **dict.fromkeys(("importorskip", "ModuleType"), _module_by_name),
    **dict.fromkeys(("module_from_spec", "load_module", "load_source"), lambda file, call: Vague.MODULE),
    "cast": _cast,
    "__new__": _blank_instance,
    "NewType": _new_type,
    "flexmock": _its_argument,
    **dict.fromkeys(("replace", "evolve", "_replace", "__replace__"), _changed_copy),
    "format": _format,
    **dict.fromkeys(("copy", "deepcopy"), _its_argument),
    **dict.fromkeys(("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec"), _mock),
}
