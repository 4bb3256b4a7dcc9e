"""What `require` and a default import give, which depends on how the other module exports."""

from __future__ import annotations

import re

from discover.javascript import modules
from discover.memo import memoized
from discover.model.expressions import Either, Expr
from discover.symbols import DEFAULT, Symbol
from discover.workspace.project import Project


@memoized
def _export_style(project: Project, module: Symbol) -> str:
    """`default` for an ES default export, `whole` where one value replaces the exports, otherwise `named`."""
    if not module.is_readable:
        return "whole"
    sources = (project.source(path) for path in modules.files_of(project, module.module))
    text = b"\n".join(source.text for source in sources if source)
    if re.search(rb"(?m)^\s*(?:module\.exports|export)\s*=\s*[^\s{]", text):
        return "whole"
    has_default = re.search(
        rb"\bexport\s+default\b|\bas\s+default\b|[{,]\s*default\s*[,}]|\bexports\.default\s*=", text
    )
    return "default" if has_default or module.module.endswith((".vue", ".svelte")) else "named"


def required(project: Project, module: Symbol) -> Expr:
    return Either((module.child(DEFAULT), module)) if _export_style(project, module) == "whole" else module


def default_of(project: Project, module: Symbol) -> Expr:
    return module.child(DEFAULT) if _export_style(project, module) == "default" else required(project, module)
