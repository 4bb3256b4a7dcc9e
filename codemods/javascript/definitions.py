"""Forwarding aliases for renamed definitions, and removing old ones."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import splice
from codemods.fix import Demands, Edit, Unfixable
from codemods.javascript.entries import statement_of
from codemods.javascript.imports import at_top
from codemods.javascript.member_aliases import member_alias
from codemods.javascript.notes import note, noted_after, terminator
from codemods.javascript.removals import removals
from discover.javascript import grammar, scopes
from discover.javascript.declarations import TYPES, Declaration, assignment_to, declared_by, is_ambient
from discover.javascript.module_systems import is_script
from discover.model.bindings import Binding
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_WRITE = rb"(?![\w$])\s*(?:(?:[-+*/%|&^?<>]*)=(?![=>])|\+\+|--)"


def forward(binding: Binding, symbol: Symbol, new: str, demands: Demands) -> Edit | None:
    """The alias by which the symbol's old name goes on working."""
    file, old, statement = binding.file, symbol.name, statement_of(binding.node)
    if binding.node.type == "comment":
        return layout.statement_after(file, binding.node, f"/** @typedef {{{new}}} {old} */")
    if binding.declaration.type == "export_specifier":
        prefix = "type " if grammar.has_token(binding.declaration, "type") else ""
        return layout.item_after(file, binding.declaration, f"{prefix}{new} as {old}")
    if enclosing(binding.node, ("enum_body",)):
        raise Unfixable("a second member would change what the enum lists")
    declarations = _merged(binding)
    if len(symbol.path) > 1 and (not declarations or binding.kind is Kind.ATTRIBUTE):
        return member_alias(binding, symbol, new, demands)
    if not declarations and binding.node.parent and binding.node.parent.type != "assignment_expression":
        return _commonjs(binding, old, new, statement)
    is_exported = statement.type == "export_statement"
    if is_exported and not symbol.is_private and len(symbol.path) == 1:
        only_type = all(declaration.construct.type in TYPES for declaration in declarations)
        return noted_after(
            file, statement, new, [f"export {'type ' * only_type}{{ {new} as {old} }}{terminator(file)}"]
        )
    return _local(binding, old, new, [note(new)], "export " if is_exported and len(symbol.path) > 1 else "")


def _merged(binding: Binding) -> list[Declaration]:
    """Its declaration and those that share the name, as a schema and its type do. None for a key."""
    file, name = binding.file, binding.file.spelling(binding.node)
    own = declared_by(file, binding.node)
    if own is None:
        return []
    is_function = own.scope == own.construct  # the name that a function expression has for itself
    return [own] if is_function else scopes.visible(file, own.construct, name) or [own]


def _commonjs(binding: Binding, old: str, new: str, statement: Node) -> Edit:
    """`exports.old = ...`, or a key of `module.exports = {}`."""
    file, literal = binding.file, statement.parent
    is_key = literal is not None and literal.type == "object"
    writes = re.findall(rb"\." + re.escape(old.encode()) + _WRITE + rb"(?![^;\n]*\bvoid 0)", file.text)
    if binding.kind is not Kind.FUNCTION and len(writes) > (0 if is_key else 1):
        raise Unfixable("a copy of its value would miss later writes")
    if literal is not None and is_key:
        if file.spelling(field(statement, "value") or statement) == old:
            return layout.item_after(file, statement, f"{old}: {new}")
        owner = file.spelling(field(grammar.wrapped(literal).parent, "name")) or "module.exports"
        statement = statement_of(literal)
    else:
        access = enclosing(binding.node, ("member_expression", "subscript_expression", "arguments"))
        owner = file.spelling(next(iter(items(access)), None))
    return noted_after(file, statement, new, [f"{owner}.{old} = {owner}.{new}{terminator(file)}"])


def _local(binding: Binding, alias: str, name: str, notes: list[str], prefix: str = "") -> Edit:
    file, statement = binding.file, statement_of(binding.node)
    if _is_reassigned(binding):
        raise Unfixable("it is assigned again, and a second variable would keep the first value")
    end = terminator(file)
    lines = [*notes, *(line + end for line in _declaring(binding, alias, name, prefix))]
    if _is_read_before(binding, statement):
        return at_top(file, "\n".join(lines))
    return layout.statement_after(file, statement, ("\n" + layout.indent_at(file, statement.start_byte)).join(lines))


def _declaring(binding: Binding, alias: str, name: str, prefix: str) -> Iterator[str]:
    """The alias has to mean all that the name does: a value, a type, a namespace."""
    file = binding.file
    constructs = [declaration.construct for declaration in _merged(binding)] or [binding.declaration]
    if any(construct.type in (*grammar.NAMESPACES, "enum_declaration") for construct in constructs):
        yield f"{prefix}import {alias} = {name}"
        return
    if any(construct.type not in TYPES for construct in constructs):
        if is_ambient(file, binding.node):
            in_block = enclosing(binding.node, ("statement_block",)) is not None
            yield f"{prefix or ('' if in_block else 'declare ')}const {alias}: typeof {name}"
        else:
            yield f"{prefix}{'var' if is_script(file) else 'const'} {alias} = {name}"
    types = [construct for construct in constructs if construct.type in TYPES | grammar.CLASSES]
    if types and grammar.is_typed(file):
        generics = field(types[0], "type_parameters")
        names = ", ".join(file.spelling(field(parameter, "name")) for parameter in items(generics))
        yield f"{prefix}type {alias}{file.spelling(generics)} = {name}{f'<{names}>' if names else ''}"


def _is_reassigned(binding: Binding) -> bool:
    file, name = binding.file, binding.file.spelling(binding.node)
    symbol = scopes.lookup(file, binding.node, name)
    tokens = (file.at(at, at + 1) for at in file.offsets(name))
    return any(assignment_to(token) and scopes.lookup(file, token, name) == symbol for token in tokens)


def _is_read_before(binding: Binding, statement: Node) -> bool:
    """A function is hoisted, so its alias has to be there as early."""
    file = binding.file
    if not binding.declaration.type.endswith("function_declaration") or statement.parent != file.root:
        return False
    earlier = (file.at(at, at + 1) for at in file.offsets(file.spelling(binding.node)) if at < statement.start_byte)
    names = (node for node in earlier if node.type in ("identifier", "shorthand_property_identifier"))
    return any(name.parent is not None and name.parent.type != "function_signature" for name in names)


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    edits: list[Edit] = []
    last: dict[ParsedFile, Node] = {}
    for file, statement in ((binding.file, statement_of(binding.node)) for binding in bindings):
        declaration = field(statement, "declaration")
        if declaration is not None and not grammar.has_token(statement, "default"):
            edits.append(splice(file, statement.start_byte, declaration.start_byte))
            last[file] = statement
    lines = {file: f"export {{ {local} as {name} }}{terminator(file)}" for file in last}
    return edits + [layout.statement_after(file, statement, lines[file]) for file, statement in last.items()]


def second_name(binding: Binding, name: str, alias: str) -> Edit:
    return _local(binding, alias, name, [])


def remove_definitions(file: ParsedFile, bindings: Sequence[Binding]) -> list[Edit]:
    listed: list[Node] = []
    spans: list[tuple[int, int]] = []
    for binding in sorted(bindings, key=lambda one: one.node.start_byte):
        statement = statement_of(binding.node)
        declarator = enclosing(binding.node, ("variable_declarator", statement.type))
        if binding.declaration.type == "export_specifier":
            listed.append(binding.declaration)
        elif statement.parent is not None and statement.parent.type == "object":
            listed.append(statement)
        elif declarator and declarator.type == "variable_declarator" and len(items(declarator.parent)) > 1:
            listed.append(declarator)
        elif not spans or spans[-1][1] < statement.end_byte:
            start = layout.own_start(file, statement)
            joins_last = spans and not file.text[spans[-1][1] : start].strip(b" \t\r\n;")
            spans.append((spans.pop()[0] if joins_last else start, statement.end_byte))
    return [*removals(file, listed), *(layout.remove_block(file, *span) for span in spans)]
