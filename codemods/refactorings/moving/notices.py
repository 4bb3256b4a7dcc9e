"""Where a project's files begin with a licence notice, a file that a move makes does too."""

from __future__ import annotations

from itertools import takewhile

from codemods.moving import Passage, mover_for
from discover.regexes import regex
from discover.resolve.resolver import Resolver

_NOTICE = regex(r"(?im)^.*(?:copyright|licen[sc]e|SPDX).*$")
_OF_ONE_FILE = regex(r"#!|coding[:=]|@(?:file|module|flow|jsx|ts-)|eslint-disable|(?:flake8|ruff|mypy|pyright):")
_FEWEST_FILES = 3  # that show a convention


def notice_for(resolver: Resolver, passage: Passage) -> str:
    """With the gap below it."""
    source = passage.source
    leading = takewhile(lambda node: node.type in ("comment", "hash_bang_line"), source.root.children)
    comments = [node for node in leading if not passage.holds(source.path, node.start_byte)]
    paragraphs: list[list[str]] = []
    for comment in (comment for comment in comments if not _OF_ONE_FILE.search(source.spelling(comment))):
        above = comment.prev_sibling
        if not paragraphs or (above and above.end_point.row + 1 < comment.start_point.row):
            paragraphs.append([])
        paragraphs[-1] += source.spelling(comment).splitlines()
    notice = "\n".join(paragraphs[0]) if paragraphs else ""
    line = _NOTICE.search(notice)
    is_usual = line is not None and len(resolver.snapshot.holding([line[0].strip()])) >= _FEWEST_FILES
    return notice + mover_for(resolver).GAP if is_usual else ""
