"""Forwarding aliases for renamed definitions, and removing old ones."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, splice
from codemods.fix import Edit
from codemods.javascript.entries import statement_of
from codemods.javascript.imports import at_top
from codemods.javascript.removals import removals
from discover.javascript import grammar
from discover.javascript.module_systems import is_script
from discover.model.bindings import Binding
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_NOTE = "/** @deprecated Use {}. */"


def _end(file: ParsedFile) -> str:
    return ";" if re.search(rb";[ \t]*\r?$", file.text, re.MULTILINE) else ""


def _after(file: ParsedFile, statement: Node, new: str, *lines: str, blank_lines: int = 0) -> Edit:
    if statement.next_sibling is not None and statement.next_sibling.type in (";", ","):
        separator = statement.next_sibling
        gap = "\n" + layout.indent_at(file, statement.start_byte) if layout.starts_line(file, statement) else " "
        return insert(file, separator.end_byte, "".join(gap + line for line in (_NOTE.format(new), *lines)))
    gap = "\n" + layout.indent_at(file, statement.start_byte) if layout.starts_line(file, statement) else " "
    return layout.statement_after(file, statement, gap.join([_NOTE.format(new), *lines]), blank_lines=blank_lines)


def forward(binding: Binding, place: Symbol, new: str) -> Edit | None:
    file, old, statement = binding.file, place.name, statement_of(binding.node)
    holder, end = statement.parent, _end(file)
    if binding.node.type == "comment":
        return layout.statement_after(file, binding.node, f"/** @typedef {{{new}}} {old} */")
    if binding.declaration.type == "export_specifier":
        prefix = "type " if grammar.has_token(binding.declaration, "type") else ""
        return layout.item_after(file, binding.declaration, f"{prefix}{new} as {old}")
    if holder is not None and holder.type == "object":
        return _in_literal(binding, place, new, statement)
    if holder is not None and holder.type in ("class_body", "interface_body", "object_type"):
        return _after(
            file, statement, new, _member(binding, statement, old, new, end), blank_lines=holder.type == "class_body"
        )
    access = (
        binding.node.parent.parent
        if binding.node.type == "string_fragment" and binding.node.parent
        else binding.node.parent
    )
    if access is not None and access.type in ("member_expression", "subscript_expression", "arguments"):
        owner = file.spelling(items(access)[0])
        if owner == "this" and _namesakes(file, enclosing(access, ("class_body",)), old):
            return None  # the class's own alias forwards to whatever is assigned here
        return _after(file, statement, new, f"{owner}.{old} = {owner}.{new}{end}")
    if not place.is_private and len(place.path) == 1 and statement.type == "export_statement":
        only_type = binding.declaration.type in ("interface_declaration", "type_alias_declaration")
        return _after(file, statement, new, f"export {'type ' * only_type}{{ {new} as {old} }}{end}")
    prefix = "export " if not place.is_private and statement.type == "export_statement" else ""
    return _local(binding, old, new, [_NOTE.format(new)], prefix)


def _in_literal(binding: Binding, place: Symbol, new: str, entry: Node) -> Edit:
    file, old, literal = binding.file, place.name, entry.parent
    assert literal is not None
    value = entry if entry.type == "shorthand_property_identifier" else field(entry, "value")
    if value is not None and file.spelling(value) == old and len(place.path) == 1:
        return layout.item_after(file, entry, f"{old}: {new}")
    if len(place.path) > 1:
        return layout.item_after(file, entry, f"get {old}() {{ return this.{new}{_end(file)} }}")
    outer = grammar.wrapped(literal).parent
    owner = file.spelling(field(outer, "name")) or "module.exports"
    return _after(file, statement_of(literal), new, f"{owner}.{old} = {owner}.{new}{_end(file)}")


def _namesakes(file: ParsedFile, body: Node | None, name: str) -> list[Node]:
    return [one for one in items(body) if file.spelling(field(one, "name") or field(one, "property")) == name]


def _member(binding: Binding, member: Node, old: str, new: str, end: str) -> str:
    file = binding.file
    if member.type in ("method_signature", "property_signature") or file.path.endswith(".d.ts"):
        return file.spelling(member).rstrip(";") + ";"
    kept_words = ("accessibility_modifier", "static", "override_modifier")
    modifiers = "".join(f"{file.spelling(part)} " for part in member.children if part.type in kept_words)
    # A getter has the member's own type, overloads and type parameters included.
    if (
        grammar.is_typed(file)
        or binding.kind is not Kind.FUNCTION
        or binding.value is not None
        or grammar.has_token(member, "set")
    ):
        getter = f"{modifiers}get {old}() {{ return this.{new}{end} }}"
        setter = (
            f"\n{layout.indent_at(file, member.start_byte)}{modifiers}set {old}(value) {{ this.{new} = value{end} }}"
        )
        is_accessor = grammar.has_token(member, "get") or grammar.has_token(member, "set")
        is_writable = any(grammar.has_token(one, "set") for one in _namesakes(file, member.parent, old))
        return getter + setter if is_writable or not (is_accessor or grammar.has_token(member, "readonly")) else getter
    return f"{modifiers}{old}(...args) {{ return this.{new}(...args){end} }}"


def _local(binding: Binding, alias: str, name: str, notes: list[str], prefix: str = "") -> Edit:
    file, declaration, statement = binding.file, binding.declaration, statement_of(binding.node)
    end, lines = _end(file), list(notes)
    is_type = declaration.type in ("interface_declaration", "type_alias_declaration")
    if file.path.endswith(".d.ts") and not is_type:
        lines.append(f"{prefix or 'declare '}const {alias}: typeof {name}{end}")
    elif not is_type:
        lines.append(f"{prefix}{'var' if is_script(file) else 'const'} {alias} = {name}{end}")
    if is_type or (grammar.is_typed(file) and (binding.kind is Kind.CLASS or declaration.type == "enum_declaration")):
        generics = field(declaration, "type_parameters")
        names = ", ".join(file.spelling(field(one, "name")) for one in items(generics))
        lines.append(f"{prefix}type {alias}{file.spelling(generics)} = {name}{f'<{names}>' if names else ''}{end}")
    is_hoisted = declaration.type.endswith("function_declaration") and statement.parent == file.root
    earlier = (file.at(at, at + 1) for at in file.offsets(file.spelling(binding.node)) if at < statement.start_byte)
    if is_hoisted and any(
        node.type == "identifier" and node.parent and node.parent.type != "function_signature" for node in earlier
    ):
        return at_top(file, "\n".join(lines))
    return layout.statement_after(file, statement, ("\n" + layout.indent_at(file, statement.start_byte)).join(lines))


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    edits: list[Edit] = []
    last: dict[ParsedFile, Node] = {}
    for file, statement in ((binding.file, statement_of(binding.node)) for binding in bindings):
        declaration = field(statement, "declaration")
        if declaration is not None and not grammar.has_token(statement, "default"):
            edits.append(splice(file, statement.start_byte, declaration.start_byte))
            last[file] = statement
    lines = {file: f"export {{ {local} as {name} }}{_end(file)}" for file in last}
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
            start = layout.with_comments_above(file, statement)
            joins_last = spans and not file.text[spans[-1][1] : start].strip(b" \t\r\n;")
            spans.append((spans.pop()[0] if joins_last else start, statement.end_byte))
    return [*removals(file, listed), *(layout.remove_block(file, *span) for span in spans)]
