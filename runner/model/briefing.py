"""What the model is told about each unit of one run's overlay."""

from __future__ import annotations

from collections import Counter

from codemods.gate.context import Context, context_of
from codemods.gate.describing import imports_of
from codemods.gate.units import Unit
from discover.languages import parsed_file
from discover.workspace.source import Position
from runner.loop import Migration
from runner.model import prompt
from runner.model.drafts import paths_shown
from runner.model.exchange import Question


class Briefing:
    def __init__(self, migration: Migration) -> None:
        self.migration = migration
        self.added_steps = 0
        self.tagged: set[str] = set()  # the files that hold a use which is tagged refactor
        self._outdated: Counter[Position] = Counter()
        self._contexts: dict[object, Context] = {}

    def position(self, unit: Unit) -> Position:
        return self.migration.on_disk(*unit.place)

    def identity(self, unit: Unit) -> object:
        """The same in each plan of a run, for as long as the same answer will do."""
        return self.position(unit), unit.text, unit.awaits, self._outdated[self.position(unit)]

    def outdate(self, unit: Unit) -> None:
        self._outdated[self.position(unit)] += 1

    def context(self, unit: Unit) -> Context:
        resolver = self.migration.resolvers[unit.language]
        key = resolver, unit.place, unit.awaits
        if key not in self._contexts:
            self._contexts[key] = context_of(resolver, unit, self.migration.policy)
        return self._contexts[key]

    def question(self, unit: Unit) -> Question:
        resolver, context = self.migration.resolvers[unit.language], self.context(unit)
        files = (parsed_file(resolver.snapshot, path) for path in paths_shown(unit, context)[1:])
        imports = {file.path: statements for file in files if file and (statements := imports_of(resolver, file))}
        return prompt.first_question(unit, context, imports)

    def files_drawn_in(self, unit: Unit) -> dict[str, str]:
        """The files in the unit's question that no use of OLD has tagged, each with why it is there."""
        reasons = {excerpt.path: excerpt.why for excerpt in reversed(self.context(unit).related)}
        reasons[unit.file.path] = unit.uses[0].site.reason
        return {path: why for path, why in sorted(reasons.items()) if path not in self.tagged}
