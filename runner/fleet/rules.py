"""The caller's rules, in a form that holds in any clone on any machine."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from discover.errors import Refusal
from runner.config import Config
from runner.fleet.listing import Listed
from runner.fleet.task import RULE_FILE
from runner.reports.terminal import say

# These start from the file's folder. They travel as options, which start from the root of each repository.
_OF_THE_FOLDER = ("paths", "exclude", "verify")


def rule_files(config: Config) -> dict[str, bytes]:
    """The rule file, and beside it each codemod that it names."""
    if not config.file:
        return {RULE_FILE: b""}
    import tomli_w

    files: dict[str, bytes] = {}
    table = {key: value for key, value in config.table.items() if key not in _OF_THE_FOLDER}
    table["rules"] = [_with_codemod_in(files, rule, config.folder) for rule in table.get("rules", ())]
    return files | {RULE_FILE: tomli_w.dumps(table).encode()}


def _with_codemod_in(files: dict[str, bytes], rule: dict[str, Any], folder: str) -> dict[str, Any]:
    if not rule.get("codemod"):
        return rule
    file, _, attribute = rule["codemod"].rpartition(":")
    name = f"codemod-{len(files) + 1}.py"
    try:
        files[name] = Path(folder, file).read_bytes()
    except OSError:
        raise Refusal(
            f"The codemod {rule['codemod']} was not found. Write it as path/to/file.py:ClassName, from the config."
        ) from None
    return rule | {"codemod": f"{name}:{attribute}"}


def without_listed_verify(config: Config, root: str, repositories: Sequence[Listed]) -> Config:
    """The nearest rule file may be that of a listed checkout, whose own command never runs."""
    if not config.verify or all(listed.local_path != root for listed in repositories):
        return config
    say(f"note: `verify` in {os.path.relpath(config.file)} is a listed repository's own, so it does not run")
    return config._replace(verify=None)
