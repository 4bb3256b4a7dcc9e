"""A decorator may put a definition in a table, where it is used without being named, or is found by its name."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bindings import Binding
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

# These return a wrapper, or the definition itself, and keep no note of it.
_ONLY_WRAPS = regex(
    r"(?i:.*deprecat.*)|.*(?:method|property|cache|contextmanager|etter|deleter)|wraps|overload|override|final"
    r"|dataclass|total_ordering|unique|runtime_checkable|no_type_check|singledispatch"
)


def registering_decorator(resolver: Resolver, symbol: Symbol) -> str | None:
    """The name of the first decorator of the symbol that is not known to be a mere wrapper."""
    decorators = ((binding.file, node) for binding in resolver.bindings(symbol) for node in decorators_of(binding))
    return next((_name_of(file, node) for file, node in decorators if not is_known_wrapper(file, node)), None)


def is_known_wrapper(file: ParsedFile, decorator: Node) -> bool:
    return _ONLY_WRAPS.fullmatch(_name_of(file, decorator).rpartition(".")[2]) is not None


def _name_of(file: ParsedFile, decorator: Node) -> str:
    return file.spelling(decorator).removeprefix("@").partition("(")[0].strip()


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
