"""What binds a Python place, and what each binding gives it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.languages import parsed_file
from discover.memo import memoized
from discover.model.bindings import Binding, Shape
from discover.model.expressions import Attr, Called, Either, Expr, Item, Many, Text, Typed, Vague
from discover.python import grammar, modules, scopes
from discover.python.calls import returns, signature
from discover.python.doctests import doctest_in
from discover.python.expressions import annotation, expression, imported, imported_module, quoted
from discover.python.names import called_name
from discover.python.scopes import BUILTINS, Declared
from discover.symbols import GLOBALS, Kind, Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.snapshot import Snapshot


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    if not symbol.is_readable:
        return []
    if len(symbol.path) > 1:
        classes = [binding for binding in bindings(snapshot, symbol.parent) if binding.kind is Kind.CLASS]
        return [member for cls in classes for member in _members(cls.file, cls.declaration, symbol.name)]
    if symbol.is_local:
        file = parsed_file(snapshot, symbol.module)
        return [binding_of(declared) for declared in local_declarations(file, symbol)] if file else []
    return [
        binding_of(declared)
        for file in _codes(snapshot, symbol.module)
        if symbol.name.encode() in file.text
        for declared in scopes.module_level(file, symbol.name)
    ]


def local_declarations(file: ParsedFile, symbol: Symbol) -> list[Declared]:
    """A local's region is in the file itself, or in one of its doctests or quoted annotations."""
    start = symbol.region[0]
    at = file.injection.offset_of(start) if file.injection else start
    string = enclosing(file.at(at, at + 1), ("string",)) if at is not None else None
    hosts = [file, doctest_in(file, string), quoted(file, string)] if string and file.form is Form.MODULE else [file]
    declared = (scopes.locals_named(host, symbol.name).get(symbol) for host in hosts if host)
    return next(filter(None, declared), [])


def _codes(snapshot: Snapshot, module: str) -> list[ParsedFile]:
    return [file for path in modules.files_of(snapshot.project, module) if (file := parsed_file(snapshot, path))]


def binding_of(declared: Declared) -> Binding:
    return _marked(_binding(declared))


def _marked(binding: Binding) -> Binding:
    is_typed = field(binding.declaration, "type") is not None and isinstance(binding.value, Typed | Either | Many)
    return binding._replace(is_annotated=True) if is_typed else binding


def _binding(declared: Declared) -> Binding:
    file, node, construct = declared
    kind = construct.type
    if kind == "function_definition":
        is_property = {"property", "cached_property"}.intersection(grammar.decorators(file, construct))
        return Binding(file, node, Kind.FUNCTION, construct, returns(file, construct) if is_property else None)
    if kind == "class_definition":
        return Binding(file, node, Kind.CLASS, construct)
    if kind in grammar.IMPORTS:
        return Binding(file, node, Kind.IMPORT, construct, imported(file, node))
    if kind == "type_alias_statement":
        return Binding(file, node, Kind.TYPE, construct, annotation(file, field(construct, "right")))
    if scopes.is_parameter(construct):
        return Binding(file, node, Kind.PARAMETER, construct, _parameter(file, node, construct))
    if kind == "assignment":
        plain = node == field(construct, "left")
        return Binding(file, node, Kind.VARIABLE, construct, _assigned(file, construct) if plain else Vague.UNKNOWN)
    value: Expr = Vague.UNKNOWN
    if kind == "named_expression":
        value = expression(file, field(construct, "value"))
    elif kind in ("for_statement", "for_in_clause") and node == field(construct, "left"):
        value = Item(expression(file, field(construct, "right")))
    elif kind == "as_pattern_target" and node.parent == construct and construct.parent:
        value = _entered(file, construct.parent)
    elif kind == "delete_statement":
        value = Either(())
    return Binding(file, node, Kind.OTHER, construct, value)


def _entered(file: ParsedFile, pattern: Node) -> Expr:
    subject = expression(file, pattern.named_child(0))
    if pattern.parent and pattern.parent.type == "except_clause":
        return Typed(subject)
    return Called(Attr(subject, "__enter__"))


def _assigned(file: ParsedFile, assignment: Node) -> Expr:
    declared, right = field(assignment, "type"), field(assignment, "right")
    if declared is not None and file.spelling(declared).rpartition(".")[2] not in ("Final", "TypeAlias"):
        promised = annotation(file, declared)
        value = expression(file, right)
        return value if isinstance(value, Text) or promised is Vague.UNKNOWN else promised
    if right is not None and right.type == "call" and called_name(file, right).endswith("TypeVar"):
        return annotation(file, grammar.argument(file, right, 99, "bound"))
    return expression(file, right)


def _parameter(file: ParsedFile, node: Node, construct: Node) -> Expr:
    if node.parent and node.parent.type.endswith("splat_pattern"):
        return Vague.OPAQUE
    function = enclosing(node, grammar.FUNCTIONS)
    if function is not None and contains(items(field(function, "parameters"))[0], node):
        owner = next(scopes.scopes_around(file, function))
        if owner.type == "class_definition" and "staticmethod" not in grammar.decorators(file, function):
            cls = scopes.defined(file, owner)
            on_class = "classmethod" in grammar.decorators(file, function) or file.spelling(node) == "cls"
            return cls if on_class else Typed(cls)
    return annotation(file, field(construct, "type"))


@memoized
def _members(file: ParsedFile, cls: Node, name: str) -> list[Binding]:
    found = [binding_of(declared) for declared in scopes.class_level(file, cls, name)]
    pattern = re.compile(rb"\b(?:self|cls)\.(" + re.escape(name.encode()) + rb")\s*[:=](?!=)")
    for match in pattern.finditer(file.text, cls.start_byte, cls.end_byte):
        node = file.at(*match.span(1))
        assignment = node.parent.parent if node.parent else None
        if assignment and assignment.type == "assignment" and enclosing(node, ("class_definition",)) == cls:
            found.append(_marked(Binding(file, node, Kind.ATTRIBUTE, assignment, _assigned(file, assignment))))
    return found


def shape(binding: Binding) -> Shape:
    return _shape(binding.file, binding.declaration)


@memoized
def _shape(file: ParsedFile, node: Node) -> Shape:
    if node.type == "function_definition":
        return Shape(signature(file, node))
    listed = [base for base in items(field(node, "superclasses")) if base.type != "keyword_argument"]
    heads = [field(base, "value") or base for base in listed]
    names = [file.spelling(head).rpartition(".")[2] for head in heads]
    bases = tuple(
        expression(file, head)
        for head, name in zip(heads, names, strict=True)
        if name not in ("object", "Generic", "Protocol", "ABC")
    )
    if "Protocol" not in names:
        return Shape(None, bases, "__init__", takes_fields=not scopes.class_level(file, node, "__init__"))
    methods = (field(member, "definition") or member for member in items(field(node, "body")))
    required = frozenset(file.spelling(name) for method in methods if (name := field(method, "name")))
    return Shape(None, bases, "__init__", members=required, is_structural=True)


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if not symbol.is_readable or symbol.is_local:
        return []
    if starred := _starred(snapshot, symbol.module, symbol.name, set()):
        return starred
    if below := modules.submodule(snapshot.project, symbol.module, symbol.name):
        return [below]
    has_stars = any(scopes.star_imports(file) for file in _codes(snapshot, symbol.module))
    return [GLOBALS.child(symbol.name)] if has_stars else []


def _starred(snapshot: Snapshot, module: str, name: str, seen: set[str]) -> list[Symbol]:
    """The last star import that provides the name; failing that, the outside ones that may."""
    seen.add(module)
    possible: list[Symbol] = []
    for file in _codes(snapshot, module):
        for statement in reversed(scopes.star_imports(file)):
            source = imported_module(file, statement)
            if source.is_outside:
                possible += [] if name in BUILTINS else [source.child(name)]
            elif source.module not in seen and _is_public(snapshot, source.module, name):
                if bindings(snapshot, source.child(name)):
                    return [source.child(name)]
                behind = _starred(snapshot, source.module, name, seen)
                if behind and behind[0].is_readable:
                    return [source.child(name)]
                possible += [source.child(name)] if behind else []
    return possible


def _is_public(snapshot: Snapshot, module: str, name: str) -> bool:
    file = parsed_file(snapshot, module)
    listed = _dunder_all(file) if file and b"__all__" in file.text else None
    return not name.startswith("_") if listed is None else name in listed


@memoized
def _dunder_all(file: ParsedFile) -> set[str] | None:
    """The names in `__all__`, if there is one and it is all literal."""
    names: set[str] | None = None
    for at in file.offsets("__all__"):
        node = file.at(at, at + 7)
        statement = enclosing(node, ("expression_statement",)) if node.type == "identifier" else None
        if statement is None or statement.start_byte != at:
            continue
        parts = list(descendants(statement, stop=("string",)))
        if any(part.type == "identifier" and file.spelling(part) not in _LIST_WORDS for part in parts):
            return None
        texts = (expression(file, part) for part in parts if part.type == "string")
        names = (names or set()) | {text.text for text in texts if isinstance(text, Text)}
    return names


_LIST_WORDS = ("__all__", "append", "extend", "list", "tuple", "str", "sorted")
