"""What binds a Python place, and what each binding gives it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, descendants, enclosing, field, holds, items, per_code
from discover.language import Binding, Shape
from discover.python import grammar, modules, scopes
from discover.python.expressions import annotation, called_name, expression, imported, imported_module
from discover.python.scopes import BUILTINS, Declared
from discover.snapshot import Snapshot
from discover.values import GLOBALS, OUTSIDE, Attr, Called, Either, Expr, Item, Many, Symbol, Text, Typed, Vague


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    if not symbol.in_repository:
        return []
    if len(symbol.path) > 1:
        classes = [binding for binding in bindings(snapshot, symbol.parent) if binding.kind == "class"]
        return [member for cls in classes for member in _members(cls.code, cls.declaration, symbol.name)]
    if symbol.is_local:
        code = snapshot.code(symbol.module)
        return [binding_of(declared) for declared in scopes.declarations(code).get(symbol, [])] if code else []
    return [
        binding_of(declared)
        for code in _codes(snapshot, symbol.module)
        if symbol.name.encode() in code.text
        for declared in scopes.module_level(code, symbol.name)
    ]


def _codes(snapshot: Snapshot, module: str) -> list[Code]:
    return [code for path in modules.files_of(snapshot.repository, module) if (code := snapshot.code(path))]


def binding_of(declared: Declared) -> Binding:
    return _marked(_binding(declared))


def _marked(binding: Binding) -> Binding:
    is_typed = field(binding.declaration, "type") is not None and isinstance(binding.value, Typed | Either | Many)
    return binding._replace(is_annotated=True) if is_typed else binding


def _binding(declared: Declared) -> Binding:
    code, node, construct = declared
    kind = construct.type
    if kind == "function_definition":
        is_property = {"property", "cached_property"}.intersection(grammar.decorators(code, construct))
        return Binding(code, node, "function", construct, _returns(code, construct) if is_property else None)
    if kind == "class_definition":
        return Binding(code, node, "class", construct)
    if kind in grammar.IMPORTS:
        return Binding(code, node, "import", construct, imported(code, node))
    if kind == "type_alias_statement":
        return Binding(code, node, "type", construct, annotation(code, field(construct, "right")))
    if scopes.is_parameter(construct):
        return Binding(code, node, "parameter", construct, _parameter(code, node, construct))
    if kind == "assignment":
        plain = node == field(construct, "left")
        return Binding(code, node, "variable", construct, _assigned(code, construct) if plain else Vague.UNKNOWN)
    value: Expr = Vague.UNKNOWN
    if kind == "named_expression":
        value = expression(code, field(construct, "value"))
    elif kind in ("for_statement", "for_in_clause") and node == field(construct, "left"):
        value = Item(expression(code, field(construct, "right")))
    elif kind == "as_pattern_target" and node.parent == construct and construct.parent:
        value = _entered(code, construct.parent)
    elif kind == "delete_statement":
        value = Either(())
    return Binding(code, node, "other", construct, value)


def _entered(code: Code, pattern: Node) -> Expr:
    subject = expression(code, pattern.named_child(0))
    if pattern.parent and pattern.parent.type == "except_clause":
        return Typed(subject)
    return Called(Attr(subject, "__enter__"))


def _assigned(code: Code, assignment: Node) -> Expr:
    declared, right = field(assignment, "type"), field(assignment, "right")
    if declared is not None and code.spelling(declared).rpartition(".")[2] not in ("Final", "TypeAlias"):
        promised = annotation(code, declared)
        value = expression(code, right)
        return value if isinstance(value, Text) or promised is Vague.UNKNOWN else promised
    if right is not None and right.type == "call" and called_name(code, right).endswith("TypeVar"):
        return annotation(code, grammar.argument(code, right, 99, "bound"))
    return expression(code, right)


def _parameter(code: Code, node: Node, construct: Node) -> Expr:
    if node.parent and node.parent.type.endswith("splat_pattern"):
        return Vague.OPAQUE
    function = enclosing(node, grammar.FUNCTIONS)
    if function is not None and holds(items(field(function, "parameters"))[0], node):
        owner = next(scopes.scopes_around(code, function))
        if owner.type == "class_definition" and "staticmethod" not in grammar.decorators(code, function):
            cls = scopes.defined(code, owner)
            on_class = "classmethod" in grammar.decorators(code, function) or code.spelling(node) == "cls"
            return cls if on_class else Typed(cls)
    return annotation(code, field(construct, "type"))


@per_code
def _members(code: Code, cls: Node, name: str) -> list[Binding]:
    found = [binding_of(declared) for declared in scopes.class_level(code, cls, name)]
    pattern = re.compile(rb"\b(?:self|cls)\.(" + re.escape(name.encode()) + rb")\s*[:=](?!=)")
    for match in pattern.finditer(code.text, cls.start_byte, cls.end_byte):
        node = code.at(*match.span(1))
        assignment = node.parent.parent if node.parent else None
        if assignment and assignment.type == "assignment" and enclosing(node, ("class_definition",)) == cls:
            found.append(_marked(Binding(code, node, "attribute", assignment, _assigned(code, assignment))))
    return found


def _returns(code: Code, function: Node) -> Expr:
    if declared := field(function, "return_type"):
        return annotation(code, declared)
    code.at(function.end_byte - 1, function.end_byte)  # the body has to be there
    body = descendants(field(function, "body") or function, stop=grammar.FUNCTIONS | {"class_definition"})
    returned = [items(node)[0] for node in body if node.type == "return_statement" and items(node)]
    return Either(tuple(expression(code, node) for node in returned)) if returned else Vague.UNKNOWN


def shape(binding: Binding) -> Shape:
    return _shape(binding.code, binding.declaration)


@per_code
def _shape(code: Code, node: Node) -> Shape:
    if node.type == "function_definition":
        return Shape(returns=_returns(code, node))
    listed = [base for base in items(field(node, "superclasses")) if base.type != "keyword_argument"]
    heads = [field(base, "value") or base for base in listed]
    names = [code.spelling(head).rpartition(".")[2] for head in heads]
    bases = tuple(
        expression(code, head)
        for head, name in zip(heads, names, strict=True)
        if name not in ("object", "Generic", "Protocol", "ABC")
    )
    if "Protocol" not in names:
        return Shape(bases, takes_fields=not scopes.class_level(code, node, "__init__"))
    methods = (field(member, "definition") or member for member in items(field(node, "body")))
    required = frozenset(code.spelling(name) for method in methods if (name := field(method, "name")))
    return Shape(bases, members=required, implicit=True)


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if not symbol.in_repository or symbol.is_local:
        return []
    if starred := _starred(snapshot, symbol.module, symbol.name, set()):
        return starred
    if below := modules.submodule(snapshot.repository, symbol.module, symbol.name):
        return [below]
    has_stars = any(scopes.star_imports(code) for code in _codes(snapshot, symbol.module))
    return [GLOBALS.child(symbol.name)] if has_stars else []


def _starred(snapshot: Snapshot, module: str, name: str, seen: set[str]) -> list[Symbol]:
    """The last star import that provides the name; failing that, the outside ones that may."""
    seen.add(module)
    possible: list[Symbol] = []
    for code in _codes(snapshot, module):
        for statement in reversed(scopes.star_imports(code)):
            source = imported_module(code, statement)
            if source.scope == OUTSIDE:
                possible += [] if name in BUILTINS else [source.child(name)]
            elif source.module not in seen and _is_public(snapshot, source.module, name):
                if bindings(snapshot, source.child(name)):
                    return [source.child(name)]
                behind = _starred(snapshot, source.module, name, seen)
                if behind and behind[0].in_repository:
                    return [source.child(name)]
                possible += [source.child(name)] if behind else []
    return possible


def _is_public(snapshot: Snapshot, module: str, name: str) -> bool:
    code = snapshot.code(module)
    listed = _dunder_all(code) if code and b"__all__" in code.text else None
    return not name.startswith("_") if listed is None else name in listed


@per_code
def _dunder_all(code: Code) -> set[str] | None:
    """The names in `__all__`, if there is one and it is all literal."""
    names: set[str] | None = None
    for at in code.offsets("__all__"):
        node = code.at(at, at + 7)
        statement = enclosing(node, ("expression_statement",)) if node.type == "identifier" else None
        if statement is None or statement.start_byte != at:
            continue
        parts = list(descendants(statement, stop=("string",)))
        if any(part.type == "identifier" and code.spelling(part) not in _LIST_WORDS for part in parts):
            return None
        texts = (expression(code, part) for part in parts if part.type == "string")
        names = (names or set()) | {text.text for text in texts if isinstance(text, Text)}
    return names


_LIST_WORDS = ("__all__", "append", "extend", "list", "tuple", "str", "sorted")
