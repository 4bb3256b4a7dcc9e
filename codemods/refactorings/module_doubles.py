"""When one module takes another's place, a test's doubles in it and the code that the test loads move together."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from codemods.refactorings.mocks import leaving_manual_mocks
from codemods.sites import OUT_OF_SCOPE, Outcome, review
from discover.graphs import unique
from discover.model.occurrences import Occurrence
from discover.resolve import import_graph
from discover.resolve.doubles import doubles_in, loads
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def waiting_files(
    resolver: Resolver, uses: Sequence[Occurrence], old: str, new: str, staying: Mapping[str, Outcome]
) -> dict[str, Outcome]:
    """The files that cannot move, beyond the `staying` ones, in each of which a use stays for a reason of its own."""
    olds, news = (resolver.language.modules_named(resolver.project, typed) for typed in (old, new))
    files = unique(use.file.outermost for use in uses)
    doubles = [double for file in files for double in doubles_in(resolver, file, olds)]
    held = dict(staying)
    if leaving := leaving_manual_mocks(resolver, olds, news):
        return {file.path: leaving for file in files if file.path not in staying}
    for double in doubles:
        if other := next(_bystanders(resolver, double, news), None):
            reason = f"the test double at {double.where} would begin to catch what {other.path} takes from {new}"
            held.setdefault(double.file.path, review(reason, "change it by hand"))
    groups = [(double, [file.path for file in files if loads(resolver, double.file, file)]) for double in doubles]
    while tied := next((group for group in groups if _is_split(group[1], held)), None):
        double, paths = tied
        leader = next(path for path in paths if path in held)
        advice = f"bring {leader} into the scope with --path" if held[leader] is OUT_OF_SCOPE else "settle that first"
        reason = f"the test double at {double.where} ties it to {leader}, which stays ({held[leader].reason})"
        held = dict.fromkeys(paths, review(reason, advice)) | held
    return {path: outcome for path, outcome in held.items() if path not in staying}


def _is_split(paths: Collection[str], held: Collection[str]) -> bool:
    return len({path in held for path in paths}) > 1


def _bystanders(resolver: Resolver, double: Occurrence, news: Collection[Symbol]) -> Iterator[ParsedFile]:
    """The files that use NEW already, where the test would see it."""
    is_whole = not any(symbol.path for symbol in resolver.symbols(double.reads))
    for file in import_graph.importers(resolver, news):
        is_part_of_new = file.module in news
        if not is_part_of_new and (is_whole or file.offsets(double.word)) and loads(resolver, double.file, file):
            yield file
