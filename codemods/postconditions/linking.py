"""The postconditions on imports and names: each still leads somewhere, and the modules still load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from codemods.imports.cycles import loaded_by, loads_any
from codemods.language import editor_for
from codemods.postconditions.claims import Claim, Violation, blamed
from codemods.postconditions.comparison import Comparison, Pair
from codemods.postconditions.meanings import meaning
from discover.graphs import grouped, unique
from discover.model.bindings import Import
from discover.model.occurrences import Occurrence
from discover.resolve import import_graph
from discover.resolve.targets import with_global
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def imports_resolve(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for pair in code.reads:
        if pair.new.role.is_entry and _is_lost(code, pair, claims):
            yield blamed(code, pair, f"the import of `{pair.new.word}` at {code.where(pair.new)} would fail")
    gone = {file.module: file.path for file in code.gone}
    for old in unique([*(old for old, _ in code.edited if old), *import_graph.importers(code.before, gone)]):
        yield from _lost_modules(code, old, gone)


def _lost_modules(code: Comparison, old: ParsedFile, gone: Mapping[Symbol, str]) -> Iterator[Violation]:
    new = code.new_file(old.path)
    if new is None:
        return
    before, after = code.imports(old, new)
    earlier = {load.specifier: load.module for load in before if load.module}
    for load in after:
        was = earlier.get(load.specifier)
        if load.module is None or (was is not None and code.before.leads_nowhere(was)):
            continue
        has_left = was is not None and was in gone and not load.module.is_readable
        if (has_left or code.after.leads_nowhere(load.module)) and not _is_quoted(new, load):
            culprit = gone[was] if was and was in gone else old.path
            # A bare path is all that is written for a file that no specifier leads to.
            is_withheld = was is None and code.after.project.has(load.specifier)
            why = ", since its package does not export it" if is_withheld else ""
            yield Violation(f"the import of {load.specifier} in {old.path} would lead nowhere{why}", culprit)


def _is_quoted(file: ParsedFile, load: Import) -> bool:
    """A scan of the text also finds the imports in a comment, and in the middle of a string."""
    node = file.at(*load.span)
    return node.type == "comment" or (node.type.startswith("string_") and node.start_byte < load.span[0] - 1)


def loads_follow_moved_files(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """`import "./setup"` binds no name by which it could be seen to lead to another file now."""
    moved = {old.module: old.path for old, new in code.edited if old and old.path != new.path}
    own = (old for old, new in code.edited if old and old.path != new.path)
    for old in unique([*own, *import_graph.importers(code.before, moved)]) if moved else ():
        new = code.new_file(old.path)
        loaded = (load.module for load in (code.after.language.imports_of(new) if new else ()))
        # Of the files of one module, another may come to stand for them all.
        modules = {module for module in loaded if module}
        reached = {code.history.old_path(module.module) for module in modules}
        reached |= {was.path for was, now in code.edited if was and now.module in modules}
        for load in code.before.language.imports_of(old) if new else ():
            is_nameless = load.is_star or (not load.names and old.text[slice(*load.span)] == load.specifier.encode())
            was = load.module.module if load.module and is_nameless else ""
            if was in code.before.project.files and was not in reached and not _is_quoted(old, load):
                yield Violation(f"the import of {load.specifier} in {old.path} would no longer load {was}", old.path)


def imports_link(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A file whose old use should have failed in the same way is run by a tool that does not mind."""
    editor = editor_for(code.after)
    moved = grouped((use.occurrence.file.path, use.occurrence) for claim in claims for use in claim.moved)
    for pair in code.reads:
        if error := editor.link_error(code.after, pair.new):
            earlier = [pair.old] if pair.old else moved.get(code.history.old_path(pair.new.file.path), [])
            if not any(editor.link_error(code.before, use) for use in earlier):
                yield blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would fail: {error}")


def names_are_defined(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    for pair in code.reads:
        if _is_lost(code, pair, claims):
            yield blamed(code, pair, f"`{pair.new.word}` at {code.where(pair.new)} would not be defined")


def _is_lost(code: Comparison, pair: Pair, claims: Sequence[Claim]) -> bool:
    now = meaning(code.after, pair.new.reads)
    if pair.new.role.is_prose and any(claim.relocates for claim in claims):
        return False  # a `{@link}` in moved code gets no import
    if now.is_known or not now.missing or pair.new.role.may_implement or pair.new.doubt:
        return False
    # The user may name a global that no list has, and an edit may repeat one that the file relied on already.
    named = [own for claim in claims for new in claim.named for own in with_global(new)]
    is_named = any(new.is_within(symbol) for new in named for symbol in now.missing)
    if is_named and all(symbol.is_global for symbol in now.missing):
        return False
    if pair.old is not None:
        return meaning(code.before, pair.old.reads).must_be_kept
    sources = {old.module for claim in claims if claim.relocates for old in claim.old}  # a move repeats their imports
    paths = (code.history.old_path(pair.new.file.path), *sorted(sources))
    return not any(_was_missing(code, path, pair.new) for path in paths)


def _was_missing(code: Comparison, path: str, written: Occurrence) -> bool:
    old = code.before.file(path)
    earlier = code.before.occurrences(old, written.word) if old else []
    return any(meaning(code.before, occurrence.reads).missing for occurrence in earlier)


def switched_modules_load(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """The import of NEW may close a circle that is harmless unless some function runs as it loads."""
    news = {new.whole_module for claim in claims if claim.is_switch for new in claim.named if new.is_editable}
    edited = {new.module: old.path for old, new in code.edited if old and new.module not in news}
    closing = [module for module in edited if any(_closes_circle(code, module, new) for new in news)]
    if not closing:
        return
    from codemods.postconditions import loading

    for read, circle in loading.new_failures(code.before, code.after, closing, (), closing):
        reason = f"it would make an import cycle in which `{read.word}` is read too early, at {code.where(read)}"
        yield from (
            Violation(reason, edited[module]) for module in [own for own in closing if own in circle] or closing
        )
        return


def _closes_circle(code: Comparison, importer: Symbol, module: Symbol) -> bool:
    is_new = module in loaded_by(code.after, importer) and module not in loaded_by(code.before, importer)
    return is_new and loads_any(code.after, module, {importer})


def modules_still_load(code: Comparison, claims: Sequence[Claim]) -> Iterator[Violation]:
    """A definition that changes its module changes the order in which code runs."""
    olds = {old.whole_module for claim in claims if claim.relocates for old in claim.old}
    news = {new.whole_module for claim in claims if claim.relocates for new in claim.named}
    if not olds:
        return
    from codemods.postconditions import loading

    edited = unique(new.module for _, new in code.edited)
    for read, circle in loading.new_failures(code.before, code.after, edited, olds, news):
        if not circle:
            yield Violation(f"`{read.word}` at {code.where(read)} would be read before it is defined", read.file.path)
            continue
        names = " -> ".join(module.module for module in (*circle, circle[0]))
        reason = f"the move would make an import cycle, {names}, in which `{read.word}` is read too early"
        is_between_the_two = {*circle} <= olds | news
        steps = tuple(step for claim in claims if is_between_the_two for step in claim.first_steps())
        yield Violation(reason, circle[-1].module, refuses=True, first_steps=steps)
        return
