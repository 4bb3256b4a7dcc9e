"""Modules that serve a name only when it is asked for, through `__getattr__` and a table of strings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, modules, scopes
from discover.python.binders import Declaration
from discover.python.expressions import expression, literal
from discover.python.imports import imported_module, module_bound_by
from discover.regexes import regex
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, descendants, enclosing, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_REPLACES_ITSELF = regex(rb"sys\.modules\[__name__\] *=(?!=)")
_PATH = regex(r"(?:[\w.]*[.:])?\w+")
_FORWARDS = regex(r"\bgetattr\((\w+),")
_CELLS = grammar.SEQUENCES | {"pair", "comparison_operator", "case_pattern", "union_pattern"}


@memoized
def is_lazy(file: ParsedFile) -> bool:
    if file.form is not Form.MODULE:
        return False
    has_hook = b"__getattr__" in file.text and bool(scopes.module_level(file, "__getattr__"))
    return has_hook or _REPLACES_ITSELF.search(file.text) is not None or b"initpkg(" in file.text


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    if any(binding.node == string for binding in served(file, here.word)):
        return here._replace(role=Role.DEFINITION, binds=file.module.child(here.word))
    if not (serves(file, here.word) and _is_entry(file, string, here.word)):
        return None
    return here._replace(role=Role.TABLE, reads=file.module.child(here.word))


def served(file: ParsedFile, name: str) -> list[Binding]:
    """A branch of `__getattr__` makes an alias: `if name == "Old": return New`."""
    hooks = scopes.module_level(file, "__getattr__")[-1:] if is_lazy(file) else []
    branches = (
        branch for hook in hooks for branch in items(field(hook.construct, "body")) if branch.type == "if_statement"
    )
    return [binding for branch in branches if (binding := _alias_in(file, branch, name))]


def _alias_in(file: ParsedFile, branch: Node, name: str) -> Binding | None:
    condition, last = field(branch, "condition"), items(field(branch, "consequence"))[-1]
    string, value = items(condition)[-1:], items(last)[:1]
    if not (string and value and literal(file, string[0]) == name and "==" in file.spelling(condition)):
        return None
    is_another_name = value[0].type in ("identifier", "attribute") and grammar.last_name(file, value[0]) != name
    if last.type != "return_statement" or not is_another_name:
        return None
    return Binding(file, string[0], Kind.VARIABLE, branch, expression(file, value[0]))


def is_served(binding: Binding) -> bool:
    return binding.declaration.type == "if_statement"


def serves(file: ParsedFile, name: str) -> bool:
    return is_lazy(file) and is_unbound(file, name)


def is_unbound(file: ParsedFile, name: str) -> bool:
    """Whether nothing binds the name when the module runs."""
    return all(map(_is_for_checkers, scopes.module_level(file, name)))


def _is_for_checkers(declaration: Declaration) -> bool:
    conditions = (field(parent, "condition") for _, parent in climb(declaration.node) if parent.type == "if_statement")
    is_guarded = any("TYPE_CHECKING" in declaration.file.spelling(condition) for condition in conditions)
    return is_guarded or not declaration.gives_value


def _is_entry(file: ParsedFile, string: Node, name: str) -> bool:
    """`"login"` or `".auth:login"`, in a table or a comparison."""
    text = literal(file, string) or ""
    is_name = _PATH.fullmatch(text) is not None and re.split(r"[.:]", text)[-1] == name
    holder = grammar.parent_of(string)
    return is_name and (holder.type in _CELLS or (holder.type == "argument_list" and text == name))


def source(snapshot: Snapshot, file: ParsedFile, name: str) -> Symbol | None:
    """Where the name comes from, if the table or an import in `__getattr__` names one module that spells it."""
    if not is_lazy(file):
        return None
    candidates = [*_in_tables(file, name), *_imported_late(file, name)] or _forwarded_to(file)
    named = {module for module in candidates if module != file.module and _spells(snapshot, module, name)}
    return named.pop().child(name) if len(named) == 1 else None


def _in_tables(file: ParsedFile, name: str) -> Iterator[Symbol]:
    """`"login": "auth"`, `"login": (".auth", "login")` and `"auth": ["login"]`."""
    strings = filter(None, (enclosing(file.at(at, at + 1), ("string",)) for at in file.offsets(name)))
    for pair in filter(None, (enclosing(string, ("pair",)) for string in strings if literal(file, string) == name)):
        key, value = items(pair)[0], items(pair)[-1]
        beside = [value, *descendants(value)] if literal(file, key) == name else [key]
        texts = {text for node in beside if (text := literal(file, node))}
        paths = {re.sub(rf"[.:]{re.escape(name)}$", "", text) for text in texts}
        others = paths - {name} or paths  # a function may be called after its module
        # Of `"login": ("auth", "sign_in")` it is not known which string is what.
        if len(others) == 1:
            yield from _modules_called(file, others.pop())


def _modules_called(file: ParsedFile, dotted: str) -> list[Symbol]:
    if not re.fullmatch(r"[\w.]+", dotted):
        return []
    names = [dotted] if dotted.startswith(".") else [f".{dotted}", dotted]
    return [modules.resolve(file.project, name, file.path) for name in names]


def _imported_late(file: ParsedFile, name: str) -> Iterator[Symbol]:
    for node in scopes.identifiers(file, name):
        statement = enclosing(node, ("import_from_statement",))
        if statement and file.spelling(field(enclosing(node, grammar.FUNCTIONS), "name")) == "__getattr__":
            yield from [] if _is_for_other_names(file, statement, name) else [imported_module(file, statement)]


def _is_for_other_names(file: ParsedFile, statement: Node, name: str) -> bool:
    """Under `if name == "Old":`, an import of New does not make the module serve New."""
    branch = grammar.parent_of(grammar.parent_of(statement))
    condition = field(branch, "condition")
    asked = {literal(file, part) for part in descendants(condition) if part.type == "string"} if condition else set()
    return bool(asked) and name not in asked and re.fullmatch(r"\w+ (?:==|in) .*", file.spelling(condition)) is not None


def _forwarded_to(file: ParsedFile) -> list[Symbol]:
    """`auth` in `def __getattr__(name): return getattr(auth, name)`."""
    hooks = (hook.construct for hook in scopes.module_level(file, "__getattr__"))
    holders = (holder for hook in hooks for holder in _FORWARDS.findall(file.spelling(hook)))
    declarations = (own for holder in holders for owns in scopes.locals_named(file, holder).values() for own in owns)
    return list(filter(None, map(module_bound_by, declarations)))


def _spells(snapshot: Snapshot, module: Symbol, name: str) -> bool:
    text = snapshot.source(module.module) if module.is_readable else None
    return text is not None and bool(word_offsets(text.text, name.encode()))


def doubt_about_import(file: ParsedFile, name: str) -> Doubt | None:
    """An import that only type checkers see stands for an entry of a table, which may be in another file."""
    if not (serves(file, name) and scopes.module_level(file, name)):
        return None
    others = [file.at(at, at + 1) for at in file.offsets(name)]
    others = [node for node in others if not enclosing(node, grammar.IMPORTS) and not _is_in_all(file, node)]
    return None if others else Doubt(Cause.MODULE, "the module serves it when asked, by a table that is not here")


def _is_in_all(file: ParsedFile, node: Node) -> bool:
    return file.spelling(enclosing(node, ("expression_statement",))).startswith("__all__")
