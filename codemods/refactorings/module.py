"""A whole module is replaced: every import of it, and each string that loads it, goes to another."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from codemods import habitat, mentions, receivers, skips
from codemods.fix import Edit, Fix, Unfixable, combined, editing
from codemods.imports.cycles import CYCLE
from codemods.language import editor_for, module_editor_for
from codemods.postconditions.claims import Claim
from codemods.refactorings.module_doubles import waiting_files
from codemods.refactorings.module_fitness import misfits
from codemods.refactorings.planning import Batch
from codemods.rules import Rule
from codemods.sites import NEEDED, RULED_OUT, Outcome, Policy, Site, kept, needs_refactor, renamed, site_at
from codemods.skips import SkipReason
from discover.errors import Refusal
from discover.graphs import grouped, unique
from discover.languages import LANGUAGES
from discover.model.findings import Finding, Match, StalePath
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import plain_text
from discover.resolve.matching import why_illegible
from discover.resolve.packages import refuse_slip
from discover.resolve.plain_text import Hit
from discover.resolve.reach import Reach
from discover.resolve.resolver import Resolver, Resolvers
from discover.symbols import Symbol
from discover.syntax.nodes import descendants
from discover.workspace.generated import is_bundle
from discover.workspace.snapshot import Snapshot

_IMPORTING = (".html", ".htm", ".astro", ".css", ".scss", ".sass", ".less", ".styl", ".coffee")
_IMPORT_BEFORE = regex(rb"""(?:\b(?:from|import|require)|@use|@forward)[\s(]*["']~?$""")
_BY_HAND = "move or mend it too, or pass --unsure ignore"
_INSIDE_NEW = kept("inside the new module, which would import itself")


class _FilePlan(NamedTuple):
    outcomes: list[tuple[Occurrence, Outcome]]
    fix: Fix

    @property
    def why_it_stays(self) -> Outcome | None:
        staying = (outcome for _, outcome in self.outcomes if outcome.status != "migrated")
        return next((outcome for outcome in staying if outcome is not _INSIDE_NEW), None)


def languages_for(resolvers: Resolvers, rule: Rule) -> list[Resolver]:
    return [resolvers[language] for language in LANGUAGES if rule.language in ("", language)]


def repoint(resolvers: Resolvers, number: int, rule: Rule, policy: Policy) -> list[Batch]:
    every = languages_for(resolvers, rule)
    present = [resolvers[language] for language in habitat.languages_of(resolvers.snapshot, rule)]
    # After `git mv`, the moved files' own imports need mending even if no file spells OLD.
    named = (resolver for resolver in every if rule.new and is_in_repository(resolver, rule.new.module or ""))
    batches = [_imports(resolver, number, rule, policy) for resolver in unique([*present, *named])]
    for resolver in every:
        batches.append(_paths(resolver, number, rule, policy, _sites_of(batches)))
    return [*batches, _other_hits(resolvers.snapshot, number, rule, policy, _sites_of(batches))]


def _sites_of(batches: list[Batch]) -> list[Site]:
    return [site for batch in batches for site in batch.sites]


def _imports(resolver: Resolver, number: int, rule: Rule, policy: Policy) -> Batch:
    old, new = rule.old.module or "", rule.new.module if rule.new else None
    found = (receivers.decided(use, [rule], policy) for use in _uses(resolver, old, new))
    uses = [use for use in found if use.may_be_use]
    if uses and new:
        _require(resolver, old, new)
        for module in _unread(resolver, new):
            refuse_slip(resolver, module)
    by_policy = skips.by_policy(resolver, policy, uses)
    by_file = grouped((use.occurrence.file.path, use) for use in uses)
    files = {path: _planned(resolver, own, by_policy, old, new) for path, own in by_file.items()}
    if new and not resolver.project.moves:  # a move takes the module's doubles and all its uses along
        staying = {path: why for path, file in files.items() if (why := file.why_it_stays)}
        for path, why in waiting_files(resolver, [use.occurrence for use in uses], old, new, staying).items():
            files[path] = _FilePlan([(use, why) for use, _ in files[path].outcomes], Fix())
    outcomes = [judged for file in files.values() for judged in file.outcomes]
    sites = [site_at(use.file.source, use.span[0], use.role.value, outcome, number) for use, outcome in outcomes]
    moving = (use for use, outcome in outcomes if outcome.status == "migrated")
    repointed = frozenset(symbol for use in moving for symbol in _bound_beside(resolver, use))
    fix = combined(file.fix for file in files.values())
    unread = _unread(resolver, new) if new and fix.edits else []
    return Batch(resolver.name, sites, fix, Claim(resolver.name, repointed=repointed), unread=unread)


def _unread(resolver: Resolver, typed: str) -> list[Symbol]:
    modules = resolver.language.modules_named(resolver.project, typed)
    is_unread = all(module.is_outside and resolver.installed(module.child("any")) is None for module in modules)
    return modules if is_unread else []


def _planned(resolver: Resolver, uses: list[Finding], by_policy: SkipReason, old: str, new: str | None) -> _FilePlan:
    skipped = [_inside_new(resolver, use.occurrence, new) or by_policy(use) for use in uses]
    # A path such as `a.b.f()` needs its import, so in such a file all move or none.
    if any(skipped) and any(use.role is Role.REFERENCE for use in uses):
        skipped = [skip or NEEDED for skip in skipped]
    judged = [(use.occurrence, skip) for use, skip in zip(uses, skipped, strict=True)]
    outcome, fix = _repointed(resolver, [use for use, skip in judged if skip is None], old, new)
    return _FilePlan([(use, skip or outcome) for use, skip in judged], fix)


def _uses(resolver: Resolver, old: str, new: str | None) -> list[Finding]:
    occurrences = sorted(module_editor_for(resolver).module_uses(resolver, old, new), key=lambda use: use.position)
    if new and new.startswith((f"{old}.", f"{old}/")):  # what already names NEW also starts with OLD
        occurrences = [use for use in occurrences if not use.file.text.startswith(new.encode(), use.start)]
    uses = [Finding(occurrence, Match.USE, f"loads {old}") for occurrence in occurrences]
    doubts = (use.occurrence.doubt or why_illegible(use.occurrence) for use in uses)
    return [use.doubted(doubt) if doubt else use for use, doubt in zip(uses, doubts, strict=True)]


def _repointed(resolver: Resolver, uses: list[Occurrence], old: str, new: str | None) -> tuple[Outcome, Fix]:
    if new is None:
        return Outcome("remaining", None, f"loads {old}", "it is banned; remove the use"), Fix()
    editor = editor_for(resolver)
    try:
        for module in resolver.language.modules_named(resolver.project, new):
            imports = (use for use in uses if use.role is Role.IMPORT and not _is_broken(use))
            if any(editor.import_problem(resolver, use.file, module, use.entry) == CYCLE for use in imports):
                raise Unfixable(f"{new} cannot be imported here: {CYCLE}")
        fix = module_editor_for(resolver).repoint_module(resolver, uses, old, new) if uses else Fix()
        if uses and not resolver.project.moves and (misfit := next(misfits(resolver, uses[0].file, old, new), None)):
            raise Unfixable(misfit)
        return renamed(f"loads {old}"), fix
    except Unfixable as reason:
        return needs_refactor(str(reason)), Fix()


def _bound_beside(resolver: Resolver, use: Occurrence) -> list[Symbol]:
    """The names that the use's statement binds."""
    statement = editor_for(resolver).GRAMMAR.statement_of(use.node)
    names = (resolver.occurrence_at(use.file, leaf) for leaf in descendants(statement) if not leaf.child_count)
    return [symbol for name in names for symbol in (name.binds, name.assigned_to) if symbol]


def _require(resolver: Resolver, old: str, new: str) -> None:
    def is_own(name: str) -> bool:
        return any(module.is_editable for module in resolver.language.modules_named(resolver.project, name))

    if "/" in old and "/" in new and not is_own(old) and _is_ignored_path(resolver, old):
        raise Refusal(f"git ignores {old}, so it cannot be moved. Change what generates it, and its imports, by hand.")
    is_file_path = new.startswith(".") or ("/" in old and "/" in new and not new.startswith("@") and is_own(old))
    is_in_own_package = "." in new and is_own(new.rpartition(".")[0])
    is_folder = any(path.startswith(posixpath.normpath(new) + "/") for path in resolver.project.files)
    if not (is_own(new) or is_folder) and (is_file_path or is_in_own_package):
        raise Refusal(f"The module {new} does not exist, and {old} is none that could be moved there. Create it first.")


def _is_ignored_path(resolver: Resolver, typed: str) -> bool:
    """Below a folder of the repository, and so no package's name."""
    path = posixpath.normpath(typed)
    is_inside = any(file.startswith(f"{path.partition('/')[0]}/") for file in resolver.project.files)
    return is_inside and bool(resolver.project.repository.ignored_among([path, f"{path}/index"]))


def is_in_repository(resolver: Resolver, typed: str) -> bool:
    is_own = any(module.is_editable for module in resolver.language.modules_named(resolver.project, typed))
    folder, project = posixpath.normpath(typed) + "/", resolver.project
    below = (path for path in project.files if path.startswith(folder) and project.has(path))
    return is_own or any(path.endswith(resolver.registration.suffixes) for path in below)


def _is_broken(use: Occurrence) -> bool:
    """Mending an import that leads nowhere makes the program load what it loaded before."""
    return isinstance(use.reads, Symbol) and use.reads.is_missing


def _inside_new(resolver: Resolver, use: Occurrence, new: str | None) -> Outcome | None:
    if new and not _is_broken(use) and use.file.module in resolver.language.modules_named(resolver.project, new):
        return _INSIDE_NEW
    return None


def _paths(resolver: Resolver, number: int, rule: Rule, policy: Policy, earlier: list[Site]) -> Batch:
    """After `git mv`, the paths in settings, scripts and strings."""
    old, new = rule.old.module or "", rule.new.module if rule.new else None
    sites, edits = [], []
    taken = {site.position for site in earlier}  # a folder's path is the same to every language
    for path in module_editor_for(resolver).stale_paths(resolver, old, new) if new else ():
        if (path.source.path, path.start) in taken:
            continue
        outcome = policy.skip_reason(path.source, path.start)
        if outcome is None and not path.is_sure:
            outcome = _unless_vouched_for(policy, path)
        if outcome is None:
            outcome = renamed(f"the path of {path.meant}")
            edits.append(Edit(path.source.path, path.start, path.end, ((path.mended or "").encode(),)))
        sites.append(site_at(path.source, path.start, Role.TEXT.value, outcome, number))
    return Batch(resolver.name, sites, editing(*edits))


def _unless_vouched_for(policy: Policy, path: StalePath) -> Outcome | None:
    verdict = policy.verdict(path.source, path.start)
    if verdict == "unrelated":
        return RULED_OUT
    if path.mended is None:
        return policy.unsure_outcome(f"it stands for {path.meant}, which has been moved")._replace(advice=_BY_HAND)
    if verdict == "use" or policy.unsure == "rewrite" or policy.confirmed(path.source.path, path.start):
        return None
    return policy.unsure_outcome(f"it may stand for {path.meant}, and has to follow it if so", guess="use")


def _other_hits(snapshot: Snapshot, number: int, rule: Rule, policy: Policy, sites: list[Site]) -> Batch:
    """The places that spell the module's name and do not load it, as far as can be told."""
    old, new = rule.old.module or "", (rule.new.module if rule.new else None) or ""
    taken = {(site.path, site.line) for site in sites}
    hits = []
    for hit in (habitat.within(rule, hit) for hit in plain_text.hits(snapshot, old, Reach({}))):
        source = hit.source
        line = source.position(hit.start)[0]
        is_longer_name = source.text.startswith(b"-", hit.start + len(old.encode()))
        if (source.path, line) in taken or is_longer_name or (new and new.encode() in source.line(line)):
            continue
        if hit.may_be_use and (source.problem or re.search(rb"\b(?:import|require)\b", source.line(line))):
            hits.append(hit)
        elif _is_imported_by_text(hit):
            hits.append(hit._replace(reason="it is imported in a language that is not supported", may_be_use=True))
        else:
            is_doc = hit.editable and source.path.endswith((".md", ".rst"))
            hits.append(Hit(source, hit.start, "it does not load the module", may_be_use=False, editable=is_doc))
    judged, fix = mentions.judge(number, old, new, policy, [], hits)
    if snapshot.project.moves:  # a bundle has its own copy of what has moved
        bundles = {hit.source.path for hit in hits if is_bundle(hit.source)}
        judged = [site._replace(guess="unrelated") if site.guess and site.path in bundles else site for site in judged]
    return Batch("", judged, fix)


def _is_imported_by_text(hit: Hit) -> bool:
    """`} from "old-http"` in a page, or `@import "~old-http/theme"` in a style sheet."""
    source = hit.source
    if not source.path.endswith(_IMPORTING) or plain_text.is_commented(source, hit.start):
        return False
    return _IMPORT_BEFORE.search(source.text, max(hit.start - 30, 0), hit.start) is not None
