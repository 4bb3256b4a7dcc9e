"""Finding settings files, and reading JSON as leniently as the tools do."""

from __future__ import annotations

import json
import posixpath
import re
from typing import Any

from discover.graphs import grouped
from discover.javascript.resolution.paths import real_path
from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.project import Project

_TOKEN = regex(r"""//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|[\w.+-]+|[^\s,])""", re.DOTALL)


@memoized
def files_named(project: Project, pattern: str) -> dict[str, list[str]]:
    """The files whose name matches, by folder."""
    paths = re.findall(rf"(?m)^(?:.*/)?(?:{pattern})$", _possible_settings(project))
    return grouped((posixpath.dirname(path), path) for path in paths)


@memoized
def _possible_settings(project: Project) -> str:
    """One path a line. Most of a repository is neither JSON nor named like a config."""
    paths = (path for path in project.files if path.endswith((".json", "rc")) or "conf" in path or "webpack" in path)
    return "\n".join(sorted(path for path in paths if "node_modules/" not in path))


def read_text(project: Project, path: str) -> str | None:
    source = None if real_path(project, path).startswith("../") else project.source(path)
    return None if source is None else source.text.decode(errors="replace")


@memoized
def read_json(project: Project, path: str) -> dict[str, Any] | None:
    """None if the file is not there, or holds no object."""
    text = read_text(project, path)
    if text is None:
        return None
    data = _parsed(text)
    if data is None:
        data = _parsed(_as_strict_json(text))
    return data if isinstance(data, dict) else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _as_strict_json(text: str) -> str:
    """Without comments, and with commas exactly where they belong: tsx and esbuild run on with one missing."""
    strict: list[str] = []
    for token in filter(None, _TOKEN.findall(text)):
        follows_value = bool(strict) and strict[-1] not in ("{", "[", ":")
        if follows_value and token not in ("}", "]", ":"):
            strict.append(",")
        strict.append(token)
    return "".join(strict) or "{}"


def table_in(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings_in(value: Any) -> list[str]:
    """A setting that is a string, or a list of them."""
    values = value if isinstance(value, list) else [value]
    return [entry for entry in values if isinstance(entry, str)]
