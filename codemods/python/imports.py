"""Adding and dropping entries of a file's imports, in the file's own style."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace
from codemods.fix import Edit, ImportRequest
from codemods.python.entries import entries_of, is_re_export
from codemods.python.removals import remove_statements
from codemods.python.specifiers import dotted, is_plain_import, spelled, spelled_like
from discover.graphs import grouped
from discover.python import folders, grammar, modules
from discover.python.imports import imported_module
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


class Entry(NamedTuple):
    source: str  # the module after `from`; empty in a plain `import`
    text: str


SECTIONS = ("future", "standard", "installed", "own")
# New entries that join no statement, by the statement that they go after. None is the end of the top imports.
_Added: TypeAlias = dict[Node | None, list[Entry]]


def import_edits(
    resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
) -> list[Edit]:
    edits, added = _placed(file, requests, drops)
    emptied = []
    for holder, dropped in grouped((entry.parent, entry) for entry in drops).items():
        if holder.type in ("module", "block"):  # whole statements, such as `__all__.append("old")`
            emptied += dropped
        elif holder.type not in grammar.IMPORTS:
            edits += layout.remove_items(file, items(holder), drops)
        elif any(entry not in drops for entry in entries_of(holder)):
            edits += layout.remove_items(file, entries_of(holder), drops)
        elif holder in added:
            edits += _replace_statement(file, holder, added.pop(holder))
        else:
            emptied.append(holder)
    # Where an import leaves its group empty, the blank line goes too.
    alone = [group[0] for group in _groups(file) if len(group) == 1 and group[0] in emptied and None not in added]
    alone = [statement for statement in alone if layout.is_paragraph(file, statement)][:1]
    edits += (layout.remove_block(file, *statement.byte_range) for statement in alone)
    edits += remove_statements(file, [statement for statement in emptied if statement not in alone])
    return edits + [
        edit for anchor, new in added.items() for edit in add_lines(file, anchor, lines_of(new, file), emptied)
    ]


def _placed(file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]) -> tuple[list[Edit], _Added]:
    """Edits for the requests that join a statement, and the others."""
    edits = []
    added: _Added = {}
    anchors: dict[tuple[str, Node | None], Node | None] = {}  # one new `from` statement a module and block
    opening: dict[Node, list[Entry]] = {}  # new groups, by the statement that they go before
    seen = set()
    for request in sorted(requests, key=ImportRequest.position):
        entry = entry_for(file, request)
        anchor = request.like.parent if request.like else _after_search_path(file, request)
        block = anchor.parent if anchor else file.root
        if (entry, block) in seen or _is_there(file, entry, anchor, drops):
            continue
        seen.add((entry, block))
        if anchor and _leaves_comment(anchor, drops):
            added.setdefault(anchor, []).append(entry)
            continue
        if last := entry.source and joinable(file, anchor, entry.source, drops):
            edits.append(join(file, last, entry.text))
            continue
        is_free = anchor is None or (anchor in top_imports(file) and not set(entries_of(anchor)).issubset(drops))
        if is_free and (later := _first_of_later_section(file, request.what.module, drops)):
            opening.setdefault(later, []).append(entry)
            continue
        anchor = _in_own_group(file, anchor, request.what.module, drops)
        if not entry.source:
            added.setdefault(anchor, []).append(entry)
        else:
            added.setdefault(anchors.setdefault((entry.source, block), anchor), []).append(entry)
    edits += (
        insert(file, _start_with_comments(later), "\n".join(lines_of(new, file)), "\n\n")
        for later, new in opening.items()
    )
    return edits, added


def _leaves_comment(statement: Node, drops: Collection[Node]) -> bool:
    """The import that takes its place keeps the comment beside it."""
    comment = statement.next_sibling
    is_beside = comment is not None and comment.type == "comment" and comment.start_point.row == statement.end_point.row
    return is_beside and _is_import(statement) and set(entries_of(statement)).issubset(drops)


def _is_there(file: ParsedFile, entry: Entry, anchor: Node | None, drops: Collection[Node]) -> bool:
    """Whether the imports at the top, where this one would go too, have the same `import a.b` already."""
    top = top_imports(file)
    if entry.source or (anchor is not None and anchor not in top):
        return False
    staying = (own for statement in top for own in entries_of(statement) if own not in drops)
    return any(is_plain_import(own) and file.spelling(own) == entry.text for own in staying)


def _after_search_path(file: ParsedFile, request: ImportRequest) -> Node | None:
    """A script that first extends `sys.path` cannot import the repository's modules any earlier."""
    if not request.what.module.is_editable:
        return None
    statements = dropwhile(lambda statement: not file.spelling(statement).startswith("sys.path"), items(file.root))
    imports = list(takewhile(_is_import, dropwhile(lambda statement: not _is_import(statement), statements)))
    return imports[-1] if imports else None


def entry_for(file: ParsedFile, request: ImportRequest) -> Entry:
    module = spelled(file, request.what.module, request.like)
    if request.like is None and request.what.spelled:
        module = spelled_like(file, request.what.module, request.what.spelled)
    if request.what.name is not None:
        return _from_entry(file, request, module, request.what.name)
    if request.local == module:
        return Entry("", module)
    # `from . import x` cannot name the package itself.
    package, dot, name = (module if module.strip(".") else dotted(file.project, request.what.module)).rpartition(".")
    if not dot or (is_plain_import(request.like) and request.local != name):
        return Entry("", f"{module} as {request.local}")
    return _from_entry(file, request, package if package.strip(".") else package + dot, name)


def _from_entry(file: ParsedFile, request: ImportRequest, source: str, name: str) -> Entry:
    needs_alias = request.local != name or is_re_export(file, request.like)
    return Entry(source, f"{name} as {request.local}" if needs_alias else name)


def has_one_name_a_line(file: ParsedFile) -> bool:
    """isort's `force_single_line`: some module is named twice, and no statement takes two names."""
    statements = [statement for statement in top_imports(file) if statement.type == "import_from_statement"]
    sources = [file.spelling(field(statement, "module_name")) for statement in statements]
    return len(set(sources)) < len(sources) and all(len(entries_of(statement)) == 1 for statement in statements)


def lines_of(entries: list[Entry], *models: ParsedFile) -> list[str]:
    if any(map(has_one_name_a_line, models)):
        ordered = sorted(entries, key=lambda entry: bool(entry.source))
        return [f"from {source} import {text}" if source else f"import {text}" for source, text in ordered]
    by_source = grouped((entry.source, entry.text) for entry in entries)
    plain = [f"import {text}" for text in by_source.pop("", ())]
    return plain + [f"from {source} import {', '.join(texts)}" for source, texts in by_source.items()]


def _is_import(statement: Node) -> bool:
    return statement.type in grammar.IMPORTS


def top_imports(file: ParsedFile) -> list[Node]:
    """The imports that a module begins with, after its docstring and the like."""
    statements = dropwhile(lambda statement: statement.type == "expression_statement", items(file.root))
    return list(takewhile(_is_import, statements))


def _in_own_group(file: ParsedFile, anchor: Node | None, module: Symbol, drops: Collection[Node]) -> Node | None:
    """The statement to go after: the anchor, unless the file has a group for the module and the anchor is elsewhere."""
    if anchor is not None and anchor not in top_imports(file):
        return anchor
    section = section_for(module)
    groups = [group for group in _groups(file) if all(section_of(file, member) == section for member in group)]
    staying = [member for group in groups for member in group if not set(entries_of(member)).issubset(drops)]
    if not staying or any(anchor in group for group in groups):
        return anchor
    return staying[-1]


def _first_of_later_section(file: ParsedFile, module: Symbol, drops: Collection[Node]) -> Node | None:
    """Where the module's group would begin, in a file whose imports are in order and have none of its section."""
    staying = [statement for statement in top_imports(file) if not set(entries_of(statement)).issubset(drops)]
    ranked = [(SECTIONS.index(section), statement) for statement in staying if (section := section_of(file, statement))]
    ranks, own = [rank for rank, _ in ranked], SECTIONS.index(section_for(module))
    later = next((statement for rank, statement in ranked if rank > own), None)
    if own in ranks or ranks != sorted(ranks) or not any(later == group[0] for group in _groups(file)):
        return None
    return later


def _groups(file: ParsedFile) -> list[list[Node]]:
    """The top imports, split at blank lines."""
    groups: list[list[Node]] = []
    for statement in top_imports(file):
        if not groups or re.search(rb"\n\s*\n", file.text[groups[-1][-1].end_byte : statement.start_byte]):
            groups.append([])
        groups[-1].append(statement)
    return groups


def section_of(file: ParsedFile, statement: Node) -> str | None:
    if statement.type == "import_from_statement":
        return section_for(imported_module(file, statement))
    if statement.type == "import_statement":
        return section_for(modules.resolve(file.project, file.spelling(entries_of(statement)[0]).split()[0], file.path))
    return None


def section_for(module: Symbol | None) -> str:
    if module is None or module.is_editable:
        return "own"
    if module.is_global:
        return "standard"
    if module.module == "__future__":
        return "future"
    return "standard" if module.module.partition(".")[0] in sys.stdlib_module_names else "installed"


def joinable(file: ParsedFile, anchor: Node | None, source: str, drops: Collection[Node]) -> Node | None:
    """The last entry that stays, of a `from` import of the same module that runs early enough."""
    module = modules.resolve(file.project, source, file.path)
    if f"{folders.stem_of(module.module)}.py" in file.project.moves:
        return None  # a module has just moved into a package of its name, and those imports are going to follow it
    for statement in top_imports(file) if anchor is None else _up_to_group_of(anchor):
        staying = [entry for entry in entries_of(statement) if entry not in drops]
        if staying and statement.type == "import_from_statement" and imported_module(file, statement) == module:
            return staying[-1]
    return None


def _up_to_group_of(anchor: Node) -> list[Node]:
    """The statements of its block, as far as the last of the imports that follow it."""
    siblings = items(anchor.parent)
    after = siblings.index(anchor) + 1
    return [*siblings[:after], *takewhile(_is_import, siblings[after:])]


def join(file: ParsedFile, last: Node, text: str) -> Edit:
    statement = grammar.parent_of(last)
    if has_one_name_a_line(file):
        source = file.spelling(field(statement, "module_name"))
        return layout.statement_after(file, statement, f"from {source} import {text}")
    is_bracketed = statement.children[-1].type == ")"
    return layout.item_after(file, last, text) if is_bracketed else insert(file, last.end_byte, ", ", text)


def _replace_statement(file: ParsedFile, statement: Node, entries: list[Entry]) -> list[Edit]:
    source, sources = field(statement, "module_name"), {entry.source for entry in entries}
    if source and sources == {entries[0].source} - {""} and len(entries_of(statement)) == 1:
        texts = ", ".join(entry.text for entry in entries)  # brackets and comments stay as they are
        return [replace(file, source, entries[0].source), replace(file, entries_of(statement)[0], texts)]
    gap = "\n" + layout.indent_at(file, statement.start_byte) if layout.starts_line(file, statement) else "; "
    comments = [file.spelling(node).rstrip() for node in statement.children if node.type == "comment"]
    return [replace(file, statement, gap.join([*comments, *lines_of(entries, file)]))]


def add_lines(file: ParsedFile, anchor: Node | None, lines: list[str], removed: Collection[Node]) -> list[Edit]:
    staying = (statement for statement in reversed(top_imports(file)) if statement not in removed)
    if anchor := anchor or next(staying, None):
        return [layout.statement_after(file, anchor, line) for line in lines]
    if not items(file.root):
        return [insert(file, len(file.text), "\n".join(lines), "\n")]
    first = items(file.root)[0]
    if first.type == "expression_statement" and items(first)[0].type == "string":
        return [layout.statement_after(file, first, "\n".join(lines), blank_lines=1)]
    return [insert(file, _start_with_comments(first), "\n".join(lines) + "\n" * (1 + _blank_lines_before(first)))]


def _start_with_comments(first: Node) -> int:
    """A comment right above the first statement belongs to it, but the first two lines are the file's own."""
    while (above := first.prev_sibling) and 1 < above.start_point.row == first.start_point.row - 1:
        first = above
    return first.start_byte


def _blank_lines_before(statement: Node) -> int:
    if _is_import(statement):
        return 0
    return 2 if statement.type.endswith("definition") else 1
