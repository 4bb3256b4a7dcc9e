"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from runner.check.violations import Violation
from runner.reports.terminal import printable


def annotation(violation: Violation) -> str:
    site = violation.site
    properties = {"file": site.path, "line": site.line, "col": site.column, "title": f"Old API {violation.rule.old}"}
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{violation.level} {listed}::{_data(violation.message)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
