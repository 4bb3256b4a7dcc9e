"""Python, as the `Marking` protocol wants it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from discover.deprecations.python import decorators
from discover.deprecations.python.constants import holds
from discover.deprecations.python.expecting import expects_warning
from discover.deprecations.python.index import index, library_files, readable
from discover.deprecations.python.paths import code_of, is_public_member, package_of, public_path
from discover.deprecations.python.tracing import Trace, is_helper
from discover.deprecations.texts import some_of
from discover.model.bindings import Binding
from discover.model.expressions import Expr
from discover.model.signatures import Call
from discover.python import grammar, installed, lazy, scopes
from discover.python.calls import call_at, signature
from discover.python.expressions import expression
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

__all__ = [
    "alias_of",
    "code_of",
    "expects_warning",
    "index",
    "is_public_member",
    "library_files",
    "marked_modules",
    "messages",
    "missing_environment",
    "package_of",
    "public_path",
    "returned_call",
    "unbound",
]

CORE_MEMBERS = frozenset(name for cls in (str, bytes, int, list, dict, set) for name in dir(cls))
BEFORE_MEMBER = re.compile(rb"""(?:\.\s*|def |(?:attr|patch\.object)\(.*["'])$""")

_PLAIN_DECORATORS = ("staticmethod", "classmethod", "property", "setter", "deleter")
_WARNS_ON_IMPORT = re.compile(rb"(?m)^[\w.]*(?:warn|deprecat)\w*\(")


def unbound(resolver: Resolver, outside: Symbol) -> list[Symbol]:
    """Its module may serve it all the same."""
    home = resolver.installed(outside)
    return [home.symbol] if home else []


def messages(resolver: Resolver, symbol: Symbol) -> list[tuple[Binding | None, str | None]]:
    if served := _served(resolver, symbol):
        return [(None, served.message)]
    bindings = _declarations(resolver, symbol)
    said = [(binding, _message(resolver, symbol, binding)) for binding in bindings]
    overloads = [pair for pair in said if "overload" in _decorators(pair[0])]
    if overloads and all(message is None for binding, message in said if (binding, message) not in overloads):
        return [*overloads]
    said = [pair for pair in said if pair not in overloads]
    return [*said] if all(message is not None for _, message in said) else []


def _declarations(resolver: Resolver, symbol: Symbol) -> list[Binding]:
    """Those that hold in the project's version of Python. A property is judged by its getter."""
    bindings = (own for own in resolver.bindings(symbol) if own.kind is not Kind.ATTRIBUTE and _is_live(own))
    return [binding for binding in bindings if {"setter", "deleter"}.isdisjoint(_decorators(binding))]


def _decorators(binding: Binding) -> list[str]:
    is_definition = binding.kind in (Kind.FUNCTION, Kind.CLASS)
    return grammar.decorators(binding.file, binding.declaration) if is_definition else []


def _is_live(binding: Binding) -> bool:
    for child, parent in climb(binding.declaration):
        condition = field(parent, "condition") if parent.type in ("if_statement", "elif_clause") else None
        verdict = holds(binding.file, condition, {}) if condition else None
        if verdict is not None and verdict != (child == field(parent, "consequence")):
            return False
    return True


def _served(resolver: Resolver, symbol: Symbol) -> Trace | None:
    """What the module's `__getattr__` does for the name, if that is asked."""
    file = resolver.file(symbol.module) if len(symbol.path) == 1 and not symbol.is_local else None
    if file is None or b"def __getattr__" not in file.text or not lazy.serves(file, symbol.name):
        return None
    hook = next((own.construct for own in scopes.module_level(file, "__getattr__")[-1:]), None)
    parameters = signature(file, hook).parameters if hook and hook.type == "function_definition" else ()
    trace = Trace(resolver, file, items(field(hook, "body")), {parameters[0].name: symbol.name}) if parameters else None
    return trace if trace and trace.message is not None else None


def _message(resolver: Resolver, symbol: Symbol, binding: Binding) -> str | None:
    file, declaration = binding.file, binding.declaration
    if binding.kind is Kind.VARIABLE:
        return _of_assignment(resolver, symbol, binding)
    if binding.kind not in (Kind.FUNCTION, Kind.CLASS):
        return None
    for decorator in grammar.decorator_expressions(declaration):
        if (message := decorators.message_of(resolver, file, decorator)) is not None:
            return message
    if binding.kind is Kind.CLASS:
        constructors = (messages(resolver, symbol.child(name)) for name in ("__new__", "__init__"))
        return next((own[0][1] for own in constructors if own and all(said is not None for _, said in own)), None)
    if b"warn" not in file.text and b"deprecat" not in file.text and b"import _" not in file.text:
        return None
    return (
        None if is_helper(file, declaration) else Trace(resolver, file, items(field(declaration, "body")), {}).message
    )


def _assigned(binding: Binding) -> Node | None:
    value = field(binding.declaration, "right")
    while value is not None and value.type == "assignment":
        value = field(value, "right")
    return value


def _wrapped(binding: Binding) -> tuple[Node, Node] | None:
    """The decorator and the function in `old = deprecated("...")(new)`."""
    value = _assigned(binding)
    callee, given = field(value, "function"), grammar.positional(value) if value else []
    is_name = len(given) == 1 and given[0].type in ("identifier", "attribute")
    return (callee, given[0]) if callee and is_name else None


def _of_assignment(resolver: Resolver, symbol: Symbol, binding: Binding) -> str | None:
    value = _assigned(binding)
    if value and binding.file.spelling(field(value, "function")) == "property" and len(symbol.path) > 1:
        getter = binding.file.spelling(grammar.argument(binding.file, value, 0, "fget"))
        said = messages(resolver, symbol.renamed(getter)) if getter.isidentifier() and getter != symbol.name else []
        return said[0][1] if said else None
    if wrapped := _wrapped(binding):
        message = decorators.message_of(resolver, binding.file, wrapped[0])
        return binding.file.spelling(binding.declaration) if message and message.startswith("@") else message
    # A library's second name for a deprecated function warns as the first does.
    sources = resolver.symbols(binding.value) if value and value.type == "identifier" else []
    functions = (own for own in sources if resolver.kind(own) is Kind.FUNCTION and (symbol.is_library or own.is_nested))
    texts = [message for function in functions for _, message in messages(resolver, function)]
    return texts[0] if texts and None not in texts else None


def alias_of(resolver: Resolver, old: Symbol) -> Symbol | None:
    named = resolver.symbols(_given_for(resolver, old))
    return named[0] if len(named) == 1 and named[0].path else None


def _given_for(resolver: Resolver, old: Symbol) -> Expr | None:
    if served := _served(resolver, old):
        return served.result
    bindings = _declarations(resolver, old)
    if len(bindings) != 1:
        return None
    binding, file = bindings[0], bindings[0].file
    if "property" in _decorators(binding):
        return _forwarded_attribute(resolver, old, binding)
    if binding.kind is not Kind.VARIABLE:
        return None
    if wrapped := _wrapped(binding):
        return expression(file, wrapped[1]) if decorators.is_transparent(resolver, file, wrapped[0]) else None
    return binding.value


def _forwarded_attribute(resolver: Resolver, old: Symbol, getter: Binding) -> Expr | None:
    """`return self.new`, with a setter that writes the same, if it has one."""
    file = getter.file
    trace = Trace(resolver, file, items(field(getter.declaration, "body")), {})
    read = file.spelling(trace.returned)
    if not re.fullmatch(r"self\.\w+", read) or not _is_undisturbed(resolver, getter):
        return None
    for setter in (own for own in resolver.bindings(old) if "setter" in _decorators(own)):
        *others, last = items(field(setter.declaration, "body"))
        written = [f"{read} = {parameter.name}" for parameter in signature(file, setter.declaration).parameters]
        if Trace(resolver, file, others, {}).does_more or [file.spelling(last)] != written:
            return None
    return trace.result


def returned_call(resolver: Resolver, function: Binding) -> Call | None:
    file, declaration = function.file, function.declaration
    *others, last = items(field(declaration, "body"))
    is_bare = last.type == "expression_statement" and Trace(resolver, file, [last], {}).message is None
    trace = Trace(resolver, file, others if is_bare else [*others, last], {})
    value = trace.returned or (items(last)[0] if is_bare and not trace.has_ended else None)
    if grammar.is_async(declaration):  # without the `await`, it turns a plain result into a coroutine
        value = items(value)[0] if value and value.type == "await" else None
    callee = field(value, "function")
    reads_local = any(file.spelling(part) in trace.known for part in descendants(value)) if value else False
    is_plain = not (trace.does_more or reads_local) and _is_undisturbed(resolver, function)
    return call_at(file, callee) if callee and is_plain else None


def _is_undisturbed(resolver: Resolver, function: Binding) -> bool:
    file, applied = function.file, grammar.decorator_expressions(function.declaration)
    others = (decorator for decorator in applied if grammar.last_name(file, decorator) not in _PLAIN_DECORATORS)
    return all(decorators.is_transparent(resolver, file, decorator) for decorator in others)


def marked_modules(resolver: Resolver, files: Sequence[ParsedFile]) -> Iterator[tuple[Symbol, str]]:
    imported = {load.module for file in files for load in resolver.language.imports_of(file) if load.module}
    outside = (module for module in imported if module.is_outside)
    imported.update(
        [module.with_path(module.path[:length]) for module in outside for length in range(len(module.path))]
    )
    for module in sorted(imported):
        code = readable(resolver, module)
        file = resolver.file(code.module) if code else None
        if file and _WARNS_ON_IMPORT.search(file.text):
            message = Trace(resolver, file, items(file.root), {}).message
            if message is not None:
                yield module, " ".join(message.split())


def missing_environment(resolver: Resolver, files: Sequence[ParsedFile]) -> str:
    environment = resolver.snapshot.repository.environment
    loads = (load for file in files for load in resolver.language.imports_of(file) if load.at_load)
    tops = {load.module.module for load in loads if load.module and load.module.is_outside}
    unread = [top for top in tops if not (installed.is_standard(top) or _is_installed(resolver, top))]
    if not unread or environment is None:
        return ""
    if environment.virtualenv is None:
        return (
            "no Python environment was found, so only the repository and the standard library were read, and not"
            f" {some_of(unread)}. Make a .venv with the project's packages, or pass --python"
        )
    return f"not installed in {environment.shown(environment.virtualenv.prefix)}, and so not read: {some_of(unread)}"


def _is_installed(resolver: Resolver, top: str) -> bool:
    return top == "typing_extensions" or installed.module_named(resolver.project, top) is not None
