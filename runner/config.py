"""Rule files: migrate.toml, or [tool.migrate] in pyproject.toml."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from codemods.rules import Rule, nearest, parse_rule
from codemods.templates import parse_conditions
from codemods.texts import with_text
from codemods.versions import with_version
from discover.errors import Refusal
from discover.workspace.source import Source

VERSION = 1
_STRINGS = "a list of strings"
_TABLE = "a table of strings, or of lists of them"
_KEYS = {
    "version": "a number",
    "paths": _STRINGS,
    "exclude": _STRINGS,
    "verify": "a string",
    "packs": _STRINGS,
    "language": "a string",
    "files": _STRINGS,
    "library": "a string",
    "since": "a string",
    "description": "a string",
    "notice": "a string",
    "rules": "a list of tables",
}
_RULE_KEYS = {
    "old": "a string",
    "new": "a string",
    "imports": _STRINGS,
    "note": "a string",
    "codemod": "a string",
    "where": _TABLE,
    "allow_reorder": "true or false",
    "language": "a string",
    "receivers": _STRINGS,
    "not_receivers": _STRINGS,
    "files": _STRINGS,
    "text": "a string",
    "each": _STRINGS,
    "only_matches": "true or false",
    "library": "a string",
    "since": "a string",
    "unsure_beside": _STRINGS,
}
_TYPES = {"a number": int, "a string": str, "true or false": bool}
_ITEM_TYPES = {_STRINGS: str, "a list of tables": dict}
_FLAGS_ONLY = ("model", "base_url", "base-url", "allow_codemods", "allow-codemods")


class Config(NamedTuple):
    file: str = ""
    rules: tuple[Rule, ...] = ()
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    verify: str | None = None
    packs: tuple[str, ...] = ()
    description: str = ""
    notice: str = ""  # what a run of this pack says of the versions that it leaves behind
    table: Mapping[str, Any] = {}  # as it was written

    @property
    def folder(self) -> str:
        return os.path.dirname(self.file)


def load_config(root: str, directory: str, named: str | None = None) -> Config:
    """The named file, or else the nearest one from the directory up to the repository's root."""
    if named is not None:
        return read_config(os.path.abspath(named))
    while True:
        for name in ("migrate.toml", "pyproject.toml"):
            path = os.path.join(directory, name)
            if os.path.isfile(path) and (table := _table(path, required=name == "migrate.toml")) is not None:
                return _config(path, table)
        if directory == root or directory == os.path.dirname(directory):
            return Config()
        directory = os.path.dirname(directory)


def read_config(path: str) -> Config:
    return _config(path, _table(path, required=True) or {})


def _table(path: str, required: bool) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:
            text = Source(path, file.read()).text
    except OSError as error:
        raise Refusal(f"{_shown(path)} cannot be read: {error.strerror}. Check the path given to --config.") from None
    if not required and b"migrate" not in text:
        return None
    import tomllib

    try:
        data = tomllib.loads(text.decode().replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        line = text.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{_shown(path)}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        if not required and b"tool.migrate" not in text:
            return None
        raise Refusal(f"{_shown(path)} is not valid TOML: {error}. Correct that line.") from None
    tool = data.get("tool")
    if isinstance(tool, dict) and isinstance(tool.get("migrate"), dict):
        return dict(tool["migrate"])
    return data if os.path.basename(path) != "pyproject.toml" else None


def _shown(path: str) -> str:
    return os.path.relpath(path)


def _checked(table: Mapping[str, Any], keys: Mapping[str, str], where: str) -> None:
    for key, value in table.items():
        if key in _FLAGS_ONLY:
            raise Refusal(
                f"{where}: a repository may not set `{key}`. Remove it, and pass --{key.replace('_', '-')} yourself."
            )
        if key not in keys:
            raise Refusal(f"{where}: unknown key `{key}`.{nearest(key, list(keys))} The keys are {', '.join(keys)}.")
        if not _fits(value, keys[key]):
            raise Refusal(f"{where}: `{key}` has to be {keys[key]}.")


def _fits(value: object, description: str) -> bool:
    if description == _TABLE:
        return isinstance(value, dict) and all(isinstance(own, str) or _fits(own, _STRINGS) for own in value.values())
    if item_type := _ITEM_TYPES.get(description):
        return isinstance(value, list) and all(isinstance(item, item_type) for item in value)
    return isinstance(value, _TYPES[description])


def _config(path: str, table: dict[str, Any]) -> Config:
    _checked(table, _KEYS, _shown(path))
    if table.get("version", VERSION) != VERSION:
        raise Refusal(
            f"{_shown(path)} is in format {table['version']}, and this migrate reads format {VERSION}. Upgrade migrate."
        )
    shown, shared = _shown(path), {key: table[key] for key in ("language", "files", "library") if key in table}
    with_new = {"since": table["since"]} if "since" in table else {}
    entries = enumerate((with_new | entry if "new" in entry else entry for entry in table.get("rules", ())), 1)
    return Config(
        path,
        tuple(rule for number, entry in entries for rule in _rules_from(shared | entry, f"{shown}, rule {number}")),
        tuple(table.get("paths", ())),
        tuple(table.get("exclude", ())),
        table.get("verify"),
        tuple(table.get("packs", ())),
        table.get("description", ""),
        table.get("notice", ""),
        table,
    )


def _rules_from(entry: Mapping[str, Any], where: str) -> list[Rule]:
    """With `each`, one for each of its words, which takes the place of $EACH."""
    _checked(entry, _RULE_KEYS, where)
    if "each" not in entry:
        return [rule_from(entry, where)]
    texts = {key: value for key, value in entry.items() if isinstance(value, str)}
    filled = ({key: text.replace("$EACH", word) for key, text in texts.items()} for word in entry["each"])
    return [rule_from({**entry, **own}, where) for own in filled]


def rule_from(entry: Mapping[str, Any], where: str) -> Rule:
    _checked(entry, _RULE_KEYS, where)
    if "old" not in entry:
        raise Refusal(f'{where}: `old` is missing. Name the API to retire, as in old = "app.auth:legacyAuth".')
    try:
        return rule_of(entry)
    except Refusal as refusal:
        raise Refusal(f"{where}: {refusal}") from None


def rule_of(entry: Mapping[str, Any]) -> Rule:
    """From a table of a rule file or a plan, whose keys have been checked."""
    text = entry.get("text", "")
    rule = parse_rule(
        re.sub(r"(?<=\w)[- ](?=\w)", "_", entry["old"]) if text else entry["old"],  # there it is only a label
        None if text else entry.get("new"),
        tuple(entry.get("imports", ())),
        entry.get("note", ""),
        entry.get("codemod", ""),
        None if text else entry.get("where"),
        entry.get("allow_reorder", False),
    ).narrowed(entry.get("language", ""), entry.get("receivers", ()), entry.get("not_receivers", ()))
    if text:
        rule = rule._replace(
            old_text=entry["old"], new_text=entry.get("new"), where=parse_conditions(entry.get("where", {}))
        )
    if entry.get("only_matches"):
        rule = rule.for_matches_only()
    if entry.get("unsure_beside") and not rule.declaration:
        raise Refusal("`unsure_beside` goes with a declaration, as in 'lib:Model.$FIELD: $TYPE'.")
    rule = rule._replace(pack=entry.get("pack", ""), unsure_beside=tuple(entry.get("unsure_beside", ())))
    rule = with_version(rule, entry.get("library", ""), entry.get("since", ""))
    return with_text(rule, entry.get("files", ()), text)
