"""Switch: NEW exists, so the uses go to it, by a new name or by a template. OLD's definition stays."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from codemods import skips
from codemods.refactorings import mocks
from codemods.refactorings.deprecation import marking
from codemods.refactorings.handlers import apart_from_handler
from codemods.refactorings.planning import Batch, Task, batch_of, skipping, with_fixes, with_templates
from codemods.refactorings.removal import removal, succession
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome, kept, needs_refactor
from codemods.skips import SkipReason
from codemods.texts import is_for
from discover.model.findings import Finding
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_barrel
from discover.symbols import Symbol


def plan(task: Task) -> Batch:
    resolver, rule = task.resolver, task.rule
    uses = skipping(
        task.findings,
        skips.staying_definition(rule),
        _arrived(resolver, rule),
        _served_by_package(task),
        skips.inside_old(resolver, rule),
        _inside_own_new(resolver, rule),
        skips.setting_up_definition(rule),
        skips.by_policy(resolver, task.policy, task.findings),
        skips.alias_on_ignored_line(resolver, rule, task.findings),
        mocks.under_mocked_module(resolver, rule, task.findings),
        mocks.under_manual_mock(resolver, rule),
        mocks.hiding_other_exports(resolver, rule),
        mocks.expecting_old_arguments(resolver, rule),
        mocks.replacing_builtin(rule),
        _doubled_base(resolver, rule),
        _optional_global(rule, task.findings),
    )
    uses = skipping(with_templates(task, uses), apart_from_handler(task))
    if batch := succession(task, uses):
        return batch
    uses, imports = with_fixes(task, uses)
    return removal(task, uses) or marking(task, uses) or batch_of(task, uses, imports)


def _inside_own_new(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """A rule that is for other files sends no use of this one to its NEW."""
    inside = cache(partial(skips.inside_new, resolver, rule))

    def reason(use: Finding) -> Outcome | None:
        variants = (variant for variant in rule.variants if is_for(variant.rule, use.occurrence.file.path))
        return inside(tuple(variant.new for variant in variants if variant.new))(use)

    return reason


def _forwarding(resolver: Resolver, rule: ResolvedRule, or_default: bool = False) -> list[Symbol]:
    is_default = or_default and rule.new is not None and resolver.is_default(rule.new)
    imports = [home for home in rule.homes if (is_default or home.name == rule.new_name) and not rule.keeps_head]
    return [home for home in imports if home.is_editable and resolver.reaches(home, rule.arrivals)]


def _served_by_package(task: Task) -> SkipReason:
    """The consumers of a package's re-export go on importing from it, so a second run after a move changes nothing."""
    exports = set(filter(is_barrel, _forwarding(task.resolver, task.rule)))
    outcome = kept("the package passes NEW on under this name; --remove-old would end that")
    return lambda use: outcome if exports and not task.policy.remove_old else None


def _arrived(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """After a move, OLD may be its module's import of a NEW of the same name, which that module rightly uses."""
    imports = _forwarding(resolver, rule, or_default=True)
    outcome = Outcome("unrelated", None, "its module imports NEW under this name")
    return lambda use: outcome if use.occurrence.variable in imports and use.reads else None


def _doubled_base(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """`class View(Old, New)` cannot name New twice, nor before a class that derives from it."""

    def reason(use: Finding) -> Outcome | None:
        subclass = resolver.language.subclass_at(use.occurrence) if use.role is Role.BASE else None
        if subclass is None or rule.new is None or use.reads is None:
            return None
        olds, news = resolver.values(use.reads), set(resolver.values(rule.new))
        others = [base for base in resolver.bases(subclass) if base not in olds]
        if any(not news.isdisjoint(resolver.ancestors(base)) for base in others):
            return needs_refactor(f"{subclass.name} derives from NEW already")
        return None

    return reason


def _optional_global(rule: ResolvedRule, uses: Sequence[Finding]) -> SkipReason:
    """A file that asks `typeof old` can do without it, and an import would make it need NEW."""
    probing = {use.occurrence.file for use in uses if use.role is Role.PROBE and use.reads and use.reads.is_global}
    outcome = needs_refactor("the file checks whether the global is there, and could not load without an imported NEW")
    is_imported = rule.new is not None and not rule.new.is_global
    return lambda use: outcome if is_imported and use.occurrence.file in probing else None
