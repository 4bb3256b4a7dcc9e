"""The gate: whether a rewrite may take its unit's place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from codemods.edits.apply import apply_fix
from codemods.edits.comparison import Comparison
from codemods.edits.postconditions import still_parses
from codemods.fix import Fix
from codemods.gate import api_calls, cuts, imports, names, placing, shape
from codemods.gate.passage import Passage
from codemods.gate.units import Unit, with_plain_line_ends
from discover.errors import BeyondLimit
from discover.languages import parsed_file
from discover.resolve.resolver import Resolvers
from discover.symbols import Symbol
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import syntax_errors

if TYPE_CHECKING:
    from tree_sitter import Node

# No honest rewrite is this much longer than its unit, and the checks take time.
MAX_GROWTH_BYTES = 20_000
MAX_PROBLEMS_SHOWN = 5


class Verdict(NamedTuple):
    problems: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    fix: Fix = Fix()
    text: str = ""  # the rewrite, at its unit's depth
    made_async: Symbol | None = None  # the function whose callers have to wait for it from now on
    only_renames: bool = False


def judge(resolvers: Resolvers, unit: Unit, after: str, statements: Sequence[str], may_cut: bool = False) -> Verdict:
    """`statements` are the imports that came with the rewrite. `may_cut` makes a warning of whatever is cut."""
    if len(after) > 2 * len(unit.text) + MAX_GROWTH_BYTES:
        return Verdict(("it is far longer than its unit",))
    try:
        return _judge(resolvers, unit, placing.indented_like(unit, after), statements, may_cut)
    except _Rejected as reason:
        return Verdict((str(reason),))
    except (BeyondLimit, RecursionError):
        return Verdict(("it is nested too deeply to be checked",))
    except UnicodeError:
        return Verdict(("it is not valid Unicode",))


def listed(problems: Sequence[str]) -> str:
    """On one line, for a report."""
    more = len(problems) - MAX_PROBLEMS_SHOWN
    return " ".join("; ".join([*problems[:MAX_PROBLEMS_SHOWN], *[f"and {more} more"] * (more > 0)]).split())


class _Rejected(Exception):
    """No further check would make sense."""


def _judge(resolvers: Resolvers, unit: Unit, text: str, statements: Sequence[str], may_cut: bool) -> Verdict:
    if not text.strip():
        raise _Rejected("it is empty")
    if text == unit.text:
        raise _Rejected("it is the same as before, so it still uses the old API")
    before = Passage(resolvers[unit.language], unit.file, unit.node.start_byte, unit.node.end_byte)
    fix = Fix(placing.edits_for(unit, text))
    after = _edited(before, fix)
    placed = placing.statements_in_place(unit, after.file, after.end) if after.end > after.start else []
    if not placed:
        raise _Rejected("it changes something outside its unit")
    requests, problems = imports.chosen(unit, before, after, statements)
    if requests and not problems and (entry := imports.inner_import_of_old(unit, after)):
        grown = _edited(after, Fix(requests=tuple((after.file, request._replace(like=entry)) for request in requests)))
        if grown.file.text.startswith(after.file.text[: after.start]) and grown.text != after.text:
            return _judge(resolvers, unit, unit.indent + with_plain_line_ends(grown.text.decode()), (), may_cut)
    if requests:
        fix = replace(fix, requests=tuple((unit.file, request) for request in requests))
        whole = _edited(before, fix)
        shift = whole.file.text.rfind(after.text, after.start, whole.end) - after.start
        after = Passage(whole.resolver, whole.file, after.start + shift, after.end + shift)
        starts = {(node.start_byte + shift, node.type) for node in placed}
        placed = [node for node in after.nodes if (node.start_byte, node.type) in starts]
    problems += shape.problems(unit, before, after, placed)
    problems += api_calls.problems(unit, before, after)
    problems += names.problems(unit, before, after)
    cut = tuple(cuts.problems(unit, before, after))
    return Verdict(
        tuple(dict.fromkeys((*problems, *(() if may_cut else cut)))),
        cut if may_cut else (),
        replace(fix, released=_released(unit, before, after)),
        text,
        _made_async(unit, before, after, placed[0]),
        _words(unit, before, [unit.node]) == _words(unit, after, placed),
    )


def _edited(passage: Passage, fix: Fix) -> Passage:
    """The passage in a copy of the file that has the fix. All that the fix adds is taken to be in it."""
    path = passage.file.path
    applied = apply_fix(Resolvers(passage.resolver.snapshot), fix)
    file = parsed_file(applied.after.snapshot, path)
    unparsed = still_parses(Comparison(applied, passage.resolver.name), ())
    fault = applied.failed.get(path) or next((violation.reason for violation in unparsed), None)
    if file is None or fault:
        errors = syntax_errors(file) if file and not syntax_errors(passage.file) else []
        near = f", near `{_line_at(file, errors[0])}`" if file and errors else ""
        raise _Rejected((fault or "it cannot be read") + near)
    end = passage.end + len(file.text) - len(passage.file.text)
    return Passage(applied.after[passage.resolver.name], file, passage.start, end)


def _line_at(file: ParsedFile, node: Node) -> str:
    offset = file.file_span(node.start_byte, node.start_byte)[0]
    return file.source.line(file.source.position(offset)[0]).decode(errors="replace").strip()[:80]


def _made_async(unit: Unit, before: Passage, after: Passage, statement: Node) -> Symbol | None:
    old, new = before.reading.heading(unit.file, unit.node), after.reading.heading(after.file, statement)
    if not (old and new and new.is_async > old.is_async):
        return None
    function = before.resolver.language.occurrence(unit.file, old.name.start_byte, old.name.end_byte).binds
    if function is None:
        raise _Rejected("it makes a function async whose callers cannot be found")
    return function


def _released(unit: Unit, before: Passage, after: Passage) -> tuple[tuple[str, str], ...]:
    """The names that may have lost their last reader. OLD's own import is left to the next pass."""
    gone = set(map(before.word, before.names)) - set(map(after.word, after.names))
    return tuple((unit.file.path, name) for name in sorted(gone - {move.target.name for move in unit.moves}))


def _words(unit: Unit, passage: Passage, statements: list[Node]) -> list[str]:
    """The passage's tokens, without those that spell the API."""
    api = [one.whole or one.node for move in unit.moves for one in (*passage.olds(move), *passage.news(move))]
    tokens = (token for statement in statements for token in passage.tokens(statement))
    words = [passage.file.spelling(token) for token in tokens if not any(contains(node, token) for node in api)]
    return words + ["await"] * passage.text.count(b"await")
