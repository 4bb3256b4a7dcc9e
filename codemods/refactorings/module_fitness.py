"""A module that takes the place of one of the repository's has to fit what a file asks of it."""

from __future__ import annotations

from collections.abc import Iterator

from codemods.calls.compatibility import signatures, why_not_enough
from discover.graphs import unique
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile

_CALLED = regex(rb"([\w$]+)\(")


def misfits(resolver: Resolver, file: ParsedFile, old: str, new: str) -> Iterator[str]:
    olds, news = (resolver.language.modules_named(resolver.project, typed) for typed in (old, new))
    if len(olds) != 1 or len(news) != 1 or not olds[0].is_editable:
        return
    if lost := next(_lost_by_star(resolver, file, olds[0], news[0]), None):
        yield f"{new} has no {lost}, which other files take from this one"
    words = unique(word.decode() for word in _CALLED.findall(file.text))
    reads = (read for word in words for read in resolver.occurrences(file, word) if read.role is Role.CALL)
    for call in reads:
        steps = (step for symbol in resolver.symbols(call.reads) for step in resolver.chain(symbol))
        if callee := next((step for step in steps if step.is_export and step.parent == olds[0]), None):
            was, now = signatures(resolver, callee), signatures(resolver, news[0].child(callee.name))
            if reason := why_not_enough(resolver, call, was, now, f"{new}:{callee.name}"):
                yield f"the call at {call.where} would not fit: {reason}"


def _lost_by_star(resolver: Resolver, file: ParsedFile, old: Symbol, new: Symbol) -> Iterator[str]:
    """`export * from "./old"` passes names on that the file does not spell."""
    imports_of = resolver.language.imports_of
    if not new.is_editable or not any(load.is_star and load.module == old for load in imports_of(file)):
        return
    for importer in import_graph.importers(resolver, [file.module]):
        for name in (name for load in imports_of(importer) if load.module == file.module for name in load.names):
            if old.child(name) in resolver.chain(file.module.child(name)) and not resolver.exists(new.child(name)):
                yield name
