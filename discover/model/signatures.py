"""Calls, and the signatures that they have to fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from discover.model.expressions import Expr, Vague

HAS_TYPE_ARGUMENTS = "it has type arguments"


class Argument(NamedTuple):
    node: Node
    value: Node
    keyword: str = ""
    spread: bool = False


class Call(NamedTuple):
    node: Node
    callee: Node
    brackets: Node | None  # the argument list
    arguments: tuple[Argument, ...]
    constructs: bool = False  # it is written with `new`
    awaited: Node | None = None  # the `await` around it
    unusual: str = ""  # what keeps a template from it

    @property
    def has_spread(self) -> bool:
        return any(argument.spread for argument in self.arguments)


class Parameter(NamedTuple):
    name: str
    default: str | None = None  # its source text; None if the argument is required
    by_position: bool = True
    by_keyword: bool = False
    type: Expr = Vague.UNKNOWN


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    rest: str | None = None
    rest_keywords: str | None = None
    returns: Expr = Vague.UNKNOWN
    is_async: bool = False
    takes_receiver: bool = False  # it has a further first parameter when called through its class
    strict: bool = True  # a wrong number of arguments is an error
    is_class: bool = False

    @property
    def positional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.by_position]

    @property
    def required(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.default is None]


def misfit(arguments: Sequence[Argument], signature: Signature, name: str) -> str | None:
    """Why the arguments do not fit."""
    positional = [argument for argument in arguments if not argument.keyword and not argument.spread]
    if len(positional) > len(signature.positional) and signature.rest is None:
        return f"it passes {len(positional)} positional arguments, and {name} takes {len(signature.positional)}"
    filled = {parameter.name for parameter in signature.positional[: len(positional)]}
    keywords = {parameter.name for parameter in signature.parameters if parameter.by_keyword}
    for keyword in (argument.keyword for argument in arguments if argument.keyword):
        if keyword not in keywords and signature.rest_keywords is None:
            return f"{name} has no keyword `{keyword}`"
        if keyword in keywords and keyword in filled:
            return f"{name} would get `{keyword}` twice"
        filled |= {keyword} & keywords
    missing = [parameter.name for parameter in signature.required if parameter.name not in filled]
    if missing and not any(argument.spread for argument in arguments):
        return f"{name} requires `{missing[0]}`"
    return None
