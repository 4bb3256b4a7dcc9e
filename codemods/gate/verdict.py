"""The gate: whether a rewrite may take its unit's place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from codemods.applying import apply_fix
from codemods.gate import api_calls, cuts, imports, names, placing, shape
from codemods.gate.passage import Passage
from codemods.gate.units import Unit
from codemods.importer import Fix
from discover.errors import BeyondLimit
from discover.resolver import Resolvers
from discover.values import Symbol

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
    except (BeyondLimit, RecursionError):
        return Verdict(("it is nested too deeply to be checked",))
    except UnicodeError:
        return Verdict(("it is not valid Unicode",))


def listed(problems: Sequence[str]) -> str:
    """On one line, for a report."""
    more = len(problems) - MAX_PROBLEMS_SHOWN
    return " ".join("; ".join([*problems[:MAX_PROBLEMS_SHOWN], *[f"and {more} more"] * (more > 0)]).split())


def _judge(resolvers: Resolvers, unit: Unit, text: str, statements: Sequence[str], may_cut: bool) -> Verdict:
    path, start = unit.code.path, unit.node.start_byte
    if not text.strip():
        return Verdict(("it is empty",))
    if text == unit.text:
        return Verdict(("it is the same as before, so it still uses the old API",))
    fix = Fix(placing.edits_for(unit, text))
    bare = apply_fix(resolvers, fix)
    code = None if bare.rejected else bare.resolvers.snapshot.code(path)
    if code is None:
        return Verdict((bare.rejected.get(path, "it would no longer parse"),))
    end = unit.node.end_byte + len(code.text) - len(unit.code.text)
    placed = placing.statements_in_place(unit, code, end) if end > start else []
    if not placed:
        return Verdict(("it changes something outside its unit",))
    before = Passage(resolvers[unit.language], unit.code, start, unit.node.end_byte)
    after = Passage(bare.resolvers[unit.language], code, start, end)
    wants, problems = imports.chosen(unit, before, after, statements)
    fix = fix._replace(wants=tuple((unit.code, want) for want in wants))
    if wants:
        whole = apply_fix(resolvers, fix)
        if whole.rejected or (full := whole.resolvers.snapshot.code(path)) is None:
            return Verdict((*problems, f"with its imports, {whole.rejected.get(path)}"))
        shift = full.text.rfind(code.text[start:end], start, end + len(full.text) - len(code.text)) - start
        after = Passage(whole.resolvers[unit.language], full, start + shift, end + shift)
        spans = {(node.start_byte + shift, node.type) for node in placed}
        placed = [node for node in after.nodes if (node.start_byte, node.type) in spans]
    problems += shape.problems(unit, before, after, placed)
    problems += api_calls.problems(unit, before, after)
    problems += names.problems(unit, before, after)
    cut = tuple(cuts.problems(unit, before, after))
    old, new = before.reading.heading(unit.code, unit.node), after.reading.heading(after.code, placed[0])
    made_async = None
    if old and new and new.is_async > old.is_async:
        made_async = before.resolver.language.occurrence(unit.code, old.name.start_byte, old.name.end_byte).binds
        if made_async is None:
            problems.append("it makes a function async whose callers cannot be found")
    released = {(path, before.word(found)) for found in before.names} - {(path, m.target.name) for m in unit.moves}
    return Verdict(
        tuple(dict.fromkeys((*problems, *(() if may_cut else cut)))),
        cut if may_cut else (),
        fix._replace(released=tuple(sorted(released - {(path, after.word(found)) for found in after.names}))),
        text,
        made_async,
        _words(unit, before) == _words(unit, after),
    )


def _words(unit: Unit, passage: Passage) -> list[str]:
    """The passage's names and literals, without those that spell the API."""
    api = [one.whole or one.node for move in unit.moves for one in (*passage.olds(move), *passage.news(move))]
    outermost = [
        node for node in passage.nodes if node.parent and node.parent.start_byte < passage.start
    ] or passage.nodes[:1]
    return [
        passage.code.spelling(token)
        for node in outermost
        for token in passage.tokens(node)
        if token.end_byte <= passage.end and not any(one.start_byte <= token.start_byte < one.end_byte for one in api)
    ] + ["await"] * passage.code.text.count(b"await", passage.start, passage.end)
