"""Reading a plan, which may hold anything. Whatever is not a plan is `Blocked`, with the place of each fault."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from codemods.rule_chains import in_order
from codemods.rules import Rule
from codemods.sites import Policy
from discover.errors import Refusal
from discover.limits import MAX_PLAN_BYTES
from runner.config import rule_of
from runner.plan.document import OPTIONS, VERSION, Blocked, Plan, PlannedUnit, Step

MAX_FAULTS = 20
MAX_QUOTED = 80


def read_plan(path: str) -> Plan:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise Blocked(f"{path} cannot be read: {error.strerror}. Give the file that `migrate plan -o` wrote") from None
    if len(data) > MAX_PLAN_BYTES:
        raise Blocked(f"{path} is larger than {MAX_PLAN_BYTES // 1_000_000} MB. Plan a part at a time, with --path")
    return parse_plan(data)


def parse_plan(data: bytes) -> Plan:
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
        version = document.get("version") if isinstance(document, dict) else None
        if type(version) is int and version > VERSION:
            raise Blocked(f"the plan is in format {version}, and this migrate reads format {VERSION}. Upgrade migrate")
        faults = [_fault(error) for error in islice(_validator().iter_errors(document), MAX_FAULTS)]
    except RecursionError:
        raise Blocked("the plan is malformed: it is nested too deeply") from None
    except ValueError as error:
        raise Blocked(f"the plan is malformed: it is not valid JSON: {error}") from None
    if faults:
        raise Blocked(*sorted(faults))
    scope, options = document.get("scope", {}), document.get("options", {})
    return Plan(
        _rules([entry for entry in document["rules"] if not entry.get("deprecated")]),
        tuple(map(_step, document["plan"])),
        tuple(scope["paths"]) if "paths" in scope else None,
        tuple(scope.get("exclude", ())),
        Policy(**{OPTIONS[key]: value for key, value in options.items()}),
        tuple((entry["old"], entry.get("new")) for entry in document["rules"] if entry.get("deprecated")),
    )


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(files("runner.plan").joinpath("plan.schema.json").read_bytes()))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reviewer would read the first of two equal keys, and the parser take the last."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError(f"the key {_quoted(Counter(key for key, _ in pairs).most_common(1)[0][0])} stands twice")
    return fields


def _quoted(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}..."


def _fault(error: ValidationError) -> str:
    where = error.json_path.removeprefix("$").removeprefix(".") or "the top level"
    wanted: Any = error.validator_value
    schema: Any = error.schema
    instance: Any = error.instance
    keyword = str(error.validator)
    if keyword == "additionalProperties":
        unknown = min(set(instance) - set(schema["properties"]))
        what = f"has the unknown field {_quoted(unknown)}. A plan holds only its schema's fields, and never a command"
    elif keyword == "required":
        what = f"has a field missing: {error.message}"
    elif keyword in ("enum", "const", "type"):
        options = wanted if isinstance(wanted, list) else [wanted]
        what = f"is {_quoted(instance)}, and has to be {' or '.join(map(str, options))}"
    else:
        what = f"is {_quoted(instance)}, which breaks the rule {keyword}: {wanted}"
    return f"the plan is malformed: {where} {what}"


def _rules(entries: list[Mapping[str, Any]]) -> tuple[Rule, ...]:
    try:
        return tuple(in_order(list(_each_rule(entries))))
    except Refusal as refusal:
        raise Blocked(f"the plan's rules are malformed: {str(refusal).rstrip('.')}") from None


def _each_rule(entries: list[Mapping[str, Any]]) -> Iterator[Rule]:
    for entry in entries:
        old, new, imports = entry["old"], entry.get("new"), tuple(entry.get("imports", ()))
        if any(
            not character.isprintable() and not character.isspace() for character in "".join((old, new or "", *imports))
        ):
            raise Refusal(f"the rule for {_quoted(old)} holds a control character")
        yield rule_of(entry)


def _step(entry: Mapping[str, Any]) -> Step:
    units = (
        PlannedUnit(**{**unit, "line": int(unit["line"]), "imports": tuple(unit.get("imports", ()))})._replace(
            context=None
        )
        for unit in entry.get("units", ())
    )
    return Step(
        entry["id"],
        entry["path"],
        entry["action"],
        entry["sha256"].lower(),
        entry.get("note", ""),
        tuple(entry.get("dependsOn", ())),
        tuple(units),
        entry.get("owner", ""),
    )
