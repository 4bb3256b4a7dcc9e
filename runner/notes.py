"""What a report says besides its sites: what was not checked, what is lacking, and what was left alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codemods.edits.apply import Applied
from codemods.postconditions.claims import Claim
from codemods.postconditions.comparison import Comparison
from codemods.refactorings.planning import Batch
from codemods.sites import PASSED_OVER, Policy, Site
from discover.graphs import grouped, unique
from discover.workspace.repository import Repository

_MOST_PLACES = 12
_UNCHECKED = "NEW cannot be read, so the calls were not checked against its signature"
_MISSING = "{} is not installed, and is not among the project's dependencies. Add its package"
_UNLISTED = "files that spell the name and cannot get at the API: {}. `migrate scan` lists their occurrences"


def on_pass(batches: Sequence[Batch], applied: Applied) -> Iterator[str]:
    before, after = applied.before, applied.after
    claiming = [batch for batch in batches if batch.claim]
    if any(batch.has_unchecked_calls(after[batch.language]) for batch in claiming):
        yield _UNCHECKED
    edited = (batch for batch in claiming if batch.fix.paths)
    missing = {module for batch in edited for module in batch.missing_modules(before[batch.language])}
    yield from map(_MISSING.format, sorted(missing))
    claims = (batch.claim for batch in claiming if batch.claim)
    for language, own in grouped((one.language, one) for one in claims if one.is_switch or one.relocates).items():
        code = Comparison(applied, language)
        yield from unique(_on_siblings(code))
        yield from _on_build(code, own)


def _on_siblings(code: Comparison) -> Iterator[str]:
    """In a workspace the import works, until the package is installed by itself."""
    for old, new in code.edited:
        before, after = code.imports(old, new)
        for specifier in sorted({load.specifier for load in after} - {load.specifier for load in before}):
            if name := code.after.language.lacking_sibling(new.project, new.path, specifier):
                yield f"{new.path} now imports {name}. Add that to the dependencies of its own package"


def _on_build(code: Comparison, claims: Sequence[Claim]) -> Iterator[str]:
    if code.after.snapshot.repository.environment is None:
        return
    from codemods.postconditions import type_errors

    if failures := type_errors.stopping_a_build(code, claims):
        places = _some_of(unique(type_errors.place(code, failure) for failure in failures))
        yield f"the types need mending before the next build, at {places}. {failures[0].checker}: {failures[0].message}"


def _some_of(places: Sequence[str]) -> str:
    rest = f" and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    return ", ".join(places[:_MOST_PLACES]) + rest


def on_unlisted(batches: Sequence[Batch], sites: Sequence[Site], policy: Policy) -> list[str]:
    unlisted = set[str]().union(*(batch.unlisted for batch in batches)) - {site.path for site in sites}
    count = sum(map(policy.in_scope, unlisted))
    return [_UNLISTED.format(count)] if count else []


def on_passed_over(sites: Sequence[Site]) -> Iterator[str]:
    """A call beside the rewritten ones may have been meant too."""
    lines = {(site.path, site.line) for site in sites if site.status == "migrated"}
    changed = {path for path, _ in lines}
    near = (site for site in sites if site.reason == PASSED_OVER.reason and site.path in changed)
    if places := unique(f"{site.path}:{site.line}" for site in near if (site.path, site.line) not in lines):
        yield f"calls in the changed files that do not match, and stay: {_some_of(places)}"


def on_repository(repository: Repository, policy: Policy) -> Iterator[str]:
    for path in filter(policy.in_scope, repository.listing.nested):
        yield f"{path} is a submodule or a repository of its own, and was left alone"
    yield from repository.environment.notes if repository.environment else ()
