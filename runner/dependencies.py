"""Which changed files take NEW from which, so that they can be written and verified in a working order."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from codemods.sites import Site
from discover.model.findings import Finding
from discover.resolve.resolver import Resolver


class Dependencies:
    def __init__(self) -> None:
        self._reads: dict[str, set[str]] = {}
        self._depth: dict[str, int] = {}  # how many places lie between a file and the definition

    def note(self, resolver: Resolver, uses: Sequence[tuple[Finding, Site]]) -> None:
        for use, site in uses:
            if use.reads and site.status == "migrated":
                depth = len(resolver.chain(use.reads)) - (use.reads.module == site.path)
                self._depth[site.path] = min(depth, self._depth.get(site.path, depth))
                self._reads.setdefault(site.path, set()).add(use.reads.module)

    def of(self, path: str, changed: Collection[str]) -> tuple[str, ...]:
        """Only files that are nearer to the definition count, which rules out a cycle."""
        read = sorted(other for other in self._reads.get(path, ()) if other in changed)
        return tuple(other for other in read if self._depth.get(other, 0) < self._depth[path])
