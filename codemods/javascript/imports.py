"""Adding, removing and repointing imports and requires, in the file's own style."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods import layout
from codemods.editor import Importable, Want
from codemods.edits import Edit, Piece, insert, replace, splice
from codemods.javascript.specifiers import is_in_es_package, specifier_for
from discover.code import Code, climb, descendants, enclosing, field, items
from discover.javascript import grammar, modules, scopes
from discover.javascript.expressions import IMPORTERS, REQUIRERS
from discover.language import Binding, Occurrence
from discover.resolver import Resolver
from discover.source import Source
from discover.values import DEFAULT, PUBLIC, Symbol

_BLOCKS = ("program", "statement_block", "class_body", "interface_body", "object_type", "object", "switch_case")
_GOES_WHEN_EMPTY = ("named_imports", "import_clause", "export_clause", "object_pattern")
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "import_statement", "export_statement")


class Form(NamedTuple):
    """How a statement brings names in."""

    keyword: str  # import, import type, export, export type, const, let or var
    loader: str = ""  # what stands before the specifier's bracket in a declaration: require, await import


def statement_of(node: Node) -> Node:
    return next((child for child, parent in climb(node) if parent.type in _BLOCKS), node)


def source_string(code: Code, entry: Node) -> Node | None:
    """The specifier of the import, export or require that the entry is part of."""
    holder = (
        entry
        if entry.type == "variable_declarator"
        else enclosing(entry, ("variable_declarator", "import_statement", "export_statement", "formal_parameters"))
    )
    if holder is None or holder.type != "variable_declarator":
        return field(entry, "source") or field(holder, "source")
    call = grammar.unwrapped(field(holder, "value"))
    name = grammar.callee(code, call)
    return (
        grammar.arguments(call)[0]
        if (name in IMPORTERS or REQUIRERS.fullmatch(name)) and grammar.literal(code, grammar.arguments(call)[0])
        else None
    )


def import_entry(binding: Binding) -> Node | None:
    construct, node = binding.declaration, binding.node
    if construct.type in scopes.IMPORTS:
        return node if construct.type == "import_clause" else construct
    if construct.type != "variable_declarator" or source_string(binding.code, construct) is None:
        return None
    return next((child for child, parent in climb(node) if parent.type == "object_pattern"), construct)


def entry_text(found: Occurrence, source: Piece, source_name: str, local: str) -> list[Piece | str] | None:
    code, entry = found.code, found.entry
    assert entry is not None
    before, after = code.text[entry.start_byte : found.start], code.text[found.end : entry.end_byte]
    alias = field(entry, "alias") or (
        field(field(entry, "value"), "left") or field(entry, "value") if entry.type == "pair_pattern" else None
    )
    if entry.type in ("identifier", "variable_declarator", "import_require_clause"):
        return [before, local, after] if source_name == DEFAULT else None
    if entry.type == "shorthand_property_identifier":
        return [source] if local == source_name else [f"{local}: ", source]
    if alias is None:
        link = " as " if entry.type.endswith("specifier") else ": "
        return [before, source, "" if local == source_name else link + local, after]
    between, tail = code.text[found.end : alias.start_byte], code.text[alias.end_byte : entry.end_byte]
    was_redundant = code.bytes_of(alias) == code.text[found.start : found.end]
    if local == source_name and not was_redundant and found.node.type != "string_fragment":
        return [before, source, tail]
    return [before, source, between, code.bytes_of(alias) if local == grammar.key_name(code, alias) else local, tail]


def uses_es_modules(code: Code) -> bool:
    if scopes.has_module_syntax(code) or grammar.is_typed(code):
        return True
    return scopes.is_script(code) and (b"import(" in code.text or is_in_es_package(code))


def _form(code: Code, like: Node | None) -> tuple[Form, Node | None]:
    """The form for a new import, and the statement that it goes after."""
    string = source_string(code, like) if like else None
    if like is None or string is None:
        statements = _top_imports(code)
        if uses_es_modules(code):
            return Form("import"), statements[-1] if statements else None
        keyword = "var" if statements and statements[-1].type == "variable_declaration" else "const"
        return Form(keyword, "require"), statements[-1] if statements else None
    statement = statement_of(like)
    if statement.type in ("import_statement", "export_statement") and enclosing(like, ("variable_declarator",)) is None:
        types_only = grammar.has_token(statement, "type") or grammar.has_token(like, "type")
        return Form(statement.children[0].type + " type" * types_only), statement
    value = field(like if like.type == "variable_declarator" else enclosing(like, ("variable_declarator",)), "value")
    assert value is not None
    keyword = statement.children[0].type
    return Form(
        keyword if keyword in ("var", "let") else "const",
        code.text[value.start_byte : string.start_byte].decode().rstrip("( \t\r\n"),
    ), statement


def _top_imports(code: Code) -> list[Node]:
    found: list[Node] = []
    for statement in items(code.root):
        declarators = (
            items(statement) if statement.type.endswith(("lexical_declaration", "variable_declaration")) else []
        )
        if statement.type == "import_statement" or (declarators and source_string(code, declarators[0])):
            found.append(statement)
        elif found:
            break
    return found


def _list_of(statement: Node) -> list[Node]:
    return [
        node
        for node in descendants(
            statement, stop=("named_imports", "export_clause", "object_pattern", "call_expression", "statement_block")
        )
        if node.type in ("named_imports", "export_clause", "object_pattern")
    ]


def _item(form: Form, want: Want) -> str:
    name = want.what.name or ""
    return name if name == want.local else f"{name}{': ' if form.loader else ' as '}{want.local}"


def _is_listed(form: Form, want: Want) -> bool:
    return want.what.name is not None and (
        want.what.name != DEFAULT or form.keyword.startswith("export") or "import" in form.loader
    )


def _joinable(code: Code, form: Form, anchor: Node | None, module: Symbol, drops: Collection[Node]) -> Node | None:
    siblings = items(anchor.parent) if anchor is not None else []
    for statement in (
        one
        for one in siblings
        if one.type in _DECLARATIONS and (not form.loader or (anchor and one.start_byte <= anchor.start_byte))
    ):
        for listed in _list_of(statement):
            staying = [entry for entry in items(listed) if entry not in drops and entry.type != "rest_pattern"]
            string = source_string(code, staying[-1]) if staying else None
            if string and modules.resolve(code.repository, grammar.literal(code, string) or "", code.path) == module:
                theirs = _form(code, listed)[0]
                if theirs.loader == form.loader and (form.loader or theirs.keyword == form.keyword):
                    return staying[-1]
    return None


def _statements(resolver: Resolver, code: Code, form: Form, model: Node | None, wants: list[Want]) -> list[str]:
    sample = code.spelling(model) if model else code.text[:4000].decode(errors="replace")
    quote = "'" if sample.count("'") > sample.count('"') else '"'
    end = ";" if (sample.endswith(";") if model else ";" in sample) else ""
    pad = "" if re.search(r"^(?:import|export|const|let|var)[\w\s,$]*\{[\w$]", sample) else " "
    like = grammar.literal(code, source_string(code, wants[0].like)) if wants[0].like else None
    specifier = quote + specifier_for(resolver, code, wants[0].what.module, like or "", wants[0].what.name) + quote
    listed = ", ".join(_item(form, want) for want in wants if _is_listed(form, want))
    targets = [f"{{{pad}{listed}{pad}}}"] if listed else []
    targets += [
        one.local if form.loader or one.what.name else f"* as {one.local}" for one in wants if not _is_listed(form, one)
    ]
    source = f"= {form.loader}({specifier})" if form.loader else f"from {specifier}"
    return [f"{form.keyword} {target} {source}{end}" for target in targets]


def import_edits(resolver: Resolver, code: Code, wants: Sequence[Want], drops: Collection[Node]) -> list[Edit]:
    edits: list[Edit] = []
    groups: dict[tuple[Form, Node | None, Symbol], list[Want]] = {}
    seen = set()
    for want in sorted(wants, key=lambda want: (want.like is None, want.like.start_byte if want.like else 0)):
        form, anchor = _form(code, want.like)
        key = (want.what, want.local, form.keyword.startswith("export"), anchor.parent if anchor else code.root)
        if key not in seen:
            seen.add(key)
            if _is_listed(form, want) and (last := _joinable(code, form, anchor, want.what.module, drops)):
                edits.append(layout.item_after(code, last, _item(form, want)))
            else:
                groups.setdefault((form, anchor, want.what.module), []).append(want)
    gone = _with_emptied(drops)
    added: dict[Node | None, list[str]] = {}
    for (form, anchor, _), group in groups.items():
        like = group[0].like
        is_sole = (
            like is not None
            and anchor in gone
            and like in drops
            and len([one for one in drops if statement_of(one) == anchor]) == 1
        )
        if (
            like
            and is_sole
            and like.parent
            and like.parent.type in _GOES_WHEN_EMPTY[::2] + _GOES_WHEN_EMPTY[3:]
            and all(_is_listed(form, one) for one in group)
            and (string := source_string(code, like))
        ):
            gone = {node for node in gone if statement_of(node) != anchor}
            prefix = "type " if grammar.has_token(like, "type") else ""
            specifier = specifier_for(
                resolver, code, group[0].what.module, grammar.literal(code, string) or "", group[0].what.name
            )
            edits += [
                replace(code, like, ", ".join(prefix + _item(form, one) for one in group)),
                splice(code, string.start_byte + 1, string.end_byte - 1, specifier),
            ]
        else:
            added.setdefault(anchor, []).extend(_statements(resolver, code, form, anchor, group))
    for anchor, lines in added.items():
        if anchor is None:
            edits.append(at_top(code, "\n".join(lines)))
        elif anchor in gone:
            gone = {node for node in gone if statement_of(node) != anchor}
            edits.append(replace(code, anchor, ("\n" + layout.indent_at(code, anchor.start_byte)).join(lines)))
        else:
            edits += [layout.statement_after(code, anchor, line) for line in lines]
    return edits + removals(code, gone)


def _with_emptied(drops: Collection[Node]) -> set[Node]:
    """The dropped nodes, with each list and statement that has nothing left."""
    gone = set(drops)
    for node in drops:
        for child, parent in climb(node):
            if parent.type in ("variable_declarator", "import_statement", "export_statement"):
                is_empty = child == items(parent)[0] or child == field(parent, "declaration")
            else:
                is_empty = parent.type in (*_GOES_WHEN_EMPTY, *_DECLARATIONS) and all(
                    one in gone for one in items(parent)
                )
                is_empty = is_empty and not (
                    parent.type == "object_pattern" and parent.parent and parent.parent.type != "variable_declarator"
                )
            if not is_empty:
                break
            gone.add(parent)
    return gone


def removals(code: Code, drops: Collection[Node]) -> list[Edit]:
    gone = _with_emptied(drops)
    edits = []
    for parent in dict.fromkeys(node.parent for node in sorted(gone, key=lambda node: node.start_byte)):
        if parent is not None and parent not in gone and not any(outer in gone for _, outer in climb(parent)):
            if parent.type in _BLOCKS and parent.type != "object":
                edits += [layout.remove_statement(code, node) for node in items(parent) if node in gone]
            else:
                edits += layout.remove_items(code, items(parent), gone)
    return edits


def at_top(code: Code, text: str) -> Edit:
    """Put statements before the first one, but after the shebang, the directives and the imports."""
    if imports := _top_imports(code):
        return layout.statement_after(code, imports[-1], text)
    statements = [one for one in items(code.root) if one.type != "hash_bang_line"]
    directives = [one for one in statements[:2] if re.fullmatch(r"""["']use [\w ]+["'];?""", code.spelling(one))]
    if directives:
        return layout.statement_after(code, directives[-1], text)
    start = layout.with_comments_above(code, statements[0])
    is_header = start == 0 and not code.text.startswith(b"/**")
    start = statements[0].start_byte if is_header else start
    return insert(code, start, text + "\n\n" + layout.indent_at(code, start))


def unused_imports(resolver: Resolver, code: Code, paths: Collection[str]) -> list[tuple[Code, Node]]:
    unused = []
    for head in sorted({re.split(r"[^\w$]", path)[0] for path in paths} - {""}):
        found = resolver.occurrences(code, head)
        for place in dict.fromkeys(one.binds for one in found if one.binds and one.binds.scope != PUBLIC):
            bindings = [one for one in resolver.bindings(place) if one.code is code]
            is_read = any(place in resolver.symbols(one.reads) for one in found) or (
                head == "React" and b"<" in code.text
            )
            if (
                len(bindings) == 1
                and not is_read
                and (entry := import_entry(bindings[0]))
                and statement_of(entry).type != "export_statement"
            ):
                unused.append((code, entry))
    return unused


def parse_import(resolver: Resolver, statement: str) -> list[Want]:
    """A relative specifier is read from the repository's root."""
    code = Code(Source("rule.ts", statement.strip().encode()), resolver.snapshot.repository, grammar.parse)
    wants = []
    for node in descendants(code.root) if not code.root.has_error else ():
        declared = scopes.declared_by(code, node)
        entry = import_entry(Binding(code, node, "import", declared.construct)) if declared else None
        string = source_string(code, entry) if entry else None
        if entry is not None and string is not None:
            module = modules.resolve(code.repository, grammar.literal(code, string) or "", code.path)
            whole = entry.type in ("namespace_import", "variable_declarator", "import_require_clause")
            name = (
                None
                if whole
                else DEFAULT
                if entry.type == "identifier"
                else code.spelling(field(entry, "name") or field(entry, "key") or entry)
            )
            wants.append(Want(Importable(module, name), code.spelling(node)))
    return wants


def module_local(resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
    stem = re.sub(r"/index$", "", modules.without_ending(module.module))
    first, *rest = re.findall(r"[A-Za-z][A-Za-z0-9]*", posixpath.basename(stem)) or ["imported"]
    name = first + "".join(word.capitalize() for word in rest)
    return f"{name}Module" if name in resolver.language.RESERVED else name
