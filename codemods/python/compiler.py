"""CPython's own verdict on a file, since tree-sitter accepts much that is invalid. Nothing is run."""

from __future__ import annotations

import warnings

from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import Form, ParsedFile


def syntax_error(file: ParsedFile) -> str | None:
    if file.form is not Form.MODULE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(file.text.decode(errors="replace"), file.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "msg", None) or type(error).__name__
    return None


def link_error(resolver: Resolver, read: Occurrence) -> str | None:
    """Any name that a module has can be imported."""
    return None
