"""Applying a pass's fixes to a snapshot, and checking each edited file before it counts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.editor import Want, editor_for
from codemods.edits import Edit, Overlap, Rendered, render
from codemods.importer import Fix, is_bare
from codemods.sites import is_ignored
from discover import progress
from discover.code import Code, syntax_errors
from discover.errors import blaming
from discover.registry import language_of
from discover.resolver import Resolver, Resolvers
from discover.source import Source
from discover.values import Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


class Applied(NamedTuple):
    resolvers: Resolvers  # on the edited snapshot
    history: list[dict[str, Rendered]]  # each round of edits, by file
    rejected: dict[str, str]  # files whose edit failed its check, and why


def apply_fix(before: Resolvers, fix: Fix) -> Applied:
    first = _round(before, fix)
    if first.rejected or not fix.released:
        return first
    released: dict[str, set[str]] = {}
    for path, name in fix.released:
        released.setdefault(path, set()).add(name)
    drops = []
    for path, names in released.items():
        code = first.resolvers.snapshot.code(path)
        if code is not None and (language := language_of(code.source)):
            drops += editor_for(language).unused_imports(first.resolvers[language], code, names)
    drops = [(code, node) for code, node in drops if not is_ignored(code.source, code.file_span(*node.byte_range)[0])]
    if not drops:
        return first
    second = _round(first.resolvers, Fix(drops=tuple(drops)))
    return Applied(second.resolvers, first.history + second.history, second.rejected)


def _round(before: Resolvers, fix: Fix) -> Applied:
    snapshot = before.snapshot
    by_file: dict[str, list[Edit]] = {}
    for edit in (*fix.edits, *_import_edits(before, fix)):
        by_file.setdefault(edit.path, []).append(edit)
    rendered: dict[str, Rendered] = {}
    sources: list[Source] = []
    rejected: dict[str, str] = {}
    for path, edits in by_file.items():
        old = snapshot.source(path)
        assert old is not None
        try:
            rendered[path] = render(old.text, edits)
            sources.append(Source(path, old.encode(rendered[path].text)))
        except Overlap:
            rejected[path] = "two edits overlap"
        except UnicodeError:
            rejected[path] = f"the new text cannot be written in {old.encoding}"
    after = Resolvers(snapshot.replacing(sources))
    for source in progress.counted("Checking the edits", sources):
        if language := language_of(source):
            with blaming(source.path):
                reason = _check(
                    before[language], after[language], source.path, by_file[source.path], rendered[source.path]
                )
            rejected |= {source.path: reason} if reason else {}
    return Applied(after, [rendered], rejected)


def _import_edits(resolvers: Resolvers, fix: Fix) -> list[Edit]:
    requests: dict[Code, tuple[list[Want], dict[Node, None]]] = {}
    for code, want in fix.wants:
        requests.setdefault(code, ([], {}))[0].append(want)
    for code, node in fix.drops:
        requests.setdefault(code, ([], {}))[1][node] = None
    edits = []
    for code, (wants, drops) in requests.items():
        language = language_of(code.source)
        assert language is not None
        edits += editor_for(language).import_edits(resolvers[language], code, list(dict.fromkeys(wants)), drops)
    return edits


def _check(before: Resolver, after: Resolver, path: str, edits: Sequence[Edit], rendered: Rendered) -> str:
    """Why the edited file must not be written; empty if it parses and every name leads where it should."""
    old, new = before.snapshot.code(path), after.snapshot.code(path)
    if old is None or new is None:
        return ""
    only_names = all(_is_one_name(edit) for edit in edits)
    if only_names:
        _reuse_tree(old, new, rendered)
    if len(syntax_errors(new)) > len(syntax_errors(old)):
        return "it would no longer parse"
    editor = editor_for(after.name)
    if not only_names and (error := editor.syntax_error(new)) and not editor.syntax_error(old):
        return f"it would no longer parse ({error})"
    marks = dict(rendered.references)
    for name in sorted({reference.text.decode() for reference in marks.values()}):
        earlier = {found.span[0]: found for found in before.occurrences(old, name)}
        for found in after.occurrences(new, name):
            at = found.span[0]
            origin, is_same = rendered.origin(at)
            if at in marks:
                parts = filter(None, (found, found.also))
                if not any(
                    after.reaches(one.reads, marks[at].symbols) or after.reaches(one.binds, marks[at].symbols)
                    for one in parts
                ):
                    return f"`{name}` near line {old.source.position(origin)[0]} would not lead to NEW"
            elif (
                is_same
                and origin in earlier
                and is_bare(found)
                and _is_captured(before, earlier[origin].reads, found.reads)
            ):
                return f"`{name}` on line {old.source.position(origin)[0]} would change its meaning"
    return ""


def _is_one_name(edit: Edit) -> bool:
    pieces = [piece for piece in edit.pieces if piece != b""]
    return len(pieces) == 1 and edit.end > edit.start and hasattr(pieces[0], "symbols")


def _is_captured(before: Resolver, was: object, now: object) -> bool:
    if not isinstance(was, Symbol) or not isinstance(now, Symbol):
        return False
    # A free name that is no builtin was written ahead of the migration, and is meant to be caught.
    if not was.in_repository and was.name not in before.language.BUILTINS:
        return False
    return was.is_local != now.is_local or (not was.is_local and was != now)


def _reuse_tree(old: Code, new: Code, rendered: Rendered) -> None:
    """Let the parser keep what the edits did not touch. Names changed within lines, so the rows stay."""
    if (
        old.segments is not None
        or old.role != "module"
        or old.memo.get("repaired")
        or "tree" in vars(new)
        or b"\r" in old.text
    ):
        return
    tree, row, counted = old.tree.copy(), 0, 0
    ends = [(copy.old_start + copy.length, copy.new_start + copy.length) for copy in rendered.copies]
    starts = [(copy.old_start, copy.new_start) for copy in rendered.copies]
    for (old_from, new_from), (old_to, new_to) in zip(
        [(0, 0), *ends], [*starts, (len(old.text), len(new.text))], strict=True
    ):
        if old_to > old_from:
            row, counted = row + old.text.count(b"\n", counted, old_from), old_from
            column = new_from - new.text.rfind(b"\n", 0, new_from) - 1
            tree.edit(
                new_from,
                new_from + old_to - old_from,
                new_to,
                (row, column),
                (row, column + old_to - old_from),
                (row, column + new_to - new_from),
            )
    new.previous_tree = tree
    for edge in old.gaps:  # what was left out has not been edited, only moved
        copy = rendered.copies[bisect_right(starts, (edge, len(new.text))) - 1]
        new.gaps.append(edge - copy.old_start + copy.new_start)
