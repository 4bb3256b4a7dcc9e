"""A module's files move. What follows is what follows `git mv`, but the two are one fix, so neither is made alone."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from codemods.edits.apply import import_edits
from codemods.fix import Fix, Relocation, combined
from codemods.language import module_editor_for
from codemods.refactorings import module
from codemods.refactorings.movable import require_movable
from codemods.refactorings.planning import Batch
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
        if site := _behind_other_move(resolver, number, rule, policy):
            return Batch(resolver.name, [site], Fix(), mode="move")
        if relocation := module_editor_for(resolver).relocation(resolver, old, new or ""):
            require_movable(resolver.project, relocation, policy)
            return _planned(resolvers, resolver, relocation, number, rule, policy)
        if (new or "").startswith(f"{old}.") and module.is_in_repository(resolver, new or ""):
            break  # `cart.core` is a module in that folder, and no other name for the folder
    return None


def _behind_other_move(resolver: Resolver, number: int, rule: Rule, policy: Policy) -> Site | None:
    """`shop/cart.py` has to make way before anything can go into `shop/cart/`."""
    new = (rule.new and rule.new.module) or ""
    others = (
        old.module for old, own in policy.successors.items() if old.module and own and not old.path and old != rule.old
    )
    above = (old for old in others if _rest_below(resolver, old.removesuffix(".py"), new))
    in_the_way = next((old for old in above if _file_named(resolver, old)), None)
    source = _file_named(resolver, rule.old.module or "") if in_the_way else None
    why = waiting(f"{in_the_way} has to move first", "settle that move first")
    return site_at(source, 0, Role.DEFINITION.value, why, number) if source else None


def _file_named(resolver: Resolver, typed: str) -> Source | None:
    """That of a Python module which is no package."""
    paths = (own.module for own in resolver.language.modules_named(resolver.project, typed) if own.is_editable)
    plain = (path for path in paths if path.endswith(".py") and not path.endswith("__init__.py"))
    return next(map(resolver.snapshot.source, plain), None)


def with_current_module(resolvers: Resolvers, rule: Rule, move: Rule) -> Rule:
    """NEW may be in a module that another rule moves, and go by that one's old name or by its new."""
    old, new = move.old.module or "", move.new.module if move.new else None
    if new is None or rule.new is None or rule.new.module is None:
        return rule
    for resolver in module.languages_for(resolvers, move):
        if rule.new.module not in (old, new) and not _is_path_of(new, rule.new.module):
            continue
        if module_editor_for(resolver).relocation(resolver, old, new):
            return rule._replace(new=rule.new._replace(module=old))
        if module.is_in_repository(resolver, new) and not module.is_in_repository(resolver, old):
            return rule._replace(new=rule.new._replace(module=new))
    return rule


def _is_path_of(path: str, dotted: str) -> bool:
    stem = posixpath.splitext(path)[0].removesuffix("/__init__")
    return f"/{stem}".endswith("/" + dotted.replace(".", "/"))


def _rest_below(resolver: Resolver, outer: str, inner: str) -> str | None:
    """`/b` of `./a/b` below `a`, and in Python `.b` of `a.b`."""
    is_dotted = not resolver.registration.has_export_table and "/" not in inner and not inner.endswith(".py")
    start = posixpath.normpath(outer)
    path = posixpath.normpath(inner)
    return path.removeprefix(start) if path.startswith(start + ("." if is_dotted else "/")) else None


def in_moved_folder(resolvers: Resolvers, inner: Rule, outer: Rule) -> Rule:
    """After the folder has moved, a module that was in it, and is still to move, is looked for in the new one."""
    old, new = inner.old.module or "", inner.new.module if inner.new else None
    place = outer.new.module if outer.new else None
    for resolver in module.languages_for(resolvers, inner) if new and place else ():
        rest = _rest_below(resolver, outer.old.module or "", old)
        now = f"{place}{rest}"
        if (
            rest
            and not module.is_in_repository(resolver, old)
            and module_editor_for(resolver).relocation(resolver, now, new or "")
        ):
            return inner._replace(old=inner.old._replace(module=now))
    return inner


def refuse_handover(resolvers: Resolvers, move: Rule, other: Rule) -> None:
    """To a second run, the module that took the name would be the one to replace."""
    old, new = move.old.module or "", move.new.module if move.new else None
    if new is None or other.new is None or other.new.module != old:
        return
    for resolver in module.languages_for(resolvers, move):
        is_there = module.is_in_repository(resolver, other.old.module or "")
        if is_there and module_editor_for(resolver).relocation(resolver, old, new):
            raise Refusal(
                f"One rule moves {old} away, and another leads to it. Run them one after the other:\n"
                f"  migrate {move.old_text} {move.new_text} && migrate {other.old_text} {other.new_text}"
            )


def as_package_of_others(resolvers: Resolvers, move: Rule, moves: Sequence[Rule]) -> Rule:
    """With `app.finders.git:` as another rule's NEW, `app.finders:` has to become a package."""
    new = move.new.module if move.new else None
    below = (other.new.module or "" for other in moves if other.new)
    if move.new is None or new is None or not any(other.startswith(f"{new}.") for other in below):
        return move
    for resolver in module.languages_for(resolvers, move):
        relocation = module_editor_for(resolver).relocation(resolver, move.old.module or "", new)
        if relocation and relocation.as_package:
            return move._replace(new=move.new._replace(module=relocation.as_package))
    return move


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
    if first_to_move := next(_becoming_its_package(resolver, relocation, rule, policy), None):
        why = waiting(f"{first_to_move} has to become its package first", "settle that move first")
        return site_at(sources[0], 0, Role.DEFINITION.value, why, number)
    links = resolver.snapshot.repository.listing.links
    first = min(sources, key=lambda source: (source.path in links, not language_of(source), source.path.count("/")))
    return site_at(first, 0, Role.DEFINITION.value, renamed(f"{relocation.old} moves to {relocation.new}"), number)


def _becoming_its_package(resolver: Resolver, relocation: Relocation, rule: Rule, policy: Policy) -> Iterator[str]:
    """The modules whose new place this move would fill: with its own files, or with an empty `__init__.py`."""
    for old, new in policy.successors.items():
        if old.module and new and new.module and not old.path and old != rule.old:
            is_taken = any(path == new.module or _is_path_of(path, new.module) for path in relocation.created)
            is_taken = is_taken or bool(_rest_below(resolver, new.module, (rule.new and rule.new.module) or ""))
            if is_taken and module_editor_for(resolver).relocation(resolver, old.module, new.module):
                yield old.module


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
