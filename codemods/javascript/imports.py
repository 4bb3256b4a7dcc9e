"""Adding and repointing imports and requires, in the file's own style."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace, splice
from codemods.fix import Edit, ImportRequest
from codemods.javascript.entries import DECLARATIONS, LISTS, source_module, source_string, statement_of
from codemods.javascript.removals import removals, with_emptied
from codemods.javascript.specifiers import is_in_es_package, specifier_for
from discover.javascript import grammar, modules
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.javascript.names import is_name
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, Symbol
from discover.syntax.nodes import descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


class Form(NamedTuple):
    """How a statement brings names in."""

    keyword: str  # import, import type, export, export type, const, let or var
    loader: str = ""  # what stands before the specifier's bracket in a declaration: require, await import


def uses_es_modules(file: ParsedFile) -> bool:
    if has_module_syntax(file) or grammar.is_typed(file):
        return True
    return is_script(file) and (b"import(" in file.text or is_in_es_package(file))


def _form(file: ParsedFile, like: Node | None) -> tuple[Form, Node | None]:
    """The form for a new import, and the statement that it goes after."""
    string = source_string(file, like) if like else None
    if like is None or string is None:
        statements = _top_imports(file)
        if uses_es_modules(file):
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
        file.text[value.start_byte : string.start_byte].decode().rstrip("( \t\r\n"),
    ), statement


def _top_imports(file: ParsedFile) -> list[Node]:
    found: list[Node] = []
    for statement in items(file.root):
        declarators = (
            items(statement) if statement.type.endswith(("lexical_declaration", "variable_declaration")) else []
        )
        if statement.type == "import_statement" or (declarators and source_string(file, declarators[0])):
            found.append(statement)
        elif found:
            break
    return found


def _item(form: Form, request: ImportRequest) -> str:
    name = request.what.name or ""
    return name if name == request.local else f"{name}{': ' if form.loader else ' as '}{request.local}"


def _is_listed(form: Form, request: ImportRequest) -> bool:
    return request.what.name is not None and (
        request.what.name != DEFAULT or form.keyword.startswith("export") or "import" in form.loader
    )


def _joinable(
    file: ParsedFile, form: Form, anchor: Node | None, module: Symbol, drops: Collection[Node]
) -> Node | None:
    """The last entry that stays, in a list that takes names from the module in the same way and early enough."""
    for statement in items(anchor.parent) if anchor else ():
        if (
            anchor is None
            or statement.type not in DECLARATIONS
            or (form.loader and statement.start_byte > anchor.start_byte)
        ):
            continue
        for listed in descendants(statement, stop=(*LISTS, "call_expression", "statement_block")):
            entries = items(listed) if listed.type in LISTS else []
            staying = [entry for entry in entries if entry not in drops and entry.type != "rest_pattern"]
            if staying and source_module(file, staying[-1]) == module:
                theirs = _form(file, listed)[0]
                if theirs.loader == form.loader and (form.loader or theirs.keyword == form.keyword):
                    return staying[-1]
    return None


def _statements(
    resolver: Resolver, file: ParsedFile, form: Form, model: Node | None, requests: list[ImportRequest]
) -> list[str]:
    sample = file.spelling(model) if model else file.text[:4000].decode(errors="replace")
    quote = "'" if sample.count("'") > sample.count('"') else '"'
    end = ";" if (sample.endswith(";") if model else ";" in sample) else ""
    pad = "" if re.search(r"^(?:import|export|const|let|var)[\w\s,$]*\{[\w$]", sample) else " "
    like = grammar.literal(file, source_string(file, requests[0].like)) if requests[0].like else None
    specifier = (
        quote + specifier_for(resolver, file, requests[0].what.module, like or "", requests[0].what.name) + quote
    )
    listed = ", ".join(_item(form, request) for request in requests if _is_listed(form, request))
    targets = [f"{{{pad}{listed}{pad}}}"] if listed else []
    targets += [
        one.local if form.loader or one.what.name else f"* as {one.local}"
        for one in requests
        if not _is_listed(form, one)
    ]
    source = f"= {form.loader}({specifier})" if form.loader else f"from {specifier}"
    return [f"{form.keyword} {target} {source}{end}" for target in targets]


def _repointed(
    resolver: Resolver, file: ParsedFile, form: Form, requests: list[ImportRequest], dropped: list[Node]
) -> list[Edit]:
    """Reuse a statement whose only entry goes, so that its layout and comments stay."""
    like, what = requests[0].like, requests[0].what
    string = source_string(file, like) if like and like.parent and like.parent.type in LISTS else None
    if (
        like is None
        or string is None
        or dropped != [like]
        or not all(_is_listed(form, request) for request in requests)
    ):
        return []
    prefix = "type " if grammar.has_token(like, "type") else ""
    specifier = specifier_for(resolver, file, what.module, grammar.literal(file, string) or "", what.name)
    return [
        replace(file, like, ", ".join(prefix + _item(form, request) for request in requests)),
        splice(file, string.start_byte + 1, string.end_byte - 1, specifier),
    ]


def import_edits(
    resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
) -> list[Edit]:
    edits: list[Edit] = []
    groups: dict[tuple[Form, Node | None, Symbol], list[ImportRequest]] = {}
    seen = set()
    for request in sorted(requests, key=ImportRequest.position):
        form, anchor = _form(file, request.like)
        key = (request.what, request.local, form.keyword.startswith("export"), anchor.parent if anchor else file.root)
        if key in seen:
            continue
        seen.add(key)
        if _is_listed(form, request) and (last := _joinable(file, form, anchor, request.what.module, drops)):
            edits.append(layout.item_after(file, last, _item(form, request)))
        else:
            groups.setdefault((form, anchor, request.what.module), []).append(request)
    emptied = {node for node in with_emptied(drops) if node == statement_of(node)}
    reused: set[Node | None] = set()
    added: dict[Node | None, list[str]] = {}
    for (form, anchor, _), group in groups.items():
        dropped = [node for node in drops if statement_of(node) == anchor] if anchor in emptied - reused else []
        if in_place := _repointed(resolver, file, form, group, dropped):
            reused.add(anchor)
            edits += in_place
        else:
            added.setdefault(anchor, []).extend(_statements(resolver, file, form, anchor, group))
    for anchor, lines in added.items():
        if anchor is None:
            edits.append(at_top(file, "\n".join(lines)))
        elif anchor in emptied - reused:
            reused.add(anchor)
            comments = [file.spelling(node).rstrip() for node in descendants(anchor) if node.type == "comment"]
            gap = "\n" + layout.indent_at(file, anchor.start_byte)
            edits.append(replace(file, anchor, gap.join([*comments, *lines])))
        elif anchor.type.endswith("_declaration") and len(items(anchor)) > 1:  # a later declarator may need it
            edits += [layout.statement_before(file, anchor, line) for line in lines]
        else:
            edits += [layout.statement_after(file, anchor, line) for line in lines]
    return edits + removals(file, [node for node in drops if statement_of(node) not in reused])


def at_top(file: ParsedFile, text: str) -> Edit:
    """Put statements before the first one, but after the shebang, the directives and the imports."""
    if imports := _top_imports(file):
        return layout.statement_after(file, imports[-1], text)
    statements = [one for one in items(file.root) if one.type != "hash_bang_line"]
    directives = [one for one in statements[:2] if re.fullmatch(r"""["']use [\w ]+["'];?""", file.spelling(one))]
    if directives:
        return layout.statement_after(file, directives[-1], text)
    start = layout.with_comments_above(file, statements[0])
    is_header = start == 0 and not file.text.startswith(b"/**")
    start = statements[0].start_byte if is_header else start
    return insert(file, start, text + "\n\n" + layout.indent_at(file, start))


def module_local(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    stem = re.sub(r"/index$", "", modules.without_ending(module.module))
    first, *rest = re.findall(r"[A-Za-z][A-Za-z0-9]*", posixpath.basename(stem)) or ["imported"]
    name = first + "".join(word.capitalize() for word in rest)
    return f"{name}Module" if not is_name(name, as_member=False) else name
