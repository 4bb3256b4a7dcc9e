"""A module's files move. What follows is what follows `git mv`, but the two are one fix, so neither is made alone."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping

from codemods.edits.apply import import_edits
from codemods.fix import Fix, Relocation, combined
from codemods.language import module_editor_for
from codemods.refactorings import module
from codemods.refactorings.movable import require_movable
from codemods.refactorings.planning import Batch
from codemods.refactorings.related_moves import becoming_its_package, behind_other_move
from codemods.rules import Rule
from codemods.sites import IGNORED, OUT_OF_SCOPE, Outcome, Policy, Site, renamed, review, site_at, waiting
from discover.errors import Refusal
from discover.languages import language_of
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver, Resolvers
from discover.workspace.source import Source

_BY_HAND = "correct it by hand, or pass --unsure rewrite|ignore"
_CHECK_IT = "see that it holds in the new place, and mark its line `migrate: ignore` or pass --unsure ignore"
_NO_OLD_MODULE = review(
    "--deprecate cannot keep a module under its old name", "run without it, and add a module that forwards"
)


def plan(resolvers: Resolvers, number: int, rule: Rule, policy: Policy) -> Batch | None:
    """None unless OLD is in the repository, and NEW is a place there that is still free."""
    old, new = rule.old.module or "", rule.new.module if rule.new else None
    for resolver in module.languages_for(resolvers, rule) if new else ():
        if site := behind_other_move(resolver, number, rule, policy):
            return Batch(resolver.name, [site], Fix(), mode="move")
        if relocation := module_editor_for(resolver).relocation(resolver, old, new or ""):
            require_movable(resolver.project, relocation, policy)
            return _planned(resolvers, resolver, relocation, number, rule, policy)
        if (new or "").startswith(f"{old}.") and module.is_in_repository(resolver, new or ""):
            break  # `cart.core` is a module in that folder, and no other name for the folder
    return None


def _planned(
    resolvers: Resolvers, owner: Resolver, relocation: Relocation, number: int, rule: Rule, policy: Policy
) -> Batch:
    operations = Fix(created=relocation.created, renamed=tuple(relocation.files.items()))
    moved = Resolvers(resolvers.snapshot.moving(relocation.files, relocation.created))
    meant = moved[owner.name].language.modules_named(moved[owner.name].project, rule.old.module or "")
    is_itself = [one.module for one in meant] == [relocation.new]  # `auth.js` still leads to auth.ts
    is_its_package = relocation.new.startswith(posixpath.splitext(relocation.old)[0] + "/")
    if module.is_in_repository(moved[owner.name], rule.old.module or "") and not (is_itself or is_its_package):
        raise Refusal(
            f"With {relocation.old} gone, {rule.old.module} would mean another module. Name it by its full path:\n"
            f"  migrate ./{relocation.old}: {rule.new_text}"
        )
    origins = {new: old for old, new in relocation.files.items()}
    batches = module.repoint(moved, number, rule, _by_origin(policy, origins))
    sites = [site._replace(path=origins.get(site.path, site.path)) for batch in batches for site in batch.sites]
    sites = [site._replace(advice=_BY_HAND) if "`migrate: ignore`" in site.advice else site for site in sites]
    tied = _tied_to_place(resolvers, relocation, number, rule, policy)
    sites = [*tied, *sites, _own_site(owner, relocation, number, rule, policy)]
    if obstacle := next(filter(_stays, sites), None):
        return Batch(owner.name, [_waiting(site, obstacle) for site in sites], Fix(), mode="move")
    repointing = _from_origins(moved, combined(batch.fix for batch in batches), origins)
    return Batch(owner.name, sites, operations + repointing, mode="move")


def _by_origin(policy: Policy, origins: Mapping[str, str]) -> Policy:
    """The policy knows each file by the path that it has now."""
    held = {new: policy.held_files[old] for new, old in origins.items() if old in policy.held_files}
    return policy._replace(
        in_scope=lambda path: policy.in_scope(origins.get(path, path)),
        held_files={**policy.held_files, **held},
        held_site=lambda path, at: policy.held_site(origins.get(path, path), at),
        confirmed=lambda path, at: policy.confirmed(origins.get(path, path), at),
        verdict=lambda source, at: policy.verdict(Source(origins.get(source.path, source.path), source.raw), at),
    )


def _from_origins(moved: Resolvers, fix: Fix, origins: Mapping[str, str]) -> Fix:
    """Imports are spelled from where a file is going, and edited where it is."""
    edits = (*fix.edits, *import_edits(moved, fix))
    return Fix(tuple(edit._replace(path=origins.get(edit.path, edit.path)) for edit in edits))


def _tied_to_place(
    resolvers: Resolvers, relocation: Relocation, number: int, rule: Rule, policy: Policy
) -> Iterator[Site]:
    """Nothing can be rewritten at these, so an ignored line says that the user has looked."""
    for resolver in module.languages_for(resolvers, rule):
        for source, start, reason in module_editor_for(resolver).tied_to_place(resolver, relocation):
            if policy.skip_reason(source, start) is not IGNORED and policy.unsure != "ignore":
                yield site_at(source, start, Role.REFERENCE.value, review(reason, _CHECK_IT), number)


def _own_site(resolver: Resolver, relocation: Relocation, number: int, rule: Rule, policy: Policy) -> Site:
    """One site stands for all the files: the first that has to stay, or else the first with code."""
    sources = [resolver.snapshot.source(path) or Source(path, b"") for path in relocation.files]
    for source in sources:
        if why := _why_file_stays(policy, source.path):
            return site_at(source, 0, Role.DEFINITION.value, why, number)
    if policy.deprecate:
        return site_at(sources[0], 0, Role.DEFINITION.value, _NO_OLD_MODULE, number)
    if first_to_move := next(becoming_its_package(resolver, relocation, rule, policy), None):
        why = waiting(f"{first_to_move} has to become its package first", "settle that move first")
        return site_at(sources[0], 0, Role.DEFINITION.value, why, number)
    links = resolver.snapshot.repository.listing.links
    first = min(sources, key=lambda source: (source.path in links, not language_of(source), source.path.count("/")))
    return site_at(first, 0, Role.DEFINITION.value, renamed(f"{relocation.old} moves to {relocation.new}"), number)


def _why_file_stays(policy: Policy, path: str) -> Outcome | None:
    if not policy.in_scope(path):
        return OUT_OF_SCOPE
    return policy.held_site(path, 0) or policy.held_files.get(path)


def _stays(site: Site) -> bool:
    """`--unsure ignore` is the user's word that a site does not need OLD."""
    return site.status == "remaining" or (site.status == "kept" and not site.reason.endswith("--unsure ignore"))


def _waiting(site: Site, obstacle: Site) -> Site:
    if site.status != "migrated":
        return site
    is_outside = obstacle.reason == OUT_OF_SCOPE.reason
    return site._replace(
        status="remaining",
        action="review",
        owner="",
        waits=True,
        reason=f"the move waits for {obstacle.path}:{obstacle.line} ({obstacle.reason})",
        advice=f"bring {obstacle.path} into the scope with --path" if is_outside else "settle that first",
    )
