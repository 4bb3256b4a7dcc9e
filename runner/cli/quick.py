"""Reading a plain, correct command line without Typer.

Typer and the pydantic that it loads take longer to start than most runs take. So this reads the same
declarations, and gives up on anything out of the ordinary: help, errors and completion are Typer's.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from types import NoneType
from typing import Any, get_args, get_origin

from runner.cli.declare import REQUIRED, Argument, Declared, Parameter


class _Unusual(Exception):
    pass


def quick_values(parameters: Mapping[str, Parameter], words: Sequence[str]) -> dict[str, Any] | None:
    """A value for each parameter, or None if Typer has to look at the words."""
    try:
        given = _given_values(parameters, words)
    except (_Unusual, ValueError):
        return None
    values = {name: given.get(name, parameter.default) for name, parameter in parameters.items()}
    return None if REQUIRED in values.values() else values


def _given_values(parameters: Mapping[str, Parameter], words: Sequence[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, text in _texts(parameters, words):
        value_type, declared = _type_of(parameters[name]), parameters[name].declared
        if get_origin(value_type) is list:
            values.setdefault(name, []).append(_converted(get_args(value_type)[0], text, declared))
        else:
            values[name] = _converted(value_type, text, declared)
    return values


def _texts(parameters: Mapping[str, Parameter], words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each parameter that is given, with its text. A flag's text is empty."""
    by_flag = {flag: name for name, parameter in parameters.items() for flag in parameter.declared.names}
    positional = [name for name, parameter in parameters.items() if isinstance(parameter.declared, Argument)]
    rest = iter(words)
    for word in rest:
        flag, _, attached = word.partition("=")
        if word in by_flag and _type_of(parameters[by_flag[word]]) is bool:
            yield by_flag[word], ""
        elif word in by_flag and (text := next(rest, None)) is not None:
            yield by_flag[word], text
        elif attached and flag.startswith("--") and flag in by_flag:
            yield by_flag[flag], attached
        elif word.startswith("-") or not positional:
            raise _Unusual
        elif get_origin(_type_of(parameters[positional[0]])) is list:
            yield positional[0], word
        else:
            yield positional.pop(0), word


def _type_of(parameter: Parameter) -> Any:
    """`str` for `str | None`."""
    choices = get_args(parameter.type)
    return choices[0] if NoneType in choices else parameter.type


def _converted(value_type: type, text: str, declared: Declared) -> Any:
    if value_type is bool and not text:
        return True
    if value_type is str or issubclass(value_type, Enum):
        return value_type(text)
    if value_type not in (int, float) or not text.replace(".", "", 1).isdecimal():
        raise _Unusual
    number = value_type(text)
    if not declared.settings.get("min", number) <= number <= declared.settings.get("max", number):
        raise _Unusual
    return number
