"""The files of one language, and what can be read off them without following a name anywhere."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from tree_sitter import Node

from discover import progress
from discover.errors import blaming
from discover.languages import LANGUAGES, Language, files_holding, language_named, parsed_file
from discover.memo import memoized
from discover.model.bindings import Binding, Installed, Shape
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call
from discover.resolve import spellings
from discover.symbols import DEFAULT, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.threads import parsing_ahead
from discover.workspace.snapshot import Snapshot


class Reader:
    def __init__(self, snapshot: Snapshot, language: str) -> None:
        self.snapshot = snapshot
        self.project = snapshot.project
        self.name = language
        self.registration = LANGUAGES[language]
        self.default = DEFAULT if self.registration.has_export_table else None
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def language(self) -> Language:
        return language_named(self.name)

    # Files and occurrences

    def file(self, path: str) -> ParsedFile | None:
        return parsed_file(self.snapshot, path)

    def files_holding(self, words: Iterable[str], code_only: bool = False) -> list[ParsedFile]:
        """`code_only` spares git the files without one of the language's suffixes."""
        return files_holding(self.snapshot, self.name, words, self.registration.suffixes if code_only else ())

    def may_have_doubles(self, file: ParsedFile) -> bool:
        return spellings.has_in_code(file, self.registration.doubling)

    def looks_up_own_names(self, file: ParsedFile) -> bool:
        return spellings.has_in_code(file, self.registration.own_namespace)

    def occurrences(self, file: ParsedFile, name: str) -> list[Occurrence]:
        return _occurrences(file, self.name, name)

    def unnamed(self, file: ParsedFile) -> list[Occurrence]:
        return _unnamed(file, self.name)

    def everywhere(self, name: str) -> Iterator[Occurrence]:
        """Each part that the name plays in this language's files."""
        files = [file for file in self.files_holding([name]) if file.offsets(name)]
        with parsing_ahead(files):
            for file in progress.counted("Reading", files):
                for occurrence in self.occurrences(file, name):
                    yield from occurrence.parts

    def occurrence_at(self, file: ParsedFile, node: Node) -> Occurrence:
        return self.language.occurrence(file, node.start_byte, node.end_byte)

    def visible(self, occurrence: Occurrence, name: str) -> Symbol:
        """What another name would mean where the occurrence stands."""
        return self.language.lookup(occurrence.file, occurrence.node, name)

    def call_of(self, occurrence: Occurrence) -> Call | None:
        """The call whose callee the occurrence is."""
        return self.language.call_at(occurrence.file, occurrence.whole) if occurrence.whole else None

    # Symbols

    @memoized
    def bindings(self, symbol: Symbol) -> list[Binding]:
        with blaming(symbol.module):
            return self.language.bindings(self.snapshot, symbol) if symbol.path else []

    @memoized
    def installed(self, symbol: Symbol) -> Installed | None:
        return self.language.installed(self.snapshot, symbol) if symbol.is_outside and symbol.path else None

    def shapes(self, symbol: Symbol) -> list[Shape]:
        return [self.language.shape(binding) for binding in self.bindings(symbol) if binding.value is None]

    def leads_nowhere(self, module: Symbol) -> bool:
        """Whether an import that is meant for the repository finds no file there."""
        if module.is_missing and module.module.startswith("./"):  # git may ignore a file that is generated
            repository = self.project.repository
            paths = (module.module[2:] + ending for ending in ("", *self.registration.suffixes))
            return not any(repository.has(path) and path not in repository.listing.files for path in paths)
        if module.is_missing or module.is_outside:
            return module.is_missing
        return module.is_editable and not module.module.endswith("/") and module.module not in self.project.files

    def is_default(self, symbol: Symbol) -> bool:
        return symbol.path == (self.default,)

    def describe(self, symbol: Symbol) -> str:
        return self.language.describe(self.project, symbol)


# These two are kept with the file, so that they outlive a snapshot in which other files change.
@memoized
def _occurrences(file: ParsedFile, language: str, name: str) -> list[Occurrence]:
    classify, width = language_named(language).occurrence, len(name.encode())
    with blaming(file.path):
        return [classify(file, at, at + width) for at in file.offsets(name)]


@memoized
def _unnamed(file: ParsedFile, language: str) -> list[Occurrence]:
    with blaming(file.path):
        return list(language_named(language).unnamed(file))
