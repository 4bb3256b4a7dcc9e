"""Which uses have to stay as they are, and why."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from codemods.moves import Move, home_places
from codemods.sites import OUT_OF_SCOPE, Outcome, Policy, kept, review
from discover.errors import Refusal
from discover.generated import why_generated
from discover.language import Binding, Occurrence
from discover.resolver import Resolver
from discover.search import Finding, Verdict
from discover.values import Attr, Instance, Super, Symbol

DEFINITION = kept("the old definition")
OWN_BODY = kept("inside the old definition")
NEW_BODY = kept("inside the new definition, which would call itself")
_SETS_MEMBER = re.compile(rb"(?:\.[\w$]+)+\s*=(?![=>])")
_CALL = re.compile(rb"([A-Za-z_$][\w$]*)\s*\(")
_MAX_HELPERS = 50


class Holds:
    def __init__(self, resolver: Resolver, move: Move, policy: Policy, generated: set[str]) -> None:
        self.resolver, self.move, self.policy, self.generated = resolver, move, policy, generated
        self.homes = home_places(resolver, move)

    def is_renamed(self, place: Symbol) -> bool:
        new = self.move.new
        if not self.move.renames_definitions or new is None:
            return False
        return not (self.move.target.is_member and self.resolver.bindings(place.renamed(new.name)))

    @cached_property
    def _bodies(self) -> dict[str, list[tuple[int, int, Outcome]]]:
        """The stretches of each file in which a use stays because of what the code is."""
        bodies: dict[str, list[tuple[int, int, Outcome]]] = {}
        for binding, outcome in self._implementations():
            span = binding.code.file_span(binding.declaration.start_byte, binding.declaration.end_byte)
            bodies.setdefault(binding.code.path, []).append((*span, outcome))
        return bodies

    def _implementations(self) -> Iterator[tuple[Binding, Outcome]]:
        resolver, move, olds = self.resolver, self.move, self.move.target.symbols
        staying = [symbol for symbol in sorted(olds) if not self.is_renamed(symbol)]
        yield from ((binding, OWN_BODY) for symbol in staying for binding in resolver.bindings(symbol))
        if not staying and move.target.roots[0].in_repository:
            return
        news = [variant.new for variant in move.variants if variant.new and variant.new not in olds]
        if move.target.is_member:
            news += [symbol.renamed(new.name) for new in news for symbol in sorted(olds)]
        steps = [step for new in news for step in resolver.chain(new) if step not in olds]
        bindings = [
            one for step in steps for one in resolver.bindings(step) if one.kind != "import" or move.target.successors
        ]
        yield from ((binding, NEW_BODY) for binding in bindings)
        for helper in self._helpers([binding for binding in bindings if binding.kind == "function"]):
            yield helper, kept(f"the new definition calls {helper.code.spelling(helper.node)}, so it would call itself")

    def _helpers(self, functions: list[Binding]) -> Iterator[Binding]:
        """The functions that NEW calls, directly or not."""
        resolver, queue = self.resolver, list(functions)
        for function in queue:
            body = function.declaration
            for call in _CALL.finditer(function.code.text, body.start_byte, body.end_byte):
                reads = resolver.language.occurrence(function.code, *call.span(1)).reads
                called = [value for value in (resolver.values(reads) if reads else []) if isinstance(value, Symbol)]
                for binding in (one for value in called if value not in self.homes for one in resolver.bindings(value)):
                    if binding.kind == "function" and binding not in queue and len(queue) < _MAX_HELPERS:
                        queue.append(binding)
                        yield binding

    def is_definition(self, use: Finding) -> bool:
        found = use.occurrence
        listed_at_home = found.kind == "listing" and use.reads in self.homes
        implements = found.kind in ("key", "definition") and use.reads in self.homes
        return use.binds in self.homes or use.feeds in self.homes or listed_at_home or implements

    def outcome(self, use: Finding) -> Outcome | None:
        found = use.occurrence
        source, start = found.code.source, found.span[0]
        place = use.binds if use.binds in self.homes else use.feeds or use.reads
        if self.is_definition(use) and place and not self.is_renamed(place):
            return self._override(use, place) or DEFINITION
        for low, high, outcome in self._bodies.get(source.path, ()):
            if low <= start < high and (use.verdict is Verdict.USE or outcome is OWN_BODY):
                return outcome
        if use.reads in self.homes and not self.move.renames_definitions and self._decorates(found):
            return kept("it sets something on the old definition")
        if held := self.policy.hold(source, start):
            return held
        if source.problem:
            return review(source.problem, "make the file available, and run again")
        generated = why_generated(source) or (
            "the file is marked linguist-generated" if source.path in self.generated else ""
        )
        is_vouched_for = self.policy.unsure == "rewrite" or self.policy.confirmed(source.path, start)
        if generated and not is_vouched_for:
            return self.policy.unsure_outcome(generated)._replace(
                advice="migrate what it is made from, then build it again"
            )
        if use.verdict is Verdict.UNSURE and (not is_vouched_for or found.key is not None):
            return self.policy.unsure_outcome(use.reason)
        return self._bypassed(found) if self.move.target.is_member and not self.move.renames_definitions else None

    def _decorates(self, found: Occurrence) -> bool:
        """`old.__doc__ = ...` or `@old.register` beside the definition, which is part of defining it."""
        text = found.code.text
        is_home = any(root.module == found.code.path for root in self.move.target.roots)
        registers = text[found.start - 1 : found.start] == b"@" and text[found.end : found.end + 1] == b"."
        return is_home and not self.move.target.is_member and bool(registers or _SETS_MEMBER.match(text, found.end))

    def _lacks_new(self, place: Symbol) -> bool:
        """Whether a class overrides OLD and not NEW, so that a switched call would miss its behaviour."""
        new, resolver = self.move.new, self.resolver
        if new is None or not self.move.target.is_member or self.move.keeps_head or place in self.move.target.roots:
            return False
        below_new = len(new.path) < 2 or new.parent in resolver.ancestors(place.parent)
        return below_new and bool(resolver.bindings(place)) and not resolver.bindings(place.renamed(new.name))

    def _override(self, use: Finding, place: Symbol) -> Outcome | None:
        if self.move.new is None or use.occurrence.kind != "definition" or not self._lacks_new(place):
            return None
        found, name = use.occurrence, self.move.new.name
        reason = f"it overrides the old method, and callers of {name} would not reach it"
        return self.policy.hold(found.code.source, found.span[0]) or review(
            reason, f"override {name} in this class too, and run again"
        )

    def _bypassed(self, found: Occurrence) -> Outcome | None:
        values = self.resolver.values(found.reads.base) if isinstance(found.reads, Attr) else []
        classes = [value.cls for value in values if isinstance(value, Instance | Super)]
        for place in sorted(filter(self._lacks_new, self.move.target.symbols)):
            if any(
                cls in self.resolver.ancestors(place.parent) or place.parent in self.resolver.ancestors(cls)
                for cls in classes
            ):
                return review(f"it may reach the override in {place.parent.name}", "migrate that override first")
        return None

    def blocks_rename(self, use: Finding, held: Outcome) -> Outcome | None:
        """Why this held use keeps everything from being renamed: NEW would not exist, or would skip an override."""
        found = use.occurrence
        defines = use.binds in self.homes or (found.kind in ("key", "definition") and use.reads)
        if not (self.move.renames_definitions and defines) or held is DEFINITION:
            return None
        where = f"{found.code.path}:{found.code.source.position(found.span[0])[0]}"
        if held.reason == OUT_OF_SCOPE and use.binds in self.move.target.roots and not self.policy.partial:
            raise Refusal(
                f"{self.move.variants[0].rule.new} does not exist, and the definition to rename, {where}, is outside"
                " the scope. Add its folder with --path, or define NEW first."
            )
        reason = f"the definition at {where} cannot be renamed: {held.reason}"
        return review(reason, "free that definition, and run again")
