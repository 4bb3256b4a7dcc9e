"""The places that spell a named argument and may bear on the callee, though no way leads from one to the other."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath

from tree_sitter import Node

from discover.model.bags import End, Fate, Given, Key
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Instance, Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import RUN_AS_CODE, Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import builds, bundle_globals
from discover.resolve.arguments import Search
from discover.resolve.callees import may_be_field
from discover.resolve.loose_declarations import may_describe
from discover.resolve.points import Slot, Written
from discover.resolve.targets import is_test
from discover.syntax.nodes import climb, contains, enclosing, field
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import word_offsets

_BLOCKS = ("module", "block", "program", "statement_block")
_RUNS_TASK = regex(rb"\.(?:delay|s|si|send|enqueue|defer|remote|submit)\(")  # of Celery and its kin
_LISTENS = regex(rb"\.(?:on|once|add\w*Listener|subscribe|connect)\([^()]*\Z")
_EMITS = regex(r"\.(?:emit|publish|trigger|fire|next|send)$")
_VIEW_METHODS = ("get", "post", "put", "patch", "delete", "dispatch")
_STARTS_STATEMENT = r"(?:\A|[\n;]|\\n)[ \t]*(?:\w+ = |@|return |assert |await )?(?:\w+[.(])*"
_COMPARES_TEXT = regex(rb"\A(?:assert |self\.assert\w+\()[^\"']*\b(?:repr|str)\((?!eval)")
NAMESPACE = regex(r"(?:globals|locals|vars)\(\)")
_FLAGS = regex(rb"(?:-\w,? )?\S*(?: [<[].*[]>])?")  # `-i, --include <regex>`
_LISTS_FIELDS = regex(rb"""namedtuple\(\s*["']\w+["'],\s*["'][\w\s,]*\Z""")
_RECORD = regex(r"^_|args|fields|given|provided|_set")
_SPLITS = regex(rb"""["'`]+\)?\.split(?:lines)?\(""")
_IS_IN = regex(rb"""["'] (?:not )?in """)
_ASSIGNED = regex(rb"""(?:["']\])?\s*(?:\?\?|\|\|)?=(?![=>])""")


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


def for_unknown_bag(search: Search) -> Iterator[Finding]:
    """The callee gets a bag that comes from nowhere, so it may be any that was lost from sight."""
    passing = {where.rpartition(":")[0] for where in search.inlets.unknown}
    # A wrapper is often named as its file is.
    names = {search.ways.callee.target.root.path[0], *(PurePosixPath(path).stem for path in passing)} - {"index"}
    for where in search.inlets.unknown[:1]:
        for occurrence in filter(lambda occurrence: _may_fill_any_bag(search, occurrence), search.occurrences):
            is_near = occurrence.file.path in passing or any(map(occurrence.file.offsets, names))
            is_key = search.ways.language.bag_of(occurrence) is not None or _is_group(occurrence)
            is_key = is_key or _is_split_off(occurrence)
            is_remote = not (is_key and is_near) or _is_keyword_for_unknown(search, occurrence)
            doubt = Doubt(Cause.STRING, f"it may get into what is passed at {where}", is_remote=is_remote)
            yield Finding(key_part(search, occurrence), Match.USE, "").doubted(doubt)


def _is_keyword_for_unknown(search: Search, key: Occurrence) -> bool:
    """A function that cannot be told is far more likely to take a keyword than to keep it for later."""
    ways = search.ways
    points = ways.ahead(ways.start_at(key)) if key.role is Role.KEYWORD else []
    return any(isinstance(point, Given) for point in points) and not any(isinstance(point, Slot) for point in points)


def _may_fill_any_bag(search: Search, occurrence: Occurrence) -> bool:
    bag = search.ways.language.bag_of(occurrence)
    if bag is None:
        is_flag = occurrence.file.text[occurrence.start - 2 : occurrence.start] == b"--"  # for `**vars(options)`
        is_field = _LISTS_FIELDS.search(occurrence.file.text, max(occurrence.start - 200, 0), occurrence.start)
        is_word = occurrence.is_quoted and is_in_short_string(occurrence) and not _is_own_value(occurrence)
        is_flag = is_flag and _FLAGS.fullmatch(occurrence.file.bytes_of(occurrence.node)) is not None
        is_name = is_word or is_flag or is_field or _is_group(occurrence) or _is_split_off(occurrence)
        return occurrence.role in (Role.TEXT, Role.STRING) and bool(is_name) and not _names_parameter(occurrence)
    if not bag.is_literal:
        fates = fates_of(search, occurrence) if search.ways.start_at(occurrence) else {Fate.LOST}
        return _is_written(occurrence) and not fates <= {Fate.SHOWN}
    return not fates_of(search, occurrence).isdisjoint({Fate.LOST} if bag.is_inline else {Fate.LOST, Fate.FOREIGN})


def _names_parameter(string: Occurrence) -> bool:
    """In `@positional("mask")` it stands for a parameter of the function below."""
    decorator = enclosing(string.node, ("decorator",))
    parameters = field(field(decorator and decorator.parent, "definition"), "parameters")
    return parameters is not None and any(
        contains(parameters, string.file.at(at, at + 1)) for at in string.file.offsets(string.word)
    )


def _is_group(name: Occurrence) -> bool:
    """Of a regular expression, for `**match.groupdict()`."""
    return name.file.text.endswith(b"(?P<", 0, name.start)


def _is_split_off(word: Occurrence) -> bool:
    """`"host port".split()`"""
    return _SPLITS.match(word.file.text, word.node.end_byte) is not None


def _is_own_value(string: Occurrence) -> bool:
    """`{ include: "include" }`"""
    key = re.escape(string.word.encode()) + rb"""["']?\s*[:=]\s*["']\Z"""
    return re.search(key, string.file.text[max(string.start - 80, 0) : string.start]) is not None


def _is_written(key: Occurrence) -> bool:
    is_default = key.file.text.endswith(b".setdefault(", 0, key.start - 1)
    return is_default or _ASSIGNED.match(key.file.text, key.end) is not None


def written_elsewhere(search: Search) -> Iterator[Finding]:
    """After `fill(options)`, what `fill` has written into its parameter goes to the callee too."""
    for key in (point for point in search.ways.ahead(search.inlets.holders) if isinstance(point, Key)):
        occurrence = search.occurrence(key)
        bag = search.ways.language.bag_of(occurrence)
        if bag and not bag.is_literal and _is_written(occurrence) and occurrence.role is not Role.IMPORT:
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
    """`styled(Item, { forwardProps: ["open"] })`"""
    holder = key.node.parent.parent if key.is_quoted and key.node.parent else None
    return holder is not None and holder.type in ("array", "list")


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
    for key in (
        key for key in strings if search.ways.language.HAS_KEYWORDS and _ASSIGNED.match(key.file.text, key.end)
    ):
        before = key.file.text[key.node.start_byte : key.start].decode(errors="replace")
        may_run = is_test(key.file.path) or key.file.offsets("exec") or before.startswith(("from ", "import "))
        is_expected = _COMPARES_TEXT.search(key.file.bytes_of(statement_of(key.node)))
        if may_run and not is_expected and re.search(call, before):
            yield unsure(key, Cause.STRING, "it is in a string that may be run as code")


def in_evaluated_code(search: Search) -> Iterator[Finding]:
    """`eval("connect(timeout=3)")`"""
    for key in (key for key in search.occurrences if key.doubt == RUN_AS_CODE):
        if any(word_offsets(key.file.bytes_of(key.node), name.encode()) for name in search.forwarding_names):
            yield Finding(key, Match.USE, "").doubted(RUN_AS_CODE)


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
    # A default export is declared under its file's name.
    name = posixpath.basename(callee.root.module).partition(".")[0] if callee.is_default else callee.name
    naming = resolver.files_holding([name]) if is_any_loose else []
    loose = [file for file in naming if may_describe(resolver, callee, file.path)]
    stems |= {use.occurrence.file.path.rpartition(".d.")[0] for use in search.ways.callee.uses if use.binds} - {""}
    for key, member in keys:
        is_named = any(file is key.file or file.offsets(member.parent.name) for file in loose)
        is_loose = is_named and may_describe(resolver, callee, key.file.path)
        if is_loose or key.file.path.rpartition(".d.")[0] in stems:
            yield unsure(key, Cause.STRING, "it may declare the key for the callee's users")
