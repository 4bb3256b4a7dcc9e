"""Where a project's files begin with a licence notice, a file that a move makes does too."""

from __future__ import annotations

from itertools import takewhile

from codemods.edits import layout
from codemods.moving import Passage, mover_for
from discover.regexes import regex
from discover.resolve.resolver import Resolver

_FOR_A_TOOL = regex(r"# *[a-z]+: ")
_FEWEST_FILES = 3  # that show a convention


def notice_for(resolver: Resolver, passage: Passage) -> str:
    """With the gap below it."""
    source = passage.source
    leading = takewhile(lambda node: node.type in ("comment", "hash_bang_line"), source.root.children)
    comments = [node for node in leading if not passage.holds(source.path, node.start_byte)]
    paragraphs: list[list[str]] = []
    for comment in (comment for comment in comments if not _is_setting(source.spelling(comment))):
        above = comment.prev_sibling
        if not paragraphs or (above and above.end_point.row + 1 < comment.start_point.row):
            paragraphs.append([])
        paragraphs[-1] += source.spelling(comment).splitlines()
    # A block comment may have a pragma on a line of its own.
    lines = [line for line in next(iter(paragraphs), ()) if "/*" in line or "*/" in line or not _is_setting(line)]
    naming = [line.strip() for line in lines if layout.LICENCE.search(line.encode())]
    is_usual = bool(naming) and len(resolver.snapshot.holding(naming[:1])) >= _FEWEST_FILES
    return "\n".join(lines) + mover_for(resolver).GAP if is_usual else ""


def _is_setting(line: str) -> bool:
    is_for_a_tool = _FOR_A_TOOL.match(line) and not layout.LICENCE.search(line.encode())
    return "\n" not in line and bool(is_for_a_tool or layout.DIRECTIVE.search(line.encode()))
