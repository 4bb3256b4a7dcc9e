"""Marking what is left of OLD with a DeprecationWarning.

A function warns when it is called. A class or a constant has to stay the very same object, or `except Old` would miss
what `raise New()` raises, so its module's `__getattr__` warns when it is looked up.
"""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.edits import layout
from codemods.edits.edit import insert, replace
from codemods.fix import Fix, Importable, ImportRequest, Retired, Unfixable, combined, editing
from codemods.imports.names import fresh_name, names_another
from codemods.python.syntax import GRAMMAR
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.python import grammar, lazy, modules, scopes
from discover.python.calls import signature
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import contains, descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_WARNINGS = modules.outside("warnings")
_KINDS_OF_METHOD = ("staticmethod", "classmethod")


def mark_deprecated(resolver: Resolver, old: Retired) -> Fix:
    bindings = [binding for binding in old.bindings if not binding.file.path.endswith(".pyi")]
    return combined(_marked(resolver, old, binding) for binding in bindings if not _is_marked(binding))


def _is_marked(binding: Binding) -> bool:
    file, declaration = binding.file, binding.declaration
    if lazy.is_served(binding):
        return True
    if binding.kind not in (Kind.FUNCTION, Kind.CLASS):
        return False
    decorators = " ".join(grammar.decorators(file, declaration))
    is_secondary = any(word in decorators for word in ("overload", "setter", "deleter"))
    return is_secondary or "deprecat" in decorators.lower() or "DeprecationWarning" in file.spelling(declaration)


def _marked(resolver: Resolver, old: Retired, binding: Binding) -> Fix:
    if binding.kind is Kind.FUNCTION:
        return _warning_first(resolver, old, binding)
    is_alias = binding.kind is Kind.IMPORT or GRAMMAR.statement_of(binding.node).type == "expression_statement"
    is_member = len(old.symbol.path) > 1
    new = old.new if not is_member else resolver.language.occurrence(binding.file, *binding.node.byte_range).binds
    assert new is not None
    if not is_alias or not (is_member or resolver.reaches(binding.value, resolver.chain(old.new))):
        raise Unfixable("it is neither a function nor another name for NEW")
    functions = definitions(resolver, new.renamed(old.new.name) if is_member else new)
    if functions and all(_is_plain_function(resolver, function) for function in functions):
        return _wrapper(resolver, old, binding, functions)
    if is_member:
        raise Unfixable("only a plain method or a plain property can warn")
    return _served_with_warning(resolver, old, binding)


def _is_plain_function(resolver: Resolver, binding: Binding) -> bool:
    """A wrapper would lack what a decorator or `new.tag = 1` adds, and a parameter of NEW's name would hide NEW."""
    file, name = binding.file, binding.file.spelling(binding.node)
    if binding.kind is not Kind.FUNCTION or re.search(rb"(?m)^%b\.\w+ *[:=]" % re.escape(name.encode()), file.text):
        return False
    if not grammar.class_around(binding.declaration) and _binds(resolver, binding, name):
        return False
    return all(own in (*_KINDS_OF_METHOD, "overload") for own in grammar.decorators(file, binding.declaration))


def _warning(resolver: Resolver, old: Retired, file: ParsedFile, function: Binding | None = None) -> tuple[str, Fix]:
    """The statement, and its import. `function` is the one whose names are in scope there."""
    is_hidden = function is not None and _binds(resolver, function, "warnings")
    is_there = not is_hidden and resolver.values(resolver.language.lookup(file, file.root, "warnings")) == [_WARNINGS]
    is_taken = is_hidden or (not is_there and names_another(resolver, file, "warnings"))
    local = fresh_name(file, "warnings") if is_taken else "warnings"
    is_beside = old.new.module == old.symbol.module
    new = old.new.name if is_beside else resolver.describe(old.new).replace(":", ".")
    statement = f'{local}.warn("{old.symbol.name} is deprecated, use {new}", DeprecationWarning, stacklevel=2)'
    return statement, Fix() if is_there else Fix(requests=((file, ImportRequest(Importable(_WARNINGS, None), local)),))


def _binds(resolver: Resolver, function: Binding, name: str) -> bool:
    own = (found for found in resolver.occurrences(function.file, name) if contains(function.declaration, found.node))
    return any(found.binds and found.binds.is_local for found in own)


def _warning_first(resolver: Resolver, old: Retired, function: Binding) -> Fix:
    file = function.file
    first = items(field(function.declaration, "body"))[0]
    if not layout.starts_line(file, first):
        raise Unfixable("its body is on the line of its `def`")
    warning, imported = _warning(resolver, old, file, function)
    is_docstring = first.type == "expression_statement" and items(first)[0].type == "string"
    add = layout.statement_after if is_docstring else layout.statement_before
    return editing(add(file, first, warning)) + imported


# A function: a wrapper takes the alias's place


def _wrapper(resolver: Resolver, old: Retired, alias: Binding, functions: list[Binding]) -> Fix:
    file, function = alias.file, functions[-1]
    statement = GRAMMAR.statement_of(alias.node)
    target, vacated = _vacated(resolver, old, alias)
    decorators = [name for name in grammar.decorators(function.file, function.declaration) if name != "overload"]
    parameters, arguments, returns = _forwarding(
        file, functions, len(old.symbol.path) > 1 and "staticmethod" not in decorators
    )
    if cls := grammar.class_around(alias.node):
        receiver = file.spelling(field(cls, "name")) if "staticmethod" in decorators else arguments.pop(0)
        target = f"{receiver}.{target}"
    is_async = signature(function.file, function.declaration).is_async and grammar.is_async(function.declaration)
    warning, imported = _warning(resolver, old, file, function)
    step = _step(function)
    lines = [
        *(f"@{name}" for name in decorators),
        f"{'async ' * is_async}def {old.symbol.name}{parameters}{returns}:",
        step + warning,
        f"{step}return {'await ' * is_async}{target}({', '.join(arguments)})",
    ]
    text = ("\n" + layout.indent_at(file, statement.start_byte)).join(lines)
    if alias.kind is Kind.IMPORT:
        return _at_end(file, text) + vacated + imported
    return editing(replace(file, statement, text)) + imported


def _forwarding(file: ParsedFile, functions: list[Binding], has_receiver: bool) -> tuple[str, list[str], str]:
    """The parameters, the arguments that pass them on, and the return type. Another module's types are not in scope."""
    function = functions[-1]
    if len(functions) > 1 or function.file is not file or field(function.declaration, "type_parameters"):
        names = [*(["self"] if has_receiver else []), "*args", "**kwargs"]
        return f"({', '.join(names)})", names, ""
    parameters, returns = field(function.declaration, "parameters"), field(function.declaration, "return_type")
    arguments, by_keyword = [], False
    for parameter in items(parameters):
        name = next(
            (file.spelling(part) for part in (parameter, *descendants(parameter)) if part.type == "identifier"), ""
        )
        stars = file.spelling(parameter)[:2].count("*")
        if name:
            arguments.append(f"{name}={name}" if by_keyword and not stars else "*" * stars + name)
        by_keyword |= bool(stars)
    return file.spelling(parameters), arguments, f" -> {file.spelling(returns)}" if returns else ""


def _step(function: Binding) -> str:
    file, first = function.file, items(field(function.declaration, "body"))[0]
    outer = layout.indent_at(file, function.declaration.start_byte)
    return layout.indent_at(file, first.start_byte).removeprefix(outer) or "    "


def _vacated(resolver: Resolver, old: Retired, alias: Binding) -> tuple[str, Fix]:
    """The name that NEW has in the alias's file, and the fix that frees OLD's."""
    file = alias.file
    statement = GRAMMAR.statement_of(alias.node)
    if alias.kind is not Kind.IMPORT:
        return file.spelling(field(alias.declaration, "right")), editing(
            layout.remove_block(file, *statement.byte_range)
        )
    entry = grammar.child_holding(statement, alias.node)
    if statement.parent != file.root:
        raise Unfixable(f"its import at {file.source.where(entry.start_byte)} is conditional")
    twin = resolver.language.lookup(file, file.root, old.new.name)
    if old.new.name != old.symbol.name and resolver.reaches(twin, resolver.chain(old.new)):
        return old.new.name, Fix(drops=((file, entry),))
    local = fresh_name(file, old.new.name)
    request = ImportRequest(Importable(old.new.whole_module, old.new.name), local, entry)
    return local, Fix(requests=((file, request),), drops=((file, entry),))


def _at_end(file: ParsedFile, text: str) -> Fix:
    return editing(insert(file, len(file.text), "\n" * (2 if file.text.endswith(b"\n") else 3) + text + "\n"))


# Anything else: `__getattr__` serves it, in its own module and in each that re-exports it


def _served_with_warning(resolver: Resolver, old: Retired, alias: Binding) -> Fix:
    if reader := next(filter(_reads_at_once, old.staying), None):
        raise Unfixable(f"the use at {reader.where} would not find it through `__getattr__`")
    re_exports = (use.assigned_to for use in old.staying if use.role.is_entry and use.assigned_to)
    own = (binding for symbol in re_exports if symbol.is_export for binding in resolver.bindings(symbol))
    bindings = [alias, *(binding for binding in own if not binding.file.path.endswith(".pyi"))]
    served = {binding.file.module for binding in bindings}
    for file in import_graph.importers(resolver, served):
        if any(load.is_star and load.module in served for load in resolver.language.imports_of(file)):
            raise Unfixable(f"{file.path} takes it by a star, which does not ask `__getattr__`")
    return combined(_served(resolver, old, binding) for binding in bindings)


def _reads_at_once(use: Occurrence) -> bool:
    return use.variable is not None and use.role is not Role.LISTING


def _served(resolver: Resolver, old: Retired, alias: Binding) -> Fix:
    file = alias.file
    target, vacated = _vacated(resolver, old, alias)
    warning, imported = _warning(resolver, old, file)
    if hooks := scopes.module_level(file, "__getattr__"):
        return (
            _branch_in(file, hooks[-1].construct, file.spelling(alias.node), [warning, f"return {target}"])
            + vacated
            + imported
        )
    lines = [
        "def __getattr__(name: str):",
        f'    if name == "{file.spelling(alias.node)}":',
        f"        {warning}",
        f"        return {target}",
        '    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")',
    ]
    hook = _at_end(file, "\n".join(lines)) + Fix(introduced=((file.path, "__getattr__"),))
    return hook + vacated + imported


def _branch_in(file: ParsedFile, hook: Node, name: str, body: list[str]) -> Fix:
    parameters = signature(file, hook).parameters if hook.type == "function_definition" else ()
    statements = [
        statement
        for statement in items(field(hook, "body"))
        if items(statement)[:1] == [] or items(statement)[0].type != "string"
    ]
    if not parameters or not statements or not layout.starts_line(file, statements[0]):
        raise Unfixable(f"{file.path} has a `__getattr__` to which nothing can be added")
    indent = layout.indent_at(file, statements[0].start_byte)
    text = f"\n{indent}{indent}".join([f'if {parameters[0].name} == "{name}":', *body])
    return editing(layout.statement_before(file, statements[0], text))
