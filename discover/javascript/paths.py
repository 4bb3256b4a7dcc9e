"""Names, and dotted paths of names. Types and expressions are both built on these."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar, loaders, scopes
from discover.javascript.declarations import Space
from discover.javascript.module_systems import export_aliases
from discover.javascript.template_labels import OPTIONS_TEMPLATE, is_in_template
from discover.model.expressions import Attr, Expr, Typed, Vague
from discover.symbols import GLOBALS, Symbol
from discover.syntax.nodes import climb, items
from discover.syntax.parsed_file import ParsedFile

PATHS = frozenset({"member_expression", "nested_identifier", "nested_type_identifier"})
NAMES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier"})

_GLOBAL_OBJECTS = frozenset(GLOBALS.child(name) for name in ("window", "globalThis", "global", "self"))


def is_exports(file: ParsedFile, node: Node | None) -> bool:
    """Whether the node is the CommonJS exports object."""
    if node is None or node.type not in ("identifier", "member_expression"):
        return False
    text = file.spelling(node)
    if text in ("module.exports", "exports"):  # `exports` is also the parameter of a UMD factory
        return True
    return text in export_aliases(file) and not scopes.lookup(file, node, text).is_local


def variable(file: ParsedFile, name: Node) -> Symbol:
    """What the name is bound to, in the space that its position asks for."""
    return scopes.lookup(file, name, file.spelling(name), _space_at(name))


def _space_at(name: Node) -> Space:
    if name.type == "type_identifier":
        return Space.TYPE
    holders = (
        parent.type for _, parent in climb(name) if parent.type not in ("nested_identifier", "member_expression")
    )
    match next(holders, ""):
        case "nested_type_identifier" | "import_alias":
            return Space.NAMESPACE
        case "export_statement" if name.parent is not None and name.parent.type == "export_statement":
            return Space.ANY  # `export default Shape` may be an interface
    return Space.VALUE


def path(file: ParsedFile, node: Node) -> Expr:
    """`auth`, `auth.Client` or `import("./auth").Client`; unknown if it is anything else."""
    if is_exports(file, node):
        return file.module
    if node.type in NAMES:
        symbol = variable(file, node)
        if not symbol.is_local and is_in_template(file, node, OPTIONS_TEMPLATE):
            return Vague.UNKNOWN  # a member of the component
        return GLOBALS if symbol in _GLOBAL_OBJECTS else symbol
    if node.type in PATHS:
        return member(path(file, items(node)[0]), file.spelling(items(node)[-1]))
    if node.type in grammar.WRAPPERS and items(node):
        return path(file, items(node)[0])
    return loaders.loaded_by(file, node) or Vague.UNKNOWN


def member(base: Expr, name: str) -> Expr:
    if name == "prototype":
        return Typed(base)
    if name == "constructor":
        return base.type if isinstance(base, Typed) else base
    return Attr(base, name)
