"""Where a module is handed around as a value: stored, returned or passed on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from discover.model.expressions import Expr, Vague, Value
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph, load_calls
from discover.resolve.holders import Holders, holding
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile

_STATEMENTS = ("statement", "declaration")
_LAST_NAME = regex(
    rb"(?<![\w$])[A-Za-z_$][\w$]*+(?!\s*\??\.[\w$])(?=[ \t]*[,)\]};:#\r\n]| (?:if|else|or|as|\|\||\?\?)\b|\Z)"
)
_KEY_FOLLOWS = regex(rb"""\s*,\s*["']""")
# These look at an object, and keep no hold on it.
_INSPECTORS = regex(
    r"dir|vars|print|repr|id|help|reload|ismodule|get(?:members|source|sourcefile|file|doc)|(?:get|has|set|del)attr"
    r"|testmod|DocTestSuite|keys|log|expect|spyOn|stub|mocked|hasOwn|object|spy|flexmock|exec_module"
)


def is_passed_around(resolver: Resolver, holders: Holders, modules: set[Symbol]) -> bool:
    """Whether one of the modules is stored, returned, passed on, or given a name that other files can import."""
    values = (value for file, names in holders.items() for value in _values(resolver, file, modules, names))
    return any(not (value.assigned_to and value.assigned_to.is_local) for value in values)


def may_have(resolver: Resolver, file: ParsedFile, names: set[str]) -> bool:
    """What looked like a module as a value may be a parameter of the same name, or prose."""
    if "" in names or not names:
        return True
    spans = ((at, at + len(name.encode())) for name in names for at in import_graph.as_value(resolver, file, name))
    values = (resolver.language.occurrence(file, *span) for span in spans)
    return any(not (value.role.is_prose or _is_declared_here(resolver, value)) for value in values)


def _is_declared_here(resolver: Resolver, value: Occurrence) -> bool:
    """It is the import itself, or a local or a member that is no other name for anything."""
    if value.role in (Role.MODULE, Role.ALIAS, Role.IMPORT):
        return value.assigned_to is None or value.assigned_to.name == value.word
    symbol = value.variable or value.binds
    return symbol is not None and symbol.is_nested and not resolver.aliased(symbol)


def of_held(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> Iterator[Occurrence]:
    """Where the file lets go of one of the modules."""
    return _hidden(resolver, _values(resolver, file, modules, known_as), modules)


def of_any_module(resolver: Resolver, file: ParsedFile) -> Iterator[Occurrence]:
    """Where it lets go of a module about whose name nothing is known."""
    return _hidden(resolver, _followed(resolver, file, load_calls.of_any(resolver, file), set(), {Vague.MODULE}), set())


def towards(resolver: Resolver, modules: set[Symbol], types: set[str]) -> Iterator[Occurrence]:
    """Where one of the modules is let go of; or any module, in a file that names one of the types."""
    holders = holding(resolver, modules, lambda module: True)
    for file in sorted({*holders, *load_calls.with_computed_names(resolver)}, key=lambda file: file.path):
        yield from of_held(resolver, file, modules, holders.get(file, set()))
        if any(map(file.offsets, types)):
            yield from of_any_module(resolver, file)


def _hidden(resolver: Resolver, values: Iterable[Occurrence], modules: set[Symbol]) -> Iterator[Occurrence]:
    """The resolver follows a second name, unless an annotation hides what that holds: `plugin: Plugin = auth`."""
    for value in values:
        is_exported = value.assigned_to is not None and value.assigned_to.is_export
        # Whoever imports a module of a computed name is not among the holders.
        if not _may_be(resolver, value.assigned_to, {*modules} if is_exported else {*modules, Vague.MODULE}):
            yield value


def _values(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> Iterator[Occurrence]:
    names = known_as | _in_imports(resolver, file, modules, known_as)
    if "" in known_as:
        names |= import_graph.words_for(resolver, modules)
    calls = load_calls.of_these(resolver, file, modules)
    is_computed = any(_may_be(resolver, call.reads, {Vague.MODULE}) for call in calls)
    wanted: set[Value] = {*modules, Vague.MODULE} if is_computed else {*modules}
    named = (end for name in sorted(names) for end in _ending_paths(resolver, file, name))
    return _followed(resolver, file, [*resolver.unnamed(file), *named, *calls], names, wanted)


def _followed(
    resolver: Resolver, file: ParsedFile, unread: list[Occurrence], names: set[str], wanted: set[Value]
) -> Iterator[Occurrence]:
    """The reads that are a wanted value as a whole, also under the further names that the file gives it."""
    for occurrence in unread:
        if not (occurrence.role.is_value or occurrence.assigned_to) or not _may_be(resolver, occurrence.reads, wanted):
            continue
        alias = occurrence.assigned_to
        if alias and alias.name not in names:
            names.add(alias.name)
            unread += _ending_paths(resolver, file, alias.name)
        if not (occurrence.role.is_entry or _is_inspected(resolver, occurrence)):
            yield occurrence


def _in_imports(resolver: Resolver, file: ParsedFile, modules: set[Symbol], known_as: set[str]) -> set[str]:
    """A file first gets a module under a name that one of its imports spells."""
    imports = resolver.language.imports_of(file)
    loads = (load for load in imports if "" in known_as or load.module in modules or known_as.intersection(load.names))
    specifiers = (node for load in loads if (node := file.at(*load.span)).type != "comment")
    statements = (next((up for _, up in climb(node) if up.type.endswith(_STATEMENTS)), node) for node in specifiers)
    return {word for statement in statements for word in re.findall(r"[\w$]+", file.spelling(statement))}


def _ending_paths(resolver: Resolver, file: ParsedFile, name: str) -> list[Occurrence]:
    words = filter(None, (_LAST_NAME.match(file.text, at) for at in file.offsets(name)))
    return [resolver.language.occurrence(file, *word.span()) for word in words]


def _may_be(resolver: Resolver, expr: Expr | None, modules: set[Value]) -> bool:
    return expr is not None and not modules.isdisjoint(resolver.values(expr))


def _is_inspected(resolver: Resolver, argument: Occurrence) -> bool:
    """Whether the call takes a member's name next, or is known to keep no hold on it."""
    if argument.role is not Role.ARGUMENT:
        return False
    text, word = argument.file.text, re.escape(argument.word.encode())
    if _KEY_FOLLOWS.match(text, argument.end):
        return True
    if re.search(rb"\b%b\.[\w$]+\.(?:apply|call|bind)\(\Z" % word, text[max(argument.start - 80, 0) : argument.start]):
        return True  # `_.merge.apply(_, all)` is a call on it
    heads = (parent.named_children[0] for _, parent in climb(argument.node))
    call = next(filter(None, (resolver.language.call_at(argument.file, head) for head in heads)), None)
    name = argument.file.spelling(call.callee).rpartition(".")[2] if call else ""
    return _INSPECTORS.fullmatch(name) is not None
