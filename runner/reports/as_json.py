"""The report for programs. Fields may be added, never removed."""

from __future__ import annotations

import json
from typing import Any

from codemods.sites import Site
from runner.changes import ChangeSet

VERSION = 1


def site_fields(site: Site, result: ChangeSet) -> dict[str, Any]:
    return {
        "path": site.path,
        "line": site.line,
        "column": site.column,
        "kind": site.kind,
        "action": site.action,
        "status": site.status,
        "reason": site.reason,
        "advice": site.advice or None,
        "message": site.message or None,
        "owner": site.owner or None,
        "receiver": site.receiver or None,
        "rule": result.rules[site.rule].old_text,
    }


def gate_fields(result: ChangeSet) -> dict[str, Any]:
    def fields(is_warning: bool) -> list[dict[str, Any]]:
        return [
            {"check": one.check, "path": one.path or None, "line": one.line or None, "message": one.message}
            for one in result.reasons
            if one.is_warning is is_warning
        ]

    return {"rejections": fields(False), "warnings": fields(True)}


def report(result: ChangeSet) -> dict[str, Any]:
    return {
        "version": VERSION,
        "stop": result.stop,
        "passes": result.passes,
        "changed": sorted({path for change in result.changes for path in change.paths}),
        "created": [change.path for change in result.changes if change.before is None],
        "deleted": [change.path for change in result.changes if change.after is None],
        "moved": [{"from": change.path, "to": change.new_path} for change in result.changes if change.new_path],
        "choices": [choice._asdict() for choice in result.choices],
        "notes": list(result.notes),
        "sites": [site_fields(site, result) for site in result.sites],
        **gate_fields(result),
    }


def as_json(result: ChangeSet) -> str:
    return json.dumps(report(result))
