"""Forwarding aliases for renamed definitions, and removing old ones."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods import layout
from codemods.edits import Edit, insert, splice
from codemods.javascript.entries import statement_of
from codemods.javascript.imports import at_top
from codemods.javascript.removals import removals
from discover.code import Code, enclosing, field, items
from discover.javascript import grammar, scopes
from discover.language import Binding
from discover.values import PRIVATE, Symbol

_NOTE = "/** @deprecated Use {}. */"


def _end(code: Code) -> str:
    return ";" if re.search(rb";[ \t]*\r?$", code.text, re.MULTILINE) else ""


def _after(code: Code, statement: Node, new: str, *lines: str, blank_lines: int = 0) -> Edit:
    if statement.next_sibling is not None and statement.next_sibling.type in (";", ","):
        separator = statement.next_sibling
        gap = "\n" + layout.indent_at(code, statement.start_byte) if layout.starts_line(code, statement) else " "
        return insert(code, separator.end_byte, "".join(gap + line for line in (_NOTE.format(new), *lines)))
    gap = "\n" + layout.indent_at(code, statement.start_byte) if layout.starts_line(code, statement) else " "
    return layout.statement_after(code, statement, gap.join([_NOTE.format(new), *lines]), blank_lines=blank_lines)


def forward(binding: Binding, place: Symbol, new: str) -> Edit | None:
    code, old, statement = binding.code, place.name, statement_of(binding.node)
    holder, end = statement.parent, _end(code)
    if binding.node.type == "comment":
        return layout.statement_after(code, binding.node, f"/** @typedef {{{new}}} {old} */")
    if binding.declaration.type == "export_specifier":
        prefix = "type " if grammar.has_token(binding.declaration, "type") else ""
        return layout.item_after(code, binding.declaration, f"{prefix}{new} as {old}")
    if holder is not None and holder.type == "object":
        return _in_literal(binding, place, new, statement)
    if holder is not None and holder.type in ("class_body", "interface_body", "object_type"):
        return _after(
            code, statement, new, _member(binding, statement, old, new, end), blank_lines=holder.type == "class_body"
        )
    access = (
        binding.node.parent.parent
        if binding.node.type == "string_fragment" and binding.node.parent
        else binding.node.parent
    )
    if access is not None and access.type in ("member_expression", "subscript_expression", "arguments"):
        owner = code.spelling(items(access)[0])
        if owner == "this" and _namesakes(code, enclosing(access, ("class_body",)), old):
            return None  # the class's own alias forwards to whatever is assigned here
        return _after(code, statement, new, f"{owner}.{old} = {owner}.{new}{end}")
    if place.scope != PRIVATE and len(place.path) == 1 and statement.type == "export_statement":
        only_type = binding.declaration.type in ("interface_declaration", "type_alias_declaration")
        return _after(code, statement, new, f"export {'type ' * only_type}{{ {new} as {old} }}{end}")
    prefix = "export " if place.scope != PRIVATE and statement.type == "export_statement" else ""
    return _local(binding, old, new, [_NOTE.format(new)], prefix)


def _in_literal(binding: Binding, place: Symbol, new: str, entry: Node) -> Edit:
    code, old, literal = binding.code, place.name, entry.parent
    assert literal is not None
    value = entry if entry.type == "shorthand_property_identifier" else field(entry, "value")
    if value is not None and code.spelling(value) == old and len(place.path) == 1:
        return layout.item_after(code, entry, f"{old}: {new}")
    if len(place.path) > 1:
        return layout.item_after(code, entry, f"get {old}() {{ return this.{new}{_end(code)} }}")
    outer = grammar.wrapped(literal).parent
    owner = code.spelling(field(outer, "name")) or "module.exports"
    return _after(code, statement_of(literal), new, f"{owner}.{old} = {owner}.{new}{_end(code)}")


def _namesakes(code: Code, body: Node | None, name: str) -> list[Node]:
    return [one for one in items(body) if code.spelling(field(one, "name") or field(one, "property")) == name]


def _member(binding: Binding, member: Node, old: str, new: str, end: str) -> str:
    code = binding.code
    if member.type in ("method_signature", "property_signature") or code.path.endswith(".d.ts"):
        return code.spelling(member).rstrip(";") + ";"
    kept_words = ("accessibility_modifier", "static", "override_modifier")
    modifiers = "".join(f"{code.spelling(part)} " for part in member.children if part.type in kept_words)
    # A getter has the member's own type, overloads and type parameters included.
    if (
        grammar.is_typed(code)
        or binding.kind != "function"
        or binding.value is not None
        or grammar.has_token(member, "set")
    ):
        getter = f"{modifiers}get {old}() {{ return this.{new}{end} }}"
        setter = (
            f"\n{layout.indent_at(code, member.start_byte)}{modifiers}set {old}(value) {{ this.{new} = value{end} }}"
        )
        is_accessor = grammar.has_token(member, "get") or grammar.has_token(member, "set")
        is_writable = any(grammar.has_token(one, "set") for one in _namesakes(code, member.parent, old))
        return getter + setter if is_writable or not (is_accessor or grammar.has_token(member, "readonly")) else getter
    return f"{modifiers}{old}(...args) {{ return this.{new}(...args){end} }}"


def _local(binding: Binding, alias: str, name: str, notes: list[str], prefix: str = "") -> Edit:
    code, declaration, statement = binding.code, binding.declaration, statement_of(binding.node)
    end, lines = _end(code), list(notes)
    is_type = declaration.type in ("interface_declaration", "type_alias_declaration")
    if code.path.endswith(".d.ts") and not is_type:
        lines.append(f"{prefix or 'declare '}const {alias}: typeof {name}{end}")
    elif not is_type:
        lines.append(f"{prefix}{'var' if scopes.is_script(code) else 'const'} {alias} = {name}{end}")
    if is_type or (grammar.is_typed(code) and (binding.kind == "class" or declaration.type == "enum_declaration")):
        generics = field(declaration, "type_parameters")
        names = ", ".join(code.spelling(field(one, "name")) for one in items(generics))
        lines.append(f"{prefix}type {alias}{code.spelling(generics)} = {name}{f'<{names}>' if names else ''}{end}")
    is_hoisted = declaration.type.endswith("function_declaration") and statement.parent == code.root
    earlier = (code.at(at, at + 1) for at in code.offsets(code.spelling(binding.node)) if at < statement.start_byte)
    if is_hoisted and any(
        node.type == "identifier" and node.parent and node.parent.type != "function_signature" for node in earlier
    ):
        return at_top(code, "\n".join(lines))
    return layout.statement_after(code, statement, ("\n" + layout.indent_at(code, statement.start_byte)).join(lines))


def export_as(bindings: Sequence[Binding], local: str, name: str) -> list[Edit]:
    edits: list[Edit] = []
    last: dict[Code, Node] = {}
    for code, statement in ((binding.code, statement_of(binding.node)) for binding in bindings):
        declaration = field(statement, "declaration")
        if declaration is not None and not grammar.has_token(statement, "default"):
            edits.append(splice(code, statement.start_byte, declaration.start_byte))
            last[code] = statement
    lines = {code: f"export {{ {local} as {name} }}{_end(code)}" for code in last}
    return edits + [layout.statement_after(code, statement, lines[code]) for code, statement in last.items()]


def second_name(binding: Binding, name: str, alias: str) -> Edit:
    return _local(binding, alias, name, [])


def remove_definitions(code: Code, bindings: Sequence[Binding]) -> list[Edit]:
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
            start = layout.with_comments_above(code, statement)
            joins_last = spans and not code.text[spans[-1][1] : start].strip(b" \t\r\n;")
            spans.append((spans.pop()[0] if joins_last else start, statement.end_byte))
    return [*removals(code, listed), *(layout.remove_block(code, *span) for span in spans)]
