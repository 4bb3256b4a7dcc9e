"""A plan as a value, and as the JSON text that people edit."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from codemods.gate.context import Context
from codemods.rules import Rule
from codemods.sites import Policy
from discover.graphs import grouped

VERSION = 1
# The options that change what the rules do: each one's key in a plan, and its field of `Policy`.
OPTIONS = {
    "all": "take_all",
    "removeOld": "remove_old",
    "deprecate": "deprecate",
    "mentions": "mentions",
    "refactorAll": "refactor_all",
    "unsure": "unsure",
}
_STOPS = {
    "rename": "a fresh scan finds no use in the file, or a pass makes no progress",
    "refactor": "a fresh scan finds no use in the file, or each unit that is left is empty or rejected",
}


class PlannedUnit(NamedTuple):
    line: int
    before: str
    after: str | None = None
    imports: tuple[str, ...] = ()
    note: str = ""
    owner: str = "person"
    context: Context | None = None  # for whoever fills it in; never read back


class Step(NamedTuple):
    id: str
    path: str
    action: str
    sha256: str
    note: str = ""
    depends_on: tuple[str, ...] = ()
    units: tuple[PlannedUnit, ...] = ()
    owner: str = ""


class Plan(NamedTuple):
    rules: tuple[Rule, ...]
    steps: tuple[Step, ...]
    paths: tuple[str, ...] | None = None  # None where the plan does not say
    exclude: tuple[str, ...] = ()
    policy: Policy = Policy()
    discovered: tuple[tuple[str, str | None], ...] = ()  # OLD and NEW of the rules that only `--deprecated` can make


class Blocked(Exception):
    """The plan must not run."""

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = reasons


def as_json(plan: Plan) -> bytes:
    document = {
        "version": VERSION,
        "rules": [_rule_fields(rule) for rule in plan.rules],
        "scope": {"paths": plan.paths or [""], "exclude": plan.exclude},
        "options": {key: getattr(plan.policy, name) for key, name in OPTIONS.items()},
        "plan": [_step_fields(step) for step in plan.steps],
    }
    # A file name that is not UTF-8 becomes a JSON escape.
    return f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def _rule_fields(rule: Rule) -> Mapping[str, Any]:
    tests = grouped((condition.name, condition.wanted) for condition in rule.where)
    where = {name: own if len(own) > 1 else own[0] for name, own in tests.items()}
    further = {"imports": rule.imports, "note": rule.note, "where": where, "allow_reorder": rule.allow_reorder}
    further |= {"language": rule.language, "receivers": rule.receivers, "not_receivers": rule.not_receivers}
    further |= {"pack": rule.pack, "files": rule.files, "text": rule.text, "deprecated": bool(rule.deprecation)}
    further |= {"library": rule.library, "since": rule.since, "unsure_beside": rule.unsure_beside}
    further |= {"only_matches": rule.only_matches}
    return {"old": rule.old_text, "new": rule.new_text} | {key: value for key, value in further.items() if value}


def _step_fields(step: Step) -> Mapping[str, Any]:
    return {
        "id": step.id,
        "path": step.path,
        "action": step.action,
        "note": step.note,
        "sha256": step.sha256,
        "dependsOn": step.depends_on,
        "owner": step.owner,
        "verifiedBy": ["parse", "resolve", *["gate"] * bool(step.units), "rescan"],
        "stopsWhen": _STOPS[step.action],
        "units": [_unit_fields(unit) for unit in step.units],
    }


def _unit_fields(unit: PlannedUnit) -> Mapping[str, Any]:
    fields = unit._asdict()
    del fields["context"]
    return fields | ({"context": _context_fields(unit.context)} if unit.context else {})


def _context_fields(context: Context) -> Mapping[str, Any]:
    return {
        "language": context.version or context.language,
        "apis": [
            {
                "old": api.old,
                "new": api.new,
                "note": api.note,
                "oldDefinitions": api.old_definitions,
                "newDefinitions": api.new_definitions,
                "imports": api.imports,
            }
            for api in context.apis
        ],
        "newNames": context.new_names,
        "imports": context.imports,
        "surroundings": context.surroundings,
        "related": [{"path": one.path, "line": one.line, "text": one.text, "why": one.why} for one in context.related],
        "omitted": context.omitted,
    }
