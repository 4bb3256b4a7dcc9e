"""JS/TS, as the `Marking` protocol wants it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from discover.deprecations.javascript.index import index, library_files, of_node, specifiers
from discover.deprecations.javascript.paths import code_of, is_placeholder, is_public_member, package_of, public_path
from discover.deprecations.javascript.tags import doc_comment, tagged
from discover.deprecations.texts import some_of
from discover.javascript import grammar
from discover.javascript.bindings import bindings_in
from discover.javascript.calls import call_at
from discover.javascript.expressions import expression
from discover.javascript.resolution import installed
from discover.javascript.resolution.packages import BUILTINS
from discover.javascript.resolution.paths import split_package
from discover.model.bindings import Binding
from discover.model.expressions import Expr, Typed, is_path
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, field, items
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

_CORE_MEMBERS = """
    add at call catch clear concat delete entries every filter find forEach get has includes indexOf join keys length
    map match name pop push reduce replace search set shift size slice some sort split then toString trim value values
"""
CORE_MEMBERS = frozenset(_CORE_MEMBERS.split())
BEFORE_MEMBER = re.compile(rb"""(?:^|[.{,(\["'\s])$""")  # a key stands nearly anywhere

_WARNS = re.compile(r"console\.warn|process\.emitWarning")
_GUARD = re.compile(r"""\((?:!(?P<flag>[\w$.]+)|__DEV__|process\.env\.NODE_ENV *[!=]==? *["']\w+["'])\)""")
_LOADS_UTIL = re.compile(rb"""(?:from |require\()["'](?:node:)?util["']""")
_WARNING_SPY = re.compile(
    r"""([\w$]+)(?:: [^=\n]+)? *= *[\w$\s.]+\(\s*(?:console\s*,\s*["']warn|process\s*,\s*["']emitWarning)["']"""
    r"|(?:console\.warn|process\.emitWarning) *= *([\w$]+) *[;\n]"
)
_TEST = re.compile(r"(?:it|test)(?:\.\w+)*")
_WATCHES_WARNINGS = re.compile(
    r"""console\s*,\s*["']warn["']|console\.warn\b(?!\()|emitWarning|["']warning["']|expectWarning|toWarn|BeenWarned"""
    r"|\b(?:expect|assert[\w.]*)\(\s*\w*[wW]arn"
)


def unbound(resolver: Resolver, outside: Symbol) -> list[Symbol]:
    return [outside] if _declarations(resolver, outside) else []


def _declarations(resolver: Resolver, symbol: Symbol) -> list[Binding]:
    """`declare module "util"` binds the very names that are imported from Node."""
    module = of_node(resolver, symbol.module) if symbol.is_outside else None
    file = resolver.file(module.module) if module else None
    return bindings_in(file, symbol) if file else resolver.bindings(symbol)


def messages(resolver: Resolver, symbol: Symbol) -> list[tuple[Binding | None, str | None]]:
    bindings = [binding for binding in _declarations(resolver, symbol) if not _only_exports(binding)]
    said: list[tuple[Binding | None, str | None]] = [(own, tagged(doc_comment(own), "deprecated")) for own in bindings]
    overloads = [pair for pair in said if pair[0] and pair[0].declaration.type in grammar.SIGNATURES]
    if len(overloads) > 1:
        return overloads
    # A type and a value of one name are two things. Other declarations, such as a getter and a setter, are one.
    kinds = {binding.kind for binding, message in said if binding and message is None}
    is_half = any(own.declaration.type == "interface_declaration" for own in bindings) and bool(kinds)
    return [] if is_half else [pair for pair in said if pair[1] is not None][:1]


def _only_exports(binding: Binding) -> bool:
    """`export function old` binds an export and what it exports, and the mark is the latter's."""
    is_declaration = binding.declaration.type != "export_specifier" and binding.kind is Kind.IMPORT
    return is_declaration and isinstance(binding.value, Symbol) and binding.value.is_private


def alias_of(resolver: Resolver, old: Symbol) -> Symbol | None:
    given = {_given_by(binding) for binding in resolver.bindings(old) if not is_placeholder(binding)}
    named = {symbol for expr in given for symbol in resolver.symbols(expr) if symbol.path}
    return named.pop() if len(named) == 1 and None not in given else None


def _given_by(binding: Binding) -> Expr | None:
    file, declaration = binding.file, binding.declaration
    if binding.kind is Kind.TYPE:
        return _same_type(binding)
    if grammar.has_token(declaration, "get") or grammar.has_token(declaration, "set"):
        return _accessed(file, declaration)
    if binding.kind is Kind.IMPORT:
        return binding.value
    if applied := _applied(binding):
        return expression(file, applied)
    value = grammar.unwrapped(field(declaration, "value") or field(declaration, "right"))
    if value is not None and _is_nodes_wrapper(file, value):
        value = grammar.arguments(value)[0]
    if value is None:
        return binding.value if declaration.type.startswith("shorthand") else None
    named = expression(file, value)
    # `this.old = this.fresh` copies a value once.
    is_copy = file.spelling(value).startswith("this.")
    return named if is_path(named) and not is_copy else None


def _is_nodes_wrapper(file: ParsedFile, value: Node) -> bool:
    """`util.deprecate(fresh, message)` only warns, and then calls the function."""
    is_named_so = re.search(r"\bdeprecate\)?$", file.spelling(field(value, "function"))) is not None
    return is_named_so and len(grammar.arguments(value)) > 1 and _LOADS_UTIL.search(file.text) is not None


def _applied(function: Binding) -> Node | None:
    """The function that it hands all its arguments to, as in `return fresh.apply(this, arguments)`."""
    file, is_plain = function.file, not grammar.has_token(function.declaration, "async")
    call = _only_call(function) if function.kind is Kind.FUNCTION and is_plain else None
    if call is None or call.node.parent is None or call.node.parent.type == "expression_statement":
        return None
    parameters = [file.spelling(own) for own in grammar.parameters(function.declaration)]
    rest = parameters[0].removeprefix("...") if parameters and parameters[0].startswith("...") else "arguments"
    given = [file.spelling(argument) for argument in grammar.arguments(call.node)]
    if any("=" in parameter for parameter in parameters):
        return None
    if given == ["this", rest] and file.spelling(field(call.callee, "property")) == "apply":
        return field(call.callee, "object")
    return call.callee if given == ["...arguments"] and not call.constructs else None


def _same_type(binding: Binding) -> Expr | None:
    """`type Old<T> = New<T>`"""
    file, value = binding.file, field(binding.declaration, "value")
    parameters = [file.spelling(field(own, "name")) for own in items(field(binding.declaration, "type_parameters"))]
    arguments = [file.spelling(own) for own in items(field(value, "type_arguments"))]
    has_defaults = "=" in file.spelling(field(binding.declaration, "type_parameters"))
    is_name = value is not None and value.type in ("type_identifier", "nested_type_identifier", "generic_type")
    is_same = is_name and parameters == arguments and not has_defaults
    return binding.value.type if is_same and isinstance(binding.value, Typed) else None


def _accessed(file: ParsedFile, accessor: Node) -> Expr | None:
    """`return this.fresh` in a getter, and `this.fresh = value` in a setter."""
    statements = [own for own in items(field(accessor, "body")) if not _is_warning(file, own)]
    value = next(iter(items(statements[0])), None) if len(statements) == 1 else None
    if grammar.has_token(accessor, "set"):
        parameter = file.spelling(next(iter(grammar.parameters(accessor)), None)).partition(":")[0]
        is_plain = value is not None and value.type == "assignment_expression"
        value = field(value, "left") if is_plain and file.spelling(field(value, "right")) == parameter else None
    elif value is not None and statements[0].type != "return_statement":
        return None
    return expression(file, value) if re.fullmatch(r"this\.[\w$]+", file.spelling(value)) else None


def _is_warning(file: ParsedFile, statement: Node) -> bool:
    """Also one that is given only once, or only in development. `dropDeprecatedKeys(options)` is none."""
    if statement.type == "if_statement":
        return _only_guards_warning(file, statement)
    call = items(statement)[0] if statement.type == "expression_statement" else None
    callee, is_told = grammar.callee(file, call), all(own.type in grammar.STRINGS for own in grammar.arguments(call))
    return _WARNS.fullmatch(callee) is not None or (is_told and re.search(r"(?i)deprecat|warn", callee) is not None)


def _only_guards_warning(file: ParsedFile, statement: Node) -> bool:
    condition, body = file.spelling(field(statement, "condition")), field(statement, "consequence")
    guard = _GUARD.fullmatch(condition)
    if guard is None or body is None or field(statement, "alternative"):
        return False
    inner = items(body) if body.type == "statement_block" else [body]
    others = [own for own in inner if file.spelling(own).rstrip(";") != f"{guard['flag']} = true"]
    return bool(others) and all(_is_warning(file, own) for own in others)


def returned_call(resolver: Resolver, function: Binding) -> Call | None:
    return _only_call(function)


def _only_call(function: Binding) -> Call | None:
    file, declaration = function.file, function.declaration
    before = declaration.prev_named_sibling
    is_decorated = field(declaration, "decorator") or (before and before.type == "decorator")
    if is_decorated or grammar.has_token(declaration, "*"):
        return None
    value = field(declaration, "body")
    if value is not None and value.type == "statement_block":
        statements = [own for own in items(value) if not _is_warning(file, own)]
        is_all = [own.type for own in statements] in (["return_statement"], ["expression_statement"])
        value = next(iter(items(statements[0])), None) if is_all else None
    value = grammar.unwrapped(value)
    if value is not None and value.type == "await_expression":
        value = items(value)[0]
    callee = field(value, "function") or field(value, "constructor")
    call = call_at(file, callee) if callee else None
    # A compiler writes `(0, kit.fresh)(x)`.
    is_compiled = call is not None and re.fullmatch(r"\(0, *[\w$.]+\)", file.spelling(callee))
    return call._replace(callee=items(items(callee)[0])[-1]) if call and is_compiled else call


def marked_modules(resolver: Resolver, files: Sequence[ParsedFile]) -> Iterator[tuple[Symbol, str]]:
    """JSDoc has no mark for a whole module."""
    return iter(())


def expects_warning(resolver: Resolver, use: Occurrence) -> bool:
    calls = (parent for _, parent in climb(use.node) if parent.type == "call_expression")
    tests = [call for call in calls if _TEST.fullmatch(grammar.callee(use.file, call))]
    if not tests and is_test(use.file.path) and not re.search(rb"\b(?:it|test)\(", use.file.text):
        tests = [use.file.root]
    texts = [use.file.spelling(test) for test in tests]
    spies = {made or given for made, given in _WARNING_SPY.findall(use.file.spelling(use.file.root))} if tests else ()
    return any(
        _WATCHES_WARNINGS.search(text) or not set(re.findall(r"[\w$]+", text)).isdisjoint(spies) for text in texts
    )


def missing_environment(resolver: Resolver, files: Sequence[ParsedFile]) -> str:
    named = (name for name in specifiers(resolver, files) if re.match(r"@[\w.-]+/|\w[\w.-]*(?:/|$)", name))
    packages = {name: split_package(name)[0] for name in named if split_package(name)[0] not in BUILTINS}
    read = {package for name, package in packages.items() if installed.module_named(resolver.project, name)}
    unread = set(packages.values()) - read
    if not unread or resolver.snapshot.repository.environment is None:
        return ""
    return f"not in node_modules, or there in several versions, and so not read: {some_of(unread)}"
