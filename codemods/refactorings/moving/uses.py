"""The uses in the two modules themselves. All others go to NEW as they do in a switch."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.edits.edit import insert, replace
from codemods.fix import Fix, Unfixable, editing
from codemods.imports.fixes import plain_fix
from codemods.imports.names import fresh_name, names_another
from codemods.imports.rewriter import Rewriter, released
from codemods.language import editor_for
from codemods.moving import Passage
from codemods.refactorings.planning import Task
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.resolve.doubles import replaces
from discover.symbols import Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import Form


class Ends:
    """The module that the definition leaves, and the one that it enters."""

    def __init__(self, task: Task, passages: Sequence[Passage]) -> None:
        resolver, rule, findings = task.resolver, task.rule, task.findings
        assert rule.new is not None
        self.resolver, self.rule, self.passages, self.name = resolver, rule, passages, rule.new.name
        # Without an export table, a deprecated name cannot serve its own module too.
        self._is_reserved = task.policy.deprecate and not resolver.registration.has_export_table
        self.old, self.new = rule.target.root.whole_module, rule.new.whole_module
        at_home = [use.occurrence for use in findings if self._is_at_home(use)]
        self._is_only_in_examples = all(read.file.form is Form.DOCTEST for read in at_home)
        self.local = self._local_name([] if self._is_only_in_examples else at_home)

    def is_inside(self, use: Finding) -> bool:
        """Whether it moves along."""
        return any(passage.holds(*use.occurrence.position) for passage in self.passages)

    def exported(self, use: Finding) -> Symbol | None:
        """What the token exports from the old module, in `__all__`, `export { old }` or `exports.old = old`."""
        if use.occurrence.file.module != self.old or self.is_inside(use):
            return None
        if use.assigned_to or self.rule.defined_by(use):
            return self.rule.defined_by(use)
        statement_of = editor_for(self.resolver).GRAMMAR.statement_of
        bound = ((home, binding) for home in sorted(self.rule.homes) for binding in self.resolver.bindings(home))
        return next((home for home, own in bound if statement_of(own.node) == statement_of(use.occurrence.node)), None)

    def reads_at_home(self, use: Finding) -> bool:
        """Whether the old module has to import it for this use."""
        return self._is_at_home(use) and not self._is_in_example(use)

    def _is_in_example(self, use: Finding) -> bool:
        """If only doctests need it, they import it. The module's own import may close a cycle."""
        return self._is_only_in_examples and self._is_at_home(use)

    def _import_in_example(self, use: Occurrence) -> Fix:
        file = use.file
        first = next(own for own in self.resolver.occurrences(file.outermost, use.word) if own.file is file)
        statement = next(node for node in items(file.root) if node.end_point.row >= first.node.start_point.row)
        return (
            editing(insert(file, statement.start_byte, self._import_line, "\n")) if use.start == first.start else Fix()
        )

    def _repointed_example(self, entry: Occurrence) -> Fix:
        """`>>> from app import old`, in its own docstring."""
        statement = editor_for(self.resolver).GRAMMAR.statement_of(entry.node)
        if entry.file.spelling(statement).partition(" import ")[2] != entry.word:
            raise Unfixable(f"its example at {entry.where} imports it along with other names, or under another")
        return editing(replace(entry.file, statement, self._import_line))

    @property
    def _import_line(self) -> str:
        module, _, name = self.resolver.describe(self.new.child(self.name)).rpartition(":")
        return f"from {module} import {name}"

    def _is_at_home(self, use: Finding) -> bool:
        is_at_home = use.occurrence.file.module == self.old and use.reads in self.rule.homes
        return is_at_home and _is_plain(use.occurrence) and not self.is_inside(use) and not self.exported(use)

    def _local_name(self, readers: list[Occurrence]) -> str:
        """Under which the old module imports it back."""
        if not readers or (self.name == self.rule.target.name and not self._is_reserved):
            return self.name
        is_hidden = any(self.resolver.visible(reader, self.name).is_nested for reader in readers)
        is_taken = is_hidden or names_another(self.resolver, readers[0].file, self.name)
        return fresh_name(readers[0].file, self.name) if is_taken else self.name

    def fix(self, rewriter: Rewriter, use: Finding) -> Fix | None:
        occurrence = use.occurrence
        if use.role is Role.DERIVED:
            return rewriter.token(occurrence, self.name)
        if self.reads_at_home(use):
            return _as_variable(rewriter, occurrence, self.local)
        if self._is_in_example(use):
            return _as_variable(rewriter, occurrence, self.name) + self._import_in_example(occurrence)
        if occurrence.file.module == self.new and use.symbol:
            return self._at_destination(rewriter, use)
        readers = (reader for home in self.rule.homes for reader in rewriter.plan.liveness.readers.get(home, ()))
        if replaces(occurrence) and use.reads in self.rule.homes and any(reader.variable for reader in readers):
            return rewriter.token(occurrence, self.local)  # it has to go on catching the calls in the old module
        return plain_fix(rewriter, use)

    def inner_fix(self, rewriter: Rewriter, use: Finding) -> Fix:
        """Its own name, and what it says of itself."""
        occurrence = use.occurrence
        if use.role is Role.DERIVED:
            return rewriter.token(occurrence, self.name)
        if occurrence.file.form is Form.DOCTEST and use.role.is_entry:
            return self._repointed_example(occurrence)
        if use.role in (Role.IMPORT, Role.MODULE) and self.name != self.rule.target.name:
            raise Unfixable(
                f"the import at {occurrence.where} gives it its old name; move it first, and then rename it"
            )
        if use.binds or occurrence.variable:
            return rewriter.token(occurrence, self.name) if occurrence.word == self.rule.target.name else Fix()
        if occurrence.path_start is not None:
            return rewriter.reader(use)
        raise Unfixable(f"it names itself by way of its module, at {occurrence.where}")

    def _at_destination(self, rewriter: Rewriter, use: Finding) -> Fix | None:
        """It needs no import there."""
        occurrence, names = use.occurrence, (self.rule.target.name, self.name)
        bound = use.assigned_to if use.role.is_entry else None
        is_other_export = bound is not None and use.role is Role.EXPORT and bound.name not in names
        if bound and occurrence.entry and not is_other_export:
            if bound.name != self.name and bound in rewriter.plan.liveness.needs_old:
                return None
            return Fix(drops=((occurrence.file, occurrence.entry),)) + released(occurrence)
        if use.role is Role.ALIAS:
            return Fix()  # its entry goes as a whole
        if use.reads is None or use.role is Role.LISTING or occurrence.path_start is not None:
            return plain_fix(rewriter, use)
        if not _is_plain(occurrence):
            raise Unfixable("it would have to name its own module")
        bindings = self.resolver.bindings(use.reads) if occurrence.variable else []
        if bindings and not any(map(editor_for(self.resolver).import_entry, bindings)):
            return Fix()  # after `login = old`, the variable follows
        return _as_variable(rewriter, occurrence, self.name)


def _is_plain(occurrence: Occurrence) -> bool:
    """`old` or `auth.old`, where a name can stand."""
    is_attribute = occurrence.receiver is not None and occurrence.whole is not None and not replaces(occurrence)
    return occurrence.variable is not None or is_attribute


def _as_variable(rewriter: Rewriter, occurrence: Occurrence, name: str) -> Fix:
    if occurrence.variable or occurrence.whole is None:
        return rewriter.token(occurrence, name)
    return editing(replace(occurrence.file, occurrence.whole, name)) + released(occurrence)
