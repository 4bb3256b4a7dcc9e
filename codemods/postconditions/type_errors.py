"""The type errors that a fix brings in, and the uses that are to blame for them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from tree_sitter import Node

from codemods.language import editor_for
from codemods.postconditions.claims import Claim, reads
from codemods.postconditions.comparison import Comparison
from discover.graphs import grouped, reachable, unique
from discover.model.occurrences import Occurrence
from discover.resolve import name_sources
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import climb, descendants
from discover.syntax.parsed_file import ParsedFile
from discover.types.failures import Failure, compiled_among, failures_in, is_built_cleanly, may_tell
from discover.workspace.source import Position

Code = tuple[ParsedFile, Node]

_MOST_READERS = 20  # of what a use's result is kept in. A checker takes as long for each as for an edited file
_MOST_STEPS = 50


def is_fatal(failure: Failure) -> bool:
    return failure.is_fatal


def switched_reads(code: Comparison, claims: Sequence[Claim]) -> list[Occurrence]:
    """Those about whose new result a checker may know something."""
    return [
        use for claim in claims if claim.is_switch and may_tell(code.after, claim.named) for use in reads(claim.moved)
    ]


def new_failures(code: Comparison, changed: Sequence[Occurrence]) -> list[Failure]:
    """In the files that hold the changed uses, or read their results. What failed before the fix is left out."""
    paths = unique(file.path for file in (*(use.file for use in changed), *_readers(code.before, changed)))
    is_built = cache(partial(is_built_cleanly, code.after))
    return new_failures_in(code, paths, lambda new: new.is_fatal or (not new.lacks_module and is_built(new.file)))


def naming(code: Comparison, keys: Sequence[str]) -> list[Failure]:
    files = compiled_among(code.before, code.before.files_holding(keys, code_only=True))
    return new_failures_in(code, [file.path for file in files], lambda failure: not failure.quoted.isdisjoint(keys))


def stopping_a_build(code: Comparison, claims: Sequence[Claim]) -> list[Failure]:
    """Those that were not sure enough to hold a use back. A module that is not installed has a note of its own."""
    files = compiled_among(code.before, unique(use.file for use in switched_reads(code, claims)))
    return new_failures_in(code, [file.path for file in files], lambda failure: not failure.lacks_module)


def new_failures_in(
    code: Comparison, paths: Sequence[str], counts: Callable[[Failure], bool] = is_fatal
) -> list[Failure]:
    failures = list(filter(counts, failures_in(code.after, list(filter(None, map(code.new_file, paths)))) or []))
    old_files = (code.before.file(code.history.old_path(failure.file.path)) for failure in failures)
    earlier = failures_in(code.before, unique(filter(None, old_files)))
    if earlier is None:
        return []
    by_code = grouped(((old.file.path, old.code), old) for old in earlier)

    def is_new(failure: Failure) -> bool:
        path, start, end = origin(code, failure)
        alike = (old for old in by_code.get((path, failure.code), ()) if old.is_fatal or not failure.is_fatal)
        return not any(old.start < end and start < old.end for old in alike)

    return list(filter(is_new, failures))


def origin(code: Comparison, failure: Failure) -> tuple[str, int, int]:
    """The file and the bytes that the failing code was made from."""
    first, last = (code.history.trace(Position(failure.file.path, at)) for at in (failure.start, failure.end - 1))
    return first.path, min(first.start, last.start), max(first.end, last.end)


def place(code: Comparison, failure: Failure) -> str:
    path, start, _ = origin(code, failure)
    source = code.before.snapshot.source(path)
    return source.where(start) if source else path


def _readers(resolver: Resolver, uses: Sequence[Occurrence]) -> list[ParsedFile]:
    """After `client = connect()`, the files that import `client`."""
    calls = ((use.file, call.node) for use in uses if (call := resolver.call_of(use)))
    steps = (step for file, node in calls for step in resolver.language.destinations(file, node) if step.is_holder)
    holders = unique(holder for step in steps for holder in resolver.symbols(step.target) if holder.is_editable)
    names = grouped((holder.name, holder.whole_module) for holder in holders if not holder.is_local)
    files = (file for name, modules in names.items() for file in name_sources.reading(resolver, set(modules), name))
    return unique(files)[:_MOST_READERS]


def culprits(code: Comparison, failure: Failure, changed: Sequence[Occurrence]) -> list[Occurrence]:
    """The uses in the smallest piece of code around the failure that has any, itself or by the names that it reads."""
    resolver = code.before
    path, start, end = origin(code, failure)
    file = resolver.file(path)
    assert file is not None
    node = file.at(start, end)
    statement = editor_for(resolver).GRAMMAR.statement_of(node)
    for around in (node, *(parent for _, parent in climb(node))):
        sources = islice(reachable([(file, around)], lambda piece: _declarations_read(resolver, piece)), _MOST_STEPS)
        if uses := next(filter(None, (_uses_in(piece, changed) for piece in sources)), None):
            return uses
        if around == statement:
            break
    return [use for use in changed if use.file.path == path] or list(changed)


def _uses_in(piece: Code, uses: Sequence[Occurrence]) -> list[Occurrence]:
    file, node = piece
    start, end = file.span_of(node)
    return [use for use in uses if use.file.path == file.path and start <= use.span[0] < end]


def _declarations_read(resolver: Resolver, piece: Code) -> Iterator[Code]:
    file, node = piece
    for name in (part for part in (node, *descendants(node)) if part.type.endswith("identifier")):
        symbols = resolver.symbols(resolver.occurrence_at(file, name).reads)
        steps = (step for symbol in symbols for step in resolver.chain(symbol) if step.is_editable)
        bindings = (binding for step in steps for binding in resolver.bindings(step))
        yield from ((binding.file, binding.declaration) for binding in bindings if binding.kind is not Kind.CLASS)
