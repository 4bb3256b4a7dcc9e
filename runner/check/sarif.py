"""SARIF 2.1.0, for code scanning services."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from codemods.rules import Rule
from runner.check.diagnostics import Diagnostic

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(rules: Sequence[Rule], diagnostics: Sequence[Diagnostic]) -> str:
    broken = {diagnostic.rule.old_text for diagnostic in diagnostics}
    by_id = {rule.old_text: rule for rule in rules if not rule.pack or rule.old_text in broken}
    indexes = {rule_id: index for index, rule_id in enumerate(by_id)}
    driver = {"name": "migrate", "version": version("cst-migrate"), "rules": list(map(_descriptor, by_id.values()))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic, indexes[diagnostic.rule.old_text]) for diagnostic in diagnostics],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _descriptor(rule: Rule) -> dict[str, Any]:
    verdict = "deprecated" if rule.deprecation else "banned"
    summary = f"{rule.old_text} is " + (f"replaced by {rule.new_text}" if rule.new_text else verdict)
    return {
        "id": rule.old_text,
        "shortDescription": {"text": summary},
        "help": {"text": rule.note or summary},
        "defaultConfiguration": {"level": "error"},
    }


def _result(diagnostic: Diagnostic, rule_index: int) -> dict[str, Any]:
    site = diagnostic.site
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(site.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": site.line, "startColumn": site.column},
    }
    return {
        "ruleId": diagnostic.rule.old_text,
        "ruleIndex": rule_index,
        "level": diagnostic.level,
        "message": {"text": diagnostic.message.replace("](", "]\\(")},  # or a call such as a[0](1) would be a link
        "locations": [{"physicalLocation": location}],
    }
