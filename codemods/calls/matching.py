"""Matching a call against OLD's side of a template."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from codemods.rules import Slot, Template
from discover.model.signatures import Argument, Call, Parameter, Signature
from discover.syntax.parsed_file import ParsedFile

Filling: TypeAlias = dict[str, list[Argument] | str]  # for each placeholder its arguments, or the text of a default


class NoMatch(NamedTuple):
    reason: str
    is_hidden: bool = False  # the call may well have the pattern's shape


_SPREAD = NoMatch("a spread hides its arguments", is_hidden=True)


def match_call(
    file: ParsedFile, template: Template, call: Call, old: Signature | None, omitted: str | None
) -> Filling | NoMatch:
    """`omitted` is what a parameter holds, in this language, when its argument is left out."""
    if call.constructs != template.constructs:
        return NoMatch(f"the template is for a call {'with' if template.constructs else 'without'} `new`")
    if template.awaited and not call.awaited:
        return NoMatch("the template is for a call that is awaited")
    left = list(call.arguments)
    filling: Filling = {}
    for slot, parameter in _with_parameters(template.slots, old):
        if slot.is_rest:
            return {**filling, slot.text: left}
        argument = _argument_for(slot, parameter, left)
        if argument.spread if argument else any(other.spread for other in left):
            return _SPREAD
        default = _default_of(parameter, omitted) if template.inferred else None
        if argument is None:
            if default is None:
                return _missing(slot, old, left)
            filling[slot.text] = default
            continue
        left.remove(argument)
        text = file.spelling(argument.value)
        if slot.is_literal and text.replace("'", '"') != slot.text.replace("'", '"'):
            return NoMatch(f"its argument is not {slot.text}")
        filling[slot.text] = default if default and default != omitted and text == omitted else [argument]
    if left:
        return (
            _SPREAD
            if left[0].spread
            else NoMatch(f"the template has no place for its argument `{brief(file, left[0].node)}`")
        )
    return filling


def _with_parameters(slots: tuple[Slot, ...], old: Signature | None) -> list[tuple[Slot, Parameter | None]]:
    """Each slot with the parameter of OLD's that it stands for."""
    parameters = old.parameters if old else ()
    by_name, in_order = {parameter.name: parameter for parameter in parameters}, iter(parameters)
    return [(slot, by_name.get(slot.keyword) if slot.keyword else next(in_order, None)) for slot in slots]


def _argument_for(slot: Slot, parameter: Parameter | None, left: list[Argument]) -> Argument | None:
    keyword = slot.keyword or (parameter.name if parameter else None)
    if named := next((argument for argument in left if argument.keyword == keyword), None):
        return named
    may_be_positional = not slot.keyword or (parameter is not None and parameter.by_position)
    return left[0] if may_be_positional and left and not left[0].keyword else None


def _default_of(parameter: Parameter | None, omitted: str | None) -> str | None:
    return None if parameter is None else parameter.default or omitted


def _missing(slot: Slot, old: Signature | None, left: list[Argument]) -> NoMatch:
    if old is None and any(argument.keyword for argument in left):
        return NoMatch("it passes an argument by keyword, and OLD's definition cannot be read")
    return NoMatch(f"it has no argument for {slot.text}")


def brief(file: ParsedFile, node: Node) -> str:
    text = " ".join(file.spelling(node).split())
    return text if len(text) <= 40 else text[:37] + "..."
