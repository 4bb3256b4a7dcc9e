"""The keys that other code may give to the callee, once that or a wrapper of it has been handed on."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from discover.model.bags import End, Fate, Given
from discover.model.expressions import Attr
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Occurrence, Role
from discover.regexes import regex
from discover.resolve.arguments import Search
from discover.resolve.callees import may_be_field
from discover.resolve.suspects import fates_of, key_part, statement_of, unsure
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile

_RUNS_TASK = regex(rb"\.(?:delay|s|si|send|enqueue|defer|remote|submit)\(")  # of Celery and its kin
_LISTENS = regex(rb"\.(?:on|once|add\w*Listener|subscribe|connect)\([^()]*\Z")
_EMITS = regex(r"\.(?:emit|publish|trigger|fire|next|send)$")
_VIEW_METHODS = ("get", "post", "put", "patch", "delete", "dispatch")


def beside_the_callee(search: Search) -> Iterator[Finding]:
    """`pool.submit(fetch, timeout=3)` and `Thread(target=fetch, kwargs={"timeout": 3})`"""
    reads = (use.occurrence for use in search.ways.callee.uses)
    tasks = (read for read in reads if _RUNS_TASK.match(read.file.text, read.end))
    for escape in (*search.ways.callee.escapes, *search.inlets.escapes, *tasks):
        statement = statement_of(escape.node)
        for key in search.occurrences:
            is_near = key.file is escape.file and contains(statement, key.node) and statement_of(key.node) == statement
            is_near = is_near or _is_given_in(search, key, escape.file, statement)
            if is_near and (fates_of(search, key) - {Fate.SHOWN} or _is_part_of_url(key) or _is_listed(key)):
                yield unsure(key_part(search, key), Cause.CONVENTION, "it is handed over along with the function")


def _is_given_in(search: Search, key: Occurrence, file: ParsedFile, statement: Node) -> bool:
    """`Thread(target=fetch, kwargs=self.options)` gets a key that was set elsewhere."""
    calls = search.ways.calls_with(key)
    return any(call.file is file and statement_of(call.callee) == statement for call in calls)


def _is_listed(key: Occurrence) -> bool:
    """`styled(Item, { forwardProps: ["open"] })`, or `expectClassFor(Item, "open")`"""
    holder = key.node.parent.parent if key.is_quoted and key.node.parent else None
    return holder is not None and holder.type in ("array", "list", "arguments", "argument_list")


def in_events(search: Search) -> Iterator[Finding]:
    """After `bus.on("saved", notify)`, what is emitted may be given to it."""
    escapes = (*search.ways.callee.escapes, *search.inlets.escapes)
    listening = (read for read in escapes if _LISTENS.search(read.file.text, max(read.start - 120, 0), read.start))
    for listener in islice(listening, 1):
        for key in search.occurrences:
            calls = search.ways.calls_with(key)
            if any(_EMITS.search(call.file.spelling(call.callee)) for call in calls):
                reason = f"it is emitted, and the function listens at {listener.where}"
                yield unsure(key_part(search, key), Cause.CONVENTION, reason)


def in_urls(search: Search) -> Iterator[Finding]:
    """A view's `get` and `post` are given the parts of the URL that leads to their class."""
    target = search.ways.callee.target
    if search.ways.language.HAS_KEYWORDS and target.is_member and target.name in _VIEW_METHODS:
        for key in filter(_is_part_of_url, search.occurrences):
            if key.file.offsets(target.root.parent.name):
                yield unsure(key, Cause.CONVENTION, "the URL may give it to the view")


def _is_part_of_url(key: Occurrence) -> bool:
    """`path("<int:pk>/", view)` and `"(?P<pk>...)"`"""
    return key.role is Role.TEXT and key.file.text[key.start - 1] in b"<:" and key.file.text.startswith(b">", key.end)


def for_escaped_wrapper(search: Search) -> Iterator[Finding]:
    """A function that hands its argument to the callee is passed around, so any unknown function may be that one."""
    ways = search.ways
    for escape in search.inlets.escapes[:1]:
        reason = f"it is not known what gets it, and {escape.word}, which hands it on, is passed around"
        for key in search.occurrences:
            calls = ways.calls_with(key)
            if call := next((call for call in calls if _may_call_anything(search, call)), None):
                receiver = call.callee if call.file is key.file else None
                yield unsure(key_part(search, key)._replace(receiver=receiver), Cause.RECEIVER, reason)


def _may_call_anything(search: Search, call: Given) -> bool:
    ways = search.ways
    if not any(isinstance(after, End) and after.fate is Fate.LOST for after in ways.next(call)):
        return False
    callee = ways.language.expression(call.file, call.callee)
    return not isinstance(callee, Attr) or may_be_field(search.resolver, callee.name)
