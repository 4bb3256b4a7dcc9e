"""The places that spell a named argument and may bear on the callee, though no way leads from one to the other."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from discover.model.bags import End, Fate, Key
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Instance, Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import RUN_AS_CODE, Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import builds, bundle_globals
from discover.resolve.arguments import Search
from discover.resolve.loose_declarations import may_describe
from discover.resolve.points import Slot, Written
from discover.resolve.targets import is_test
from discover.syntax.nodes import climb, enclosing, field
from discover.workspace.source import word_offsets

_BLOCKS = ("module", "block", "program", "statement_block")
_STARTS_STATEMENT = r"(?:\A|[\n;]|\\n)[ \t]*(?:\w+ = |@|return |assert |await )?(?:\w+[.(])*"
_COMPARES_TEXT = regex(rb"\A(?:assert |self\.assert\w+\()[^\"']*\b(?:repr|str)\((?!eval)")
NAMESPACE = regex(r"(?:globals|locals|vars)\(\)")
_RECORD = regex(r"args|fields|given|provided|_set")
KEY_ENDS = regex(rb"""(?:\\?["'])?\s*(?::|=(?![=>]))""")
_IN_OBJECT = regex(rb"\{(?:[^{}()[\]]*,)?\s*\Z")
_IS_IN = regex(rb"""["'] (?:not )?in """)
ASSIGNED = regex(rb"""(?:["']\])?\s*(?:\?\?|\|\|)?=(?![=>])""")


def unsure(occurrence: Occurrence, cause: Cause, reason: str) -> Finding:
    return Finding(occurrence, Match.USE, "").doubted(Doubt(cause, reason))


def key_part(search: Search, occurrence: Occurrence) -> Occurrence:
    return search.occurrence(Key(occurrence.file, occurrence.start))


def fates_of(search: Search, key: Occurrence) -> set[Fate]:
    return {end.fate for end in search.ways.ahead(search.ways.start_at(key)) if isinstance(end, End)}


def in_passed_bags(search: Search) -> Iterator[Finding]:
    """`upload(settings.upload)` shows the inner object, and not what else is done with the outer one."""
    for key in search.occurrences:
        bag = search.ways.language.bag_of(key)
        if bag and Written(key.file, bag.node) in search.inlets.expressions and Fate.LOST in fates_of(search, key):
            yield unsure(key_part(search, key), Cause.CONVENTION, "its object is passed, and is part of other data")


def on_leaked_bags(search: Search, keys: Iterable[Finding]) -> Iterator[Finding]:
    """The object of a key is lost from sight, and yet `kit.defaults.ttl` resolves to that very key."""
    leaked = (key.occurrence for key in keys if key.doubt and key.doubt.cause is Cause.LEAK)
    members = {key.binds for key in leaked if key.binds and len(key.binds.path) > 1}
    for read in (read for read in search.occurrences if members and search.resolver.reaches(read.reads, members)):
        yield unsure(key_part(search, read), Cause.CONVENTION, "it is that key of an object which is passed")


def through_unknown_calls(search: Search) -> Iterator[Finding]:
    """In `<Picker {...omit(props, "id")} />`, a call that cannot be followed may return a copy of its argument."""
    ways = search.ways
    heads = {Written(own.file, head) for own in search.inlets.untraced if (head := field(own.node, "function"))}
    for key in search.occurrences if heads else ():
        calls = ways.calls_with(key)
        if call := next((call for call in calls if Written(call.file, call.callee) in heads), None):
            reason = f"it goes to {call.file.spelling(call.callee)}, whose result is passed"
            yield unsure(key_part(search, key), Cause.STRING, reason)


def is_written(key: Occurrence) -> bool:
    is_default = key.file.text.endswith(b".setdefault(", 0, key.start - 1)
    return is_default or ASSIGNED.match(key.file.text, key.end) is not None


def written_elsewhere(search: Search) -> Iterator[Finding]:
    """After `fill(options)`, what `fill` has written into its parameter goes to the callee too."""
    for key in (point for point in search.ways.ahead(search.inlets.holders) if isinstance(point, Key)):
        occurrence = search.occurrence(key)
        bag = search.ways.language.bag_of(occurrence)
        if bag and not bag.is_literal and is_written(occurrence) and occurrence.role is not Role.IMPORT:
            yield unsure(occurrence, Cause.CONVENTION, "it is written into an object that may then be passed")


def is_in_short_string(occurrence: Occurrence) -> bool:
    return b" " not in occurrence.file.bytes_of(occurrence.node)


def in_namespaces(search: Search) -> Iterator[Finding]:
    """`render(**locals())` passes each variable under its own name."""
    passed = (bag for bag in search.inlets.expressions if NAMESPACE.fullmatch(bag.file.spelling(bag.node)))
    for bag in sorted(passed, key=lambda bag: (bag.file.path, bag.node.start_byte)):
        scope = bag.file.root if bag.file.spelling(bag.node) == "globals()" else bag.node
        if search.resolver.bindings(search.resolver.language.lookup(bag.file, scope, search.name)):
            call = Occurrence(bag.file, bag.node, *bag.node.byte_range, Role.KEYWORD, key=Vague.UNKNOWN)
            yield unsure(call, Cause.KEY, f"it passes the variable {search.name} under that name")


def among_recorded_names(search: Search) -> Iterator[Finding]:
    """`"size" in box._given`, where a Box may keep the names of the keywords that it was made with."""
    resolver, classes = search.resolver, search.ways.callee.target.symbols
    for key in (key for key in search.occurrences if key.is_quoted and _IS_IN.match(key.file.text, key.end)):
        test = enclosing(key.node, ("comparison_operator",))
        holder = search.ways.language.expression(key.file, test.named_children[-1]) if test else None
        owners = resolver.values(holder.base) if isinstance(holder, Attr) and _RECORD.search(holder.name) else []
        if any(isinstance(own, Instance) and not classes.isdisjoint(resolver.ancestors(own.cls)) for own in owners):
            yield unsure(key, Cause.STRING, "it is looked for in the object that the keyword is given to")


def statement_of(node: Node) -> Node:
    return next((child for child, parent in climb(node) if parent.type in _BLOCKS), node)


def through_build(search: Search) -> Iterator[Finding]:
    """A build that is checked in takes the old name until it is made again, and then the new one."""
    ways = search.ways
    slots = (point for point in search.outside if isinstance(point, Slot) and not ways.is_entrance(point))
    built = {slot for slot in slots if builds.is_built_from(search.resolver, ways.callee.target, slot.function)}
    for key in search.occurrences if built else ():
        if not built.isdisjoint(ways.ahead(ways.start_at(key))):
            yield unsure(key_part(search, key), Cause.CONVENTION, "it goes to a checked-in build of the callee")


def through_bundle(search: Search) -> Iterator[Finding]:
    """`geojsonvt(data, { maxZoom })`, where that global is the library's default export."""
    ways = search.ways
    for key in search.occurrences if bundle_globals.names(search.resolver, ways.callee.target) else ():
        calls = ways.calls_with(key)
        called = (ways.language.expression(call.file, call.callee) for call in calls)
        heads = (symbol for expr in called for symbol in search.resolver.symbols(expr) if len(symbol.path) == 1)
        for doubt in filter(None, (bundle_globals.doubt_about(search.resolver, ways.callee.target, h) for h in heads)):
            yield unsure(key_part(search, key), Cause.CONVENTION, doubt.reason)


def in_scripts(search: Search) -> Iterator[Finding]:
    """A test may write `"logger.start(enhance=False)"` to a file, and run that."""
    call = _STARTS_STATEMENT + re.escape(search.ways.callee.target.name) + r"\((?:[^\n]*|(?:[^()]|\([^()]*\))*)\Z"
    strings = (key for key in search.occurrences if key.role in (Role.TEXT, Role.STRING))
    for key in (key for key in strings if search.ways.language.HAS_KEYWORDS and ASSIGNED.match(key.file.text, key.end)):
        before = key.file.text[key.node.start_byte : key.start].decode(errors="replace")
        may_run = is_test(key.file.path) or key.file.offsets("exec") or before.startswith(("from ", "import "))
        is_expected = _COMPARES_TEXT.search(key.file.bytes_of(statement_of(key.node)))
        if may_run and not is_expected and re.search(call, before):
            yield unsure(key, Cause.STRING, "it is in a string that may be run as code")


def in_evaluated_code(search: Search) -> Iterator[Finding]:
    """`eval("connect(timeout=3)")`"""
    for key in (key for key in search.occurrences if key.doubt == RUN_AS_CODE):
        if not any(word_offsets(key.file.bytes_of(key.node), name.encode()) for name in search.forwarding_names):
            continue
        text = key.file.text
        if KEY_ENDS.match(text, key.end):
            yield Finding(key, Match.USE, "").doubted(RUN_AS_CODE)
        elif not search.ways.language.HAS_KEYWORDS and _IN_OBJECT.search(text, key.node.start_byte, key.start):
            yield Finding(key._replace(spell=f"{{}}: {key.word}"), Match.USE, "").doubted(RUN_AS_CODE)


def takes_by_name(search: Search, occurrence: Occurrence) -> bool:
    bag = search.ways.language.bag_of(occurrence)
    if occurrence.role is Role.PARAMETER:
        return search.ways.language.HAS_KEYWORDS
    return not bag.is_literal if bag else occurrence.role is Role.IMPORT


def in_declarations(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """No way leads to the type of the argument, and yet a declaration file for the callee has such a key."""
    stems = {binding.file.path.rpartition(".")[0] for binding in definitions}
    resolver, callee = search.resolver, search.ways.callee.target
    keys = [(key, key.binds) for key in search.occurrences if key.binds and key.binds.is_nested]
    is_any_loose = any(may_describe(resolver, callee, key.file.path) for key, _ in keys)
    name = builds.own_name(callee) if callee.is_default else callee.name
    naming = resolver.files_holding([name]) if is_any_loose else []
    loose = [file for file in naming if may_describe(resolver, callee, file.path)]
    stems |= {use.occurrence.file.path.rpartition(".d.")[0] for use in search.ways.callee.uses if use.binds} - {""}
    # Beside `NavProps`, the same key of `CardProps` is not for `Nav`.
    likely = [pair for pair in keys if pair[0].file in loose and name in pair[1].parent.name] or keys
    for key, member in likely:
        is_named = any(file is key.file or file.offsets(member.parent.name) for file in loose)
        is_loose = is_named and may_describe(resolver, callee, key.file.path)
        if is_loose or key.file.path.rpartition(".d.")[0] in stems:
            is_one_of_many = sum(other.file is key.file for other, _ in likely) > 1
            doubt = Doubt(Cause.STRING, "it may declare the key for the callee's users", is_shared=is_one_of_many)
            yield Finding(key, Match.USE, "").doubted(doubt)
