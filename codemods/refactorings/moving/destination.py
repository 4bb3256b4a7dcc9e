"""Whether a rule asks for a move, and the files that the definition would go to."""

from __future__ import annotations

from codemods.moving import NeedsFiles, mover_for
from codemods.resolved import ResolvedRule
from codemods.rules import Rule
from codemods.sites import Policy
from discover.errors import Refusal
from discover.graphs import unique
from discover.model.bindings import Binding, is_alias
from discover.model.findings import Target
from discover.model.occurrences import Role
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_beside
from discover.symbols import Kind, Symbol
from discover.syntax.parsed_file import ParsedFile


def definitions(resolver: Resolver, target: Target) -> list[Binding]:
    """What gives OLD its value, without the exports that only pass it on."""
    bindings = (binding for symbol in sorted(target.symbols) for binding in resolver.bindings(symbol))
    return [own for own in bindings if not (is_alias(own) and resolver.reaches(own.value, target.symbols))]


def _can_move(resolver: Resolver, target: Target) -> bool:
    if not target.root.is_editable or target.is_member or target.is_default:
        return False
    return any(binding.kind is not Kind.IMPORT for binding in definitions(resolver, target))


def require_files(resolver: Resolver, rule: Rule, target: Target) -> None:
    """NEW may name a module that is yet to be made."""
    new = rule.new
    if new is None or new.is_bare or rule.template or rule.later or not _can_move(resolver, target):
        return
    if new.module is not None and (len(new.path) != 1 or new.name == resolver.default):
        return
    mover, files = mover_for(resolver), unique(binding.file for binding in definitions(resolver, target))
    source = min(files, key=lambda file: mover.is_stub(file.path))
    kept_name = new.name if new.name == target.name else ""
    paths = mover.new_files(resolver, new.module or ".".join(new.path[:-1]), source, kept_name)
    if not paths:
        return
    if any(mover.is_stub(file.path) for file in files if file is not source):
        paths.append(mover.stub_of(paths[0]))
    for path in paths:
        if problem := resolver.snapshot.repository.why_not_made(path):
            raise Refusal(f"{path} cannot be made: {problem}. Name another module for NEW.")
    raise NeedsFiles(paths)


def is_move(resolver: Resolver, target: Target, new: Symbol) -> bool:
    is_elsewhere = new.is_editable and len(new.path) == 1 and not is_beside(new, target.root)
    file = resolver.file(new.module) if is_elsewhere and not resolver.is_default(new) else None
    if file is None or not _can_move(resolver, target):
        return False
    return not resolver.exists(new) or _is_only_possible(resolver, new) or _only_borrows(resolver, file, new, target)


def _is_only_possible(resolver: Resolver, new: Symbol) -> bool:
    """With `from typing import *` a module may have any name, but nothing defines this one or takes it from there."""
    if any(map(resolver.bindings, resolver.chain(new))):
        return False
    return not any(resolver.reaches(read.reads, {new}) for read in resolver.everywhere(new.name))


def _only_borrows(resolver: Resolver, file: ParsedFile, new: Symbol, target: Target) -> bool:
    """A module that imports OLD to use it does not have it. One that offers it is a place to switch to."""
    if not resolver.reaches(new, target.symbols):
        return False
    if resolver.registration.has_export_table:
        return not resolver.exists(new.as_export())
    is_imported = new.name == target.name and all(own.kind is Kind.IMPORT for own in resolver.bindings(new))
    reads = [occurrence for occurrence in resolver.occurrences(file, new.name) if occurrence.reads == new]
    is_offered = not reads or any(read.role is Role.LISTING for read in reads)
    return is_imported and not is_offered and not file.path.rpartition("/")[2].startswith("__init__.")


def require_in_scope(resolver: Resolver, rule: ResolvedRule, policy: Policy) -> None:
    assert rule.new is not None
    for part, path in (("definition to move", rule.target.root.module), ("module to move it to", rule.new.module)):
        if not policy.in_scope(path):
            raise Refusal(
                f"{resolver.describe(rule.new)} does not exist, and the {part}, {path}, is outside the scope."
                " Add its folder with --path, or define NEW first."
            )
