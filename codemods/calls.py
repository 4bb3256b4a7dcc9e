"""Calls and signatures in terms that every language shares, and whether one fits the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from discover.code import Code
from discover.language import Binding, Occurrence
from discover.repository import Repository
from discover.resolver import Resolver
from discover.values import Attr, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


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
    constructs: bool = False
    awaited: Node | None = None  # the `await` around it
    unusual: str = ""  # what keeps a template from it


class Parameter(NamedTuple):
    name: str
    default: str | None = None  # its source text; None if the argument is required
    by_position: bool = True
    by_keyword: bool = False


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]
    rest: str | None = None
    rest_keywords: str | None = None
    is_async: bool = False
    takes_receiver: bool = False  # it has a further first parameter when called through its class
    strict: bool = True  # a wrong number of arguments is an error
    is_class: bool = False


class Syntax(Protocol):
    """Expressions and calls."""

    CONSTRUCTOR: str
    AWAITS_ANYTHING: bool  # awaiting a plain value is harmless
    OMITTED: str | None  # what a parameter holds when its argument is left out

    def expression_code(self, text: str, repository: Repository) -> tuple[Code, Node] | None:
        """Parse one expression."""

    def is_valid(self, expression: str) -> bool: ...

    def call_at(self, code: Code, callee: Node) -> Call | None: ...

    def signature(self, binding: Binding) -> Signature | None: ...

    def returned_call(self, binding: Binding) -> Call | None:
        """The call that the function returns, if it does nothing else but warn."""

    def has_effects(self, code: Code, node: Node) -> bool: ...

    def is_constant(self, code: Code, node: Node) -> bool: ...

    def is_conditional(self, node: Node, top: Node) -> bool:
        """Whether evaluating `top` may skip the node, or put it off."""

    def is_deferred(self, node: Node) -> bool:
        """Whether the node is evaluated later, inside a function."""

    def needs_parentheses(self, inner: Node, place: Node) -> bool:
        """Whether `inner` needs them to stand where `place` stands."""

    def requoted(self, text: str, code: Code, place: Node) -> str:
        """The text with quotes that can stand at that place, which may be inside a string."""

    def separator(self, code: Code, place: Node, opening: str) -> str:
        """What has to precede an expression with this first character, so that it does not continue the line above."""

    def comments_in(self, node: Node) -> list[Node]: ...

    def is_list(self, node: Node) -> bool:
        """Whether the node is items between brackets, which may each stand on a line."""

    def is_await(self, node: Node) -> bool: ...

    def is_primary(self, node: Node) -> bool:
        """Whether the expression can stand anywhere without parentheses."""

    def is_operand(self, place: Node) -> bool:
        """Whether some expressions would need parentheses to stand here."""

    def can_await(self, code: Code, node: Node) -> bool: ...

    def names_in(self, code: Code, node: Node) -> Iterator[Node]:
        """The identifiers below the node that could be variables."""


def syntax_for(language: str) -> Syntax:
    return cast("Syntax", import_module(f"codemods.{language}.syntax"))


def definitions(resolver: Resolver, symbol: Symbol) -> list[Binding]:
    """The bindings at the end of the symbol's chain of aliases, where they can be read."""
    return [
        one for step in resolver.chain(symbol) for one in resolver.bindings(step) if one.kind in ("function", "class")
    ]


def signatures(resolver: Resolver, symbol: Symbol) -> list[Signature]:
    """Every overload. None at all if the definition cannot be read."""
    syntax = syntax_for(resolver.name)
    found = []
    for binding in definitions(resolver, symbol):
        if binding.kind == "class":
            constructors = (
                one for place in resolver.symbols(Attr(symbol, syntax.CONSTRUCTOR)) for one in resolver.bindings(place)
            )
            read = filter(None, map(syntax.signature, constructors))
            found += [signature._replace(takes_receiver=False, is_class=True) for signature in read]
        elif binding.value is None and (signature := syntax.signature(binding)):
            found.append(signature)
    return found


def as_called(resolver: Resolver, signature: Signature, found: Occurrence) -> Signature:
    """A method called through its class takes the receiver as an argument."""
    on_class = isinstance(found.reads, Attr) and all(
        isinstance(one, Symbol) for one in resolver.values(found.reads.base)
    )
    return (
        signature._replace(parameters=(Parameter("self"), *signature.parameters))
        if signature.takes_receiver and on_class
        else signature
    )


def misfit(arguments: Sequence[Argument], signature: Signature, name: str) -> str:
    """Why the arguments do not fit; empty if they do."""
    by_position = [parameter for parameter in signature.parameters if parameter.by_position]
    count = sum(not argument.keyword and not argument.spread for argument in arguments)
    if count > len(by_position) and signature.rest is None:
        return f"it passes {count} positional arguments, and {name} takes {len(by_position)}"
    filled = {parameter.name for parameter in by_position[:count]}
    for keyword in (argument.keyword for argument in arguments if argument.keyword):
        if any(parameter.name == keyword and parameter.by_keyword for parameter in signature.parameters):
            if keyword in filled:
                return f"{name} would get `{keyword}` twice"
            filled.add(keyword)
        elif signature.rest_keywords is None:
            return f"{name} has no keyword `{keyword}`"
    missing = [one.name for one in signature.parameters if one.default is None and one.name not in filled]
    return f"{name} requires `{missing[0]}`" if missing and not any(argument.spread for argument in arguments) else ""
