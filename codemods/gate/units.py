"""Units: the functions and top-level statements that hold uses which no rule could rewrite."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from codemods.gate.reading import reading_for
from codemods.moves import Move
from codemods.sites import Site
from codemods.survey import Survey
from discover.code import Code, holds
from discover.language import Occurrence
from discover.values import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node

# An outer function shows more of what is in scope, but all of it has to be written out again.
COMFORTABLE_LINES = 120
PASSES_IT_ON = ("import", "export", "listing", "alias")


class Use(NamedTuple):
    """Something in a unit that has to change: a use of OLD, or a call of a function that has become async."""

    found: Occurrence
    site: Site
    move: Move | None = None
    awaits: Symbol | None = None


class Unit(NamedTuple):
    language: str
    code: Code
    node: Node
    uses: tuple[Use, ...]

    @property
    def place(self) -> tuple[str, int]:
        return self.code.path, self.code.file_span(self.node.start_byte, self.node.end_byte)[0]

    @property
    def indent(self) -> str:
        """What its first line is indented by."""
        text, start = self.code.text, self.node.start_byte
        line = text[max(text.rfind(b"\n", 0, start), text.rfind(b"\r", 0, start)) + 1 : start]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    @property
    def text(self) -> str:
        return self.indent + with_plain_line_ends(self.code.spelling(self.node))

    @property
    def moves(self) -> list[Move]:
        return list({id(use.move): use.move for use in self.uses if use.move}.values())

    @property
    def awaits(self) -> tuple[Symbol, ...]:
        return tuple(sorted({use.awaits for use in self.uses if use.awaits}))


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_uses(survey: Survey) -> list[tuple[str, Use]]:
    """Each use that is tagged refactor and still there, with its language."""
    return [
        (batch.language, Use(finding.occurrence, site, batch.planned.move))
        for batch in survey.batches
        if batch.planned
        for finding, site in batch.planned.uses
        if site.status == "remaining" and site.action == "refactor" and site.kind not in PASSES_IT_ON
    ]


def unit_node(language: str, found: Occurrence) -> Node | None:
    """None where the text cannot be handed out and taken back as it is: in a string, a notebook or a code page."""
    code = found.code
    if code.anchor or code.role not in ("module", "component"):
        return None
    choices = reading_for(language).around(code, found.node)
    short = [one for one in choices if one.end_point.row - one.start_point.row < COMFORTABLE_LINES]
    node = short[-1] if short else choices[0]
    start, end = code.file_span(node.start_byte, node.end_byte)
    return node if code.source.text[start:end] == code.spelling(node).encode() else None


def units_of(uses: Iterable[tuple[str, Use]]) -> list[Unit]:
    """In the order of the files. No unit lies inside another."""
    placed = [(language, use, node) for language, use in uses if (node := unit_node(language, use.found))]
    units: list[Unit] = []
    for language, use, node in sorted(placed, key=lambda one: (one[1].site.path, one[2].start_byte, -one[2].end_byte)):
        if units and units[-1].code is use.found.code and holds(units[-1].node, node):
            units[-1] = units[-1]._replace(uses=(*units[-1].uses, use))
        else:
            units.append(Unit(language, use.found.code, node, (use,)))
    return units
