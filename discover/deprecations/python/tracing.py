"""Following a body from its top, to see whether every call that returns has raised a deprecation warning."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from discover.deprecations.python.constants import ABSENT, Code, Constant, Locals, constant, holds, named_by, shown
from discover.deprecations.python.paths import definitions
from discover.model.expressions import Expr
from discover.python import grammar
from discover.python.calls import signature
from discover.python.expressions import expression
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

CATEGORIES = ("DeprecationWarning", "PendingDeprecationWarning", "FutureWarning")
_TELLING = re.compile(r"(?i)warn|deprecat")
_TELLING_CALL = re.compile(r"(?i)(?:warn|deprecat)\w*\(")
_FOR_ITS_CALLER = re.compile(r"stacklevel *= *[3-9]")
_INNER = ("function_definition", "class_definition", "lambda")
_DEEPEST = 3


class Trace:
    """One walk through a body, with the values that are known so far."""

    def __init__(
        self, resolver: Resolver, file: ParsedFile, body: Sequence[Node], known: Locals, depth: int = 0
    ) -> None:
        self.resolver, self.file, self.depth = resolver, file, depth
        self.known = dict(known)
        self.message: str | None = None
        self.returned: Node | None = None
        self.does_more = False  # than to warn and to return
        self.raises = False
        self.has_ended = not self._walk(body)
        if self.raises:
            self.message = None

    @property
    def result(self) -> Expr | None:
        """What it returns, if it does nothing else."""
        return None if self.does_more or not self.returned else named_by(self.file, self.returned, self.known)

    def _walk(self, statements: Sequence[Node]) -> bool:
        """Whether the walk goes on after them."""
        return all(map(self._statement, statements))

    def _statement(self, statement: Node) -> bool:
        match statement.type:
            case "return_statement":
                self.returned = next(iter(items(statement)), None)
                return False
            case "raise_statement":
                self.raises = True
                return False
            case "expression_statement":
                return self._expression(items(statement)[0])
            case "if_statement":
                return self._branches([statement, *statement.children_by_field_name("alternative")])
            case "match_statement" if (case := self._case(statement)) is not None:
                return self._walk(case)
            case "try_statement" if all(map(_only_raises, items(statement)[1:])):
                return self._walk(items(field(statement, "body")))
            case "try_statement" | "with_statement" if not self._may_swallow(statement):
                self.does_more = True
                return self._walk(items(field(statement, "body")))
            case kind if kind in grammar.IMPORTS or kind == "pass_statement":
                return True
        return self._passed_over(statement)

    def _may_swallow(self, statement: Node) -> bool:
        """Whether the code may go on after an error that came before the warning, or the warning may be silenced."""
        if statement.type == "try_statement":
            return any(part.type.startswith("except") for part in items(statement))
        return re.search(r"""suppress|["']ignore["']|record *=""", self.file.spelling(statement)) is not None

    def _passed_over(self, statement: Node) -> bool:
        """A call that may return from here has not always warned."""
        self.does_more = True
        parts = list(descendants(statement, stop=_INNER))
        for target in (field(part, "left") for part in parts if part.type.endswith("assignment")):
            self.known.pop(self.file.spelling(target), None)
        return not any(part.type == "return_statement" for part in parts)

    def _expression(self, value: Node) -> bool:
        left, right = field(value, "left"), field(value, "right")
        if value.type == "assignment" and left and right:
            held = constant(self.file, right, self.known)
            # `result = compute()` is work, and `module = import_module(...)` only finds the new name.
            callee = grammar.last_name(held.file, field(held.node, "function")) if isinstance(held, Code) else ""
            self.does_more |= callee not in ("", "import_module", "getattr")
            return self._assign(left, held)
        message = warning(self.resolver, self.file, value, self.known, self.depth)
        if self.message is None:
            self.message = message
        self.does_more |= message is None and value.type not in grammar.STRINGS
        return True

    def _assign(self, target: Node, value: Constant) -> bool:
        if target.type == "identifier":
            self.known[self.file.spelling(target)] = value
        elif isinstance(value, Code) and value.node.type == "tuple" and len(items(target)) == len(items(value.node)):
            for name, part in zip(items(target), items(value.node), strict=True):
                self._assign(name, constant(value.file, part, {}))
        elif value is not ABSENT:
            self.does_more |= not self.file.spelling(target).startswith("globals()[")  # which only remembers it
        return True

    def _branches(self, clauses: Sequence[Node]) -> bool:
        for index, clause in enumerate(clauses):
            condition, block = field(clause, "condition"), field(clause, "consequence") or field(clause, "body")
            parts = descendants(condition) if condition else ()
            for named in (part for part in parts if part.type == "named_expression"):
                self._assign(items(named)[0], constant(self.file, named, self.known))
            verdict = holds(self.file, condition, self.known) if condition else True
            if verdict:
                return self._walk(items(block))
            if verdict is None and not _only_raises(clause if index else block):
                self.message = self.message if self.message is not None else self._common_message(clauses[index:])
                return all(self._passed_over(rest) for rest in (block, *clauses[index + 1 :]) if rest)
            self.does_more |= verdict is None
        return True

    def _common_message(self, clauses: Sequence[Node]) -> str | None:
        """The first clause's, if every clause that does not raise has one."""
        if clauses[-1].type != "else_clause":
            return None
        blocks = (field(clause, "consequence") or field(clause, "body") for clause in clauses)
        traces = (Trace(self.resolver, self.file, items(block), self.known, self.depth) for block in blocks)
        messages = (trace.message for trace in traces if not trace.raises)
        first = next(messages, None)
        return first if first is not None and None not in messages else None

    def _case(self, statement: Node) -> list[Node] | None:
        """The statements of the case that a known string matches."""
        subject = constant(self.file, items(statement)[0], self.known)
        if not isinstance(subject, str):
            return None
        for case in items(field(statement, "body")):
            pattern = items(case)[0]
            strings = (constant(self.file, part, {}) for part in descendants(pattern) if part.type == "string")
            if subject in strings or self.file.spelling(pattern) == "_":
                return None if field(case, "guard") else items(field(case, "consequence"))
        return []


def _only_raises(clause: Node | None) -> bool:
    block = clause if clause is None or clause.type == "block" else items(clause)[-1]
    parts = descendants(block, stop=_INNER) if block else ()
    ends_so = bool(items(block)) and items(block)[-1].type == "raise_statement"
    return ends_so and not any(part.type == "return_statement" for part in parts)


def warning(resolver: Resolver, file: ParsedFile, call: Node, known: Locals, depth: int = 0) -> str | None:
    """The message, if the call raises a deprecation warning: by itself, or by a helper that always does."""
    callee = field(call, "function")
    if callee is None:
        return None
    given = [
        field(argument, "value") if argument.type == "keyword_argument" else argument
        for argument in items(field(call, "arguments"))
    ]
    values = [constant(file, argument, known) for argument in given if argument]
    is_telling = _TELLING.search(grammar.last_name(file, callee)) is not None
    for value in (value for value in values if isinstance(value, Code) and is_telling):
        made = field(value.node, "function")  # warn(DeprecationWarning("..."))
        if is_category(resolver, expression(value.file, made or value.node)) and _warns_now(resolver, file, callee):
            text = grammar.argument(value.file, value.node, 0) if made else grammar.argument(file, call, 0, "message")
            return shown(constant(value.file if made else file, text, known)) if text else ""
    for helper in definitions(resolver, expression(file, callee)) if depth < _DEEPEST else ():
        if helper.declaration.type == "function_definition" and is_helper(helper.file, helper.declaration):
            passed = _passed(file, call, known, helper.file, helper.declaration)
            return Trace(resolver, helper.file, items(field(helper.declaration, "body")), passed, depth + 1).message
    return None


def _warns_now(resolver: Resolver, file: ParsedFile, callee: Node) -> bool:
    """A filter is given a category too, and so is a function that only sets up a warning for later."""
    if "filter" in file.spelling(callee):
        return False
    defined = [] if "warn" in grammar.last_name(file, callee) else definitions(resolver, expression(file, callee))
    bodies = [own.file.spelling(field(own.declaration, "body")) for own in defined]
    return not bodies or any(_TELLING_CALL.search(body) for body in bodies)


def is_helper(file: ParsedFile, function: Node) -> bool:
    """Whether it warns on its caller's behalf. `Logger.warn` is called so too, and warns of itself."""
    name, text = file.spelling(field(function, "name")), file.spelling(function)
    is_for_caller = _FOR_ITS_CALLER.search(text) is not None and not re.search(r"\breturn \S", text)
    is_named_so = _TELLING.search(name) is not None and ("deprecat" in name.lower() or name.startswith("_"))
    return is_for_caller or (is_named_so and "stacklevel=2" not in text.replace(" ", "").partition(":\n")[2])


def _passed(file: ParsedFile, call: Node, known: Locals, home: ParsedFile, function: Node) -> Locals:
    defaults = {home.spelling(field(own, "name")): field(own, "value") for own in items(field(function, "parameters"))}
    passed: dict[str, Constant] = {}
    for position, parameter in enumerate(signature(home, function).parameters):
        if argument := grammar.argument(file, call, position, parameter.name):
            passed[parameter.name] = constant(file, argument, known)
        elif default := defaults.get(parameter.name):
            passed[parameter.name] = constant(home, default, {})
    return passed


def is_category(resolver: Resolver, expr: Expr) -> bool:
    classes = (value for value in resolver.values(expr) if isinstance(value, Symbol))
    return any(base.is_global and base.name in CATEGORIES for cls in classes for base in resolver.ancestors(cls))
