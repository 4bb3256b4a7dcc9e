"""A call and the handler around it move together: `except requests.Timeout` catches nothing of `httpx.get`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.calls.variables import assigned_value, read_by
from codemods.language import editor_for
from codemods.refactorings.planning import Task
from codemods.sites import Outcome, review
from codemods.skips import MOST_HELPERS, SkipReason, called_by
from discover.graphs import reachable, unique
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import flows
from discover.resolve.callees import constructors
from discover.resolve.candidates import candidates, qualified
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_HANDLERS = ("except_clause", "except_group_clause", "catch_clause")
_RAISES = ("raise_statement", "throw_statement")
_EXPECTS = regex(r"\b(?:raises|assertRaises\w*|suppress)\(")
_PACKAGE = regex(r"@[^/]+/[^/]+|[^/.]*")
_ADVICE = "migrate the call and the exception in one rule file, change the handler by hand, or pass --unsure ignore"


def apart_from_handler(task: Task) -> SkipReason:
    """Unless another rule of the run takes the other along."""
    resolver, rule, policy = task.resolver, task.rule, task.policy
    old, new = rule.target.root, rule.new

    def reason(use: Finding) -> Outcome | None:
        if new is None or new in rule.target.symbols or policy.unsure != "review" or rule.variants[0].rule.pack:
            return None
        if use.role is Role.CALL:
            caught = list(_caught_around(resolver, use.occurrence))
            for test, cls in caught:
                # A later `except Exception` does not do what this handler did.
                beside = [own for other, own in caught if not _catches_all(own) or other.where == test.where]
                if _is_lost(resolver, old, new, cls, beside) and not _is_switched(task, test):
                    return review(f"{test.where} catches {cls.name}, which NEW does not raise", _ADVICE)
        for test in _distant_tests(resolver, old, new) if use.role is Role.CALL or use.role.is_value else ():
            if (test.file is use.occurrence.file or not is_test(test.file.path)) and not _is_switched(task, test):
                return review(f"{test.where} catches {test.word}, which only OLD raises", _ADVICE)
        if old.is_outside and not _share_package(old, new) and not _is_kind_of(resolver, old, new):
            for call, callee in _calls_guarded_by(resolver, use.occurrence):
                if _share_package(callee, old) and not _is_switched(task, call):
                    return review(f"it catches what {call.word} raises at {call.where}, and NEW would not", _ADVICE)
        return None

    return reason


@memoized
def _distant_tests(resolver: Resolver, old: Symbol, new: Symbol) -> list[Occurrence]:
    """For a class that only OLD raises, with no call of OLD in sight: further up the stack, or in a `.catch`."""

    def is_in_old(read: Occurrence) -> bool:
        return any(own.file is read.file and contains(own.declaration, read.node) for own in _run_by(resolver, old))

    tests = []
    for cls in (cls for cls in _raised_by(resolver, old) if cls.is_editable and not _may_raise(resolver, new, cls)):
        reads = [read for read in flows.reads_of(resolver, cls) if not is_in_old(read)]
        if any(read.role in (Role.CALL, Role.BASE) or enclosing(read.node, _RAISES) for read in reads):
            continue
        for test in (read for read in reads if read.role in (Role.CLASS_TEST, Role.ARGUMENT)):
            guard = enclosing(test.node, _HANDLERS) or editor_for(resolver).GRAMMAR.statement_of(test.node)
            names = (name for name in _names_in(resolver, test.file, guard) if name.role is test.role and name.whole)
            caught = [own for name in names for own in _classes_at(resolver, test.file, name.whole or name.node)]
            is_near = any(callee == old for _, callee in _calls_guarded_by(resolver, test))
            is_handler = test.role is Role.CLASS_TEST or _EXPECTS.search(test.file.spelling(guard))
            if is_handler and not is_near and _is_lost(resolver, old, new, cls, caught):
                tests.append(test)
    return tests


def _is_switched(task: Task, name: Occurrence) -> bool:
    """Whether a rule of the run takes it to another thing, and not only to another name."""
    resolver = task.resolver
    steps = {step for symbol in resolver.symbols(name.reads) for step in resolver.chain(symbol)}
    for old, new in task.policy.successors.items():
        if old.name == name.word and (old.is_bare or not steps.isdisjoint(qualified(resolver, old))):
            is_own = all(step.is_editable for step in steps)
            return not (is_own and new and new.is_bare) or bool(new and candidates(resolver, new.name).things)
    return False


def _is_kind_of(resolver: Resolver, old: Symbol, new: Symbol) -> bool:
    classes = (value for value in resolver.values(old) if isinstance(value, Symbol))
    lineage = (base for cls in classes for base in resolver.ancestors(cls))
    return _catches_all(new) or (new.is_global and any(base.name == new.name for base in lineage))


def _catches_all(cls: Symbol) -> bool:
    return cls.is_global and cls.name in ("Exception", "BaseException")


def _is_lost(resolver: Resolver, old: Symbol, new: Symbol, cls: Symbol, caught: list[Symbol]) -> bool:
    """OLD raises the class, and NEW may raise something else, which no handler there catches."""
    if any(map(_catches_all, caught)) or not _may_raise(resolver, old, cls) or _may_raise(resolver, new, cls):
        return False
    if not new.is_editable:
        return not cls.is_global and not any(_may_raise(resolver, new, other) for other in caught)
    raised = _raised_by(resolver, new)
    is_open = not raised and cls.is_editable and any(_calls_a_library(resolver, own) for own in _run_by(resolver, new))
    return is_open or any(set(caught).isdisjoint(resolver.ancestors(other)) for other in raised)


def _calls_a_library(resolver: Resolver, function: Binding) -> bool:
    body = field(function.declaration, "body")
    calls = (name for name in _names_in(resolver, function.file, body) if name.role is Role.CALL) if body else ()
    return any(
        step.is_outside for call in calls for own in resolver.symbols(call.reads) for step in resolver.chain(own)
    )


def _may_raise(resolver: Resolver, function: Symbol, cls: Symbol) -> bool:
    if not function.is_editable:
        return _share_package(function, cls)
    if any(cls in resolver.ancestors(raised) for raised in _raised_by(resolver, function)):
        return True
    files = unique(own.file for own in _run_by(resolver, function))
    loads = (load.module for file in files for load in resolver.language.imports_of(file) if load.module)
    return any(_share_package(module, cls) for module in loads)


def _share_package(first: Symbol, second: Symbol) -> bool:
    names = [_PACKAGE.findall(symbol.module.removeprefix("node:"))[0] for symbol in (first, second)]
    return first.is_outside and second.is_outside and names[0] == names[1]


@memoized
def _run_by(resolver: Resolver, function: Symbol) -> list[Binding]:
    called = (function, *constructors(resolver, resolver.chain(function)[-1]))
    own = [binding for one in called for binding in definitions(resolver, one) if binding.kind is Kind.FUNCTION]
    return list(islice(reachable(own, lambda caller: called_by(resolver, caller, ())), MOST_HELPERS))


@memoized
def _raised_by(resolver: Resolver, function: Symbol) -> list[Symbol]:
    classes = []
    for binding in _run_by(resolver, function):
        statements = (node for node in descendants(binding.declaration) if node.type in _RAISES)
        for value in (value for statement in statements for value in items(statement)[:1]):
            named = field(value, "function") or field(value, "constructor") or value
            classes += _classes_at(resolver, binding.file, named)
    return unique(classes)


def _classes_at(resolver: Resolver, file: ParsedFile, node: Node) -> list[Symbol]:
    """An installed class goes by the name that imports it, which tells its package."""
    listed = assigned_value(resolver, file, node)  # `RETRY = (Timeout, OSError)`
    if listed and listed[1].type == "tuple":
        return [cls for item in items(listed[1]) if item != node for cls in _classes_at(resolver, listed[0], item)]
    ends = []
    for symbol in resolver.symbols(read_by(resolver, file, node)):
        chain = resolver.chain(symbol)
        values = [value for value in resolver.values(symbol) if isinstance(value, Symbol)]
        outside = [step for step in (*chain, *values) if step.is_outside]
        ends += outside[:1] if outside and not chain[-1].is_global else values
    return [end for end in ends if not end.is_editable or resolver.kind(end) is Kind.CLASS]


def _guards(file: ParsedFile, statement: Node) -> list[Node]:
    """The parts of a `try`, or of `with pytest.raises(...)`, that say what is caught."""
    if statement.type == "try_statement":
        return [part for part in items(statement) if part.type in _HANDLERS]
    return [part for part in items(statement) if part.type == "with_clause" and _EXPECTS.search(file.spelling(part))]


def _names_in(resolver: Resolver, file: ParsedFile, code: Node) -> Iterator[Occurrence]:
    grammar = editor_for(resolver).GRAMMAR
    names = (node for node in descendants(code, stop=grammar.functions) if node.type.endswith("identifier"))
    return (resolver.occurrence_at(file, node) for node in names)


def _is_test_in(guard: Node, name: Occurrence) -> bool:
    return name.role is (Role.CLASS_TEST if guard.type in _HANDLERS else Role.ARGUMENT)


def _caught_around(resolver: Resolver, call: Occurrence) -> Iterator[tuple[Occurrence, Symbol]]:
    file = call.file
    for child, parent in climb(call.node):
        if parent.type in editor_for(resolver).GRAMMAR.functions:
            return
        for guard in _guards(file, parent) if child == field(parent, "body") else ():
            tests = (name for name in _names_in(resolver, file, guard) if _is_test_in(guard, name) and name.whole)
            yield from ((test, cls) for test in tests for cls in _classes_at(resolver, file, test.whole or test.node))


def _calls_guarded_by(resolver: Resolver, test: Occurrence) -> Iterator[tuple[Occurrence, Symbol]]:
    for guard, statement in climb(test.node) if test.role in (Role.CLASS_TEST, Role.ARGUMENT) else ():
        body = field(statement, "body")
        if body and not contains(body, guard) and guard in _guards(test.file, statement) and _is_test_in(guard, test):
            calls = (name for name in _names_in(resolver, test.file, body) if name.role is Role.CALL)
            symbols = ((call, symbol) for call in calls for symbol in resolver.symbols(call.reads))
            yield from ((call, step) for call, symbol in symbols for step in resolver.chain(symbol))
