"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from runner.check.diagnostics import Diagnostic
from runner.reports.terminal import printable


def annotation(diagnostic: Diagnostic) -> str:
    site = diagnostic.site
    properties = {"file": site.path, "line": site.line, "col": site.column, "title": f"Old API {diagnostic.rule.old}"}
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{diagnostic.level} {listed}::{_data(diagnostic.message)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
