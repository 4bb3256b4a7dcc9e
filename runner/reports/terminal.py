"""Writing to a terminal or a pipe."""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from codemods.sites import Site

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def printable(text: str) -> str:
    """Text from the repository, with what could steer a terminal shown as an escape."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def place(site: Site) -> str:
    return printable(f"{site.path}:{site.line}:{site.column}").replace("\n", "\\n")


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str, stream: TextIO) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if has_colour(stream) else text


def say(text: str) -> None:
    """Progress and hints, which never mix with the result. A run does not fail for want of a place for them."""
    with suppress(OSError):
        print(printable(text), file=sys.stderr)
