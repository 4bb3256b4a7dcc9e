"""What a test's assertion says about the objects that are written in it."""

from __future__ import annotations

from tree_sitter import Node

from discover.javascript import grammar
from discover.model.bags import Expectation
from discover.model.bindings import Binding
from discover.regexes import regex
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_CALLED_WITH = regex(r"(?:to(?:HaveBeen|Be))?(?:[Ll]ast|([Nn]th))?CalledWith|toHaveBeenCalledExactlyOnceWith")
_MATCHERS = ("toEqual", "toStrictEqual", "toMatchObject", "eql")
_COMPARES = regex(r"(?:[\w$]+\.)*(?:deep(?:Strict)?Equal|partialDeepStrictEqual)|t\.like")
_SPIES = regex(r"(?:jest|vi)\.spyOn")
_SETS_UP = regex(r"mock[A-Z]\w*")


def _subject_of(file: ParsedFile, matcher: Node | None) -> Node | None:
    """`it` in `expect(it).not.toEqual`."""
    while matcher is not None and matcher.type == "member_expression":
        matcher = items(matcher)[0]
    return next(iter(grammar.arguments(matcher)), None) if grammar.callee(file, matcher) == "expect" else None


def is_subject(file: ParsedFile, value: Node) -> bool:
    called = grammar.callee(file, grammar.call_taking(grammar.wrapped(value)))
    is_selector = called.endswith((".find", ".findByType", ".findAllByType")) and file.spelling(value)[:1].isupper()
    return called == "expect" or is_selector


def expectation(file: ParsedFile, callee: Node) -> Expectation | None:
    matcher = _CALLED_WITH.fullmatch(file.spelling(field(callee, "property")))
    mock = _subject_of(file, callee) if matcher else None
    return Expectation(mock, skipped=1 if matcher[1] else 0) if matcher and mock else None


def mock_made_for(binding: Binding) -> Node | None:
    file = binding.file
    call = grammar.unwrapped(field(binding.declaration, "value") or field(binding.declaration, "right"))
    while call is not None and _SETS_UP.fullmatch(file.spelling(field(field(call, "function"), "property"))):
        call = field(field(call, "function"), "object")
    names = grammar.arguments(call)[1:2] if _SPIES.fullmatch(grammar.callee(file, call)) else []
    return next(iter(names), None)


def compared_with(file: ParsedFile, expected: Node) -> Node | None:
    """The actual value, in `expect(actual).toEqual(expected)` and in `assert.deepEqual(actual, expected)`."""
    call = grammar.call_taking(expected)
    function, arguments = field(call, "function"), grammar.arguments(call)
    if _COMPARES.fullmatch(grammar.callee(file, call)):
        return arguments[0] if arguments[1:2] == [expected] else None
    return _subject_of(file, function) if file.spelling(field(function, "property")) in _MATCHERS else None
