"""What kind of thing an API is, where its definition shows that. None means that it does not."""

from __future__ import annotations

import re
from enum import Enum

from codemods.calls.compatibility import definitions
from codemods.calls.sorts import sorts_held
from codemods.language import editor_for
from codemods.templates import Sort
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Expr, Instance, Value
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import descendants, field

# What every function, class or object has, and what a test runner adds.
_GIVEN = regex(r"__\w+__|call|apply|bind|name|length|prototype|toString|hasOwnProperty|mro|mock\w*")
_ABSTRACT = regex(r"\babstract(?:method|property|classmethod|staticmethod)\b")


class Yield(Enum):
    """How a call hands over its result."""

    AT_ONCE = "no generator"
    GENERATOR = "a generator"
    ASYNC_GENERATOR = "an async generator"


def is_callable(resolver: Resolver, symbol: Symbol) -> bool | None:
    sorts = sorts_held(resolver, symbol)
    if sorts == {Sort.FUNCTION}:
        return True
    return None if Sort.FUNCTION in sorts else False


def is_property(resolver: Resolver, symbol: Symbol) -> bool:
    return any(binding.kind is Kind.FUNCTION and binding.value for binding in definitions(resolver, symbol))


def is_changing_property(resolver: Resolver, symbol: Symbol) -> bool:
    """Whether reading it sets or calls something."""
    grammar = editor_for(resolver).GRAMMAR
    getter = next((binding for binding in definitions(resolver, symbol) if binding.value), None)
    body = field(getter.declaration, "body") if getter and getter.kind is Kind.FUNCTION else None
    if body is None:
        return False
    return grammar.has_effects(body) or any(node.type in grammar.assignments for node in descendants(body))


def is_function(resolver: Resolver, symbol: Symbol) -> bool:
    """And neither a class nor a property."""
    bindings = definitions(resolver, symbol)
    return bool(bindings) and all(binding.kind is Kind.FUNCTION and not binding.value for binding in bindings)


def is_class(resolver: Resolver, symbol: Symbol) -> bool:
    bindings = definitions(resolver, symbol)
    return bool(bindings) and all(binding.kind is Kind.CLASS for binding in bindings)


def is_no_constructor(resolver: Resolver, symbol: Symbol) -> bool:
    """Of JavaScript's functions, only a plain `function` takes `new`."""
    functions = [binding.declaration for binding in definitions(resolver, symbol)]
    return bool(functions) and all(
        function.type in ("arrow_function", "method_definition")
        or any(child.type in ("async", "*") for child in function.children)
        for function in functions
    )


def is_instance_method(resolver: Resolver, symbol: Symbol) -> bool:
    """In a language whose classes do not hold these themselves."""
    declarations = [binding.declaration for binding in definitions(resolver, symbol)]
    in_class = [node for node in declarations if node.parent and node.parent.type == "class_body"]
    return bool(in_class) and not any(child.type == "static" for node in in_class for child in node.children)


def reads_this(resolver: Resolver, symbol: Symbol) -> bool:
    functions = (binding.declaration for binding in definitions(resolver, symbol) if binding.kind is Kind.FUNCTION)
    methods = (function for function in functions if function.type != "arrow_function")
    return any(node.type == "this" for method in methods for node in descendants(method))


def yields(resolver: Resolver, symbol: Symbol) -> Yield | None:
    binding = next(reversed(definitions(resolver, symbol)), None)
    body = field(binding.declaration, "body") if binding else None
    if binding is None or body is None:
        return None
    own = descendants(body, stop=editor_for(resolver).GRAMMAR.functions)
    if not any(node.type in ("yield", "yield_expression") for node in own) or makes_context_manager(binding):
        return Yield.AT_ONCE
    is_async = any(child.type == "async" for child in binding.declaration.children)
    return Yield.ASYNC_GENERATOR if is_async else Yield.GENERATOR


def makes_context_manager(binding: Binding) -> bool:
    return "contextmanager" in _decorators(binding)


def is_abstract(binding: Binding) -> bool:
    has_keyword = any(child.type == "abstract" for child in binding.declaration.children)
    return has_keyword or _ABSTRACT.search(_decorators(binding)) is not None


def _decorators(binding: Binding) -> str:
    return "".join(map(binding.file.spelling, decorators_of(binding)))


def _may_add_members(binding: Binding) -> bool:
    return bool(re.sub(r"@(?:\w+\.)?(?:dataclass|final|total_ordering)\b[^@]*", "", _decorators(binding)))


def has_member(resolver: Resolver, owner: Expr, name: str) -> bool | None:
    answers = {_has_member(resolver, value, name) for value in resolver.values(owner)}
    return answers.pop() if len(answers) == 1 else None


def _has_member(resolver: Resolver, value: Value, name: str) -> bool | None:
    holder = value.cls if isinstance(value, Instance) else value
    if not isinstance(holder, Symbol) or not holder.path:
        return None
    if _GIVEN.fullmatch(name) or any(map(resolver.bindings, resolver.symbols(Attr(value, name)))):
        return True
    for cls in resolver.ancestors(holder):
        bindings = resolver.bindings(cls)
        # `@lru_cache` adds `cache_clear`, and `__getattr__` may add anything.
        if not bindings or any(map(_may_add_members, bindings)) or resolver.bindings(cls.child("__getattr__")):
            return None
    # `legacyRead.sync = ...`
    assignments = (use for use in resolver.everywhere(name) if use.role is Role.ASSIGNMENT or use.role.may_implement)
    return any(use.base is not None and value in resolver.values(use.base) for use in assignments)
