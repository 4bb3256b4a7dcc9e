"""Matching a pattern against the code around one use of its API."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.calls.captures import Captures, NoMatch, Result, all_of, brief, capture
from codemods.calls.compatibility import signatures
from codemods.calls.lists import ListMatcher, items_of
from codemods.calls.names import means
from codemods.calls.sorts import sorts_of
from codemods.calls.variables import assigned_value, read_by
from codemods.language import editor_for
from codemods.resolved import ParsedTemplate
from codemods.rules import Rule
from codemods.templates import REPEAT, Sort
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import HAS_TYPE_ARGUMENTS, Call, Signature
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import climb, contains, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

NOT_A_CALL = NoMatch("it is used as a value, so there are no arguments to rewrite")

_PARAMETER_LISTS = ("formal_parameters", "required_parameter", "optional_parameter")
_SETTING_KEYS = (Role.KEY, Role.ASSIGNMENT)


class Matcher:
    def __init__(
        self,
        resolver: Resolver,
        rule: Rule,
        pattern: ParsedTemplate,
        file: ParsedFile,
        head: Node,
        signature: Signature | None = None,
        keeps_callee: bool = False,
    ) -> None:
        """`head` is the code's expression for the API. `keeps_callee`: only the call's arguments are to change."""
        self.resolver, self.rule, self.pattern, self.file, self.head = resolver, rule, pattern, file, head
        self.signature, self.keeps_callee = signature, keeps_callee
        self.grammar = editor_for(resolver).GRAMMAR
        self.call = resolver.language.call_at(file, head)
        self.top = self._top()

    def result(self) -> Result:
        if self.pattern.call and not self.call:
            return NOT_A_CALL
        if self.pattern.awaits and self.call and not self.call.awaited and self.pattern.is_one_call:
            return NoMatch("the template is for a call that is awaited")
        result = self.match(self.pattern.top, self.top)
        if isinstance(result, NoMatch) and not result.is_hidden and not self._has_outline():
            return NoMatch(f"it does not stand in the form {self.rule.old_text}")
        return self._with_equal_repeats(result) if isinstance(result, Captures) else result

    def _with_equal_repeats(self, captures: Captures) -> Result:
        for name in (name for name in captures.taken if REPEAT in name):
            first = name.partition(REPEAT)[0]
            if len({self.file.spelling(one.value) for one in (*captures.of(first), *captures.of(name))}) > 1:
                return NoMatch(f"it has different code where the pattern repeats {first}")
        return captures

    def _top(self) -> Node:
        """The code that is as many levels above the use as the whole pattern is above its head."""
        assert self.pattern.head is not None
        wanted, node = self.pattern.head, self.head
        if self.pattern.call and self.call:
            wanted, node = self.pattern.call.node, self.call.node
        for _, parent in climb(wanted):
            if not contains(self.pattern.top, parent):
                break
            if parent.type not in self.grammar.transparent:
                node = self.grammar.holder_of(node) or node
        return node

    def _has_outline(self) -> bool:
        return self.pattern.is_one_call or self.grammar.kind_of(self.top) == self.pattern.top.type

    def match(self, wanted: Node, node: Node) -> Result:
        """`wanted` is a part of the pattern, and `node` a part of the code."""
        grammar, pattern = self.grammar, self.pattern
        wanted, node = grammar.unwrapped(_plain_parameter(wanted)), _plain_parameter(node)
        if wanted in pattern.holes:
            return self._capture(wanted, node)
        if wanted == pattern.head:
            return self._result(grammar.unwrapped(node) == grammar.unwrapped(self.head), wanted, node)
        node = grammar.unwrapped(node)
        if self._is_name(wanted):
            return self._result(means(self.resolver, self.rule, pattern, wanted, self.file, node), wanted, node)
        if wanted_call := self._call(pattern.file, wanted):
            call = self._call(self.file, node)
            return self._calls(wanted_call, call) if call else self._result(False, wanted, node)
        if wanted.type in grammar.lists:
            return self._lists(wanted, node) if node.type == wanted.type else self._out_of_sight(wanted, node)
        if grammar.is_constant(wanted) and (held := assigned_value(self.resolver, self.file, node)):
            if _text(pattern.file, wanted) == _text(*held):  # `open(name, mode)` after `mode = "rU"`
                return NoMatch(f"`{brief(self.file, node)}` holds what the pattern has written out", is_hidden=True)
            return self._result(False, wanted, node)
        if wanted.type in grammar.strings and not any(contains(wanted, hole) for hole in pattern.holes):
            is_same = node.type in grammar.strings and _text(pattern.file, wanted) == _text(self.file, node)
            return self._result(is_same, wanted, node)
        return self._parts(wanted, node)

    def _capture(self, hole: Node, node: Node) -> Result:
        if node.type == "type":
            node = items(node)[0]
        if not node.is_named or node.type in ("splat_type", *_PARAMETER_LISTS, *self.grammar.spreads):  # `rows[*keys]`
            return self._result(False, hole, node)
        return capture(self.pattern.holes[hole], node)

    def _result(self, is_same: bool, wanted: Node, node: Node) -> Result:
        if is_same:
            return Captures()
        return NoMatch(f"it has `{brief(self.file, node)}` where the pattern has `{self.pattern.spelling(wanted)}`")

    def _is_name(self, wanted: Node) -> bool:
        """`CASCADE` or `models.CASCADE`."""
        while wanted.type == self.grammar.attribute:
            wanted = items(wanted)[0]
        return wanted in self.pattern.names

    def _parts(self, wanted: Node, node: Node) -> Result:
        wanted_parts, parts = self.grammar.parts_of(wanted), self.grammar.parts_of(node)
        if wanted.type != self.grammar.kind_of(node) or len(wanted_parts) != len(parts):
            return self._result(False, wanted, node)
        if not parts:
            return self._result(self.pattern.file.spelling(wanted) == self.file.spelling(node), wanted, node)
        return all_of([self.match(*pair) for pair in zip(wanted_parts, parts, strict=True)])

    def _call(self, file: ParsedFile, node: Node) -> Call | None:
        if self.call and file is self.file and node == self.call.node:
            return self.call
        callee = field(node, "function") or field(node, "constructor")
        return self.resolver.language.call_at(file, callee) if callee else None

    def _calls(self, wanted: Call, call: Call) -> Result:
        if call.constructs != wanted.constructs:
            return NoMatch(f"the template is for a call {'with' if wanted.constructs else 'without'} `new`")
        if call.brackets is None:
            return NoMatch("it has no arguments in brackets")
        if call == self.call and self.rule.template:
            lists = ListMatcher(self.pattern, self.file, self.match, self.signature, dict(self.rule.template.defaults))
        else:
            lists = ListMatcher(self.pattern, self.file, self.match, self._signature_of(call))
        arguments = lists.arguments(wanted.arguments, call.brackets, call.arguments)
        result = all_of([self.match(wanted.callee, call.callee), arguments])
        if types := field(wanted.node, "type_arguments"):
            result = all_of([result, self._type_arguments(types, call)])
            if call.unusual == HAS_TYPE_ARGUMENTS and call.awaited != call.node:
                return result
        if call.unusual and isinstance(result, Captures) and not (self.keeps_callee and call == self.call):
            return NoMatch(call.unusual, is_hidden=True, but_for_call=result)
        return result

    def _type_arguments(self, wanted: Node, call: Call) -> Result:
        given = items(field(call.node, "type_arguments"))
        if len(given) != len(items(wanted)):
            return NoMatch(f"it has {len(given) or 'no'} type arguments, and the pattern has {len(items(wanted))}")
        return all_of([self.match(*pair) for pair in zip(items(wanted), given, strict=True)])

    def _signature_of(self, call: Call) -> Signature | None:
        """Of `get`, in `query(model).get(key=1)`."""
        callees = self.resolver.symbols(read_by(self.resolver, self.file, call.callee))
        overloads = [signature for callee in callees for signature in signatures(self.resolver, callee)]
        return overloads[0] if len(overloads) == 1 else None

    def _lists(self, wanted: Node, node: Node) -> Result:
        lists = ListMatcher(self.pattern, self.file, self.match)
        pair = lists.entries if wanted.type == self.grammar.mapping else lists.arguments
        return pair(items_of(self.grammar, self.pattern.file, wanted), node, items_of(self.grammar, self.file, node))

    def _out_of_sight(self, wanted: Node, node: Node) -> Result:
        """After `columns = [id]`, `select(columns)` is as much in the old form as `select([id])` is."""
        hidden = NoMatch(f"the items of `{brief(self.file, node)}` are not written in the call", is_hidden=True)
        if held := assigned_value(self.resolver, self.file, node):
            file, value = held
            if value.type == wanted.type:
                result = Matcher(self.resolver, self.rule, self.pattern, file, value).match(wanted, value)
                return result if isinstance(result, NoMatch) and not result.is_hidden else hidden
        sorts = sorts_of(self.resolver, self.file, node)
        if wanted.type != self.grammar.mapping:
            return hidden if sorts == {Sort.LIST} else self._result(False, wanted, node)
        # An object from elsewhere, or in `ready ? { json: true } : {}`, may have the keys if anything spells them.
        keys = [entry.keyword for entry in items_of(self.grammar, self.pattern.file, wanted) if entry.keyword]
        if Sort.OBJECT in sorts and keys and all(map(self._is_loose_key, keys)):
            return hidden
        return self._result(False, wanted, node)

    def _is_loose_key(self, key: str) -> bool:
        """Whether code sets the key anywhere but right in a call of the API."""
        setters = (use for use in self.resolver.everywhere(key) if use.role in _SETTING_KEYS)
        return not all(map(self._is_in_own_call, setters))

    def _is_in_own_call(self, key: Occurrence) -> bool:
        mapping = enclosing(key.node, (self.grammar.mapping,))
        call = (
            self._call(key.file, mapping.parent.parent)
            if mapping and mapping.parent and mapping.parent.parent
            else None
        )
        return call is not None and key.file.spelling(call.callee).endswith(self.rule.old.name)


def _plain_parameter(node: Node) -> Node:
    """`(x) => ...` is `x => ...`, and only TypeScript's grammar wraps each parameter."""
    while node.type in _PARAMETER_LISTS and len(items(node)) == 1 and b"?" not in (node.text or b""):
        inner = items(node)[0]
        if inner.type not in ("identifier", *_PARAMETER_LISTS):
            break
        node = inner
    return node


def _text(file: ParsedFile, string: Node) -> str:
    """The same for `'utf8'` and `"utf8"`."""
    return re.sub(r"['\"`]+", '"', file.spelling(string))
