"""A string that is a member's name may be on its way to a computed key, as in `call("load", it)`."""

from __future__ import annotations

from collections.abc import Iterator

from discover.model.expressions import Vague, may_spell
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.fields import is_method
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import contains

_KEY_IS = regex(rb"""(?<![\w$.])(?:k|key|name|attr|(?:prop(?:erty)?|field)(?:Name|_name)?) *[=!]==? *["'`]\Z""")
_CALLS = regex(rb"""([\w$]+)\(["'`]\Z""")
_GETS_OPTION = regex(rb"""get\w*(?:Option|Setting)\(["']\Z""")


def about_string(resolver: Resolver, target: Target, string: Occurrence) -> Doubt | None:
    lookups = list(_in_callee(resolver, string))
    # Fields share their names with all sorts of data, so for them a lookup somewhere in the file says too little.
    if is_method(resolver, target):
        lookups += (lookup for lookup in resolver.unnamed(string.file) if _may_fetch_method(resolver, lookup))
    lookup = next((lookup for lookup in lookups if _is_open(resolver, lookup, target.name)), None)
    return lookup and Doubt(Cause.STRING, f"it may become the key of the lookup at {lookup.where}")


def is_compared_with_key(string: Occurrence) -> bool:
    """`key !== "load"`, or `getOption("load")`."""
    before = string.file.text[max(string.start - 40, 0) : string.start]
    return string.is_quoted and bool(_KEY_IS.search(before) or _GETS_OPTION.search(before))


def callee_of(string: Occurrence) -> str:
    """The last name of the function whose first argument it is."""
    call = _CALLS.search(string.file.text, max(string.start - 60, 0), string.start) if string.is_quoted else None
    return call[1].decode() if call else ""


def _in_callee(resolver: Resolver, string: Occurrence) -> Iterator[Occurrence]:
    """The computed keys of the repository's function that the string is passed to."""
    literal = string.node.parent
    construct = literal.parent.parent if literal and literal.parent else None
    head = construct.named_child(0) if construct else None
    if head is None or resolver.language.call_at(string.file, head) is None:
        return
    name = head.named_children[-1] if head.named_child_count else head
    reads = resolver.occurrence_at(string.file, name).reads
    for callee in (step for symbol in resolver.symbols(reads) for step in resolver.chain(symbol) if step.is_editable):
        for binding in resolver.bindings(callee):
            if binding.kind is not Kind.IMPORT:
                lookups = resolver.unnamed(binding.file)
                yield from (lookup for lookup in lookups if contains(binding.declaration, lookup.node))


def _may_fetch_method(resolver: Resolver, lookup: Occurrence) -> bool:
    """`getattr(it, key)` may. Brackets are so common that only `it[key]()` counts."""
    whole = lookup.whole
    return whole is not None and (lookup.file.bytes_of(whole).endswith(b")") or resolver.call_of(lookup) is not None)


def _is_open(resolver: Resolver, lookup: Occurrence, name: str) -> bool:
    if lookup.role is not Role.LOOKUP or lookup.key is None or lookup.reads is None or lookup.doubt:
        return False
    is_on_anything = Vague.UNKNOWN in resolver.values(lookup.reads)
    return is_on_anything and any(may_spell(key, name) for key in resolver.strings(lookup.key))
