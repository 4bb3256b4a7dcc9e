"""Adding and repointing imports and requires, in the file's own style."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods import layout
from codemods.editor import Want
from codemods.edits import Edit, insert, replace, splice
from codemods.javascript.entries import DECLARATIONS, LISTS, source_module, source_string, statement_of
from codemods.javascript.removals import removals, with_emptied
from codemods.javascript.specifiers import is_in_es_package, specifier_for
from discover.code import Code, descendants, enclosing, field, items
from discover.javascript import grammar, modules, scopes
from discover.resolver import Resolver
from discover.values import DEFAULT, Symbol


class Form(NamedTuple):
    """How a statement brings names in."""

    keyword: str  # import, import type, export, export type, const, let or var
    loader: str = ""  # what stands before the specifier's bracket in a declaration: require, await import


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


def _item(form: Form, want: Want) -> str:
    name = want.what.name or ""
    return name if name == want.local else f"{name}{': ' if form.loader else ' as '}{want.local}"


def _is_listed(form: Form, want: Want) -> bool:
    return want.what.name is not None and (
        want.what.name != DEFAULT or form.keyword.startswith("export") or "import" in form.loader
    )


def _joinable(code: Code, form: Form, anchor: Node | None, module: Symbol, drops: Collection[Node]) -> Node | None:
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
            if staying and source_module(code, staying[-1]) == module:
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


def _repointed(resolver: Resolver, code: Code, form: Form, wants: list[Want], dropped: list[Node]) -> list[Edit]:
    """Reuse a statement whose only entry goes, so that its layout and comments stay."""
    like, what = wants[0].like, wants[0].what
    string = source_string(code, like) if like and like.parent and like.parent.type in LISTS else None
    if like is None or string is None or dropped != [like] or not all(_is_listed(form, want) for want in wants):
        return []
    prefix = "type " if grammar.has_token(like, "type") else ""
    specifier = specifier_for(resolver, code, what.module, grammar.literal(code, string) or "", what.name)
    return [
        replace(code, like, ", ".join(prefix + _item(form, want) for want in wants)),
        splice(code, string.start_byte + 1, string.end_byte - 1, specifier),
    ]


def import_edits(resolver: Resolver, code: Code, wants: Sequence[Want], drops: Collection[Node]) -> list[Edit]:
    edits: list[Edit] = []
    groups: dict[tuple[Form, Node | None, Symbol], list[Want]] = {}
    seen = set()
    for want in sorted(wants, key=Want.position):
        form, anchor = _form(code, want.like)
        key = (want.what, want.local, form.keyword.startswith("export"), anchor.parent if anchor else code.root)
        if key in seen:
            continue
        seen.add(key)
        if _is_listed(form, want) and (last := _joinable(code, form, anchor, want.what.module, drops)):
            edits.append(layout.item_after(code, last, _item(form, want)))
        else:
            groups.setdefault((form, anchor, want.what.module), []).append(want)
    emptied = {node for node in with_emptied(drops) if node == statement_of(node)}
    reused: set[Node | None] = set()
    added: dict[Node | None, list[str]] = {}
    for (form, anchor, _), group in groups.items():
        dropped = [node for node in drops if statement_of(node) == anchor] if anchor in emptied - reused else []
        if in_place := _repointed(resolver, code, form, group, dropped):
            reused.add(anchor)
            edits += in_place
        else:
            added.setdefault(anchor, []).extend(_statements(resolver, code, form, anchor, group))
    for anchor, lines in added.items():
        if anchor is None:
            edits.append(at_top(code, "\n".join(lines)))
        elif anchor in emptied - reused:
            reused.add(anchor)
            comments = [code.spelling(node).rstrip() for node in descendants(anchor) if node.type == "comment"]
            gap = "\n" + layout.indent_at(code, anchor.start_byte)
            edits.append(replace(code, anchor, gap.join([*comments, *lines])))
        elif anchor.type.endswith("_declaration") and len(items(anchor)) > 1:  # a later declarator may need it
            edits += [layout.statement_before(code, anchor, line) for line in lines]
        else:
            edits += [layout.statement_after(code, anchor, line) for line in lines]
    return edits + removals(code, [node for node in drops if statement_of(node) not in reused])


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


def module_local(resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
    stem = re.sub(r"/index$", "", modules.without_ending(module.module))
    first, *rest = re.findall(r"[A-Za-z][A-Za-z0-9]*", posixpath.basename(stem)) or ["imported"]
    name = first + "".join(word.capitalize() for word in rest)
    return f"{name}Module" if name in resolver.language.RESERVED else name
