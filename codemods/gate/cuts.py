"""Nothing is cut: each comment, branch, loop, exit and call of a unit has a counterpart in its rewrite.

A part that has nothing to do with the API has to come back token for token. One that holds a use, or reads a
variable that got its value from one, may change as far as a new kind of result needs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.gate.api_calls import call_of
from codemods.gate.passage import Passage
from codemods.gate.reading import Part
from codemods.gate.units import Unit
from discover.syntax.nodes import climb, contains

if TYPE_CHECKING:
    from tree_sitter import Node

USE = "<use>"  # stands in for a whole call of OLD or NEW
_IN_ORDER = ("branch", "loop", "block", "jump", "return", "raise", "assert")
_EXITS = ("return", "raise", "jump", "assert")
_NOUNS = {"text": "the text", "block": "the block", "jump": "the statement", "raise": "the statement"}


class Fact(NamedTuple):
    node: Node
    part: Part
    tokens: tuple[str, ...]
    variables: frozenset[str]
    guards: tuple[str, ...]


class Outline:
    def __init__(self, unit: Unit, passage: Passage) -> None:
        self.passage = passage
        found = [one for move in unit.moves for one in (*passage.olds(move), *passage.news(move))]
        nodes = (call.node if (call := call_of(passage, one)) else one.whole or one.node for one in found)
        self.uses = sorted(dict.fromkeys(nodes), key=lambda node: node.start_byte)
        self._variables = {one.start for one in passage.names if one.variable}
        api = {*self.uses, *(one.whole for one in found)}
        others = (
            node
            for node in passage.nodes
            if node not in api and not any(contains(one, node) for one in passage.imports)
        )
        parts = ((node, passage.reading.part(passage.file, node)) for node in others)
        self.facts = [self._fact(node, part) for node, part in parts if part]
        self.arguments = {
            passage.word(one) for one in passage.names if any(contains(use, one.node) for use in self.uses)
        }
        self.results: set[str] = set()  # the variables whose values come from the API
        for fact in self.facts:
            if fact.part.kind in ("assignment", "loop", "block") and self.touches_api(fact):
                self.results |= {
                    passage.word(one)
                    for one in passage.names
                    if one.binds and any(contains(subject, one.node) for subject in fact.part.subject)
                }

    def touches_api(self, fact: Fact) -> bool:
        return USE in fact.tokens or bool(fact.variables & self.results)

    def guards(self, node: Node) -> tuple[str, ...]:
        inside = (step for step in climb(node) if step[1].start_byte >= self.passage.start)
        return tuple(filter(None, (self.passage.reading.guard(*step) for step in inside)))

    def _fact(self, node: Node, part: Part) -> Fact:
        file, tokens, variables = self.passage.file, [], set()
        if part.kind in ("comment", "text"):
            return Fact(node, part, tuple(file.spelling(node).split()), frozenset(), ())
        uses = [use for use in self.uses if any(contains(subject, use) for subject in part.subject)]
        for token in (token for subject in part.subject for token in self.passage.tokens(subject)):
            use = next((use for use in uses if contains(use, token)), None)
            if use is None:
                tokens.append(file.spelling(token))
                variables |= {tokens[-1]} if token.start_byte in self._variables else set()
            elif tokens[-1:] != [USE]:
                tokens.append(USE)
        return Fact(node, part, tuple(tokens), frozenset(variables), self.guards(node))


def problems(unit: Unit, before: Passage, after: Passage) -> Iterator[str]:
    old, new = Outline(unit, before), Outline(unit, after)
    renames = [(move.target.name, move.new.name) for move in unit.moves if move.new]
    free = list(new.facts)
    reached = -1
    lost: list[Node] = []
    for fact in (fact for fact in old.facts if _matters(fact, old)):
        fitting = [one for one in free if _is_counterpart(fact, one, old, new, renames)]
        if fact.part.kind in _IN_ORDER:
            fitting = [one for one in fitting if one.node.start_byte >= reached or not _is_statement(fact, before)]
        if fitting:
            # An exact repeat is the best claim; but a later one must not pass over what still has to be matched.
            exact = [one for one in fitting if one.tokens == fact.tokens and fact.part.kind not in _IN_ORDER]
            match = (exact or fitting)[0]
            free.remove(match)
            if fact.part.kind in _IN_ORDER and _is_statement(fact, before):
                reached = match.node.start_byte
        elif fact.part.kind == "comment" or not any(contains(node, fact.node) for node in lost):
            lost.append(fact.node)
            line = before.file.spelling(fact.node).strip().splitlines()[0][:80]
            yield f"{_NOUNS.get(fact.part.kind, f'the {fact.part.kind}')} `{line}` is cut, changed or moved"
    if not lost and len(old.uses) == len(new.uses):
        for was, now in zip(old.uses, new.uses, strict=True):
            if not _is_within(old.guards(was), new.guards(now)) or _exits_before(new, now) < _exits_before(old, was):
                yield f"`{after.file.spelling(now).splitlines()[0][:80]}` is moved out from behind its guard"


def _is_statement(fact: Fact, passage: Passage) -> bool:
    """An expression may move with the argument that it is part of."""
    return passage.file.spelling(fact.node).replace("elif", "if").removeprefix("async ").startswith(fact.part.label)


def _matters(fact: Fact, outline: Outline) -> bool:
    if fact.part.kind == "text":  # a single word may be a key of OLD's result, or a value that NEW spells otherwise
        return bool(fact.tokens) and " " in outline.passage.file.spelling(fact.node)
    if fact.part.kind == "assignment" and not fact.part.label:
        return not outline.touches_api(fact) and fact.tokens[0] not in outline.arguments
    return True


def _is_counterpart(fact: Fact, other: Fact, old: Outline, new: Outline, renames: list[tuple[str, str]]) -> bool:
    kind = fact.part.kind
    if (kind, fact.part.label) != (other.part.kind, other.part.label) or not _is_within(fact.guards, other.guards):
        return False
    if fact.tokens == other.tokens:
        return True
    if kind in ("comment", "text"):
        text = " ".join(fact.tokens)
        for old_name, new_name in renames:
            text = text.replace(old_name, new_name)
        return text == " ".join(other.tokens)
    if kind in ("branch", "assert") or fact.part.label == "while":
        return USE in fact.tokens and _is_same_test(fact, other, old, new)
    if kind == "block" and not old.touches_api(fact):  # a handler may take in NEW's errors as well
        return _is_within(fact.tokens, other.tokens) and bool(fact.tokens)
    return old.touches_api(fact) and new.touches_api(other) and fact.variables - old.results <= other.variables


def _is_same_test(fact: Fact, other: Fact, old: Outline, new: Outline) -> bool:
    """A condition around a use may look into NEW's result, or get it from a variable. Its logic stays."""
    logic = old.passage.reading.LOGIC
    tokens = [USE if token in new.results - old.passage.bound else token for token in other.tokens]
    return _is_within(fact.tokens, tokens) and [one for one in fact.tokens if one in logic] == [
        one for one in tokens if one in logic
    ]


def _is_within(short: Sequence[str], long: Sequence[str]) -> bool:
    remaining = iter(long)
    return all(item in remaining for item in short)


def _exits_before(outline: Outline, node: Node) -> int:
    return sum(fact.part.kind in _EXITS and fact.node.end_byte <= node.start_byte for fact in outline.facts)
