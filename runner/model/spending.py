"""The most that the last run can have spent. It is on disk before each request goes out, so a killed run counts too."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

VERSION = 1
SPENDING_FILE = "spending.json"


class Spending(NamedTuple):
    usd: float = 0.0
    tokens: int = 0
    token_limit: int | None = None  # a model with no price has one even without --max-tokens


def save_spending(file: Path, spending: Spending) -> None:
    with suppress(OSError):  # a run in a repository that cannot be written to goes on without it
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(".new")
        draft.write_text(json.dumps({"version": VERSION, **spending._asdict()}))
        draft.replace(file)


def read_spending(file: Path) -> Spending:
    if not file.exists():
        return Spending()
    fields = json.loads(file.read_bytes())
    return Spending(*(fields[name] for name in Spending._fields))
