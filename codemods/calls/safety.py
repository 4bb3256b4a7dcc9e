"""Whether applying a template to a call keeps its behaviour."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.calls.compatibility import misfit
from codemods.calls.matching import Filling, brief
from codemods.language import editor_for
from codemods.resolved import ParsedTemplate
from discover.model.signatures import Argument, Call, Signature
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.parsed_file import ParsedFile

NAMED_CONSTANT = re.compile(r"([A-Za-z_$][\w$]*)((?:\.[\w$]+)*)")


def hazard(resolver: Resolver, file: ParsedFile, template: ParsedTemplate, filling: Filling, call: Call) -> str | None:
    """How the rewrite could change behaviour."""
    if call.unusual:
        return call.unusual
    if template.awaits and not editor_for(resolver).can_await(file, call.node):
        return "`await` would land in a function that is not async"
    return (
        _disturbed_effect(resolver, file, template, filling)
        or _read_too_late(resolver, file, template, filling)
        or _shared_default(resolver, filling)
    )


def _given(filling: Filling, name: str) -> list[Argument]:
    value = filling.get(name, [])
    return [] if isinstance(value, str) else value


def _placed(template: ParsedTemplate, filling: Filling) -> Iterator[tuple[Node, Node]]:
    """Each argument's value with the hole that it goes into, in the new order of evaluation."""
    return ((argument.value, hole) for hole, name in template.holes for argument in _given(filling, name))


def _disturbed_effect(resolver: Resolver, file: ParsedFile, template: ParsedTemplate, filling: Filling) -> str | None:
    """`swap(read(), read())` has to go on reading twice, and in that order."""
    editor = editor_for(resolver)
    before = sorted((argument.value for name in filling for argument in _given(filling, name)), key=_start)
    placed = list(_placed(template, filling))
    after = [value for value, _ in placed]
    for value in filter(editor.GRAMMAR.has_effects, before):
        what = f"`{brief(file, value)}`, which may have side effects"
        if after.count(value) != 1:
            return f"the template would {'repeat' if value in after else 'drop'} {what}"
        index = after.index(value)
        if editor.is_conditional(placed[index][1]):
            return f"the template would not always evaluate {what}"
        overtaking = [other for other in after[:index] if _start(other) > _start(value)]
        overtaken = [other for other in after[index + 1 :] if _start(other) < _start(value)]
        if not all(map(editor.GRAMMAR.is_constant, [*overtaking, *overtaken])):
            return f"the template would reorder {what}"
    return None


def _start(node: Node) -> int:
    return node.start_byte


def _read_too_late(resolver: Resolver, file: ParsedFile, template: ParsedTemplate, filling: Filling) -> str | None:
    """An argument that moves into a closure has to have the same value whenever that runs."""
    grammar = editor_for(resolver).GRAMMAR
    for value, hole in _placed(template, filling):
        if grammar.is_deferred(hole) and not grammar.is_constant(value) and not _is_steady(resolver, file, value):
            return f"the template would read `{brief(file, value)}` later, when it may have changed"
    return None


def _is_steady(resolver: Resolver, file: ParsedFile, value: Node) -> bool:
    """Whether it is a variable that is set once, and not by a loop."""
    if value.child_count:
        return False
    variable = resolver.language.lookup(file, value, file.spelling(value))
    bindings = resolver.bindings(variable)
    binders = [occurrence for occurrence in resolver.occurrences(file, variable.name) if occurrence.binds == variable]
    return len(bindings) == 1 and len(binders) <= 1 and bindings[0].kind is not Kind.OTHER


def _shared_default(resolver: Resolver, filling: Filling) -> str | None:
    editor = editor_for(resolver)
    for text in (value for value in filling.values() if isinstance(value, str)):
        parsed = editor.parse_expression(text, resolver.project)
        if parsed is None or not (editor.GRAMMAR.is_constant(parsed[1]) or NAMED_CONSTANT.fullmatch(text)):
            return f"it leaves out an argument whose default, `{text}`, is not a constant"
    return None


def template_misfit(template: ParsedTemplate, filling: Filling, news: list[Signature], name: str) -> str | None:
    """Why the rewritten call would not fit NEW."""
    if template.call is None or not news or not all(new.strict for new in news):
        return None
    rests = {
        hole: _given(filling, placeholder) for hole, placeholder in template.holes if placeholder.startswith("$$$")
    }
    arguments = [given for argument in template.call.arguments for given in rests.get(argument.node, [argument])]
    reasons = [misfit(arguments, new, name) for new in news]
    return f"the template does not fit: {reasons[-1]}" if all(reasons) else None
