"""The decorators that mark: PEP 702's, and those that libraries wrote before it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.deprecations.python.constants import constant
from discover.deprecations.python.paths import definitions
from discover.deprecations.python.tracing import Trace, warning
from discover.model.bindings import Binding
from discover.python import grammar, modules
from discover.python.calls import signature
from discover.python.expressions import expression
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_ABOUT_ARGUMENTS = re.compile(r"param|arg|kw|keyword|option|positional|signature|default|renamed")
_PASSES_ALL_ON = re.compile(r"\w+\((?:self,|cls,)?\*\w+,\*\*\w+,?\)")
_DEEPEST = 2


def is_standard(resolver: Resolver, file: ParsedFile, decorator: Node) -> bool:
    """PEP 702's, under any name."""
    named = resolver.symbols(expression(file, field(decorator, "function")))
    steps = (step for symbol in named for step in resolver.chain(symbol) if step.name == "deprecated")
    homes = (modules.name_of(resolver.project, step).partition(".")[0] for step in steps if not step.is_editable)
    return any(home in ("warnings", "typing_extensions") for home in homes)


def message_of(resolver: Resolver, file: ParsedFile, decorator: Node) -> str | None:
    if not (is_standard(resolver, file, decorator) or _marks(resolver, file, decorator, 0)):
        return None
    arguments = (field(own, "value") or own for own in items(field(decorator, "arguments")))
    texts = [text for argument in arguments if isinstance(text := constant(file, argument, {}), str)]
    if is_standard(resolver, file, decorator) and texts:
        return texts[0]
    return next((text for text in texts if " " in text), f"@{file.spelling(decorator)}")


def _marks(resolver: Resolver, file: ParsedFile, decorator: Node, depth: int) -> bool:
    """By its code where that tells, and else by its name."""
    callee = field(decorator, "function") or decorator
    name = grammar.last_name(file, callee).lower()
    defined = definitions(resolver, expression(file, callee))
    if _ABOUT_ARGUMENTS.search(name):
        return False
    if any(_traced(resolver, binding, wrapper).message is not None for binding, wrapper in _wrappers(defined)):
        return True
    if any(_warns_of_arguments(resolver, binding.file, wrapper) for binding, wrapper in _wrappers(defined)):
        return False
    if "deprecat" in name:
        return not defined or any(b"warn" in binding.file.text.lower() for binding in defined)
    # `def legacy(name): return deprecated(...)`
    results = ((own.file, last) for own in defined for last in items(field(own.declaration, "body"))[-1:])
    calls = [(home, items(last)[0]) for home, last in results if last.type == "return_statement" and items(last)]
    return depth < _DEEPEST and any(
        call.type == "call" and (is_standard(resolver, home, call) or _marks(resolver, home, call, depth + 1))
        for home, call in calls
    )


def _wrappers(defined: list[Binding]) -> Iterator[tuple[Binding, Node]]:
    """The inner functions that may take the decorated one's place."""
    for binding in defined:
        inner = (node for node in descendants(binding.declaration) if node.type == "function_definition")
        yield from (
            (binding, node) for node in inner if node != binding.declaration and signature(binding.file, node).rest
        )


def _traced(resolver: Resolver, decorator: Binding, wrapper: Node) -> Trace:
    return Trace(resolver, decorator.file, items(field(wrapper, "body")), {})


def _warns_of_arguments(resolver: Resolver, file: ParsedFile, wrapper: Node) -> bool:
    own = signature(file, wrapper)
    names = {own.rest, own.rest_keywords}
    calls = (node for node in descendants(wrapper) if node.type == "call")
    for call in (call for call in calls if warning(resolver, file, call, {}) is not None):
        guards = (field(parent, "condition") or field(parent, "right") for _, parent in climb(call))
        if any(file.spelling(part) in names for guard in guards if guard for part in descendants(guard)):
            return True
    return False


def is_transparent(resolver: Resolver, file: ParsedFile, decorator: Node) -> bool:
    """Whether it marks, and is shown to do nothing else."""
    if is_standard(resolver, file, decorator):
        return True
    defined = definitions(resolver, expression(file, field(decorator, "function") or decorator))
    traces = [_traced(resolver, binding, wrapper) for binding, wrapper in _wrappers(defined)]
    return bool(traces) and all(map(_only_warns, traces))


def _only_warns(trace: Trace) -> bool:
    passes_on = _PASSES_ALL_ON.fullmatch("".join(trace.file.spelling(trace.returned).removeprefix("await ").split()))
    return trace.message is not None and not trace.does_more and passes_on is not None
