"""A class's members, and what it looks like from outside."""

from __future__ import annotations

from tree_sitter import Node

from discover.memo import memoized
from discover.model.bindings import Binding, Shape
from discover.python import grammar, scopes
from discover.python.binders import Declaration, binder
from discover.python.expressions import expression
from discover.python.values import binding_of, receiver_of
from discover.symbols import Kind
from discover.syntax.nodes import contains, descendants, field
from discover.syntax.parsed_file import ParsedFile

_RECORD_MAKERS = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
_MARKER_BASES = ("object", "Generic", "Protocol", "ABC")  # they bring no members


@memoized
def members(file: ParsedFile, cls: Node, name: str) -> list[Binding]:
    """What the class's body binds to the name, and then what its methods set on `self` or `cls`."""
    in_body = [binding_of(declaration) for declaration in scopes.class_level(file, cls, name)]
    stores = (_store_on_receiver(file, cls, node) for node in scopes.identifiers(file, name) if contains(cls, node))
    return in_body + [binding_of(store)._replace(kind=Kind.ATTRIBUTE) for store in stores if store]


def _store_on_receiver(file: ParsedFile, cls: Node, name: Node) -> Declaration | None:
    """`self.name = ...`, also in an unpacking, a loop or a `with`. `+=` and `del` need it to be there already."""
    target = grammar.path_ending_in(name)
    construct, receiver = binder(target), field(target, "object")
    if construct is None or receiver is None or construct.type in ("augmented_assignment", "delete_statement"):
        return None
    return Declaration(file, name, construct) if _is_receiver(file, cls, receiver) else None


def _is_receiver(file: ParsedFile, cls: Node, node: Node) -> bool:
    name = file.spelling(node)
    if name in ("self", "cls") and grammar.class_around(node) == cls:
        return True  # also where `__new__` makes its own `self`
    if node.type != "identifier":
        return False
    declarations = scopes.locals_named(file, name).get(scopes.lookup(file, node, name), [])
    methods = filter(None, map(receiver_of, declarations))
    return any(scopes.scope_of(file, method) == cls for method in methods)


def class_shape(file: ParsedFile, cls: Node) -> Shape:
    own_bases = (base for base in grammar.bases(cls) if grammar.last_name(file, base) not in _MARKER_BASES)
    names = _declared_names(file, cls)
    shape = Shape(bases=tuple(expression(file, base) for base in own_bases), constructor="__init__", names=names)
    if "Protocol" in grammar.base_names(file, cls):
        return shape._replace(members=names, is_structural=True)
    takes_fields = not any(scopes.class_level(file, cls, method) for method in ("__init__", "__new__"))
    return shape._replace(
        takes_fields=takes_fields,
        makes_constructor=takes_fields and not _RECORD_MAKERS.isdisjoint(grammar.decorators(file, cls)),
        is_mapping="TypedDict" in grammar.base_names(file, cls),
    )


def _declared_names(file: ParsedFile, cls: Node) -> frozenset[str]:
    """Its methods and its annotated fields."""
    parts = descendants(field(cls, "body") or cls, stop=("function_definition", "assignment"))
    names = (field(part, "name") if part.type == "function_definition" else field(part, "left") for part in parts)
    return frozenset(file.spelling(name) for name in names if name)
