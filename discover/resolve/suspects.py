"""The places that spell a named argument and may bear on the callee, though no way leads from one to the other."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from discover.graphs import reachable
from discover.model.bags import End, Fate, Given, Key
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import builds
from discover.resolve.arguments import Search
from discover.resolve.callees import may_be_field
from discover.resolve.loose_declarations import may_describe
from discover.resolve.points import Slot, Written
from discover.resolve.registration import decorators_of
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, descendants
from discover.syntax.parsed_file import ParsedFile

_BLOCKS = ("module", "block", "program", "statement_block")
# These call a function with arguments whose names come from elsewhere: a URL, a command line, a fixture.
_BY_NAME = regex(r"@[\w.]*\b(?:fixture|route|get|post|put|patch|delete|command|callback|option|argument|tool)\b")
_RUNS_TASK = regex(rb"\.(?:delay|s|si|send|enqueue|defer|remote|submit)\(")  # of Celery and its kin
_VIEW_METHODS = ("get", "post", "put", "patch", "delete", "dispatch")
_COMES_BACK = "its object may be the callee's argument, which cannot be followed all the way"
_BY_DECORATOR = "a decorator of the function may know its parameter by this"
_NAMESPACE = regex(r"(?:globals|locals|vars)\(\)")
_IMPLEMENTS = regex(rb"(?: as [\w.]+)?\)?\s*\.mockImplementation")
_RESULT = regex(rb"(?:assert |(\w+) = )?(?:await )?")
_FLAGS = regex(rb"(?:-\w,? )?\S*(?: [<[].*[]>])?")  # `-i, --include <regex>`
_LISTS_FIELDS = regex(rb"""namedtuple\(\s*["']\w+["'],\s*["'][\w\s,]*\Z""")
_READS_OWN_SIGNATURE = regex(rb"(?:signature|getfullargspec)\((?:type\(self\)|self\.__|cls\b|init\b)")
_ASSIGNED = regex(rb"""(?:["']\])?\s*(?:\?\?|\|\|)?=(?![=>])""")


def _unsure(occurrence: Occurrence, cause: Cause, reason: str) -> Finding:
    return Finding(occurrence, Match.USE, "").doubted(Doubt(cause, reason))


def _key_part(search: Search, occurrence: Occurrence) -> Occurrence:
    return search.occurrence(Key(occurrence.file, occurrence.start))


def _fates(search: Search, key: Occurrence) -> set[Fate]:
    return {end.fate for end in search.ways.ahead(search.ways.start_at(key)) if isinstance(end, End)}


def in_passed_bags(search: Search) -> Iterator[Finding]:
    """`upload(settings.upload)` shows the inner object, and not what else is done with the outer one."""
    for key in search.occurrences:
        bag = search.ways.language.bag_of(key)
        if bag and Written(key.file, bag.node) in search.inlets.expressions and Fate.LOST in _fates(search, key):
            yield _unsure(_key_part(search, key), Cause.CONVENTION, "its object is passed, and is part of other data")


def for_unknown_bag(search: Search) -> Iterator[Finding]:
    """The callee gets a bag that comes from nowhere, so it may be any that was lost from sight."""
    passing = {where.rpartition(":")[0] for where in search.inlets.unknown}
    # A wrapper is often named as its file is.
    names = {search.ways.callee.target.root.path[0], *(PurePosixPath(path).stem for path in passing)} - {"index"}
    for where in search.inlets.unknown[:1]:
        for occurrence in filter(lambda occurrence: _may_fill_any_bag(search, occurrence), search.occurrences):
            is_near = occurrence.file.path in passing or any(map(occurrence.file.offsets, names))
            is_remote = search.ways.language.bag_of(occurrence) is None or not is_near
            doubt = Doubt(Cause.STRING, f"it may get into what is passed at {where}", is_remote=is_remote)
            yield Finding(_key_part(search, occurrence), Match.USE, "").doubted(doubt)


def _may_fill_any_bag(search: Search, occurrence: Occurrence) -> bool:
    bag = search.ways.language.bag_of(occurrence)
    if bag is None:
        is_flag = occurrence.file.text[occurrence.start - 2 : occurrence.start] == b"--"  # for `**vars(options)`
        is_field = _LISTS_FIELDS.search(occurrence.file.text, max(occurrence.start - 200, 0), occurrence.start)
        is_word = occurrence.is_quoted and _is_in_short_string(occurrence) and not _is_own_value(occurrence)
        is_flag = is_flag and _FLAGS.fullmatch(occurrence.file.bytes_of(occurrence.node)) is not None
        return occurrence.role in (Role.TEXT, Role.STRING) and bool(is_word or is_flag or is_field)
    if not bag.is_literal:
        fates = _fates(search, occurrence) if search.ways.start_at(occurrence) else {Fate.LOST}
        return _is_written(occurrence) and not fates <= {Fate.SHOWN}
    return not _fates(search, occurrence).isdisjoint({Fate.LOST} if bag.is_inline else {Fate.LOST, Fate.FOREIGN})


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
            yield _unsure(occurrence, Cause.CONVENTION, "it is written into an object that may then be passed")


def _is_in_short_string(occurrence: Occurrence) -> bool:
    return b" " not in occurrence.file.bytes_of(occurrence.node)


def in_namespaces(search: Search) -> Iterator[Finding]:
    """`render(**locals())` passes each variable under its own name."""
    passed = (bag for bag in search.inlets.expressions if _NAMESPACE.fullmatch(bag.file.spelling(bag.node)))
    for bag in sorted(passed, key=lambda bag: (bag.file.path, bag.node.start_byte)):
        scope = bag.file.root if bag.file.spelling(bag.node) == "globals()" else bag.node
        if search.resolver.bindings(search.resolver.language.lookup(bag.file, scope, search.name)):
            call = Occurrence(bag.file, bag.node, *bag.node.byte_range, Role.KEYWORD, key=Vague.UNKNOWN)
            yield _unsure(call, Cause.KEY, f"it passes the variable {search.name} under that name")


def beside_the_callee(search: Search) -> Iterator[Finding]:
    """`pool.submit(fetch, timeout=3)` and `Thread(target=fetch, kwargs={"timeout": 3})`"""
    reads = (use.occurrence for use in search.ways.callee.uses)
    tasks = (read for read in reads if _RUNS_TASK.match(read.file.text, read.end))
    for escape in (*search.ways.callee.escapes, *search.inlets.escapes, *tasks):
        statement = _statement(escape.node)
        for key in search.occurrences:
            is_near = key.file is escape.file and contains(statement, key.node) and _statement(key.node) == statement
            if is_near and (_fates(search, key) - {Fate.SHOWN} or _is_part_of_url(key)):
                yield _unsure(_key_part(search, key), Cause.CONVENTION, "it is handed over along with the function")


def in_urls(search: Search) -> Iterator[Finding]:
    """A view's `get` and `post` are given the parts of the URL that leads to their class."""
    target = search.ways.callee.target
    if search.ways.language.HAS_KEYWORDS and target.is_member and target.name in _VIEW_METHODS:
        for key in filter(_is_part_of_url, search.occurrences):
            if key.file.offsets(target.root.parent.name):
                yield _unsure(key, Cause.CONVENTION, "the URL may give it to the view")


def _is_part_of_url(key: Occurrence) -> bool:
    """`path("<int:pk>/", view)` and `"(?P<pk>...)"`"""
    return key.role is Role.TEXT and key.file.text[key.start - 1] in b"<:" and key.file.text.startswith(b">", key.end)


def for_escaped_wrapper(search: Search) -> Iterator[Finding]:
    """A function that hands its argument to the callee is passed around, so any unknown function may be that one."""
    ways = search.ways
    for escape in search.inlets.escapes[:1]:
        reason = f"it is not known what gets it, and {escape.word}, which hands it on, is passed around"
        for key in search.occurrences:
            calls = (point for point in ways.ahead(ways.start_at(key)) if isinstance(point, Given))
            if call := next((call for call in calls if _may_call_anything(search, call)), None):
                receiver = call.callee if call.file is key.file else None
                yield _unsure(_key_part(search, key)._replace(receiver=receiver), Cause.RECEIVER, reason)


def in_rival_callees(search: Search, guesses: Collection[Given]) -> Iterator[Finding]:
    """If `handler(ttl=1)` is taken for a call of the callee, a fake that a test passes as `handler` has to follow."""
    resolver, language = search.resolver, search.ways.language
    for key in search.occurrences if guesses and language.HAS_KEYWORDS else ():
        bindings = resolver.bindings(key.binds) if key.role is Role.PARAMETER and key.binds else []
        functions = [own for taken in map(language.parameter, bindings) if taken for own in resolver.symbols(taken[0])]
        others = (own for own in functions if own not in search.ways.callee.functions)
        if is_test(key.file.path) and any(not own.name.startswith("test") for own in others):
            yield _unsure(key, Cause.CONVENTION, "its function may be a fake that gets a call in doubt")


def _may_call_anything(search: Search, call: Given) -> bool:
    ways = search.ways
    if not any(isinstance(after, End) and after.fate is Fate.LOST for after in ways.next(call)):
        return False
    callee = ways.language.expression(call.file, call.callee)
    return not isinstance(callee, Attr) or may_be_field(search.resolver, callee.name)


def _statement(node: Node) -> Node:
    return next((child for child, parent in climb(node) if parent.type in _BLOCKS), node)


def through_build(search: Search) -> Iterator[Finding]:
    """A build that is checked in takes the old name until it is made again, and then the new one."""
    ways = search.ways
    slots = (point for point in search.outside if isinstance(point, Slot) and not ways.is_entrance(point))
    built = {slot for slot in slots if builds.is_built_from(search.resolver, ways.callee.target, slot.function)}
    for key in search.occurrences if built else ():
        if not built.isdisjoint(ways.ahead(ways.start_at(key))):
            yield _unsure(_key_part(search, key), Cause.CONVENTION, "it goes to a checked-in build of the callee")


def in_fakes(search: Search) -> Iterator[Finding]:
    """What a test puts in the callee's place gets its arguments."""
    callee = search.ways.callee
    reads = (use.occurrence for use in callee.uses)
    set_up = (read for read in reads if _IMPLEMENTS.match(read.file.text, read.end))
    for patch in (*callee.patches, *set_up):
        for key in _taken_beside(search, patch):
            yield _unsure(key, Cause.CONVENTION, f"it may stand in for the function, by the patch at {patch.where}")


def in_wrappers(search: Search) -> Iterator[Finding]:
    """In `connect((state, props) => props.open)(Dialog)` the other function gets the callee's argument too."""
    escapes = [] if search.ways.language.HAS_KEYWORDS else search.ways.callee.escapes
    for escape in (escape for escape in escapes if escape.role is Role.ARGUMENT):
        for key in _beside(search, escape):
            bag = search.ways.language.bag_of(key)
            if _takes_by_name(search, key) and not search.resolver.symbols(key.reads):
                reason = f"it may get the callee's argument from the wrapper at {escape.where}"
                yield _unsure(_key_part(search, key), Cause.CONVENTION, reason)
            elif bag and bag.is_literal and not bag.is_inline and Fate.LOST in _fates(search, key):
                yield _unsure(_key_part(search, key), Cause.CONVENTION, f"the wrapper at {escape.where} may pass it on")


def _taken_beside(search: Search, use: Occurrence) -> Iterator[Occurrence]:
    return (key for key in _beside(search, use) if _takes_by_name(search, key))


def _beside(search: Search, use: Occurrence) -> Iterator[Occurrence]:
    """The name in the other functions that the use's statement holds or names."""
    resolver, statement = search.resolver, _statement(use.node)
    words = (resolver.occurrence_at(use.file, node) for node in descendants(statement) if not node.child_count)
    variables = (word.variable for word in words if word.variable and not _is_run_by_test(search, word))
    named = [value for variable in variables for value in resolver.values(variable)]
    own = (symbol for symbol in named if isinstance(symbol, Symbol) and symbol not in search.ways.callee.functions)
    bodies = [binding for symbol in own for binding in resolver.bindings(symbol)]
    spans = [(use.file, statement), *((binding.file, binding.declaration) for binding in bodies)]
    for key in search.occurrences:
        if any(key.file is file and contains(node, key.node) for file, node in spans):
            yield key


def _is_run_by_test(search: Search, word: Occurrence) -> bool:
    """`reply = connect()` under a `with patch(...)` is no fake, unless the mock is then given its result."""
    call = search.resolver.call_of(word)
    before = word.file.text[_statement(word.node).start_byte : word.start]
    result = _RESULT.fullmatch(before)
    if call is None or result is None:
        return False
    rest = word.file.text[call.node.end_byte : (_statement(word.node).parent or word.node).end_byte]
    return not result[1] or not re.search(rb"(?:side_effect|wraps|new) *= *%b\b" % result[1], rest)


def _takes_by_name(search: Search, occurrence: Occurrence) -> bool:
    bag = search.ways.language.bag_of(occurrence)
    if occurrence.role is Role.PARAMETER:
        return search.ways.language.HAS_KEYWORDS
    return not bag.is_literal if bag else occurrence.role is Role.IMPORT


def around_definitions(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """A decorator may know the parameter by its name, in its arguments or in its own code."""
    resolver = search.resolver
    for binding in definitions:
        for decorator in decorators_of(binding):
            leaves = (node for node in descendants(decorator) if not node.child_count)
            called = (resolver.occurrence_at(binding.file, leaf).reads for leaf in leaves)
            steps = reachable((symbol for expr in called for symbol in resolver.symbols(expr)), resolver.aliased)
            code = [own for step in steps if step.is_editable for own in resolver.bindings(step)]
            spans = [(binding.file, decorator), *((own.file, own.declaration) for own in code)]
            for key in search.occurrences:
                is_named = (key.role is Role.TEXT and _is_in_short_string(key)) or search.ways.language.bag_of(key)
                if is_named and any(key.file is file and contains(node, key.node) for file, node in spans):
                    yield _unsure(key, Cause.CONVENTION, _BY_DECORATOR)
            if code and decorator.type == "decorator" and b"(" in binding.file.bytes_of(decorator):
                yield from _in_hooks(search, binding.file)


def _in_hooks(search: Search, file: ParsedFile) -> Iterator[Finding]:
    """`@validate(check)` may give `check` the arguments as one object, of which it reads `args.name`."""
    resolver = search.resolver
    for key in (key for key in search.occurrences if key.file is file and key.receiver):
        holders = resolver.symbols(key.base) if not resolver.symbols(key.reads) else []
        if any(resolver.kind(holder) is Kind.PARAMETER for holder in holders):
            yield _unsure(key, Cause.RECEIVER, _BY_DECORATOR)


def beside_lost_argument(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """The argument gets out of sight, and `omit(props, ["open"])` may take the key by this string."""
    for key in (key for key in search.occurrences if key.role in (Role.TEXT, Role.STRING) and key.is_quoted):
        if any(key.file is own.file and contains(own.declaration, key.node) for own in definitions):
            yield _unsure(key, Cause.STRING, "it may name the key, where the callee's argument cannot be followed")


def imported_by(search: Search, path: str) -> list[str]:
    file = search.resolver.file(path)
    loads = search.resolver.language.imports_of(file) if file else []
    return [load.module.module for load in loads if load.module and load.module.is_editable]


def after_lost_argument(search: Search, paths: Collection[str]) -> list[Finding]:
    """The argument gets out of sight, and may come back, as in `lib.parse(options).options.ttl`.

    So these files, which are the callee's and some that it loads, may read it from any object that is not known.
    """
    resolver, language = search.resolver, search.ways.language
    keys = [_key_part(search, key) for key in search.occurrences if key.file.path in paths]
    bags = [(key, language.bag_of(key)) for key in keys]
    reads = [
        key._replace(receiver=bag.node if bag else None)
        for key, bag in bags
        if key.role is not Role.PARAMETER and _takes_by_name(search, key) and not resolver.symbols(key.reads)
    ]
    is_read = bool(reads) or language.HAS_KEYWORDS  # in Python it may come back as an attribute
    defaults = [key for key, bag in bags if is_read and bag and bag.is_literal and not bag.is_inline]
    # Beside `opts.ttl`, the key in `opts.cache.ttl` and in `{ ttl, cache: { ttl } }` is likely to be another.
    receivers = {key.file.spelling(key.receiver) for key in reads if key.receiver}
    literals = [(key.file, bag.node) for key, bag in bags if bag and key in defaults]

    def is_deeper(key: Occurrence) -> bool:
        around = sum(file is key.file and contains(node, key.node) for file, node in literals)
        return around > 1 or key.file.spelling(key.receiver).rpartition(".")[0] in receivers

    keys = [*reads, *defaults, *_given_for(search, reads)]
    doubts = ((key, Doubt(Cause.RECEIVER, _COMES_BACK, is_remote=is_deeper(key))) for key in keys)
    return [Finding(key, Match.USE, "").doubted(doubt) for key, doubt in doubts]


def _given_for(search: Search, reads: Collection[Occurrence]) -> Iterator[Occurrence]:
    """The keys that get to one of these reads. If that is taken for a use, they have to follow."""
    ways, ends = search.ways, {Key(read.file, read.start) for read in reads}
    for key in search.occurrences if ends else ():
        bag = ways.language.bag_of(key)
        if bag and bag.is_literal and not ends.isdisjoint(ways.ahead(ways.start_at(key))):
            yield _key_part(search, key)


def in_declarations(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """No way leads to the type of the argument, and yet a declaration file for the callee has such a key."""
    stems = {binding.file.path.rpartition(".")[0] for binding in definitions}
    resolver, callee = search.resolver, search.ways.callee.target
    keys = [(key, key.binds) for key in search.occurrences if key.binds and key.binds.is_nested]
    is_any_loose = any(may_describe(resolver, callee, member.module) for _, member in keys)
    # A default export is declared under its file's name.
    name = posixpath.basename(callee.root.module).partition(".")[0] if callee.is_default else callee.name
    naming = resolver.files_holding([name]) if is_any_loose else []
    loose = [file for file in naming if may_describe(resolver, callee, file.module.module)]
    stems |= {use.occurrence.file.path.rpartition(".d.")[0] for use in search.ways.callee.uses if use.binds} - {""}
    for key, member in keys:
        is_named = any(file is key.file or file.offsets(member.parent.name) for file in loose)
        if (is_named and may_describe(resolver, callee, member.module)) or key.file.path.rpartition(".d.")[0] in stems:
            yield _unsure(key, Cause.STRING, "it may declare the key for the callee's users")


def why_class_knows_name(search: Search, binding: Binding) -> str | None:
    """An estimator is cloned by reading, for each parameter of its constructor, the attribute of that name."""
    resolver = search.resolver
    method = resolver.occurrence_at(binding.file, binding.node).binds
    if method is None or method.name != "__init__" or not resolver.exists(method.renamed(search.name)):
        return None
    for cls in resolver.ancestors(method.parent):
        code = (own.file.bytes_of(own.declaration) for own in resolver.bindings(cls))
        if cls.name == "BaseEstimator" or any(map(_READS_OWN_SIGNATURE.search, code)):
            return f"{cls.name} reads the constructor's parameters, so the attribute has to have the same name"
    return None


def why_name_is_public(binding: Binding) -> str | None:
    """Why the parameter's name matters to more than the calls."""
    file = binding.file
    for decorator in decorators_of(binding):
        if framework := _BY_NAME.match(file.spelling(decorator)):
            return f"{framework[0]} may pass it by a name that comes from elsewhere"
    if is_test(file.path) and file.spelling(binding.node).startswith("test"):
        return "pytest passes a fixture by this name"
    if re.search(rb"\b(?:locals|vars)\(\)", file.bytes_of(binding.declaration)):
        return "the function takes its locals by name"
    return None
