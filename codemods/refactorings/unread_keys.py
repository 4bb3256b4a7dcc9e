"""A named argument in files that no resolver reads: settings, templates, pages and dialects."""

from __future__ import annotations

import re
from collections.abc import Sequence

from codemods import mentions
from discover.regexes import regex
from discover.resolve import pages
from discover.resolve.arguments import Search
from discover.resolve.dialects import may_be_keyword, signature_before
from discover.resolve.plain_text import AS_PROP, IN_SCRIPT, Hit, is_prose
from discover.resolve.registration import registering_decorator
from discover.resolve.suspects import KEY_ENDS
from discover.workspace.source import word_offsets

_IN_TAG = regex(rb"\{(?:%|\{[^{}(]*\()(?:(?![}%]\}).)*\Z", re.DOTALL)
_ASSIGNED = regex(rb"\s*=(?!=)")
_OF_CI = regex(r"(?:^|/)\.(?:github/|circleci/|gitlab-ci|travis|pre-commit|readthedocs)")
_LONGEST_TAG = 300


def near_callee(hit: Hit, callee: str, name: str, has_stub: bool) -> Hit:
    """Code that cannot be resolved passes the argument only if it names the callee."""
    if not hit.may_be_use or hit.source.problem:
        return hit
    if not word_offsets(hit.source.text, callee.encode()):
        return hit._replace(reason=f"in code that does not name {callee}", may_be_use=False, editable=False)
    if not may_be_keyword(hit, name, callee, has_stub):
        return hit._replace(reason="it is no keyword of a call", may_be_use=False, editable=False)
    return hit._replace(editable=False) if signature_before(hit) else hit  # its reads would not follow


def judged(hit: Hit, search: Search) -> Hit:
    hit = _in_settings(hit, search.name, search.inlets.unknown)
    return _in_mdx(_in_page(_in_template(hit, search), search), search)


def _in_settings(hit: Hit, name: str, unknown: Sequence[str]) -> Hit:
    """A key in a file of settings may be in the bag whose source is not known."""
    is_key = KEY_ENDS.match(hit.source.text, hit.start + len(name.encode()))
    is_key = None if hit.source.text.endswith(b"(", 0, hit.start) else is_key  # as a rule names it
    is_setting = hit.source.path.endswith(mentions.SETTINGS) and not is_prose(hit.source)
    is_setting = is_setting and not _OF_CI.search(hit.source.path)
    if unknown and is_key and is_setting and not hit.is_unrelated:
        return hit._replace(reason=f"it may get into what is passed at {unknown[0]}", may_be_use=True)
    return hit


def _in_template(hit: Hit, search: Search) -> Hit:
    """`{{ names|min(case_sensitive=true) }}` may call a function that was put in a table, under any name."""
    source, callee = hit.source, search.ways.callee
    if hit.is_unrelated or not search.ways.language.HAS_KEYWORDS or source.path.endswith((".md", ".rst")):
        return hit
    is_keyword = _ASSIGNED.match(source.text, hit.start + len(search.name.encode()))
    if not is_keyword or not _IN_TAG.search(source.text, max(hit.start - _LONGEST_TAG, 0), hit.start):
        return hit
    if callee.escapes or any(registering_decorator(search.resolver, root) for root in callee.target.roots):
        return hit._replace(reason="a template may pass it to the function", may_be_use=True, editable=True)
    return hit


def _in_page(hit: Hit, search: Search) -> Hit:
    """A page's script may get at the callee by a bundle, and by any function that hands its argument on."""
    text, callee = hit.source.text, search.ways.callee.target
    if hit.may_be_use or hit.is_unrelated or search.ways.language.HAS_KEYWORDS or not callee.root.is_editable:
        return hit
    if not hit.source.path.endswith((".html", ".htm")) or not KEY_ENDS.match(text, hit.start + len(search.name)):
        return hit
    called = (re.escape(name.encode()) for name in search.forwarding_names)
    if pages.is_inside(hit.start, pages.scripts(text)) and re.search(rb"\b(?:%b)\(" % b"|".join(called), text):
        return hit._replace(reason=IN_SCRIPT, may_be_use=True, editable=True)
    return hit


def _in_mdx(hit: Hit, search: Search) -> Hit:
    if hit.is_unrelated or search.ways.language.HAS_KEYWORDS or not hit.source.path.endswith(".mdx"):
        return hit
    component = pages.component_in_mdx(hit.source.text, hit.start).rpartition(".")[2]
    names = search.forwarding_names | {use.occurrence.word for use in search.ways.callee.uses}
    return hit._replace(reason=AS_PROP, may_be_use=True, editable=True) if component in names else hit
