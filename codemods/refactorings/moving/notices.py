"""Where a project's files begin with a licence notice, a file that a move makes does too."""

from __future__ import annotations

from itertools import takewhile

from codemods.edits import layout
from codemods.moving import Passage, mover_for
from discover.resolve.resolver import Resolver

_FEWEST_FILES = 3  # that show a convention


def notice_for(resolver: Resolver, passage: Passage) -> str:
    """With the gap below it."""
    source = passage.source
    leading = takewhile(lambda node: node.type in ("comment", "hash_bang_line"), source.root.children)
    comments = [node for node in leading if not passage.holds(source.path, node.start_byte)]
    paragraphs: list[list[str]] = []
    for comment in (comment for comment in comments if not layout.DIRECTIVE.search(source.bytes_of(comment))):
        above = comment.prev_sibling
        if not paragraphs or (above and above.end_point.row + 1 < comment.start_point.row):
            paragraphs.append([])
        paragraphs[-1] += source.spelling(comment).splitlines()
    lines = paragraphs[0] if paragraphs else []
    naming = [line.strip() for line in lines if layout.LICENCE.search(line.encode())]
    is_usual = bool(naming) and len(resolver.snapshot.holding(naming[:1])) >= _FEWEST_FILES
    return "\n".join(lines) + mover_for(resolver).GAP if is_usual else ""
