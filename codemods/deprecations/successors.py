"""What takes a deprecated API's place, where its own code proves that. A message never does."""

from __future__ import annotations

from typing import NamedTuple

from codemods.calls import inlining
from codemods.calls.compatibility import definitions, signatures
from codemods.calls.inlining import Wrapper
from codemods.calls.variables import declared, is_reassigned, read_by
from codemods.deprecations.overriding import library_overriders, overriders
from codemods.rules import Rule
from codemods.templates import Template
from discover.deprecations.marks import marking_of
from discover.model.api_names import ApiName
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Instance
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, descendants, field, items

_UNPROVED = "its code does not show it to be an alias of another API, or only to forward to one"
_ANY_RULE = Rule("", "", ApiName(None, ()), ApiName(None, ()))


class Unproved(Exception):
    """Why no rule can be made, as the reason that its uses are given."""


class Successor(NamedTuple):
    symbol: Symbol  # in the code that runs
    template: Template | None = None  # None where a new name is enough
    exception: str = ""  # a class of the library whose override does something else


def successor_of(resolver: Resolver, marked: Symbol) -> Successor:
    successor = _by_its_code(resolver, marked)
    if overriding := overriders(resolver, marked):
        raise Unproved(f"{overriding[0].parent.name} overrides it, and a call of another member would pass that by")
    if patch := _patch_of(resolver, successor.symbol):
        raise Unproved(f"{patch.where} replaces {patch.word}, and would not catch the same calls afterwards")
    others = (own for own in library_overriders(resolver, marked) if not _forwards_alike(resolver, own, successor))
    return successor._replace(exception=next((own.parent.name for own in others), ""))


def _patch_of(resolver: Resolver, new: Symbol) -> Occurrence | None:
    """A forwarder looks the new name up in its own module, where the user's import would take it once."""
    patches = (use for use in resolver.everywhere(new.name) if use.role in (Role.PATCH, Role.ASSIGNMENT))
    for patch in patches if not resolver.is_member(new) else ():
        steps = (step for symbol in resolver.symbols(patch.reads) for step in resolver.chain(symbol))
        if any(new in resolver.chain(marking_of(resolver).code_of(resolver, step) or step) for step in steps):
            return patch
    return None


def _by_its_code(resolver: Resolver, marked: Symbol) -> Successor:
    marking = marking_of(resolver)
    code = marking.code_of(resolver, marked)
    if code is None:
        raise Unproved("only its declaration can be read, and no code shows what it does")
    for step in (step for step in resolver.chain(code) if step.name == code.name):
        new = marking.alias_of(resolver, step)
        is_passed_on = new and new.name == step.name and new in resolver.chain(step) and resolver.bindings(step)
        if new and not is_passed_on:
            defined = _defined(resolver, new)
            offered = _offered(resolver, defined, step)
            if _is_unexported(offered) and resolver.kind(offered) is Kind.FUNCTION:
                return _forwarded(resolver, marked, defined)  # a bundle's own name for it: `export { o as old }`
            return _aliased(resolver, marked, step, offered)
    return _forwarded(resolver, marked, _defined(resolver, code))


def _forwards_alike(resolver: Resolver, override: Symbol, successor: Successor) -> bool:
    try:
        own = _by_its_code(resolver, override)
    except Unproved:
        return False
    return (own.symbol.name, own.template) == (successor.symbol.name, successor.template)


def _defined(resolver: Resolver, symbol: Symbol) -> Symbol:
    """Behind its imports. An export that renames it is an API of its own, and so is a path from outside."""
    steps = resolver.chain(symbol)
    if outside := next((step for step in steps if step.is_outside), None):
        return outside
    named = next((step for step in steps if step.is_export and resolver.default), declared(resolver, symbol))
    return [step for step in resolver.chain(named) if step.name == named.name][-1]


def _is_unexported(symbol: Symbol) -> bool:
    return symbol.is_library and symbol.is_private and len(symbol.path) == 1


def _offered(resolver: Resolver, symbol: Symbol, old: Symbol) -> Symbol:
    """The export that a library's local name has besides OLD, as in `export { f as fresh }`."""
    bindings = resolver.bindings(symbol) if _is_unexported(symbol) else []
    names = (own.assigned_to for binding in bindings for own in resolver.occurrences(binding.file, symbol.name))
    exports = (own for own in (symbol.as_export(), *names) if own and own.is_export and own.name != old.name)
    named = (own for own in exports if bindings and own.name != resolver.default and symbol in resolver.chain(own))
    return next(named, symbol)


def _aliased(resolver: Resolver, marked: Symbol, old: Symbol, new: Symbol) -> Successor:
    is_member = len(old.path) > 1
    if not new.path:
        raise Unproved("it stands for a module")
    sibling = old.renamed(new.name)  # `{ fresh, old: fresh }`
    if is_member and sibling != new and (held := marking_of(resolver).alias_of(resolver, sibling)):
        new = sibling if _defined(resolver, held) == new else new
    if is_member != resolver.is_member(new) or (is_member and new.parent not in resolver.ancestors(old.parent)):
        raise Unproved(_UNPROVED)
    if not is_member and resolver.kind(new) is Kind.VARIABLE and _varies(resolver, new):
        raise Unproved(f"it is a copy of {new.name}, which is set again later")
    if is_member and resolver.kind(old) is not Kind.FUNCTION:
        _require_no_override(resolver, marked, new)
    return Successor(new)


def _varies(resolver: Resolver, variable: Symbol) -> bool:
    values = [binding for binding in resolver.bindings(variable) if binding.kind is not Kind.TYPE]
    if len(values) > 1:  # a compiler first sets each export to `undefined`
        return marking_of(resolver).alias_of(resolver, variable) is None
    return len(resolver.bindings(variable)) == 1 and is_reassigned(resolver, variable)


def _require_no_override(resolver: Resolver, marked: Symbol, new: Symbol) -> None:
    """`old = new` in a class is that very function, whatever a subclass calls `new`."""
    for member in resolver.symbols(Attr(Instance(marked.parent), new.name)):
        if overriding := overriders(resolver, member):
            raise Unproved(f"{overriding[0].parent.name} overrides {new.name}, which the old name does not call")


def _forwarded(resolver: Resolver, marked: Symbol, old: Symbol) -> Successor:
    functions = [binding for binding in definitions(resolver, old) if not _is_overload(binding)]
    # A property has a value.
    is_function = len(functions) == 1 and functions[0].kind is Kind.FUNCTION and functions[0].value is None
    call = marking_of(resolver).returned_call(resolver, functions[0]) if is_function else None
    named = resolver.symbols(read_by(resolver, functions[0].file, call.callee)) if call else []
    if call is None or len(named) != 1 or resolver.kind(named[0]) is Kind.PARAMETER:
        raise Unproved(_UNPROVED)
    new, wrapper = _defined(resolver, named[0]), inlining.as_wrapper(resolver, old, functions[0], call)
    if resolver.is_member(new):
        _require_plain_receiver(resolver, marked, old, new, wrapper)
    elif resolver.kind(new) is Kind.VARIABLE and _varies(resolver, new):
        raise Unproved(f"it calls {new.name}, which is set again later")
    if _is_dropped(call) and not _returns_nothing(resolver, new):
        raise Unproved(f"it drops what {new.name} returns")
    if _is_async(resolver, old) and not _is_async(resolver, new):
        raise Unproved(f"it is async, and {new.name} is not shown to be")
    if inferred := inlining.inferred_from(resolver, _ANY_RULE, wrapper, old, new):
        return Successor(_offered(resolver, new, marked), inferred.template)
    if reason := inlining.why_another_call(resolver, wrapper, old, new):
        raise Unproved(reason)
    return Successor(_offered(resolver, new, marked))


def _is_dropped(call: Call) -> bool:
    holders = (parent for _, parent in climb(call.node) if parent.type.endswith(("statement", "function")))
    return next(holders).type == "expression_statement"


def _returns_nothing(resolver: Resolver, function: Symbol) -> bool:
    code = marking_of(resolver).code_of(resolver, resolver.chain(function)[-1])
    defined = definitions(resolver, code) if code else []
    bodies = [field(own.declaration, "body") for own in defined if own.kind is Kind.FUNCTION and not _is_overload(own)]
    if len(bodies) != 1 or bodies[0] is None or not bodies[0].type.endswith("block") or _is_async(resolver, function):
        return False
    parts = descendants(bodies[0])
    return not any(part.type.startswith("yield") or (part.type == "return_statement" and items(part)) for part in parts)


def _is_overload(function: Binding) -> bool:
    return function.file.spelling(field(function.declaration, "body")) in ("", "...")


def _require_plain_receiver(resolver: Resolver, marked: Symbol, old: Symbol, new: Symbol, wrapper: Wrapper) -> None:
    """A member is called on the old one's receiver, or on its own class."""
    receiver = wrapper.file.spelling(wrapper.call.callee).rpartition(".")[0]
    if receiver == wrapper.receiver:
        return
    if receiver.rpartition(".")[2] != new.parent.name:
        raise Unproved(_UNPROVED)
    if len(old.path) > 1 and new.parent in resolver.ancestors(old.parent):
        _require_no_override(resolver, marked, new)


def _is_async(resolver: Resolver, function: Symbol) -> bool:
    return any(signature.is_async for signature in signatures(resolver, function))
