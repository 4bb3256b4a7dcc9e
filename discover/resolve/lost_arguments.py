"""The places that may take a named argument after the callee has let it out of sight."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from discover.model.bags import Key
from discover.model.bindings import Binding
from discover.model.expressions import Instance, Vague
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.arguments import Search
from discover.resolve.overrides import is_literal
from discover.resolve.suspects import NAMESPACE, is_in_short_string, key_part, statement_of, takes_by_name, unsure
from discover.symbols import Kind
from discover.syntax.nodes import contains, descendants, enclosing

_COMES_BACK = "its object may be the callee's argument, which cannot be followed all the way"
_STORED_OPTIONS = regex(r"\._?(?:options|opts|config|settings)$")


def beside_lost_argument(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """The argument gets out of sight, and `omit(props, ["open"])` may take the key by this string."""
    for key in (key for key in search.occurrences if key.role in (Role.TEXT, Role.STRING) and key.is_quoted):
        if any(_is_in(own, key) for own in definitions):
            yield unsure(key, Cause.STRING, "it may name the key, where the callee's argument cannot be followed")


def beside_locals(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """The definition reads `locals()[name]`, and a list of such names may stand anywhere in its file."""
    files = {own.file for own in definitions if NAMESPACE.search(own.file.spelling(own.declaration))}
    for key in (key for key in search.occurrences if key.file in files and key.role in (Role.TEXT, Role.STRING)):
        if key.is_quoted and is_in_short_string(key):
            yield unsure(key, Cause.STRING, "it may name the parameter, which the function takes from its locals")


def in_made_class(search: Search) -> Iterator[Finding]:
    """A constructor that does not spell the keyword may go by a list of names, and make an attribute of each."""
    resolver = search.resolver
    entrances = {cls for cls in search.ways.callee.entrances if cls.is_editable and resolver.kind(cls) is Kind.CLASS}
    classes = {cls for entrance in entrances for cls in resolver.ancestors(entrance) if cls.is_editable}
    bodies = [own for cls in classes for own in resolver.bindings(cls)]
    inside = [key for key in search.occurrences if any(_is_in(own, key) for own in bodies)]
    names = [key for key in inside if key.is_quoted and is_in_short_string(key) and not _is_in_method(key)]
    reason = "the class may take its keywords by a list of names"
    yield from (unsure(key, Cause.STRING, reason) for key in names)
    for read in (read for read in search.occurrences if names and read.base and read.receiver):
        owners = [own.cls for own in resolver.values(read.base or Vague.UNKNOWN) if isinstance(own, Instance)]
        is_other = bool(owners) and all(entrances.isdisjoint(resolver.ancestors(cls)) for cls in owners)
        if not is_other and not any(map(resolver.bindings, resolver.symbols(read.reads))):
            yield unsure(read, Cause.STRING, reason)


def _is_in(definition: Binding, key: Occurrence) -> bool:
    return key.file is definition.file and contains(definition.declaration, key.node)


def _is_in_method(key: Occurrence) -> bool:
    around = enclosing(key.node, ("function_definition", "class_definition"))
    return around is not None and around.type == "function_definition"


def homes_of(search: Search, definition: Binding) -> list[str]:
    """Its file. A plain function that says `this` becomes a method, so also those that may give it to an object."""
    resolver, file = search.resolver, definition.file
    is_method = search.ways.callee.target.is_member
    if is_method or not any(node.type == "this" for node in descendants(definition.declaration)):
        return [file.path]
    near = import_graph.importers(resolver, [file.module])
    return [own.path for own in (file, *near, *import_graph.importers(resolver, [one.module for one in near]))]


def imported_by(search: Search, path: str) -> list[str]:
    file = search.resolver.file(path)
    loads = search.resolver.language.imports_of(file) if file else []
    return [load.module.module for load in loads if load.module and load.module.is_editable]


def after_lost_argument(search: Search, paths: Collection[str], also_literals: bool = False) -> list[Finding]:
    """The argument gets out of sight, and may come back, as in `lib.parse(options).options.ttl`.

    So these files, which are the callee's and some that it loads, may read it from any object that is not known.
    `also_literals`: or from an object literal, which may be the defaults that it is copied over.
    """
    resolver, language = search.resolver, search.ways.language

    def is_open(read: Occurrence) -> bool:
        bag = language.bag_of(read)
        if also_literals and bag and read.file.spelling(bag.node) == "this.props":  # a wrapper may hand them on
            return not any(map(resolver.bindings, resolver.symbols(read.reads)))
        return all(also_literals and is_literal(resolver, key.parent) for key in resolver.symbols(read.reads))

    keys = [key_part(search, key) for key in search.occurrences if key.file.path in paths]
    bags = [(key, language.bag_of(key)) for key in keys]
    reads = [
        key._replace(receiver=bag.node if bag else None)
        for key, bag in bags
        if key.role is not Role.PARAMETER and takes_by_name(search, key) and is_open(key)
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


def in_stored_options(search: Search) -> list[Finding]:
    """The callee is not seen to take the key, and whoever has its result may read `label.options.clickable`."""
    reads = (key for key in search.occurrences if key.receiver and not search.resolver.symbols(key.reads))
    stored = [key for key in reads if _STORED_OPTIONS.search(key.file.spelling(key.receiver))]
    giving = (use.occurrence for use in search.ways.callee.uses if use.role in (Role.DEFINITION, Role.ASSIGNMENT))
    definitions = {(own.file, statement_of(own.node)) for own in giving} if stored else set()
    keys = (key for key in search.occurrences if key.role is Role.KEY)
    defaults = (key for key in keys if (key.file, statement_of(key.node)) in definitions)
    return [unsure(key, Cause.RECEIVER, _COMES_BACK) for key in (*stored, *defaults)]


def _given_for(search: Search, reads: Collection[Occurrence]) -> Iterator[Occurrence]:
    """The keys that get to one of these reads. If that is taken for a use, they have to follow."""
    ways, ends = search.ways, {Key(read.file, read.start) for read in reads}
    for key in search.occurrences if ends else ():
        bag = ways.language.bag_of(key)
        if bag and bag.is_literal and not ends.isdisjoint(ways.ahead(ways.start_at(key))):
            yield key_part(search, key)
