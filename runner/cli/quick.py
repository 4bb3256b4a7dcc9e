"""Reading a plain, correct command line without Typer.

Typer and the pydantic that it loads take longer to start than most runs take. So this reads the same
declarations, and gives up on anything out of the ordinary: help, errors and completion are Typer's.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, get_args, get_origin

from runner.cli.declare import Argument, Declared


class _Unusual(Exception):
    pass


def quick_arguments(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """The command's keyword arguments, or None if Typer has to look at the words."""
    try:
        return _read(command, words)
    except (_Unusual, ValueError):
        return None


def _read(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any]:
    hints = {name: get_args(hint) for name, hint in command.__annotations__.items() if name != "return"}
    if not all(len(hint) == 2 and isinstance(hint[1], Declared) for hint in hints.values()):
        raise _Unusual
    flags = {flag: name for name, (_, declared) in hints.items() for flag in declared.names}
    positional = [name for name, (_, declared) in hints.items() if isinstance(declared, Argument)]
    values: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, attached = word.partition("=") if word.startswith("--") else (word, "", "")
        name = flags.get(flag) if word.startswith("-") else next(iter(positional), None)
        if name is None:
            raise _Unusual
        kind, declared = hints[name]
        kind = (
            next(option for option in get_args(kind) if option is not type(None))
            if type(None) in get_args(kind)
            else kind
        )
        text = word if name in positional else attached if equals else "" if kind is bool else next(rest, None)
        if text is None or (kind is bool and equals):
            raise _Unusual
        if get_origin(kind) is list:
            values.setdefault(name, []).append(_converted(get_args(kind)[0], text, declared))
        else:
            values[name] = _converted(kind, text, declared)
            positional = [other for other in positional if other != name]
    required = list(hints)[: len(hints) - len(command.__defaults__ or ())]
    if any(name not in values for name in required):
        raise _Unusual
    return values


def _converted(kind: type, text: str, declared: Declared) -> Any:
    if kind is bool:
        return True
    if kind is str or issubclass(kind, Enum):
        return kind(text)
    if kind not in (int, float) or not text.replace(".", "", 1).isdecimal():
        raise _Unusual
    number = kind(text)
    if not declared.settings.get("min", number) <= number <= declared.settings.get("max", number):
        raise _Unusual
    return number
