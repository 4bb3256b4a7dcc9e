"""Files that a tool wrote, where an edit would be lost at the next build."""

from __future__ import annotations

import re

from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.source import Source

_MARK = regex(
    rb"(?im)^[ \t]*(?:#|//|/?\*|<!--|\"\"\").*"
    rb"(?:@generated\b|generated.*\bdo not (?:edit|modify)|do not edit.*generated)"
)
_LONGEST_HAND_WRITTEN_AVERAGE = 250


def is_tool(source: Source) -> bool:
    """Whether it is a package manager that is checked in, and no part of the program."""
    return re.search(r"(?:^|/)(?:\.yarn/(?:releases|plugins|sdks)/|\.pnp\.)", source.path) is not None


@memoized
def is_minified(source: Source) -> bool:
    if re.search(r"[.-]min\.[cm]?js$", source.path):
        return True
    text = source.text
    dense = len(text) > 1000 and len(text) / (text.count(b"\n") + 1) > _LONGEST_HAND_WRITTEN_AVERAGE
    return dense and source.path.endswith("js") and text.count(b";") + text.count(b"}") > len(text) / 200


@memoized
def why_generated(source: Source) -> str:
    if is_minified(source):
        return "the file is minified"
    head = source.text[:1500]
    return "the file is marked as generated" if b"enerated" in head and _MARK.search(head) else ""
