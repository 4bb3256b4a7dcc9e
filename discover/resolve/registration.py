"""A decorator may put a definition in a table, where it is used without being named, or is found by its name."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol

# These return a wrapper, or the definition itself, and keep no note of it.
_ONLY_WRAPS = regex(
    r"(?i:.*deprecat.*)|.*(?:method|property|cache|contextmanager|etter|deleter)|wraps|overload|override|final"
    r"|dataclass|total_ordering|unique|runtime_checkable|no_type_check|singledispatch"
)


def registering_decorator(resolver: Resolver, symbol: Symbol) -> str | None:
    """The name of the first decorator of the symbol that is not known to be a mere wrapper."""
    for binding in resolver.bindings(symbol):
        for decorator in decorators_of(binding):
            name = binding.file.spelling(decorator).removeprefix("@").partition("(")[0].strip()
            if not _ONLY_WRAPS.fullmatch(name.rpartition(".")[2]):
                return name
    return None


def decorators_of(binding: Binding) -> list[Node]:
    """A grammar has them inside the declaration, or right before it."""
    declaration = binding.declaration
    decorators = [child for child in declaration.children if child.type == "decorator"]
    above = declaration.prev_named_sibling
    while above is not None and above.type in ("decorator", "comment"):
        if above.type == "decorator":
            decorators.append(above)
        above = above.prev_named_sibling
    return decorators
