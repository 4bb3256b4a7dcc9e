"""How commands declare their parameters: Typer's vocabulary, without the cost of importing Typer."""

from collections.abc import Mapping
from typing import Any


class Declared:
    def __init__(self, *names: str, **settings: Any) -> None:
        self.names = names
        self.settings: Mapping[str, Any] = settings


class Option(Declared):
    pass


class Argument(Declared):
    pass


class Exit(Exception):
    def __init__(self, code: int = 0) -> None:
        self.code = code
