"""From the deprecated APIs that some files use to rules: a switch where the code proves one, and else a ban."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from codemods.deprecations.successors import Successor, Unproved, successor_of
from codemods.rules import Rule
from codemods.templates import HEAD
from discover.deprecations.marks import mark_of, marking_of
from discover.deprecations.search import deprecation_of, deprecations_in
from discover.errors import BeyondLimit, Refusal
from discover.languages import LANGUAGES
from discover.model.api_names import ApiName, parse_name
from discover.model.deprecations import Deprecation
from discover.model.expressions import Attr, Instance
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


class Discovered(NamedTuple):
    rules: list[Rule]
    notes: list[str]  # what could not be read


def discovered(resolvers: Resolvers, paths: Collection[str], language: str = "") -> Discovered:
    rules: dict[tuple[str, Symbol], Rule] = {}
    notes = []
    for name, registration in LANGUAGES.items():
        own = sorted(path for path in paths if path.endswith(registration.suffixes))
        if not own or language not in ("", name):
            continue
        resolver = resolvers[name]
        files = _parsed(resolver, own)
        for deprecation in deprecations_in(resolver, files):
            for rule in _rules_for(resolver, deprecation):
                assert rule.deprecation is not None
                rules.setdefault((name, rule.deprecation.symbol), rule)
        notes.append(marking_of(resolver).missing_environment(resolver, files))
    return Discovered(list(_told_apart(rules.values())), list(filter(None, notes)))


def _parsed(resolver: Resolver, paths: Sequence[str]) -> list[ParsedFile]:
    files = []
    for path in paths:
        try:
            files.append(resolver.file(path))
        except BeyondLimit:
            continue
    return list(filter(None, files))


def _told_apart(rules: Collection[Rule]) -> Iterator[Rule]:
    """Rules that spell OLD alike would be taken for variants of one. A package may have two types called `Props`."""
    seen: set[tuple[str, ApiName]] = set()
    for rule in rules:
        while (rule.language, rule.old) in seen:
            rule = rule._replace(old=rule.old._replace(module=f"{rule.old.module}/"))
        seen.add((rule.language, rule.old))
        yield rule


def _rules_for(resolver: Resolver, deprecation: Deprecation, behind: tuple[Symbol, ...] = ()) -> list[Rule]:
    """Its rule, and that of a deprecated API to which this one has to go first."""
    try:
        old = parse_name(resolver.describe(deprecation.symbol) if _is_imported(deprecation) else deprecation.name)
    except Refusal:
        return []  # a key such as "aria-grabbed", which no rule can name
    ban = Rule(deprecation.name, None, old, None, note=deprecation.message, language=resolver.name)
    try:
        return _switch(resolver, ban._replace(deprecation=deprecation), deprecation, behind)
    except (Unproved, BeyondLimit, Refusal) as obstacle:
        return [ban._replace(deprecation=deprecation._replace(obstacle=str(obstacle)))]


def _is_imported(deprecation: Deprecation) -> bool:
    return deprecation.symbol.is_outside and not deprecation.name.endswith(":")


def _switch(resolver: Resolver, ban: Rule, deprecation: Deprecation, behind: tuple[Symbol, ...]) -> list[Rule]:
    mark = mark_of(resolver, deprecation.symbol) if ban.old.path else None
    if mark is None:
        raise Unproved("the whole module is deprecated")
    if mark.is_partial:
        raise Unproved("this overload of it is deprecated")
    if mark.symbol in behind:
        raise Unproved("it forwards in a circle")
    successor = successor_of(resolver, mark.symbol)
    new, path = _public(resolver, ban, deprecation, successor.symbol)
    following = deprecation_of(resolver, path)
    if following is None or following.is_partial:
        if new is None:
            raise Unproved(f"it stands for {successor.symbol.name}, which is not public")
        return [_with_new(ban, new, successor)]
    later = _rules_for(resolver, following, (*behind, mark.symbol))
    if not later or later[0].new is None:
        raise Unproved(f"it stands for {successor.symbol.name}, which is deprecated too and has no proved replacement")
    if later[0].template is None:
        exception = successor.exception or (later[0].deprecation or following).exception
        return [_with_new(ban, later[0].new, successor._replace(exception=exception)), *later[1:]]
    if new is None:
        raise Unproved(f"it stands for {successor.symbol.name}, which is not public")
    return [_with_new(ban, new, successor), *later]


def _public(resolver: Resolver, ban: Rule, old: Deprecation, new: Symbol) -> tuple[ApiName | None, Symbol]:
    """NEW's name if it is public, and its symbol as the repository would reach it."""
    if old.is_member and resolver.is_member(new):
        members = resolver.symbols(Attr(Instance(old.symbol.parent), new.name))
        code = marking_of(resolver).code_of(resolver, members[0]) if members else None
        if code == new:
            is_public = marking_of(resolver).is_public_member(resolver, members[0])
            return ban.old._replace(path=(*ban.old.path[:-1], new.name)) if is_public else None, members[0]
    top, members_of = (new.with_path(new.path[:1]), new.path[1:]) if new.is_readable else (new, ())
    public = marking_of(resolver).public_path(resolver, top, old.symbol)
    if public is None or (members_of and not marking_of(resolver).is_public_member(resolver, new)):
        return None, new
    name = parse_name(".".join([resolver.describe(public), *members_of]))
    return name, new if members_of else public


def _with_new(ban: Rule, new: ApiName, successor: Successor) -> Rule:
    assert ban.deprecation is not None
    ban = ban._replace(deprecation=ban.deprecation._replace(exception=successor.exception))
    template = successor.template
    if template is None:
        return ban._replace(new_text=str(new), new=new)
    old_text, new_text = (
        template.pattern.replace(HEAD, ban.old_text),
        (template.replacement or "").replace(HEAD, str(new)),
    )
    return ban._replace(old_text=old_text, new_text=new_text, new=new, template=template)
