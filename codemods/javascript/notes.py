"""Writing an alias after a definition, under a note that names NEW."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert
from codemods.fix import Edit
from discover.syntax.parsed_file import ParsedFile


def note(new: str) -> str:
    return f"/** @deprecated Use {new}. */"


def terminator(file: ParsedFile) -> str:
    """A semicolon, if the file writes them."""
    return ";" if re.search(rb";[ \t]*\r?$", file.text, re.MULTILINE) else ""


def noted_after(file: ParsedFile, statement: Node, new: str, lines: Sequence[str], blank_lines: int = 0) -> Edit:
    gap = "\n" + layout.indent_at(file, statement.start_byte) if layout.starts_line(file, statement) else " "
    text, separator = gap.join([note(new), *lines]), statement.next_sibling
    if separator is not None and separator.type in (";", ","):
        return insert(file, separator.end_byte, gap + text)
    return layout.statement_after(file, statement, text, blank_lines=blank_lines)
