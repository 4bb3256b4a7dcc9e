"""What `require` and a default import give, which depends on how the other module exports."""

from __future__ import annotations

import re

from discover.javascript import modules
from discover.repository import Repository, per_repository
from discover.values import DEFAULT, Either, Expr, Symbol


@per_repository
def _export_style(repository: Repository, module: Symbol) -> str:
    """`default` for an ES default export, `whole` where one value replaces the exports, otherwise `named`."""
    if not module.in_repository:
        return "whole"
    sources = (repository.source(path) for path in modules.files_of(repository, module.module))
    text = b"\n".join(source.text for source in sources if source)
    if re.search(rb"(?m)^\s*(?:module\.exports|export)\s*=\s*[^\s{]", text):
        return "whole"
    has_default = re.search(
        rb"\bexport\s+default\b|\bas\s+default\b|[{,]\s*default\s*[,}]|\bexports\.default\s*=", text
    )
    return "default" if has_default or module.module.endswith((".vue", ".svelte")) else "named"


def required(repository: Repository, module: Symbol) -> Expr:
    return Either((module.child(DEFAULT), module)) if _export_style(repository, module) == "whole" else module


def default_of(repository: Repository, module: Symbol) -> Expr:
    return module.child(DEFAULT) if _export_style(repository, module) == "default" else required(repository, module)
