"""Units: the functions and top-level statements that hold uses which no rule could rewrite."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from codemods.analysis import Analysis
from codemods.gate.reading import reading_for
from codemods.resolved import ResolvedRule
from codemods.sites import Site
from discover.languages import language_of
from discover.model.occurrences import Occurrence, Role
from discover.symbols import Symbol
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import Form, ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node

# An outer function shows more of what is in scope, but all of it has to be written out again.
COMFORTABLE_LINES = 120


class Use(NamedTuple):
    """Something in a unit that has to change: a use of OLD, or a call of a function that has become async."""

    found: Occurrence
    site: Site
    move: ResolvedRule | None = None
    awaits: Symbol | None = None

    @property
    def language(self) -> str:
        return language_of(self.found.file.source) or ""


class Unit(NamedTuple):
    language: str
    file: ParsedFile
    node: Node
    uses: tuple[Use, ...]

    @property
    def place(self) -> tuple[str, int]:
        return self.file.path, self.file.file_span(self.node.start_byte, self.node.end_byte)[0]

    @property
    def indent(self) -> str:
        """What its first line is indented by."""
        text, start = self.file.text, self.node.start_byte
        line = text[max(text.rfind(b"\n", 0, start), text.rfind(b"\r", 0, start)) + 1 : start]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    @property
    def text(self) -> str:
        return self.indent + with_plain_line_ends(self.file.spelling(self.node))

    @property
    def moves(self) -> list[ResolvedRule]:
        return list({id(use.move): use.move for use in self.uses if use.move}.values())

    @property
    def awaits(self) -> tuple[Symbol, ...]:
        return tuple(sorted({use.awaits for use in self.uses if use.awaits}))


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_uses(analysis: Analysis) -> list[tuple[str, Use]]:
    """Each use that is tagged refactor and still there, with its language."""
    return [
        (batch.language, Use(finding.occurrence, site, batch.rule))
        for batch in analysis.batches
        if batch.rule
        for finding, site in batch.uses
        if site.status == "remaining" and site.action == "refactor" and not finding.role.passes_on
    ]


def movable_uses(analysis: Analysis) -> list[Use]:
    """Each use that is not meant to stay, whether or not a rule could move it. A mock stays only for its calls."""
    return [
        Use(finding.occurrence, site, batch.rule)
        for batch in analysis.batches
        if batch.rule
        for finding, site in batch.uses
        if site.status in ("remaining", "migrated") or (site.status == "kept" and finding.role is Role.PATCH)
    ]


def unit_node(language: str, found: Occurrence) -> Node | None:
    return statement_around(language, found.file, found.node)


def statement_around(language: str, file: ParsedFile, inner: Node) -> Node | None:
    """None where the text cannot be handed out and taken back as it is: in a string, a notebook or a code page."""
    if file.anchor or file.form not in (Form.MODULE, Form.COMPONENT):
        return None
    choices = reading_for(language).around(file, inner)
    short = [one for one in choices if one.end_point.row - one.start_point.row < COMFORTABLE_LINES]
    node = short[-1] if short else choices[0]
    start, end = file.file_span(node.start_byte, node.end_byte)
    return node if file.source.text[start:end] == file.spelling(node).encode() else None


def units_of(uses: Iterable[tuple[str, Use]]) -> list[Unit]:
    """In the order of the files. No unit lies inside another."""
    placed = [(language, use, node) for language, use in uses if (node := unit_node(language, use.found))]
    units: list[Unit] = []
    for language, use, node in sorted(placed, key=lambda one: (one[1].site.path, one[2].start_byte, -one[2].end_byte)):
        if units and units[-1].file is use.found.file and contains(units[-1].node, node):
            units[-1] = units[-1]._replace(uses=(*units[-1].uses, use))
        else:
            units.append(Unit(language, use.found.file, node, (use,)))
    return units
