"""Learning the template from a deprecated wrapper."""

from __future__ import annotations

import re
from typing import NamedTuple

from tree_sitter import Node

from codemods.calls.captures import Captures
from codemods.calls.compatibility import definitions, signatures
from codemods.calls.variables import declared, is_reassigned, read_by
from codemods.language import editor_for, variables_in
from codemods.rules import Rule
from codemods.templates import HEAD, SELF, Template, substituted
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Argument, Call, Parameter, Signature
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

NAMED_CONSTANT = regex(r"([A-Za-z_$][\w$]*)((?:\.[\w$]+)*)")
_REST = "$$$REST"
_OF_ITS_PLACE = ("arguments", "__name__", "__file__", "__package__", "__doc__", "__dirname", "__filename")
_PLAIN_DEFAULTS = ("None", "True", "False")


class Wrapper(NamedTuple):
    """An OLD whose whole body is `return NEW(...)`."""

    file: ParsedFile
    signature: Signature
    call: Call
    receiver: str  # what a method calls its own object; empty in a function


@memoized
def wrapper_of(resolver: Resolver, old: Symbol, new: Symbol) -> Wrapper | None:
    implemented = [binding for binding in definitions(resolver, old) if field(binding.declaration, "body")]
    calls = [(binding, call) for binding in implemented if (call := editor_for(resolver).returned_call(binding))]
    if len(calls) != 1 or not signatures(resolver, old):
        return None
    binding, call = calls[0]
    is_of_new = resolver.reaches(read_by(resolver, binding.file, call.callee), resolver.chain(new))
    return as_wrapper(resolver, old, binding, call) if is_of_new else None


def as_wrapper(resolver: Resolver, old: Symbol, binding: Binding, call: Call) -> Wrapper:
    olds = signatures(resolver, old)
    first = re.match(r"\w+", binding.file.spelling(next(iter(items(field(binding.declaration, "parameters"))), None)))
    is_explicit = first is not None and first[0] not in {parameter.name for parameter in olds[-1].parameters}
    receiver = first[0] if first and is_explicit else "this"
    return Wrapper(binding.file, olds[-1], call, receiver if resolver.is_member(old) else "")


def inferred(resolver: Resolver, rule: Rule, old: Symbol, new: Symbol) -> Rule | None:
    """The rule with the wrapper's call as its template, where that says more than a new name does."""
    # A pack has been held to the library, and a discovered rule has been read from it.
    wrapper = None if rule.pack or rule.deprecation else wrapper_of(resolver, old, new)
    return wrapper and inferred_from(resolver, rule, wrapper, old, new)


def inferred_from(resolver: Resolver, rule: Rule, wrapper: Wrapper, old: Symbol, new: Symbol) -> Rule | None:
    if _passes_through(resolver, wrapper, new) or not _calls_own_member(resolver, wrapper, old, new):
        return None
    parameters, omitted = wrapper.signature.parameters, editor_for(resolver).GRAMMAR.omitted
    holes = {parameter.name: f"${parameter.name.upper().lstrip('_') or 'ARG'}" for parameter in parameters}
    are_placeholders = all(re.fullmatch(r"\$[A-Z][A-Z0-9_]*", hole) and hole != SELF for hole in holes.values())
    if len(set(holes.values())) < len(holes) or not are_placeholders:  # `a` beside `A`, or `{ a, b }`
        return None
    arguments = _arguments(resolver, wrapper, holes | {wrapper.receiver: SELF})
    if arguments is None:
        return None
    has_rest = wrapper.signature.rest or wrapper.signature.rest_keywords
    if not has_rest and (shared := _shared_options(resolver, wrapper, new, holes, arguments)):
        parameters = tuple(parameter for parameter in parameters if parameter not in shared.values())
        arguments = [*(argument for argument in arguments if argument not in shared), _REST]
    slots = [_slot(parameter, holes[parameter.name]) for parameter in parameters]
    if _REST in arguments:
        slots.insert(len(wrapper.signature.positional), _REST)
    defaults = ((holes[parameter.name], parameter.default or omitted) for parameter in parameters)
    before, old_list, new_list = "new " if wrapper.call.constructs else "", ", ".join(slots), ", ".join(arguments)
    template = Template(
        pattern=f"{HEAD}({old_list})",
        replacement=f"{before}{HEAD}({new_list})",
        inferred=True,
        defaults=tuple((hole, default) for hole, default in defaults if default),
    )
    return rule._replace(
        old_text=f"{rule.old}({old_list})", new_text=f"{before}{rule.new}({new_list})", template=template
    )


def _slot(parameter: Parameter, hole: str) -> str:
    return hole if parameter.by_position else f"{parameter.name}={hole}"


def _shared_options(
    resolver: Resolver, wrapper: Wrapper, new: Symbol, holes: dict[str, str], arguments: list[str]
) -> dict[str, Parameter]:
    """The arguments such as `include=include` that only hand on an option whose default NEW has too.

    A call that leaves them out need not gain `include=None`.
    """
    news = signatures(resolver, new)
    theirs = {parameter.name: parameter.default for parameter in news[0].parameters} if len(news) == 1 else {}
    used = re.findall(r"\$\w+", " ".join(arguments))
    return {
        argument: option
        for option in wrapper.signature.parameters
        if not option.by_position and option.default in _PLAIN_DEFAULTS and option.default == theirs.get(option.name)
        if (argument := _slot(option, holes[option.name])) in arguments and used.count(holes[option.name]) == 1
    }


def _calls_own_member(resolver: Resolver, wrapper: Wrapper, old: Symbol, new: Symbol) -> bool:
    """`self.parent.new(x)` is a call on another object, even if that is of the same class."""
    if not wrapper.receiver or new.parent not in resolver.ancestors(old.parent):
        return True
    return wrapper.file.spelling(wrapper.call.callee) in (f"{wrapper.receiver}.{new.name}", ".".join(new.path))


def _passes_through(resolver: Resolver, wrapper: Wrapper, new: Symbol) -> bool:
    """Whether every call of OLD means the same as a call of NEW with the same arguments."""
    file, old, call = wrapper.file, wrapper.signature, wrapper.call
    given = [("*" if argument.spread else "") + file.spelling(argument.value) for argument in call.arguments]
    taken = [parameter.name for parameter in old.positional]
    taken += [f"*{old.rest}"] if old.rest else []
    taken += [parameter.name for parameter in old.parameters if not parameter.by_position]
    taken += [f"*{old.rest_keywords}"] if old.rest_keywords else []
    keywords = [(argument.keyword, text) for argument, text in zip(call.arguments, given, strict=True)]
    if call.constructs or _squashed(given) != _squashed(taken) or any(key not in ("", text) for key, text in keywords):
        return False
    news = signatures(resolver, new)
    if not news:
        return all(parameter.default is None for parameter in old.parameters) and not any(key for key, _ in keywords)
    theirs = news[-1].parameters
    return len(theirs) >= len(old.parameters) and all(map(_is_same_parameter, old.parameters, theirs))


def _squashed(texts: list[str]) -> list[str]:
    return ["".join(text.split()) for text in texts]


def _is_same_parameter(ours: Parameter, theirs: Parameter) -> bool:
    if ours.default not in (None, theirs.default) or (ours.by_keyword and ours.name != theirs.name):
        return False
    return theirs.by_position or not ours.by_position


def _arguments(resolver: Resolver, wrapper: Wrapper, holes: dict[str, str]) -> list[str] | None:
    """The wrapper's arguments with a placeholder for each parameter; None if a template cannot say them."""
    old, call = wrapper.signature, wrapper.call
    rests = {old.rest, old.rest_keywords} - {None}
    forwarded = [argument for argument in call.arguments if argument.spread and _text(wrapper, argument) in rests]
    if call.brackets is None or (forwarded and len(forwarded) != len(rests)):  # `$$$` takes `*args` and `**kwargs`
        return None
    texts = []
    for argument in call.arguments:
        if argument in forwarded[1:]:
            continue
        text = _REST if argument in forwarded else _with_holes(resolver, wrapper, argument, holes)
        if text is None:
            return None
        texts.append(text)
    return texts


def _text(wrapper: Wrapper, argument: Argument) -> str:
    return wrapper.file.spelling(argument.value)


def _with_holes(resolver: Resolver, wrapper: Wrapper, argument: Argument, holes: dict[str, str]) -> str | None:
    file, start = wrapper.file, argument.node.start_byte
    if editor_for(resolver).GRAMMAR.has_effects(argument.value):
        return None
    fillings: dict[Node, str] = {node: SELF for node in descendants(argument.node) if node.type == "this"}
    if fillings and not wrapper.receiver:
        return None
    for variable in variables_in(resolver, file, argument.node):
        if variable.word in holes and not variable.binds:
            fillings[variable.node] = variable.spell.format(holes[variable.word])
        elif not _is_constant_of_module(resolver, variable):
            return None
    text = file.bytes_of(argument.node).decode("latin-1")  # so that an offset is a byte
    spans = {(node.start_byte - start, node.end_byte - start): filling for node, filling in fillings.items()}
    return substituted(text, spans).encode("latin-1").decode(errors="replace")


def _is_constant_of_module(resolver: Resolver, variable: Occurrence) -> bool:
    symbol = variable.variable
    return symbol is not None and variable.word not in _OF_ITS_PLACE and _is_constant(resolver, symbol)


def _is_constant(resolver: Resolver, symbol: Symbol) -> bool:
    """An import of `level` would not see what `global level` does to it later."""
    source = declared(resolver, symbol)
    is_variable = resolver.kind(source) in (Kind.VARIABLE, Kind.OTHER)
    return not symbol.is_nested and not (is_variable and is_reassigned(resolver, source))


def unsafe_default(resolver: Resolver, old: Symbol, captures: Captures) -> str | None:
    """Why a default of the wrapper's cannot be written out at a call."""
    editor = editor_for(resolver)
    for text in captures.defaults.values():
        parsed = editor.parse_expression(text, resolver.project)
        if parsed is not None and editor.GRAMMAR.is_constant(parsed[1]):
            # Python makes `seen=[]` once, and every call shares it.
            if editor.GRAMMAR.omitted is None and editor.GRAMMAR.is_fresh_object(parsed[1]):
                return f"it leaves out an argument whose default, `{text}`, is one object for all calls"
        elif not _names_constant(resolver, old, text):
            return f"it leaves out an argument whose default, `{text}`, is not a constant"
    return None


def _names_constant(resolver: Resolver, old: Symbol, text: str) -> bool:
    """As `Level.INFO` does. In `(start, end = start)` the default names a parameter."""
    named, binding = NAMED_CONSTANT.fullmatch(text), definitions(resolver, old)[-1]
    parameters = field(binding.declaration, "parameters")
    if named is None or parameters is None:
        return False
    variables = variables_in(resolver, binding.file, parameters)
    readers = [variable for variable in variables if variable.word == named[1] and not variable.binds]
    return bool(readers) and all(_is_constant_of_module(resolver, reader) for reader in readers)


def why_not_plain(resolver: Resolver, old: Symbol, new: Symbol) -> str | None:
    """`return new(str(key))` makes no template, and `new(key)` would not be the same call."""
    wrapper = wrapper_of(resolver, old, new)
    return wrapper and why_another_call(resolver, wrapper, old, new)


def why_another_call(resolver: Resolver, wrapper: Wrapper, old: Symbol, new: Symbol) -> str | None:
    if _passes_through(resolver, wrapper, new) and _calls_own_member(resolver, wrapper, old, new):
        return None
    return f"{old.name} returns `{' '.join(wrapper.file.spelling(wrapper.call.node).split())}`, which is another call"


def warning(resolver: Resolver, old: Symbol, new: Symbol) -> str:
    """What to tell the user about an OLD that calls NEW, and does more besides."""
    for binding in definitions(resolver, old) if wrapper_of(resolver, old, new) is None else ():
        names = resolver.occurrences(binding.file, new.name)
        calls = (name for name in names if name.role is Role.CALL and contains(binding.declaration, name.node))
        if any(resolver.reaches(call.reads, {new}) for call in calls):
            return f"{old.name} does more than call {new.name}, and switched calls skip the rest"
    return ""
