"""Test doubles that take an object and a name: `patch.object`, `monkeypatch.setattr`, `mocker.spy` and flexmock."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.expressions import Expr, Loaded, Text
from discover.model.occurrences import Access, Cause, Doubt, Occurrence, Role
from discover.python import grammar
from discover.python.expressions import expression
from discover.python.names import called_name, called_word
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

_EXPECTATIONS = ("should_receive", "should_call")
MARKERS: tuple[str, ...] = ("patch", "setattr", "delattr", "spy", *_EXPECTATIONS)
# sys.modules["auth"] = fake, patch.dict(sys.modules, {"auth": fake}), monkeypatch.setitem(sys.modules, "auth", fake)
_MODULE_ENTRY = regex(rb"""["'](?P<name>\w[\w.]*)["'](?:\]\s*=(?!=)|\s*:|\s*,)""")
_HANDS_ON = ("argument_list", "keyword_argument", "return_statement", "lambda", "pair", "list", "tuple", "yield")


def access(file: ParsedFile, construct: Node) -> Access | None:
    if construct.type == "call" and called_word(file, construct) in _EXPECTATIONS:
        return _expectation(file, construct)
    if construct.type != "call" or not called_name(file, construct).endswith(
        ("patch.object", ".setattr", ".delattr", "mocker.spy")
    ):
        return None
    target = grammar.argument(file, construct, 0, "target")
    key = grammar.argument(file, construct, 1, "attribute") or grammar.argument(file, construct, 1, "name")
    if target is None or key is None or target.type in grammar.STRINGS:
        return None
    return Access(Role.PATCH, expression(file, target), target, key)


def _expectation(file: ParsedFile, call: Node) -> Access | None:
    """`flexmock(auth).should_receive("old")`"""
    mock, key = grammar.callee_object(call), grammar.argument(file, call, 0)
    wrappers = (inner for inner in grammar.calls_before(call) if called_word(file, inner) == "flexmock")
    wrapper = next(wrappers, None)
    target = grammar.argument(file, wrapper, 0) if wrapper else mock
    return Access(Role.PATCH, expression(file, target), target, key) if key else None


def target_of(file: ParsedFile, target: Node | None) -> Expr:
    value = expression(file, target)
    return Loaded(value, file.path) if target is not None and target.type in grammar.STRINGS else value


def whole_modules(file: ParsedFile) -> Iterator[Occurrence]:
    """Each entry that is put into `sys.modules`, and each `import_module()` whose result cannot be followed."""
    for entry in _MODULE_ENTRY.finditer(file.text) if b"sys.modules" in file.text else ():
        node = file.at(*entry.span("name"))
        statement = enclosing(node, ("call", "assignment"))
        if "sys.modules" in file.spelling(statement):
            module = Loaded(Text(entry["name"].decode()), file.path)
            yield Occurrence(file, node, *entry.span("name"), Role.PATCH, module, whole=statement)
    for at in file.offsets("import_module"):
        call = enclosing(file.at(at, at + 1), ("call",))
        if call is not None and call.parent is not None and call.parent.type in _HANDS_ON:
            yield Occurrence(file, call, *call.byte_range, Role.REFERENCE, expression(file, call))


def hands_over_by_name(file: ParsedFile, keyword: Node) -> Doubt | None:
    """`patch.multiple(auth, old=DEFAULT)` gives the mock to a parameter, or under a key, that is called `old`."""
    if not file.spelling(field(keyword.parent, "value")).endswith("DEFAULT"):
        return None
    return Doubt(Cause.CONVENTION, "patch.multiple hands this mock over under the same name")
