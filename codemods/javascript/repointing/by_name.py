"""OLD is a package: `old-http` and `old-http/retry` become `new-http` and `new-http/retry`."""

from __future__ import annotations

from codemods.fix import Unfixable
from codemods.javascript.repointing.written import Repointing, Written
from discover.javascript import modules
from discover.javascript.moves import path_named
from discover.javascript.resolution import packages
from discover.javascript.resolution.paths import below, is_relative, join, split_package
from discover.resolve.resolver import Resolver


def of_package(resolver: Resolver, written: Written, old: str, new: str | None) -> Repointing | None:
    name = next((name for name in _names_for(written, old, new) if below(name, written.text) is not None), None)
    if name is None or _is_new_already(written.text, old, new):
        return None
    subpath = below(name, written.text) or ""
    if subpath and new and _is_builtin(old) and _bare(new) != _bare(old):
        return None  # `fs/promises` is a module of its own, and graceful-fs has no such part
    new_path = path_named(resolver.project, new) if new and not written.can_spell(new) else None
    if new_path is None:
        keeps_prefix = name.startswith("node:") and not old.startswith("node:") and _is_builtin(new or "")
        return Repointing(written.use(start_only=name), f"node:{_bare(new or '')}" if keeps_prefix else new or "")
    target = modules.file_typed(resolver.project, join(new_path, subpath))
    if target is None:
        return Repointing(written.use(), Unfixable(f"it loads a part of {old} that {new} does not have"))
    return Repointing(written.use(), written.switched(resolver, target))


def _names_for(written: Written, old: str, new: str | None) -> list[str]:
    """How this specifier would start if it named OLD."""
    module, package = written.leads_to, split_package(old)[0]
    if is_relative(written.text):
        return []
    if module.is_readable:  # an alias may hide an installed package; a workspace is a package all the same
        return [old] if packages.is_workspace(written.file.project, package) else []
    if _is_builtin(old):
        bans_prefix = old.startswith("node:") and new is None
        return [old] if bans_prefix else [_bare(old), f"node:{_bare(old)}"]
    if old == package and below(old, module.module) is not None:
        return [old, split_package(written.text)[0]]  # its key in an `npm:` dependency, or in `imports`
    return [old]


def _is_new_already(specifier: str, old: str, new: str | None) -> bool:
    """`node:fs` with `fs: node:fs:`, and `kit/v2` with `kit: kit/v2:`; but not `kit/v1` with `kit/v1: kit:`."""
    return new is not None and below(new, specifier) is not None and below(new, old) is None


def _bare(name: str) -> str:
    return name.removeprefix("node:")


def _is_builtin(name: str) -> bool:
    return split_package(_bare(name))[0] in packages.BUILTINS
