"""Files that a tool wrote, where an edit would be lost at the next build."""

from __future__ import annotations

from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.source import Source

_MARK = regex(
    rb"(?im)^[ \t]*(?:#|//|/?\*|<!--|\"\"\").*"
    rb"(?:@generated\b|generated.*\bdo not (?:edit|modify)|do not edit.*generated)"
)
_LONGEST_HAND_WRITTEN_AVERAGE = 250
_MINIFIED = regex(r"[.-]min\.[cm]?js$")
_TOOL = regex(r"/\.(?:yarn/(?:releases|plugins|sdks)/|pnp\.)")


def is_tool(source: Source) -> bool:
    """Whether it is a package manager that is checked in, and no part of the program."""
    return _TOOL.search(f"/{source.path}") is not None


@memoized
def is_minified(source: Source) -> bool:
    if not source.path.endswith("js"):
        return False
    if _MINIFIED.search(source.path):
        return True
    text = source.text
    dense = len(text) > 1000 and len(text) / (text.count(b"\n") + 1) > _LONGEST_HAND_WRITTEN_AVERAGE
    return dense and text.count(b";") + text.count(b"}") > len(text) / 200


@memoized
def why_generated(source: Source) -> str:
    if is_minified(source):
        return "the file is minified"
    head = source.text[:1500]
    return "the file is marked as generated" if b"enerated" in head and _MARK.search(head) else ""
