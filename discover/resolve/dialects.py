"""What the text alone tells of a name in a dialect of Python, such as Cython, which no parser here reads."""

from __future__ import annotations

import re

from discover.languages import LANGUAGES
from discover.regexes import regex
from discover.resolve.plain_text import Hit
from discover.syntax.injections import may_have_examples
from discover.workspace.source import word_offsets

_DOCSTRING = regex(rb'''(?ms)^[ \t]*("""|\'\'\').*?\1''')
_ASSIGNED = regex(rb"""\s*=(?!=)|["']""")
_IN_PARAMETERS = regex(rb"\bc?p?def [^():]*\((?:[^()]|\([^()]*\))*\Z")
_CLASS_WITH_BASE = regex(rb"\bclass \w+\(([\w., ]+)\)")
_LONGEST_SIGNATURE = 600


def may_be_keyword(hit: Hit, name: str, callee: str, has_stub: bool) -> bool:
    """A variable and a word in a docstring are none. Nor is a parameter, unless its function is the callee."""
    text, start = hit.source.text, hit.start
    if not hit.source.path.endswith(LANGUAGES["python"].dialects):
        return True
    docstring = next((found[0] for found in _DOCSTRING.finditer(text) if found.start() < start < found.end()), None)
    if docstring is not None and not may_have_examples(docstring):
        return False
    if signature := signature_before(hit):
        return bool(word_offsets(signature, callee.encode())) and (has_stub or _may_override(text))
    return _ASSIGNED.match(text, start + len(name.encode())) is not None


def signature_before(hit: Hit) -> bytes:
    """From `def` to the hit, if that stands among a function's parameters."""
    signature = _IN_PARAMETERS.search(hit.source.text, max(hit.start - _LONGEST_SIGNATURE, 0), hit.start)
    return signature[0] if signature else b""


def _may_override(text: bytes) -> bool:
    """Whether a class of the file has a base from elsewhere, other than a builtin."""
    bases = (base.strip() for found in _CLASS_WITH_BASE.finditer(text) for base in found[1].split(b","))
    return any(re.search(rb"\bc?import\b[^\n]*\b%b\b" % re.escape(base.partition(b".")[0]), text) for base in bases)
