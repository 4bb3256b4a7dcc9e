"""Adding many imports at once, each to its section of a file that may have none yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert
from codemods.fix import Edit
from codemods.python.imports import (
    SECTIONS,
    Entry,
    add_lines,
    join,
    joinable,
    lines_of,
    section_for,
    section_of,
    top_imports,
)
from discover.graphs import grouped
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def own_paragraphs(
    file: ParsedFile, model: ParsedFile, entries: Sequence[tuple[Symbol, Entry]], blocks: Sequence[str] = ()
) -> list[Edit]:
    """Add entries of these modules, and a paragraph for each section that the file lacks. `blocks` come last."""
    edits, top = [], top_imports(file)
    apart: dict[_Rank, list[Entry]] = {}
    for module, entry in dict.fromkeys(entries):
        if last := entry.source and joinable(file, None, entry.source, ()):
            edits.append(join(file, last, entry.text))
        else:
            apart.setdefault(_Rank(SECTIONS.index(section_for(module)), bool(entry.source)), []).append(entry)
    texts = [(rank, "\n".join(lines_of(apart[rank], file, model))) for rank in sorted(apart)]
    texts += [(_Rank(len(SECTIONS), is_from=False), "\n\n".join(blocks))] if blocks else []
    if not top:
        sections = grouped((rank.section, text) for rank, text in texts).values()
        return add_lines(file, None, ["\n\n".join(map("\n".join, sections))], ()) if texts else []
    ranks = {statement: _rank_of(file, statement) for statement in top}
    return edits + [_among(file, ranks, rank, text, [other for other, _ in texts]) for rank, text in texts]


class _Rank(NamedTuple):
    section: int
    is_from: bool  # `import a` goes ahead of its section's `from` imports


def _rank_of(file: ParsedFile, statement: Node) -> _Rank:
    return _Rank(SECTIONS.index(section_of(file, statement) or "future"), statement.type != "import_statement")


def _among(file: ParsedFile, ranks: dict[Node, _Rank], rank: _Rank, text: str, added: list[_Rank]) -> Edit:
    """The ranks that are added at one place come in order, and those of one section share a paragraph."""
    own = [statement for statement in ranks if ranks[statement].section == rank.section]
    earlier = [statement for statement in own or ranks if ranks[statement] <= rank]
    shares = bool(own) or rank._replace(is_from=not rank.is_from) in added
    if earlier:
        return layout.statement_after(file, earlier[-1], text, blank_lines=0 if own or (shares and rank.is_from) else 1)
    first = next(iter(own or ranks))
    start = layout.with_comments_above(file, first)
    is_header = file.text.count(b"\n", 0, start) < 2
    return insert(file, first.start_byte if is_header else start, text, "\n" if shares and not rank.is_from else "\n\n")
