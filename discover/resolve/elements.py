"""A component's prop that is read from one of its elements, set on one, or expected of one by a test."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from discover.model.bags import Key
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.candidates import candidates
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

_PROPS = regex(rb"(?<!\bthis)\.props(?:\(\))?\Z")
# Each ends at the key, or at the brace of its object.
_BY_NAME = regex(rb"""\.(?:prop|invoke|toHaveProp)\(\s*["']\Z""")
_GIVEN = rb"\.(?:setProps|toHaveProps?|props|find(?:All)?ByProps)\(|\bcloneElement\([^{};]*,"
_COMPARED = rb"(?<!\bthis)\.props(?:\(\))?\s*(?:,|,?\s*\)\s*\.[.\w\s]+\()"
_BY_OBJECT = regex(rb"(?:%b|%b)\s*(?:[\w.]*objectContaining\(\s*)?\Z" % (_GIVEN, _COMPARED))
_IN_SELECTOR = regex(rb"""\(\s*["'`](?:[^"'`\n]*[ >])?(?P<name>[A-Z][\w$]*)(?:\[[^\]\n]*\])*\[\Z""")
_FOUND = regex(rb"""\.find\(\s*["']?(?P<name>[A-Z][\w$]*)["']?\s*\)(?:\s*\.(?:first|last|at)\(\w*\))?\s*\Z""")
_STORY_ARGS = regex(rb"\b(?:args|argTypes)\s*[:=]\s*\Z")
_OF_ELEMENT = "it may be a prop of one of this component's elements"
_REACH = 300


def in_elements(search: Search) -> Iterator[Finding]:
    """`child.props.open` reads the attribute of whichever tag made `child`."""
    callee = search.ways.callee.target
    if search.ways.language.HAS_KEYWORDS or not (callee.is_default or callee.name[:1].isupper()):
        return
    yield from (use for use in _spelled_as_props(search) if not search.ways.callee.is_out_of_reach(use.occurrence.file))


def in_stories(search: Search) -> Iterator[Finding]:
    """Storybook gives a story's `args` to the component, or to the story's own function."""
    files = {use.occurrence.file for use in search.ways.callee.uses}
    for key in (key for key in search.occurrences if key.file in files):
        bag = search.ways.language.bag_of(key)
        start = bag.node.start_byte if bag and bag.is_literal and not search.ways.language.HAS_KEYWORDS else 0
        if _STORY_ARGS.search(key.file.text, max(start - 20, 0), start) and _is_story(key.file):
            yield _own(search, key).doubted(Doubt(Cause.CONVENTION, "a story may give it to the component"))


def _is_story(file: ParsedFile) -> bool:
    return "stor" in file.path.lower() or b"storybook" in file.text


def _spelled_as_props(search: Search) -> Iterator[Finding]:
    for key in search.occurrences:
        file, bag = key.file, search.ways.language.bag_of(key)
        is_written = bag is not None and bag.is_literal
        start = bag.node.start_byte if bag and is_written else key.start
        before = (max(start - _REACH, 0), start)
        if bag and not is_written and (props := _PROPS.search(file.text, *bag.node.byte_range)):
            yield _judged(search, key, _element_before(file, props.start()), bag.node)
        elif call := (_BY_OBJECT if is_written else _BY_NAME).search(file.text, *before):
            yield _judged(search, key, _element_before(file, call.start()))
        elif not bag and (selector := _IN_SELECTOR.search(file.text, *before)):
            yield _by_selector(search, key, selector["name"].decode())


def _element_before(file: ParsedFile, dot: int) -> Node | None:
    access = enclosing(file.at(dot, dot + 1), ("member_expression",)) if file.text.startswith(b".", dot) else None
    return field(access, "object")


def _judged(search: Search, key: Occurrence, element: Node | None, receiver: Node | None = None) -> Finding:
    file, value = _value_of(search, key.file, element)
    tag = field(field(value, "open_tag") or value, "name") if value and "jsx" in value.type else None
    if tag and search.resolver.reaches(search.ways.language.expression(file, tag), search.ways.callee.functions):
        return _own(search, key)
    if value and (found := _FOUND.search(file.text, *value.byte_range)):
        return _by_selector(search, key, found["name"].decode())
    if receiver:
        return _own(search, key, receiver).doubted(Doubt(Cause.RECEIVER, _OF_ELEMENT))
    return _own(search, key).doubted(Doubt(Cause.CONVENTION, _OF_ELEMENT))


def _value_of(search: Search, file: ParsedFile, element: Node | None) -> tuple[ParsedFile, Node | None]:
    """`<Picker />` for `picker`, after `const picker = <Picker />`."""
    variable = search.ways.language.expression(file, element) if element else None
    match search.resolver.bindings(variable) if isinstance(variable, Symbol) else []:
        case [only] if only.file.spelling(only.declaration.parent).startswith("const"):
            return only.file, field(only.declaration, "value")
    return file, element


def _by_selector(search: Search, key: Occurrence, name: str) -> Finding:
    """A test finds elements by their component's name. Another component may still hand its props on."""
    resolver = search.resolver
    is_ours = [bool(resolver.reaches(one, search.ways.callee.functions)) for one in candidates(resolver, name).things]
    if is_ours and all(is_ours):
        return _own(search, key)
    return _own(search, key).doubted(Doubt(Cause.CONVENTION, _OF_ELEMENT, is_remote=not any(is_ours)))


def _own(search: Search, key: Occurrence, receiver: Node | None = None) -> Finding:
    part = search.occurrence(Key(key.file, key.start))
    return Finding(part._replace(receiver=receiver) if receiver else part, Match.USE, "a prop of one of its elements")
