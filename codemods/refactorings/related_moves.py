"""How the move of one module bears on the other rules of a rule file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from codemods.fix import Relocation
from codemods.language import module_editor_for
from codemods.refactorings import module
from codemods.rules import Rule
from codemods.sites import Policy, Site, site_at, waiting
from discover.errors import Refusal
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver, Resolvers
from discover.workspace.source import Source


def behind_other_move(resolver: Resolver, number: int, rule: Rule, policy: Policy) -> Site | None:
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


def becoming_its_package(resolver: Resolver, relocation: Relocation, rule: Rule, policy: Policy) -> Iterator[str]:
    """The modules whose new place this move would fill: with its own files, or with an empty `__init__.py`."""
    for old, new in policy.successors.items():
        if old.module and new and new.module and not old.path and old != rule.old:
            is_taken = any(path == new.module or _is_path_of(path, new.module) for path in relocation.created)
            is_taken = is_taken or bool(_rest_below(resolver, new.module, (rule.new and rule.new.module) or ""))
            if is_taken and module_editor_for(resolver).relocation(resolver, old.module, new.module):
                yield old.module
