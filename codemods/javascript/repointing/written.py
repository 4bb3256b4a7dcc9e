"""A specifier as a file has it, and the one that is to take its place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from codemods.fix import Unfixable
from codemods.javascript.linking import format_problem
from codemods.javascript.specifiers import specifier_of_file
from discover.javascript import loaders, modules
from discover.javascript.expressions import expression
from discover.javascript.imports import Load, loads_of
from discover.javascript.moves import path_named
from discover.javascript.resolution.paths import is_relative, join
from discover.model.expressions import Loaded, constant
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb
from discover.syntax.parsed_file import ParsedFile


class Repointing(NamedTuple):
    use: Occurrence
    specifier: str | Unfixable  # empty in a ban


class Written(NamedTuple):
    file: ParsedFile
    load: Load
    text: str  # without a bundler's loaders and query
    leads_to: Symbol
    is_folded: bool = False  # the text is what constants come to, as in `require(NAME)`

    def use(self, reads: Symbol | None = None, start_only: str = "") -> Occurrence:
        word = (start_only or self.text).encode()
        start, end = self.load.written.span
        if (at := self.file.text.find(word, start, end)) >= 0:
            start, end = at, at + len(word)
        return Occurrence(self.file, self.file.at(start, end), start, end, Role.IMPORT, reads=reads)

    def can_spell(self, typed: str) -> bool:
        """Whether a package's name or an alias means here what it means to the user."""
        project = self.file.project
        if is_relative(typed) or project.has(join(typed)):
            return False
        reached = modules.locate(project, typed, self.file.path, self.load.manner)
        if reached.is_readable:
            return reached in modules.files_named(project, typed)
        return path_named(project, typed) is None

    def respelled(self, target: str) -> str | Unfixable:
        specifier = specifier_of_file(self.file, target, self.load.manner, self.text)
        return specifier or Unfixable(f"{target} is in another package, which does not export it")

    def switched(self, resolver: Resolver, target: str) -> str | Unfixable:
        """To another file than it has ever loaded."""
        if target == self.file.path:
            return Unfixable("the file would import itself")
        module = modules.module_of(resolver.project, target)
        if problem := format_problem(resolver, self.file, module, self.load.manner):
            return Unfixable(f"{target} cannot be imported here: {problem}")
        return self.respelled(target)


def specifiers_in(resolver: Resolver, file: ParsedFile) -> Iterator[Written]:
    for load in loads_of(file):
        has_fixed_start = bool(load.written.specifier.partition("${")[0])
        if load.is_computed and not has_fixed_start and (texts := _folded(resolver, file, load)):
            plain = load._replace(is_computed=False)
            for text in texts:
                yield Written(file, plain, text, modules.locate(file.project, text, file.path, load.manner), True)
            continue
        start, end = modules.path_span(load.written.specifier)
        if text := load.written.specifier[start:end]:
            yield Written(file, load, text, modules.locate(file.project, text, file.path, load.manner))


def _folded(resolver: Resolver, file: ParsedFile, load: Load) -> list[str]:
    """Each specifier that a computed one may come to, if all of them are known."""
    start = load.written.span[0]
    calls = (parent for _, parent in climb(file.at(start, start + 1)) if loaders.specifier_in(file, parent))
    call = next(calls, None)
    loaded = expression(file, call) if call and file.at(start, start + 1).type != "comment" else None
    texts = [constant(text) for text in resolver.strings(loaded.specifier)] if isinstance(loaded, Loaded) else []
    return [text for text in texts if text] if all(texts) else []
