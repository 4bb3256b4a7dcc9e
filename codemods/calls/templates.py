"""NEW's side of a template, parsed as code."""

from __future__ import annotations

import re

from codemods.language import editor_for, variables_in
from codemods.resolved import ParsedTemplate
from codemods.rules import PLACEHOLDER, Template
from discover.errors import Refusal
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants

_HEAD = "_migrate_head_"
_STAND_IN = re.compile(r"_migrate_(one|rest)_(\w+)")


def parse_template(resolver: Resolver, template: Template, has_head: bool) -> ParsedTemplate | None:
    """None if it is no expression of this language."""
    editor = editor_for(resolver)
    text = template.before + (_HEAD if has_head else "") + PLACEHOLDER.sub(_stand_in, template.after)
    parsed = editor.parse_expression(text, resolver.project)
    if parsed is None:
        return None
    file, top = parsed
    leaves = [node for node in descendants(top) if node.child_count == 0]
    holes = [(leaf, _placeholder(match)) for leaf in leaves if (match := _STAND_IN.fullmatch(file.spelling(leaf)))]
    for node, name in holes:
        if name.startswith("$$$") and (node.parent is None or node.parent.type not in editor.GRAMMAR.lists):
            raise Refusal(f"{name} stands for several arguments, so it has to be an item of a call or a list.")
    head = next((leaf for leaf in leaves if file.spelling(leaf) == _HEAD), None)
    call = resolver.language.call_at(file, head) if head else None
    names = [name.node for name in variables_in(resolver, file, top) if not name.word.startswith("_migrate_")]
    awaits = any(node.type == editor.GRAMMAR.awaiting for node in descendants(top))
    return ParsedTemplate(file, top, head, call, holes, names, awaits)


def _stand_in(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]  # a string
    return f"_migrate_{'rest' if match[1].startswith('$$$') else 'one'}_{match[1].lstrip('$')}"


def _placeholder(stand_in: re.Match[str]) -> str:
    return ("$$$" if stand_in[1] == "rest" else "$") + stand_in[2]
