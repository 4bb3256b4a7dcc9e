"""Matching a call against a template, and deciding whether the rewrite keeps its behaviour."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from codemods.calls import Argument, Call, Signature, Syntax, misfit
from codemods.rules import PLACEHOLDER, SELF, Template
from discover.code import Code, descendants
from discover.errors import Refusal
from discover.repository import Repository

if TYPE_CHECKING:
    from tree_sitter import Node

HEAD = "_migrate_head_"
Filling = dict[str, list[Argument] | str]  # for each placeholder its arguments, or the text of a default


class Parsed(NamedTuple):
    """NEW's side of a template as code, with an identifier standing in for the head and each placeholder."""

    code: Code
    top: Node
    head: Node | None
    holes: list[tuple[Node, str]]  # in the order in which they are evaluated
    names: list[Node]  # the free names, which the site has to provide
    awaits: bool


def parse_template(syntax: Syntax, template: Template, has_head: bool, repository: Repository) -> Parsed | None:
    def stand_in(match: re.Match[str]) -> str:
        return (
            match[0]
            if match[1] is None
            else f"_migrate_{'rest' if match[1][1] == '$' else 'one'}_{match[1].lstrip('$')}"
        )

    text = template.before + (HEAD if has_head else "") + PLACEHOLDER.sub(stand_in, template.after)
    parsed = syntax.expression_code(text, repository)
    if parsed is None:
        return None
    code, top = parsed
    leaves = [node for node in descendants(top) if node.child_count == 0]
    holes = [
        (node, ("$$$" if match[1] == "rest" else "$") + match[2])
        for node in leaves
        if (match := re.fullmatch(r"_migrate_(one|rest)_(\w+)", code.spelling(node)))
    ]
    for node, name in holes:
        if name.startswith("$$$") and (node.parent is None or not syntax.is_list(node.parent)):
            raise Refusal(f"{name} stands for several arguments, so it has to be an item of a call or a list.")
    head = next((node for node in leaves if code.spelling(node) == HEAD), None)
    names = [node for node in syntax.names_in(code, top) if not code.spelling(node).startswith("_migrate_")]
    awaits = any(map(syntax.is_await, descendants(top)))
    return Parsed(code, top, head, holes, names, awaits)


def match_call(syntax: Syntax, code: Code, template: Template, call: Call, old: Signature | None) -> Filling | str:
    """The arguments for each placeholder, or why the call does not match."""
    if call.constructs != template.constructs:
        return f"the template is for a call {'with' if template.constructs else 'without'} `new`"
    if template.awaited and not call.awaited:
        return "the template is for a call that is awaited"
    left = list(call.arguments)
    filling: Filling = {}
    position = 0
    for slot in template.slots:
        if slot.is_rest:
            filling[slot.text], left = left, []
            break
        parameters = old.parameters if old else ()
        declared = next(
            (
                one
                for index, one in enumerate(parameters)
                if (one.name == slot.keyword if slot.keyword else index == position)
            ),
            None,
        )
        position += not slot.keyword
        keyword = slot.keyword or (declared.name if declared else "")
        argument = next((one for one in left if keyword and one.keyword == keyword), None)
        if (
            argument is None
            and left
            and not left[0].keyword
            and (not slot.keyword or (declared and declared.by_position))
        ):
            argument = left[0]
        if (argument and argument.spread) or (argument is None and any(one.spread for one in left)):
            return "a spread hides its arguments"
        if argument is None:
            default = None if declared is None else syntax.OMITTED if declared.default is None else declared.default
            if not template.inferred or default is None:
                hidden = old is None and any(one.keyword for one in left)
                return (
                    "it passes an argument by keyword, and OLD's definition cannot be read"
                    if hidden
                    else f"it has no argument for {slot.text}"
                )
            filling[slot.text] = default
            continue
        left.remove(argument)
        if slot.is_literal and code.spelling(argument.value).replace("'", '"') != slot.text.replace("'", '"'):
            return f"its argument is not {slot.text}"
        takes_default = template.inferred and code.spelling(argument.value) == syntax.OMITTED
        filling[slot.text] = declared.default if takes_default and declared and declared.default else [argument]
    if left:
        return (
            "a spread hides its arguments"
            if left[0].spread
            else f"the template has no place for its argument `{brief(code, left[0].node)}`"
        )
    return filling


def brief(code: Code, node: Node) -> str:
    text = " ".join(code.spelling(node).split())
    return text if len(text) <= 40 else text[:37] + "..."


def hazard(syntax: Syntax, code: Code, parsed: Parsed, filling: Filling, call: Call) -> str:
    """How the rewrite could change behaviour; empty if it cannot."""
    if call.unusual:
        return call.unusual
    if parsed.awaits and not syntax.can_await(code, call.node):
        return "`await` would land in a function that is not async"
    given = {name: value for name, value in filling.items() if not isinstance(value, str)}
    before = sorted(
        (argument.value for arguments in given.values() for argument in arguments), key=lambda node: node.start_byte
    )
    after = [(argument.value, hole) for hole, name in parsed.holes for argument in given.get(name, [])]
    order = [value for value, _ in after]
    for value in (value for value in before if syntax.has_effects(code, value)):
        what = f"`{brief(code, value)}`, which may have side effects"
        if order.count(value) != 1:
            return f"the template would {'repeat' if value in order else 'drop'} {what}"
        if syntax.is_conditional(after[order.index(value)][1], parsed.top):
            return f"the template would not always evaluate {what}"
        for index, other in enumerate(order):
            moved = (other.start_byte < value.start_byte) != (index < order.index(value))
            if other != value and moved and not syntax.is_constant(code, other):
                return f"the template would reorder {what}"
    return ""


def template_misfit(syntax: Syntax, parsed: Parsed, filling: Filling, news: list[Signature], name: str) -> str:
    """Why the rewritten call would not fit NEW."""
    call = syntax.call_at(parsed.code, parsed.head) if parsed.head else None
    if call is None or not news:
        return ""
    rests = {
        node: value
        for node, hole in parsed.holes
        if hole.startswith("$$$") and not isinstance(value := filling[hole], str)
    }
    arguments = [one for argument in call.arguments for one in rests.get(argument.node, [argument])]
    reasons = [misfit(arguments, new, name) if new.strict else "" for new in news]
    return f"the template does not fit: {reasons[-1]}" if all(reasons) else ""


def uses_receiver(parsed: Parsed) -> bool:
    return any(name == SELF for _, name in parsed.holes)
