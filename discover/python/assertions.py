"""Which function a mock stands for, when a test asserts on its calls."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.bags import Expectation
from discover.model.bindings import Binding
from discover.python import grammar
from discover.python.names import called_name
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_CALLED_WITH = regex(r"assert_(?:(?:called|awaited)(?:_once)?_with|any_(?:call|await))")
_PATCH = regex(r"(?:[\w.]+\.)?patch(\.object)?")


def expectation(file: ParsedFile, callee: Node) -> Expectation | None:
    mock = field(callee, "object")
    return Expectation(mock) if mock and _CALLED_WITH.fullmatch(file.spelling(field(callee, "attribute"))) else None


def is_subject(file: ParsedFile, value: Node) -> bool:
    return False  # a mock makes its own assertions


def mock_made_for(binding: Binding) -> Node | None:
    """`with patch(...) as mock`, `mock = mocker.patch(...)`, and the parameter that `@patch(...)` fills."""
    file, declaration = binding.file, binding.declaration
    if declaration.type == "as_pattern_target" and declaration.parent is not None:
        return _patched(file, items(declaration.parent)[0])
    if declaration.type == "assignment":
        call = field(declaration, "right")
        return _patched(file, call) if file.spelling(call).startswith("mocker.") else None
    function = enclosing(binding.node, grammar.FUNCTIONS)
    parameters = [one for one in items(field(function, "parameters")) if file.spelling(one) not in ("self", "cls")]
    filled = zip(parameters, _injected(file, function) if function else [], strict=False)
    return next((name for parameter, name in filled if parameter.start_byte == binding.node.start_byte), None)


def _injected(file: ParsedFile, function: Node) -> list[Node]:
    """In the order of the parameters, as far as the first decorator that may pass something else."""
    names = []
    for decorator in reversed(grammar.decorator_expressions(function)):
        name = _patched(file, decorator)
        if name is None and not file.spelling(decorator).startswith("pytest.mark."):
            break
        if name and grammar.positional(decorator)[-1] == name and not grammar.keyword_value(file, decorator, "new"):
            names.append(name)
    return names


def _patched(file: ParsedFile, call: Node | None) -> Node | None:
    patch = _PATCH.fullmatch(called_name(file, call)) if call and call.type == "call" else None
    return grammar.argument(file, call, 1 if patch[1] else 0) if call and patch else None
