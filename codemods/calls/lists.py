"""Pairing the items of a pattern's list with those of the code's: by key, by position, and what is left by `$$$`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import takewhile

from tree_sitter import Node

from codemods.calls.captures import HIDDEN_BY_SPREAD, Captures, NoMatch, OpenedList, Result, all_of, brief
from codemods.language import Grammar
from codemods.resolved import ParsedTemplate
from codemods.templates import REPEAT, is_rest
from discover.model.signatures import Argument, Signature
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

_BY_KEYWORD = NoMatch("it passes an argument by keyword, and OLD's definition does not say which", is_hidden=True)


def items_of(grammar: Grammar, file: ParsedFile, listed: Node) -> tuple[Argument, ...]:
    """Elements and entries are described as arguments are: an entry's key is its keyword."""
    return tuple(_item(grammar, file, node, listed.type == grammar.mapping) for node in items(listed))


def _item(grammar: Grammar, file: ParsedFile, node: Node, is_entry: bool) -> Argument:
    if node.type in grammar.spreads:
        return Argument(node, items(node)[0], spread=True)
    if node.type == "keyword_argument":
        return Argument(node, field(node, "value") or node, file.spelling(field(node, "name")))
    if not is_entry:
        return Argument(node, node)
    if node.type in grammar.variables:  # `{ url }`
        return Argument(node, node, file.spelling(node))
    key = field(node, "key") or field(node, "name")
    if key is None or not grammar.is_constant(key):
        return Argument(node, node)
    return Argument(node, field(node, "value") or node, file.spelling(key).strip("[]").strip("'\"`"))


class ListMatcher:
    def __init__(
        self,
        pattern: ParsedTemplate,
        file: ParsedFile,
        match: Callable[[Node, Node], Result],
        signature: Signature | None = None,
        defaults: dict[str, str] | None = None,
    ) -> None:
        """With a signature, an argument matches whether it is passed by position or by keyword."""
        self.pattern, self.file, self.match = pattern, file, match
        self.signature, self.defaults = signature, defaults or {}

    def arguments(self, wanted: Sequence[Argument], listed: Node, given: Sequence[Argument]) -> Result:
        """For a call, and for a list or a tuple."""
        left = list(given)
        leading = list(takewhile(lambda item: not item.spread, (item for item in wanted if not item.keyword)))
        floating = [item for item in wanted if not item.keyword and not _is_double_star(item) and item not in leading]
        results, anchors = [], {}
        for item in wanted:
            if item in floating:
                continue
            partner = self._partner(item, leading, given, left)
            if partner is None:
                results.append(self._missing(item, left))
                continue
            left.remove(partner)
            anchors[item] = partner
            results.append(self.match(item.value, partner.value))
        positional = [argument for argument in left if _is_positional(argument)]
        keyed = [argument for argument in left if argument not in positional]
        if any(_lies_between(partner, positional) for partner in anchors.values()):
            return NoMatch("it passes by position what the pattern takes out from among the others", is_hidden=True)
        results += [self._in_order(floating, positional, keyed)]
        named = tuple(partner for item, partner in anchors.items() if item.keyword and partner.keyword)
        return self._finished(results, wanted, anchors, keyed, OpenedList(listed, tuple(given), named))

    def entries(self, wanted: Sequence[Argument], listed: Node, given: Sequence[Argument]) -> Result:
        left = list(given)
        results: list[Result] = []
        anchors = {}
        for item in (item for item in wanted if not self._rest(item)):
            partner = next((entry for entry in reversed(left) if self._is_same_entry(item, entry)), None)
            # In `{ json: true, ...overrides }`, the last word is not had by what is written.
            later = left[left.index(partner) + 1 :] if partner else left
            if item.keyword and any(not entry.keyword for entry in later):
                results.append(NoMatch(f"a spread or a computed key may hold `{item.keyword}`", is_hidden=True))
            elif partner is None:
                results.append(NoMatch(f"it has no entry `{self.pattern.spelling(item.node)}`"))
            elif item.keyword and partner.value == partner.node and partner.node.child_count:
                results.append(NoMatch(f"its `{item.keyword}` is written as a method", is_hidden=True))
            else:
                results.append(self._entry(item, partner))
            if partner:
                left.remove(partner)
                anchors[item] = partner
        return self._finished(results, wanted, anchors, left, OpenedList(listed, tuple(given), (*anchors.values(),)))

    def _is_same_entry(self, item: Argument, entry: Argument) -> bool:
        if item.keyword:
            return entry.keyword == item.keyword
        return isinstance(self.match(item.node, entry.node), Captures)  # `{$KEY: $VALUE}`

    def _entry(self, item: Argument, entry: Argument) -> Result:
        return self.match(item.value, entry.value) if item.keyword else self.match(item.node, entry.node)

    def _rest(self, item: Argument) -> str | None:
        name = self.pattern.holes.get(item.node, "")
        return name if is_rest(name) else None

    def _partner(
        self, item: Argument, leading: list[Argument], given: Sequence[Argument], left: list[Argument]
    ) -> Argument | None:
        """The argument for a keyword of the pattern, or for an item whose position is certain."""
        if _is_double_star(item):
            return next(filter(_is_double_star, left), None)
        parameters = self.signature.positional if self.signature else []
        in_place = list(takewhile(lambda argument: not argument.spread, filter(_is_positional, given)))
        if item.keyword:
            by_keyword = [argument for argument in left if argument.keyword == item.keyword]
            bound = zip(parameters, in_place, strict=False)
            by_position = [argument for taker, argument in bound if taker.by_keyword and taker.name == item.keyword]
        else:
            own = [taker.name for taker in parameters[leading.index(item) :][:1] if taker.by_keyword]
            by_keyword = [argument for argument in left if argument.keyword in own]
            by_position = in_place
        return next((argument for argument in (*by_keyword, *by_position) if argument in left), None)

    def _missing(self, item: Argument, left: Sequence[Argument]) -> Result:
        if any(argument.spread for argument in left):
            return HIDDEN_BY_SPREAD
        name = self.pattern.holes.get(item.value, "")
        if name in self.defaults:
            return Captures(defaults={name: self.defaults[name]})
        if self.signature is None and not item.keyword and any(argument.keyword for argument in left):
            return _BY_KEYWORD
        return NoMatch(f"it has no argument for {self.pattern.spelling(item.node).partition(REPEAT)[0]}")

    def _in_order(self, wanted: Sequence[Argument], given: Sequence[Argument], keyed: Sequence[Argument]) -> Result:
        """The positional items from the first `$$$` on. Each `$$$` takes as few as it can."""
        if not wanted:
            return self._no_place_for(given)
        item = wanted[0]
        if rest := self._rest(item):
            failures = []
            is_last = all(map(self._rest, wanted[1:]))  # in `$$$ARGS, $$$KEYWORDS` the second gets only keywords
            for count in [len(given)] if is_last else range(len(given) + 1):
                remainder = self._in_order(wanted[1:], given[count:], keyed)
                if isinstance(remainder, Captures):
                    return Captures({rest: tuple(given[:count])}) + remainder
                failures.append(remainder)
            return next((failure for failure in failures if failure.is_hidden), failures[-1])
        if not given:
            return _BY_KEYWORD if any(argument.keyword for argument in keyed) else self._missing(item, keyed)
        if given[0].spread and not item.spread:
            return HIDDEN_BY_SPREAD
        first = self.match(item.node, given[0].node)
        if isinstance(first, NoMatch) and not first.is_hidden:
            return first
        return all_of([first, self._in_order(wanted[1:], given[1:], keyed)])

    def _no_place_for(self, extra: Sequence[Argument]) -> Result:
        written = [argument for argument in extra if not argument.spread]
        if written:
            return NoMatch(f"the template has no place for its argument `{brief(self.file, written[0].node)}`")
        return HIDDEN_BY_SPREAD if extra else Captures()

    def _finished(
        self,
        results: list[Result],
        wanted: Sequence[Argument],
        anchors: dict[Argument, Argument],
        keyed: Sequence[Argument],
        opened: OpenedList,
    ) -> Result:
        """Hand each keyword or entry that is left to the `$$$` on its side of those that the pattern names."""
        rests = [item for item in wanted if self._rest(item)]
        if not rests and _BY_KEYWORD not in results:
            results = [*results, self._no_place_for(keyed)]
        captures = all_of([Captures(lists=(opened,)), *results])
        if isinstance(captures, NoMatch):
            return captures
        taken = dict(captures.taken)
        for argument in keyed:
            ahead = [item for item, partner in anchors.items() if partner.keyword and _precedes(argument, partner)]
            before_them = [rest for rest in rests if any(_precedes(rest, item) for item in ahead)]
            name = self.pattern.holes[(before_them or rests)[-1].node]
            taken[name] = (*taken.get(name, ()), argument)
        return Captures(taken, captures.defaults, captures.lists)


def _is_positional(argument: Argument) -> bool:
    return not argument.keyword and not _is_double_star(argument)


def _is_double_star(argument: Argument) -> bool:
    return argument.node.type == "dictionary_splat"


def _precedes(item: Argument, other: Argument) -> bool:
    return item.node.start_byte < other.node.start_byte


def _lies_between(argument: Argument, others: Sequence[Argument]) -> bool:
    """Taking `b` out of `f(a, b, c)` would hand `c` to another parameter."""
    return not argument.keyword and bool(others) and _precedes(others[0], argument) and _precedes(argument, others[-1])
