"""How commands declare their parameters: Typer's vocabulary, without the cost of importing Typer.

A command's parameter is `Annotated[type, Option(...)]`, the same with `Argument`, or a group: a named tuple of
those, for the options that several commands share.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias, get_args

Command: TypeAlias = Callable[..., None]

REQUIRED = object()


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


class Parameter(NamedTuple):
    type: Any
    declared: Declared
    default: Any


def parameters_of(command: Command) -> dict[str, Parameter]:
    """By name, with the fields of each group in its place."""
    hints = _hints_of(command)
    defaults = dict(zip(reversed(hints), reversed(command.__defaults__ or ()), strict=False))
    parameters = {}
    for name, hint in hints.items():
        if _is_group(hint):
            for field, field_hint in hint.__annotations__.items():
                parameters[field] = _parameter(field_hint, hint._field_defaults[field])
        else:
            parameters[name] = _parameter(hint, defaults.get(name, REQUIRED))
    return parameters


def invoke(command: Command, values: Mapping[str, Any]) -> None:
    """`values` has an entry for each of `parameters_of(command)`."""
    arguments = {}
    for name, hint in _hints_of(command).items():
        arguments[name] = hint._make(values[field] for field in hint._fields) if _is_group(hint) else values[name]
    command(**arguments)


def values_of(command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The values from which `invoke` made these arguments."""
    values: dict[str, Any] = {}
    for name, hint in _hints_of(command).items():
        values |= arguments[name]._asdict() if _is_group(hint) else {name: arguments[name]}
    return values


def _hints_of(command: Command) -> dict[str, Any]:
    return {name: hint for name, hint in command.__annotations__.items() if name != "return"}


def _is_group(hint: Any) -> bool:
    return not get_args(hint)


def _parameter(hint: Any, default: Any) -> Parameter:
    value_type, declared = get_args(hint)
    return Parameter(value_type, declared, default)
