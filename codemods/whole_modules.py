"""Moving every import of one module to another."""

from __future__ import annotations

import re
from itertools import groupby

from codemods import leftovers
from codemods.editor import editor_for
from codemods.importer import Fix, Unreachable, combined
from codemods.load_order import CYCLE
from codemods.rules import Rule
from codemods.sites import NEEDED, Outcome, Policy, Site, kept, needs_refactor, review, site_at
from discover import plain_text
from discover.code import is_broken
from discover.errors import Refusal
from discover.generated import why_generated
from discover.language import Occurrence
from discover.resolver import Resolver
from discover.snapshot import Snapshot


def plan_module(resolver: Resolver, index: int, rule: Rule, policy: Policy) -> tuple[list[Site], Fix]:
    old, new = rule.old.module or "", rule.new.module if rule.new else None
    uses = sorted(resolver.language.module_uses(resolver.snapshot, old), key=lambda use: (use.code.path, use.span))
    if new and new.startswith((f"{old}.", f"{old}/")):  # what already names NEW also starts with OLD
        uses = [use for use in uses if not use.code.text.startswith(new.encode(), use.start)]
    if uses and new:
        _require(resolver, old, new)
    generated = resolver.snapshot.repository.marked_generated(sorted({use.code.path for use in uses}))
    sites, fixes = [], []
    for path, group in groupby(uses, key=lambda use: use.code.path):
        found = list(group)
        held = [_hold(resolver, use, policy, path in generated, new) for use in found]
        # A path such as `a.b.f()` needs its import, so in such a file all move or none.
        if any(use.kind == "reference" for use in found) and any(held):
            held = [outcome or NEEDED for outcome in held]
        outcome = Outcome("migrated", "rename", f"loads {old}")
        try:
            if new is None:
                outcome = Outcome("remaining", None, f"loads {old}", "it is banned; remove the use")
            elif moving := [use for use, hold in zip(found, held, strict=True) if hold is None]:
                _check_loading(resolver, moving, new)
                fixes.append(editor_for(resolver.name).move_module(resolver, moving, old, new))
        except Unreachable as reason:
            outcome = needs_refactor(str(reason))
        sites += [
            site_at(use.code.source, use.span[0], use.kind, hold or outcome, index)
            for use, hold in zip(found, held, strict=True)
        ]
    return sites, combined(*fixes)


def _require(resolver: Resolver, old: str, new: str) -> None:
    def is_own(name: str) -> bool:
        return any(one.in_repository for one in resolver.language.modules_named(resolver.snapshot.repository, name))

    is_file_path = new.startswith(".") or ("/" in old and "/" in new and not new.startswith("@") and is_own(old))
    if not is_own(new) and (is_file_path or ("." in new and is_own(new.rpartition(".")[0]))):
        raise Refusal(f"The module {new} does not exist, and migrate moves no files. Create it, or `git mv` it, first.")


def _check_loading(resolver: Resolver, uses: list[Occurrence], new: str) -> None:
    for module in resolver.language.modules_named(resolver.snapshot.repository, new):
        for use in (use for use in uses if use.kind == "import"):
            if editor_for(resolver.name).import_problem(resolver, use.code, module, use.entry) == CYCLE:
                raise Unreachable(f"{new} cannot be imported here: {CYCLE}")


def _hold(resolver: Resolver, use: Occurrence, policy: Policy, is_generated: bool, new: str | None) -> Outcome | None:
    source = use.code.source
    if new and resolver.language.module_of(use.code) in resolver.language.modules_named(use.code.repository, new):
        return kept("inside the new module, which would import itself")
    if held := policy.hold(source, use.span[0]):
        return held
    if source.problem:
        return review(source.problem, "make the file available, and run again")
    reason = why_generated(source) or ("the file is marked linguist-generated" if is_generated else "")
    reason = reason or ("the code around it does not parse" if is_broken(use.code, use.node) else "")
    return policy.unsure_outcome(reason) if reason and policy.unsure != "rewrite" else None


def other_hits(snapshot: Snapshot, index: int, rule: Rule, policy: Policy, sites: list[Site]) -> tuple[list[Site], Fix]:
    """The places that spell the module's name and do not load it, as far as can be told."""
    old, new = rule.old.module or "", (rule.new.module if rule.new else None) or ""
    lines = {(site.path, site.line) for site in sites}
    hits = []
    for hit in plain_text.hits(snapshot, old):
        number = hit.source.position(hit.start)[0]
        line, rest = hit.source.line(number), hit.source.text[hit.start + len(old.encode()) :][:1]
        if (hit.source.path, number) in lines or rest == b"-" or (new and new.encode() in line):
            continue
        if hit.may_be_use and (hit.source.problem or re.search(rb"\b(?:import|require)\b", line)):
            hits.append(hit)
        else:
            is_doc = hit.editable and hit.source.path.endswith((".md", ".rst"))
            hits.append(plain_text.Hit(hit.source, hit.start, "it does not load the module", False, is_doc))
    return leftovers.judge(index, old, new, policy, set(), [], hits)
