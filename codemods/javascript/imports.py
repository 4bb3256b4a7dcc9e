"""Adding and repointing imports and requires: each joins a list, takes an old statement's place, or gets its own."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace, splice
from codemods.fix import Edit, ImportRequest
from codemods.javascript.entries import DECLARATIONS, LISTS, VARIABLES, source_module, source_string, statement_of
from codemods.javascript.forms import JSDOC, Form, Placement, placement_for, top_imports
from codemods.javascript.linking import needs_type_keyword
from codemods.javascript.removals import removals, with_emptied
from codemods.javascript.statements import entry_for, is_listed, specifier_of, statements_for
from discover.graphs import grouped
from discover.javascript import grammar
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants, items
from discover.syntax.parsed_file import ParsedFile

_DIRECTIVE = regex(r"""["']use [\w ]+["'];?""")


def import_edits(
    resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
) -> list[Edit]:
    edits: list[Edit] = []
    apart: dict[tuple[Placement, Symbol], list[ImportRequest]] = {}
    for request, placement in _placed(resolver, file, requests):
        can_join = is_listed(resolver, file, placement.form, request.what)
        if can_join and (last := list_to_join(file, placement, request.what.module, drops)):
            edits.append(layout.item_after(file, last, entry_for(request, in_pattern=bool(placement.form.loader))))
        else:
            apart.setdefault((placement, request.what.module), []).append(request)

    dropped = grouped((statement_of(entry), entry) for entry in drops)
    vacant = with_emptied(drops).intersection(dropped)  # statements that lose all their entries
    lines: dict[Node | None, list[str]] = {}
    for (placement, _), group in apart.items():
        form, anchor = placement
        if anchor in vacant and (in_place := _repointed(resolver, file, placement, group, dropped[anchor])):
            vacant.remove(anchor)
            del dropped[anchor]
            edits += in_place
        else:
            lines.setdefault(anchor, []).extend(statements_for(resolver, file, form, anchor, group))

    for anchor, added in lines.items():
        if anchor in vacant:
            del dropped[anchor]
            edits.append(_instead_of(file, anchor, added))
        else:
            edits += _beside(file, anchor, added)
    return edits + removals(file, [entry for entries in dropped.values() for entry in entries])


def _placed(
    resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest]
) -> Iterator[tuple[ImportRequest, Placement]]:
    """Of the requests for one name in one block, the first."""
    seen = set()
    for request in sorted(requests, key=ImportRequest.position):
        form, anchor = placement_for(file, request.like, request.what.module)
        if request.what.module.is_outside and form.keyword != "export":
            anchor = _with_packages(file, anchor, is_bound=request.like is not None)
        if needs_type_keyword(resolver, file, request.what, request.like):
            form = _for_types(file, form)
        key = (request.what.imported, request.local, form.keyword == "export", anchor.parent if anchor else file.root)
        if key not in seen:
            seen.add(key)
            yield request, Placement(form, anchor)


def _with_packages(file: ParsedFile, anchor: Node | None, is_bound: bool) -> Node | None:
    """An import that stands in for another leaves its place only for a group that a blank line sets apart."""
    last = _last_of_packages(file)
    if last is None or anchor is None or anchor not in top_imports(file) or anchor.type != last.type:
        return anchor
    is_apart = re.search(rb"\n\s*\n", file.text[last.end_byte : anchor.start_byte]) is not None
    return last if is_apart or not is_bound else anchor


def _last_of_packages(file: ParsedFile) -> Node | None:
    """Packages come before the project's own files. An import for its side effects may have to stay ahead."""
    statements = top_imports(file)
    if any(len(items(statement)) == 1 and statement.type == "import_statement" for statement in statements):
        return None
    modules = ((statement, source_module(file, items(statement)[0])) for statement in reversed(statements))
    return next((statement for statement, module in modules if module and module.is_outside), None)


def _for_types(file: ParsedFile, form: Form) -> Form:
    if grammar.dialect_of(file) == "js" and not form.is_for_types:
        return Form(JSDOC, is_for_types=True)  # plain JavaScript names types only in comments
    return Form("import" if form.loader else form.keyword, is_for_types=True)


def list_to_join(file: ParsedFile, placement: Placement, module: Symbol, drops: Collection[Node]) -> Node | None:
    """The last entry that stays, in a list that takes names from the module in the same way and early enough."""
    form, anchor = placement
    if anchor is None:
        return None
    for statement in items(anchor.parent):
        if form.loader and statement.start_byte > anchor.start_byte:
            break  # unlike an import, a require is not hoisted
        for listed in _lists_in(statement):
            staying = [entry for entry in items(listed) if entry not in drops and entry.type != "rest_pattern"]
            is_of_module = bool(staying) and source_module(file, staying[-1]) == module
            if is_of_module and form.can_join(placement_for(file, listed).form):
                return staying[-1]
    return None


def _lists_in(statement: Node) -> list[Node]:
    if statement.type not in DECLARATIONS:
        return []
    parts = descendants(statement, stop=(*LISTS, "call_expression", "statement_block", "class_body"))
    return [part for part in parts if part.type in LISTS]


def _repointed(
    resolver: Resolver, file: ParsedFile, placement: Placement, requests: list[ImportRequest], dropped: list[Node]
) -> list[Edit]:
    """Reuse a statement whose only entry goes, so that its layout and comments stay."""
    form, like = placement.form, requests[0].like
    if like is None or dropped != [like] or like.parent is None or like.parent.type not in LISTS:
        return []
    string = source_string(file, like)
    is_same_form = form == placement_for(file, like).form
    if string is None or not is_same_form or not all(is_listed(resolver, file, form, new.what) for new in requests):
        return []
    modifier = "type " if grammar.has_token(like, "type") else ""
    entries = ", ".join(modifier + entry_for(request, in_pattern=bool(form.loader)) for request in requests)
    specifier = specifier_of(resolver, file, form, requests[0])
    return [replace(file, like, entries), splice(file, string.start_byte + 1, string.end_byte - 1, specifier)]


def _instead_of(file: ParsedFile, statement: Node, lines: list[str]) -> Edit:
    comments = [file.spelling(node).rstrip() for node in descendants(statement) if node.type == "comment"]
    gap = "\n" + layout.indent_at(file, statement.start_byte)
    return replace(file, statement, gap.join([*comments, *lines]))


def _beside(file: ParsedFile, anchor: Node | None, lines: list[str]) -> list[Edit]:
    if anchor is None:
        return [at_top(file, "\n".join(lines))]
    if anchor.type in VARIABLES and len(items(anchor)) > 1:  # `const a = require("a"), b = a.old()`
        return [layout.statement_before(file, anchor, line) for line in lines]
    return [layout.statement_after(file, anchor, line) for line in lines]


def at_top(file: ParsedFile, text: str) -> Edit:
    """Put statements before the first one, but after the shebang, the directives and the imports."""
    statements = [statement for statement in items(file.root) if statement.type != "hash_bang_line"]
    directives = [statement for statement in statements[:2] if _DIRECTIVE.fullmatch(file.spelling(statement))]
    if preamble := top_imports(file) or directives:
        return layout.statement_after(file, preamble[-1], text)
    if not statements:
        return insert(file, len(file.text), text + "\n")
    start = layout.with_comments_above(file, statements[0])
    if start == 0 and not file.text.startswith(b"/**"):  # a comment at the very top is the file's header
        start = statements[0].start_byte
    return insert(file, start, text + "\n\n" + layout.indent_at(file, start))
