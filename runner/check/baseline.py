"""The uses that a team has agreed to live with for now, counted by file and rule.

Each file has a table of its own, so that git merges changes to neighbouring files without a conflict.
"""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from discover.errors import Refusal
from discover.workspace.source import Source
from runner.check.diagnostics import Diagnostic
from runner.files import replace_atomically

VERSION = 1
_HEADER = "# The uses that `migrate check --baseline` lets pass. `--update-baseline` writes this file.\n"
_REWRITE = "Correct it, or delete it and run again with --update-baseline."

Counts: TypeAlias = Mapping[tuple[str, str], int]  # by file and rule


class Conflicted(Refusal):
    pass


def parse_baseline(raw: bytes, name: str) -> Counts:
    text = Source(name, raw).text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip(b"\x1a")
    if marker := re.search(rb"(?m)^<{7} ", text):
        line = text.count(b"\n", 0, marker.start()) + 1
        raise Conflicted(
            f"{name}, line {line}: a merge conflict. Run `migrate check --baseline {name} --update-baseline`"
            " on the whole repository to count again."
        )
    try:
        data = tomllib.loads(text.decode())
    except UnicodeDecodeError as error:
        line = text.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{name}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{name} is not a baseline, since it is not valid TOML: {error}. {_REWRITE}") from None
    version, files = data.get("version"), data.get("files", {})
    if type(version) is int and version > VERSION:
        raise Refusal(f"{name} is in format {version}, and this migrate reads format {VERSION}. Upgrade migrate.")
    if version != VERSION or not isinstance(files, dict) or data.keys() - {"version", "files"}:
        raise Refusal(
            f'{name} is not a baseline: one holds `version = {VERSION}` and [files."PATH"] tables, and nothing else.'
            " Give --baseline another file."
        )
    for path, rules in files.items():
        if not isinstance(rules, dict) or not all(type(count) is int and count >= 0 for count in rules.values()):
            raise Refusal(f'{name}, under {path}: each line has to be "OLD" = a whole number from 0 up. {_REWRITE}')
    return {(path, rule): count for path, rules in files.items() for rule, count in rules.items()}


def format_baseline(counts: Counts) -> bytes:
    tables = [
        f"\n[files.{_quoted(path)}]\n" + "".join(f"{_quoted(key[1])} = {counts[key]}\n" for key in keys)
        for path, keys in groupby(sorted(counts), key=lambda key: key[0])
    ]
    return "".join([_HEADER, f"version = {VERSION}\n", *tables]).encode()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def read_baseline(file: str) -> Counts:
    try:
        return parse_baseline(Path(file).read_bytes(), file)
    except FileNotFoundError:
        raise Refusal(f"The baseline {file} does not exist. Add --update-baseline to write it.") from None


def _storable(text: str) -> str:
    """A file's name need not be valid Unicode, and TOML has to be."""
    return text.encode(errors="backslashreplace").decode()


def _key(diagnostic: Diagnostic) -> tuple[str, str]:
    rule = diagnostic.rule.old_text if diagnostic.rule.template else str(diagnostic.rule.old)
    if diagnostic.rule.deprecation:
        rule = diagnostic.rule.deprecation.name
    return _storable(diagnostic.site.path), _storable(rule) + (" (unsure)" if diagnostic.is_unsure else "")


def excused(diagnostics: Sequence[Diagnostic], allowed: Counts) -> list[Diagnostic]:
    """Counts cannot tell which use is the new one, so where a count rose all its uses are shown."""
    counts = Counter(map(_key, diagnostics))

    def judged(diagnostic: Diagnostic) -> Diagnostic:
        count, limit = counts[_key(diagnostic)], allowed.get(_key(diagnostic), 0)
        if count <= limit:
            return diagnostic._replace(level="baselined")
        return diagnostic._replace(excess=f"This file has {count}, and the baseline allows {limit}" if limit else "")

    return list(map(judged, diagnostics))


def update_baseline(file: str, diagnostics: Sequence[Diagnostic], unjudged: Collection[str], is_whole: bool) -> Counts:
    """Count the judged files again. What the baseline says about the `unjudged` ones stays."""
    exists = os.path.exists(file)
    try:  # reading it also keeps a file that is no baseline from being overwritten
        earlier = read_baseline(file) if exists and os.path.getsize(file) else {}
    except Conflicted:
        if not is_whole:
            raise
        earlier = {}
    staying = set() if is_whole else set(map(_storable, unjudged))
    counts = {key: count for key, count in earlier.items() if key[0] in staying} | Counter(map(_key, diagnostics))
    if exists:
        replace_atomically(os.path.realpath(file), format_baseline(counts))
    else:
        Path(file).write_bytes(format_baseline(counts))
    return counts
