"""The imports and exports that the two modules need after a move."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace, splice
from codemods.fix import Edit, Fix, ImportRequest, editing
from codemods.javascript.entries import (
    LISTS,
    VARIABLES,
    declarator_of,
    import_entry,
    imported_name,
    source_module,
    source_string,
    statement_of,
)
from codemods.javascript.forms import Form, Placement, placement_for, top_imports
from codemods.javascript.imports import at_top, list_to_join
from codemods.javascript.linking import binds_type, can_say_type, is_type_only, says_type
from codemods.javascript.moving import typedefs
from codemods.javascript.moving.files import whole_export
from codemods.javascript.moving.lifting import directives, is_es_module, respelled
from codemods.javascript.specifiers import specifier_for
from codemods.javascript.statements import Style, entry_for, style_of
from codemods.moving import Need
from discover.graphs import grouped, unique
from discover.javascript import grammar
from discover.javascript.imports import manner_at
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.javascript.resolution.paths import DECLARATION_FILES
from discover.javascript.resolution.tsconfig import config_of
from discover.model.bindings import Binding, Import
from discover.model.expressions import Manner
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


def can_copy(bindings: Sequence[Binding]) -> bool:
    file, entry = bindings[0].file, import_entry(bindings[0])
    is_at_top = entry is not None and statement_of(entry).parent == file.root
    return len(bindings) == 1 and is_at_top and entry is not None and source_string(file, entry) is not None


def can_repeat_choice(bindings: Sequence[Binding], destination: ParsedFile) -> bool:
    return False


def is_for_types(binding: Binding) -> bool:
    return binds_type(binding) or (binding.kind is Kind.IMPORT and says_type(binding.declaration))


def is_unevaluated(reader: Occurrence) -> bool:
    return False  # the compiler drops an import that only types need


def may_be_unset(bindings: Sequence[Binding]) -> bool:
    """`declare const __DEV__` describes a global, and its module has nothing to export."""
    values = (own for own in bindings if own.kind is not Kind.TYPE and not own.file.path.endswith(DECLARATION_FILES))
    return any(statement_of(own.node).type == "ambient_declaration" for own in values)


def is_own_logger(binding: Binding) -> bool:
    return False


def binds_late(file: ParsedFile) -> bool:
    return has_module_syntax(file)


def star_entry(file: ParsedFile, star: Import) -> Node | None:
    statement = statement_of(file.at(*star.span))
    return statement if statement.type == "export_statement" else None


def tidied(file: ParsedFile, earlier: ParsedFile) -> Fix:
    return editing(*layout.without_left_gaps(file, earlier, lambda node: 1))


def _style(*files: ParsedFile) -> Style:
    models = ((file, statement) for file in files for statement in top_imports(file)[:1])
    file, model = next(models, (files[-1], None))
    if model is None:  # apostrophes and semicolons in comments say nothing
        code = re.sub(rb"(?s)/\*.*?\*/|//[^\n]*", b"", file.text)
        quote = "'" if code.count(b"'") > code.count(b'"') else '"'
        return Style(quote, end=";" if re.search(rb"(?m);\r?$", code) else "", padding=" ")
    return style_of(file, model)


# Imports


def import_edits(resolver: Resolver, file: ParsedFile, needs: Sequence[Need], source: ParsedFile) -> list[Edit]:
    if not needs and is_script(file) and (grammar.is_typed(file) or items(file.root)) and has_module_syntax(source):
        return [_at_end(file, [f"export {{}}{_style(source).end}"])]  # or else its names would be global
    edits: list[Edit] = []
    apart: list[Need] = []
    for need in needs:
        if need.bindings and all(own.node.type == "comment" for own in need.bindings):
            continue  # a comment brings it in, below
        if joined := _joined(resolver, file, need, source):
            edits.append(joined)
        else:
            apart.append(need)
    style = _style(file, source)
    copies = grouped((_holder(need.bindings[0]), need) for need in apart if need.is_copy)
    lines = [_copied(file, holder, own) for holder, own in copies.items()]
    others = grouped((_form(resolver, file, need, source), need) for need in apart if not need.is_copy)
    forwards = {form: others.pop(form) for form in list(others) if form.keyword == "export"}
    lines += (line for form, own in others.items() for line in _written(resolver, file, form, own, style, source))
    lines += typedefs.lacking(file, source, style.quote)
    if lines:
        is_below_directive = bool(directives(file)) and not top_imports(file)
        edits.append(at_top(file, "\n".join(["", *lines] if is_below_directive else lines)))
    for form, own in forwards.items():
        edits.append(_at_end(file, _written(resolver, file, form, own, style, source)))
    return edits


def _holder(binding: Binding) -> Node:
    entry = import_entry(binding) or binding.node
    return declarator_of(entry) or statement_of(entry)


def _form(resolver: Resolver, file: ParsedFile, need: Need, source: ParsedFile) -> Form:
    if not is_es_module(file, source):
        keyword = "const" if re.search(rb"\b(?:const|let|class)\b", source.text) else "var"
        return Form("export" if need.is_forward else keyword, Manner.REQUIRE, "require")
    is_for_types = is_type_only(resolver, need.what.imported) and can_say_type(file)
    return Form("export" if need.is_forward else "import", is_for_types=is_for_types)


def _joined(resolver: Resolver, file: ParsedFile, need: Need, source: ParsedFile) -> Edit | None:
    """Into a list that the file takes from the same module."""
    what, form = need.what, _form(resolver, file, need, source)
    if need.is_copy:
        entry = import_entry(need.bindings[0])
        module = source_module(source, entry) if entry and entry.parent and entry.parent.type in LISTS else None
        if entry is None or module is None or entry.type == "object_assignment_pattern":
            return None
        what, form = what._replace(module=module, name=imported_name(source, entry)), placement_for(source, entry).form
    last = list_to_join(file, Placement(form, next(reversed(top_imports(file)), None)), what.module, ())
    if last is None or need.is_forward:
        return None
    return layout.item_after(file, last, entry_for(ImportRequest(what, need.local), in_pattern=bool(form.loader)))


def _copied(file: ParsedFile, holder: Node, needs: list[Need]) -> str:
    """The old module's statement, with only these entries, and its path as this file has to spell it."""
    source = needs[0].bindings[0].file
    entries = {entry: need for need in needs if (entry := import_entry(need.bindings[0]))}
    string, statement = source_string(source, next(iter(entries))), statement_of(holder)
    assert string is not None
    style, in_pattern = style_of(source, statement), holder.type == "variable_declarator"
    listed = [_entry(source, entry, need, in_pattern) for entry, need in entries.items() if _is_listed(entry)]
    whole = [
        f"* as {need.local}" if entry.type == "namespace_import" else need.local
        for entry, need in entries.items()
        if not _is_listed(entry)
    ]
    clause = ", ".join([*whole, *([style.braced(listed)] if listed else [])])
    manner = manner_at(source, string.start_byte + 1)
    specifier = style.quote + respelled(source, file, grammar.literal(source, string) or "", manner) + style.quote
    rest = specifier + source.text[string.end_byte : holder.end_byte].decode()
    if value := field(holder, "value"):
        loader = source.text[value.start_byte : string.start_byte].decode()
        return f"{statement.children[0].type} {clause} = {loader}{rest}{style.end}"
    head = "import type" if grammar.has_token(statement, "type") else "import"
    is_required = any(entry.type == "import_require_clause" for entry in entries)
    return f"{head} {clause} {'= require(' if is_required else 'from '}{rest}"


def _is_listed(entry: Node) -> bool:
    return entry.parent is not None and entry.parent.type in LISTS


def _entry(source: ParsedFile, entry: Node, need: Need, in_pattern: bool) -> str:
    if need.local == need.what.name:
        return source.spelling(entry)
    request = ImportRequest(need.what._replace(name=imported_name(source, entry)), need.local)
    return ("type " if grammar.has_token(entry, "type") else "") + entry_for(request, in_pattern)


def _written(
    resolver: Resolver, file: ParsedFile, form: Form, needs: list[Need], style: Style, source: ParsedFile
) -> list[str]:
    """The needs are all of the other one of the two modules."""
    likes = (
        grammar.literal(own, source_string(own, _first_entry(node)))
        for own in (file, source)
        for node in top_imports(own)
    )
    like = next((text for text in likes if text and text.startswith(".")), "")
    specifier = specifier_for(resolver, file, needs[0].what, form.manner, like) or needs[0].what.module.module
    quoted = style.quote + specifier + style.quote
    if form.loader and form.keyword == "export":
        keys = ["" if need.local == resolver.default else f".{need.local}" for need in needs]
        return [f"module.exports{key} = require({quoted}).{needs[0].what.name}{style.end}" for key in keys]
    entries = style.braced([entry_for(ImportRequest(need.what, need.local), bool(form.loader)) for need in needs])
    return [f"{form.head} {entries} {f'= require({quoted})' if form.loader else f'from {quoted}'}{style.end}"]


def _first_entry(statement: Node) -> Node:
    return items(statement)[0] if statement.type in VARIABLES else statement


def _at_end(file: ParsedFile, lines: Sequence[str]) -> Edit:
    end = len(file.text.rstrip())
    return splice(file, end, len(file.text), "\n\n" if end else "", "\n".join(lines), "\n")


# Exports


def export_edits(resolver: Resolver, file: ParsedFile, names: Sequence[str], source: ParsedFile) -> list[Edit]:
    names = [name for name in names if not _exports(resolver, file, name)]
    if not names:
        return []
    style = _style(file, source)
    if not is_es_module(file, source):
        return _in_commonjs(file, names, style, source)
    declaring = {name: list(_declarations(resolver, file, name)) for name in names}
    edits = [insert(file, node.start_byte, "export ") for name in names for node in unique(declaring[name])]
    listed = [name for name in names if not declaring[name]]
    return [*edits, _at_end(file, [f"export {style.braced(listed)}{style.end}"])] if listed else edits


def unexported(export: Binding) -> Fix:
    file, statement = export.file, statement_of(export.node)
    if (config := config_of(file.project, file.path)) and any(map(config.value, ("declaration", "composite"))):
        return Fix()  # another module's declarations may have to name it
    if declaration := field(statement, "declaration"):
        return editing(splice(file, statement.start_byte, declaration.start_byte, ""))
    if export.declaration.type == "assignment_expression":
        return editing(layout.remove_block(file, *statement.byte_range))
    return Fix(drops=((file, export.declaration),))


def _exports(resolver: Resolver, file: ParsedFile, name: str) -> bool:
    return any(binding.file is file for binding in resolver.bindings(file.module.child(name)))


def _declarations(resolver: Resolver, file: ParsedFile, name: str) -> Iterator[Node]:
    """The statements that can take the word `export`; none unless all of the name's can."""
    bindings = resolver.bindings(file.module.child(name).as_private())
    declared = [own for own in bindings if own.file is file and own.declaration.type != "assignment_expression"]
    statements = [statement_of(binding.node) for binding in declared]
    if all(statement.parent == file.root and _can_say_export(file, statement) for statement in statements):
        yield from statements


def _can_say_export(file: ParsedFile, statement: Node) -> bool:
    if statement.type in VARIABLES:
        return len(items(statement)) == 1 and items(items(statement)[0])[0].type == "identifier"
    return statement.type.endswith(("declaration", "signature")) and not file.spelling(statement).startswith("@")


def _in_commonjs(file: ParsedFile, names: Sequence[str], style: Style, source: ParsedFile) -> list[Edit]:
    whole = next(filter(None, (whole_export(file, statement) for statement in reversed(items(file.root)))), None)
    has_shorthands = any(re.search(rb"\b(?:const|let|class)\b|=>", own.text) for own in (file, source))
    entries = [name if has_shorthands else f"{name}: {name}" for name in names]
    if whole is None and not re.search(rb"\bexports\b", file.text):
        return [_at_end(file, [f"module.exports = {style.braced(entries)}{style.end}"])]
    if whole is None or whole.type != "object":
        owner = "module.exports" if b"module.exports" in file.text else "exports"
        return [_at_end(file, [f"{owner}.{name} = {name}{style.end}" for name in names])]
    if items(whole):
        return [layout.item_after(file, items(whole)[-1], entry) for entry in entries]
    return [replace(file, whole, style.braced(entries))]
